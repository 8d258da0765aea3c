//! HTTP sign-in (Basic, Digest). The browser's prompt comes up only for the person; an agent's request is cancelled.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use super::{NoticeKind, origin_of};
use crate::bidi::browsing_context::{Navigate, Readiness};
use crate::bidi::intercept::{AuthAnswer, Password, RemoveIntercept};
use crate::bidi::network::Exchange;
use crate::error::Result;
use crate::session::{HeldTab, InputTab, Session};
use crate::util::Locked;

const MOST_CHALLENGES: usize = 16;

#[derive(Clone)]
pub struct Credentials {
    pub user: String,
    pub password: String,
}

#[derive(Default)]
pub(super) struct State {
    /// With the only origin that they go to.
    offered: Option<(String, Credentials)>,
    /// The requests that got them already. A second challenge means that they are wrong.
    tried: HashSet<String>,
    /// The latest responses with status 401.
    challenges: VecDeque<Exchange>,
    /// The tab's page, if it was refused for want of a sign-in and can be asked for again.
    refused_page: Option<String>,
}

/// Withdraws the credentials when it is dropped.
pub struct Offer(Arc<HeldTab>);

impl Drop for Offer {
    fn drop(&mut self) {
        let auth = &mut self.0.browser_ui.0.locked().auth;
        (auth.offered, auth.tried) = Default::default();
    }
}

impl InputTab {
    pub fn offer_credentials(&self, address: &str, credentials: Credentials) -> Offer {
        self.recorder().note_secret(&credentials.password);
        crate::bidi::trace::conceal(&credentials.password);
        self.browser_ui().0.locked().auth.offered = Some((origin_of(address), credentials));
        Offer(self.held.clone())
    }
}

impl HeldTab {
    pub(super) fn note_challenge(&self, exchange: &Exchange) {
        let challenges = &mut self.browser_ui.0.locked().auth.challenges;
        challenges.push_front(exchange.clone());
        challenges.truncate(MOST_CHALLENGES);
    }

    fn answer_to(&self, announced: &Exchange) -> AuthAnswer {
        // After a redirect, Firefox announces the challenge with the first address and its response. Going by that
        // would give one origin's password to another.
        let is_same =
            |challenge: &&Exchange| announced.is_redirect() && challenge.request.request == announced.request.request;
        let actual = self.browser_ui.0.locked().auth.challenges.iter().find(is_same).cloned();
        let exchange = actual.as_ref().unwrap_or(announced);
        let Some(response) = exchange.response.as_ref().filter(|response| response.status == 401) else {
            // A proxy's prompt is about the person's network, whoever loads a page.
            return AuthAnswer::Default;
        };
        if self.is_persons_doing() {
            return AuthAnswer::Default;
        }
        let origin = origin_of(&exchange.request.url);
        {
            let State { offered, tried, .. } = &mut self.browser_ui.0.locked().auth;
            if let Some((_, Credentials { user, password })) = offered.clone().filter(|(own, _)| *own == origin)
                && tried.insert(exchange.request.request.clone())
            {
                return AuthAnswer::ProvideCredentials { credentials: Password { username: user, password } };
            }
        }
        if exchange.navigation.is_some() && exchange.context.as_ref() == Some(&self.context) {
            self.note_response(exchange);
        }
        let realm = response.auth_challenges.first().map_or("", |challenge| &challenge.realm);
        self.notify(NoticeKind::AuthRequired.about(&origin).with_detail(realm), exchange.request.url.clone());
        AuthAnswer::Cancel
    }

    /// Notes how the tab's page came.
    pub(super) fn note_response(&self, Exchange { request, response, .. }: &Exchange) {
        let mut state = self.browser_ui.0.locked();
        (state.was_posted, state.status) = (request.method != "GET", response.as_ref().map_or(0, |it| it.status));
        state.auth.refused_page = (state.status == 401 && !state.was_posted).then(|| request.url.clone());
    }
}

impl Session {
    /// Has the tab's challenges come to `answer_challenge`, for as long as the session holds it.
    pub(in crate::session) async fn take_challenges(&self, tab: &HeldTab) -> Result<()> {
        let client = self.host.browser.client.clone();
        if let Some(intercept) = self.host.browser.take_challenges(&tab.context).await? {
            tab.undo.locked().push(Box::pin(async move { drop(client.send(&RemoveIntercept { intercept }).await) }));
        }
        Ok(())
    }

    pub(in crate::session) fn answer_challenge(&self, tab: &HeldTab, exchange: &Exchange) {
        let (host, request, answer) = (self.host.clone(), exchange.request.request.clone(), tab.answer_to(exchange));
        tokio::spawn(async move { host.browser.answer_challenge(request, answer).await });
    }

    /// Loads a page that was refused again, so that the browser asks the person.
    pub(in crate::session) fn ask_again_for_sign_in(&self, tab: &HeldTab) {
        if let Some(url) = tab.browser_ui.0.locked().auth.refused_page.take() {
            self.host.browser.client.send_and_forget(&Navigate {
                context: tab.context.clone(),
                url,
                wait: Readiness::None,
            });
        }
    }
}
