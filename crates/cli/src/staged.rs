//! Atomic writes: a file gets its name only when it is complete.
//!
//! Until then it has no name, so not even `kill -9` leaves anything behind. Where the system has no such
//! files, it has a hidden name, and is removed on a failure or a signal.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, Once, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use tempfile::{NamedTempFile, TempPath};

/// The temporary files to remove on a signal. Each is created under this lock, so none is missed.
static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Set by the signal's own handler, before the thread that cleans up has woken.
static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work`, which must stage no file, before any signal that can be caught takes effect.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    watch_signals();
    let _held = unfinished();
    work()
}

pub struct StagedFile {
    pub file: File,
    hidden: Option<HiddenName>,
    target: PathBuf,
}

struct HiddenName {
    // Field order matters: the file must be removed before its entry in `UNFINISHED`.
    path: TempPath,
    _entry: Entry,
}

struct Entry(PathBuf);

impl Drop for Entry {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

impl HiddenName {
    fn make<F>(folder: &Path, create: impl FnMut(&Path) -> io::Result<F>) -> io::Result<(F, Self)> {
        let mut unfinished = unfinished();
        let made = tempfile::Builder::new().prefix(".byname-").make_in(folder, create);
        let (file, path) = made.map(NamedTempFile::into_parts)?;
        unfinished.insert(path.to_path_buf());
        Ok((file, Self { _entry: Entry(path.to_path_buf()), path }))
    }
}

impl StagedFile {
    /// A private file is for its owner alone. Any other file gets the owner and permissions of
    /// the file that it replaces, or else the defaults.
    pub fn create(target: &Path, private: bool) -> io::Result<Self> {
        watch_signals();
        let target = follow_links(target)?;
        let folder = folder_of(&target);
        let staged = if let Ok(file) = unnamed::create(folder, private) {
            Self { file, hidden: None, target }
        } else {
            let (file, hidden) = HiddenName::make(folder, |path| byname_fs::create(path, private))?;
            Self { file, hidden: Some(hidden), target }
        };
        if !private && let Ok(replaced) = fs::metadata(&staged.target) {
            // Only root can change a file's owner, so a failure is ignored.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                _ = fchown(&staged.file, Some(replaced.uid()), Some(replaced.gid()));
            }
            staged.file.set_permissions(replaced.permissions())?;
        }
        Ok(staged)
    }

    /// Gives the path that the file now has. Unless `replace` is set, this fails atomically if the target
    /// exists.
    pub fn commit(self, replace: bool) -> io::Result<PathBuf> {
        // Ctrl-C also ends the program that feeds this one, which looks like the end of the input.
        while IS_INTERRUPTED.load(Ordering::SeqCst) {
            std::thread::park();
        }
        let Self { file, hidden, target } = self;
        let hidden = match hidden {
            Some(hidden) => hidden,
            None => match unnamed::link(&file, &target) {
                // Only a rename can replace a file.
                Err(error) if replace && error.kind() == io::ErrorKind::AlreadyExists => {
                    HiddenName::make(folder_of(&target), |path| unnamed::link(&file, path))?.1
                }
                linked => return linked.map(|()| target),
            },
        };
        drop(file);
        byname_fs::rename(hidden.path, &target, replace).map(|()| target)
    }
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::{
        fs::File,
        io,
        os::{fd::AsRawFd, unix::fs::OpenOptionsExt},
        path::Path,
    };

    use rustix::fs::{AtFlags, CWD, OFlags, linkat};

    pub fn create(folder: &Path, private: bool) -> io::Result<File> {
        // Without /proc, the file could never be given a name.
        std::fs::metadata("/proc/self/fd")?;
        let mode = if private { 0o600 } else { 0o666 };
        File::options()
            .write(true)
            .mode(mode)
            .custom_flags(OFlags::TMPFILE.bits().cast_signed())
            .open(folder)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let source = format!("/proc/self/fd/{}", file.as_raw_fd());
        Ok(linkat(CWD, source, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::{fs::File, io, path::Path};

    pub fn create(_: &Path, _: bool) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

fn watch_signals() {
    static WATCH: Once = Once::new();
    WATCH.call_once(remove_unfinished_on_signal);
}

/// Writing through a link replaces what it points to, which need not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let Ok(pointee) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(pointee);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

#[cfg(unix)]
fn remove_unfinished_on_signal() {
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
            let unfinished = unfinished();
            unfinished.iter().for_each(|path| _ = fs::remove_file(path));
            _ = emulate_default_handler(signal);
        }
    });
    _ = until_ready.recv();
}

#[cfg(windows)]
fn remove_unfinished_on_signal() {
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
        unfinished.iter().for_each(|path| _ = fs::remove_file(path));
        std::process::exit(INTERRUPTED.cast_signed())
    };
    _ = std::thread::Builder::new().spawn(|| crate::runtime::block_on(watch));
    _ = until_ready.recv();
}
