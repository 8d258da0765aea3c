//! Taking a tab's HTTP sign-in challenges: by BiDi's intercept, or in Chrome by `chrome/responses.js`.

use serde_json::json;

use crate::bidi::ContextId;
use crate::bidi::intercept::{AddIntercept, AuthAnswer, ContinueWithAuth};
use crate::browser::Browser;
use crate::browser::chrome::Recipient;
use crate::error::Result;

impl Browser {
    /// Returns the id of BiDi's intercept, if one was added for it.
    pub async fn take_challenges(&self, tab: &ContextId) -> Result<Option<String>> {
        if self.has_own_intercept() {
            return self.cdp().send(Recipient::Scope, "Tabvalet.watch", json!({"targetId": tab})).await.map(|_| None);
        }
        let add = AddIntercept { phases: ["authRequired"], contexts: Some([tab.clone()]) };
        Ok(Some(self.client.send(&add).await?.intercept))
    }

    /// The page may have given the request up meanwhile, which is no error.
    pub async fn answer_challenge(&self, request: String, answer: AuthAnswer) {
        let answer = ContinueWithAuth { request, answer };
        let _ = match self.has_own_intercept() {
            true => self.cdp().send(Recipient::Scope, "Tabvalet.answerChallenge", json!(answer)).await.map(drop),
            false => self.client.send(&answer).await.map(drop),
        };
    }
}
