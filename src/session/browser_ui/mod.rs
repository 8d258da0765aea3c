//! What a page brings up outside itself: printing, permission and sign-in prompts, other applications, downloads.
//!
//! None of it may hang a command or reach the person unasked. It is held or refused, and the next reply tells of it.

mod auth;
pub mod captcha;
mod certificate;
mod dialogs;
mod downloads;
mod held_calls;
mod notice;
mod print;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use url::Url;

pub use auth::Credentials;
pub use downloads::Downloads;
pub use notice::{Notice, NoticeKind};
pub use print::PrintJob;

use super::{HeldTab, Holding, Session, Tab, TabEvent};
use crate::bidi::Event;
use crate::bidi::browsing_context::WhichDownload;
use crate::bidi::network::Exchange;
use crate::secrets::mask_url;
use crate::util::Locked;

const MOST_NOTICES: usize = 16;
/// In a borrowed tab, what comes later than this after an action is the person's business.
const FOLLOWS_ACTION: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct BrowserUi(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each with the address of the page that caused it.
    untold: Vec<(Notice, String)>,
    acted_at: Option<Instant>,
    held_calls: Vec<held_calls::HeldCall>,
    print: Option<PrintJob>,
    auth: auth::State,
    /// Whether the tab's page came from a form's POST, and so must not be asked for again.
    was_posted: bool,
    /// That of the tab's page.
    status: i32,
}

impl BrowserUi {
    pub fn agent_acts(&self) {
        let mut state = self.0.locked();
        (state.acted_at, state.print) = (Some(Instant::now()), None);
    }

    pub fn has_news(&self) -> bool {
        !self.0.locked().untold.is_empty()
    }

    pub fn was_posted(&self) -> bool {
        self.0.locked().was_posted
    }

    /// The status of the tab's page, if it is that of an error.
    pub fn error_status(&self) -> Option<i32> {
        Some(self.0.locked().status).filter(|status| *status >= 400)
    }

    /// Takes a notice that the command reports as its failure instead.
    pub fn take(&self, kind: NoticeKind) -> Option<Notice> {
        let untold = &mut self.0.locked().untold;
        Some(untold.remove(untold.iter().rposition(|(notice, _)| notice.kind == kind)?).0)
    }
}

impl HeldTab {
    /// Whether what comes up now is the person's doing, which is left to the browser.
    fn is_persons_doing(&self) -> bool {
        let follows_action = self.browser_ui.0.locked().acted_at.is_some_and(|at| at.elapsed() < FOLLOWS_ACTION);
        self.control.is_persons() || (self.holding == Holding::Borrowed && !follows_action)
    }

    fn notify(&self, notice: Notice, page: String) {
        let untold = &mut self.browser_ui.0.locked().untold;
        if untold.len() < MOST_NOTICES && !untold.iter().any(|(known, _)| *known == notice) {
            untold.push((notice, page));
        }
    }
}

impl Tab {
    pub fn browser_ui(&self) -> &BrowserUi {
        &self.held.browser_ui
    }

    pub fn notify(&self, notice: Notice) {
        self.held.notify(notice, self.url());
    }

    /// What no reply has told yet.
    pub fn take_notices(&self) -> Vec<Notice> {
        let untold = std::mem::take(&mut self.browser_ui().0.locked().untold);
        let downloads = self.session().downloads.take_complete(self.call().caller.principal.is_local());
        untold
            .into_iter()
            .filter(|(_, page)| self.may_tell_of(page))
            .map(|(notice, _)| notice)
            .chain(downloads)
            .collect()
    }

    /// Whether a download from this tab brings up a Save dialog, by the person's own setting.
    pub fn downloads_ask_the_person(&self) -> bool {
        !self.session().is_hidden_from_extension(&self.held) && self.session().host.browser.asks_where_to_save()
    }

    /// For a file that was downloaded from this tab, and has been taken from where the browser put it.
    pub async fn await_viewer_closed(&self, saved: &Path) {
        self.session().host.browser.await_viewer_closed(self.context(), saved).await;
    }

    /// Returns once the browser asks the person whether to keep the file.
    pub async fn download_held_back(&self, which: &WhichDownload) {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            if self.session().host.browser.holds_back_download(&which.url).await {
                return;
            }
        }
    }
}

impl Session {
    /// Runs on the connection's task, so it must not block.
    pub(super) fn watch_browser_ui(self: &Arc<Self>, tab: &Arc<HeldTab>, event: &TabEvent) {
        let event = match event {
            TabEvent::Message { frame, message } => return self.note_held_call(tab, frame, message),
            TabEvent::Bidi(event) => &**event,
            TabEvent::Popup(_) => return,
        };
        let is_of_tab = |exchange: &Exchange| exchange.navigation.is_some() && event.context() == Some(&tab.context);
        if let Event::ResponseStarted(exchange) = event
            && exchange.response.as_ref().is_some_and(|response| response.status == 401)
        {
            tab.note_challenge(exchange);
        }
        match event {
            Event::NavigationCommitted(info) => tab.forget_calls_of(&info.context),
            Event::ResponseStarted(exchange) if is_of_tab(exchange) && !exchange.is_redirect() => {
                tab.note_response(exchange)
            }
            Event::DownloadEnd(end) => {
                self.downloads.end(end).into_iter().for_each(|saved| self.host.browser.close_viewer_of(saved))
            }
            _ if tab.is_persons_doing() => {}
            Event::DownloadWillBegin(begun) => self.downloads.begin(begun),
            Event::NavigationStarted(info) if is_application_link(&info.url) => {
                tab.notify(NoticeKind::ApplicationPrompt.about(&mask_url(&info.url)), tab.url());
            }
            Event::ResponseStarted(exchange) if exchange.is_redirect() => {
                let Some(address) = exchange.response_header("location").filter(|to| is_application_link(to)) else {
                    return;
                };
                let is_stopped = self.host.browser.has_own_intercept();
                let kind = if is_stopped { NoticeKind::ApplicationLink } else { NoticeKind::ApplicationPrompt };
                tab.notify(kind.about(&mask_url(address)), exchange.request.url.clone());
            }
            Event::FetchError(exchange) if is_of_tab(exchange) => {
                let notice =
                    certificate::notice_of(&exchange.request.url, exchange.error_text.as_deref().unwrap_or_default());
                notice.into_iter().for_each(|notice| tab.notify(notice, "about:blank".to_owned()));
            }
            _ => {}
        }
    }
}

/// Whether a browser hands the address to another program.
pub fn is_application_link(address: &str) -> bool {
    const OWN: &[&str] =
        &["http", "https", "blob", "data", "about", "javascript", "file", "filesystem", "view-source", "resource"];
    let is_own = |scheme: &str| OWN.contains(&scheme) || scheme.starts_with("chrome") || scheme.ends_with("-extension");
    Url::parse(address).is_ok_and(|url| !is_own(url.scheme()))
}

fn origin_of(address: &str) -> String {
    Url::parse(address).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}
