//! `type`, `press`, `focus` and `blur`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Acted, Action, Checks};
use crate::error::{Code, Result};
use crate::page::act::{Actor, Filled, MayHold, Subject};
use crate::page::target::Target;
use crate::verbs::arguments::KeyName;

// Without one, keys go where the focus is.
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub(super) struct Recipient {
    /// Focus this element first: a ref, a CSS selector or a locator
    #[arg(long = "ref", visible_aliases = ["selector", "target"], value_name = "TARGET")]
    target: Option<Target>,
}

impl Recipient {
    pub(super) fn subject(&self) -> Subject {
        self.target.clone().map_or(Subject::Focused, Subject::Named)
    }
}

/// Type text key by key, for pages that listen to keys; `fill` is faster
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Type {
    /// It is added at the caret; a line break is Enter
    #[arg(allow_hyphen_values = true)]
    text: String,
    #[command(flatten)]
    #[serde(flatten)]
    recipient: Recipient,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Type {
    const NAME: &str = "type";
    const EXAMPLE: &str = "type Paris --ref @e1";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn input(&self) -> String {
        self.text.clone()
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        if self.text.is_empty() {
            return Err(Code::InvalidArgument
                .because("there is no text to type")
                .with_hint("`fill --value ''` clears a field."));
        }
        let (target, held) = actor.type_text(&self.recipient.subject(), &self.text).await?;
        let acted = Acted::on("typed into", &target);
        Ok(match held {
            Some(Filled { unconfirmed: Some(why), .. }) => acted.unconfirmed(&why),
            Some(Filled { value, .. }) => acted.saying(format_args!(": {value:?}")).with("value", value),
            None => acted,
        })
    }
}

/// Press a key or a chord
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Press {
    /// Such as Enter, Tab, ArrowDown, a, Shift+Tab, or Mod+a for the platform's own modifier
    key: KeyName,
    #[command(flatten)]
    #[serde(flatten)]
    recipient: Recipient,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Press {
    const NAME: &str = "press";
    const EXAMPLE: &str = "press Enter";
    const MAY_HOLD: MayHold = MayHold::Anything;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn input(&self) -> String {
        self.key.0.clone()
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let chord = self.key.parse()?;
        Ok(Acted::on(&format!("pressed {chord} on"), &actor.press_key(&self.recipient.subject(), &chord).await?))
    }
}

/// Give an element the focus
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Focus {
    /// A ref (@e4), a CSS selector or a locator
    target: Target,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Focus {
    const NAME: &str = "focus";
    const EXAMPLE: &str = "focus @e1";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        Ok(Acted::on("focused", &actor.set_focus(&Subject::Named(self.target.clone()), true).await?))
    }
}

/// Take the focus from an element, so that the page gets its change and blur
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Blur {
    /// A ref (@e4), a CSS selector or a locator [default: whatever has the focus]
    target: Option<Target>,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Blur {
    const NAME: &str = "blur";
    const EXAMPLE: &str = "blur @e1";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let subject = self.target.clone().map_or(Subject::Focused, Subject::Named);
        Ok(Acted::on("blurred", &actor.set_focus(&subject, false).await?))
    }
}
