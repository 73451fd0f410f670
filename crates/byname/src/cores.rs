//! Sharing work among the cores. Without `std` there is one.

/// Fewer key operations take less time than starting a thread.
#[cfg(feature = "std")]
pub(crate) const OPERATIONS_PER_WORKER: usize = 4;

/// Starts threads until `wanted` are at work, with the caller's, or all cores are. Where no thread can be
/// had, the others do its share.
#[cfg(feature = "std")]
pub(crate) fn hire<'a>(
    scope: &'a std::thread::Scope<'a, '_>,
    wanted: usize,
    work: &'a (dyn Fn() + Sync),
) {
    if wanted > 1 {
        for _ in 1..wanted.min(std::thread::available_parallelism().map_or(1, usize::from)) {
            _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
    }
}

/// As `Iterator::find_map`, for trials that each take a key operation.
#[cfg(feature = "std")]
pub(crate) fn find_map<'a, T: Sync, F: Send>(
    items: &'a [T],
    trial: impl Fn(&'a T) -> Option<F> + Sync,
) -> Option<F> {
    use std::{
        sync::{
            Mutex,
            atomic::{AtomicUsize, Ordering},
        },
        vec::Vec,
    };

    let (next, found) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let work = || {
        let places = core::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let mut places = places.take_while(|&place| place < items.len());
        if let Some(result) = places.find_map(|place| Some((place, trial(&items[place])?))) {
            next.fetch_max(items.len(), Ordering::Relaxed);
            found.lock().expect("a push does not panic").push(result);
        }
    };
    std::thread::scope(|scope| {
        hire(scope, items.len() / OPERATIONS_PER_WORKER, &work);
        work();
    });
    // Every earlier trial has ended, so the order of the threads does not show.
    let found = found.into_inner().expect("a push does not panic");
    found.into_iter().min_by_key(|&(place, _)| place).map(|(_, result)| result)
}

#[cfg(not(feature = "std"))]
pub(crate) fn find_map<'a, T, F>(items: &'a [T], trial: impl Fn(&'a T) -> Option<F>) -> Option<F> {
    items.iter().find_map(trial)
}
