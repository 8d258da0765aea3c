//! What can go wrong, said the same way everywhere: a code, a one-line cause and the next step.

mod codes;

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

pub use codes::{Code, Exit};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub struct Error {
    pub code: Code,
    pub message: String,
    hint: Option<String>,
    /// Further fields of the JSON error, such as `candidates`.
    pub details: Box<Map<String, Value>>,
}

impl Code {
    /// This code with its one-line cause.
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), hint: None, details: Box::default() }
    }
}

impl Error {
    /// Replaces the table's hint where the next step depends on the case.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn with_detail(mut self, name: &str, value: impl Serialize) -> Self {
        self.details.insert(name.to_owned(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    pub fn hint(&self) -> &str {
        self.hint.as_deref().unwrap_or(self.code.hint())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code.name(), self.message)
    }
}

impl std::error::Error for Error {}

/// Gives a foreign error a code, and says what was being tried.
pub trait Context<T> {
    fn or_code(self, code: Code, doing: impl fmt::Display) -> Result<T>;
}

impl<T, E: fmt::Display> Context<T> for Result<T, E> {
    fn or_code(self, code: Code, doing: impl fmt::Display) -> Result<T> {
        self.map_err(|cause| code.because(format!("{doing}: {cause}")))
    }
}
