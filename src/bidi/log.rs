//! <https://www.w3.org/TR/webdriver-bidi/#module-log>

use serde::Deserialize;

use super::script::Source;

#[derive(Debug, Clone, Deserialize)]
pub struct Entry {
    pub source: Source,
    pub level: String,
    pub text: Option<String>,
}
