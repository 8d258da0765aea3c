//! What crosses the link. `extension-lite/types.d.ts` is the other side.

use std::fmt;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::Settings;
use crate::browser::workarounds::tabs::Side;

pub trait Request: Serialize + Sync {
    const METHOD: &'static str;
    type Reply: DeserializeOwned;
}

macro_rules! requests {
    ($($request:ty, $method:literal => $reply:ty;)*) => {
        $(impl Request for $request {
            const METHOD: &'static str = $method;
            type Reply = $reply;
        })*

        /// An extension that lacks any of these is not used at all.
        pub(super) const CAPABILITIES: &[&str] = &[$($method),*];
    };
}

requests! {
    Greet<'_>, "greet" => Settings;
    ListTabs, "list_tabs" => Vec<TabInfo>;
    FindTab<'_>, "find_tab" => TabInfo;
    Ask<'_>, "ask" => Decision;
    PrepareLoan, "prepare_loan" => Prepared;
    Lend<'_>, "lend" => IgnoredAny;
    GiveBack<'_>, "give_back" => Returned;
    OpenWindow, "open_window" => TabNumber;
    OpenWindowIfAway, "open_window_if_away" => Option<TabNumber>;
    MoveToAgentWindow, "move_to_agent_window" => IgnoredAny;
    ShowTab, "show_tab" => IgnoredAny;
    CloseTab, "close_tab" => IgnoredAny;
    Cover, "cover" => IgnoredAny;
    Uncover, "uncover" => IgnoredAny;
    KeepBehindPerson, "keep_behind_person" => IgnoredAny;
    ReturnFocus, "return_focus" => IgnoredAny;
    OpenMarker<'_>, "open_marker" => Marker;
    CloseMarker, "close_marker" => bool;
    ShowSessions<'_>, "show_sessions" => IgnoredAny;
    ShowServers<'_>, "show_servers" => IgnoredAny;
    ShowActivity<'_>, "show_activity" => IgnoredAny;
    TakeBack, "take_back" => IgnoredAny;
    StopAll, "stop_all" => IgnoredAny;
    OpenLiveView<'_>, "open_live_view" => IgnoredAny;
    ShowCapture<'_>, "show_capture" => bool;
}

/// The extension's id of a tab, which BiDi does not know.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TabNumber(pub i64);

impl fmt::Display for TabNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WindowNumber(pub i64);

#[derive(Serialize)]
pub(super) struct Greet<'a> {
    /// What an extension with no settings of its own starts from.
    pub kept: &'a Settings,
    /// For the options page's list.
    pub verbs: &'a [String],
}

/// Every tab outside private windows.
#[derive(Serialize)]
pub struct ListTabs {}

/// Waits until exactly one tab has this title.
#[derive(Serialize)]
pub struct FindTab<'a> {
    pub title: &'a str,
}

#[derive(Debug, Clone, Deserialize)]
pub struct TabInfo {
    pub id: TabNumber,
    pub window: WindowNumber,
    /// Cut off after `TabInfo::URL_LIMIT` characters.
    pub url: String,
    pub title: String,
}

impl TabInfo {
    const URL_LIMIT: usize = 2048;

    pub fn is_at(&self, url: &str) -> bool {
        if self.url.len() < Self::URL_LIMIT { self.url == url } else { url.starts_with(&self.url) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Asker {
    /// The public prefix of the session's id.
    pub session: String,
    /// What the agent calls itself. Nothing vouches for it.
    pub name: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Question {
    Borrow {
        tab: TabNumber,
        renewal: bool,
        #[serde(flatten)]
        request: TabRequest,
    },
    /// The person picks the tab to lend, among these.
    Pick {
        tabs: Vec<TabNumber>,
        #[serde(flatten)]
        request: TabRequest,
    },
    SignIn {
        sites: Vec<String>,
        /// Empty if the agent has given none.
        reason: String,
        /// The site whose page leads there, if any.
        from: String,
    },
    Help {
        /// Absent for a tab that the extension cannot see.
        #[serde(skip_serializing_if = "Option::is_none")]
        tab: Option<TabNumber>,
        url: String,
        prompt: String,
        scripted: bool,
        /// They are to point at elements, and not to work in the page.
        pointing: bool,
    },
    Action(ActionRequest),
    /// A plain yes or no: `title` asks it, and `subject`, such as a site, stands out below.
    Confirm {
        title: String,
        subject: String,
        detail: String,
    },
}

#[derive(Debug, Serialize)]
pub struct ActionRequest {
    /// Of the target's frame, and then of the pages around it.
    pub addresses: Vec<String>,
    pub verb: &'static str,
    /// This and the rest may be empty.
    pub target: String,
    pub input: String,
    pub words: String,
    /// A PNG, in base64.
    pub picture: String,
}

#[derive(Debug, Serialize)]
pub struct TabRequest {
    /// What a Deny keeps every session off.
    pub sites: Vec<String>,
    pub reason: String,
    pub lease_ms: u64,
    pub read_only: bool,
}

/// An answer about a sign-in, other than a plain Deny.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Session,
    Always,
    Look,
    /// The person is asked before each action.
    Confirm,
    SignedOut,
    Never,
}

/// What the loan of a sign-in allows, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Look,
    Confirm,
    Full,
}

#[derive(Serialize)]
pub(super) struct Ask<'a> {
    pub asker: &'a Asker,
    pub until_ms: u64,
    #[serde(flatten)]
    pub question: &'a Question,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Decision {
    pub answer: Answer,
    pub choice: Option<Choice>,
    /// The one that the person picked.
    pub tab: Option<TabNumber>,
    pub read_only: bool,
    pub in_place: bool,
    pub note: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Yes,
    /// Also given by closing the window.
    No,
    /// The person has switched requests for help off.
    Disabled,
    /// It was not shown, because too many before it got no yes.
    Muted,
    /// The tab was closed or, during a request for a loan, went to another origin.
    TabChanged,
    #[default]
    #[serde(rename = "withdrawn")]
    TimedOut,
}

/// Wakes the tab if it sleeps, and says where it sits.
#[derive(Serialize)]
pub struct PrepareLoan {
    pub tab: TabNumber,
}

#[derive(Deserialize)]
pub struct Prepared {
    pub seat: Seat,
    pub url: String,
    /// Moving it would upset more than the tab itself.
    pub must_stay: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub tab: TabNumber,
    pub window: WindowNumber,
    pub index: usize,
    /// The tabs to its left, nearest first.
    pub left: Vec<TabNumber>,
    pub right: Vec<TabNumber>,
    pub pinned: bool,
    pub group: Option<Group>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    pub id: i64,
    pub title: String,
    pub color: String,
    #[serde(default)]
    pub collapsed: bool,
}

/// All that is needed to give a tab back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loan {
    pub seat: Seat,
    /// The Agent Window, unless the tab stays where it is.
    pub moved_to: Option<WindowNumber>,
    pub until_ms: u64,
}

/// Makes a loan, or renews one.
#[derive(Serialize)]
pub struct Lend<'a>(pub &'a Loan);

/// May be repeated.
#[derive(Serialize)]
pub struct GiveBack<'a>(pub &'a Loan);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Returned {
    ToSeat,
    /// Its own window has been closed.
    ToOtherWindow,
    InPlace,
    Closed,
}

/// Opens a blank window in the extension's own profile, without the focus, and gives its tab.
#[derive(Serialize)]
pub struct OpenWindow {}

/// The same, but minimised, and only while the person is in another application.
#[derive(Serialize)]
pub struct OpenWindowIfAway {}

/// Moves a tab of the agent's own into its window.
#[derive(Serialize)]
pub struct MoveToAgentWindow {
    pub tab: TabNumber,
    pub window: WindowNumber,
}

/// Selects the tab, if it is in that window.
#[derive(Serialize)]
pub struct ShowTab {
    pub tab: TabNumber,
    pub window: WindowNumber,
}

/// For a killed daemon's own tabs, whose BiDi ids Firefox has forgotten. A tab that is gone is no error.
#[derive(Serialize)]
pub struct CloseTab {
    pub tab: TabNumber,
}

/// Selects a cover tab in an Agent Window, unless the person is in that window.
#[derive(Serialize)]
pub struct Cover {
    pub window: WindowNumber,
    /// A launched browser may have no windows on a screen, so there only its own other windows count.
    pub launched: bool,
}

/// Shows the covered tab again, unless another `Cover` follows soon.
#[derive(Serialize)]
pub struct Uncover {
    pub window: WindowNumber,
}

/// Raises the window that the person is in above this new Agent Window.
#[derive(Serialize)]
pub struct KeepBehindPerson {
    /// Absent for one that the extension cannot see.
    pub window: Option<WindowNumber>,
}

/// Gives the focus back to the person's window, if a popup of this Agent Window's has just taken it.
#[derive(Serialize)]
pub struct ReturnFocus {
    pub window: Option<WindowNumber>,
}

/// Opens a tab at `url` right beside `tab`.
#[derive(Serialize)]
pub(super) struct OpenMarker<'a> {
    pub tab: TabNumber,
    pub url: &'a str,
}

#[derive(Deserialize)]
pub(super) struct Marker {
    pub marker: TabNumber,
    pub tab_is: Side,
}

/// Answers whether the marker stood right beside its tab the whole time.
#[derive(Serialize)]
pub(super) struct CloseMarker {
    pub marker: TabNumber,
}

#[derive(Serialize)]
pub struct ShowSessions<'a> {
    pub sessions: &'a [SessionView],
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct SessionView {
    #[serde(flatten)]
    pub asker: Asker,
    pub since_ms: u64,
    pub paused: bool,
    /// Why the session could not be stopped, if it could not.
    pub trouble: Option<String>,
    pub window: Option<WindowNumber>,
    pub tabs: Vec<TabView>,
    pub sites: Vec<SiteView>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct SiteView {
    pub site: String,
    pub access: Access,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct TabView {
    pub tab: TabNumber,
    pub since_ms: u64,
    pub loan: Option<LoanView>,
    /// It is the session's own, and the person has not worked in it.
    pub is_disposable: bool,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct LoanView {
    pub until_ms: u64,
    pub read_only: bool,
}

/// Replaces the popup's list of the servers whose agents may work in this browser.
#[derive(Serialize)]
pub struct ShowServers<'a> {
    pub servers: &'a [ServerView],
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ServerView {
    pub id: String,
    pub address: String,
    pub connected: bool,
}

/// Replaces the popup's list, oldest first.
#[derive(Serialize)]
pub struct ShowActivity<'a> {
    pub entries: &'a [Activity],
}

#[derive(Debug, Clone, Serialize)]
pub struct Activity {
    pub at_ms: u64,
    pub session: String,
    pub verb: String,
    pub outcome: String,
}

/// As the popup's button of that name does.
#[derive(Serialize)]
pub struct TakeBack {
    pub tab: TabNumber,
}

#[derive(Serialize)]
pub struct StopAll {}

/// Opens the person's live view in a tab of their own.
#[derive(Serialize)]
pub struct OpenLiveView<'a> {
    pub url: &'a str,
}

/// Tells the window of a capture how that stands. The reply says whether the person still wants it.
#[derive(Serialize)]
pub struct ShowCapture<'a> {
    pub capture: &'a str,
    #[serde(flatten)]
    pub stage: CaptureStage,
}

#[derive(Serialize)]
#[serde(tag = "stage", rename_all = "snake_case")]
pub enum CaptureStage {
    Scrolling {
        done: u64,
        total: u64,
    },
    /// The next bytes of the PNG.
    Part {
        base64: String,
    },
    Done {
        width: u32,
        height: u32,
        is_cut: bool,
    },
    Failed {
        why: String,
    },
}

/// What the extension says unasked.
#[derive(Debug, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Notification {
    Alive,
    Settings { settings: Settings },
    Paused { session: String, paused: bool },
    TakenBack { tab: TabNumber },
    SiteTakenBack { session: String, site: String },
    Disconnect { server: String },
    Watch,
    Capture { capture: String, tab: TabNumber },
}
