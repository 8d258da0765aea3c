//! Whether a session may use a site: from its loan, from what the profile holds, and from the person's settings.

use futures_util::future::{BoxFuture, Shared};

use super::machine::{Event, Loan, State, Terms};
use crate::error::Result;
use crate::extension::messages::{Access, Choice};

/// The outcome of an open question. Whoever needs one of its sites meanwhile waits for the same answer.
pub type Outcome = Shared<BoxFuture<'static, Result<()>>>;

impl Terms for Access {
    const MOVES_BACK: bool = false;

    fn until_ms(&self) -> Option<u64> {
        None
    }
}

#[derive(Clone, Default)]
pub struct SiteLoan {
    pub found: Found,
    pub loan: Loan<Access, Outcome>,
}

/// What the person's profile holds of a site, which decides whether it needs a loan at all.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Found {
    #[default]
    NotSearched,
    /// It held nothing when a page loaded a resource from the site. A visit searches again.
    NoCookies,
    /// It held nothing at the session's first visit, so what is there now is the session's own.
    Nothing,
    /// It holds something, or may.
    Something,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// A tab or a frame shows one of the site's pages.
    Visit,
    /// A page loads an image, a script or the like from it.
    Resource,
}

/// What bears on the site from outside the session's own loan.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rules {
    /// A Deny is running.
    pub denied: bool,
    pub remembered: Option<Choice>,
    /// The tab in question was lent while it was on this site.
    pub tab_is_lent: bool,
    /// Sites like this one are not asked about.
    pub exempt: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It needs no loan.
    Free,
    Lent(Access),
    /// The profile has to be searched first.
    LookUp,
    Ask,
    /// The person is asked again only if the agent says why.
    TakenBack,
    SignedOut,
    Denied,
    Never,
}

impl SiteLoan {
    pub fn note_found(&mut self, found: Found) {
        self.found = match (self.found, found) {
            (Found::Something, _) | (Found::Nothing, Found::NoCookies) => self.found,
            _ => found,
        };
    }

    pub fn answer(&mut self, choice: Choice) {
        self.found = Found::Something;
        self.loan.apply(match choice {
            Choice::Session => Event::Granted(Access::Full),
            Choice::Confirm => Event::Granted(Access::Confirm),
            Choice::Look => Event::Granted(Access::Look),
            Choice::SignedOut => Event::Withheld,
            // The settings hold these, so that they end as soon as the person changes them there.
            Choice::Always | Choice::Never => Event::Cleared,
        });
    }

    pub fn give_back(&mut self, at_ms: u64) {
        if !self.loan.apply(Event::Returned { at_ms }) && *self.loan.state() == State::NotLent {
            // It was used under a remembered answer. It leaves the session's list until the next visit.
            self.found = Found::NotSearched;
        }
    }

    pub fn take_back(&mut self) {
        self.found = Found::Something;
        self.loan.apply(Event::TakenBack);
    }

    pub fn verdict(&self, rules: Rules, purpose: Use) -> Verdict {
        let remembered = match rules.remembered {
            Some(Choice::Always) => Some(Access::Full),
            Some(Choice::Confirm) => Some(Access::Confirm),
            Some(Choice::Look) => Some(Access::Look),
            _ => None,
        };
        let narrowed = |access: Access| Verdict::Lent(remembered.map_or(access, |most| access.min(most)));
        match (self.loan.state(), rules.remembered) {
            (_, Some(Choice::Never)) => Verdict::Never,
            _ if rules.denied => Verdict::Denied,
            _ if rules.tab_is_lent => narrowed(Access::Full),
            (State::Withheld, _) | (_, Some(Choice::SignedOut)) => Verdict::SignedOut,
            (State::TakenBack, _) => Verdict::TakenBack,
            (State::Lent(access), _) => narrowed(*access),
            _ if remembered.is_some() => narrowed(Access::Full),
            _ if rules.exempt => Verdict::Free,
            _ => match (self.found, purpose) {
                (Found::Nothing, _) | (Found::NoCookies, Use::Resource) => Verdict::Free,
                (Found::NotSearched | Found::NoCookies, _) => Verdict::LookUp,
                (Found::Something, _) => Verdict::Ask,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use self::Step::*;
    use super::*;

    #[derive(Debug, Clone, Copy)]
    enum Step {
        Saw(Found),
        Answered(Choice),
        Returned,
        TakenBack,
    }

    fn visit(steps: &[Step], rules: Rules) -> Verdict {
        let mut site = SiteLoan::default();
        site.loan.apply(Event::Asked(std::future::pending().boxed().shared()));
        for step in steps {
            match *step {
                Saw(found) => site.note_found(found),
                Answered(choice) => site.answer(choice),
                Returned => site.give_back(0),
                TakenBack => site.take_back(),
            }
        }
        site.verdict(rules, Use::Visit)
    }

    fn remembering(choice: Choice) -> Rules {
        Rules { remembered: Some(choice), ..Rules::default() }
    }

    #[test]
    fn a_session_goes_through_its_states() {
        for (steps, verdict) in [
            (&[][..], Verdict::LookUp),
            (&[Saw(Found::Nothing)], Verdict::Free),
            (&[Saw(Found::NoCookies)], Verdict::LookUp),
            (&[Saw(Found::Nothing), Saw(Found::Something)], Verdict::Ask),
            (&[Saw(Found::Something), Saw(Found::Nothing)], Verdict::Ask),
            (&[Saw(Found::Something), Answered(Choice::Session), Saw(Found::Something)], Verdict::Lent(Access::Full)),
            (&[Answered(Choice::Look)], Verdict::Lent(Access::Look)),
            (&[Answered(Choice::Confirm)], Verdict::Lent(Access::Confirm)),
            (&[Answered(Choice::SignedOut), Returned], Verdict::SignedOut),
            (&[Answered(Choice::Session), Returned], Verdict::Ask),
            (&[Answered(Choice::Session), TakenBack, Returned, Saw(Found::Nothing)], Verdict::TakenBack),
            (&[TakenBack, Answered(Choice::Session)], Verdict::Lent(Access::Full)),
        ] {
            assert_eq!(visit(steps, Rules::default()), verdict, "{steps:?}");
        }
    }

    #[test]
    fn a_remembered_answer_lasts_as_long_as_the_setting() {
        assert_eq!(visit(&[], remembering(Choice::Always)), Verdict::Lent(Access::Full));
        assert_eq!(visit(&[Answered(Choice::Always)], Rules::default()), Verdict::Ask);
        assert_eq!(visit(&[TakenBack], remembering(Choice::Always)), Verdict::TakenBack);
    }

    #[test]
    fn the_stricter_answer_holds() {
        assert_eq!(visit(&[Answered(Choice::Session)], remembering(Choice::Look)), Verdict::Lent(Access::Look));
        assert_eq!(visit(&[Answered(Choice::Look)], remembering(Choice::Always)), Verdict::Lent(Access::Look));
        assert_eq!(visit(&[Answered(Choice::Session)], remembering(Choice::SignedOut)), Verdict::SignedOut);
        let open = Rules { tab_is_lent: true, exempt: true, ..remembering(Choice::Always) };
        assert_eq!(visit(&[Answered(Choice::Session)], Rules { denied: true, ..open }), Verdict::Denied);
        assert_eq!(visit(&[], Rules { remembered: Some(Choice::Never), ..open }), Verdict::Never);
    }

    #[test]
    fn a_lent_tab_and_an_exempt_site_need_no_question() {
        let (lent, exempt) =
            (Rules { tab_is_lent: true, ..Rules::default() }, Rules { exempt: true, ..Rules::default() });
        assert_eq!(visit(&[Saw(Found::Something)], lent), Verdict::Lent(Access::Full));
        assert_eq!(visit(&[Saw(Found::Something)], exempt), Verdict::Free);
    }
}
