//! <https://www.w3.org/TR/webdriver-bidi/#module-log>

use serde::Deserialize;
use serde_json::Value;

use super::script::Source;

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// `console`, or `javascript` for an exception that nothing caught.
    pub r#type: String,
    pub source: Source,
    pub level: String,
    pub text: Option<String>,
    pub timestamp: f64,
    /// The console call's arguments, as remote values.
    #[serde(default)]
    pub args: Vec<Value>,
    pub stack_trace: Option<StackTrace>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackTrace {
    pub call_frames: Vec<StackFrame>,
}

/// Lines and columns count from 0.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StackFrame {
    pub url: String,
    pub function_name: String,
    pub line_number: i64,
    pub column_number: i64,
}
