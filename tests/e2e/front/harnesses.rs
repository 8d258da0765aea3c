//! Real harnesses from npm, set up by `setup`, with a scripted stand-in for the model.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Browser, Desk, Page, Running};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/harnesses/node_modules/.bin");
const FORM: &str =
    r#"<label>Name <input id="who"></label><button onclick="report(`saved ${who.value}`)">Save</button>"#;
const TASK: &str = "Save the form.";

/// `point` tells the harness of the model's address, and gives it the task.
fn does_a_task(program: &str, point: impl FnOnce(&Desk, &str, &mut Command)) {
    let desk = Desk::private(Browser::Chrome);
    let script = json!([
        ["session_start", {}],
        ["navigate", {"url": desk.server.page("form", Page::html(FORM))}],
        ["fill", {"target": "label=Name", "value": "Ada"}],
        ["click", {"target": "text=Save"}],
        ["screenshot", {}],
        ["session_stop", {}],
    ]);
    let mut model = desk.program("node");
    model.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/front/model.mjs")).arg(script.to_string());
    let announced = desk.keep_running(model.stdout(Stdio::piped())).1.unwrap();
    let address = BufReader::new(announced).lines().next().unwrap().unwrap();

    // Only this harness is on the path, and a proxy that is not there keeps it off the network.
    std::fs::create_dir(desk.path("bin")).unwrap();
    std::os::unix::fs::symlink(format!("{PROGRAMS}/{program}"), desk.path("bin").join(program)).unwrap();
    std::os::unix::fs::symlink(which::which("node").unwrap(), desk.path("bin/node")).unwrap();
    let run = |command: &mut Command| {
        command.env("PATH", format!("{}:/usr/bin:/bin", desk.path("bin").display())).env("NO_PROXY", "127.0.0.1");
        let reply =
            Running::start(command.envs(["HTTPS_PROXY", "HTTP_PROXY"].map(|name| (name, "http://127.0.0.1:9"))))
                .finish();
        assert_eq!(reply.status, 0, "{}{}", reply.stdout, reply.stderr);
        reply.stdout + &reply.stderr
    };
    let mut harness = desk.program(desk.path("bin").join(program));
    point(&desk, &address, &mut harness);
    assert!(run(&mut desk.tabvalet(&["setup", "--yes"])).contains("the MCP server is now registered"));
    let said = run(&mut harness);

    let seen =
        ureq::get(format!("{address}/seen")).config().proxy(None).build().call().unwrap().body_mut().read_to_string();
    let seen: Value = serde_json::from_str(&seen.unwrap()).unwrap();
    assert_eq!(seen["tools"].as_array().map(Vec::len), Some(super::mcp::DEFAULT_TOOLS), "{said}");
    assert!(
        desk.server.take_reports() == ["saved Ada"] && said.contains("The task is done."),
        "{said}{}",
        seen["results"]
    );
    let request = seen["request"].as_str().unwrap();
    let signs = ["that the user already has open", "tabvalet/SKILL.md"];
    assert!(signs.iter().any(|sign| request.contains(sign)), "the model was not told of the skill");
    assert!(request.contains("iVBORw0KGgo"), "the model was not shown the screenshot");
    desk.screen.await_window_count(1);
    assert!(run(&mut desk.tabvalet(&["setup", "--undo"])).contains("the MCP server is removed"));
}

#[test]
#[ignore = "long tier"]
fn claude_code() {
    does_a_task("claude", |_, model, claude| {
        claude.args(["--print", TASK, "--allowedTools", "mcp__tabvalet"]);
        claude.envs([("ANTHROPIC_BASE_URL", model), ("ANTHROPIC_API_KEY", "none")]);
        // With tool search, it would name the tools and hold their schemas back.
        claude.envs([("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"), ("ENABLE_TOOL_SEARCH", "false")]);
    });
}

#[test]
#[ignore = "long tier"]
fn codex() {
    does_a_task("codex", |_, model, codex| {
        let provider = format!(r#"model_providers.scripted={{name="scripted",base_url="{model}/v1"}}"#);
        codex.args([
            "exec",
            "--skip-git-repo-check",
            "--model",
            "scripted",
            "-c",
            "model_provider=scripted",
            "-c",
            &provider,
        ]);
        codex.args([
            "-c",
            "mcp_servers.tabvalet.default_tools_approval_mode=approve",
            "-c",
            "mcp_servers.tabvalet.required=true",
            TASK,
        ]);
    });
}

#[test]
#[ignore = "long tier"]
fn gemini_cli() {
    does_a_task("gemini", |desk, model, gemini| {
        let settings = json!({"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}});
        desk.write(".gemini/settings.json", settings.to_string());
        gemini.args(["--prompt", TASK, "--model", "gemini-2.5-pro", "--allowed-tools", "mcp_tabvalet_*"]);
        gemini.envs([
            ("GOOGLE_GEMINI_BASE_URL", model),
            ("GEMINI_API_KEY", "none"),
            ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
        ]);
    });
}

#[test]
#[ignore = "long tier"]
fn opencode() {
    does_a_task("opencode", |desk, model, opencode| {
        let provider = json!({"anthropic": {"options": {"baseURL": format!("{model}/v1"), "apiKey": "none"}}});
        desk.write(".config/opencode/opencode.json", json!({"provider": provider}).to_string());
        opencode.args(["run", "--model", "anthropic/claude-sonnet-4-5", TASK]);
        opencode.envs(["OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_AUTOUPDATE"].map(|name| (name, "1")));
    });
}
