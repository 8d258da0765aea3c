//! <https://www.w3.org/TR/webdriver-bidi/#module-input>

use serde::Deserialize;

use super::ContextId;
use super::script::SharedReference;

#[derive(Debug, Clone, Deserialize)]
pub struct FileDialog {
    pub context: ContextId,
    pub element: Option<SharedReference>,
    pub multiple: bool,
}
