//! A browser drops input while a page is new on the screen, and acknowledges it all the same.

use serde::Serialize;
use ts_rs::TS;

use super::Actor;
use crate::error::Result;
use crate::page::Node;
use crate::page::script::{self, function};
use crate::util::Locked;

#[derive(Serialize, TS)]
struct AwaitFirstPaint;
function!(AwaitFirstPaint, reads "awaitFirstPaint" => ());

#[derive(Serialize, TS)]
struct AwaitInputDelay;
function!(AwaitInputDelay, reads "awaitInputDelay" => ());

impl Actor {
    /// Before each turn, since the delay starts anew when a page returns from the back-forward cache.
    pub(super) async fn await_wheel_allowed(&self, target: &Node) -> Result<()> {
        match self.devices.abilities.drops_early_wheel {
            true => script::read(&self.tab, &target.frame, &AwaitInputDelay).await,
            false => Ok(()),
        }
    }

    pub(super) async fn await_first_paint(&self, target: &Node) -> Result<()> {
        let (painted, document) = (&self.tab.state().input.painted_document, &target.handle.document);
        if self.devices.abilities.drops_input_before_paint && *painted.locked() != *document {
            let paint = script::read(&self.tab, self.tab.context(), &AwaitFirstPaint);
            self.tab.call().during("the page to be drawn", paint).await?;
            painted.locked().clone_from(document);
        }
        Ok(())
    }
}
