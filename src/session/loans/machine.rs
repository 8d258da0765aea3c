//! The life of one loan, of a tab or of a site's sign-in, as a state machine. It does no IO and reads no clock.
//!
//! ```text
//! NotLent ── Granted ──▶ Lent ── Returned, Expired ──▶ Owed ── MovedBack ──▶ NotLent     (a site skips Owed)
//! ```
//!
//! A question to the person can be open in any state but `Owed`, as for a renewal, and changes nothing by itself.

/// What the person granted.
pub trait Terms: Clone {
    /// Whether the thing must be moved back after access to it has ended.
    const MOVES_BACK: bool;
    /// When the loan runs out, if it ever does.
    fn until_ms(&self) -> Option<u64>;
}

/// `Q` is whatever the holder wants to keep with an open question.
#[derive(Debug, Clone, PartialEq)]
pub struct Loan<T, Q = ()> {
    state: State<T>,
    question: Option<Q>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum State<T> {
    NotLent,
    /// The only state that gives access.
    Lent(T),
    /// Access has ended, but the thing is not back in its place.
    Owed {
        terms: T,
        since_ms: u64,
        move_failed: bool,
    },
    /// The person lets the session go on without it.
    Withheld,
    TakenBack,
}

#[derive(Debug, Clone)]
pub enum Event<T, Q = ()> {
    Asked(Q),
    /// With an answer or without.
    QuestionClosed,
    Granted(T),
    /// New terms for a loan that is still running.
    Renewed(T),
    Withheld,
    /// By the agent, or with the end of its session.
    Returned {
        at_ms: u64,
    },
    /// The time has come to `at_ms`. It ends only a loan that is due by then.
    Expired {
        at_ms: u64,
    },
    TakenBack,
    MoveFailed,
    MovedBack,
    /// The session's own answer no longer matters: the tab has gone, or a setting now decides about the site.
    Cleared,
}

impl<T, Q> Default for Loan<T, Q> {
    fn default() -> Self {
        Loan { state: State::NotLent, question: None }
    }
}

impl<T: Terms, Q> Loan<T, Q> {
    /// Returns false, and changes nothing, if the event cannot happen in this state.
    pub fn apply(&mut self, event: Event<T, Q>) -> bool {
        self.state = match (&self.state, event) {
            (_, Event::QuestionClosed) => return self.question.take().is_some(),
            (State::Owed { .. }, Event::MovedBack) => State::NotLent,
            (State::Owed { terms, since_ms, .. }, Event::MoveFailed) => {
                State::Owed { terms: terms.clone(), since_ms: *since_ms, move_failed: true }
            }
            // Nothing else may replace what is known of where the thing belongs.
            (State::Owed { .. }, _) => return false,
            (_, Event::Asked(question)) if self.question.is_none() => {
                self.question = Some(question);
                return true;
            }
            (_, Event::Granted(terms)) if self.question.is_some() => State::Lent(terms),
            (State::Lent(_), Event::Renewed(terms)) => State::Lent(terms),
            (State::Lent(terms), Event::Returned { at_ms }) => ended(terms, at_ms),
            (State::Lent(terms), Event::Expired { at_ms }) if terms.until_ms().is_some_and(|until| until <= at_ms) => {
                ended(terms, at_ms)
            }
            (_, Event::Withheld) => State::Withheld,
            (_, Event::TakenBack) => State::TakenBack,
            (_, Event::Cleared) => State::NotLent,
            _ => return false,
        };
        true
    }

    pub fn state(&self) -> &State<T> {
        &self.state
    }

    pub fn question(&self) -> Option<&Q> {
        self.question.as_ref()
    }

    /// The terms, for as long as the loan gives access.
    pub fn terms(&self) -> Option<&T> {
        if let State::Lent(terms) = &self.state { Some(terms) } else { None }
    }

    /// Whether the thing is being asked for, is lent, or has yet to go back.
    pub fn is_open(&self) -> bool {
        self.question.is_some() || matches!(self.state, State::Lent(_) | State::Owed { .. })
    }
}

fn ended<T: Terms>(terms: &T, since_ms: u64) -> State<T> {
    if T::MOVES_BACK { State::Owed { terms: terms.clone(), since_ms, move_failed: false } } else { State::NotLent }
}

#[cfg(test)]
#[path = "machine_tests.rs"]
mod tests;
