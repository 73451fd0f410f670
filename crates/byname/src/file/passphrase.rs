//! Secret files under a passphrase: age files with one scrypt stanza.

use alloc::{
    string::{String, ToString},
    vec,
    vec::Vec,
};

use byname_schemes::random_bytes;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use zeroize::Zeroizing;

use super::{
    Encryptor, FileKey, HeaderReader, RecipientInfo, Stanza, decoder::Decoder,
    decryptor::decrypt_into, header::Parser, stanza, start::FileStart,
};
use crate::{EncryptOptions, ObjectKind, RandomSource, Result};

pub(super) const TAG: &str = "scrypt";

/// age's default: 256 MiB, and about a second.
const LOG_WORK: u8 = 18;
/// 1 GiB. A file chooses its own cost, so there must be a limit.
const MAX_LOG_WORK: u8 = 20;

type Salt = [u8; 16];

/// Protects a secret file. It is wiped when it is dropped.
///
/// ```
/// use byname::{Authority, Passphrase, SetupOptions};
///
/// let authority = Authority::generate(SetupOptions::new())?;
/// let passphrase = Passphrase::new("correct horse battery staple")?;
/// let file = passphrase.protect(authority.serialize())?;
///
/// assert!(Passphrase::protects(&file));
/// assert_eq!(Authority::parse(passphrase.unprotect(&file)?)?.serialize(), authority.serialize());
/// # Ok::<(), byname::Error>(())
/// ```
pub struct Passphrase(Zeroizing<String>);

impl Passphrase {
    /// Takes the text exactly as it is, as age does. It must not be empty. To open a file, its composed and
    /// decomposed forms are tried too, because keyboards differ in how they give accents.
    pub fn new(text: impl Into<String>) -> Result<Self> {
        let text = Zeroizing::new(text.into());
        ensure!(!text.is_empty(), WrongPassphrase, "the passphrase is empty");
        Ok(Self(text))
    }

    /// Whether `file` is encrypted to a passphrase.
    pub fn protects(file: impl AsRef<[u8]>) -> bool {
        let file = file.as_ref();
        // The readers keep what they are given, so they must not see a secret that has no passphrase.
        if ObjectKind::find(file) != Some(ObjectKind::EncryptedFile) {
            return false;
        }
        // The header comes first. A fault after it, such as this cut, does not matter.
        let (mut decoder, mut bytes) = (Decoder::new(true), Vec::new());
        let start = decoder.update(&file[..file.len().min(ObjectKind::DETECT_LEN)], &mut bytes);
        _ = start.and_then(|()| decoder.finish(&mut bytes));
        let header = Parser::default().update(&mut &bytes[..]);
        matches!(header, Ok(Some(header)) if header.recipients() == [RecipientInfo::Passphrase])
    }

    /// Encrypts a secret file, giving armored text.
    #[cfg(feature = "std")]
    pub fn protect(&self, secret: impl AsRef<[u8]>) -> Result<String> {
        self.protect_with_rng(secret, &mut crate::OsRandom)
    }

    /// Encrypts a secret file with the caller's randomness.
    ///
    /// ```
    /// # use byname::{OsRandom, Passphrase};
    /// let file = Passphrase::new("correct horse")?.protect_with_rng("a secret", &mut OsRandom)?;
    /// assert!(Passphrase::protects(file));
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn protect_with_rng(
        &self,
        secret: impl AsRef<[u8]>,
        rng: &mut dyn RandomSource,
    ) -> Result<String> {
        let start = FileStart::new(false, rng, |file_key, rng| {
            let salt = random_bytes(rng)?;
            let arguments = vec![stanza::encode(&*salt), LOG_WORK.to_string()];
            let body = file_key.wrap(&*self.wrapping_key(&salt, LOG_WORK)?);
            Ok(vec![Stanza::new(TAG.into(), arguments, body)])
        })?;
        let encryptor = Encryptor::start(start, EncryptOptions::new().armor(true));
        Ok(encryptor.encrypt_all(secret.as_ref()).into_iter().map(char::from).collect())
    }

    /// Decrypts a secret file, however it was saved or pasted.
    pub fn unprotect(&self, file: impl AsRef<[u8]>) -> Result<Zeroizing<Vec<u8>>> {
        decrypt_into(HeaderReader::pasted(), self.into(), file.as_ref())
    }

    pub(super) fn unwrap(&self, stanza: &Stanza) -> Result<FileKey> {
        let (salt, log_work) = parameters(stanza)?;
        ensure!(
            log_work <= MAX_LOG_WORK,
            TooLarge,
            "the passphrase's work factor is 2^{log_work}; at most 2^{MAX_LOG_WORK} is accepted"
        );
        let open = |spelling: &Self| {
            spelling
                .wrapping_key(&salt, log_work)
                .map(|key| FileKey::unwrap(&key, stanza.body()))
                .transpose()
        };
        let found = open(self).or_else(|| self.other_spellings().iter().find_map(open));
        found.unwrap_or_else(|| Err(error!(WrongPassphrase, "the passphrase is wrong")))
    }

    fn other_spellings(&self) -> Vec<Self> {
        if self.0.is_ascii() {
            return Vec::new();
        }
        // Either form is at most three times as long, so neither leaves a copy by growing.
        let [mut nfc, mut nfd] =
            [(); 2].map(|()| Zeroizing::new(String::with_capacity(3 * self.0.len())));
        nfc.extend(ComposingNormalizerBorrowed::new_nfc().normalize_iter(self.0.chars()));
        nfd.extend(DecomposingNormalizerBorrowed::new_nfd().normalize_iter(self.0.chars()));
        [nfc, nfd].into_iter().filter(|form| *form != self.0).map(Self).collect()
    }

    fn wrapping_key(&self, salt: &Salt, log_work: u8) -> Result<Zeroizing<[u8; 32]>> {
        // scrypt aborts if it gets no memory, so ask first. The rest is for its smaller buffers.
        let (mut room, len) = (Vec::<u8>::new(), 1024_usize << log_work);
        let has_room = room.try_reserve_exact(len + (1 << 20)).is_ok();
        drop(core::hint::black_box(room));
        ensure!(has_room, TooLarge, "not enough memory: the passphrase needs {} MiB", len >> 20);

        let salt = [b"age-encryption.org/v1/scrypt".as_slice(), salt].concat();
        let cost = scrypt::Params::new(log_work, 8, 1).expect("the work is within scrypt's limits");
        let mut key = Zeroizing::new([0; 32]);
        scrypt::scrypt(self.0.as_bytes(), &salt, &cost, &mut *key).expect("32 bytes are allowed");
        Ok(key)
    }
}

opaque_debug!(Passphrase);

/// The salt, and the logarithm of the work.
pub(super) fn parameters(stanza: &Stanza) -> Result<(Salt, u8)> {
    let ([salt, work], FileKey::WRAPPED_LEN) = (stanza.arguments(), stanza.body().len()) else {
        return Err(stanza.malformed());
    };
    let log_work = work.parse::<u8>().ok().filter(|_| !work.starts_with(['0', '+']));
    stanza::decode_array(salt).zip(log_work).ok_or_else(|| stanza.malformed())
}
