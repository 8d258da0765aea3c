//! Adds what other machines contribute to a list that this one has made.

use serde_json::{Value, json};

use crate::verbs::remote::{DeviceState, DeviceSummary, ServerSummary, Servers};
use crate::verbs::{Outcome, Output};

/// Adds to the list in `field`. The line that said that there was nothing in it goes.
pub fn extend(outcome: &mut Outcome, field: &str, entries: Vec<Value>, lines: &str) {
    let Some(list) = outcome.json.get_mut(field).and_then(Value::as_array_mut).filter(|_| !entries.is_empty()) else {
        return;
    };
    let kept = if list.is_empty() { outcome.text.rsplit_once('\n').unwrap_or_default().0 } else { &outcome.text };
    outcome.text = format!("{kept}\n{lines}").trim().to_owned();
    list.extend(entries);
}

pub fn add_devices(outcome: &mut Outcome, devices: Vec<DeviceSummary>) {
    for DeviceSummary { id, name, browser, state, .. } in devices {
        let connected = state == DeviceState::Connected;
        let entry = json!({
            "id": id, "browser": browser, "product": name, "profile": null,
            "state": if connected { json!("ready") } else { json!(state) },
            "connected": connected, "launched": false, "version": null, "remote": true,
        });
        extend(outcome, "browsers", vec![entry], &format!("{id} {name:?} {state} (remote)"));
    }
}

pub fn add_servers(outcome: &mut Outcome, servers: Vec<ServerSummary>) {
    if let Ok(told) = (Servers { servers }).render() {
        outcome.text = format!("{}\n{}", outcome.text, told.text).trim_end().to_owned();
        outcome.json.insert("servers".to_owned(), told.json["servers"].clone());
    }
}
