//! The gate's decisions, with a stand-in for the browser that accepts every command.

use std::time::Duration;

use super::*;
use crate::bidi::ContextId;
use crate::browser::{Grid, stand_in};
use crate::caller::{Caller, Environment};
use crate::extension::messages::{Loan, Seat, WindowNumber};
use crate::extension::{Folder, Settings, TabNumber};
use crate::home::Home;
use crate::session::lifecycle::Journal;
use crate::session::loans::Event;
use crate::session::policy::Policy;
use crate::session::{Host, Lease, Library, Sharing};
use crate::util::random_id;

struct Fixture {
    folder: tempfile::TempDir,
    host: Arc<Host>,
}

impl Fixture {
    async fn new(settings: Settings) -> Fixture {
        let endpoint = Some(stand_in::listen().await);
        let browser = Grid { endpoint, ..Grid::default() }.open(None, false).await.unwrap();
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        settings.keep_at(&Folder::of(&home, &browser).settings_file()).unwrap();
        let host = Host::attach(browser, true, Arc::new(Library::new("")), &home, Vec::new()).await.unwrap();
        Fixture { folder, host }
    }

    /// A session with one tab, which is at `https://own.example/`.
    fn session(&self, policy: Policy) -> Arc<Session> {
        let journal = Journal::new(&Home::at(self.folder.path()), &self.host);
        let session = Session::new(random_id(12), None, self.host.clone(), policy, Sharing::default(), journal);
        session.make_current(hold(&session, "https://own.example/").id);
        session
    }
}

async fn session() -> (Fixture, Arc<Session>) {
    let fixture = Fixture::new(Settings::default()).await;
    let session = fixture.session(Policy::default());
    (fixture, session)
}

fn hold(session: &Session, url: &str) -> Arc<HeldTab> {
    session.hold(TabId::next(), ContextId(url.into()), Holding::Created)
}

fn borrow(session: &Session, read_only: bool) -> TabId {
    let (id, tab, window) = (TabId::next(), TabNumber(1), WindowNumber(1));
    let seat = Seat { tab, window, index: 0, left: vec![], right: vec![], pinned: false, group: None };
    let loan = Loan { seat, moved_to: None, until_ms: u64::MAX };
    session.loans.apply(id, Event::Asked(()));
    session.loans.apply(id, Event::Granted(Lease { loan, read_only, site: "lent.example".parse().unwrap() }));
    session.hold(id, ContextId("https://lent.example/".into()), Holding::Borrowed).id
}

fn enter(session: &Arc<Session>, verb: &'static str, class: Class, tab: Option<TabId>) -> Result<Turn> {
    let call = Call::new("op".into(), Caller::new(Environment::default()).0, Duration::from_secs(60));
    session.enter(Arc::new(call), Intent { verb, class, tab })
}

/// The refusals of a read, a navigation and a click, in that order.
async fn refusals(session: &Arc<Session>, tab: Option<TabId>) -> [Option<Code>; 3] {
    let read = async { enter(session, "snapshot", Class::Read, tab)?.tab().await.map(drop) };
    let act = async |verb, class| enter(session, verb, class, tab)?.input_tab().await.map(drop);
    [read.await, act("navigate", Class::Navigate).await, act("click", Class::Input).await]
        .map(|passed| passed.err().map(|error| error.code))
}

const OPEN: [Option<Code>; 3] = [None; 3];

#[tokio::test]
async fn a_session_reaches_only_its_own_tabs() {
    let (fixture, session) = session().await;
    let other = fixture.session(Policy::default());
    assert_eq!(refusals(&session, None).await, OPEN);
    assert_eq!(refusals(&session, session.current_tab_id()).await, OPEN);
    assert_eq!(refusals(&session, other.current_tab_id()).await, [Some(Code::TabNotOwned); 3]);
    assert_eq!(refusals(&session, "4000000000".parse().ok()).await, [Some(Code::NoSuchTab); 3]);
}

#[tokio::test]
async fn a_command_for_a_closed_tab_does_not_land_in_the_next_one() {
    let (_fixture, session) = session().await;
    let closing = hold(&session, "https://closing.example/");
    session.make_current(closing.id);
    session.lose(closing);
    assert_eq!(refusals(&session, None).await, [Some(Code::TabClosed), None, None]);
}

#[tokio::test]
async fn a_pause_stops_everything_until_it_is_lifted() {
    let (_fixture, session) = session().await;
    session.set_paused(true);
    assert_eq!(refusals(&session, None).await, [Some(Code::SessionPaused); 3]);
    let turn = enter(&session, "tab create", Class::Arrange, None).unwrap();
    assert_eq!(turn.create_tab(true, false).await.unwrap_err().code, Code::SessionPaused);
    session.set_paused(false);
    assert_eq!(refusals(&session, None).await, OPEN);
}

#[tokio::test]
async fn an_ended_session_says_why_it_ended() {
    let (_fixture, session) = session().await;
    session.end(Code::StoppedByPerson.because("stopped"));
    assert_eq!(refusals(&session, None).await, [Some(Code::StoppedByPerson); 3]);
}

#[tokio::test]
async fn a_tab_that_the_person_uses_can_only_be_read() {
    let (_fixture, session) = session().await;
    session.held(None).unwrap().control.person_acted();
    assert_eq!(refusals(&session, None).await, [None, Some(Code::PersonHasControl), Some(Code::PersonHasControl)]);
}

#[tokio::test]
async fn a_loan_gives_what_its_terms_say_and_only_while_it_runs() {
    let (_fixture, session) = session().await;
    let only_read = [None, Some(Code::ReadOnly), Some(Code::ReadOnly)];
    assert_eq!(refusals(&session, Some(borrow(&session, true))).await, only_read);
    let tab = borrow(&session, false);
    assert_eq!(refusals(&session, Some(tab)).await, OPEN);
    let turn = enter(&session, "tab close", Class::Arrange, Some(tab)).unwrap();
    assert_eq!(turn.close_tab().await.unwrap_err().code, Code::TabBorrowed);
    turn.return_tab().await.unwrap();
    assert_eq!(refusals(&session, Some(tab)).await, [Some(Code::TabNotOwned); 3]);
}

#[tokio::test]
async fn a_read_only_session_cannot_raise_a_read_to_input() {
    let fixture = Fixture::new(Settings::default()).await;
    let session = fixture.session(Policy { read_only: true, ..Policy::default() });
    assert_eq!(refusals(&session, None).await, [None, None, Some(Code::ReadOnly)]);
    let read = enter(&session, "snapshot", Class::Read, None).unwrap();
    assert_eq!(read.raised_to(Class::Input).err().map(|error| error.code), Some(Code::ReadOnly));
    assert_eq!(read.input_tab().await.err().map(|error| error.code), Some(Code::Internal));
}

#[tokio::test]
async fn a_verb_that_the_person_switched_off_is_refused() {
    let fixture = Fixture::new(Settings { disabled_verbs: vec![" Click ".into()], ..Settings::default() }).await;
    assert_eq!(refusals(&fixture.session(Policy::default()), None).await, [None, None, Some(Code::VerbDisabled)]);
}

#[tokio::test]
async fn a_forbidden_page_can_only_be_left_whatever_the_session_allows_itself() {
    let fixture = Fixture::new(Settings { denied_domains: vec!["bank.example".into()], ..Settings::default() }).await;
    let allowed_domains = ["bank.example", "own.example"].map(|domain| domain.parse().unwrap()).into();
    let session = fixture.session(Policy { allowed_domains, ..Policy::default() });
    assert_eq!(refusals(&session, None).await, OPEN);
    for (url, code) in [
        ("https://www.bank.example/", Code::SiteNotAllowed),
        ("https://other.example/", Code::SiteNotAllowed),
        ("chrome://settings", Code::UrlNotAllowed),
    ] {
        assert_eq!(refusals(&session, Some(hold(&session, url).id)).await, [Some(code), None, Some(code)], "{url}");
    }
}
