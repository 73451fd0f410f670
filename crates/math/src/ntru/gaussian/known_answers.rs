//! The sampler's arithmetic, bit for bit. Never change an expected value: an authority would then
//! issue a second key for some identity, and the two keys would reveal its secret.
//!
//! Tests of whole keys miss such a change. Their centres are almost never integers, and the last bit
//! of a threshold almost never decides a draw.

use alloc::string::String;

use sha2::{Digest, Sha256};

use super::{Keystream, Sampler, Width, exp_minus, power_of_two, split, threshold};

fn digest(values: impl Iterator<Item = f64>) -> String {
    hex::encode(values.fold(Sha256::new(), |hash, x| hash.chain_update(x.to_le_bytes())).finalize())
}

/// In 0..1.
fn unit(stream: &mut Keystream) -> f64 {
    (stream.word() >> 11) as f64 * power_of_two(-53)
}

fn with_neighbours(x: f64) -> [f64; 3] {
    [x.next_down(), x, x.next_up()]
}

#[test]
fn centres_split_at_the_same_integers() {
    for (centre, integers) in [
        (0.0, [0, 0, 0]),
        (-0.0, [0, 0, 0]),
        (1.0, [0, 0, 1]),
        (2.0, [1, 2, 2]),
        (1001.0, [1000, 1000, 1001]),
        (-1.0, [-2, -2, -2]),
        (-2.0, [-3, -2, -2]),
        (-1000.0, [-1001, -1000, -1000]),
        (0.5, [0, 0, 0]),
        (1.5, [1, 1, 1]),
        (-0.5, [-1, -1, -1]),
        (-1.5, [-2, -2, -2]),
    ] {
        for (centre, expected) in with_neighbours(centre).into_iter().zip(integers) {
            let (integer, fraction) = split(centre);
            assert_eq!(integer, expected, "{centre:?}");
            assert_eq!(fraction.to_bits(), (centre - f64::from(expected)).to_bits(), "{centre:?}");
        }
    }
}

#[test]
fn integer_and_half_centres_give_the_same_samples() {
    let (mut sampler, (width, _)) =
        (Sampler::new(Keystream::new(&[6; 32])), Width::new(0.75, 1.28));
    let centres = [-0.0].into_iter().chain((-8..=8).map(|halves| f64::from(halves) / 2.0));
    let centres = centres.flat_map(with_neighbours).flat_map(|centre| [centre; 100]);
    assert_eq!(
        digest(centres.map(|centre| sampler.sample(centre, width).into())),
        "a0e700a69f5090242413a205bd099678ecdd1ab4381b49c954dc499b5787a571"
    );
}

#[test]
fn the_exponential_gives_the_same_bits() {
    for (x, bits) in [
        // Rounding can leave the sampler's argument just below 0.
        (-1e-17, 0x3ff0_0000_0000_0000),
        (0.0, 0x3ff0_0000_0000_0000),
        (1e-9, 0x3fef_ffff_ff76_8fa1),
        // On each side of ln(2)/2, where the power of two changes.
        (0.34, 0x3fe6_c6d2_8e50_ebb5),
        (0.35, 0x3fe6_8cce_0967_1f71),
        (1.0, 0x3fd7_8b56_362c_ef38),
        (100.0, 0x36ea_8c1f_14e2_af5d),
        (699.0, 0x00e7_8694_fe9f_73cc),
        // A mathematical library gives other bits for these two.
        (0.5, 0x3fe3_68b2_fc6f_960b),
        (10.0, 0x3f07_cd79_b564_7c9a),
    ] {
        assert_eq!(exp_minus(x).to_bits(), bits, "{x:?}");
    }
}

#[test]
fn the_exponential_gives_the_same_bits_over_its_domain() {
    let mut stream = Keystream::new(&[4; 32]);
    let inputs = (0..100_000).map(|index| unit(&mut stream) * 700.0 * power_of_two(-(index % 32)));
    assert_eq!(
        digest(inputs.map(exp_minus)),
        "004267e93f9138cd2e5a52719c63dd1b7766c05e44a896a0b0c4829b890b964b"
    );
}

#[test]
fn every_proposal_has_the_same_threshold() {
    let mut stream = Keystream::new(&[5; 32]);
    let thresholds = (0..1000).flat_map(|_| {
        let (width, _) = Width::new(0.5 + 0.5 * unit(&mut stream), 1.28);
        let fraction = unit(&mut stream);
        (-18..=19).map(move |proposal| threshold(proposal, fraction, width))
    });
    assert_eq!(
        digest(thresholds),
        "540be9e553186fe280255e92842fa6a3707cc374907ad34301e6678b6e71a2b3"
    );
}
