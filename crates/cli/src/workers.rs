//! Running one job on several threads.

use std::{num::NonZero, thread};

use crate::failure::Result;

/// For workers that spend much of their time waiting for the disk.
pub const PER_CORE_FOR_DISK: usize = 4;

/// Runs `work` on `per_core` threads for each core, this one included. Where no thread can be had, the
/// others do its share.
pub fn on_every_core(per_core: usize, work: impl Fn() -> Result<()> + Sync) -> Result<()> {
    let count = per_core * thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, &work).ok();
        let workers: Vec<_> = (1..count).filter_map(spawn).collect();
        work()?;
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker does not panic"))
    })
}
