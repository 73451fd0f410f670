//! Files that also prove who sent them, and to whom.
//!
//! The sender signs the header and a one-time key, in the [`preamble`]. That key signs each [`segment`]
//! of the content. Compare the signcryption of saltpack.

pub(super) mod decryptor;
pub(super) mod encryptor;
mod one_time_key;
mod preamble;
mod segment;
#[cfg(feature = "std")]
pub(crate) mod stream;

use alloc::vec::Vec;
use core::mem;

use decryptor::{SignedDecryptor, Unverified};
use zeroize::Zeroizing;

use super::{HeaderReader, LockedFile, payload::SEALED_CHUNK_LEN};
use crate::{Identity, Keys, PublicParams, Recovered, Result, VerifyOptions};

/// Signs and encrypts data that is in memory, giving a binary file with no stamps. For stamps, use
/// [`SignedHeader`](super::SignedHeader).
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let (params, now) = (authority.public_params(), "2027-03-01".parse()?);
/// # let [kim, lee] = ["kim", "lee"].map(|id| authority.extract(&id.parse()?, KeyUse::Both));
/// # let (kim, lee) = (kim?, lee?);
/// let to_lee = Recipient::new(params, &"lee".parse()?)?;
/// let file = byname::encrypt_signed(&[to_lee], &kim, now, b"hello")?;
///
/// let found = byname::decrypt_signed(&lee, params, Some(&"kim".parse()?), &file, VerifyOptions::at(now))?;
/// assert_eq!((found.signer.id().as_ref(), &found.message[..]), ("kim", &b"hello"[..]));
///
/// assert_eq!(byname::decrypt(&lee, &file).unwrap_err().kind(), ErrorKind::SignedFile);
/// assert_eq!(byname::decrypt_unverified(&lee, &file)?, b"hello");
/// # Ok::<(), byname::Error>(())
/// ```
#[cfg(feature = "std")]
pub fn encrypt_signed(
    recipients: &[crate::Recipient],
    sender: &crate::IdentityKey,
    signed_at: crate::Timestamp,
    plaintext: &[u8],
) -> Result<Vec<u8>> {
    let (mut file, options) = (Vec::new(), crate::EncryptOptions::new());
    stream::encrypt_signed_stream(recipients, sender, signed_at, plaintext, &mut file, options)?;
    Ok(file)
}

/// Decrypts a signed file that is in memory, and checks its sender as [`verify`](crate::verify) checks a
/// signer. `params` are those of the sender's authority. A file with no signature is refused.
pub fn decrypt_signed<'k>(
    keys: impl Into<Keys<'k>>,
    params: &PublicParams,
    from: Option<&Identity>,
    mut file: &[u8],
    options: VerifyOptions<'_>,
) -> Result<Recovered> {
    let start = unlock(keys.into(), LockedFile::read(HeaderReader::new(), &mut file)?)?;
    let signer = start.signature().claimed_signer().clone();
    let decryptor = start.verify(params, from, options)?;
    let message = decrypt_rest(decryptor, file, |last| last.verify(params, from, options))?;
    Ok(Recovered { signer, message })
}

/// Decrypts a signed file that is in memory, and **proves no sender**. This saves the content when the
/// sender's authority is unknown, or its key has expired or was revoked.
pub fn decrypt_unverified<'k>(keys: impl Into<Keys<'k>>, mut file: &[u8]) -> Result<Vec<u8>> {
    let start = unlock(keys.into(), LockedFile::read(HeaderReader::new(), &mut file)?)?;
    decrypt_rest(start.skip_verification(), file, |last| Ok(last.skip_verification()))
}

fn unlock(keys: Keys<'_>, locked: LockedFile) -> Result<Unverified<SignedDecryptor>> {
    let file_key = locked.header().file_key(keys)?;
    locked.unlock_signed(&file_key)
}

fn decrypt_rest(
    mut decryptor: SignedDecryptor,
    rest: &[u8],
    accept: impl FnOnce(Unverified<Zeroizing<Vec<u8>>>) -> Result<Zeroizing<Vec<u8>>>,
) -> Result<Vec<u8>> {
    // Growing would leave copies of a secret behind. At most two pieces came with the header.
    let mut plaintext = Zeroizing::new(Vec::with_capacity(rest.len() + 3 * SEALED_CHUNK_LEN));
    rest.chunks(SEALED_CHUNK_LEN).try_for_each(|piece| decryptor.update(piece, &mut plaintext))?;
    let last = accept(decryptor.finish(&mut plaintext)?)?;
    plaintext.extend_from_slice(&last);
    Ok(mem::take(&mut *plaintext))
}
