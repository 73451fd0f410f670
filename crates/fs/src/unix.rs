use std::{
    fs::{DirBuilder, File, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::Path,
};

use rustix::io::Errno;

/// Creates a file for writing, for its owner alone. It must not exist yet.
pub fn create_private(path: &Path) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(0o600).open(path)
}

/// Creates the folder and its missing parents, for their owner alone.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Stops others from opening a file that another program has created.
pub fn keep_to_owner(file: &File) -> io::Result<()> {
    let mode = file.metadata()?.permissions().mode();
    if mode & 0o077 != 0 {
        file.set_permissions(Permissions::from_mode(mode & 0o700))?;
    }
    Ok(())
}

/// Waits for other commands that change the folder, and keeps them waiting until the result is dropped. Not
/// every file system has locks.
pub fn lock_folder(folder: &Path) -> Option<File> {
    File::open(folder).ok().filter(|folder| folder.lock().is_ok())
}

/// Makes a file's content survive a power cut.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_data() {
        // macOS asks the drive to empty its cache, which a network share cannot do.
        Err(error) if is_unsupported(&error) => Ok(rustix::fs::fsync(file)?),
        synced => synced,
    }
}

/// Makes a folder's names survive a power cut. Some folders cannot be opened or synced at all, which is
/// no failure of the write.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if is_unsupported(&error) || error.kind() == io::ErrorKind::PermissionDenied => {
            Ok(())
        }
        synced => synced,
    }
}

fn is_unsupported(error: &io::Error) -> bool {
    let causes = [Errno::INVAL, Errno::NOSYS, Errno::NOTSUP, Errno::NOTTY, Errno::OPNOTSUPP];
    Errno::from_io_error(error).is_some_and(|cause| causes.contains(&cause))
}

/// Asks for `wanted` open files, and gives how many the process may have. The usual soft limit is only 1,024.
pub fn raise_file_limit(wanted: u32) -> u32 {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let (limit, wanted) = (getrlimit(Resource::Nofile), u64::from(wanted));
    if limit.current.is_some_and(|current| current < wanted) {
        let current = Some(limit.maximum.unwrap_or(wanted).min(wanted));
        _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }
    getrlimit(Resource::Nofile).current.and_then(|it| it.try_into().ok()).unwrap_or(u32::MAX)
}
