//! Timing side by side. The contenders take turns, so that a machine whose speed drifts slows each
//! of them alike.

use std::{hint::black_box, time::Instant};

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

/// A contender whose time is the mean of `calls` calls to `work`.
pub fn mean_of<T>(calls: u32, mut work: impl FnMut() -> T) -> impl FnMut() -> f64 {
    move || {
        let start = Instant::now();
        (0..calls).for_each(|_| drop(black_box(work())));
        start.elapsed().as_secs_f64() / f64::from(calls)
    }
}
