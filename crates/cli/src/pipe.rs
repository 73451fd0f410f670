//! Pipes that carry bulk data.

use std::fs::File;

/// Raises a pipe's capacity from 64 KiB to 1 MiB, so that reader and writer need not take turns
/// for each chunk. Does nothing for any other file, or beyond the user's quota.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn enlarge(file: &File) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
}
