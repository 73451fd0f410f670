//! Timing side by side. The contenders take turns, so that a machine whose speed drifts slows each
//! of them alike.

mod node;

use std::{fmt, hint::black_box, time::Instant};

use byname_schemes::{RandomError, RandomSource};
pub use node::NodeScript;

/// The operating system's randomness.
pub struct System;

impl RandomSource for System {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        getrandom::fill(bytes).map_err(|_| RandomError)
    }
}

/// Something to time: one call does it once, and gives the seconds that it took.
pub type Contender<'a> = &'a mut dyn FnMut() -> f64;

/// The median time of each contender over `rounds` turns, after one turn that is not counted.
pub fn in_turns(rounds: usize, contenders: &mut [Contender<'_>]) -> Vec<f64> {
    let turns: Vec<Vec<f64>> =
        (0..=rounds).map(|_| contenders.iter_mut().map(|run| run()).collect()).collect();
    let median = |index: usize| {
        let mut times: Vec<f64> = turns[1..].iter().map(|turn| turn[index]).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    (0..contenders.len()).map(median).collect()
}

/// [`in_turns`], for a fixed number of contenders.
pub fn side_by_side<const N: usize>(rounds: usize, mut contenders: [Contender<'_>; N]) -> [f64; N] {
    let times = in_turns(rounds, &mut contenders);
    std::array::from_fn(|index| times[index])
}

/// One bare pairing, from the same build of blst that Byname uses.
#[expect(clippy::missing_panics_doc, reason = "the seed is long enough")]
pub fn blst_pairing() -> impl FnMut() -> blst::blst_fp12 {
    let key = blst::min_sig::SecretKey::key_gen(&[1; 32], &[]).unwrap();
    let (p, q) = (key.sign(b"point", b"tag", &[]).into(), key.sk_to_pk().into());
    move || blst::blst_fp12::miller_loop(black_box(&q), &p).final_exp()
}

/// A contender whose time is the mean of `calls` calls to `work`.
pub fn mean_of<T>(calls: u32, mut work: impl FnMut() -> T) -> impl FnMut() -> f64 {
    move || {
        let start = Instant::now();
        (0..calls).for_each(|_| drop(black_box(work())));
        start.elapsed().as_secs_f64() / f64::from(calls)
    }
}

/// What a figure should be.
#[derive(Clone, Copy)]
pub enum Target {
    /// No more than this.
    AtMost(f64),
    /// No less than this.
    AtLeast(f64),
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtMost(limit) => write!(f, "at most {limit}"),
            Self::AtLeast(limit) => write!(f, "at least {limit}"),
        }
    }
}

/// Prints a figure beside its target.
pub fn judge(what: &str, figure: f64, target: Target) {
    let is_met = match target {
        Target::AtMost(limit) => figure <= limit,
        Target::AtLeast(limit) => figure >= limit,
    };
    println!("  {what:<52}{figure:>9.2}   {target}: {}", if is_met { "met" } else { "MISSED" });
}

/// Prints a figure that has no target.
pub fn show(what: &str, figure: f64, unit: &str) {
    println!("  {what:<52}{figure:>9.2} {unit}");
}

/// Prints some times.
pub fn show_each<const N: usize>(names: [&str; N], seconds: [f64; N]) {
    for (name, time) in names.into_iter().zip(seconds) {
        if time < 10e-6 { show(name, time * 1e9, "ns") } else { show(name, time * 1e6, "µs") }
    }
}
