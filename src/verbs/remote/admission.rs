//! What a paired server may ask for. Whatever is not listed here is refused, a verb or flag of the future too.

use clap::Command;
use clap::parser::ValueSource;

use crate::caller::Principal;
use crate::error::{Code, Error, Result};
use crate::verbs::Invocation;

/// Each of these reaches files through its `Caller` alone, and no session but through the runner or its principal.
/// Each step of a `batch` is admitted by itself.
#[rustfmt::skip]
const OPEN_VERBS: &[&str] = &[
    "session start", "session list", "session stop", "session request", "receipt",
    "tab list", "tab create", "tab select", "tab close", "tab borrow", "tab return", "window resize", "emulate",
    "navigate", "navigate-back", "navigate-forward", "reload", "wait", "wait-for-navigation", "wait-ms",
    "snapshot", "observe", "find", "read", "extract", "get-html", "screenshot", "pdf", "console", "network",
    "click", "hover", "fill", "select", "check", "uncheck", "type", "press", "focus", "blur", "scroll-to", "wheel",
    "drag", "upload", "download", "dialog accept", "dialog dismiss", "evaluate", "assert", "batch",
    "clipboard read", "clipboard write",
    "site borrow", "site list", "site return", "request-help", "cooperate wait", "cooperate sync",
];

/// The other flags of `session start` name a folder or start a program.
const OPEN_START_FLAGS: &[&str] = &[
    "browser",
    "focus",
    "name",
    "policy",
    "allow-domain",
    "deny-domain",
    "read-only",
    "signed-out",
    "request-id",
    "site",
    "reason",
];

pub fn admit(invocation: &Invocation, principal: &Principal) -> Result<()> {
    if principal.is_local() {
        return Ok(());
    }
    let row = invocation.row;
    if !OPEN_VERBS.contains(&row.name) {
        return Err(refusal(row.name));
    }
    if invocation.options.trace.is_some() {
        return Err(refusal("--trace"));
    }
    if row.name == "session start" {
        for argument in (row.arguments)(Command::new(row.name)).get_arguments() {
            let id = argument.get_id().as_str();
            let flag = argument.get_long().unwrap_or(id);
            let is_given = invocation.matches.value_source(id).is_some_and(|from| from != ValueSource::DefaultValue);
            if is_given && !OPEN_START_FLAGS.contains(&flag) {
                return Err(refusal(&format!("--{flag}")));
            }
        }
    }
    Ok(())
}

fn refusal(what: &str) -> Error {
    Code::LocalOnly.because(format!("`{what}` cannot be used from another machine"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::caller::Server;

    fn from_a_server(line: &str) -> Result<(), Code> {
        let server =
            Server { id: "a".to_owned(), address: "a.example".to_owned(), profile: "a".into(), chrome_profile: None };
        let invocation = Invocation::parse(&shlex::split(line).unwrap()).unwrap();
        assert!(admit(&invocation, &Principal::Local).is_ok());
        admit(&invocation, &Principal::Server(server.into())).map_err(|error| error.code)
    }

    #[test]
    fn a_server_works_in_pages() {
        for line in ["session start --name a --read-only --policy strict --deny-domain a.example", "snapshot"] {
            assert_eq!(from_a_server(line), Ok(()), "{line}");
        }
    }

    #[test]
    fn a_server_does_not_reach_the_machine() {
        for line in [
            "status",
            "browsers",
            "daemon stop",
            "session start --launch",
            "session start --profile a",
            "--trace a read",
        ] {
            assert_eq!(from_a_server(line), Err(Code::LocalOnly), "{line}");
        }
    }
}
