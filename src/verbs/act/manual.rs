//! `mouse move`, `mouse down`, `mouse up`, `key down` and `key up`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Acted, Action, Checks};
use super::keys::Recipient;
use super::pointer::Place;
use crate::error::Result;
use crate::page::act::{Actor, Button, MayHold, Subject};
use crate::verbs::arguments::KeyName;

/// Move the pointer to an element or a point, with the button that is down
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct MouseMove {
    #[command(flatten)]
    #[serde(flatten)]
    place: Place,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for MouseMove {
    const NAME: &str = "mouse move";
    const EXAMPLE: &str = "mouse move --at 320,140";
    const MAY_HOLD: MayHold = MayHold::Anything;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        Ok(Acted::on("moved the pointer to", &actor.mouse_move(&self.place.required(actor.tab())?).await?))
    }
}

/// Press a mouse button and keep it down, on an element or a point or else where the pointer is
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct MouseDown {
    #[command(flatten)]
    #[serde(flatten)]
    place: Place,
    /// The mouse button
    #[arg(long, value_enum, default_value_t)]
    #[serde(default)]
    button: Button,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for MouseDown {
    const NAME: &str = "mouse down";
    const EXAMPLE: &str = "mouse down @e4";
    const MAY_HOLD: MayHold = MayHold::Keys;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let subject = self.place.subject(actor.tab()).unwrap_or(Subject::UnderPointer);
        Ok(Acted::on("pressed the button on", &actor.mouse_down(&subject, self.button).await?))
    }
}

/// Release the mouse button where the pointer is
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct MouseUp {
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for MouseUp {
    const NAME: &str = "mouse up";
    const EXAMPLE: &str = "mouse up";
    const MAY_HOLD: MayHold = MayHold::Anything;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        Ok(Acted::on("released the button on", &actor.mouse_up().await?))
    }
}

/// Press a key or a chord and keep it down; it does not repeat
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct KeyDown {
    /// As for `press`, such as Shift, Space or Mod+Alt
    key: KeyName,
    #[command(flatten)]
    #[serde(flatten)]
    recipient: Recipient,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for KeyDown {
    const NAME: &str = "key down";
    const EXAMPLE: &str = "key down Shift";
    const MAY_HOLD: MayHold = MayHold::Anything;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn input(&self) -> String {
        self.key.0.clone()
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let chord = self.key.parse()?;
        Ok(Acted::on(&format!("pressed {chord} on"), &actor.key_down(&self.recipient.subject(), &chord).await?))
    }
}

/// Release keys that are down
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct KeyUp {
    /// [default: all of them]
    key: Option<KeyName>,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for KeyUp {
    const NAME: &str = "key up";
    const EXAMPLE: &str = "key up Shift";
    const MAY_HOLD: MayHold = MayHold::Anything;

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn input(&self) -> String {
        self.key.as_ref().map(|key| key.0.clone()).unwrap_or_default()
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let chord = self.key.as_ref().map(KeyName::parse).transpose()?;
        let keys = chord.as_ref().map_or("all keys".to_owned(), ToString::to_string);
        Ok(Acted::on(&format!("released {keys} on"), &actor.key_up(chord.as_ref()).await?))
    }
}
