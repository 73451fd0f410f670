//! A progress bar that appears only on a terminal, and only after a short delay.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::terminal;

const DELAY: Duration = Duration::from_millis(400);

/// The bar clears itself when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    first_advance: Option<Instant>,
    is_shown: bool,
}

impl Progress {
    pub fn of_bytes(total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left",
            None => "{spinner} {bytes}, {bytes_per_sec}",
        };
        Self::new(total, template)
    }

    pub fn of(total: usize, things: &'static str) -> Self {
        let template = "{wide_bar} {human_pos}/{human_len} {msg}, {eta} left";
        let progress = Self::new(Some(total as u64), template);
        progress.bar.set_message(things);
        progress
    }

    fn new(total: Option<u64>, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are constants");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        Self { bar: bar.with_style(style), first_advance: None, is_shown: false }
    }

    pub fn advance(&mut self, amount: usize) {
        if terminal::is_quiet() {
            return;
        }
        if !self.is_shown && self.first_advance.get_or_insert_with(Instant::now).elapsed() > DELAY {
            // This target draws nothing unless standard error is a terminal.
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.is_shown = true;
        }
        self.bar.inc(amount as u64);
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}
