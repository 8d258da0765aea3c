//! The verbs that look at a page.

mod capture;
mod console;
mod content;
mod devices;
mod emulate;
mod file;
mod har;
mod logs;
mod network;
mod paging;
mod snapshot;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use capture::destination;
pub use capture::{MODEL_PICTURE_SIDE, Pictured, Screenshot};
pub(super) use paging::{Budget, Shown};
pub use snapshot::Snapshot;

use super::{Row, row};
use crate::argument::at_most_one;
use crate::error::Result;
use crate::page::Node;
use crate::page::target::{Target, resolve};
use crate::session::Tab;

pub static VERBS: &[Row] = &[
    row::<snapshot::Snapshot>().open_to_servers().default_tool(),
    row::<snapshot::Observe>().open_to_servers(),
    row::<snapshot::Find>().open_to_servers().default_tool(),
    row::<content::Read>().open_to_servers().default_tool(),
    row::<content::Extract>().open_to_servers().default_tool(),
    row::<content::GetHtml>().open_to_servers(),
    row::<capture::Screenshot>().open_to_servers().default_tool(),
    row::<capture::Pdf>().open_to_servers(),
    row::<console::Console>().open_to_servers(),
    row::<network::Network>().open_to_servers(),
    row::<emulate::Emulate>().open_to_servers(),
    row::<emulate::ResizeWindow>().open_to_servers(),
];

// The part of the page that a verb is to look at.
#[derive(Default, clap::Args, Serialize, Deserialize, JsonSchema)]
struct Within {
    /// Only this element: a ref, a CSS selector or a locator
    #[arg(value_name = "TARGET")]
    target: Option<Target>,
    /// The same as TARGET
    #[arg(long = "ref", visible_alias = "selector", value_name = "TARGET")]
    #[schemars(skip)]
    named: Option<Target>,
}

impl Within {
    fn check(&self) -> Result<()> {
        at_most_one(&[("TARGET", self.target.is_some()), ("--ref", self.named.is_some())])
    }

    fn is_given(&self) -> bool {
        self.target.is_some() || self.named.is_some()
    }

    async fn resolve(&self, tab: &Tab) -> Result<Option<Node>> {
        match self.target.as_ref().or(self.named.as_ref()) {
            Some(target) => resolve(tab, target).await.map(Some),
            None => Ok(None),
        }
    }
}
