//! One command as data: a verb with its typed arguments, and the common options. Each front end makes one.

use std::any::Any;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use super::row::{AnyVerb, Erased};
use super::{Addressee, NamedFile, OpId, Options, Outcome, Reach, Row, Verb, schema};
use crate::caller::Environment;
use crate::error::{Code, Context, Error, Result};
use crate::session::EffectState;

const MAX_ARGUMENT_BYTES: usize = 4 << 20;

pub struct Request {
    pub row: &'static Row,
    pub options: Options,
    /// Made here, so that the front end can name the receipt of a command whose reply it never gets.
    generated_id: OpId,
    pub(super) verb: Box<dyn AnyVerb>,
}

/// A request on its way to another process, which may be of another version.
#[derive(Debug, Serialize, Deserialize)]
pub struct Encoded {
    verb: String,
    /// Kept as text until its size is known.
    arguments: Box<RawValue>,
    options: Box<RawValue>,
    id: OpId,
}

impl Request {
    pub fn new<V: Verb>(verb: V) -> Request {
        let row = Row::named(V::NAME).expect("every verb has a row");
        Request::of(row, Box::new(Erased(verb)), Options::default())
    }

    pub(super) fn of(row: &'static Row, verb: Box<dyn AnyVerb>, options: Options) -> Request {
        Request { row, options, generated_id: OpId::random(), verb }
    }

    /// From arguments and options by name, as the verb's schema gives them.
    pub fn from_json(row: &'static Row, arguments: Map<String, Value>, options: Map<String, Value>) -> Result<Request> {
        Ok(Request::of(row, (row.from_json)(arguments)?, schema::from_json(options)?))
    }

    pub fn in_session(mut self, id: Option<&str>) -> Request {
        self.options.session = id.map(String::from);
        self
    }

    /// The same command as a new operation.
    pub fn again(self) -> Request {
        Request { generated_id: OpId::random(), ..self }
    }

    /// Its arguments, if it is of this verb.
    pub fn verb<V: Verb>(&self) -> Option<&V> {
        (self.verb.as_ref() as &dyn Any).downcast_ref().map(|Erased(verb)| verb)
    }

    pub fn verb_mut<V: Verb>(&mut self) -> Option<&mut V> {
        (self.verb.as_mut() as &mut dyn Any).downcast_mut().map(|Erased(verb)| verb)
    }

    pub fn op_id(&self) -> &OpId {
        self.options.op_id.as_ref().unwrap_or(&self.generated_id)
    }

    /// Refuses arguments and options that do not go together.
    pub fn check(&self) -> Result<()> {
        let misplaced =
            |option| Code::InvalidArgument.because(format!("{option} does not apply to `{}`", self.row.name));
        if self.options.tab_id.is_some() && self.row.reach == Reach::Daemon {
            return Err(misplaced("--tab-id"));
        }
        if self.options.observation.is_some() && self.row.reach < Reach::Tab {
            return Err(misplaced("--observation"));
        }
        self.verb.check()
    }

    pub fn files(&self) -> Vec<NamedFile> {
        self.verb.files()
    }

    pub fn addressee(&self, environment: &Environment) -> Addressee {
        let session = self.options.session.as_ref().or(environment.session.as_ref());
        self.verb.addressee(session.map(|id| id.trim().to_owned()))
    }

    /// The outcome of a command that no runner answered.
    pub fn failed(&self, error: Error, effect: EffectState) -> Outcome {
        // With the caller's own id it may be a repeat, and the first one's receipt is out of reach.
        let is_cut_off = matches!(
            error.code,
            Code::DaemonUnreachable | Code::ConnectionLost | Code::DeviceOffline | Code::UnknownSession
        );
        let effect = if is_cut_off && self.options.op_id.is_some() { EffectState::Unknown } else { effect };
        match self.row.class.is_action() {
            true => Outcome::from(error).of_action(self.op_id().as_str(), effect),
            false => error.into(),
        }
    }

    /// What the command asks for, however it was spelled and whatever it says about output and patience.
    pub(super) fn fingerprint(&self) -> Result<Vec<u8>> {
        use sha2::Digest;
        let asked = serde_json::json!([self.row.name, self.options.tab_id, self.verb.to_json()?]);
        Ok(sha2::Sha256::digest(asked.to_string()).to_vec())
    }

    pub fn encode(&self) -> Result<Encoded> {
        let raw = |fields| to_raw_value(&fields).or_code(Code::Internal, "the request");
        let (arguments, options) = (raw(self.verb.to_json()?)?, raw(schema::to_json(&self.options)?)?);
        let encoded = Encoded { verb: self.row.name.to_owned(), arguments, options, id: self.generated_id.clone() };
        encoded.check_size().map(|()| encoded)
    }
}

impl Encoded {
    /// Its sender has parsed it already, so what does not parse here comes from another version.
    pub fn decode(&self) -> Result<Request> {
        self.check_size()?;
        let fields = |raw: &RawValue| serde_json::from_str(raw.get()).or_code(Code::InvalidArgument, "the request");
        let decode = || Request::from_json(Row::named(&self.verb)?, fields(&self.arguments)?, fields(&self.options)?);
        let request = decode().map_err(|error| {
            let version = env!("CARGO_PKG_VERSION");
            Code::VersionSkew.because(format!("tabvalet {version} does not know this: {}", error.message))
        })?;
        Ok(Request { generated_id: self.id.clone(), ..request })
    }

    fn check_size(&self) -> Result<()> {
        let too_long =
            || Code::LimitExceeded.because(format!("a command has at most {} MiB", MAX_ARGUMENT_BYTES >> 20));
        (self.arguments.get().len() + self.options.get().len() <= MAX_ARGUMENT_BYTES).then_some(()).ok_or_else(too_long)
    }
}

#[cfg(test)]
impl Request {
    pub fn assert_crosses_unchanged(&self) {
        let sent = |request: &Request| serde_json::to_string(&request.encode().unwrap()).unwrap();
        let received = serde_json::from_str::<Encoded>(&sent(self)).unwrap().decode().unwrap();
        assert_eq!((sent(&received), received.check().is_ok()), (sent(self), self.check().is_ok()));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::verbs::table;

    fn sent(request: &Request) -> Value {
        serde_json::from_str(&serde_json::to_string(&request.encode().unwrap()).unwrap()).unwrap()
    }

    fn received(sent: &Value) -> Result<Request> {
        serde_json::from_str::<Encoded>(&sent.to_string()).unwrap().decode()
    }

    #[test]
    fn only_what_differs_from_the_defaults_is_sent_so_an_older_daemon_knows_it() {
        let mut sent = sent(&Request::of_line("click @e4 --count 1 --modifiers Alt,Shift --json --timeout 1500"));
        assert_eq!(sent["arguments"], json!({"target": "@e4", "modifiers": ["Alt", "Shift"]}));
        assert_eq!(sent["options"], json!({"timeout": "1s 500ms"}));

        sent["arguments"]["of_the_future"] = true.into();
        let refusal = received(&sent).err().unwrap();
        assert!(refusal.code == Code::VersionSkew && refusal.message.contains("of_the_future"), "{refusal}");
    }

    #[test]
    fn a_fingerprint_ignores_spelling_and_patience() {
        let of = |line| Request::of_line(line).fingerprint().unwrap();
        assert_eq!(of("click @e4"), of("click --click-count 1 @e4 --timeout 9s --json"));
        assert_ne!(of("click @e4"), of("click @e4 --count 2"));
        assert_ne!(of("click @e4"), of("click @e4 --tab-id 2"));
        assert_ne!(of("click @e4"), of("hover @e4"));
    }

    fn any_word() -> impl Strategy<Value = String> {
        let known: Vec<_> = table().flat_map(|row| row.example.split(' ')).map(String::from).collect();
        let flags = ["-s", "--timeout", "--tab-id", "--op-id", "--", "--help"].map(String::from).to_vec();
        prop_oneof![4 => prop::sample::select(known), 1 => prop::sample::select(flags), 1 => any::<String>()]
    }

    proptest! {
        #[test]
        fn an_example_with_any_further_words_is_refused_or_crosses_unchanged(
            example in prop::sample::select(Vec::from_iter(table().map(|row| row.example))),
            more in prop::collection::vec(any_word(), 0..3),
        ) {
            match Request::parse(&[shlex::split(example).unwrap(), more].concat()) {
                Ok(request) => request.assert_crosses_unchanged(),
                Err(error) => prop_assert_eq!(error.code, Code::InvalidArgument),
            }
        }
    }
}
