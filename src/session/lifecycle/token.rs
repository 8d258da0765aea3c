//! Request tokens and what may happen to each: the rules alone, with no IO and no clock.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::caller::Principal;
use crate::error::{Code, Error, Result};
use crate::util::sha256_hex;

const MAX_LIFE_MS: u64 = 10 * 60 * 1000;
/// Lets a caller whose clock is a little ahead ask for the whole ten minutes.
const CLOCK_SLACK_MS: u64 = 5000;
const MAX_TOKENS: usize = 4096;

/// `<expiry-unix-ms>:<UUID>`. Whoever has it can get the session's id, so only its hash is kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token {
    pub expiry_ms: u64,
    pub key: String,
}

impl Token {
    /// The same text from another principal is another token.
    pub fn parse(text: &str, principal: &Principal) -> Result<Token> {
        let parts = text.trim().split_once(':');
        let parts = parts.and_then(|(expiry, id)| Some((expiry.parse().ok()?, uuid::Uuid::parse_str(id).ok()?)));
        let (expiry_ms, id) = parts.ok_or_else(|| Code::InvalidToken.because("this is not a request token"))?;
        Ok(Token { expiry_ms, key: sha256_hex(format!("{expiry_ms}:{id}:{principal:?}")) })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Prepared,
    Starting,
    Started,
    Claimed,
    /// Its start failed, or its session is over.
    Ended,
    Cancelled,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Record {
    expiry_ms: u64,
    phase: Phase,
    /// A digest of the first start's parameters.
    parameters: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens(BTreeMap<String, Record>);

impl Tokens {
    pub fn phase(&self, token: &Token) -> Option<Phase> {
        self.0.get(&token.key).map(|record| record.phase)
    }

    pub fn prepare(&mut self, token: &Token, now: u64) -> Result<()> {
        self.check_usable(token, now)?;
        self.record(token, now).map(drop)
    }

    /// Returns whether this is the first start, the only one that may open a window.
    pub fn start(&mut self, token: &Token, parameters: &str, now: u64) -> Result<bool> {
        self.check_usable(token, now)?;
        let record = self.0.get_mut(&token.key).ok_or_else(not_prepared)?;
        if record.parameters.get_or_insert_with(|| parameters.to_owned()) != parameters {
            return Err(Code::TokenConflict.because("this token was used with other parameters"));
        }
        let is_first = record.phase == Phase::Prepared;
        if is_first {
            record.phase = Phase::Starting;
        }
        Ok(is_first)
    }

    pub fn started(&mut self, token: &Token) {
        self.advance(token, &[Phase::Starting], Phase::Started);
    }

    pub fn ended(&mut self, token: &Token) {
        self.advance(token, &[Phase::Starting, Phase::Started, Phase::Claimed], Phase::Ended);
    }

    pub fn claim(&mut self, token: &Token, now: u64) -> Result<()> {
        if self.phase(token) != Some(Phase::Claimed) {
            self.check_usable(token, now)?;
        }
        self.advance(token, &[Phase::Started], Phase::Claimed);
        match self.phase(token).ok_or_else(not_prepared)? {
            Phase::Claimed => Ok(()),
            Phase::Ended => Err(Code::SessionEnded.because("this token's session is over")),
            _ => Err(Code::TokenNotStarted.because("this token has no session yet")),
        }
    }

    /// Also for a token that was never prepared, so that a delayed prepare and start open nothing.
    pub fn cancel(&mut self, token: &Token, now: u64) -> Result<()> {
        self.record(token, now)?.phase = Phase::Cancelled;
        Ok(())
    }

    /// Sessions do not outlive their daemon.
    pub fn after_restart(&mut self) {
        let had_session =
            |record: &&mut Record| matches!(record.phase, Phase::Starting | Phase::Started | Phase::Claimed);
        self.0.values_mut().filter(had_session).for_each(|record| record.phase = Phase::Ended);
    }

    fn check_usable(&self, token: &Token, now: u64) -> Result<()> {
        if self.phase(token) == Some(Phase::Cancelled) {
            return Err(cancelled());
        }
        if token.expiry_ms <= now { Err(expired()) } else { Ok(()) }
    }

    fn record(&mut self, token: &Token, now: u64) -> Result<&mut Record> {
        if token.expiry_ms > now + MAX_LIFE_MS + CLOCK_SLACK_MS {
            return Err(Code::InvalidToken.because("this token expires more than ten minutes from now"));
        }
        // An expired token can start nothing, so only one with a session needs its record.
        let has_session = |record: &Record| matches!(record.phase, Phase::Starting | Phase::Started | Phase::Claimed);
        self.0.retain(|_, record| record.expiry_ms > now || has_session(record));
        if self.0.len() >= MAX_TOKENS && !self.0.contains_key(&token.key) {
            return Err(Code::LimitExceeded.because(format!("{MAX_TOKENS} request tokens are in use")));
        }
        let fresh = Record { expiry_ms: token.expiry_ms, phase: Phase::Prepared, parameters: None };
        Ok(self.0.entry(token.key.clone()).or_insert(fresh))
    }

    fn advance(&mut self, token: &Token, from: &[Phase], to: Phase) {
        if let Some(record) = self.0.get_mut(&token.key).filter(|record| from.contains(&record.phase)) {
            record.phase = to;
        }
    }
}

fn not_prepared() -> Error {
    Code::TokenNotPrepared.because("this token was never prepared")
}

pub fn cancelled() -> Error {
    Code::TokenCancelled.because("this token was cancelled")
}

pub fn expired() -> Error {
    Code::TokenExpired.because("this token has expired")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ID: &str = "67e55044-10b1-426f-9247-bb680e5fe0c8";

    fn parse(text: &str) -> Result<Token> {
        Token::parse(text, &Principal::default())
    }

    #[derive(Debug, Clone)]
    enum Step {
        Prepare,
        Start(bool),
        Started,
        Ended,
        Claim,
        Cancel,
        Restart,
        /// Time passes, and another token's use prunes the records.
        Wait(u64),
    }

    fn any_step() -> impl Strategy<Value = Step> {
        use Step::*;
        let plain = prop::sample::select(vec![Prepare, Prepare, Started, Ended, Claim, Cancel, Restart]);
        prop_oneof![5 => plain, 3 => any::<bool>().prop_map(Start), 1 => (0..700u64).prop_map(Wait)]
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn a_token_opens_at_most_one_window_and_only_when_it_may(steps in prop::collection::vec(any_step(), 0..14)) {
            let token = parse(&format!("1000:{ID}")).unwrap();
            let (mut tokens, mut now) = (Tokens::default(), 0);
            let (mut prepared, mut cancelled, mut first) = (false, false, None);
            for step in steps {
                match step {
                    Step::Prepare => prepared |= tokens.prepare(&token, now).is_ok(),
                    Step::Start(parameters) => {
                        let may = prepared && !cancelled && now < 1000 && first.is_none_or(|first| first == parameters);
                        let outcome = tokens.start(&token, &parameters.to_string(), now).ok();
                        prop_assert_eq!(outcome, may.then_some(first.is_none()));
                        first = first.or(outcome.map(|_| parameters));
                    }
                    Step::Started => tokens.started(&token),
                    Step::Ended => tokens.ended(&token),
                    Step::Claim => prop_assert!(tokens.claim(&token, now).is_err() || (first.is_some() && !cancelled)),
                    Step::Cancel => cancelled = tokens.cancel(&token, now).is_ok(),
                    Step::Restart => {
                        tokens = serde_json::from_str(&serde_json::to_string(&tokens).unwrap()).unwrap();
                        tokens.after_restart();
                    }
                    Step::Wait(ms) => {
                        now += ms;
                        tokens.prepare(&Token { expiry_ms: now + 1, key: "other".into() }, now).unwrap();
                    }
                }
            }
        }
    }

    #[test]
    fn a_token_is_an_expiry_within_ten_minutes_and_a_uuid() {
        for text in ["", "5", ID, &format!("soon:{ID}"), &format!("-5:{ID}"), "5:not-a-uuid"] {
            assert_eq!(parse(text).unwrap_err().code, Code::InvalidToken, "{text}");
        }
        let token = |text: String| parse(&text).unwrap();
        assert_eq!(token(format!("5:{ID}")), token(format!("5:{}", ID.to_uppercase())));
        let prepare = |expiry: u64| Tokens::default().prepare(&token(format!("{expiry}:{ID}")), 10).map_err(|e| e.code);
        assert_eq!([10, 600_010, 700_000].map(prepare), [Err(Code::TokenExpired), Ok(()), Err(Code::InvalidToken)]);
    }
}
