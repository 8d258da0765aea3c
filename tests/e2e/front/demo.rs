//! `demo`, on a machine with no set-up.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Arc;

use crate::support::{Browser, ScratchHome, Screen, signal, until};

on_both_browsers!(the_demo_files_a_claim_without_a_display, ctrl_c_ends_a_headful_demo_and_leaves_nothing);

fn the_demo_files_a_claim_without_a_display(browser: Browser) {
    let home = ScratchHome::default();
    let demo = home.run_plain(&["demo", "--browser", browser.name(), "--out", "claims.png"]);
    assert_eq!(demo.status, 0, "{}{}", demo.stdout, demo.stderr);
    let verbs = demo.stdout.lines().filter_map(|line| line.strip_prefix("$ tabvalet ")?.split(' ').next());
    assert_eq!(
        Vec::from_iter(verbs).join(" "),
        "session navigate snapshot fill fill click wait snapshot screenshot session"
    );
    for said in
        ["headless", "Signed in as Ada Lovelace", "£42.50 | Filed", "under Ada's sign-in: Train to Cambridge, £42.50"]
    {
        assert!(demo.stdout.contains(said), "no {said:?} in {}", demo.stdout);
    }
    assert!(std::fs::read(home.path("work/claims.png")).unwrap().starts_with(b"\x89PNG"));
    assert_nothing_is_left(&home);
}

fn ctrl_c_ends_a_headful_demo_and_leaves_nothing(browser: Browser) {
    let home = Arc::<ScratchHome>::default();
    let screen = Screen::start(home.clone());
    // A terminal signals the whole group, browser included; a harness signals only the process that it started.
    let (name, group) = if browser == Browser::Chrome { ("INT", "-") } else { ("TERM", "") };
    let mut demo = home.tabvalet(&["demo", "--browser", browser.name()]);
    let (pid, output) = home.keep_running(demo.stdout(Stdio::piped()).stderr(Stdio::null()));
    let mut lines = BufReader::new(output.unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("$ tabvalet navigate")));
    signal("STOP", pid);
    screen.await_window_count(2);
    signal(name, format!("{group}{pid}"));
    signal("CONT", pid);
    assert!(!lines.any(|line| line.contains("received a claim")));
    screen.await_window_count(0);
    assert_nothing_is_left(&home);
}

#[test]
fn without_the_browser_the_demo_says_what_to_install() {
    let home = ScratchHome::default();
    let demo = crate::support::Running::start(home.tabvalet(&["demo", "--json"]).env("PATH", home.path("work")));
    assert!(demo.finish().fails("launch_failed", 2)["message"].as_str().unwrap().contains("chromium"));
    assert_nothing_is_left(&home);
}

fn assert_nothing_is_left(home: &ScratchHome) {
    let scratch = home.path("tmp/tabvalet-demo-").to_string_lossy().into_owned();
    until("the demo's processes to end", || {
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        let mut commands = processes.filter_map(|process| std::fs::read(process.path().join("cmdline")).ok());
        !commands.any(|command| String::from_utf8_lossy(&command).contains(&scratch))
    });
    let temporary = std::fs::read_dir(home.path("tmp")).unwrap().flatten().map(|entry| entry.path());
    assert_eq!(temporary.filter(|path| path.to_string_lossy().starts_with(&scratch)).count(), 0);
    assert!(!home.path(".tabvalet").exists());
}
