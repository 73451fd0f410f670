//! Pipes that carry bulk data.

/// Raises a pipe's capacity from 64 KiB to 1 MiB, so that reader and writer need not take turns
/// for each chunk. Does nothing for any other file, or beyond the user's quota.
#[cfg(target_os = "linux")]
pub fn enlarge(file: impl std::os::fd::AsFd) {
    let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
}

#[cfg(not(target_os = "linux"))]
pub fn enlarge<T>(_: T) {}
