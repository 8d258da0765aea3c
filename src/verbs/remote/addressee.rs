//! Which machine a command is meant for, as `Verb::addressee` tells.

#[derive(Debug, PartialEq, Eq)]
pub enum Addressee {
    ThisMachine,
    /// Each machine answers for its own sessions.
    Everyone,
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

#[cfg(test)]
mod tests {
    use super::Addressee::*;
    use crate::caller::Environment;
    use crate::verbs::Request;

    #[test]
    fn each_way_to_name_a_machine_is_read() {
        let environment = Environment { session: Some("env".to_owned()), ..Environment::default() };
        let text = |text: &str| text.to_owned();
        for (line, meant) in [
            ("snapshot", Session(text("env"))),
            ("snapshot -s flag", Session(text("flag"))),
            ("session stop k3x9", Session(text("k3x9"))),
            ("session stop --all", Everyone),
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
            assert_eq!(Request::of_line(line).addressee(&environment), meant, "{line}");
        }
    }
}
