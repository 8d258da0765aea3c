//! What BiDi lacks or does too slowly, filled in for the browser that needs it. This is the only CDP beyond the
//! mapper's start; docs/architecture.md lists each gap with its reason.

pub mod capture;
pub mod emulation;
pub mod input;
mod page_script;
pub mod profiles;
pub mod requests;
pub mod script;
mod site_data;
pub mod tabs;
pub mod wakefulness;
pub mod window;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Browser;
use super::chrome::SendCdp;
use crate::bidi::{self, ContextId};
use crate::error::Result;

/// Something done to one tab or frame in a way that depends on the browser.
pub trait Gap: Send {
    type Output: Send;
    fn fill(self, browser: &Browser, context: &ContextId) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// A gap that sends no input, and so is open to read-only verbs.
pub trait ReadingGap: Gap {}

#[derive(Serialize)]
struct GetSession<'a> {
    context: &'a ContextId,
}
bidi::command!(GetSession<'_>, "goog:cdp.getSession" => CdpSession);

/// The CDP session of a tab, or of a frame that runs in another process. A tab keeps its own while it is admitted.
#[derive(Deserialize)]
struct CdpSession {
    session: String,
}

impl Browser {
    async fn cdp_session(&self, context: &ContextId) -> Result<CdpSession> {
        let known = self.direct_lines().and_then(|lines| lines.mappers_session(context)).unwrap_or_default();
        let ask = async || self.client.send(&GetSession { context }).await.map(|reply| reply.session);
        Ok(CdpSession { session: known.get_or_try_init(ask).await?.clone() })
    }

    /// For a command that does not depend on what the mapper has set up in the tab, such as emulation.
    async fn cdp_in_tab(&self, tab: &ContextId, method: &str, params: Value) -> Result<Value> {
        match self.direct_lines().filter(|lines| lines.has(tab)) {
            Some(lines) => lines.send(&self.client, tab, method, params).await,
            None => self.cdp(Some(&self.cdp_session(tab).await?), method, params).await,
        }
    }

    /// Without a session, the command goes to the browser.
    async fn cdp(&self, session: Option<&CdpSession>, method: &str, params: Value) -> Result<Value> {
        let session = session.map(|cdp| cdp.session.as_str());
        Ok(self.client.send(&SendCdp { method, params, session }).await?.result)
    }
}
