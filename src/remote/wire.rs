//! What crosses between the machines: one JSON message a WebSocket frame.
//!
//! The device speaks first, with `Hello`, and the gateway answers `Welcome` or `Refused`; these three never change.
//! Then each command is a numbered call, in which the messages of the local socket travel.

use serde::{Deserialize, Serialize};

use crate::browser::Kind;
use crate::caller::Environment;
use crate::error::{Code, Error};
use crate::ipc::{ToClient, ToDaemon};
use crate::util::{one_line, printable, random_id};
use crate::verbs::Encoded;

/// The protocols that this version speaks, the preferred one first.
pub const PROTOCOLS: &[u32] = &[2];
pub const MAX_FRAME_BYTES: usize = 16 << 20;
/// All that is read from someone who has yet to prove anything.
pub const MAX_HELLO_BYTES: usize = 16 << 10;
/// How many commands may be under way on one connection.
pub const MAX_CALLS: usize = 64;
/// How many messages a call may have waiting, before the connection waits for it.
pub const CALL_BACKLOG: usize = 16;
/// 160 bits.
pub const SECRET_LENGTH: usize = 32;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToGateway {
    Hello(Hello),
    /// Answered with another `Welcome`.
    Renew(Proof),
    Call(u64, ToClient),
    /// The person has disconnected for good.
    Goodbye,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToDevice {
    Welcome(Welcome),
    Refused { code: String, message: String },
    Run(u64, Run),
    Call(u64, ToDaemon),
    HangUp(u64),
}

#[derive(Serialize, Deserialize)]
pub struct Hello {
    pub protocols: Vec<u32>,
    pub version: String,
    pub proof: Proof,
    pub name: String,
    pub browser: Kind,
    /// The verbs that the device knows.
    pub verbs: Vec<String>,
    /// The sessions that this server has open on it.
    pub sessions: Vec<String>,
}

/// Each use of a credential trades it for the next, which the device has already stored. If the reply is lost, the
/// same proof serves again, by its second half. A link's secret is the first credential.
#[derive(Clone, Serialize, Deserialize)]
pub struct Proof {
    pub credential: String,
    pub next: String,
}

#[derive(Serialize, Deserialize)]
pub struct Welcome {
    pub protocol: u32,
    pub device_id: String,
    pub renew_in_ms: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub request: Encoded,
    pub environment: Environment,
}

impl Proof {
    pub fn of(credential: String) -> Proof {
        Proof { credential, next: random_id(SECRET_LENGTH) }
    }
}

impl From<&Error> for ToDevice {
    fn from(error: &Error) -> ToDevice {
        ToDevice::Refused { code: error.code.name().to_owned(), message: error.message.clone() }
    }
}

/// What `Refused` stands for.
pub fn refusal(code: &str, message: &str) -> Error {
    match Code::named(code).unwrap_or(Code::VersionSkew) {
        Code::VersionSkew => skew(sanitize(message)),
        code => code.because(sanitize(message)),
    }
}

pub fn skew(message: impl Into<String>) -> Error {
    Code::VersionSkew.because(message).with_hint("Update tabvalet on the machine that has the older one.")
}

/// The other machine's words, fit for a log or a terminal.
pub fn sanitize(text: &str) -> String {
    one_line(&printable(text), 200)
}

#[cfg(test)]
mod tests {
    use serde::de::DeserializeOwned;

    use super::*;
    use crate::fuzz::fuzz;
    use crate::verbs::Request;

    /// What was accepted must be passed on as it is.
    fn read<T: Serialize + DeserializeOwned>(text: &str) -> Option<T> {
        let written = serde_json::to_string(&serde_json::from_str::<T>(text).ok()?).unwrap();
        let message = serde_json::from_str(&written).unwrap();
        assert_eq!(serde_json::to_string(&message).unwrap(), written);
        Some(message)
    }

    #[test]
    fn fuzzed_frames_are_refused_or_read_back() {
        let request = Request::of_line("upload e7 --file a.pdf --timeout 9s").encode().unwrap();
        let run =
            serde_json::to_string(&ToDevice::Run(1, Run { request, environment: Environment::default() })).unwrap();
        let seeds = [
            r#"{"hello":{"protocols":[2],"version":"0.1.0","proof":{"credential":"a","next":"b"},"name":"desk","browser":"chrome","verbs":["click"],"sessions":[]}}"#,
            r#"{"renew":{"credential":"a","next":"b"}}"#,
            r#"{"call":[1,{"file":{"append":{"path":"a.png","base64":"AAAA"}}}]}"#,
            r#"{"call":[1,{"done":{"fields":{"size":1.5},"wording":"saved"}}]}"#,
            r#"{"welcome":{"protocol":2,"device_id":"a","renew_in_ms":1000}}"#,
            r#"{"refused":{"code":"version_skew","message":"too \u001b old"}}"#,
            r#"{"call":[1,{"file":{"opened":{"size":3}}}]}"#,
            &run,
        ];
        fuzz(seeds, |text| match read(text) {
            Some(ToDevice::Run(_, run)) => run.request.decode().inspect(Request::assert_crosses_unchanged).is_ok(),
            Some(ToDevice::Refused { code, message }) => {
                assert!(!refusal(&code, &message).message.contains(char::is_control));
                true
            }
            other => other.is_some() || read::<ToGateway>(text).is_some(),
        });
    }
}
