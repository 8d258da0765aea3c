//! Chrome drops presses, keys and the wheel until a new page is on the screen, and acknowledges them all the same.

use std::sync::Mutex;

use serde::Serialize;
use ts_rs::TS;

use super::Actor;
use crate::error::Result;
use crate::page::Node;
use crate::page::script::{self, function};
use crate::util::Locked;

/// The last document whose page was seen to be painted. A frame's document does not outlive its page.
#[derive(Default)]
struct Painted(Mutex<String>);

#[derive(Serialize, TS)]
struct AwaitFirstPaint;
function!(AwaitFirstPaint, reads "awaitFirstPaint" => ());

impl Actor {
    pub(super) async fn await_first_paint(&self, target: &Node) -> Result<()> {
        let (painted, document) = (self.tab.memory::<Painted>(), &target.handle.document);
        if self.devices.abilities.drops_input_before_paint && *painted.0.locked() != *document {
            let paint = script::read(&self.tab, self.tab.context(), &AwaitFirstPaint);
            self.tab.call().during("the page to be drawn", paint).await?;
            painted.0.locked().clone_from(document);
        }
        Ok(())
    }
}
