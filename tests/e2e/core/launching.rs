//! `--launch`, and the mapper that Chrome needs.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::remote::network::Network;
use crate::support::{Browser, Desk, FIREFOX_PREFERENCES, Page, Running, ScratchHome, Server, Session, mapper_archive};

fn add_program(home: &ScratchHome, name: &str, script: &str) {
    let path =
        home.write(format!("bin/{name}"), format!("#!/bin/sh\nPATH={}\n{script}\n", std::env::var("PATH").unwrap()));
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

/// A command whose daemon finds no programs but those that the test has added.
fn with_own_path(home: &ScratchHome, words: &[&str]) -> Command {
    let mut command = home.tabvalet(&[&["--json"], words].concat());
    command.env("PATH", home.path("bin"));
    command
}

on_both_browsers!(a_launched_browser_is_separate_and_keeps_its_profile);

fn a_launched_browser_is_separate_and_keeps_its_profile(browser: Browser) {
    let (home, server) = (ScratchHome::default(), Server::default());
    let launch =
        || Running::start(&mut with_own_path(&home, &["session", "start", "--launch", "--browser", browser.name()]));
    launch().finish().fails("launch_failed", 2);
    let name = if browser == Browser::Chrome { "chromium" } else { "firefox" };
    add_program(&home, name, "echo no screen to be had >&2; exit 1");
    assert!(launch().finish().fails("launch_failed", 2)["message"].to_string().contains("no screen to be had"));

    // The real browser, kept off the network, which also leaves its process id.
    let flags = if browser == Browser::Chrome { Browser::offline_chrome_flags() } else { Vec::new() };
    let program = shlex::try_join([browser.program().to_str().unwrap()].into_iter().chain(flags)).unwrap();
    add_program(&home, name, &format!("echo $$ > ~/pid; exec {program} \"$@\""));
    home.write(".tabvalet/profiles/firefox/prefs.js", FIREFOX_PREFERENCES);

    let remember = Page::html("").header("Set-Cookie", "kept=yes; Max-Age=3600");
    for (url, title) in [(server.page("remember", remember), ""), (server.url("whoami"), "kept=yes")] {
        let launched = launch().finish();
        assert!(launched.stderr.contains("separate"), "{}", launched.stderr);
        let started = launched.ok();
        assert_eq!(started["launched"], true);
        let session = home.adopt(&started);
        session.navigate(&url);
        assert_eq!(session.ok(&["tab", "list"])["tabs"][0]["title"], title);
        home.run(&["session", "start"]).fails("no_browser", 2);
        if !title.is_empty() {
            only_a_session_that_asks_for_it_passes_a_bad_certificate(&session, &server, browser);
        }
        drop(session);
        home.run(&["daemon", "stop"]).ok();
        let pid = std::fs::read_to_string(home.path("pid")).unwrap();
        assert!(std::fs::read_link(format!("/proc/{}/exe", pid.trim())).is_err(), "the browser outlived its daemon");
    }
}

fn only_a_session_that_asks_for_it_passes_a_bad_certificate(strict: &Session, server: &Server, browser: Browser) {
    let tls = Network::ending_tls(&rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    tls.lead_to(&format!("127.0.0.1:{}", server.port));
    let url = format!("https://localhost:{}/core/form.html", tls.address.port());
    let start = ["session", "start", "--launch", "--accept-insecure-certs", "--browser", browser.name()];
    let lenient = strict.home.adopt(&strict.home.run(&start).ok());
    assert_eq!(lenient.navigate(&url)["url"], url);
    strict.run(&["navigate", &url]).fails("certificate_error", 1);
}

#[test]
fn the_mapper_is_fetched_once_and_only_the_pinned_one_is_used() {
    let desk = Desk::disconnected(Browser::Chrome);
    let start = |mapper: &str| {
        desk.run(&["daemon", "stop"]).ok();
        Running::start(with_own_path(&desk, &["session", "start"]).env("TABVALET_MAPPER", mapper)).finish()
    };
    let hint = start("").fails("mapper_missing", 2)["hint"].to_string();
    assert!(["npm", "release archive", "TABVALET_MAPPER"].iter().all(|way| hint.contains(way)), "{hint}");
    start(desk.write("other.js", "// another mapper").to_str().unwrap()).fails("mapper_corrupt", 2);

    // An npm that hands over the archive without the network.
    let archive = mapper_archive(&desk.path("tmp"));
    let name = archive.file_name().unwrap().to_str().unwrap();
    add_program(
        &desk,
        "npm",
        &format!("tar czf {name} -C ~ other.js --transform s,.*,package/out/Default/gen/src/mapperTab.js,"),
    );
    start("").fails("mapper_corrupt", 2);
    assert!(!desk.path(".cache/tabvalet").exists());
    add_program(&desk, "npm", &format!("echo \"$1 $2\" >> ~/npm-calls; cp {} .", archive.display()));
    let calls = || std::fs::read_to_string(desk.path("npm-calls")).unwrap();
    let one_call = format!("pack {}\n", tabvalet::browser::mapper::PACKAGE);
    for _ in 0..2 {
        start("").ok();
        assert_eq!(calls(), one_call);
    }
    let cached = std::fs::read_dir(desk.path(".cache/tabvalet")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(cached.join("mapperTab.js"), "torn").unwrap();
    start("").ok();
    assert_eq!(calls(), one_call.repeat(2));
}

#[test]
fn each_patch_finds_its_place_in_the_pinned_mapper() {
    let mapper = std::fs::read_to_string(&*crate::support::MAPPER).unwrap();
    let found = tabvalet::browser::patches::PATCHES.iter().map(|(text, _)| mapper.matches(text).count());
    assert_eq!(Vec::from_iter(found), [1, 1, 1, 2, 1, 1, 1, 1, 1]);
}
