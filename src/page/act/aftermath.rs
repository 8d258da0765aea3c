//! Watching for what follows from an action: a new URL, a tab, a dialog, a download.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use tokio::time::{Instant, timeout_at};
use ts_rs::TS;

use super::followed::{Dialog, Download, DownloadState, Followed, OpenedTab};
use crate::bidi::Event;
use crate::browser::own_pages::is_error_page;
use crate::error::{Code, Error, Result};
use crate::page::script::{self, Identity, function};
use crate::secrets::mask_url;
use crate::session::browser_ui::{NoticeKind, is_application_link};
use crate::session::{Tab, TabEvent, TabEvents, TabId, policy};
use crate::util::{Locked, one_line};

/// How long the browser has to confirm what the page was seen to start. Only a link to nothing waits it out.
const START_TIMEOUT: Duration = Duration::from_secs(4);
/// How long one event may lag behind another, and a reply behind its deadline.
const CONFIRMATION: Duration = Duration::from_secs(1);
/// How long a reply waits for a download that it only mentions.
const DOWNLOAD_COURTESY: Duration = Duration::from_secs(3);
const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
const UNKNOWN_PROTOCOL: &str = "NS_ERROR_UNKNOWN_PROTOCOL";
const MAX_URL_CHARS: usize = 2000;

/// Whether the page has begun to navigate or to close.
#[derive(Serialize, TS)]
struct HasSetOut {
    /// How far to look back.
    ms: u128,
}
function!(HasSetOut, reads "hasSetOut" => bool);

#[derive(Serialize, TS)]
struct IdentifyWhenParsed;
function!(IdentifyWhenParsed, reads "identifyWhenParsed" => Identity);

/// Follows a tab's events from before an action until what it started has come to rest.
pub struct Aftermath {
    tab: Tab,
    events: TabEvents,
    began: Instant,
    followed: Followed,
    popups: Vec<TabId>,
    /// A navigation of the tab has started, and has not yet come to anything.
    under_way: bool,
    /// The tab has a new document that has not been looked at.
    arrived: bool,
    /// Whether anything at all has followed, in the tab or in a frame.
    stirred: bool,
    /// The ids of the tab's navigations, as they started.
    started: Vec<Option<String>>,
    /// Of the last of those.
    destination: Option<String>,
    history_updated: bool,
    fragment_navigated: bool,
    /// Why the last request of the last navigation failed.
    fetch_error: Option<String>,
}

impl Aftermath {
    pub fn begin(tab: &Tab) -> Aftermath {
        let began = Instant::now();
        *tab.state().input.last_action_start.locked() = Some((tab.url(), began));
        let (followed, popups) = Default::default();
        Aftermath {
            tab: tab.clone(),
            events: tab.events(),
            began,
            followed,
            popups,
            under_way: false,
            arrived: false,
            stirred: false,
            started: Vec::new(),
            destination: None,
            history_updated: false,
            fragment_navigated: false,
            fetch_error: None,
        }
    }

    /// After input, whose guards have seen whether the page set out.
    pub(super) async fn after_input(mut self, leaving: bool) -> Followed {
        if leaving {
            self.await_stir().await;
        }
        self.settle().await
    }

    /// After something that no guard has watched, such as a script. The page is asked whether it has set out.
    pub async fn after_script(mut self) -> Followed {
        let (tab, has_set_out) = (self.tab.clone(), HasSetOut { ms: self.began.elapsed().as_millis() + 1 });
        let leaving = tokio::select! {
            leaving = script::read_after_events(&tab, tab.context(), &has_set_out) => leaving.unwrap_or(true),
            _ = self.until(tab.call().deadline(), |seen| seen.under_way) => false,
        };
        self.after_input(leaving).await
    }

    /// The same for the script that a dialog held up. It may now wait on one that Firefox does not tell of.
    pub async fn after_dialog(self, patience: Duration) -> Followed {
        let tab = self.tab.clone();
        if !patience.is_zero() && tokio::time::timeout(patience, script::identify(&tab)).await.is_err() {
            return self.after_input(false).await;
        }
        self.after_script().await
    }

    /// After the browser has said that the tab has a new document, or has been told to leave for one.
    pub async fn after_navigation(mut self, completed: bool) -> Followed {
        if completed {
            self.await_stir().await;
            // Firefox announces no commit for a page from its back-forward cache.
            (self.arrived, self.under_way) = (true, self.under_way && self.started.len() > 1);
        } else {
            self.catch_up();
            self.under_way |= !self.stirred;
        }
        self.settle().await
    }

    /// Whether the tab has set out for another address, and is not there yet.
    pub fn is_on_its_way(&mut self) -> bool {
        self.catch_up();
        self.under_way && self.destination.as_ref().is_some_and(|url| *url != self.tab.url())
    }

    /// Whether a page has used the History API, during a navigation that no other has replaced.
    pub fn saw_history_update(&mut self) -> bool {
        self.catch_up();
        self.history_updated && self.started.len() <= 1
    }

    /// Waits until the navigation has come to anything, and fails unless that is a page. The caller bounds it.
    pub async fn await_page(&mut self) -> Result<()> {
        let has_page = |seen: &Aftermath| seen.arrived || seen.fragment_navigated;
        let has_ended = |seen: &Aftermath| has_page(seen) || !(seen.under_way || seen.started.is_empty());
        self.until(Instant::now() + Duration::from_secs(u32::MAX.into()), has_ended).await;
        self.tab.require_no_dialog()?;
        match &self.fetch_error {
            None if has_page(self) => Ok(()),
            cause => Err(Code::BrowserError.because(cause.as_deref().unwrap_or("the page did not come"))),
        }
    }

    pub fn has_moved(&mut self) -> bool {
        self.catch_up();
        self.followed.url.is_some()
    }

    /// Whether a navigation that the browser calls failed has given way to a download or to another navigation.
    pub async fn was_diverted(&mut self) -> bool {
        let diverted = |seen: &Aftermath| seen.followed.download.is_some() || seen.started.len() > 1;
        self.until(Instant::now() + CONFIRMATION, diverted).await
    }

    /// Waits for a download to start, or with `to_end` to finish.
    pub(super) async fn download(&mut self, deadline: Instant, to_end: bool) -> Option<Download> {
        let is_there = |download: &Download| !to_end || download.state != DownloadState::InProgress;
        self.until(deadline, |seen| seen.followed.download.as_ref().is_some_and(is_there)).await;
        self.followed.download.clone()
    }

    /// Waits a moment. Returns the download if one has begun, and the tabs that have a new page: this one and its popups.
    pub(super) async fn download_or_page(&mut self, deadline: Instant) -> (Option<Download>, Vec<TabId>) {
        let next_look = deadline.min(Instant::now() + BETWEEN_LOOKS / 5);
        self.until(next_look, |seen| seen.followed.download.is_some()).await;
        let own = (self.arrived && !self.under_way).then(|| self.tab.id());
        (self.followed.download.clone(), own.into_iter().chain(self.popups.iter().copied()).collect())
    }

    /// Leaves the download out of what is reported, because the caller has the file.
    pub(super) fn forget_download(&mut self) {
        self.followed.download = None;
    }

    /// Leaves all that has followed so far out of the reply, because it has been undone.
    pub(super) fn forget(&mut self) {
        *self = Aftermath { stirred: true, ..Aftermath::begin(&self.tab) };
    }

    async fn await_stir(&mut self) {
        self.until(start_deadline(&self.tab), |seen| seen.stirred).await;
    }

    /// It moves on while the navigation waits for the person's answer.
    fn deadline(&self) -> Instant {
        self.tab.call().deadline() + CONFIRMATION
    }

    async fn settle(mut self) -> Followed {
        while self.await_arrival().await && std::mem::take(&mut self.arrived) {
            self.look_at_new_page(self.deadline()).await;
        }
        if self.followed.download.is_some() {
            self.download(self.deadline().min(Instant::now() + DOWNLOAD_COURTESY), true).await;
        }
        let mut followed = self.followed;
        match &followed.download {
            Some(download) if download.state != DownloadState::InProgress => {
                self.tab.session().downloads.is_told(&download.which);
            }
            Some(download) if self.tab.downloads_ask_the_person() => {
                self.tab.notify(NoticeKind::SaveDialog.about(&download.name));
            }
            _ => {}
        }
        followed.dialog = self.tab.dialog().filter(|_| !followed.tab_closed).map(Dialog::from);
        followed.loading |= self.under_way && followed.dialog.is_none() && !followed.tab_closed;
        if !self.started.is_empty() {
            followed.blocked = policy::refusal_of_navigation(&self.tab).map(|refusal| refusal.message);
        }
        if let Some(download) = followed.download.as_mut().filter(|_| !self.tab.call().caller.principal.is_local()) {
            // Of no use on another machine, and it would tell the person's user name.
            download.path = None;
        }
        followed.url = followed.url.map(|url| shown_url(&url));
        for tab_id in self.popups {
            let Some((opened, refusal)) = opened_tab(&self.tab, tab_id).await else { continue };
            followed.opened_tabs.push(opened);
            followed.blocked = followed.blocked.or(refusal.map(|refusal| refusal.message));
        }
        followed
    }

    /// Firefox announces nothing of a page that it takes from its back-forward cache, so the browser is also asked.
    async fn await_arrival(&mut self) -> bool {
        loop {
            let next_look = self.deadline().min(Instant::now() + BETWEEN_LOOKS);
            let has_arrived = self.until(next_look, |seen| !seen.under_way).await;
            if has_arrived || Instant::now() < next_look || Instant::now() >= self.deadline() {
                return has_arrived;
            }
            let _ = self.tab.catch_up().await;
        }
    }

    async fn look_at_new_page(&mut self, deadline: Instant) {
        let tab = self.tab.clone();
        let parsed = script::read_after_events(&tab, tab.context(), &IdentifyWhenParsed);
        let identity = tokio::select! {
            identity = timeout_at(deadline, parsed) => identity,
            true = self.until(deadline, |seen| seen.under_way) => return,
        };
        self.followed.loading = identity.is_err();
        match identity {
            Ok(Ok(Identity { url, title })) if may_tell_of(&tab, &url) => {
                self.followed.title = Some(one_line(&title, 200)).filter(|title| !title.is_empty());
                self.followed.url = Some(url);
            }
            Ok(Err(error)) if error.code == Code::FrameGone => {
                self.until(Instant::now() + CONFIRMATION / 10, |seen| seen.arrived).await;
                self.arrived = Instant::now() < deadline && !self.followed.tab_closed;
            }
            _ => drop(self.followed.url.get_or_insert_with(|| tab.url())),
        }
    }

    /// Follows events until the condition holds. Returns false if the deadline, a dialog or the tab's end comes first.
    async fn until(&mut self, deadline: Instant, holds: impl Fn(&Aftermath) -> bool) -> bool {
        self.catch_up();
        while !holds(self) {
            if self.followed.tab_closed || self.tab.dialog().is_some() {
                return false;
            }
            match timeout_at(deadline, self.events.recv()).await {
                Ok(Some(event)) => self.note(event),
                Ok(None) => self.followed.tab_closed = true,
                Err(_) => return false,
            }
        }
        true
    }

    fn catch_up(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            self.note(event);
        }
        self.followed.tab_closed = self.events.is_closed();
    }

    fn note(&mut self, event: TabEvent) {
        let event = match event {
            TabEvent::Bidi(event) => event,
            TabEvent::Popup(tab_id) => {
                self.stirred = true;
                return self.popups.push(tab_id);
            }
            _ => return,
        };
        let of_tab = event.context() == Some(self.tab.context());
        if let Event::BeforeRequestSent(step) | Event::FetchError(step) = &*event
            && step.navigation.is_some()
            && self.started.last() == Some(&step.navigation)
        {
            self.fetch_error.clone_from(&step.error_text);
        }
        let followed = &mut self.followed;
        match &*event {
            // A browser announces no end of a navigation that it hands to another application.
            Event::NavigationStarted(info) if is_application_link(&info.url) => {}
            Event::FetchError(exchange) if of_tab && exchange.error_text.as_deref() == Some(UNKNOWN_PROTOCOL) => {
                self.under_way = false;
            }
            Event::FetchError(exchange) if exchange.ends_navigation(self.started.last().and_then(Option::as_ref)) => {
                self.under_way = false
            }
            Event::NavigationStarted(info) if of_tab => {
                self.under_way = true;
                self.started.push(info.navigation.clone());
                self.destination = Some(info.url.clone());
            }
            Event::NavigationCommitted(info) if of_tab => {
                (self.under_way, self.arrived) = (false, true);
                (followed.url, followed.failed_url) = (Some(info.url.clone()), None);
            }
            Event::FragmentNavigated(info) | Event::HistoryUpdated(info) if of_tab => {
                let is_fragment = matches!(&*event, Event::FragmentNavigated(_));
                self.under_way &= !is_fragment;
                self.fragment_navigated |= is_fragment;
                self.history_updated |= !is_fragment;
                followed.url = Some(info.url.clone());
            }
            Event::NavigationStarted(_) | Event::FragmentNavigated(_) | Event::HistoryUpdated(_) => {}
            // An earlier navigation fails when a later one starts.
            Event::NavigationFailed(info) if self.under_way && self.started.last() == Some(&info.navigation) => {
                self.under_way = false;
                followed.failed_url = Some(shown_url(&info.url));
            }
            Event::DownloadWillBegin(download) if followed.download.is_none() => {
                self.under_way = false;
                let (name, which) = (one_line(&download.suggested_filename, 255), download.which.clone());
                (followed.download, followed.failed_url) =
                    (Some(Download { name, state: DownloadState::InProgress, path: None, which }), None);
            }
            Event::DownloadEnd(end) => {
                if let Some(download) = followed.download.as_mut().filter(|download| download.which.is(&end.which)) {
                    download.state =
                        if end.status == "complete" { DownloadState::Complete } else { DownloadState::Failed };
                    download.path = end.filepath.as_ref().map(PathBuf::from);
                }
            }
            Event::FileDialogOpened(_) => followed.file_picker = true,
            _ => return,
        }
        self.stirred = true;
    }
}

fn start_deadline(tab: &Tab) -> Instant {
    Instant::now() + tab.call().remaining().clamp(CONFIRMATION, START_TIMEOUT)
}

/// An error page's address says nothing to the caller, and a page that is off limits is not told of.
fn may_tell_of(tab: &Tab, url: &str) -> bool {
    !url.parse().is_ok_and(|url| is_error_page(&url)) && tab.may_tell_of(url)
}

pub(super) fn shown_url(url: &str) -> String {
    one_line(&mask_url(url), MAX_URL_CHARS)
}

/// A popup with its address, once it has one, and why the policy stopped it if it did. Nothing if it has closed again.
async fn opened_tab(opener: &Tab, tab_id: TabId) -> Option<(OpenedTab, Option<Error>)> {
    let held = opener.session().tabs().into_iter().find(|held| held.id == tab_id)?;
    let mut events = held.events();
    let addressed = async {
        // A popup's first navigation may be over before its events are heard; setting it up makes up for that.
        let _ = opener.turn().on(tab_id).tab().await;
        while held.url() == "about:blank" && !held.was_refused() {
            if timeout_at(Instant::now() + BETWEEN_LOOKS, events.recv()).await.is_ok_and(|event| event.is_none()) {
                break;
            }
        }
        opener.session().answer_for(&held).await;
    };
    opener.call().limit(start_deadline(opener) - Instant::now(), addressed).await;
    (!events.is_closed()).then(|| (OpenedTab { tab_id, url: shown_url(&held.url()) }, held.take_refusal()))
}
