//! `console`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::logs::{Log, Window};
use crate::error::Result;
use crate::page::see::content::known_secrets;
use crate::secrets::mask_known;
use crate::session::Tab;
use crate::session::recorder::{Level, Message, Numbered};
use crate::verbs::{Class, Verb};

/// Show what the page has logged, and its uncaught exceptions
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Console {
    /// Only this level and above
    #[arg(long, value_enum, default_value_t = lowest_level())]
    #[serde(default = "lowest_level")]
    level: Level,
    /// Only uncaught exceptions and rejections
    #[arg(long)]
    #[serde(default)]
    uncaught: bool,
    #[command(flatten)]
    #[serde(flatten)]
    window: Window,
}

fn lowest_level() -> Level {
    Level::Debug
}

impl Verb for Console {
    const NAME: &str = "console";
    const EXAMPLE: &str = "console --level error";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Log<Message>;

    async fn run(self, tab: Tab) -> Result<Log<Message>> {
        let secrets = known_secrets(&tab).await;
        let mut messages = tab.recorder().messages(self.window.since)?;
        // Masked before it is filtered, or a filter could spell a secret out.
        messages.entries.retain_mut(|Numbered { entry: message, .. }| {
            for text in std::iter::once(&mut message.text).chain(&mut message.stack) {
                *text = mask_known(text, &secrets);
            }
            message.level >= self.level && (message.uncaught || !self.uncaught) && self.window.admits(&message.text)
        });
        Ok(self.window.latest(messages))
    }
}

impl fmt::Display for Numbered<Message> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Message { level, uncaught, text, stack, .. } = &self.entry;
        let kind = if *uncaught { "uncaught".to_owned() } else { format!("{level:?}").to_lowercase() };
        write!(f, "{} {kind}: {}", self.id, text.replace('\n', "\n  "))?;
        stack.iter().filter(|_| *level >= Level::Warn).try_for_each(|place| write!(f, "\n  at {place}"))
    }
}
