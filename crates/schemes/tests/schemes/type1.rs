//! The fixed curves, and points of theirs that the schemes must refuse.

use byname_schemes::{
    DynKem, Error, PointError, Public, RandomError, RandomSource,
    boneh_franklin::BonehFranklin,
    hash,
    type1::{FixedCurve, Group, Level, SS512, SS1024, SS1536, SS3840, SS7680},
};

use crate::fixture::{KIM, Seeded, issue};

/// The search's only input: hashes of a counter, in place of randomness.
struct SearchSeed {
    level: Level,
    counter: u64,
}

impl RandomSource for SearchSeed {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        for block in bytes.chunks_mut(32) {
            let fields = [self.level.field_bits() as u64, self.counter].map(u64::to_be_bytes);
            let digest = hash("byname/v1/curve", &[&fields[0], &fields[1]]);
            block.copy_from_slice(&digest[..block.len()]);
            self.counter += 1;
        }
        Ok(())
    }
}

/// The curve that the search finds at a level, as the text that is stored.
fn search(level: Level) -> String {
    let group = Group::generate_vartime(level, &mut SearchSeed { level, counter: 0 }).unwrap();
    let curve = &group.curve;
    let [x, y] = curve.coordinates(group.generator().point());
    let numbers = [&curve.field().modulus(), &curve.order(), &curve.sqrt_3(), &x, &y];
    let line = |(name, number)| format!("{name} = {}\n", hex::encode(number));
    ["p", "q", "sqrt3", "x", "y"].into_iter().zip(numbers).map(line).collect()
}

#[test]
fn the_search_finds_the_stored_curves() {
    check_search(&[&SS512, &SS1024, &SS1536]);
}

#[test]
fn slow_the_search_finds_the_longest_curves() {
    check_search(&[&SS3840, &SS7680]);
}

fn check_search(curves: &[&FixedCurve]) {
    for fixed in curves {
        assert_eq!(search(fixed.level), fixed.text);
        assert_eq!(fixed.curve().field().bits(), fixed.level.field_bits());
        assert_eq!(8 * fixed.curve().order().len(), fixed.level.order_bits());
    }
}

/// The points of order 2, 3 and 6, which have y = 0, 1 and 3, and `point` plus each.
fn outside_the_subgroup(point: &[u8]) -> Vec<Vec<u8>> {
    let curve = SS512.curve();
    let point = curve.decompress(point).unwrap();
    let small = [0, 1, 3].map(|y| curve.lift(&[y]));
    let sums = small.each_ref().map(|small| curve.add(&point, small).unwrap());
    small.iter().chain(&sums).map(|point| curve.compress(point).to_vec()).collect()
}

#[test]
fn public_keys_and_identity_keys_must_lie_in_the_subgroup() {
    let scheme = BonehFranklin(&SS512);
    let (master, key) = issue(&scheme, 1);
    let refusal = Some(PointError::NotInSubgroup.into());
    for (public, key) in outside_the_subgroup(&master.public).iter().zip(outside_the_subgroup(&key))
    {
        assert_eq!(scheme.encapsulator(public).err(), refusal);
        assert_eq!(scheme.decapsulator(&master.public, &key).err(), refusal);
    }
    assert_eq!(scheme.encapsulator(&[0xff; 64]).err(), Some(PointError::Encoding.into()));
}

#[test]
fn a_u_outside_the_subgroup_opens_nothing() {
    let (scheme, mut ciphertext) = (BonehFranklin(&SS512), [0; 96]);
    let (master, key) = issue(&scheme, 1);
    scheme
        .encapsulate(Public::of(&master.public), &KIM, &mut Seeded::new(0), &mut ciphertext)
        .unwrap();
    for u in outside_the_subgroup(&ciphertext[..64]) {
        let changed = [&u, &ciphertext[64..]].concat();
        assert_eq!(
            scheme.decapsulate(Public::of(&master.public), &key, &KIM, &changed),
            Err(Error::Rejected)
        );
    }
}
