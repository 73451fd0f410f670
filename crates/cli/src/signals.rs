//! Cleaning up before a signal ends the program.

use std::{
    collections::BTreeSet,
    fs,
    path::PathBuf,
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, Once, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

/// Set by the signal's own handler, before the thread that cleans up has woken.
static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// What must not outlive the program. Each is created under the lock, so none is missed.
pub struct Unfinished {
    pub files: BTreeSet<PathBuf>,
    pub process_groups: BTreeSet<u32>,
}

impl Unfinished {
    fn clean_up(&self) {
        self.files.iter().for_each(|path| _ = fs::remove_file(path));
        self.process_groups.iter().for_each(|&group| end_process_group(group, false));
    }
}

pub fn unfinished() -> MutexGuard<'static, Unfinished> {
    static WATCH: Once = Once::new();
    static UNFINISHED: Mutex<Unfinished> =
        Mutex::new(Unfinished { files: BTreeSet::new(), process_groups: BTreeSet::new() });
    WATCH.call_once(clean_up_on_signal);
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Never returns once a signal has come.
pub fn stop_if_interrupted() {
    while IS_INTERRUPTED.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

/// Runs `work`, which must stage no file, before a signal that can be caught takes effect, unless it takes seconds.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    stop_if_interrupted();
    let _held = unfinished();
    work()
}

/// Sends SIGTERM, or SIGKILL if `is_forced`.
#[cfg(unix)]
pub fn end_process_group(group: u32, is_forced: bool) {
    use rustix::process::{Pid, Signal, kill_process_group};

    let signal = if is_forced { Signal::KILL } else { Signal::TERM };
    _ = Pid::from_raw(group.cast_signed()).map(|group| kill_process_group(group, signal));
}

/// Ctrl-C reaches every program of a console.
#[cfg(windows)]
pub fn end_process_group(_group: u32, _is_forced: bool) {}

#[cfg(unix)]
fn clean_up_on_signal() {
    use signal_hook::{
        consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ},
        iterator::Signals,
        low_level::emulate_default_handler,
    };

    // An ignored signal, as under nohup, must stay ignored. Only Linux lists the ignored signals.
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()).unwrap_or(0);
    let watched = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ];
    let watched = watched.into_iter().filter(move |signal| ignored >> (signal - 1) & 1 == 0);

    // The new thread installs the handlers, so that signals are not swallowed if it fails to start.
    let (ready, until_ready) = std::sync::mpsc::channel::<()>();
    _ = std::thread::Builder::new().spawn(move || {
        let Ok(mut signals) = Signals::new(watched.clone()) else { return };
        for signal in watched.filter(|&signal| signal != SIGXFSZ) {
            _ = signal_hook::flag::register(signal, Arc::clone(&IS_INTERRUPTED));
        }
        drop(ready);
        // Once SIGXFSZ is caught, a write past the size limit fails like one to a full disk.
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            // Work that is not to be interrupted may wait for ever on a full pipe.
            _ = std::thread::Builder::new().spawn(move || {
                std::thread::sleep(std::time::Duration::from_secs(5));
                emulate_default_handler(signal)
            });
            let unfinished = unfinished();
            unfinished.clean_up();
            _ = emulate_default_handler(signal);
        }
    });
    _ = until_ready.recv();
}

#[cfg(windows)]
fn clean_up_on_signal() {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

    /// `STATUS_CONTROL_C_EXIT`, as without a handler.
    const INTERRUPTED: u32 = 0xC000_013A;

    let (ready, until_ready) = std::sync::mpsc::channel::<()>();
    let watch = async {
        let (Ok(mut c), Ok(mut pause), Ok(mut close)) = (ctrl_c(), ctrl_break(), ctrl_close())
        else {
            return Ok(());
        };
        drop(ready);
        tokio::select! { _ = c.recv() => {}, _ = pause.recv() => {}, _ = close.recv() => {} }
        IS_INTERRUPTED.store(true, Ordering::SeqCst);
        let unfinished = unfinished();
        unfinished.clean_up();
        std::process::exit(INTERRUPTED.cast_signed())
    };
    _ = std::thread::Builder::new().spawn(|| crate::runtime::block_on(watch));
    _ = until_ready.recv();
}
