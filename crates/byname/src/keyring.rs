//! Key files, and sets of keys to try.

use alloc::vec::Vec;
use core::slice;

use byname_schemes::SecretBytes;

use crate::{
    ErrorKind, IdentityKey, ObjectKind, Passphrase, Result,
    embedded::IdentityKeyRef,
    encoding::{bech32::Prefix, pasted},
    file::{expected::stray_line, mlkem768x25519::MlKem768X25519Key, x25519::X25519Key},
};

/// The keys of any number of key files: identities' keys, and age's own, classical or post-quantum.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let [kim, lee] = ["kim", "lee"].map(|id| authority.extract(&id.parse()?, KeyUse::Both));
/// # let (kim, lee) = (kim?, lee?);
/// let file = format!("{}{}", *kim.serialize(), *lee.serialize());
/// let keyring = Keyring::parse(&file)?;
/// assert_eq!((keyring.identity_keys().len(), keyring.x25519_key_count()), (2, 0));
/// assert_eq!(keyring.mlkem768x25519_key_count(), 0);
///
/// let mut keyring = Keyring::new();
/// keyring.add_file(&file, |key| key.identity() == lee.identity().to_ref())?;
/// assert_eq!(keyring.identity_keys().len(), 1);
/// let to_kim = byname::encrypt(&[Recipient::new(kim.public_params(), kim.identity())?], b"hello")?;
/// keyring.add(kim);
/// assert_eq!(byname::decrypt(&keyring, &to_kim)?, b"hello");
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Keyring {
    identity: Vec<IdentityKey>,
    x25519: Vec<X25519Key>,
    mlkem768x25519: Vec<MlKem768X25519Key>,
}

impl Keyring {
    /// An empty keyring.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a key file, however it was saved or pasted. A file that has a passphrase must
    /// first be decrypted with [`Passphrase::unprotect`].
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self> {
        let mut keyring = Self::new();
        keyring.add_file(file, |_| true)?;
        Ok(keyring)
    }

    /// Adds the keys of a file. Verifying a key costs about as much as a decryption, so keys for
    /// which `wanted` returns false are skipped. On failure nothing is added.
    pub fn add_file(
        &mut self,
        file: impl AsRef<[u8]>,
        mut wanted: impl FnMut(&IdentityKeyRef<'_>) -> bool,
    ) -> Result<()> {
        self.add_keys(file.as_ref(), &mut wanted, IdentityKey::verify)
    }

    /// As [`add_file`](Self::add_file), for thousands of keys: each is verified only when it first signs or
    /// opens something. Call [`IdentityKey::verify`] before taking a key's bytes or its borrowed form.
    ///
    /// ```
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
    /// # let sealed = seal(key.public_params(), key.identity(), b"21.5", SealOptions::new())?;
    /// let mut keyring = Keyring::new();
    /// keyring.add_file_lazily(key.serialize(), |_| true)?;
    /// assert_eq!(open(&keyring, &sealed, b"")?, b"21.5");
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn add_file_lazily(
        &mut self,
        file: impl AsRef<[u8]>,
        mut wanted: impl FnMut(&IdentityKeyRef<'_>) -> bool,
    ) -> Result<()> {
        self.add_keys(file.as_ref(), &mut wanted, |_| Ok(()))
    }

    fn add_keys(
        &mut self,
        file: &[u8],
        wanted: &mut dyn FnMut(&IdentityKeyRef<'_>) -> bool,
        check: fn(&IdentityKey) -> Result<()>,
    ) -> Result<()> {
        let text = ObjectKind::Key.read_text(file)?;
        let mut added = Self::new();
        // Keys for other plugins, or for a later release, may share the file.
        let (mut has_own_key, mut unsupported) = (false, None);
        for (number, line) in (1..).zip(pasted::entries(&text)) {
            let decode = |prefix: Prefix| {
                prefix.decode(line).ok_or_else(|| {
                    error!(
                        InvalidKey,
                        "key {number} of the file is damaged or cut short: its checksum fails"
                    )
                })
            };
            // The identity with no data is the plugin's, and holds no key.
            if Prefix::KEY.begins(line) && line.len() != Prefix::KEY.encoded_len(0) {
                let last = added.identity.last().or(self.identity.last());
                match load_if(&mut *wanted, decode(Prefix::KEY)?, last, check) {
                    Err(error) if error.kind() == ErrorKind::Unsupported => {
                        unsupported = Some(error);
                    }
                    key => {
                        added.identity.extend(key?);
                        has_own_key = true;
                    }
                }
            } else if Prefix::X25519_KEY.begins(line) {
                added.x25519.push(X25519Key::from_bytes(&decode(Prefix::X25519_KEY)?)?);
                has_own_key = true;
            } else if Prefix::POST_QUANTUM_KEY.begins(line) {
                let key = MlKem768X25519Key::from_bytes(&decode(Prefix::POST_QUANTUM_KEY)?)?;
                added.mlkem768x25519.push(key);
                has_own_key = true;
            } else if !Prefix::is_any_secret(line) {
                return Err(stray_line());
            }
        }
        if !has_own_key {
            let foreign = || {
                error!(
                    Unsupported,
                    "this key is of a type that only age or a plugin reads: use `age -d -i KEY`"
                )
            };
            return Err(unsupported.unwrap_or_else(foreign));
        }
        self.identity.append(&mut added.identity);
        self.x25519.append(&mut added.x25519);
        self.mlkem768x25519.append(&mut added.mlkem768x25519);
        Ok(())
    }

    /// Adds one key.
    pub fn add(&mut self, key: IdentityKey) {
        self.identity.push(key);
    }

    /// The identities' keys, in the order in which they were added.
    pub fn identity_keys(&self) -> &[IdentityKey] {
        &self.identity
    }

    /// The number of X25519 keys.
    pub fn x25519_key_count(&self) -> usize {
        self.x25519.len()
    }

    /// The number of post-quantum age keys.
    pub fn mlkem768x25519_key_count(&self) -> usize {
        self.mlkem768x25519.len()
    }
}

/// The key shares the tables of the `previous` one, if both are of one authority.
fn load_if(
    wanted: impl FnOnce(&IdentityKeyRef<'_>) -> bool,
    bytes: SecretBytes,
    previous: Option<&IdentityKey>,
    check: fn(&IdentityKey) -> Result<()>,
) -> Result<Option<IdentityKey>> {
    if !wanted(&IdentityKeyRef::from_bytes(&bytes)?) {
        return Ok(None);
    }
    let key = IdentityKey::deferred(bytes, previous.map(IdentityKey::public_params))?;
    check(&key).map(|()| Some(key))
}

/// The keys to decrypt with. Functions accept a reference to an [`IdentityKey`], to several
/// identity keys, to a [`Keyring`] or to a [`Passphrase`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Keys<'a> {
    pub(crate) identity: &'a [IdentityKey],
    pub(crate) x25519: &'a [X25519Key],
    pub(crate) mlkem768x25519: &'a [MlKem768X25519Key],
    pub(crate) passphrase: Option<&'a Passphrase>,
}

impl<'a> From<&'a [IdentityKey]> for Keys<'a> {
    fn from(keys: &'a [IdentityKey]) -> Self {
        Self { identity: keys, ..Self::default() }
    }
}

impl<'a> From<&'a IdentityKey> for Keys<'a> {
    fn from(key: &'a IdentityKey) -> Self {
        slice::from_ref(key).into()
    }
}

impl<'a> From<&'a Vec<IdentityKey>> for Keys<'a> {
    fn from(keys: &'a Vec<IdentityKey>) -> Self {
        keys.as_slice().into()
    }
}

impl<'a, const N: usize> From<&'a [IdentityKey; N]> for Keys<'a> {
    fn from(keys: &'a [IdentityKey; N]) -> Self {
        keys.as_slice().into()
    }
}

impl<'a> From<&'a Keyring> for Keys<'a> {
    fn from(keyring: &'a Keyring) -> Self {
        Self {
            x25519: &keyring.x25519,
            mlkem768x25519: &keyring.mlkem768x25519,
            ..keyring.identity_keys().into()
        }
    }
}

impl<'a> From<&'a Passphrase> for Keys<'a> {
    fn from(passphrase: &'a Passphrase) -> Self {
        Self { passphrase: Some(passphrase), ..Self::default() }
    }
}
