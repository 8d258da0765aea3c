//! Asking the person to allow one action. The agent has no way to give that answer itself.

use crate::bidi::ContextId;
use crate::error::{Code, Result};
use crate::extension::messages::ActionRequest;
use crate::extension::{Answer, Question};
use crate::session::sign_ins::ANSWER_TIMEOUT;
use crate::session::{Site, Tab};
use crate::util::{Locked, printable};

const MOST_INPUT_CHARS: usize = 2000;

/// What the person is told of a command, should they be asked.
#[derive(Debug, Clone, Default)]
pub struct Proposal {
    /// `--confirm`. With it they are asked on any site.
    pub words: Option<String>,
    /// The text, key, file, address or script that the command would send.
    pub input: String,
}

/// What one command has proposed to the person, and where they have allowed it.
#[derive(Default)]
pub(in crate::session) struct Confirmation {
    proposal: Proposal,
    /// The sites on which they have allowed it; absent until they have.
    allowed_on: Option<Vec<Site>>,
}

/// What an action is aimed at, as the person is shown it.
#[derive(Default)]
pub struct Exhibit {
    /// Empty for the page as a whole.
    pub target: String,
    /// Whether what is sent to it must not be shown.
    pub is_secret: bool,
    /// A PNG, in base64.
    pub picture: String,
}

impl Tab {
    pub fn propose(&self, proposal: Proposal) {
        self.confirmation.locked().proposal = proposal;
    }

    /// Has the person asked as for `--confirm`, in these words beside the agent's own.
    pub fn require_allow(&self, words: &str) {
        let shown = &mut self.confirmation.locked().proposal.words;
        *shown = Some(shown.as_ref().map_or(words.to_owned(), |own| format!("{own}\n{words}")));
    }

    pub fn was_allowed(&self) -> bool {
        self.confirmation.locked().allowed_on.is_some()
    }

    /// Whether the command may act in this frame only after `await_allow`.
    pub fn needs_allow(&self, frame: &ContextId) -> bool {
        let asking = self.sites_that_ask(frame);
        let Confirmation { proposal, allowed_on } = &*self.confirmation.locked();
        match allowed_on {
            None => proposal.words.is_some() || !asking.is_empty(),
            Some(allowed) => asking.iter().any(|site| !allowed.contains(site)),
        }
    }

    /// Succeeds only if the person allows the command, and the tab is still at the address that it was at.
    pub async fn await_allow(&self, frame: &ContextId, exhibit: Exhibit) -> Result<()> {
        let (verb, url) = (self.turn().intent.verb, self.url());
        let Proposal { words, input } = self.confirmation.locked().proposal.clone();
        let request = ActionRequest {
            addresses: self.addresses_around(frame).iter().map(ToString::to_string).collect(),
            verb,
            target: exhibit.target,
            input: if exhibit.is_secret && !input.is_empty() { "••••".to_owned() } else { excerpt(&input) },
            words: words.unwrap_or_default(),
            picture: exhibit.picture,
        };
        let question = Question::Action(request);
        let notice = format!("The person has been asked in the browser to allow `{verb}`.");
        match self.call().await_person(notice, self.session().ask(&question, ANSWER_TIMEOUT)).await?.answer {
            Answer::Yes if self.url() == url => {}
            Answer::Yes => return Err(Code::TargetChanged.because("the tab moved on while the person was asked")),
            Answer::No => return Err(Code::ConsentDenied.because(format!("the person did not allow `{verb}`"))),
            Answer::Muted => return Err(self.session().too_many_questions()),
            _ => return Err(Code::ConsentTimedOut.because(format!("the person did not answer about `{verb}`"))),
        }
        let sites = self.sites_that_ask(frame);
        self.confirmation.locked().allowed_on.get_or_insert_default().extend(sites);
        Ok(())
    }
}

/// Cuts long input, and says so, because the person must know that there is more than they see.
fn excerpt(input: &str) -> String {
    let shown = printable(&String::from_iter(input.chars().take(MOST_INPUT_CHARS)));
    match input.chars().count().saturating_sub(MOST_INPUT_CHARS) {
        0 => shown,
        more => format!("({more} more characters are not shown)\n{shown}"),
    }
}
