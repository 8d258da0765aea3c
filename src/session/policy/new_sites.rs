//! *Ask before each new site*: one question a site and session, whose answer stands.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use url::Url;

use super::Domain;
use crate::error::{Code, Result};
use crate::extension::{Answer, Question};
use crate::session::Session;
use crate::util::Locked;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);

type Verdict = Shared<BoxFuture<'static, Result<()>>>;

#[derive(Default)]
struct Verdicts {
    by_site: Mutex<HashMap<Domain, Verdict>>,
    /// A page may lead to a second site while the person is asked about the first.
    one_at_a_time: Arc<tokio::sync::Mutex<()>>,
}

/// Asks if need be. The question stays up if its command gives up, so that running the command again finds the answer.
pub async fn permit(session: &Arc<Session>, url: &Url, asking: impl FnOnce(&Domain)) -> Result<()> {
    let site = Domain::of(url).filter(|_| session.host.settings().ask_before_new_site);
    let Some(site) = site.map(Domain::on_any_port) else { return Ok(()) };
    let verdicts = session.memory::<Verdicts>();
    let verdict = {
        let mut by_site = verdicts.by_site.locked();
        by_site.retain(|_, verdict| !matches!(verdict.peek(), Some(Err(error)) if error.code != Code::ConsentDenied));
        let ask = || {
            let asked = tokio::spawn(ask(session.clone(), site.clone(), verdicts.one_at_a_time.clone()));
            let verdict = asked.map(|asked| asked.unwrap_or_else(|_| Err(no_answer()))).boxed().shared();
            // Drives it, so that its result can be peeked at.
            tokio::spawn(verdict.clone());
            verdict
        };
        by_site.entry(site.clone()).or_insert_with(ask).clone()
    };
    if verdict.peek().is_none() {
        asking(&site);
    }
    verdict.await
}

async fn ask(session: Arc<Session>, site: Domain, one_at_a_time: Arc<tokio::sync::Mutex<()>>) -> Result<()> {
    let _not_idle = session.queue.ticket()?;
    let question = Question::Confirm {
        title: "Let this agent open a new site?".to_owned(),
        subject: site.to_string(),
        detail: "It will be signed in there as you. Your answer holds until its session ends.".to_owned(),
    };
    let asked = async {
        let _turn = one_at_a_time.lock().await;
        session.ask(&question, ANSWER_TIMEOUT).await
    };
    match session.ending.run_until_cancelled(asked).await.ok_or_else(no_answer)??.answer {
        Answer::Yes => Ok(()),
        Answer::No => Err(Code::ConsentDenied.because(format!("the person did not allow {site}"))),
        _ => Err(no_answer()),
    }
}

fn no_answer() -> crate::error::Error {
    Code::ConsentTimedOut.because("the person was asked about this site, and did not answer")
}
