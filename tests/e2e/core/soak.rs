//! Eight sessions at once: briefly, and as a soak whose memory `--nocapture` shows.

use serde_json::{Value, json};

use crate::support::{Browser, Desk, Reply, Session};

const SESSIONS: u64 = 8;
/// In a shorter run, the tabs' buffers of requests are still filling in the last lap.
const COMMANDS_TO_JUDGE_MEMORY: u64 = 10_000;

fn daemon_kib(pid: u64) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.trim().strip_suffix(" kB")?.parse().ok()).unwrap()
}

fn mapper_kib(desk: &Desk) -> u64 {
    let mut cdp = desk.cdp();
    let targets = cdp.call(None, "Target.getTargets", json!({}))["targetInfos"].take();
    let mapper =
        targets.as_array().unwrap().iter().find(|target| target["url"] == "about:blank#tabvalet-mapper").unwrap();
    let attached = cdp.call(None, "Target.attachToTarget", json!({"targetId": mapper["targetId"], "flatten": true}));
    cdp.call(attached["sessionId"].as_str(), "HeapProfiler.collectGarbage", json!({}));
    cdp.call(attached["sessionId"].as_str(), "Runtime.getHeapUsage", json!({}))["usedSize"].as_u64().unwrap() / 1024
}

/// On a slow machine the last of many starts answers `pending`.
fn finally(desk: &Desk, reply: Reply) -> Value {
    match reply.json["op_id"].as_str() {
        Some(operation) => desk.run(&["receipt", operation, "--wait", "--timeout", "3m"]).ok(),
        None => reply.ok(),
    }
}

on_both_browsers!(parallel_sessions_each_get_their_own_replies);

fn parallel_sessions_each_get_their_own_replies(browser: Browser) {
    work_in_parallel(browser, 1, 80);
}

#[test]
#[ignore = "long tier"]
fn memory_levels_off() {
    for browser in [Browser::Chrome, Browser::Firefox] {
        let memory = work_in_parallel(browser, 5, COMMANDS_TO_JUDGE_MEMORY);
        println!("{browser:?}; KiB of the daemon and the mapper after each fifth: {memory:?}");
        for (warm, last) in memory[3].into_iter().zip(memory[4]) {
            assert!(last <= warm + warm / 20, "memory grows: {memory:?}");
        }
    }
}

/// Returns the memory of the daemon and of the mapper after each lap.
fn work_in_parallel(browser: Browser, laps: u64, commands: u64) -> Vec<[u64; 2]> {
    let rounds_a_lap = commands / (laps * SESSIONS * 5);
    let desk = Desk::shared(browser);
    let starts: Vec<_> = (0..SESSIONS).map(|_| desk.spawn(&["session", "start"])).collect();
    let sessions: Vec<_> = starts.into_iter().map(|start| desk.adopt(&finally(&desk, start.finish()))).collect();
    let mut memory = Vec::new();
    for lap in 0..laps {
        std::thread::scope(|threads| {
            for session in &sessions {
                let form = desk.server.url("core/form.html");
                threads.spawn(move || {
                    for round in 0..rounds_a_lap {
                        let mark = format!("{}-{lap}-{round}", session.prefix());
                        let url = format!("{form}?{mark}");
                        assert_eq!(session.navigate(&url)["url"], url);
                        session.ok(&["fill", "#who", "--value", &mark, "--timeout", "1m"]);
                        // Two at once, of which one must wait its turn.
                        let (snapshot, value) =
                            (session.spawn(&["snapshot"]), session.spawn(&["evaluate", "who.value"]));
                        assert!(snapshot.finish().ok()["text"].as_str().unwrap().contains(&format!("\"{mark}\"")));
                        assert_eq!(value.finish().ok()["value"], mark);
                        session.ok(&["click", "button", "--timeout", "1m"]);
                    }
                });
            }
        });
        let mut sent = desk.server.take_reports();
        let marks_of = |session: &Session| {
            Vec::from_iter((0..rounds_a_lap).map(|round| format!("sent {}-{lap}-{round}", session.prefix())))
        };
        let mut marks = Vec::from_iter(sessions.iter().flat_map(marks_of));
        sent.sort();
        marks.sort();
        assert_eq!(sent, marks, "each form is sent exactly once");
        memory.push([daemon_kib(desk.daemon_pid()), if browser == Browser::Chrome { mapper_kib(&desk) } else { 0 }]);
    }
    memory
}
