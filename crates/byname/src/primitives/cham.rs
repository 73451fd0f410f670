//! The revised CHAM, by the block and in counter mode.

use core::{fmt, str::FromStr};

use byname_schemes::cham::{self, COUNTER_LEN};
use zeroize::Zeroizing;

use crate::{Error, Result};

const MAX_BLOCK_LEN: usize = 16;

/// CHAM-n/k has blocks of n bits and keys of k.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChamVariant {
    /// Its blocks are so short that **one key may encrypt at most 8 MiB**, over all its messages.
    Cham64_128,
    /// With 112 rounds.
    Cham128_128,
    /// With 120 rounds.
    Cham128_256,
}

impl ChamVariant {
    /// The variant's name, such as `cham-128/256`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Cham64_128 => "cham-64/128",
            Self::Cham128_128 => "cham-128/128",
            Self::Cham128_256 => "cham-128/256",
        }
    }

    const fn inner(self) -> cham::Variant {
        match self {
            Self::Cham64_128 => cham::Variant::Cham64_128,
            Self::Cham128_128 => cham::Variant::Cham128_128,
            Self::Cham128_256 => cham::Variant::Cham128_256,
        }
    }
}

impl FromStr for ChamVariant {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::Cham64_128, Self::Cham128_128, Self::Cham128_256];
        all.into_iter().find(|variant| variant.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            error!(Unsupported, "the variant must be cham-64/128, cham-128/128 or cham-128/256")
        })
    }
}

/// A key of CHAM. It is wiped on drop.
///
/// ```
/// use byname::primitives::{Cham, ChamVariant};
///
/// assert_eq!(ChamVariant::Cham128_256.name(), "cham-128/256");
/// let (cham, iv) = (Cham::new(ChamVariant::Cham128_256, &[7; 32])?, b"never again!\0\0\0\0");
/// let mut block = [0; 16];
/// cham.ctr(iv)?.apply(&mut block)?;
///
/// // The keystream begins with the first counter block, encrypted.
/// let mut expected = *iv;
/// cham.encrypt_block(&mut expected)?;
/// assert_eq!(block, expected);
/// cham.decrypt_block(&mut block)?;
/// assert_eq!(&block, iv);
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone)]
pub struct Cham(cham::Cham);

impl Cham {
    /// The key must have the variant's length.
    pub fn new(variant: ChamVariant, key: &[u8]) -> Result<Self> {
        let (name, needed, len) = (variant.name(), variant.inner().key_len(), key.len());
        let expanded = cham::Cham::new(variant.inner(), key).map(Self);
        expanded.ok_or_else(|| error!(InvalidKey, "a key of {name} has {needed} bytes, not {len}"))
    }

    /// Encrypts one block in place.
    pub fn encrypt_block(&self, block: &mut [u8]) -> Result<()> {
        self.check_len("block", block).map(|()| self.0.encrypt(block))
    }

    /// Decrypts one block in place.
    pub fn decrypt_block(&self, block: &mut [u8]) -> Result<()> {
        self.check_len("block", block).map(|()| self.0.decrypt(block))
    }

    /// Counter mode, from the counter block `iv`. The block's last four bytes are a big-endian
    /// counter, and the others are a nonce. **No counter block may ever be used twice under one
    /// key**, and nothing is authenticated.
    pub fn ctr(&self, iv: &[u8]) -> Result<Keystream> {
        self.check_len("counter block", iv)?;
        let (nonce, counter) = iv.split_last_chunk().unwrap_or((&[], &[0; COUNTER_LEN]));
        let (block_len, first) = (iv.len() as u64, u64::from(u32::from_be_bytes(*counter)));
        let mut padded = [0; MAX_BLOCK_LEN];
        padded[..nonce.len()].copy_from_slice(nonce);
        let position = first * block_len;
        Ok(Keystream { cham: self.0.clone(), nonce: padded, start: position, position })
    }

    fn check_len(&self, what: &str, block: &[u8]) -> Result<()> {
        let (needed, len) = (self.0.variant().block_len(), block.len());
        ensure!(len == needed, Malformed, "a {what} of this CHAM has {needed} bytes, not {len}");
        Ok(())
    }
}

/// A keystream, which encrypts and decrypts alike.
pub struct Keystream {
    cham: cham::Cham,
    nonce: [u8; MAX_BLOCK_LEN],
    /// In bytes, from the counter 0.
    start: u64,
    position: u64,
}

impl Keystream {
    /// 2²⁰ blocks, as NIST allowed for Triple DES. Telling them from random then succeeds with 2⁻²⁵.
    const MAX_LEN_OF_CHAM_64: u64 = 8 << 20;

    /// Encrypts or decrypts `data` in place. If that would wrap the counter, or take CHAM-64 past 8
    /// MiB, the call fails and changes nothing.
    pub fn apply(&mut self, data: &mut [u8]) -> Result<()> {
        let block_len = self.cham.variant().block_len();
        let (width, end) = (block_len as u64, self.position + data.len() as u64);
        ensure!(end <= width << 32, TooLarge, "the counter would wrap; use a new nonce");
        let is_safe = block_len > 8 || end - self.start <= Self::MAX_LEN_OF_CHAM_64;
        ensure!(is_safe, TooLarge, "cham-64/128 encrypts at most 8 MiB under one key");

        #[expect(clippy::cast_possible_truncation, reason = "before the end, both fit")]
        let (mut counter, used) =
            ((self.position / width) as u32, (self.position % width) as usize);
        let nonce = &self.nonce[..block_len - COUNTER_LEN];
        // The block that the last call left unfinished is made again.
        let (head, rest) = data.split_at_mut(data.len().min((block_len - used) % block_len));
        if !head.is_empty() {
            let mut block = Zeroizing::new([0; MAX_BLOCK_LEN]);
            self.cham.add_keystream(nonce, counter, &mut block[..block_len]);
            head.iter_mut().zip(&block[used..]).for_each(|(byte, key)| *byte ^= key);
            counter = counter.wrapping_add(1);
        }
        self.cham.add_keystream(nonce, counter, rest);
        self.position = end;
        Ok(())
    }
}

impl fmt::Debug for Cham {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cham").field("variant", &self.0.variant()).finish_non_exhaustive()
    }
}

opaque_debug!(Keystream);
