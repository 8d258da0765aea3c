use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Event::*;
use super::{Event, Loan, State, Terms};

/// Terms that run out at this time.
#[derive(Debug, Clone, PartialEq)]
struct Until<const MOVES_BACK: bool>(u64);
type Tab = Until<true>;
type Site = Until<false>;

impl<const MOVES_BACK: bool> Terms for Until<MOVES_BACK> {
    const MOVES_BACK: bool = MOVES_BACK;

    fn until_ms(&self) -> Option<u64> {
        Some(self.0)
    }
}

/// The state of a loan that was granted until 10, after these events.
fn lent_and_then<const M: bool>(events: &[Event<Until<M>>]) -> State<Until<M>> {
    let mut loan = Loan::default();
    [Asked(()), Granted(Until(10)), QuestionClosed]
        .iter()
        .chain(events)
        .for_each(|event| _ = loan.apply(event.clone()));
    loan.state
}

fn owed(until: u64, since_ms: u64, move_failed: bool) -> State<Tab> {
    State::Owed { terms: Until(until), since_ms, move_failed }
}

#[test]
fn a_tab_is_owed_until_it_has_moved_back() {
    assert_eq!(lent_and_then(&[Returned { at_ms: 3 }]), owed(10, 3, false));
    assert_eq!(lent_and_then(&[Returned { at_ms: 3 }, Returned { at_ms: 4 }, MoveFailed, Cleared]), owed(10, 3, true));
    assert_eq!(lent_and_then(&[Returned { at_ms: 3 }, MoveFailed, MovedBack]), State::<Tab>::NotLent);
}

#[test]
fn a_site_has_nothing_to_move_back() {
    assert_eq!(lent_and_then(&[Returned { at_ms: 3 }]), State::<Site>::NotLent);
}

#[test]
fn the_end_of_an_old_lease_does_not_end_a_renewed_one() {
    assert_eq!(lent_and_then(&[Renewed(Until(20)), Expired { at_ms: 10 }]), State::<Tab>::Lent(Until(20)));
    assert_eq!(lent_and_then(&[Renewed(Until(20)), Expired { at_ms: 20 }]), owed(20, 20, false));
}

#[test]
fn a_renewal_that_comes_too_late_lends_nothing() {
    assert_eq!(lent_and_then(&[Expired { at_ms: 10 }, Renewed(Until(20))]), owed(10, 10, false));
    assert_eq!(lent_and_then(&[TakenBack, Renewed(Until(20))]), State::<Tab>::TakenBack);
}

#[test]
fn what_was_taken_back_stays_so_until_the_person_grants_it_again() {
    assert_eq!(lent_and_then(&[TakenBack, Returned { at_ms: 3 }, Asked(()), QuestionClosed]), State::<Site>::TakenBack);
    assert_eq!(lent_and_then(&[TakenBack, Asked(()), Granted(Until(20))]), State::<Site>::Lent(Until(20)));
}

#[test]
fn one_question_is_open_at_a_time() {
    let mut loan = Loan::<Site, &str>::default();
    assert!(loan.apply(Asked("first")) && !loan.apply(Asked("second")));
    assert_eq!(loan.question(), Some(&"first"));
}

fn any_events<const M: bool>() -> impl Strategy<Value = Vec<Event<Until<M>>>> {
    let plain = vec![Asked(()), QuestionClosed, Withheld, TakenBack, MoveFailed, MovedBack, Cleared];
    let timed = (0..8u64).prop_flat_map(|at_ms| {
        prop::sample::select(vec![Granted(Until(at_ms)), Renewed(Until(at_ms)), Returned { at_ms }, Expired { at_ms }])
    });
    prop::collection::vec(prop_oneof![prop::sample::select(plain), timed], 0..60)
}

fn check_each_step<T: Terms + PartialEq + Debug>(events: Vec<Event<T>>) {
    let mut loan = Loan::default();
    for event in events {
        let before = loan.clone();
        let accepted = loan.apply(event.clone());
        assert!(accepted || loan == before, "a refused event changes nothing");
        if before.terms().is_none() && loan.terms().is_some() {
            assert!(matches!(event, Granted(_)) && before.question().is_some(), "access needs the person's answer");
        }
        match event {
            Returned { .. } | TakenBack | Withheld | Cleared => assert_eq!(loan.terms(), None),
            Expired { at_ms } => assert_eq!(loan.terms(), before.terms().filter(|it| it.until_ms() > Some(at_ms))),
            Asked(()) | QuestionClosed => assert_eq!(loan.state, before.state),
            _ => {}
        }
        let owed = |loan: &Loan<T>| match &loan.state {
            State::Owed { terms, .. } => Some(terms.clone()),
            _ => None,
        };
        let expected = match event {
            MovedBack => None,
            Returned { .. } | Expired { .. } if accepted && T::MOVES_BACK => before.terms().cloned(),
            _ => owed(&before),
        };
        assert_eq!(owed(&loan), expected, "a tab is owed from the end of its loan until it has moved back");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(16), ..ProptestConfig::default() })]

    #[test]
    fn any_order_of_events_keeps_the_promises(tab in any_events::<true>(), site in any_events::<false>()) {
        check_each_step(tab);
        check_each_step(site);
    }
}
