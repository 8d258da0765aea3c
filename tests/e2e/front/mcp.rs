//! The MCP server: its tools, its own sessions, and its end.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::mcp_host::{Host, text};
use crate::support::{Browser, Desk, Page, ScratchHome, signal, until};

on_both_browsers!(
    a_host_does_the_main_job_in_sessions_of_its_own,
    nothing_outlives_the_host,
    a_large_picture_is_scaled_or_tiled_and_its_points_hold
);

pub const DEFAULT_TOOLS: usize = 30;

const FORM: &str = r#"<title>Form</title><label>Name <input id="who"></label>
    <button onclick="report(`saved ${who.value}`)">Save</button>"#;

#[test]
fn tools_follow_the_verb_table() {
    let home = ScratchHome::default();
    let (mut everyday, mut all) = (Host::start(&home, "legacy", &[]), Host::start(&home, "auto", &["--all", "--json"]));
    assert!(everyday.server["instructions"].as_str().unwrap().contains("never repeat it"));
    assert_eq!(everyday.server["tools"].as_array().unwrap().len(), DEFAULT_TOOLS);
    let tokens = everyday.server["tokens"].as_u64().unwrap();
    assert!(tokens < 6000, "the default set costs every prompt {tokens} tokens");
    assert!(
        ["read", "extract", "check", "type", "upload", "download", "batch"]
            .iter()
            .all(|name| everyday.tool(name).is_some())
    );
    assert!(everyday.tool("evaluate").is_none() && all.tool("evaluate").is_some());
    assert!(["daemon_stop", "session_request", "activity"].iter().all(|name| all.tool(name).is_none()));

    let read_only = |name| all.tool(name).unwrap()["annotations"]["readOnlyHint"] == true;
    assert!(["snapshot", "screenshot", "tab_list"].into_iter().all(read_only));
    assert!(!["click", "navigate", "evaluate", "session_start", "observe"].into_iter().any(read_only));
    let snapshot = &all.tool("snapshot").unwrap()["inputSchema"]["properties"];
    let types = ["target", "interactive", "max_tokens", "tab_id"].map(|name| &snapshot[name]["type"]);
    assert_eq!(types, ["string", "boolean", "integer", "integer"]);

    everyday.fails("snapshot", json!({}), "session_required");
    everyday.fails("navigate", json!({"address": "example.com"}), "invalid_argument");
    everyday.fails("session_start", json!({}), "no_browser");
    assert!(everyday.call("evaluate", json!({}))["failed"].as_str().unwrap().contains("--all"));
    let listed: Value = serde_json::from_str(&all.ok("session_list", json!({}))).unwrap();
    assert_eq!(listed, json!({"ok": true, "sessions": []}));
    for (click, effect) in [
        (json!({"target": "a"}), "none"),
        (json!({"target": "a", "session": "gone"}), "none"),
        (json!({"target": "a", "session": "gone", "op_id": "perhaps-a-repeat"}), "unknown"),
    ] {
        let refused: Value = serde_json::from_str(text(&all.call("click", click))).unwrap();
        assert_eq!(refused["effect_state"], effect, "{refused}");
    }
}

fn a_host_does_the_main_job_in_sessions_of_its_own(browser: Browser) {
    let desk = Desk::shared(browser);
    let other_agent = desk.session();
    let mut host = Host::start(&desk, "auto", &[]);
    let first = host.start_session();

    host.ok("navigate", json!({"url": desk.server.page("mcp-form", Page::html(FORM))}));
    let snapshot = host.ok("snapshot", json!({"interactive": true}));
    let save = snapshot.lines().find(|line| line.contains("\"Save\"")).unwrap().split_whitespace().next().unwrap();
    host.ok("fill", json!({"target": "label=Name", "value": "--json -s \"Ada\""}));
    assert!(host.ok("click", json!({"target": save})).contains("committed"));
    desk.server.await_report("saved --json -s \"Ada\"");

    host.fails("fill", json!({"target": "label=Name", "value_file": "-"}), "invalid_argument");

    let shot = host.call("screenshot", json!({}));
    assert_eq!(shot["content"][1]["mimeType"], "image/png", "{}", text(&shot));
    assert!(BASE64_STANDARD.decode(shot["content"][1]["data"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    assert!(!text(&shot).contains(".png"), "{}", text(&shot));

    // Left alone, this would hold the session's queue for an hour.
    let (release, held) = std::sync::mpsc::channel::<()>();
    let held = std::sync::Mutex::new(held);
    let stalled = desk.server.route("mcp-stalled", move |_| {
        let _ = held.lock().unwrap().recv();
        Page::html("")
    });
    host.send("navigate", json!({"url": stalled, "timeout": "1h"}));
    until("the navigation to start", || desk.server.take_requests().iter().any(|url| url.ends_with("mcp-stalled")));
    host.cancel_latest();
    assert!(host.receive()["failed"].is_string());
    host.ok("tab_list", json!({"timeout": "80s"}));
    drop(release);

    let listed = host.ok("session_list", json!({}));
    assert!(listed.starts_with(&first[..4]) && listed.contains("Test host") && listed.lines().count() == 1, "{listed}");
    host.fails("snapshot", json!({"session": other_agent.id}), "unknown_session");
    host.fails("session_stop", json!({"id": other_agent.prefix()}), "unknown_session");

    let second = host.start_session();
    host.fails("tab_list", json!({}), "session_required");
    desk.run(&["session", "stop", &first]).ok();
    assert_eq!(host.ok("tab_list", json!({})), host.ok("tab_list", json!({"session": second})));
    host.ok("session_stop", json!({"all": true}));
    desk.screen.await_window_count(2);
    other_agent.ok(&["tab", "list"]);
    desk.assert_person_has_focus();
}

fn nothing_outlives_the_host(browser: Browser) {
    let desk = Desk::shared(browser);
    let other_agent = desk.session();
    let ends: [fn(Host); 3] = [drop, |host| signal("KILL", host.pid), |host| signal("KILL", format!("-{}", host.pid))];
    for end in ends {
        let mut host = Host::start(&desk, "legacy", &[]);
        host.start_session();
        // A second start is under way at the end.
        host.send("session_start", json!({}));
        desk.screen.await_window_count(4);
        let server = format!("/proc/{}/exe", host.server["pid"]);
        end(host);
        until("the server to exit", || std::fs::read_link(&server).is_err());
        desk.screen.await_window_count(2);
        until("one session", || desk.run(&["status"]).ok()["sessions"] == 1);
    }
    other_agent.ok(&["tab", "list"]);
}

fn a_large_picture_is_scaled_or_tiled_and_its_points_hold(browser: Browser) {
    let desk = Desk::shared(browser);
    let mut host = Host::start(&desk, "auto", &["--all"]);
    host.start_session();
    let page = r#"<body style="margin: 0; height: 3000px" onclick="report(`${event.pageX},${event.pageY}`)">"#;
    host.ok("navigate", json!({"url": desk.server.page("mcp-large", Page::html(page))}));
    host.ok("emulate", json!({"width": 1000, "height": 600, "pixel_ratio": 3}));
    let sizes = |shot: Value| {
        let pngs = shot["content"].as_array().unwrap()[1..]
            .iter()
            .map(|part| BASE64_STANDARD.decode(part["data"].as_str().unwrap()));
        Vec::from_iter(
            pngs.map(|png| png::Decoder::new(std::io::Cursor::new(png.unwrap())).read_header_info().unwrap().size()),
        )
    };
    assert_eq!(sizes(host.call("screenshot", json!({"target": "", "out": null}))), [(2000, 1200)]);
    host.ok("click", json!({"at": "1600,1000", "target": ""}));
    desk.server.await_report("800,500");

    let tiles = sizes(host.call("screenshot", json!({"full_page": true})));
    assert!(
        tiles.len() >= 3 && tiles[0] == (2000, 2000) && tiles.iter().all(|&(_, height)| height <= 2000),
        "{tiles:?}"
    );
    host.ok("session_stop", json!({}));
}
