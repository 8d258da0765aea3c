//! What BiDi lacks or does too slowly, filled in for the browser that needs it. This is the only CDP beyond the
//! mapper's start; docs/architecture.md lists each gap with its reason.

pub mod capture;
mod challenges;
mod closing;
pub mod dialogs;
mod download_viewer;
pub mod emulation;
pub mod input;
mod listeners;
mod page_script;
pub mod profiles;
pub mod requests;
pub mod script;
mod site_data;
pub mod tabs;
pub mod viewers;
pub mod wakefulness;
pub mod window;

use super::Browser;
use crate::bidi::ContextId;
use crate::error::Result;

/// Something done to one tab or frame in a way that depends on the browser.
pub trait Workaround: Send {
    type Output: Send;
    fn run(self, browser: &Browser, context: &ContextId) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// A workaround that sends no input, and so is open to read-only verbs.
pub trait ReadingWorkaround: Workaround {}
