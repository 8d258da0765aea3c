//! What the released version wrote for its users still works. Unit tests open what it kept in its home.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::traces::Trace;
use crate::flows::record::run_recording;
use crate::support::{Browser, Desk, ScratchHome};

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

on_both_browsers!(a_released_recording_still_runs);

fn a_released_recording_still_runs(browser: Browser) {
    run_recording(&Desk::shared(browser), include_str!("../../released/desk.flow"));
}

#[test]
fn a_released_trace_has_todays_format_and_is_valid_by_todays_schemas() {
    let recording = tabvalet::bidi::trace::Trace::start();
    recording.record_event("{}");
    let format_of = |line: &str| {
        let line: Value = serde_json::from_str(line).unwrap();
        json!([line["version"], Vec::from_iter(line.as_object().unwrap().keys())])
    };
    for name in ["navigate", "fill", "click"] {
        let trace = Trace::read(&released(&format!("traces/{name}.jsonl")));
        assert!(!trace.exchanges.is_empty(), "{name}");
        trace.text.lines().for_each(|line| assert_eq!(format_of(line), format_of(&recording.to_json_lines())));
    }
}

#[test]
fn a_released_skill_is_updated_and_not_taken_for_an_edit() {
    let home = ScratchHome::default();
    let read = |name| std::fs::read(released(name)).unwrap();
    let guide = home.write("work/skills/tabvalet/SKILL.md", read("skill/guide.txt"));
    home.write("work/skills/tabvalet/.tabvalet-skill.json", read("skill/manifest.json"));
    let installed = home.run(&["install-skill", "--dir", "skills"]).ok()["skills"][0].take();
    assert_eq!((&installed["written"][0], &installed["edited"]), (&json!("SKILL.md"), &json!([])));
    assert_ne!(std::fs::read(guide).unwrap(), read("skill/guide.txt"));
}
