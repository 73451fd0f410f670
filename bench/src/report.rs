//! Figures, and their targets.

use std::fmt;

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
