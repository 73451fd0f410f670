//! The twelve bytes that begin a sealed message.

use crate::{
    Cipher, Epoch, Result, SchemeInfo,
    embedded::{IdentityKeyRef, IdentityRef, PublicParamsRef},
    encoding::{
        object::{Format, VERSION},
        wire::Reader,
    },
    registry::ENCRYPTION,
};

/// Says which key opens a sealed message. The header is not authenticated until the message is
/// opened.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let params = authority.public_params();
/// # let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
/// let options = SealOptions::new().cipher(Cipher::ChamHmacSha256);
/// let header = SealedHeader::parse(&byname::seal(params, key.identity(), b"21.5", options)?)?;
/// assert_eq!((header.scheme()?, header.cipher()), (params.encryption_scheme(), Cipher::ChamHmacSha256));
/// assert!(params.fingerprint().as_bytes().starts_with(&header.authority_hint()));
/// assert_eq!(header.epoch(), key.identity().epoch());
/// assert!(header.could_be_for(&key.to_ref()));
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SealedHeader {
    scheme_code: u8,
    cipher: Cipher,
    authority_hint: [u8; 4],
    epoch: Option<Epoch>,
}

impl SealedHeader {
    pub(super) const LEN: usize = 12;

    /// Reads the header at the start of a sealed message.
    pub fn parse(sealed: &[u8]) -> Result<Self> {
        Self::read(&mut Reader::new(Format::SEALED_MESSAGE, sealed)?)
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let [scheme_code, cipher] = *reader.array()?;
        let cipher = match cipher {
            1 => Cipher::ChaCha20Poly1305,
            2 => Cipher::ChamHmacSha256,
            _ => return Err(Cipher::unsupported()),
        };
        let authority_hint = *reader.array()?;
        let epoch = match *reader.array()? {
            [0, 0, 0, 0] => None,
            bytes => Some(Epoch::from_bytes(bytes).map_err(|_| {
                error!(Malformed, "the sealed message's epoch is not a valid date")
            })?),
        };
        Ok(Self { scheme_code, cipher, authority_hint, epoch })
    }

    pub(super) fn new(params: &PublicParamsRef<'_>, to: IdentityRef<'_>, cipher: Cipher) -> Self {
        Self {
            scheme_code: params.summary.encryption_code,
            cipher,
            authority_hint: params.fingerprint().hint(),
            epoch: to.epoch(),
        }
    }

    pub(super) fn to_bytes(self) -> [u8; Self::LEN] {
        let mut bytes = [0; Self::LEN];
        let start = [Format::SEALED_MESSAGE.tag, VERSION, self.scheme_code, self.cipher as u8];
        bytes[..4].copy_from_slice(&start);
        bytes[4..8].copy_from_slice(&self.authority_hint);
        bytes[8..].copy_from_slice(&self.epoch.map_or([0; 4], Epoch::to_bytes));
        bytes
    }

    /// The encryption scheme, if this build has it.
    pub fn scheme(&self) -> Result<SchemeInfo> {
        ENCRYPTION.by_code(self.scheme_code).map(|entry| ENCRYPTION.describe(entry))
    }

    /// The cipher.
    pub fn cipher(&self) -> Cipher {
        self.cipher
    }

    /// The first four bytes of the authority's fingerprint.
    pub fn authority_hint(&self) -> [u8; 4] {
        self.authority_hint
    }

    /// The recipient's epoch, if it has one.
    pub fn epoch(&self) -> Option<Epoch> {
        self.epoch
    }

    /// Whether `key` is of this authority and epoch, and so worth trying.
    pub fn could_be_for(&self, key: &IdentityKeyRef<'_>) -> bool {
        *self == Self::new(key.public_params(), key.identity(), self.cipher)
    }

    /// Says how the key of `holder` differs from the one that is needed.
    pub(crate) fn check_is_for(
        &self,
        params: &PublicParamsRef<'_>,
        holder: IdentityRef<'_>,
    ) -> Result<()> {
        let offered = &Self::new(params, holder, self.cipher);
        let [needed_hint, hint] = [self, offered].map(|h| u32::from_be_bytes(h.authority_hint));
        ensure!(
            (needed_hint, self.scheme_code) == (hint, offered.scheme_code),
            NoMatchingKey,
            "the message is for the authority {needed_hint:08x}…, but the key is from {hint:08x}…"
        );
        match (self.epoch, offered.epoch) {
            (Some(needed), Some(epoch)) if needed != epoch => Err(error!(
                NoMatchingKey,
                "the message is for the epoch {needed}, but the key is for {epoch}"
            )),
            (Some(needed), None) => Err(error!(
                NoMatchingKey,
                "the message is for the epoch {needed}, but the key has no epoch"
            )),
            (None, Some(epoch)) => {
                Err(error!(NoMatchingKey, "the message has no epoch, but the key is for {epoch}"))
            }
            _ => Ok(()),
        }
    }
}
