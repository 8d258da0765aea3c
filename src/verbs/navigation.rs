//! `navigate`.

use std::fmt;

use serde::Serialize;

use super::{Class, Row, Verb, row};
use crate::error::Result;
use crate::page::navigation;
use crate::session::{InputTab, policy};

pub const VERBS: &[Row] = &[row::<Navigate>()];

/// Open a URL in the tab
#[derive(clap::Args)]
pub struct Navigate {
    /// A web address; a bare example.com will do
    url: String,
}

#[derive(Serialize)]
pub struct Arrived {
    url: String,
}

impl Verb for Navigate {
    const NAME: &str = "navigate";
    const EXAMPLE: &str = "navigate example.com";
    const CLASS: Class = Class::Navigate;
    type On = InputTab;
    type Output = Arrived;

    async fn run(self, tab: InputTab) -> Result<Arrived> {
        Ok(Arrived { url: navigation::navigate(&tab, &policy::parse_address(&self.url)?).await? })
    }
}

impl fmt::Display for Arrived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at {}", self.url)
    }
}
