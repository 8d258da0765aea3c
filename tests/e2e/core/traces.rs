//! What goes over the wire: valid by `bidi-schema/`, free of secrets, and pinned so that a change shows in review.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};
use tabvalet::bidi::{Command, Event, browsing_context as context, capture, intercept, network, script, session};

use crate::support::schema::{DEFINITIONS, assert_valid, least_instance, part_of};
use crate::support::{Browser, Desk, Page, Session};

const SECRET: &str = "plum-tree-88";

/// A command's frames, each valid.
pub struct Trace {
    pub text: String,
    /// Each command that was sent, with its reply if that came in time.
    pub exchanges: Vec<(Value, Option<Value>)>,
}

impl Trace {
    fn of(session: &Session, words: &[&str]) -> Trace {
        session.ok(&[words, &["--trace", "trace.jsonl", "--timeout", "1m"]].concat());
        Trace::read(&session.home.path("work/trace.jsonl"))
    }

    pub fn read(path: &Path) -> Trace {
        let text = std::fs::read_to_string(path).unwrap();
        let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let frames =
            |direction| lines.iter().filter(move |line| line["direction"] == direction).map(|line| &line["frame"]);
        for frame in frames("sent").chain(frames("received").filter(|frame| frame["type"] == "event")) {
            let method = frame["method"].as_str().unwrap();
            assert_valid(part_of(method, "params"), &frame["params"], method);
        }
        let with_reply = |sent: &Value| {
            let (method, reply) =
                (sent["method"].as_str().unwrap(), frames("received").find(|reply| reply["id"] == sent["id"]));
            match reply {
                Some(reply) if reply["type"] == "error" => assert_valid(&DEFINITIONS["Error"], reply, method),
                Some(reply) => assert_valid(part_of(method, "result"), &reply["result"], method),
                None => {}
            }
            (sent.clone(), reply.cloned())
        };
        Trace { exchanges: frames("sent").map(with_reply).collect(), text }
    }

    /// One line a round trip, without what differs between runs and machines.
    fn normalised(&self) -> String {
        let line = |(sent, reply): &(Value, Option<Value>)| {
            let answer = reply.as_ref().map_or("no reply", |reply| reply["error"].as_str().unwrap_or("success"));
            format!("  {} {} -> {answer}\n", sent["method"].as_str().unwrap(), normalise("", &sent["params"]))
        };
        self.exchanges.iter().map(line).collect()
    }
}

fn normalise(name: &str, value: &Value) -> Value {
    const IDS: &[&str] = &[
        "context",
        "contexts",
        "root",
        "session",
        "sharedId",
        "script",
        "collector",
        "request",
        "targetId",
        "uniqueContextId",
        "sessionId",
        "userContext",
    ];
    match value {
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), normalise(name, field))).collect(),
        // A call of the page library: its name says enough.
        Value::Array(items) if name == "arguments" => match items.first().and_then(|first| first["value"].as_str()) {
            Some(function) if !function.starts_with('{') => function.into(),
            _ => "…".into(),
        },
        Value::Array(items) => items.iter().map(|item| normalise(name, item)).collect(),
        Value::Number(_) if matches!(name, "x" | "y" | "width" | "height") => "…".into(),
        Value::String(_) if IDS.contains(&name) || matches!(name, "functionDeclaration" | "url") => "…".into(),
        other => other.clone(),
    }
}

on_both_browsers!(the_main_job_sends_what_it_did_before, a_tour_of_the_verbs_keeps_to_the_schemas_and_tells_no_secret);

fn the_main_job_sends_what_it_did_before(browser: Browser) {
    let desk = Desk::shared(browser);
    // The connection's own frames belong to no command.
    drop(desk.session());
    let session = desk.session_with(&["--trace", "start.jsonl"]);
    let mut wire = format!("session start\n{}", Trace::read(&desk.path("work/start.jsonl")).normalised());
    for words in [
        &["navigate", &desk.server.url("core/form.html")][..],
        &["snapshot"],
        &["fill", "@e1", "--value", "Ada"],
        &["click", "@e2"],
        &["press", "Tab"],
        &["evaluate", "1 + 1"],
        &["screenshot", "--out", "traced.png"],
        &["session", "stop"],
    ] {
        let verb = words.iter().take_while(|word| word.chars().all(char::is_lowercase)).copied();
        wire += &format!("{}\n{}", Vec::from_iter(verb).join(" "), Trace::of(&session, words).normalised());
    }
    insta::assert_snapshot!(format!("main_job_in_{}", browser.name()), wire);
}

fn a_tour_of_the_verbs_keeps_to_the_schemas_and_tells_no_secret(browser: Browser) {
    let desk = Desk::shared(browser);
    let page = r#"<input id="secret" type="password"><input id="file" type="file"><iframe src="/core/form.html"></iframe>
        <a id="save" href="/cases/report.js" download>Save</a> <button id="ask" onclick="prompt('Why?')">Ask</button>
        <button id="log" onclick="console.log('a', 1); history.pushState(0, '', '#a'); fetch('/whoami',
            {method: 'POST', body: secret.value, headers: {Authorization: secret.value}}).then(() => report('posted'))">Log</button>
        <div style="height: 3000px"></div>"#;
    let url = desk.server.page("tour", Page::html(page));
    desk.write("work/tour.txt", "a");
    let session = desk.session_with(&["--deny-domain", "localhost"]);
    let mut sent = BTreeSet::new();
    for line in [
        &format!("navigate {url}"),
        &format!("fill #secret --value {SECRET}"),
        "click #log",
        "wait --network-idle",
        &format!("type {SECRET} --selector #secret"),
        "snapshot",
        "get-html",
        "click role=button[name=Send]",
        "upload #file --file tour.txt",
        "download #save --out tour.js --overwrite",
        "click #ask",
        &format!("dialog accept --text {SECRET}"),
        "wheel --delta-y 100",
        "screenshot --full-page --out tour.png",
        "pdf --out tour.pdf",
        "emulate --device iphone-14 --locale de-DE --timezone Asia/Tokyo --offline",
        "emulate --off",
        "window resize --width 900 --height 700",
        "reload",
        "navigate-back",
        "tab create",
        "tab close",
        "tab create --signed-out",
    ] {
        let trace = Trace::of(&session, &Vec::from_iter(line.split(' ')));
        assert!(!trace.text.contains(SECRET) && !trace.text.contains("ada-lovelace"), "{line}: {}", trace.text);
        for (command, reply) in trace.exchanges {
            let method = command["method"].as_str().unwrap();
            let is_supported = reply.is_none_or(|reply| reply["error"] != "unknown command");
            assert_eq!(
                DEFINITIONS[method]["x-browsers"].as_array().unwrap().contains(&browser.name().into()),
                is_supported,
                "{method}"
            );
            sent.insert(method.to_owned());
        }
    }
    assert!(sent.len() >= 20, "{sent:?}");
}

fn methods_named_under(folder: &Path) -> BTreeSet<String> {
    let modules: BTreeSet<_> = DEFINITIONS.keys().filter_map(|name| Some(name.split_once('.')?.0)).collect();
    let is_method = |text: &&str| text.split_once('.').is_some_and(|(module, _)| modules.contains(module));
    let in_file = |path: std::path::PathBuf| match path.is_dir() {
        true => methods_named_under(&path),
        false => std::fs::read_to_string(path).unwrap().split('"').filter(is_method).map(String::from).collect(),
    };
    std::fs::read_dir(folder).unwrap().flat_map(|file| in_file(file.unwrap().path())).collect()
}

#[test]
fn the_schemas_and_the_rust_types_name_the_same_messages() {
    let standard = DEFINITIONS.keys().filter(|name| name.contains('.') && !name.contains(':')).cloned();
    assert_eq!(methods_named_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/bidi")), standard.collect());
}

#[test]
fn the_rust_types_need_no_more_than_the_schemas_promise() {
    for method in Event::METHODS {
        let event = json!({"method": method, "params": least_instance(part_of(method, "params"))});
        serde_json::from_value::<Event>(event).unwrap_or_else(|error| panic!("{method}: {error}"));
    }
    fn decodes<C: Command>() {
        let reply = least_instance(part_of(C::METHOD, "result"));
        serde_json::from_value::<C::Reply>(reply).unwrap_or_else(|error| panic!("{}: {error}", C::METHOD));
    }
    decodes::<session::New>();
    decodes::<session::Subscribe>();
    decodes::<context::Create>();
    decodes::<context::GetTree>();
    decodes::<context::LocateFrameOwner>();
    decodes::<capture::CaptureScreenshot>();
    decodes::<script::CallFunction>();
    decodes::<script::AddPreloadScript>();
    decodes::<intercept::AddIntercept>();
    decodes::<network::AddDataCollector>();
    decodes::<network::GetData>();
}
