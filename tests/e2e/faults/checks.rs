//! What must hold after every round.

use std::path::Path;
use std::time::SystemTime;

use serde_json::{Value, json};
use tabvalet::verbs::flows::format::{Flow, Variables};

use super::Stage;
use super::errand::Claim;
use crate::support::PATIENCE;

/// No tab of the person's is lost or still held, and no session, tab or window is orphaned.
pub fn tabs_and_windows(stage: &Stage) {
    let person = &stage.person;
    let alive = stage.sessions.iter().flatten().count();
    let expected = json!({"strip": stage.seats, "own tabs": alive, "windows": alive + 1, "sessions": vec![1; alive]});
    let began = std::time::Instant::now();
    loop {
        let tabs = person.hands.call("tabs.query", json!([{}]));
        // Chrome's cover stands in front of an agent's tab for a moment after a click.
        let is_own = |tab: &&Value| tab["windowId"] != person.window && !tab["url"].to_string().contains("/cover.html");
        let sessions = person.run(&["session", "list"]).ok()["sessions"].take();
        let found = json!({
            "strip": person.strip(),
            "own tabs": tabs.as_array().unwrap().iter().filter(is_own).count(),
            "windows": person.screen.windows().len(),
            "sessions": Vec::from_iter(sessions.as_array().unwrap().iter().map(|session| &session["tabs"])),
        });
        if found == expected {
            return;
        }
        let places =
            Vec::from_iter(tabs.as_array().unwrap().iter().map(|it| json!([it["windowId"], it["id"], it["url"]])));
        assert!(began.elapsed() < PATIENCE / 2, "expected {expected}\nfound {found}\n{}\n{sessions}", json!(places));
        std::thread::sleep(began.elapsed() / 8 + std::time::Duration::from_millis(50));
    }
}

/// No action ran twice, and none ran of which the agent was told `none`.
pub fn actions(stage: &mut Stage) {
    for report in stage.person.server.take_reports().into_iter().filter(|report| report.starts_with("paid")) {
        let claim = stage.claims.insert(report.clone(), Claim::Never);
        assert_eq!(claim, Some(Claim::AtMostOnce), "{report}");
    }
    stage.person.server.take_requests();
}

/// No cookie went to the site that was not lent. Both browsers let go of what they hold for a client that has gone,
/// so such requests are only counted.
pub fn cookies(stage: &Stage, has_lost_connection: bool) -> Vec<String> {
    let leaks = std::mem::take(&mut *stage.site.leaks.lock().unwrap());
    assert!(leaks.is_empty() || has_lost_connection, "cookies went with {leaks:?}");
    leaks.iter().map(|leak| format!("cookie sent as the connection ended: {leak}")).collect()
}

/// Every file that the round has written opens.
pub fn stored_files(stage: &Stage, since: SystemTime) {
    [".tabvalet", "work"].iter().for_each(|folder| open_all(&stage.person.path(folder), since));
}

fn open_all(path: &Path, since: SystemTime) {
    if let Ok(folder) = std::fs::read_dir(path) {
        return folder.flatten().for_each(|entry| open_all(&entry.path(), since));
    }
    let is_new = path.metadata().and_then(|file| file.modified()).is_ok_and(|written| written >= since);
    let Some(bytes) = is_new.then(|| std::fs::read(path).ok()).flatten() else { return };
    let is_json = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).is_ok();
    let opens = match path.extension().and_then(|extension| extension.to_str()) {
        Some("json") => is_json(&bytes),
        Some("jsonl") => bytes.split_inclusive(|&byte| byte == b'\n').all(is_json),
        Some("flow") => Flow::parse("it", &bytes, Variables::default()).is_ok(),
        extension => extension != Some("damaged"),
    };
    assert!(opens, "{} does not open: {}", path.display(), String::from_utf8_lossy(&bytes));
}
