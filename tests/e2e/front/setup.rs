//! `setup`, and what `doctor` says of the machine.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{BINARY, Browser, Desk, Reply, Running, ScratchHome, Setup};

on_both_browsers!(setup_ends_with_a_real_click_and_can_be_run_again);

/// Without the harnesses that this machine may have on its PATH.
fn run(home: &ScratchHome, words: &[&str]) -> Reply {
    Running::start(home.tabvalet(words).arg("--json").env("PATH", home.path("bin"))).finish()
}

fn setup_ends_with_a_real_click_and_can_be_run_again(browser: Browser) {
    let desk = Desk::shared(browser);
    for _ in 0..2 {
        let steps = run(&desk, &["setup"]).ok()["steps"].to_string();
        assert!(steps.contains("a click reached it"), "{steps}");
    }
    desk.screen.await_window_count(1);
    desk.assert_person_has_focus();
}

#[test]
fn setup_waits_for_the_person_to_turn_debugging_on() {
    let mut desk = Desk::with(Browser::Chrome, Setup::with_debugging_flags(&[]));
    let refusal = run(&desk, &["setup"]).fails("debugging_off", 2);
    assert!(refusal["hint"].to_string().contains("chrome://inspect"), "{refusal}");

    let mut setup = desk.tabvalet(&["setup", "--timeout", "5m"]);
    let (said, writer) = std::io::pipe().unwrap();
    desk.keep_running(setup.env("PATH", desk.path("bin")).stdout(Stdio::null()).stderr(writer));
    drop(setup);
    let mut said = BufReader::new(said).lines().map(Result::unwrap);
    assert!(said.any(|line| line.ends_with("Waiting…")));
    desk.setup = Setup::default();
    desk.restart_browser();
    let rest = Vec::from_iter(said).join("\n");
    assert!(rest.contains("a click reached it"), "{rest}");
}

#[test]
fn undo_takes_back_only_what_setup_added() {
    let home = ScratchHome::default();
    let theirs = json!({"theme": "dark", "mcpServers": {"other": {"command": "other"}}});
    let linked = home.write("dotfiles/mcp.json", format!("\u{feff}{theirs:#}").replace('\n', "\r\n"));
    home.write(".cursor/skills/theirs/SKILL.md", "");
    std::os::unix::fs::symlink(&linked, home.path(".cursor/mcp.json")).unwrap();
    let commented = home.write(".gemini/settings.json", "{ // mine\n}");
    run(&home, &["install-skill", "--harness", "gemini-cli"]).ok();
    let settings = || serde_json::from_slice::<Value>(&std::fs::read(&linked).unwrap()).unwrap();

    run(&home, &["setup"]).fails("no_browser", 2);
    assert!(home.path(".cursor/skills/tabvalet/SKILL.md").exists());
    assert!(!std::fs::read_to_string(&linked).unwrap().contains("tabvalet"), "nobody agreed");
    let said = run(&home, &["setup", "--yes"]).stderr;
    assert!(said.contains("settings.json is not plain JSON"), "{said}");
    assert_eq!(settings()["mcpServers"]["tabvalet"], json!({"command": BINARY, "args": ["mcp"]}));

    run(&home, &["setup", "--undo"]).ok();
    assert_eq!((settings(), std::fs::read_to_string(commented).unwrap().as_str()), (theirs, "{ // mine\n}"));
    let left = [".cursor/skills/tabvalet", ".cursor/skills/theirs", ".gemini/skills/tabvalet/SKILL.md"];
    assert_eq!(left.map(|path| home.path(path).exists()), [false, true, true]);
    assert_eq!(run(&home, &["setup", "--undo"]).ok()["steps"], json!([]));
}

#[test]
fn doctor_names_wsl_an_old_chrome_and_a_policy() {
    let home = ScratchHome::default();
    let in_wsl = Running::start(home.tabvalet(&["doctor", "--json"]).env("WSL_DISTRO_NAME", "Debian")).finish();
    assert!(in_wsl.fails("no_browser", 2)["hint"].to_string().contains("tabvalet.exe"));

    home.write(".config/chromium/Last Version", "147.0.7000.1");
    let installation = home.path("firefox");
    home.write(".mozilla/firefox/a/compatibility.ini", format!("LastPlatformDir={}\n", installation.display()));
    home.write("firefox/distribution/policies.json", r#"{"policies": {"DisableDeveloperTools": true}}"#);
    let checks = run(&home, &["doctor"]).json["checks"].to_string();
    for said in ["Chromium 147 is too old", "policy DisableDeveloperTools switches off remote debugging"] {
        assert!(checks.contains(said), "{checks}");
    }
}
