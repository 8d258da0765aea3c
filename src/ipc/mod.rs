//! Carries one command to the daemon and its outcome back, as JSON lines. It knows nothing of what a verb does.
//!
//! The daemon speaks first, with `Hello`; the client sends `Run`, serves what the daemon asks, and confirms `Done`
//! with `Heard`. Each command has a connection of its own, so a reply cannot reach another caller.

mod attend;
mod client;
mod endpoint;

use futures_util::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio_util::codec::{Framed, LinesCodec, LinesCodecError};

pub use attend::{Peer, Served, attend};
pub use client::{Client, Observer};
pub use endpoint::{Listener, Stream};

use crate::caller::{Environment, FileReply, FileRequest, Progress};
use crate::error::{Code, Context, Result};
use crate::verbs::{Encoded, Outcome};

/// Raised only when the messages change so that an older peer would misread them. `Hello` never changes.
pub const PROTOCOL: u32 = 2;
pub const MAX_REQUEST_BYTES: usize = 8 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub protocol: u32,
    pub version: String,
    pub pid: u32,
}

impl Hello {
    pub fn of_this_process() -> Hello {
        Hello { protocol: PROTOCOL, version: env!("CARGO_PKG_VERSION").to_owned(), pid: std::process::id() }
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToDaemon {
    Run { protocol: u32, request: Encoded, environment: Environment },
    Cancel,
    File(FileReply),
    Heard,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToClient {
    Hello(Hello),
    Progress(Progress),
    File(FileRequest),
    Done(Box<Outcome>),
}

/// One JSON message a line.
pub struct Lines(Framed<Stream, LinesCodec>);

impl Lines {
    pub fn new(stream: Stream, max_line_bytes: usize) -> Lines {
        Lines(Framed::new(stream, LinesCodec::new_with_max_length(max_line_bytes)))
    }

    pub async fn send(&mut self, message: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(message).or_code(Code::InvalidArgument, "the request")?;
        self.0.send(line).await.or_code(Code::DaemonUnreachable, "the connection to the daemon broke")
    }

    /// Nothing once the other end has gone.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        match self.0.next().await {
            Some(Ok(line)) => decode(&line).map(Some),
            Some(Err(LinesCodecError::MaxLineLengthExceeded)) => {
                Err(Code::LimitExceeded.because(format!("a request has at most {} MiB", MAX_REQUEST_BYTES >> 20)))
            }
            Some(Err(LinesCodecError::Io(_))) | None => Ok(None),
        }
    }
}

fn decode<T: DeserializeOwned>(line: &str) -> Result<T> {
    // The decoder's own message would quote the line.
    serde_json::from_str(line).map_err(|error| {
        Code::VersionSkew
            .because(format!("a message between the command and the daemon is not understood ({:?})", error.classify()))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::verbs::{Request, Row, table};

    fn line_of(text: &str) -> String {
        let request = Request::parse(&["type", "--", text].map(String::from)).unwrap().encode().unwrap();
        serde_json::to_string(&ToDaemon::Run { protocol: PROTOCOL, request, environment: Environment::default() })
            .unwrap()
    }

    proptest! {
        #[test]
        fn any_text_crosses_on_one_line(text in r"(?s).*") {
            let line = line_of(&text);
            prop_assert!(!line.contains('\n'));
            prop_assert_eq!(serde_json::to_string(&decode::<ToDaemon>(&line).unwrap()).unwrap(), line);
        }

        #[test]
        fn a_torn_line_is_refused(cut in 0..150usize) {
            prop_assert_eq!(decode::<ToDaemon>(&line_of("a")[..cut]).unwrap_err().code, Code::VersionSkew);
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        let deep = format!(r#"{{"run":{{"request":{{"arguments":{}"#, "[".repeat(1_000_000));
        assert_eq!(decode::<ToDaemon>(&deep).unwrap_err().code, Code::VersionSkew);
    }

    #[test]
    fn fuzzed_lines_to_the_daemon_are_refused_or_are_commands() {
        let run = |row: &Row| {
            let request = Request::of_line(row.example).encode().unwrap();
            ToDaemon::Run { protocol: PROTOCOL, request, environment: Environment::default() }
        };
        let others = [ToDaemon::Cancel, ToDaemon::Heard, ToDaemon::File(FileReply::Opened { size: 3 })];
        let seeds = table().map(run).chain(others).map(|message| serde_json::to_string(&message).unwrap());
        crate::fuzz::fuzz(seeds, |line| match decode(line) {
            Ok(ToDaemon::Run { request, .. }) => request.decode().inspect(Request::assert_crosses_unchanged).is_ok(),
            other => other.is_ok(),
        });
    }

    #[test]
    fn fuzzed_lines_to_the_client_are_refused_or_print_as_text() {
        let seeds = [
            r#"{"hello":{"protocol":2,"version":"0.1.0","pid":7}}"#.to_owned(),
            r#"{"progress":{"step":{"what":"upload","done":1,"total":2}}}"#.to_owned(),
            r#"{"file":{"create":{"path":"a.png","overwrite":false}}}"#.to_owned(),
            r#"{"done":{"fields":{"url":"a"},"wording":"clicked","op_id":"a1","effect":"committed","news":{"meanwhile":"saved"}}}"#.to_owned(),
            serde_json::to_string(&ToClient::Done(Box::new(Code::Timeout.because("late").into()))).unwrap(),
        ];
        crate::fuzz::fuzz(seeds, |line| match decode(line) {
            Ok(ToClient::Done(outcome)) => {
                assert_eq!(outcome.to_json()["ok"], outcome.is_ok());
                assert!(!outcome.to_text().contains(['\u{1b}', '\u{202e}']));
                true
            }
            other => other.is_ok(),
        });
    }
}
