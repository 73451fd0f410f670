//! Encrypted files, in the [age v1](https://c2sp.org/age) format.
//!
//! The functions at the crate's root serve most needs. This module has their parts: state machines
//! that do no I/O, and the header, which says which key to get.
//!
//! ```
//! use byname::file::{RecipientInfo, Encryptor, HeaderProgress, HeaderReader};
//! # use byname::{Authority, EncryptOptions, KeyUse, Recipient, SetupOptions};
//! # let authority = Authority::generate(SetupOptions::new())?;
//! # let kim = Recipient::new(authority.public_params(), &"kim".parse()?)?;
//!
//! let mut file = Vec::new();
//! let mut encryptor = Encryptor::new(&[kim], EncryptOptions::new())?;
//! encryptor.update(b"hello", &mut file);
//! encryptor.finish(&mut file);
//!
//! let locked = match HeaderReader::new().update(&file)? {
//!     HeaderProgress::Done(locked) => locked,
//!     HeaderProgress::NeedsMore(reader) => reader.finish()?,
//! };
//! let [RecipientInfo::Identity { identity, .. }] = locked.header().recipients() else { panic!() };
//! let key = authority.extract(identity, KeyUse::Decrypt)?;
//!
//! let mut plaintext = Vec::new();
//! let file_key = locked.header().file_key(&key)?;
//! locked.unlock(&file_key)?.finish(&mut plaintext)?;
//! assert_eq!(plaintext, b"hello");
//! # Ok::<(), byname::Error>(())
//! ```

mod armor;
mod byname_stanza;
mod decoder;
pub(crate) mod decryptor;
mod encoder;
pub(crate) mod encryptor;
pub(crate) mod expected;
mod file_key;
mod header;
pub(crate) mod mlkem768x25519;
pub(crate) mod passphrase;
mod payload;
#[cfg(feature = "std")]
mod pipeline;
pub(crate) mod recipient;
mod recipient_info;
pub(crate) mod signed;
mod stanza;
mod start;
#[cfg(feature = "std")]
pub(crate) mod stream;
mod unlock;
pub(crate) mod x25519;

pub use decoder::TextAround;
pub use decryptor::{Decryptor, HeaderProgress, HeaderReader, LockedFile};
pub use encryptor::Encryptor;
pub use file_key::FileKey;
pub use header::Header;
pub use recipient_info::RecipientInfo;
pub use signed::{
    decryptor::{SignedDecryptor, Unverified},
    encryptor::{LastSegment, SignedEncryptor, SignedHeader},
};
pub use stanza::Stanza;
pub use start::HeaderWriter;
#[cfg(feature = "std")]
pub use stream::FileReader;
pub use unlock::KeySearch;
