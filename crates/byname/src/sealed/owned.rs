//! Sealed messages with loaded keys and allocated results.

use alloc::{string::String, vec, vec::Vec};

use byname_schemes::{Context, SharedSecret};

use super::{Received, SealOptions};
use crate::{
    Identity, IdentityKey, Keys, ObjectKind, PublicParams, RandomSource, Result, cores,
    encoding::{
        armor::Armor,
        charset,
        detect::mangled,
        object::{Format, VERSION},
    },
};
use core::mem;
use zeroize::Zeroizing;

/// Encrypts a short message to one identity, with little overhead.
///
/// ```
/// use byname::{Authority, KeyUse, SealOptions, SetupOptions};
///
/// let authority = Authority::generate(SetupOptions::new())?;
/// let gateway = "gateway".parse()?;
/// let options = SealOptions::new().aad(b"port 7");
/// let sealed = byname::seal(authority.public_params(), &gateway, b"21.5", options)?;
///
/// let key = authority.extract(&gateway, KeyUse::Decrypt)?;
/// assert_eq!(byname::open(&key, &sealed, b"port 7")?, b"21.5");
/// # Ok::<(), byname::Error>(())
/// ```
#[cfg(feature = "std")]
pub fn seal(
    params: &PublicParams,
    to: &Identity,
    plaintext: &[u8],
    options: SealOptions<'_>,
) -> Result<Vec<u8>> {
    let to = &params.add_generation(to)?;
    params.check_obtainable_now(to)?;
    seal_with_rng(params, to, plaintext, options, &mut crate::OsRandom)
}

/// Seals a message with the caller's randomness.
pub fn seal_with_rng(
    params: &PublicParams,
    to: &Identity,
    plaintext: &[u8],
    options: SealOptions<'_>,
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>> {
    seal_by(params, to, plaintext, options, |context, encapsulation| {
        params.encapsulator().encapsulate(context, rng, encapsulation)
    })
}

pub(crate) fn seal_by(
    params: &PublicParams,
    to: &Identity,
    plaintext: &[u8],
    options: SealOptions<'_>,
    encapsulate: impl FnOnce(&Context<'_>, &mut [u8]) -> byname_schemes::Result<SharedSecret>,
) -> Result<Vec<u8>> {
    to.check_canonical()?;
    let to = params.addressee(to)?;
    let mut sealed = vec![0; super::len(params.encryption(), plaintext.len())?];
    super::write(&params.to_ref(), to.to_ref(), plaintext, options, &mut sealed, encapsulate)?;
    Ok(sealed)
}

/// Opens a sealed message with the matching key from `keys`.
pub fn open<'k>(keys: impl Into<Keys<'k>>, sealed: &[u8], aad: &[u8]) -> Result<Vec<u8>> {
    let message = Received::parse(sealed)?;
    let (keys, options) = (keys.into().identity, SealOptions::new().aad(aad));
    let fitting: Vec<_> = keys.iter().filter(|key| message.could_be_for(key)).collect();
    let with = |key: &IdentityKey| message.open_with(key, options);
    let trial = |key: &&IdentityKey| with(key).ok().filter(|_| key.verify_once().is_ok());
    if let Some(mut plaintext) = cores::find_map(&fitting, trial) {
        return Ok(mem::take(&mut plaintext));
    }
    // The key that gets furthest tells most.
    let none = || error!(NoMatchingKey, "no key of the message's authority and epoch was given");
    let closest = fitting.first().copied().or(keys.last()).ok_or_else(none)?;
    closest.verify_once()?;
    with(closest).map(|plaintext| plaintext.to_vec())
}

impl Received<'_> {
    pub(crate) fn could_be_for(&self, key: &IdentityKey) -> bool {
        key.key_use().decrypts() && self.header.could_be_for(&key.to_ref())
    }

    /// A trial: the key is not verified.
    pub(crate) fn open_with(
        &self,
        key: &IdentityKey,
        options: SealOptions<'_>,
    ) -> Result<Zeroizing<Vec<u8>>> {
        let (params, identity) = (key.public_params().to_ref(), key.identity().to_ref());
        let mut plaintext = vec![0; self.plaintext_len()];
        self.open(&params, identity, options, &mut plaintext, key.decapsulator()?)?;
        Ok(plaintext.into())
    }
}

/// A sealed message as text.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let sealed = seal(authority.public_params(), &"kim".parse()?, b"21.5", SealOptions::new())?;
/// let text = byname::armor_sealed(&sealed);
/// assert!(text.starts_with("-----BEGIN BYNAME SEALED MESSAGE-----"));
/// assert_eq!(byname::dearmor_sealed(text.as_bytes())?, sealed);
/// # Ok::<(), byname::Error>(())
/// ```
pub fn armor_sealed(sealed: &[u8]) -> String {
    Armor::SEALED_MESSAGE.encode(sealed)
}

/// The sealed message in a file, whether it is binary or text.
pub fn dearmor_sealed(file: &[u8]) -> Result<Vec<u8>> {
    const KIND: ObjectKind = ObjectKind::SealedMessage;
    if file.starts_with(&[Format::SEALED_MESSAGE.tag]) {
        return Ok(file.to_vec());
    }
    let start = charset::decode(&file[..file.len().min(16)]);
    if ObjectKind::find(file) == Some(KIND) {
        Ok(Armor::SEALED_MESSAGE.decode(&charset::decode(file))?.to_vec())
    } else if start.starts_with(|c: char| !c.is_ascii())
        && start.chars().nth(1) == Some(VERSION.into())
    {
        Err(mangled(KIND, "it was converted to another character encoding"))
    } else {
        Err(KIND.not_in(file))
    }
}
