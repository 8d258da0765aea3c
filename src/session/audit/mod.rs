//! What agents did, for the person who has asked to know: the audit on disk, and recent activity in memory.
//!
//! Both hold metadata only: no argument, no page text, and of an address only its origin.

mod store;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub(super) use store::Trail;
pub use store::{Store, Summary};

use super::{Host, Session, Sessions, TabId};
use crate::extension::Activity;
use crate::extension::messages::ShowActivity;
use crate::util::{Locked, unix_ms};

const VERSION: u32 = 1;
const MAX_ACTIVITY: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub at_ms: u64,
    /// The prefix of the session's id.
    pub session: String,
    pub browser_id: String,
    pub verb: String,
    pub tab_id: Option<TabId>,
    pub origin: Option<String>,
    /// `ok`, or the error's code.
    pub outcome: String,
    pub effect_state: Option<String>,
    pub duration_ms: u64,
}

/// A command that has run.
pub struct Done<'a> {
    pub verb: &'a str,
    pub tab: Option<TabId>,
    pub code: Option<&'a str>,
    pub effect_state: Option<&'a str>,
    pub duration: Duration,
}

impl<'a> Done<'a> {
    /// The start or the end of a session.
    pub(super) fn event(verb: &'a str, code: Option<&'a str>) -> Done<'a> {
        Done { verb, tab: None, code, effect_state: None, duration: Duration::ZERO }
    }
}

#[derive(Default)]
pub(super) struct Recent(Mutex<VecDeque<Record>>);

impl Sessions {
    pub fn note(&self, session: &Session, done: Done<'_>) {
        let settings = session.host.settings();
        if !settings.audit && !settings.activity {
            return;
        }
        let tab_id = done.tab.or(session.current_tab_id());
        let url =
            session.tabs().iter().find(|tab| Some(tab.id) == tab_id).and_then(|tab| url::Url::parse(&tab.url()).ok());
        let record = Record {
            version: VERSION,
            at_ms: unix_ms(),
            session: session.prefix().to_owned(),
            browser_id: session.host.browser.profile.id(),
            verb: done.verb.to_owned(),
            tab_id,
            origin: url
                .map(|url| url.origin())
                .filter(url::Origin::is_tuple)
                .map(|origin| origin.ascii_serialization()),
            outcome: done.code.unwrap_or("ok").to_owned(),
            effect_state: done.effect_state.map(String::from),
            duration_ms: done.duration.as_millis() as u64,
        };
        if settings.audit
            && let Err(error) = Store::of(&self.home).append(&session.audit_trail, &record)
        {
            tracing::warn!(%error, "an operation is missing from the audit");
        }
        if settings.activity {
            let mut recent = self.recent.0.locked();
            recent.push_back(record);
            if recent.len() > MAX_ACTIVITY {
                recent.pop_front();
            }
            drop(recent);
            self.show_activity(&session.host);
        }
    }

    /// The latest commands in browsers whose person has Activity on, oldest first.
    pub fn activity(&self) -> Vec<Record> {
        let watched = self.hosts().into_iter().filter(|host| host.settings().activity);
        let watched: Vec<_> = watched.map(|host| host.browser.profile.id()).collect();
        let mut recent = self.recent.0.locked();
        recent.retain(|record| watched.contains(&record.browser_id));
        recent.iter().cloned().collect()
    }

    fn show_activity(&self, host: &Arc<Host>) {
        let id = host.browser.profile.id();
        let here = self.activity().into_iter().filter(|record| record.browser_id == id);
        let entry = |Record { at_ms, session, verb, outcome, .. }| Activity { at_ms, session, verb, outcome };
        let (entries, host): (Vec<_>, _) = (here.map(entry).collect(), host.clone());
        tokio::spawn(async move { host.extension.call(&ShowActivity { entries: &entries }).await.is_ok() });
    }
}

impl std::fmt::Display for Record {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {} {} {}", timestamp(self.at_ms), self.session, self.verb, self.outcome)?;
        [&self.effect_state, &self.origin].into_iter().flatten().try_for_each(|field| write!(f, " {field}"))
    }
}

pub fn timestamp(unix_ms: u64) -> impl std::fmt::Display {
    // The formatter stops at the year 9999, and a file may say anything.
    humantime::format_rfc3339_seconds(std::time::UNIX_EPOCH + Duration::from_millis(unix_ms.min(253_402_300_799_000)))
}
