use std::sync::Arc;

use serde_json::{Value, json};

use super::*;

fn say(meanwhile: &Meanwhile, kind: &str, data: Value) {
    let message = Arc::new(Message { kind: kind.to_owned(), document: "d".to_owned(), data });
    let frame = serde_json::from_value(json!("top")).unwrap();
    meanwhile.observe(&TabEvent::Message { frame, message }, |_| String::new());
}

fn announce(meanwhile: &Meanwhile, kind: &str, text: &str) {
    say(meanwhile, "announcement", json!({"source": 1, "kind": kind, "text": text}));
}

fn texts(meanwhile: &Meanwhile) -> Vec<String> {
    meanwhile.take().happenings.into_iter().map(|happening| happening.text).collect()
}

#[test]
fn a_repeat_is_news_only_after_another_action() {
    let meanwhile = Meanwhile::new(false);
    announce(&meanwhile, "alert", "Declined");
    assert_eq!(texts(&meanwhile), ["Declined"]);
    announce(&meanwhile, "alert", "Declined");
    assert!(!meanwhile.has_news());
    meanwhile.agent_acts();
    announce(&meanwhile, "alert", "Declined");
    assert_eq!(texts(&meanwhile), ["Declined"]);
}

#[test]
fn a_flood_of_chatter_does_not_push_a_failure_out() {
    let meanwhile = Meanwhile::new(false);
    announce(&meanwhile, "alert", "Declined");
    (100..200).for_each(|number| announce(&meanwhile, "status", &number.to_string()));
    let Untold { happenings, dropped } = meanwhile.take();
    assert_eq!((happenings.len(), dropped, happenings[0].text.as_str()), (MOST_KEPT, 93, "Declined"));
}

#[test]
fn a_region_that_turns_out_to_tick_is_taken_back() {
    let meanwhile = Meanwhile::new(false);
    announce(&meanwhile, "status", "12:00:01");
    say(&meanwhile, "ticking", json!({"source": 1}));
    assert!(!meanwhile.has_news());
}

#[test]
fn a_borrowed_tab_tells_only_of_what_follows_the_agent() {
    let meanwhile = Meanwhile::new(true);
    announce(&meanwhile, "status", "New mail from Ada");
    meanwhile.agent_acts();
    announce(&meanwhile, "status", "Archived");
    say(&meanwhile, "person", Value::Null);
    announce(&meanwhile, "status", "Sent to Bob");
    assert_eq!(texts(&meanwhile), ["Archived"]);
}

#[test]
fn only_failed_writes_of_the_application_count() {
    let told = |method: &str, url: &str, ending: Value| {
        let mut exchange =
            json!({"isBlocked": false, "request": {"method": method, "url": url, "initiatorType": "fetch"}});
        exchange.as_object_mut().unwrap().extend(ending.as_object().unwrap().clone());
        failures::failed_write(&serde_json::from_value(exchange).unwrap())
    };
    let status = |status: u16| json!({"response": {"status": status}});
    let error = |text: &str| json!({"errorText": text});
    assert_eq!(told("PUT", "https://a.example/soundtrack?token=1", status(409)).unwrap(), "PUT /soundtrack 409");
    assert_eq!(told("POST", "https://a.example/a", error("net::ERR_FAILED")).unwrap(), "POST /a net::ERR_FAILED");
    assert_eq!(told("POST", "https://a.example/a", status(303)), None);
    assert_eq!(told("GET", "https://a.example/a", status(404)), None);
    assert_eq!(told("POST", "https://a.example/g/collect", status(500)), None);
    assert_eq!(told("POST", "https://a.example/a", error("NS_BINDING_ABORTED")), None);
}
