//! The models behind the table in docs/post-quantum.md, and the figures that they give.

use std::f64::consts::{E, LN_2, PI};

use byname_math::Keystream;
use byname_schemes::lattice::{Dlp, LATTICE_1024, LATTICE_2048, LEGACY_512, LEGACY_1024};

/// The numbers of one of the product's parameter sets.
#[derive(Clone, Copy)]
struct Set {
    n: u32,
    q: f64,
    /// Of a coefficient of r, e₁ or e₂.
    variance: f64,
    /// Of a coefficient of an identity's key.
    key_variance: f64,
    copies: u32,
    v_bits: i32,
}

impl Set {
    fn of(scheme: &Dlp) -> Self {
        let mut noise = vec![0; 1 << 20];
        scheme.noise.fill(&mut Keystream::new(&[0; 32]), &mut noise);
        let measured = f64::from(noise.iter().map(|e| e * e).sum::<i32>()) / f64::from(1 << 20);
        // A binomial or a ternary distribution has a variance in sixths.
        let variance = (6.0 * measured).round() / 6.0;
        assert!((measured - variance).abs() < 0.01, "the noise has a variance of {measured}");
        Self {
            n: scheme.ring.n().try_into().unwrap(),
            q: scheme.ring.q().into(),
            variance,
            key_variance: scheme.lattice().variance(),
            copies: scheme.repeats.try_into().unwrap(),
            v_bits: scheme.v.bits().try_into().unwrap(),
        }
    }
}

fn smallest_block(succeeds: impl Fn(f64) -> bool) -> u32 {
    (50..4000).find(|&size| succeeds(size.into())).unwrap()
}

/// The primal attack on LWE (Alkim, Ducas, Pöppelmann and Schwabe, "Post-quantum key exchange: a new
/// hope", §6.3), with the best number of samples.
fn primal(n: u32, q: f64, variance: f64, samples: u32) -> u32 {
    smallest_block(|b| {
        let log_delta = ((PI * b).ln() / b + (b / (2.0 * PI * E)).ln()) / (2.0 * (b - 1.0));
        (1..=samples).map(|m| (f64::from(m), f64::from(m + n))).any(|(m, d)| {
            (variance * b).ln() / 2.0 <= (2.0 * b - d - 1.0) * log_delta + m / d * q.ln()
        })
    })
}

/// How far BKZ leaves the first vector of an NTRU lattice above √q, as in Falcon's specification.
fn approximation_factor(n: u32, b: f64) -> f64 {
    (b / (2.0 * PI * E)).powf(f64::from(n) / b)
}

fn key_recovery(n: u32) -> u32 {
    let deviation_over_root_q = 1.17 / f64::from(2 * n).sqrt();
    smallest_block(|b| {
        (0.75 * b).sqrt() * deviation_over_root_q <= b / (2.0 * PI * E) / approximation_factor(n, b)
    })
}

fn forgery(n: u32, q: f64, length: f64) -> u32 {
    smallest_block(|b| approximation_factor(n, b) * q.sqrt() <= length)
}

impl Set {
    /// The cheapest forgery is a key just short enough to get one bit in 256 wrong.
    fn block_sizes(self) -> [u32; 3] {
        let Self { n, q, variance, copies, .. } = self;
        let longest_useful_key = q / 4.0 * (f64::from(copies) / variance).sqrt() / 2.9;
        [primal(n, q, variance, 2 * n), key_recovery(n), forgery(n, q, longest_useful_key)]
    }

    /// A bit is wrong only if its copies' noise, added with some signs, reaches q/4 for each. That sum
    /// is a product of the key with c(x) = Σ ±x^(j·n/copies), so Chernoff's bound, averaged over
    /// Gaussian keys, has a factor (1 − t²·σ²·variance·|c(ζ)|²)^(−1/2) for each root ζ and each half of
    /// the key.
    fn log2_failure(self) -> f64 {
        let (n, copies) = (f64::from(self.n), f64::from(self.copies));
        let spread = self.key_variance * self.variance;
        let rounding = self.q / 2f64.powi(self.v_bits + 1) + 1.0;

        let log_bound = |signs: u32, t: f64| {
            let of_key = (0..self.copies).map(|root| {
                let (re, im) = (0..self.copies).fold((0.0, 0.0), |(re, im), j| {
                    let half_turns =
                        f64::from(j * (2 * root + 1)) / copies + f64::from(signs >> j & 1);
                    (re + (PI * half_turns).cos(), im + (PI * half_turns).sin())
                });
                -n / copies * (1.0 - t * t * spread * (re * re + im * im)).max(0.0).ln()
            });
            let of_rounding = ((t * rounding).sinh() / (t * rounding)).ln();
            of_key.sum::<f64>()
                + copies * (of_rounding + t * t * self.variance / 2.0 - t * (self.q / 4.0 - 1.0))
        };
        let best = |signs| {
            (0..1000).map(|step| log_bound(signs, 1.01f64.powi(step) / self.q)).fold(0.0, f64::min)
        };
        let bounds: Vec<f64> = (0..1 << self.copies).map(best).collect();
        let worst = bounds.iter().copied().fold(f64::MIN, f64::max);
        (worst + (256.0 * bounds.iter().map(|bound| (bound - worst).exp()).sum::<f64>()).ln())
            / LN_2
    }
}

#[test]
fn the_models_are_within_five_of_the_published_block_sizes() {
    let ml_kem = |k: u32, variance| primal(256 * k, 3329.0, variance, 256 * k + 256);
    let falcon = |n, squared_length: f64| forgery(n, 12_289.0, squared_length.sqrt());
    for (modelled, published) in [
        (ml_kem(2, 1.5), 406),
        (ml_kem(3, 1.0), 626),
        (ml_kem(4, 1.0), 878),
        (key_recovery(512), 458),
        (key_recovery(1024), 936),
        (falcon(512, 34_034_726.0), 411),
        (falcon(1024, 70_265_242.0), 952),
    ] {
        assert!(modelled.abs_diff(published) <= 5, "{modelled}, not {published}");
    }
}

#[test]
fn the_sets_have_their_documented_figures() {
    for (name, scheme, block_size, log2_failure) in [
        ("hybrid", &LATTICE_2048, 917, -178.0),
        ("lattice-2048", &LATTICE_2048, 917, -178.0),
        ("lattice-1024", &LATTICE_1024, 413, -172.0),
        ("lattice-legacy-1024", &LEGACY_1024, 313, -3331.0),
        ("lattice-legacy-512", &LEGACY_512, 132, -692.0),
    ] {
        let set = Set::of(scheme);
        let sizes @ [on_a_ciphertext, ..] = set.block_sizes();
        println!("{name}: block sizes {sizes:?}, failure 2^{:.1}", set.log2_failure());
        assert_eq!((on_a_ciphertext, sizes.into_iter().min()), (block_size, Some(block_size)));
        assert!((set.log2_failure() - log2_failure).abs() < 0.5);

        // Core-SVP: sieving in a block of size b takes 2^(0.292·b) steps.
        let listed = byname::encryption_schemes().find(|info| info.name == name).unwrap();
        assert_eq!(u32::from(listed.security_bits), on_a_ciphertext * 292 / 1000, "{name}");
    }
}
