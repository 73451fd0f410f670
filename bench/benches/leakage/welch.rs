//! The statistics of Reparaz, Balasch and Verbauwhede, "Dude, is my code constant time?"

/// Measured times of one class.
type Times = Vec<f64>;

/// How far two classes of times are apart.
pub struct Comparison {
    /// The largest |t| of all the tests.
    pub t: f64,
    /// The least standard error of a difference of means.
    pub error: f64,
}

/// Interruptions only ever add time, so the test is repeated with ever more of the slow tail cut off.
/// One more test compares the classes' spreads.
pub fn compare(classes: &[Times; 2]) -> Comparison {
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
    cropped.fold(Comparison { t: spreads.t, error: f64::INFINITY }, |worst, test| Comparison {
        t: worst.t.max(test.t),
        error: worst.error.min(test.error),
    })
}

fn welch(classes: [impl Iterator<Item = f64> + Clone; 2]) -> Comparison {
    let [a, b] = classes.map(mean_and_its_variance);
    let error = (a.1 + b.1).sqrt();
    Comparison { t: (a.0 - b.0).abs() / error, error }
}

fn mean_and_its_variance(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let (count, sum) = values.clone().fold((0.0, 0.0), |(count, sum), x| (count + 1.0, sum + x));
    let mean = sum / count;
    (mean, values.map(|x| (x - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
}
