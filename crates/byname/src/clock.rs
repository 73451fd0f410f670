//! The system's clock, where there is one.

use crate::Timestamp;

/// The present time, if the platform tells it.
pub(crate) fn now() -> Option<Timestamp> {
    // Asking for the time panics in WebAssembly that has no operating system.
    #[cfg(all(feature = "std", not(target_os = "unknown")))]
    return std::time::SystemTime::now().try_into().ok();
    #[cfg(not(all(feature = "std", not(target_os = "unknown"))))]
    None
}
