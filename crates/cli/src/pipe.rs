//! Pipes that carry bulk data.

use std::fs::File;

/// Lets a pipe hold a few runs of chunks instead of 64 KiB, so that its two ends need not take
/// turns for each chunk. For any other file, or past the user's quota, this does nothing.
pub fn enlarge(file: &File) {
    #[cfg(target_os = "linux")]
    {
        _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
    }
    #[cfg(not(target_os = "linux"))]
    {
        _ = file;
    }
}
