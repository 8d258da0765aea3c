//! One task for each browser: it shows the extension what the sessions hold, and does what the person says there.

use std::sync::Arc;

use tokio::sync::broadcast::error::RecvError;

use crate::error::Code;
use crate::extension::Event;
use crate::extension::messages::{LoanView, SessionView, ShowSessions, SiteView, TabView};
use crate::session::{HeldTab, Host, Session, loans};

const NOT_MOVED_BACK: &str = "A tab that you lent could not be moved back. The agent has no access to it.";

/// Runs until the browser is gone.
pub async fn serve_extension(host: Arc<Host>) {
    tokio::select! {
        _ = host.browser.client.closed() => {}
        () = handle_events(&host) => {}
        () = follow_stop_all(&host) => {}
        () = show_sessions(&host) => {}
    }
    host.extension.close();
}

async fn follow_stop_all(host: &Host) {
    let mut settings = host.extension.watch_settings();
    while settings.changed().await.is_ok() {
        // Which sites the sessions hold depends on the remembered answers.
        host.roster.changed();
        if let Err(stopped) = host.admit_session() {
            host.roster.sessions().iter().for_each(|session| session.end(stopped.clone()));
        }
    }
}

async fn handle_events(host: &Host) {
    let mut events = host.extension.events();
    loop {
        match events.recv().await {
            Ok(event) => handle_event(host, event),
            Err(RecvError::Lagged(_)) => {}
            Err(RecvError::Closed) => return,
        }
    }
}

fn handle_event(host: &Host, event: Event) {
    let sessions = host.roster.sessions().into_iter();
    match event {
        Event::Paused { session, paused } => {
            sessions.filter(|known| known.prefix() == session).for_each(|session| session.set_paused(paused));
        }
        Event::TakenBack { tab } => {
            if let Some((session, tab)) = host.roster.holder(|held| held.number.get() == Some(&tab)) {
                let why = Code::TabNotOwned.because(format!("the person took tab {} back", tab.id));
                session.loans.apply(tab.id, loans::Event::TakenBack);
                tokio::spawn(async move { session.release(&tab, why).await });
            }
        }
        Event::SiteTakenBack { session, site } => {
            for (session, site) in sessions.filter(|known| known.prefix() == session).zip(site.parse()) {
                tokio::spawn(session.take_site_back(site));
            }
        }
        // The person can neither see nor end a loan without the extension, so none outlasts it.
        Event::Unlinked => sessions.for_each(|session| {
            let why = Code::TabNotOwned.because("the extension went away, which ends every loan");
            tokio::spawn(async move { tokio::join!(session.end_all_loans(&why), session.return_all_sites()) });
        }),
        Event::Disconnect { .. } | Event::Watch | Event::Capture { .. } => {}
        Event::Linked => {
            host.roster.changed();
            sessions.for_each(|session| drop(tokio::spawn(catch_up(session))));
        }
    }
}

/// Locates tabs and moves owed ones back, which could not be done while the extension was missing.
async fn catch_up(session: Arc<Session>) {
    session.locate_all().await;
    session.move_owed_tabs_back().await;
}

async fn show_sessions(host: &Host) {
    loop {
        host.roster.changes.notified().await;
        let sessions: Vec<_> = host.roster.sessions().iter().map(|session| view_of(session)).collect();
        // An extension that is missing is shown them when it links.
        let _ = host.extension.call(&ShowSessions { sessions: &sessions }).await;
    }
}

fn view_of(session: &Session) -> SessionView {
    let tab_view = |tab: &Arc<HeldTab>| {
        let loan = tab.lease().map(|lease| LoanView { until_ms: lease.loan.until_ms, read_only: lease.read_only });
        Some(TabView { tab: *tab.number.get()?, since_ms: tab.since_ms, loan, is_disposable: tab.is_disposable() })
    };
    SessionView {
        asker: session.asker(),
        since_ms: session.consent.since_ms,
        paused: session.is_paused(),
        trouble: session.loans.has_failed_to_move_a_tab().then(|| NOT_MOVED_BACK.to_owned()),
        window: session.consent.window.get().copied(),
        tabs: session.tabs().iter().filter_map(tab_view).collect(),
        sites: session
            .lent_sites()
            .into_iter()
            .map(|(site, access)| SiteView { site: site.to_string(), access })
            .collect(),
    }
}
