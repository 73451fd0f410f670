//! Atomic writes: a temporary file is renamed when complete, and removed on failure or a signal.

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

pub struct StagedFile {
    pub file: File,
    // Field order matters: the file must be removed before its entry in `UNFINISHED`.
    temporary: TempPath,
    _entry: Entry,
    target: PathBuf,
}

struct Entry(PathBuf);

impl Drop for Entry {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

impl StagedFile {
    /// A private file is created with mode 0600. Any other file gets the owner and permissions of
    /// the file that it replaces, or else the defaults.
    pub fn create(target: &Path, private: bool) -> io::Result<Self> {
        static WATCH: Once = Once::new();
        WATCH.call_once(remove_unfinished_on_signal);

        let target = follow_links(target)?;
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, if private { 0o600 } else { 0o666 });

        let mut unfinished = unfinished();
        let made = tempfile::Builder::new()
            .prefix(".byname-")
            .make_in(folder.unwrap_or(Path::new(".")), |path| options.open(path));
        let (file, temporary) = made.map(NamedTempFile::into_parts)?;
        unfinished.insert(temporary.to_path_buf());
        drop(unfinished);

        let staged = Self { file, _entry: Entry(temporary.to_path_buf()), temporary, target };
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

    /// Unless `replace` is set, this fails atomically if the target exists.
    pub fn commit(self, replace: bool) -> io::Result<()> {
        // Ctrl-C also ends the program that feeds this one, which looks like the end of the input.
        while IS_INTERRUPTED.load(Ordering::SeqCst) {
            std::thread::park();
        }
        drop(self.file);
        let renamed = if replace {
            self.temporary.persist(&self.target)
        } else {
            self.temporary.persist_noclobber(&self.target)
        };
        renamed.map_err(|failure| failure.error)
    }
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

#[cfg(not(unix))]
fn remove_unfinished_on_signal() {}
