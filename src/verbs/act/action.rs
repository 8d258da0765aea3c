//! What all actions share: `--expect` before them, and what followed and `--observe` in their reply.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::observer::Observer;
use crate::argument::Parsed;
use crate::error::Result;
use crate::page::act::{Actor, Expectations, Followed, MayHold, TARGET_TIMEOUT, confirmation};
use crate::session::{InputTab, Proposal, Tab};
use crate::verbs::arguments::{Expect, Message};
use crate::verbs::{Arguments, Class, NamedFile, Verb};

#[derive(Debug, Clone, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Checks {
    /// Act only if these literal conditions hold: [{"target":"#total","field":"text","equals":"$5"}]
    ///
    /// Up to 16. A field is text, value, checked, exists, or attribute with "attribute":NAME.
    #[arg(long, value_name = "JSON")]
    #[schemars(extend("contentMediaType" = "application/json"))]
    expect: Option<Expect>,
    /// Add what changed in the snapshot to the reply
    #[arg(long)]
    #[serde(default)]
    observe: bool,
    #[command(flatten)]
    #[serde(flatten)]
    confirm: Confirm,
}

#[derive(Debug, Clone, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Confirm {
    /// Act only if the person allows it; they see these words, the site and the target
    #[arg(long, value_name = "WORDS")]
    confirm: Option<Parsed<Message>>,
}

impl Confirm {
    /// `input` is what the command would send, for the person to see.
    pub(super) fn propose(&self, tab: &Tab, input: String) {
        tab.propose(Proposal { words: self.confirm.as_ref().map(|message| message.0.clone()), input });
    }
}

/// An action's reply.
#[derive(Serialize)]
pub struct Acted {
    #[serde(skip)]
    summary: String,
    #[serde(flatten)]
    fields: Map<String, Value>,
    #[serde(flatten)]
    followed: Followed,
    #[serde(skip_serializing_if = "Option::is_none")]
    observation: Option<String>,
}

/// A verb that sends input to an element.
pub trait Action: Arguments {
    const NAME: &str;
    const EXAMPLE: &str;
    const TIMEOUT: Duration = TARGET_TIMEOUT;
    /// What `mouse down` and `key down` may have left down.
    const MAY_HOLD: MayHold = MayHold::Nothing;

    fn checks(&self) -> &Checks;
    /// The text, key or files that it would send, for the person to see if they are asked.
    fn input(&self) -> String {
        String::new()
    }
    /// As `Verb::check`.
    fn check(&self) -> Result<()> {
        Ok(())
    }
    /// As `Verb::files`.
    fn files(&self) -> Vec<NamedFile> {
        Vec::new()
    }
    fn act(&self, actor: &mut Actor) -> impl Future<Output = Result<Acted>> + Send;
}

impl<A: Action> Verb for A {
    const NAME: &str = <A as Action>::NAME;
    const EXAMPLE: &str = <A as Action>::EXAMPLE;
    const CLASS: Class = Class::Input;
    const TIMEOUT: Duration = <A as Action>::TIMEOUT;
    type On = InputTab;
    type Output = Acted;

    fn check(&self) -> Result<()> {
        Action::check(self)
    }

    fn files(&self) -> Vec<NamedFile> {
        Action::files(self)
    }

    async fn run(self, tab: InputTab) -> Result<Acted> {
        let expectations = self.checks().expectations()?;
        self.checks().confirm.propose(&tab, self.input());
        let observer = Observer::begin(&tab, self.checks().observe).await;
        let (session, copies) = (tab.session().clone(), tab.session().clipboard.copies());
        let mut actor = Actor::new(tab, expectations).await?;
        actor.require_held_at_most(A::MAY_HOLD)?;
        let mut acted = self.act(&mut actor).await?;
        let held = actor.held_names();
        if !held.is_empty() {
            acted = acted.saying(format_args!("; still down: {}", held.join(", "))).with("held", held);
        }
        let followed = actor.finish().await;
        if session.clipboard.copies() > copies {
            acted = acted.with("copied", true).saying("; `tabvalet clipboard read` shows what was copied");
        }
        Ok(observer.conclude(acted, followed).await)
    }
}

impl Checks {
    fn expectations(&self) -> Result<Expectations> {
        self.expect.as_ref().map_or_else(|| Ok(Expectations::default()), Expect::parse)
    }

    /// Call just before an action that has no guard to check the conditions. The person may be shown `input`.
    pub async fn require(&self, tab: &InputTab, input: String) -> Result<Observer> {
        self.require_before(tab, input, Observer::begin(tab, self.observe)).await
    }

    /// The same before an action that replaces the page.
    pub async fn require_to_leave(&self, tab: &InputTab, input: String) -> Result<Observer> {
        self.require_before(tab, input, Observer::begin_leaving(tab, self.observe)).await
    }

    async fn require_before(
        &self,
        tab: &InputTab,
        input: String,
        observer: impl Future<Output = Observer>,
    ) -> Result<Observer> {
        let expectations = self.expectations()?;
        self.confirm.propose(tab, input);
        confirmation::on_page(tab).await?;
        let observer = observer.await;
        expectations.check(tab).await.map(|()| observer)
    }
}

/// Text that the caller gave as an argument, or else in a file, whose final line break is dropped.
pub(super) async fn text_of(tab: &Tab, given: Option<&str>, file: Option<&Path>) -> Result<String> {
    let Some(path) = file else { return Ok(given.unwrap_or_default().to_owned()) };
    tab.call().caller.read_text(path).await
}

impl Acted {
    /// `summary` is the first line of the plain reply.
    pub fn new(summary: impl Into<String>) -> Acted {
        Acted { summary: summary.into(), fields: Map::new(), followed: Followed::default(), observation: None }
    }

    /// Such as `clicked button "Pay"`.
    pub fn on(done: &str, target: &str) -> Acted {
        Acted::new(format!("{done} {target}")).with("target", target)
    }

    /// Adds a field to the JSON reply, unless it is null.
    pub fn with(self, name: &str, value: impl Serialize) -> Acted {
        match serde_json::to_value(value).unwrap_or_default() {
            Value::Null => self,
            value => self.with_even_null(name, value),
        }
    }

    pub fn with_even_null(mut self, name: &str, value: Value) -> Acted {
        self.fields.insert(name.to_owned(), value);
        self
    }

    pub(super) fn followed_by(self, followed: Followed, observation: Option<String>) -> Acted {
        Acted { followed, observation, ..self }
    }

    /// Says that the input arrived, and why its result is not known.
    pub fn unconfirmed(self, why: &str) -> Acted {
        self.saying(format_args!("; not read back: {why}")).with("read_back", false).with("unconfirmed", why)
    }

    /// Adds to the first line of the plain reply.
    pub fn saying(mut self, more: impl fmt::Display) -> Acted {
        self.summary = format!("{}{more}", self.summary);
        self
    }
}

impl fmt::Display for Acted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{}{}", self.summary, self.followed).trim_start())?;
        self.observation.iter().try_for_each(|observation| write!(f, "\n{observation}"))
    }
}
