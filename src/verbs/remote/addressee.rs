//! What in a command says which machine it is meant for.

use crate::caller::Environment;
use crate::verbs::{Invocation, Reach};

#[derive(Debug, PartialEq, Eq)]
pub enum Addressee {
    ThisMachine,
    /// It tells of this machine, whose paired browsers and servers belong in the answer.
    Overview,
    /// Each machine answers with a list in this field.
    Everyone(&'static str),
    /// A new session in the browser of this kind or id, or in the only one.
    Browser {
        wanted: Option<String>,
        token: Option<String>,
    },
    /// By its id or its prefix.
    Session(String),
    Operation {
        id: String,
        session: Option<String>,
    },
    Token(String),
}

impl Addressee {
    pub fn of(invocation: &Invocation, environment: &Environment) -> Addressee {
        let session = invocation.options.session.as_ref().or(environment.session.as_ref());
        let session = session.map(|id| id.trim().to_owned());
        let value = |id| invocation.value_of(id);
        let is_set = |id| value(id).is_some_and(|value| value != "false");
        let named = match invocation.row.name {
            "status" | "browsers" => Some(Addressee::Overview),
            "session list" => Some(Addressee::Everyone("sessions")),
            "session stop" if is_set("all") => Some(Addressee::Everyone("stopped")),
            "session stop" => value("id").or(session).map(Addressee::Session),
            "session start" if ["launch", "profile", "webdriver", "endpoint"].into_iter().any(is_set) => None,
            "session start" => Some(Addressee::Browser { wanted: value("browser"), token: value("request_id") }),
            "session request" => value("token").map(Addressee::Token),
            "receipt" => value("operation").map(|id| Addressee::Operation { id, session }),
            _ => session.filter(|_| invocation.row.reach != Reach::Daemon).map(Addressee::Session),
        };
        named.unwrap_or(Addressee::ThisMachine)
    }
}

impl Invocation {
    /// An argument as it was typed; a switch is `true` or `false`.
    pub(super) fn value_of(&self, id: &str) -> Option<String> {
        Some(self.matches.try_get_raw(id).ok()??.next()?.to_string_lossy().trim().to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::Addressee::*;
    use super::*;

    /// It fails when one of the arguments that are read by name is renamed.
    #[test]
    fn each_way_to_name_a_machine_is_read() {
        let environment = Environment { session: Some("env".to_owned()), ..Environment::default() };
        let text = |text: &str| text.to_owned();
        for (line, meant) in [
            ("snapshot", Session(text("env"))),
            ("snapshot -s flag", Session(text("flag"))),
            ("session stop k3x9", Session(text("k3x9"))),
            ("session stop --all", Everyone("stopped")),
            ("session start", Browser { wanted: None, token: None }),
            ("session start --browser b --request-id t", Browser { wanted: Some(text("b")), token: Some(text("t")) }),
            ("session start --launch", ThisMachine),
            ("session start --profile p", ThisMachine),
            ("session start --webdriver u", ThisMachine),
            ("session start --endpoint u", ThisMachine),
            ("session request t --cancel", Token(text("t"))),
            ("receipt op", Operation { id: text("op"), session: Some(text("env")) }),
            ("daemon stop", ThisMachine),
        ] {
            let invocation = Invocation::parse(&shlex::split(line).unwrap()).unwrap();
            assert_eq!(Addressee::of(&invocation, &environment), meant, "{line}");
        }
    }
}
