//! What a paired server may ask for: only a verb whose row opens it, so a new verb is closed.

use crate::caller::Principal;
use crate::error::{Code, Result};
use crate::verbs::Request;

/// Each step of a `batch` is admitted by itself.
pub fn admit(request: &Request, principal: &Principal) -> Result<()> {
    let closed = match request {
        _ if principal.is_local() => None,
        Request { row, .. } if !row.is_open_to_servers => Some(row.name),
        Request { options, .. } if options.trace.is_some() => Some("--trace"),
        _ => request.verb.local_only_flag(),
    };
    closed.map_or(Ok(()), |what| Err(Code::LocalOnly.because(format!("`{what}` cannot be used from another machine"))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::caller::Server;

    fn from_a_server(line: &str) -> Result<(), Code> {
        let server =
            Server { id: "a".to_owned(), address: "a.example".to_owned(), profile: "a".into(), chrome_profile: None };
        let request = Request::of_line(line);
        assert!(admit(&request, &Principal::Local).is_ok());
        admit(&request, &Principal::Server(server.into())).map_err(|error| error.code)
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
            "session start --chrome-profile a",
            "--trace a read",
        ] {
            assert_eq!(from_a_server(line), Err(Code::LocalOnly), "{line}");
        }
    }
}
