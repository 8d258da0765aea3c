//! The verbs that look at a page.

mod capture;
mod console;
mod content;
mod devices;
mod emulate;
mod har;
mod logs;
mod network;
mod paging;
mod snapshot;

use super::{Row, row};
use crate::error::Result;
use crate::page::Node;
use crate::page::target::{Target, resolve};
use crate::session::Tab;

pub static VERBS: &[Row] = &[
    row::<snapshot::Snapshot>(),
    row::<snapshot::Observe>(),
    row::<snapshot::Find>(),
    row::<content::Read>(),
    row::<content::Extract>(),
    row::<content::GetHtml>(),
    row::<capture::Screenshot>(),
    row::<capture::Pdf>(),
    row::<console::Console>(),
    row::<network::Network>(),
    row::<emulate::Emulate>(),
    row::<emulate::ResizeWindow>(),
];

// The part of the page that a verb is to look at.
#[derive(clap::Args)]
struct Within {
    /// Only this element: a ref, a CSS selector or a locator
    #[arg(value_name = "TARGET")]
    target: Option<Target>,
    /// The same as TARGET
    #[arg(long = "ref", visible_alias = "selector", value_name = "TARGET", conflicts_with = "target")]
    named: Option<Target>,
}

impl Within {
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
