//! What a page asked to print, and a scratch tab in which a copy of it can be printed.

use std::sync::Arc;

use serde::Deserialize;

use crate::bidi::script::{CallFunction, LocalValue, Target};
use crate::error::{Code, Result};
use crate::secrets::mask_known;
use crate::session::{ScratchTab, Tab};
use crate::util::Locked;

/// The copy comes from the page, so it gets no script, and cannot send a form.
const WRITE: &str = r#"async (html) => {
  const policy = `<meta http-equiv="Content-Security-Policy" content="script-src 'none'; object-src 'none'; form-action 'none'">`;
  document.open();
  document.write(html.replace(/^(<!doctype html>)?/, (doctype) => doctype + policy));
  document.close();
}"#;

#[derive(Clone, Deserialize)]
pub struct PrintJob {
    /// As `print-copy.js` wrote it. Absent for a page that is too large.
    pub(super) copy: Option<Arc<str>>,
    /// Whether it is the tab's own page, unchanged since, so that the tab can be printed instead.
    pub is_own_page: bool,
    /// The address of the document that asked.
    #[serde(skip)]
    pub(super) page: String,
}

impl Tab {
    /// What the page has asked to print since the agent's last action began.
    pub fn print_job(&self) -> Option<PrintJob> {
        let job = self.browser_ui().0.locked().print.clone();
        job.filter(|job| self.may_tell_of(&job.page))
    }

    pub async fn show_copy_of(&self, job: &PrintJob) -> Result<(ScratchTab, Tab)> {
        let too_large = || Code::LimitExceeded.because("the page asked to print more than 16 MiB, which was not kept");
        let html = mask_known(job.copy.as_ref().ok_or_else(too_large)?, &self.recorder().typed_secrets());
        let scratch = self.open_scratch_tab(self.held.signed_out).await?;
        let tab = self.turn().on(scratch.id()).tab().await?;
        let (target, arguments) =
            (Target { context: tab.context().clone(), sandbox: None }, &[LocalValue::String(html)]);
        let write = CallFunction { function_declaration: WRITE, target, arguments, await_promise: true };
        self.session().host.browser.client.send(&write).await?;
        Ok((scratch, tab))
    }
}
