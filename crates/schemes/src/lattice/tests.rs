//! What only the inside shows. These also run in WebAssembly, and on the portable back end.

#![allow(clippy::cast_precision_loss)]

use alloc::{format, vec, vec::Vec};
use core::cell::Cell;

use byname_math::Keystream;

use super::{
    Dlp, LATTICE_1024, LATTICE_2048, LEGACY_512, LEGACY_1024, PIECE, Sink,
    master::{Master, twice},
    noise::Noise,
    values::{Piece, Values},
};
use crate::{Binding, Digest, Error, Kem, RandomError, RandomSource, Scheme, hash};

const STORED_SECRET: &[u8] = include_bytes!("../../tests/vectors/lattice-2048.secret");

impl RandomSource for Keystream {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        Keystream::fill(self, bytes);
        Ok(())
    }
}

fn binding(identity: &str) -> Binding<'_> {
    Binding { scheme: "lattice", authority: &[1; 32], identity: identity.as_bytes() }
}

/// If this fails, authorities that exist would issue second keys, which reveal their secret. Never
/// store another digest.
#[test]
fn a_stored_master_key_gives_the_same_thousand_keys_by_the_same_centres() {
    let master = Master::load(&LATTICE_2048, STORED_SECRET).unwrap();
    let digest = (0..1000).fold(Digest::default(), |so_far, number| {
        hash("test", &[&*so_far, &*master.digest(&binding(&format!("user{number}"))).unwrap()])
    });
    assert_eq!(
        hex::encode(*digest),
        "17a843fea1e4427a05b471549a84741a8812e499a0960292e61e1039aa725ae6"
    );
}

#[test]
fn a_fault_in_either_run_withholds_the_key() {
    let key = vec![7; LATTICE_2048.sizes().key];
    let extract = |faulty_run: Option<u32>, place: usize| {
        let run = Cell::new(0);
        twice(&|| {
            let mut key = key.clone();
            key[place] ^= u8::from(Some(run.replace(run.get() + 1)) == faulty_run);
            Ok(key.into())
        })
    };
    assert_eq!(*extract(None, 0).unwrap(), key);
    for place in [0, key.len() - 1] {
        assert_eq!(extract(Some(0), place).err(), Some(Error::Fault));
        assert_eq!(extract(Some(1), place).err(), Some(Error::Fault));
    }
}

#[test]
fn noise_has_its_distribution() {
    for (noise, weights) in [
        (Noise::BINOMIAL_1, &[1, 2, 1][..]),
        (Noise::BINOMIAL_3, &[1, 6, 15, 20, 15, 6, 1]),
        (Noise::TERNARY, &[1, 1, 1]),
    ] {
        let mut samples = vec![0; 1 << 20];
        noise.fill(&mut Keystream::new(&[5; 32]), &mut samples);
        // Neighbours share a word of the stream, so they are counted in pairs.
        let mut counts = vec![0u32; weights.len().pow(2)];
        let class = |value: i32| (weights.len() / 2).checked_add_signed(value as isize).unwrap();
        samples
            .chunks(2)
            .for_each(|pair| counts[class(pair[0]) * weights.len() + class(pair[1])] += 1);
        for (index, count) in counts.into_iter().enumerate() {
            let weight = weights[index / weights.len()] * weights[index % weights.len()];
            let expected = f64::from(1 << 19) * f64::from(weight)
                / f64::from(weights.iter().sum::<i32>().pow(2));
            assert!((f64::from(count) - expected).powi(2) < 20.0 * expected);
        }
    }
}

#[test]
fn compression_rounds_every_coefficient_as_a_division_would() {
    for scheme in [LATTICE_2048, LATTICE_1024] {
        let (q, d) = (scheme.ring.q(), scheme.v.bits());
        for first in (0..q).step_by(PIECE) {
            let mut block =
                core::array::from_fn(|index| (first + i32::try_from(index).unwrap()) % q);
            let expected = block.map(|v| (((v << d) + q / 2) / q) % (1 << d));
            scheme.compress(&mut block);
            assert_eq!(block, expected);
        }
    }
}

/// The mean square and the kurtosis of w, for a message of zeros.
fn measured_noise(scheme: &Dlp) -> (f64, f64) {
    let keys = scheme.setup(&mut Keystream::new(&[6; 32])).unwrap();
    let extract = scheme.issuer(&keys.secret, &keys.public).unwrap();
    let mut squares = Vec::new();
    for number in 0..400 {
        let name = format!("user{number}");
        let (to, mut ciphertext) = (binding(&name), vec![0; scheme.sizes().output]);
        let mut t = vec![0; scheme.prepared_len()];
        scheme.write_prepared(&to, &mut t).unwrap();
        let (values, coins) = ([&keys.public[..], &t].map(Values::Packed), to.hash("coins", &[]));
        scheme.encrypt(values, &[0; 32], &coins, Sink::Write(&mut ciphertext)).unwrap();
        let (key, ring) = (extract(&to).unwrap(), scheme.ring);
        let mut take = |_, [v, product]: [&Piece; 2]| {
            let w = v.iter().zip(product).map(|(v, p)| ring.centered(ring.lifted(v - p)));
            squares.extend(w.map(|w| f64::from(w).powi(2)));
        };
        scheme.unmask(Values::Packed(&key), &ciphertext, &mut take).unwrap();
    }
    let mean =
        |power| squares.iter().map(|square| square.powi(power)).sum::<f64>() / squares.len() as f64;
    (mean(1), mean(2) / mean(1).powi(2))
}

/// w is r·s₁ − e₁·s₂ + e₂, which is nearly Gaussian, plus the uniform error of v's rounding.
#[test]
fn decryption_noise_matches_the_model() {
    for (scheme, sigma, variance) in [
        (LATTICE_2048, 4442.9, 0.5),
        (LATTICE_1024, 4397.3, 1.5),
        (LEGACY_512, 6163.2, 2.0 / 3.0),
        (LEGACY_1024, 17_606.4, 2.0 / 3.0),
    ] {
        let step = f64::from(scheme.ring.q() >> scheme.v.bits());
        let rounding = step * step / 12.0;
        let expected = (2.0 * scheme.ring.n() as f64 * sigma * sigma + 1.0) * variance + rounding;
        let expected_kurtosis = 3.0 - 1.2 * (rounding / expected).powi(2);
        let (measured, kurtosis) = measured_noise(&scheme);
        assert!((measured / expected - 1.0).abs() < 0.015, "{measured}, not {expected}");
        assert!((kurtosis - expected_kurtosis).abs() < 0.06, "{kurtosis}, not {expected_kurtosis}");
    }
}
