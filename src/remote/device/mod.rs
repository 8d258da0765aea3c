//! The person's machine: it dials the servers that they have confirmed, and runs their commands at its own gate.

mod calls;
mod pairing;
mod popup;
mod uplink;

use std::sync::Arc;

use futures_util::future::join_all;
use tokio::sync::watch;

use super::link::Link;
use super::stored::Stored;
use crate::browser::{Profile, choose};
use crate::caller::Copies;
use crate::error::{Code, Result};
use crate::extension::{Answer, Asker, Question};
use crate::net;
use crate::session::{Call, Host};
use crate::verbs::Runner;
use crate::verbs::remote::{Connect, ServerSummary};
use pairing::{Pairing, Pairings};
use uplink::Uplink;

const MAX_SERVERS: usize = 16;

const WHAT_IT_MEANS: &str = "Agents on that server will be able to open pages in this browser, signed in as you, \
    and to ask for your tabs. Your settings bind them. Allow it only if you asked for this link yourself.";

pub struct Uplinks {
    runner: Arc<Runner>,
    pairings: Stored<Pairings>,
    /// Also marked as changed when one of them connects or breaks.
    live: watch::Sender<Vec<Arc<Uplink>>>,
    asking: tokio::sync::Mutex<()>,
}

impl Uplinks {
    pub fn resume(runner: Arc<Runner>) -> Arc<Uplinks> {
        let home = &runner.sessions.home;
        // What a killed daemon left.
        let _ = std::fs::remove_dir_all(home.join(Copies::FOLDER));
        let pairings = Stored::at(home.join("servers.json"));
        let uplinks = Arc::new(Uplinks { runner, pairings, live: Default::default(), asking: Default::default() });
        match uplinks.pairings.get() {
            Ok(pairings) => {
                pairings.servers.into_iter().for_each(|pairing| drop(Uplink::start(&uplinks, pairing, None)))
            }
            Err(error) => tracing::warn!(%error, "no server is dialled"),
        }
        tokio::spawn(popup::keep_current(uplinks.clone()));
        uplinks
    }

    pub fn all(&self) -> Vec<Arc<Uplink>> {
        self.live.borrow().clone()
    }

    pub fn summaries(&self) -> Vec<ServerSummary> {
        self.all().iter().map(|uplink| uplink.summary()).collect()
    }

    /// Nothing is sent anywhere until the person has said yes.
    pub async fn connect(self: &Arc<Self>, connect: Connect, call: &Call) -> Result<ServerSummary> {
        let link: Link = connect.link.parse()?;
        let busy = |_| Code::ConsentPending.because("the person has yet to answer about another server");
        let _only_question = self.asking.try_lock().map_err(busy)?;
        if self.pairings.get()?.servers.len() >= MAX_SERVERS {
            return Err(Code::LimitExceeded
                .because(format!("{MAX_SERVERS} servers are paired already"))
                .with_hint("End one of those in `tabvalet status` with `tabvalet disconnect SERVER`."));
        }
        let profile = match &connect.profile {
            Some(folder) => Profile::at(&call.caller.absolute(folder))?,
            None => choose(self.runner.sessions.browsers().await, connect.browser.as_deref())?,
        };
        let host = self.runner.sessions.attach(profile, connect.chrome_profile.as_deref(), call).await?;
        confirm(&host, &link, call).await?;

        call.waiting_for("the server to answer");
        let pairing = Pairing::new(link, &host, connect.name, connect.grace.get());
        let admitted = pairing.dial_first().await?;
        let mut replaced = self.all();
        replaced.retain(|uplink| uplink.pairing.url == pairing.url && uplink.pairing.profile == pairing.profile);
        self.pairings.update(|pairings| pairings.servers.push(pairing.clone()))?;
        let uplink = Uplink::start(self, pairing, Some(admitted));
        join_all(replaced.iter().map(|uplink| uplink.disconnect())).await;
        Ok(uplink.summary())
    }

    pub async fn disconnect(&self, address: Option<String>) -> Result<Vec<String>> {
        self.pairings.get()?;
        let mut chosen = self.all();
        if let Some(address) = address {
            chosen.retain(|uplink| {
                uplink.pairing.address() == address || uplink.pairing.url.host_str() == Some(&address)
            });
            if chosen.is_empty() {
                return Err(Code::NotPaired.because(format!("no server {address:?} is paired")));
            }
        }
        let ends =
            chosen.iter().map(async |uplink| uplink.disconnect().await.map(|()| uplink.pairing.address().into()));
        join_all(Vec::from_iter(ends)).await.into_iter().collect()
    }
}

async fn confirm(host: &Host, link: &Link, call: &Call) -> Result<()> {
    if host.settings().stopped {
        return Err(Code::StoppedByPerson.because("the person has stopped all agents"));
    }
    host.extension.check()?;
    let address = net::address_of(&link.url);
    let (title, detail) = ("Connect this browser to a server?".to_owned(), WHAT_IT_MEANS.to_owned());
    let question = Question::Confirm { title, subject: address.to_owned(), detail };
    call.waiting_for_person(format!("The browser is asking whether to connect to {address}: click Allow there."));
    match host.extension.ask(&Asker { session: String::new(), name: None }, &question, call.remaining()).await?.answer {
        Answer::Yes => Ok(()),
        Answer::TimedOut => Err(Code::ConsentTimedOut.because(format!("no one confirmed {address} in the browser"))),
        _ => Err(Code::ConsentDenied.because(format!("the person does not want to connect to {address}"))),
    }
}
