//! A progress bar that appears only on a terminal, and only after a short delay.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_millis(400);

pub struct Progress {
    bar: ProgressBar,
    stage: Stage,
}

enum Stage {
    NotStarted,
    Waiting(Instant),
    Shown,
}

impl Progress {
    pub fn of_bytes(total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{wide_bar} {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left",
            None => "{spinner} {bytes}, {bytes_per_sec}",
        };
        Self::new(total, template)
    }

    pub fn of_keys(total: usize) -> Self {
        Self::new(Some(total as u64), "{wide_bar} {human_pos}/{human_len} keys, {eta} left")
    }

    fn new(total: Option<u64>, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are constants");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        Self { bar: bar.with_style(style), stage: Stage::NotStarted }
    }

    pub fn advance(&mut self, amount: usize) {
        match self.stage {
            Stage::NotStarted => self.stage = Stage::Waiting(Instant::now()),
            Stage::Waiting(since) if since.elapsed() > DELAY => {
                // This target draws nothing unless standard error is a terminal.
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
                self.stage = Stage::Shown;
            }
            _ => {}
        }
        self.bar.inc(amount as u64);
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
