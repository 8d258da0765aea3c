//! The scripts that run in the pages' own realm, for what the page library cannot do from its sandbox.

use super::{HeldTab, Session};
use crate::bidi::ContextId;
use crate::bidi::script::{AddPreloadScript, CallFunction, RemovePreloadScript, Target};
use crate::error::Result;
use crate::util::Locked;

/// One function, because each preload script slows every navigation.
#[rustfmt::skip]
const HOOKS: &str = concat!(
    "() => {\n(", include_str!("clipboard-hook.js"), ")();\n(", include_str!("element-hook.js"), ")();\n(",
    include_str!("webmcp-hook.js"), ")();\n(", include_str!("console-hook.js"), ")();\n(",
    include_str!("browser_ui/hook.js"), ")(", include_str!("browser_ui/print-copy.js"), ");\n}",
);

impl Session {
    /// Has every new document of the tab start with the hooks.
    pub(super) async fn preload_page_hooks(&self, tab: &HeldTab) -> Result<()> {
        let (client, contexts) = (self.host.browser.client.clone(), [tab.context.clone()]);
        let add = AddPreloadScript { function_declaration: HOOKS, arguments: &[], contexts, sandbox: None };
        let script = client.send(&add).await?.script;
        tab.undo.locked().push(Box::pin(async move { drop(client.send(&RemovePreloadScript { script }).await) }));
        Ok(())
    }

    /// Does nothing in a document that has them. The page library takes them out as it leaves.
    pub(super) async fn install_page_hooks(&self, frame: &ContextId) -> Result<()> {
        let target = Target { context: frame.clone(), sandbox: None };
        let call = CallFunction { function_declaration: HOOKS, target, arguments: &[], await_promise: false };
        self.host.browser.client.send(&call).await.map(drop)
    }
}
