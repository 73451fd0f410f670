//! Sealed messages: a header, one encapsulation and one AEAD ciphertext.
//!
//! The callers bring the encapsulation itself, from a borrowed key or from a loaded one.

pub(crate) mod header;
#[cfg(feature = "alloc")]
pub(crate) mod owned;

use byname_schemes::{Context, SharedSecret};
use header::SealedHeader;

use crate::{
    Cipher, Error, ErrorKind, Result,
    aead::{Keyed, TAG_LEN, ZERO_NONCE},
    embedded::{IdentityRef, PublicParamsRef},
    encoding::{object::Format, wire::Reader},
    registry::{EncryptionEntry, Purpose},
};

/// The header, and the encapsulation's length in two bytes.
const PREFIX_LEN: usize = SealedHeader::LEN + 2;

/// How to seal a message.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SealOptions<'a> {
    aad: &'a [u8],
    cipher: Cipher,
    purpose: Purpose,
}

impl Default for SealOptions<'_> {
    fn default() -> Self {
        Self { aad: &[], cipher: Cipher::default(), purpose: Purpose::SEALED_MESSAGE }
    }
}

impl<'a> SealOptions<'a> {
    /// The most bytes that one message holds. Encrypt anything larger as a file.
    ///
    /// ```
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let params = authority.public_params().to_ref();
    /// let refusal = embedded::sealed_len(&params, SealOptions::MAX_PLAINTEXT_LEN + 1).unwrap_err();
    /// assert_eq!(refusal.kind(), ErrorKind::TooLarge);
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub const MAX_PLAINTEXT_LEN: usize = 16 * 1024 * 1024;

    /// No associated data, and ChaCha20-Poly1305.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets associated data. The data is not sent, and the message opens only if the same data is
    /// given.
    pub fn aad(self, aad: &'a [u8]) -> Self {
        Self { aad, ..self }
    }

    /// Sets the cipher. The receiver detects it from the message.
    pub fn cipher(self, cipher: Cipher) -> Self {
        Self { cipher, ..self }
    }

    pub(crate) fn purpose(self, purpose: Purpose) -> Self {
        Self { purpose, ..self }
    }
}

pub(crate) fn len(entry: &EncryptionEntry, plaintext_len: usize) -> Result<usize> {
    check_plaintext_len(plaintext_len)?;
    Ok(PREFIX_LEN + entry.scheme.sizes().output + plaintext_len + TAG_LEN)
}

fn check_plaintext_len(len: usize) -> Result<()> {
    let fits = len <= SealOptions::MAX_PLAINTEXT_LEN;
    ensure!(fits, TooLarge, "a sealed message holds at most 16 MiB; encrypt it as a file");
    Ok(())
}

/// The key is used once, and binds the header.
fn cipher(context: &Context<'_>, secret: &SharedSecret, header: &SealedHeader) -> Keyed {
    header
        .cipher()
        .keyed(&context.binding.hash("byname/v1/sealed", &[&**secret, &header.to_bytes()]))
}

/// Fills `output`, whose length must come from [`len`]. Gives the encapsulated secret.
pub(crate) fn write(
    params: &PublicParamsRef<'_>,
    to: IdentityRef<'_>,
    plaintext: &[u8],
    options: SealOptions<'_>,
    output: &mut [u8],
    encapsulate: impl FnOnce(&Context<'_>, &mut [u8]) -> byname_schemes::Result<SharedSecret>,
) -> Result<SharedSecret> {
    params.check_period(to)?;
    let (entry, header) =
        (params.encryption()?, SealedHeader::new(params, to, options.cipher.available()?));
    let (prefix, rest) = output.split_at_mut(PREFIX_LEN);
    let (encapsulation, ciphertext) = rest.split_at_mut(entry.scheme.sizes().output);
    let encapsulation_len = u16::try_from(encapsulation.len()).expect("no scheme's is near 64 KiB");
    prefix[..SealedHeader::LEN].copy_from_slice(&header.to_bytes());
    prefix[SealedHeader::LEN..].copy_from_slice(&encapsulation_len.to_be_bytes());

    let context = entry.context(params.fingerprint(), to, options.purpose);
    let secret = encapsulate(&context, encapsulation)
        .map_err(Error::refusing(ErrorKind::InvalidKey, "the authority's public key"))?;
    cipher(&context, &secret, &header).seal(ZERO_NONCE, options.aad, plaintext, ciphertext);
    Ok(secret)
}

/// A sealed message, split into its parts.
pub(crate) struct Received<'a> {
    header: SealedHeader,
    encapsulation: &'a [u8],
    ciphertext: &'a [u8],
}

impl<'a> Received<'a> {
    pub(crate) fn parse(sealed: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(Format::SEALED_MESSAGE, sealed)?;
        let header = SealedHeader::read(&mut reader)?;
        header.cipher().available()?;
        let encapsulation_len = u16::from_be_bytes(*reader.array()?);
        let encapsulation = reader.take(encapsulation_len.into())?;
        let ciphertext = reader.rest();
        reader.take(TAG_LEN)?;
        check_plaintext_len(reader.rest().len())?;
        Ok(Self { header, encapsulation, ciphertext })
    }

    pub(crate) fn cipher(&self) -> Cipher {
        self.header.cipher()
    }

    pub(crate) fn header(&self) -> &SealedHeader {
        &self.header
    }

    pub(crate) fn plaintext_len(&self) -> usize {
        self.ciphertext.len() - TAG_LEN
    }

    /// Fills `plaintext`, whose length must be [`Self::plaintext_len`]. Gives the encapsulated secret.
    pub(crate) fn open(
        &self,
        params: &PublicParamsRef<'_>,
        identity: IdentityRef<'_>,
        options: SealOptions<'_>,
        plaintext: &mut [u8],
        decapsulate: impl FnOnce(&Context<'_>, &[u8]) -> byname_schemes::Result<SharedSecret>,
    ) -> Result<SharedSecret> {
        self.header.check_is_for(params, identity)?;
        let context = params.encryption()?.context(params.fingerprint(), identity, options.purpose);
        let secret = decapsulate(&context, self.encapsulation);
        #[cfg(feature = "fpga")]
        if let Err(byname_schemes::Error::Core(cause)) = secret {
            return Err(error!(Hardware, "{cause}"));
        }
        let opened = secret.ok().filter(|secret| {
            let cipher = cipher(&context, secret, &self.header);
            cipher.open(ZERO_NONCE, options.aad, self.ciphertext, plaintext)
        });
        opened.ok_or_else(|| {
            error!(
                DecryptionFailed,
                "the message does not open: it is for another identity, has other associated \
                 data, or was changed"
            )
        })
    }
}
