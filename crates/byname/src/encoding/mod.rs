//! The encodings that the objects share.

#[cfg(feature = "alloc")]
pub(crate) mod armor;
#[cfg(feature = "alloc")]
pub(crate) mod bech32;
#[cfg(feature = "alloc")]
pub(crate) mod charset;
#[cfg(feature = "alloc")]
pub(crate) mod detect;
pub(crate) mod object;
#[cfg(feature = "alloc")]
pub(crate) mod pasted;
pub(crate) mod wire;
pub(crate) mod writer;
