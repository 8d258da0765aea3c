//! A script in the pages' own realm that stands in for something a browser lacks, and can be taken out again.

use serde_json::{Value, json};

use crate::bidi::ContextId;
use crate::bidi::emulation::AddPageScript;
use crate::bidi::script::{CallFunction, LocalValue, RemovePreloadScript, Target};
use crate::browser::Browser;
use crate::error::Result;
use crate::util::random_id;

pub struct PageScript {
    id: String,
    /// The type of the event at which the script undoes its changes.
    off_event: String,
}

impl PageScript {
    /// Runs `function(argument, offEvent)` in the tab's documents, now and as they come. `keep` gets the script as
    /// soon as there is something to take out. `argument` is written into the script, so it must be no one's text.
    pub(super) async fn add(
        browser: &Browser,
        tab: &ContextId,
        function: &str,
        argument: Value,
        keep: impl FnOnce(PageScript),
    ) -> Result<()> {
        let off_event = random_id(12);
        let function_declaration = &format!("() => ({function})({argument}, {})", json!(off_event));
        let added = browser.client.send(&AddPageScript { function_declaration, contexts: [tab.clone()] }).await?;
        keep(PageScript { id: added.script, off_event });
        in_every_frame(browser, tab, function_declaration, &[]).await
    }

    pub(super) async fn remove(self, browser: &Browser, tab: &ContextId) -> Result<()> {
        browser.client.send(&RemovePreloadScript { script: self.id }).await?;
        let dispatch = "(type) => void dispatchEvent(new Event(type))";
        in_every_frame(browser, tab, dispatch, &[LocalValue::String(self.off_event)]).await
    }
}

async fn in_every_frame(
    browser: &Browser,
    tab: &ContextId,
    function_declaration: &str,
    arguments: &[LocalValue],
) -> Result<()> {
    let mut frames = vec![browser.tree_of(tab).await?];
    while let Some(frame) = frames.pop() {
        let target = Target { context: frame.context, sandbox: None };
        let call = CallFunction { function_declaration, target, arguments, await_promise: false };
        // A frame that has gone meanwhile needs nothing.
        let _ = browser.client.send(&call).await;
        frames.extend(frame.children.into_iter().flatten());
    }
    Ok(())
}
