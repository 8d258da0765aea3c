//! One site's loan to one session, as a state machine. It does no IO.

use crate::extension::messages::{Access, Choice};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Loan {
    /// The profile has not been looked at for this site.
    #[default]
    Unknown,
    /// The profile held nothing when a page loaded a resource from the site. A visit looks again.
    Embedded,
    /// The profile held nothing at the session's first visit, so what is there now is the session's own.
    Clean,
    /// The profile holds something, or may, and the person has not answered this session.
    Unlent,
    Lent(Access),
    SignedOut,
    TakenBack,
}

#[derive(Debug, Clone, Copy)]
pub enum Change {
    FoundNothing(Use),
    FoundSomething,
    Answered(Choice),
    Returned,
    TakenBack,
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
    LookUp,
    Ask,
    /// The person is asked again only if the agent says why.
    TakenBack,
    SignedOut,
    Denied,
    Never,
}

impl Loan {
    pub fn after(self, change: Change) -> Loan {
        match (self, change) {
            (Loan::Unknown | Loan::Embedded, Change::FoundNothing(Use::Visit)) => Loan::Clean,
            (Loan::Unknown, Change::FoundNothing(Use::Resource)) => Loan::Embedded,
            (Loan::Unknown | Loan::Embedded | Loan::Clean, Change::FoundSomething) => Loan::Unlent,
            (_, Change::FoundNothing(_) | Change::FoundSomething) => self,
            (_, Change::Answered(Choice::Session)) => Loan::Lent(Access::Full),
            (_, Change::Answered(Choice::Confirm)) => Loan::Lent(Access::Confirm),
            (_, Change::Answered(Choice::Look)) => Loan::Lent(Access::Look),
            (_, Change::Answered(Choice::SignedOut)) => Loan::SignedOut,
            // The settings hold these, so that they end as soon as the person changes them there.
            (_, Change::Answered(Choice::Always | Choice::Never)) => Loan::Unlent,
            (Loan::Lent(_), Change::Returned) => Loan::Unlent,
            // It was held under a remembered answer.
            (Loan::Unlent, Change::Returned) => Loan::Unknown,
            (_, Change::Returned) => self,
            (_, Change::TakenBack) => Loan::TakenBack,
        }
    }

    pub fn verdict(self, rules: Rules, purpose: Use) -> Verdict {
        let remembered = match rules.remembered {
            Some(Choice::Always) => Some(Access::Full),
            Some(Choice::Confirm) => Some(Access::Confirm),
            Some(Choice::Look) => Some(Access::Look),
            _ => None,
        };
        let narrowed = |access: Access| Verdict::Lent(remembered.map_or(access, |most| access.min(most)));
        match (self, rules.remembered) {
            (_, Some(Choice::Never)) => Verdict::Never,
            _ if rules.denied => Verdict::Denied,
            _ if rules.tab_is_lent => narrowed(Access::Full),
            (Loan::SignedOut, _) | (_, Some(Choice::SignedOut)) => Verdict::SignedOut,
            (Loan::TakenBack, _) => Verdict::TakenBack,
            (Loan::Lent(access), _) => narrowed(access),
            _ if remembered.is_some() => narrowed(Access::Full),
            _ if rules.exempt => Verdict::Free,
            (Loan::Clean, _) => Verdict::Free,
            (Loan::Embedded, _) if purpose == Use::Resource => Verdict::Free,
            (Loan::Unknown | Loan::Embedded, _) => Verdict::LookUp,
            (Loan::Unlent, _) => Verdict::Ask,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Change::{Answered, FoundNothing, FoundSomething, Returned, TakenBack};
    use super::*;

    fn visit(changes: &[Change], rules: Rules) -> Verdict {
        changes.iter().copied().fold(Loan::default(), Loan::after).verdict(rules, Use::Visit)
    }

    fn remembering(choice: Choice) -> Rules {
        Rules { remembered: Some(choice), ..Rules::default() }
    }

    #[test]
    fn a_session_goes_through_its_states() {
        for (changes, verdict) in [
            (&[][..], Verdict::LookUp),
            (&[FoundNothing(Use::Visit)], Verdict::Free),
            (&[FoundNothing(Use::Resource)], Verdict::LookUp),
            (&[FoundNothing(Use::Visit), FoundSomething], Verdict::Ask),
            (&[FoundSomething, FoundNothing(Use::Visit)], Verdict::Ask),
            (&[FoundSomething, Answered(Choice::Session), FoundSomething], Verdict::Lent(Access::Full)),
            (&[Answered(Choice::Look)], Verdict::Lent(Access::Look)),
            (&[Answered(Choice::Confirm)], Verdict::Lent(Access::Confirm)),
            (&[Answered(Choice::SignedOut), Returned], Verdict::SignedOut),
            (&[Answered(Choice::Session), Returned], Verdict::Ask),
            (&[Answered(Choice::Session), TakenBack, Returned, FoundNothing(Use::Visit)], Verdict::TakenBack),
            (&[TakenBack, Answered(Choice::Session)], Verdict::Lent(Access::Full)),
        ] {
            assert_eq!(visit(changes, Rules::default()), verdict, "{changes:?}");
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
        assert_eq!(visit(&[FoundSomething], lent), Verdict::Lent(Access::Full));
        assert_eq!(visit(&[FoundSomething], exempt), Verdict::Free);
    }
}
