//! Calls in the sandbox, which in Chrome's top documents go past the mapper.

use serde_json::Value;

use crate::bidi::script::{CallFunction, Evaluated};
use crate::bidi::session::Status;
use crate::browser::Browser;
use crate::error::{Code, Error, Result};

/// When a reply may come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Soonest,
    /// Only after the events of all that the page did before it.
    AfterEvents,
}

impl Browser {
    pub async fn call_in_sandbox(&self, call: &CallFunction<'_>, order: Order) -> Result<Evaluated> {
        let Some(lines) = self.direct_lines() else { return self.client.send(call).await.map_err(explain_crash) };
        if order == Order::Soonest
            && let Some(evaluated) = lines.call(&self.client, call).await
        {
            let evaluated = evaluated?;
            if names_a_window(&evaluated) {
                // The event that announces its frame may be on its way still. It is not behind this reply.
                self.client.send(&Status {}).await?;
            }
            return Ok(evaluated);
        }
        let evaluated = self.client.send(call).await?;
        lines.note_realm(&call.target.context, Some(evaluated.realm.clone()));
        Ok(evaluated)
    }
}

/// Firefox shows a page of its own in a crashed tab, under the old address.
fn explain_crash(error: Error) -> Error {
    match error.code == Code::Unsupported && error.message.contains("parent process") {
        true => Code::TabCrashed.because("the page has crashed"),
        false => error,
    }
}

fn names_a_window(evaluated: &Evaluated) -> bool {
    let items = evaluated.result.as_ref().and_then(|result| result.value.as_array());
    items.is_some_and(|items| items.iter().any(|item: &Value| item["type"] == "window"))
}
