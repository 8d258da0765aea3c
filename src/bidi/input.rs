//! <https://www.w3.org/TR/webdriver-bidi/#module-input>

use serde::{Deserialize, Serialize};

use super::script::SharedReference;
use super::{ContextId, Empty, command};

#[derive(Serialize)]
pub struct PerformActions {
    pub context: ContextId,
    /// The sources act side by side, one action each in every tick.
    pub actions: Vec<Source>,
}
command!(PerformActions, "input.performActions" => Empty, on context);

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Source {
    Key { id: &'static str, actions: Vec<Action> },
    Pointer { id: &'static str, actions: Vec<Action> },
    Wheel { id: &'static str, actions: Vec<Action> },
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    Pause,
    KeyDown { value: String },
    KeyUp { value: String },
    PointerMove { x: f64, y: f64 },
    PointerDown { button: u8 },
    PointerUp { button: u8 },
    Scroll { x: i32, y: i32, delta_x: i32, delta_y: i32 },
}

/// Lets go of every key and button that is held.
#[derive(Serialize)]
pub struct ReleaseActions {
    pub context: ContextId,
}
command!(ReleaseActions, "input.releaseActions" => Empty, on context);

#[derive(Serialize)]
pub struct SetFiles {
    pub context: ContextId,
    pub element: SharedReference,
    pub files: Vec<String>,
}
command!(SetFiles, "input.setFiles" => Empty, on context);

#[derive(Debug, Clone, Deserialize)]
pub struct FileDialog {
    pub context: ContextId,
    pub element: Option<SharedReference>,
}
