//! Chrome drops presses, keys and the wheel until a new page is on the screen, and acknowledges them all the same.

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

impl Actor {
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
