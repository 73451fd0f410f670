//! The statistics of Reparaz, Balasch and Verbauwhede, "Dude, is my code constant time?"

use std::iter::successors;

/// Measured times of one class.
type Times = Vec<f64>;

/// The usual bound for such tests. By chance, one test in 150,000 exceeds it.
pub const MAX_T: f64 = 4.5;

/// Interruptions only ever add time, so the test is repeated with ever more of the slow tail cut off.
/// One more test compares the classes' spreads.
pub fn largest_t(classes: &[Times; 2]) -> f64 {
    let mut all = classes.concat();
    all.sort_by(f64::total_cmp);
    // Half of the times, then three quarters, seven eighths and so on, and at last all.
    let limits = (1..=10).map(|halvings| all[all.len() - (all.len() >> halvings) - 1]);
    let cropped = limits.chain([f64::INFINITY]).map(|limit| {
        welch(classes.each_ref().map(|times| times.iter().copied().filter(move |&t| t <= limit)))
    });
    let spreads = welch(classes.each_ref().map(|times| {
        let (mean, _) = mean_and_its_variance(times.iter().copied());
        times.iter().map(move |time| (time - mean).powi(2))
    }));
    cropped.fold(spreads, f64::max)
}

/// The least delay of either class that the test would find in these times, to within a quarter.
pub fn least_visible_delay(classes: &[Times; 2]) -> f64 {
    let is_visible = |delay: &f64| {
        [0, 1].into_iter().all(|slower| {
            let mut delayed = classes.clone();
            for time in &mut delayed[slower] {
                *time += delay;
            }
            largest_t(&delayed) > MAX_T
        })
    };
    let mut delays = successors(Some(1e-9), |delay| (*delay < 1.0).then_some(delay * 1.25));
    delays.find(is_visible).expect("a second is visible")
}

fn welch(classes: [impl Iterator<Item = f64> + Clone; 2]) -> f64 {
    let [a, b] = classes.map(mean_and_its_variance);
    (a.0 - b.0).abs() / (a.1 + b.1).sqrt()
}

fn mean_and_its_variance(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let (count, sum) = values.clone().fold((0.0, 0.0), |(count, sum), x| (count + 1.0, sum + x));
    let mean = sum / count;
    (mean, values.map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
}
