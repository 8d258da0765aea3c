//! What the MCP specification asks of a server, and the official client would put up with.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::ScratchHome;

const NEWEST: &str = "2026-07-28";

fn request(id: u64, version: &str, method: &str, mut params: Value) -> String {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": version,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

#[test]
fn the_server_keeps_to_the_specification() {
    let home = ScratchHome::default();
    let mut server = home.tabvalet(&["mcp", "--all"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
    let mut messages = output.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut ask = |id: u64, lines: &[String]| {
        writeln!(input, "{}", lines.join("\n")).unwrap();
        // A line that cannot be read may be answered, but with no id.
        let reply = messages.find(|message| !message["id"].is_null()).expect("a reply");
        assert_eq!(reply["id"], id, "{reply}");
        reply
    };
    let call = |id, name, arguments| request(id, NEWEST, "tools/call", json!({"name": name, "arguments": arguments}));

    let refused = ask(1, &[request(1, "2099-01-01", "tools/list", json!({}))]);
    assert_eq!(refused["error"]["code"], -32022, "{refused}");
    let listed = ask(2, &[request(2, NEWEST, "tools/list", json!({}))])["result"].take();
    assert!(listed["ttlMs"].is_u64() && listed["cacheScope"].is_string() && listed["resultType"] == "complete");
    let paged = ask(3, &[request(3, NEWEST, "tools/list", json!({"cursor": "never given"}))]);
    assert_eq!(paged["error"]["code"], -32602);

    assert_eq!(ask(4, &["{not json".to_owned(), call(4, "no_such_tool", json!({}))])["error"]["code"], -32602);
    assert_eq!(ask(5, &[call(5, "wait_ms", json!({}))])["result"]["isError"], true);

    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 6}});
    let waiting = |id| call(id, "wait_ms", json!({"time": "20s"}));
    assert_eq!(ask(7, &[waiting(6), cancel.to_string(), call(7, "status", json!({}))])["result"]["isError"], false);

    writeln!(input, "{}", waiting(8)).unwrap();
    drop(input);
    assert!(messages.all(|message| message["id"] != 6), "a cancelled request gets no reply");
    assert!(server.wait().unwrap().success());
}
