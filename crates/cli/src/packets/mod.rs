//! What `packet receive` does with each packet.

mod log;
mod receiver;
mod source;
mod windows;

pub use receiver::Receiver;
pub use source::Source;
pub use windows::Windows;
