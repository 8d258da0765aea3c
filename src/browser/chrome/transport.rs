//! Chrome's socket speaks CDP. This wraps BiDi frames for the mapper, and unwraps what comes back.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::commands::{CdpCommand, Direct};
use super::tab_sessions::TabSessions;
use crate::bidi::{Command, Framing, Unwrapped, json};
use crate::util::one_line;

pub(super) struct Transport {
    /// The CDP session of the mapper's target.
    pub session: String,
    /// The mapper's global object.
    pub window: String,
    pub tabs: Arc<TabSessions>,
}

/// A CDP message. Its payload can be megabytes long, and is decoded only where it is needed.
#[derive(Deserialize)]
pub(super) struct Incoming<'a> {
    pub id: Option<u64>,
    #[serde(rename = "sessionId")]
    session: Option<&'a str>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    pub result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

impl Incoming<'_> {
    /// Why the command failed, or what its script threw.
    pub fn failure(&self) -> Option<String> {
        let why = match self.error {
            Some(_) => decoded(self.error)["message"].take(),
            None => decoded(self.result).pointer_mut("/exceptionDetails/exception/description")?.take(),
        };
        Some(one_line(why.as_str().unwrap_or_default(), 300))
    }
}

pub(super) fn decoded(payload: Option<&RawValue>) -> Value {
    payload.and_then(|payload| json::parse(payload.get()).ok()).unwrap_or_default()
}

impl Framing for Transport {
    fn wrap(&mut self, id: u64, method: &str, frame: String) -> String {
        #[derive(Deserialize)]
        struct DirectFrame<'a> {
            #[serde(borrow)]
            params: CdpCommand<'a>,
        }
        if method == Direct::METHOD
            && let Ok(DirectFrame { params: command }) = serde_json::from_str(&frame)
        {
            return request(id, command.session, command.method, command.params);
        }
        let params = json!({
            "functionDeclaration": "frame => onBidiMessage(frame)",
            "objectId": self.window,
            "arguments": [{"value": frame}],
        });
        request(id, Some(&self.session), "Runtime.callFunctionOn", params)
    }

    fn unwrap(&mut self, message: &str) -> Unwrapped {
        let Ok(incoming) = serde_json::from_str::<Incoming>(message) else {
            // The client cannot decode it either, and fails the commands that it might have answered.
            return Unwrapped::Frame(String::new());
        };
        let is_from_mapper = incoming.session == Some(self.session.as_str());
        match (incoming.id, is_from_mapper) {
            // This only acknowledges a frame. The mapper's reply comes later, as an event.
            (Some(id), true) => match incoming.failure() {
                Some(why) => Unwrapped::Undelivered(id, format!("Chrome's BiDi mapper failed: {why}")),
                None => Unwrapped::Nothing,
            },
            (Some(id), false) if incoming.error.is_some() => {
                let failure =
                    json!({"type": "error", "id": id, "error": "unknown error", "message": incoming.failure()});
                Unwrapped::Reply(id, failure.to_string())
            }
            (Some(id), false) => Unwrapped::Reply(id, message.to_owned()),
            (None, _) => self.unwrap_event(&incoming, is_from_mapper),
        }
    }
}

impl Transport {
    fn unwrap_event(&self, event: &Incoming, is_from_mapper: bool) -> Unwrapped {
        match event.method.unwrap_or_default() {
            "Runtime.bindingCalled" if is_from_mapper => {
                let mut call = decoded(event.params);
                match call["payload"].take() {
                    Value::String(frame) if call["name"] == "sendBidiResponse" => Unwrapped::Frame(frame),
                    _ => Unwrapped::Nothing,
                }
            }
            "Inspector.targetCrashed" if is_from_mapper => Unwrapped::Closed("its BiDi mapper crashed".to_owned()),
            change @ ("Inspector.targetCrashed" | "Inspector.targetReloadedAfterCrash") => {
                self.tabs.set_crashed(event.session.unwrap_or_default(), change == "Inspector.targetCrashed");
                Unwrapped::Nothing
            }
            "Target.detachedFromTarget" if decoded(event.params)["sessionId"] == self.session => {
                Unwrapped::Closed("its BiDi mapper was closed".to_owned())
            }
            _ => Unwrapped::Nothing,
        }
    }
}

pub(super) fn request(id: u64, session: Option<&str>, method: &str, params: Value) -> String {
    let mut request = json!({"id": id, "method": method, "params": params});
    if let Some(session) = session {
        request["sessionId"] = session.into();
    }
    request.to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is made of a message with these fields, in each order in which they can be rotated.
    fn unwrapped(fields: &[&str]) -> Vec<Unwrapped> {
        let mut transport = Transport { session: "mapper".into(), window: "window".into(), tabs: Arc::default() };
        let rotated = |by| format!("{{{}}}", [&fields[by..], &fields[..by]].concat().join(","));
        (0..fields.len()).map(|by| transport.unwrap(&rotated(by))).collect()
    }

    #[test]
    fn the_order_of_keys_does_not_matter() {
        let (id, result) = (r#""id":7"#, r#""result":{"text":"\ud83c","sessionId":"mapper"}"#);
        let (tab, mapper) = (r#""sessionId":"tab""#, r#""sessionId":"mapper""#);
        assert!(unwrapped(&[id, result, tab]).iter().all(|it| matches!(it, Unwrapped::Reply(7, _))));
        assert!(unwrapped(&[id, result, mapper]).iter().all(|it| matches!(it, Unwrapped::Nothing)));

        let error = r#""error":{"message":"no"}"#;
        let is_failure = |it: &Unwrapped| matches!(it, Unwrapped::Reply(7, frame) if frame.contains("unknown error"));
        assert!(unwrapped(&[id, error, tab]).iter().all(is_failure));
        assert!(unwrapped(&[id, error, mapper]).iter().all(|it| matches!(it, Unwrapped::Undelivered(7, _))));

        let call = [r#""method":"Runtime.bindingCalled""#, r#""params":{"payload":"{}","name":"sendBidiResponse"}"#];
        let is_frame = |it: &Unwrapped| matches!(it, Unwrapped::Frame(frame) if frame == "{}");
        assert!(unwrapped(&[call[0], call[1], mapper]).iter().all(is_frame));
    }
}
