//! The size of a tab's window.

use super::Workaround;
use crate::bidi::ContextId;
use crate::bidi::emulation::{SetClientWindowState, Size};
use crate::browser::Browser;
use crate::error::{Code, Result};

/// Sets the outer size of the tab's window, and gives the size that it then has.
pub struct ResizeWindow(pub Size);

impl Workaround for ResizeWindow {
    type Output = Size;

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<Size> {
        let window = browser.tree_of(tab).await?.client_window;
        let client_window = window.ok_or_else(|| Code::Unsupported.because("the browser does not name its windows"))?;
        let mut set = SetClientWindowState { client_window, state: "normal", size: None };
        // A maximised or minimised window must be restored before it takes a size.
        browser.client.send(&set).await?;
        set.size = Some(self.0);
        browser.client.send(&set).await
    }
}
