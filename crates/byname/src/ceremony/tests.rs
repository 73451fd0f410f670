//! Holders who cheat. They need a holder's own keys, so these tests are inside the module.

use std::{string::ToString, vec::Vec};

use byname_schemes::dkg;
use byname_test_support::Seeded;
use proptest::prelude::*;

use super::{Ceremony, Holder, Message, Step, Terms, Verdict, dealing};
use crate::{OsRandom, Result, split::Share};

/// Holders who have compared their roster, and their honest dealings.
fn dealt(mut holders: Vec<Ceremony>, old: &[Share]) -> (Vec<Ceremony>, Vec<Message>) {
    let hellos: Vec<_> = holders.iter().map(|it| it.hello().clone()).collect();
    let deal = |(place, holder): (usize, &mut Ceremony)| {
        let code = holder.set_roster(&hellos).unwrap();
        holder.deal(&code, old.get(place), &mut OsRandom).unwrap()
    };
    let dealings = holders.iter_mut().enumerate().filter_map(deal).collect();
    (holders, dealings)
}

fn two_of_three() -> (Vec<Ceremony>, Vec<Message>) {
    let join = |number| Ceremony::join(&Terms::new(2, 3).unwrap(), number, &mut OsRandom).unwrap();
    dealt((1..=3).map(join).collect(), &[])
}

fn answer(holder: &mut Ceremony, dealings: &[Message]) -> Message {
    let verdict = holder.check(dealings).unwrap();
    // Each step survives a restart.
    *holder = Ceremony::parse(&*holder.serialize()).unwrap();
    match verdict {
        Verdict::Confirmed { confirmation, .. } => confirmation.unwrap(),
        Verdict::Complaint { complaint, .. } => complaint,
    }
}

fn finished((mut holders, dealings): (Vec<Ceremony>, Vec<Message>)) -> Vec<Share> {
    let confirmations: Vec<_> = holders.iter_mut().map(|it| answer(it, &dealings)).collect();
    holders.iter().map(|it| it.finish(&confirmations).unwrap().1.unwrap()).collect()
}

/// A dealing that `cheat` signs, of polynomials with so many coefficients.
fn forged(cheat: &Ceremony, threshold: u8, change: impl FnOnce(&mut [dkg::Dealing; 2])) -> Message {
    let (roster, own) = (cheat.roster.as_ref().unwrap(), cheat.hello().sender());
    let deal =
        |kind| dkg::deal(None, [threshold, 3], &dealing::context(roster, own, kind), &mut OsRandom);
    let mut dealt = [0, 1].map(|kind| deal(kind).unwrap());
    change(&mut dealt);
    cheat.sign(roster, Step::Dealing, &dealing::encode(roster, own, &dealt, &mut OsRandom).unwrap())
}

#[track_caller]
fn assert_blames<T>(outcome: Result<T>, cause: &str) {
    let said = outcome.map(drop).unwrap_err().to_string();
    assert!(said.contains(cause), "{said}");
}

#[test]
fn a_wrong_share_is_proved_to_all() {
    for kind in 0..2 {
        let (mut holders, mut dealings) = two_of_three();
        dealings[2] = forged(&holders[2], 2, |dealt| dealt[kind].shares.swap(0, 2));
        let answers = [0, 1].map(|place| answer(&mut holders[place], &dealings));
        assert_eq!(answers.each_ref().map(Message::step), [Step::Complaint, Step::Confirmation]);
        assert_blames(
            holders[0].finish(&answers[1..]),
            "holder 3 has cheated: it sent you a wrong share",
        );
        assert_blames(
            holders[1].finish(&answers),
            "holder 3 has cheated: it sent holder 1 a wrong share",
        );
    }
}

#[test]
fn a_false_complaint_does_not_blame_the_dealer() {
    let (mut holders, dealings) = two_of_three();
    answer(&mut holders[1], &dealings);
    let (liar, roster) = (&holders[0], holders[0].roster.as_ref().unwrap());
    let dealing = dealing::Dealing::check(roster, None, &dealings[2]).unwrap();
    let key = dealing.key_for(roster, 1, &liar.transport_key).unwrap();
    for (key, cause) in
        [(*key, "holder 1 has cheated: it complains"), ([0; 32], "one of the two has cheated")]
    {
        let body = [&dealings[2].sender().to_bytes()[..], &dealings[2].receipt(), &key].concat();
        assert_blames(holders[1].finish(&[liar.sign(roster, Step::Complaint, &body)]), cause);
    }
}

#[test]
fn two_different_dealings_are_caught_by_the_confirmations() {
    let (mut holders, mut dealings) = two_of_three();
    let first = answer(&mut holders[0], &dealings);
    dealings[2] = forged(&holders[2], 2, |_| ());
    let answers = [first, answer(&mut holders[1], &dealings)];
    let cause = "holder 3 has cheated: it signed two different dealings";
    assert_blames(holders[0].finish(&answers), cause);
    assert_blames(holders[1].finish(&answers), cause);
    assert_blames(holders[0].check(&dealings), cause);
}

#[test]
fn nobody_can_take_a_confirmation_back_from_only_some() {
    let (mut holders, dealings) = two_of_three();
    let right: Vec<_> = holders.iter_mut().map(|it| answer(it, &dealings)).collect();
    let sign = |step| holders[2].sign(holders[2].roster.as_ref().unwrap(), step, b"no");
    let contrary = [sign(Step::Complaint), sign(Step::Confirmation)];
    assert_blames(holders[1].finish(&[&contrary, &right[..2]].concat()), "holder 3 has cheated");
    assert!(holders[1].finish(&[&contrary, &right[..]].concat()).is_ok());
}

#[test]
fn a_dealing_that_is_wrong_for_all_is_refused_at_once() {
    let ((mut holders, dealings), (_, others)) = (two_of_three(), two_of_three());
    let copy =
        |body: &[u8]| holders[2].sign(holders[2].roster.as_ref().unwrap(), Step::Dealing, body);
    let mut changed = dealings[2].clone();
    *changed.body.last_mut().unwrap() ^= 1;
    for (dealing, cause) in [
        (
            forged(&holders[2], 3, |_| ()),
            "holder 3 has cheated: its polynomial does not have exactly 2",
        ),
        (
            forged(&holders[2], 2, |it| it[0].commitments[100] ^= 1),
            "holder 3 has cheated: a commitment is invalid",
        ),
        (forged(&holders[2], 2, |it| it.swap(0, 1)), "holder 3 has cheated: its proof"),
        (copy(&dealings[1].body), "holder 3 has cheated: its proof"),
        (copy(&others[2].body), "holder 3 has cheated: its proof"),
        (
            copy(&dealings[2].body[..dealings[2].body.len() - 1]),
            "holder 3 has cheated: its dealing is malformed",
        ),
        (others[2].clone(), "the dealing of holder 3 is of another ceremony"),
        (changed, "the dealing of holder 3 is not signed by that holder"),
    ] {
        assert_blames(holders[0].check(&[dealings[1].clone(), dealing]), cause);
    }
    // None of that has spoilt the state.
    finished((holders, dealings));
}

#[test]
fn a_swapped_hello_changes_the_code() {
    let join = |number| Ceremony::join(&Terms::new(2, 2).unwrap(), number, &mut OsRandom).unwrap();
    let [mut first, mut second, impostor] = [1, 2, 2].map(join);
    let heard = second.set_roster(&[first.hello().clone()]).unwrap();
    first.set_roster(&[impostor.hello().clone()]).unwrap();
    assert_blames(first.deal(&heard, None, &mut OsRandom), "this is not the code of your roster");
    assert_blames(
        first.set_roster(&[second.hello().clone(), impostor.hello().clone()]),
        "two different hellos",
    );

    assert_eq!(first.set_roster(&[second.hello().clone()]).unwrap(), heard);
    first.deal(&heard, None, &mut OsRandom).unwrap();
    assert_blames(
        first.set_roster(&[impostor.hello().clone()]),
        "differ from the roster that was compared",
    );
}

#[test]
fn a_resharing_takes_only_the_old_shares() {
    let old = finished(two_of_three());
    let join = |share: &Share| {
        let holder = Holder { number: Some(share.number()), old_number: Some(share.number()) };
        Ceremony::join_resharing(
            &Terms::new(2, 3).unwrap(),
            share.public_params(),
            holder,
            &mut OsRandom,
        )
        .unwrap()
    };
    let (mut holders, dealings) = dealt(old.iter().map(join).collect(), &old);
    let wrong = [dealings[1].clone(), forged(&holders[2], 2, |_| ())];
    assert_blames(
        holders[0].check(&wrong),
        "holder 3 (old share 3) has cheated: what it dealt is not its old share",
    );

    let new = finished((holders, dealings));
    let secret = |shares: &[Share]| crate::split::restore(shares).unwrap().serialize();
    assert_eq!(secret(&new[1..]), secret(&old[..2]));
    assert_blames(join(&new[0]).set_roster(&[join(&old[1]).hello().clone()]), "of another dealing");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(300)
    })]

    #[test]
    fn no_changed_hello_enters_a_roster(place: prop::sample::Index, change in 1..=255_u8) {
        let terms = Terms::new(2, 2).unwrap().name("spring");
        let [mut first, second] = [1, 2].map(|it| Ceremony::join(&terms, it, &mut Seeded::new(it)).unwrap());
        let mut bytes = second.hello().to_bytes();
        *place.get_mut(&mut bytes) ^= change;
        prop_assert!(Message::from_bytes(&bytes).and_then(|it| first.set_roster(&[it])).is_err());
    }
}
