//! Cuts the connection to the browser at each frame of an action, and holds the reply against what the page saw.

use std::collections::BTreeSet;

use crate::support::{Browser, Desk, Relay, until};

on_both_browsers!(
    no_cut_makes_a_click_lie,
    #[ignore = "long tier"]
    no_cut_makes_a_fill_lie
);

fn no_cut_makes_a_click_lie(browser: Browser) {
    cut_at_each_frame(browser, &["click", "#button"], "clicked");
}

fn no_cut_makes_a_fill_lie(browser: Browser) {
    cut_at_each_frame(browser, &["fill", "#field", "--value", "500"], "filled");
}

fn cut_at_each_frame(browser: Browser, words: &[&str], report: &str) {
    let desk = Desk::private(browser);
    let relay = Relay::to(&desk);
    let mut effects: Vec<String> = Vec::new();
    let last_session = loop {
        let frames = effects.len();
        let session = desk.session_with(&["--profile", relay.profile.to_str().unwrap()]);
        session.navigate(&desk.server.url(&format!("acting/flows/witness.html#{frames}")));
        // Only a tab's first action readies it, and those frames are not the action's own.
        session.ok(&["hover", "#long"]);
        let cuts = relay.wire.lock().unwrap().cuts;
        relay.wire.lock().unwrap().fuse = Some(frames);
        let reply = session.run(words);
        let whole = relay.wire.lock().unwrap().fuse.take().is_some();
        until("the browser to fall silent", || whole || relay.wire.lock().unwrap().cuts > cuts);

        let effect = reply.json["effect_state"].as_str().unwrap().to_owned();
        assert_eq!(reply.status == 6, effect == "unknown", "{reply:?}");
        effects.push(effect);
        if whole {
            assert_eq!(reply.status, 0, "{reply:?}");
            break session;
        }
    };
    // Judged last, since a busy browser may carry out one round's input during a later round.
    // The page's storage is the witness: a request that is held at the cut ends with its tab.
    let reports =
        last_session.ok(&["evaluate", "Object.keys(localStorage).map((key) => key.split(' ')[0])"])["value"].take();
    let reports = reports.as_array().unwrap();
    let mut seen = BTreeSet::new();
    for (frames, effect) in effects.into_iter().enumerate() {
        let times = reports.iter().filter(|told| **told == format!("{report}#{frames}")).count();
        let allowed = usize::from(effect == "committed")..=usize::from(effect != "none");
        assert!(allowed.contains(&times), "{words:?} cut at {frames}: {effect}, seen {times} times");
        seen.insert(effect);
    }
    assert_eq!(seen, ["committed", "none", "unknown"].map(str::to_owned).into(), "{words:?}");
}
