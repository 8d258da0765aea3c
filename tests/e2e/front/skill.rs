//! `install-skill`.

use serde_json::json;

use crate::support::{Reply, Running, ScratchHome};

/// Without the harnesses that this machine may have on its PATH.
fn install(home: &ScratchHome, flags: &[&str]) -> Reply {
    let mut command = home.tabvalet(&[&["install-skill", "--json"], flags].concat());
    command.env("GEMINI_CLI_HOME", home.path("moved")).env("XDG_CONFIG_HOME", home.path("config"));
    Running::start(command.env("PATH", home.path("bin")).env("DSH_HOME", home.path("moved"))).finish()
}

#[test]
fn the_skill_goes_to_the_harnesses_that_are_present() {
    let home = ScratchHome::default();
    install(&home, &[]).fails("file_not_found", 1);
    for settings in [".claude/settings.json", ".codex/config.toml", "moved/settings.yaml"] {
        home.write(settings, "");
    }
    let listed = install(&home, &["--list"]).ok();
    let present = listed["skills"].as_array().unwrap().iter().filter(|entry| entry["present"] == true);
    assert_eq!(Vec::from_iter(present.map(|entry| &entry["harness"])), ["claude-code", "codex", "deepseek-harness"]);
    assert!(!home.path(".claude/skills").exists());

    install(&home, &[]).ok();
    for skills in [".claude/skills", ".agents/skills", "moved/skills"] {
        let read = |name| std::fs::read_to_string(home.path(skills).join("tabvalet").join(name)).unwrap();
        assert!(read("SKILL.md").starts_with("---\nname: tabvalet\n"));
        assert!(read("references/commands.md").contains("## session start"));
        assert!(read("references/errors.md").contains("`stale_ref`"));
    }
    assert!(!home.path(".cursor").exists());
    for (harness, settings) in [("cursor", ".cursor"), ("gemini-cli", "moved/.gemini"), ("opencode", "config/opencode")]
    {
        install(&home, &["--harness", harness]).ok();
        assert!(home.path(settings).join("skills/tabvalet/SKILL.md").exists(), "{harness}");
    }
}

#[test]
fn edits_and_links_survive_an_installation() {
    let home = ScratchHome::default();
    let into_project = || install(&home, &["--dir", "skills"]).ok()["skills"][0].take();
    assert_eq!(into_project()["written"].as_array().unwrap().len(), 3);
    assert_eq!(into_project()["written"], json!([]));

    let guide = home.write("work/skills/tabvalet/SKILL.md", "my own words");
    let errors = home.path("work/skills/tabvalet/references/errors.md");
    std::fs::remove_file(&errors).unwrap();
    std::os::unix::fs::symlink(home.path("not-mounted"), &errors).unwrap();
    std::fs::remove_file(home.path("work/skills/tabvalet/references/commands.md")).unwrap();
    let again = into_project();
    assert_eq!(again["edited"], json!(["SKILL.md", "references/errors.md"]));
    assert_eq!(again["written"], json!(["references/commands.md"]));
    assert!(std::fs::read_to_string(guide).unwrap() == "my own words" && errors.is_symlink());

    home.write("work/a-file", "");
    install(&home, &["--dir", "a-file"]).fails("file_error", 1);
}
