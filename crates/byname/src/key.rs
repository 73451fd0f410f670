//! An identity's key, verified and loaded.

use alloc::{boxed::Box, collections::BTreeMap, format, string::String, sync::Arc, vec::Vec};
use core::{
    fmt,
    sync::atomic::{AtomicBool, Ordering},
};

use byname_schemes::{Decapsulator, SecretBytes, Signer};
use once_cell::race::OnceBox;
use zeroize::Zeroizing;

use crate::{
    Error, ErrorKind, Identity, KeyUse, Keyring, PublicParams, Result,
    embedded::IdentityKeyRef,
    encoding::{
        bech32::Prefix,
        object::Format,
        wire::{self, NO_EXTENSIONS},
    },
};

/// The key of one identity under one authority: it decrypts, signs, or does both.
///
/// A key is verified against its authority when it is read, unless it is read
/// [lazily](Keyring::add_file_lazily). Clones share one secret, which is wiped
/// when the last clone is dropped.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// let issued = authority.extract(&"kim".parse()?, KeyUse::Sign)?;
/// let key = IdentityKey::parse(issued.serialize())?;
/// assert_eq!((&*key.identity().id(), key.key_use()), ("kim", KeyUse::Sign));
///
/// // A key names its own authority, so see that it is the one that you trust.
/// assert_eq!(key.public_params().fingerprint(), authority.public_params().fingerprint());
/// assert_eq!(IdentityKey::from_bytes(&key.to_bytes())?.serialize(), issued.serialize());
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone)]
pub struct IdentityKey(Arc<Loaded>);

struct Loaded {
    params: PublicParams,
    identity: Identity,
    key_use: KeyUse,
    bytes: SecretBytes,
    /// The two secrets in `bytes`: for decrypting and for signing.
    secrets: [SecretBytes; 2],
    awaits_verifying: AtomicBool,
    // Loaded on first use, as a key that was just issued is usually only saved.
    decapsulator: OnceBox<Decapsulator>,
    signer: OnceBox<Signer>,
}

impl IdentityKey {
    /// Reads a key file that holds one key, in whatever text encoding it was saved. Earlier generations of
    /// that key are passed over. For a file with several keys, use a [`Keyring`].
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self> {
        let all = Keyring::parse(file)?;
        let is_superseded = Self::superseded_among(all.identity_keys());
        let mut keys: Vec<_> =
            all.identity_keys().iter().filter(|key| !is_superseded(key)).collect();
        match (keys.len(), keys.pop()) {
            (1, Some(key)) => Ok(key.clone()),
            (count, _) => Err(error!(WrongObject, "the file holds {count} identity keys, not one")),
        }
    }

    /// The text of a key file, which age reads too.
    pub fn serialize(&self) -> Zeroizing<String> {
        let comments = format!(
            "# Byname identity key. Keep it secret.\n# identity: {}\n# use: {}\n# authority: {}\n",
            self.0.identity,
            self.0.key_use.name(),
            self.0.params.fingerprint(),
        );
        [&comments, &*Prefix::KEY.encode(&self.0.bytes), "\n"].concat().into()
    }

    /// Reads the binary form.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let key = Self::deferred(bytes.to_vec().into(), None)?;
        key.verify().map(|()| key)
    }

    /// Reads the binary form of a key that this program has already verified, and shares the tables
    /// of `params`, its authority. **The secret is not checked again**, so use
    /// [`from_bytes`](Self::from_bytes) for bytes that come from anywhere else.
    ///
    /// ```
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
    /// let again = IdentityKey::from_trusted_bytes(key.public_params(), &key.to_bytes())?;
    /// assert_eq!(again.serialize(), key.serialize());
    ///
    /// let other = Authority::generate(SetupOptions::new())?;
    /// let error = IdentityKey::from_trusted_bytes(other.public_params(), &key.to_bytes()).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::WrongAuthority);
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn from_trusted_bytes(params: &PublicParams, bytes: &[u8]) -> Result<Self> {
        if IdentityKeyRef::from_bytes(bytes)?.public_params().as_bytes() != params.as_bytes() {
            return Err(error!(WrongAuthority, "the key was issued by another authority"));
        }
        Self::trusted(params, bytes.to_vec().into())
    }

    /// The binary form, for a device.
    pub fn to_bytes(&self) -> Zeroizing<Vec<u8>> {
        self.0.bytes.clone()
    }

    /// The borrowed form, for the functions in [`embedded`](crate::embedded).
    pub fn to_ref(&self) -> IdentityKeyRef<'_> {
        let Loaded { params, identity, key_use, secrets: [decryption_key, signing_key], .. } =
            &*self.0;
        let (params, identity) = (params.to_ref(), identity.to_ref());
        IdentityKeyRef { params, identity, key_use: *key_use, decryption_key, signing_key }
    }

    /// The authority that issued the key.
    pub fn public_params(&self) -> &PublicParams {
        &self.0.params
    }

    /// The identity that the key belongs to.
    pub fn identity(&self) -> &Identity {
        &self.0.identity
    }

    /// Whether the key decrypts, signs or does both.
    pub fn key_use(&self) -> KeyUse {
        self.0.key_use
    }

    /// This key with the uses of `other` too, which must be a key of the same identity and authority.
    ///
    /// ```
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// let of = |name: &str, key_use| authority.extract(&name.parse()?, key_use);
    /// let both = of("kim", KeyUse::Sign)?.joined(&of("kim", KeyUse::Decrypt)?)?;
    /// assert_eq!(both.to_bytes(), of("kim", KeyUse::Both)?.to_bytes());
    /// assert!(both.joined(&of("lee", KeyUse::Sign)?).is_err());
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn joined(&self, other: &Self) -> Result<Self> {
        let (Loaded { params, identity, secrets, .. }, parts, other) =
            (&*self.0, [self, other], &*other.0);
        let is_same =
            (params.fingerprint(), identity) == (other.params.fingerprint(), &other.identity);
        ensure!(is_same, NoMatchingKey, "the keys differ in identity or authority");
        let [decryption, signing] = [0, 1].map(|half| {
            if secrets[half].is_empty() { &other.secrets[half] } else { &secrets[half] }
        });
        Ok(Self::from_secrets(params, identity, [decryption, signing])?.made_of(&parts))
    }

    /// This key without its power to sign, if it decrypts.
    pub fn for_decrypting(&self) -> Result<Self> {
        let secrets = [self.to_ref().decryption_key()?, &[]];
        Ok(Self::from_secrets(&self.0.params, &self.0.identity, secrets)?.made_of(&[self]))
    }

    /// Gives a test of whether `keys` have a later generation of a key's `id`. Such a key is only for opening
    /// old files.
    pub fn superseded_among(keys: &[Self]) -> impl Fn(&Self) -> bool + use<> {
        let name =
            |key: &Self| (*key.public_params().fingerprint().as_bytes(), key.identity().id());
        let mut newest = BTreeMap::new();
        for key in keys {
            let generation = newest.entry(name(key)).or_insert(0);
            *generation = key.identity().generation().max(*generation);
        }
        move |key| newest.get(&name(key)).is_some_and(|&it| it > key.identity().generation())
    }

    /// This key under other parameters of its own authority: ones that name a server, or follow a
    /// [status](PublicParams::with_status). A [`channel`](crate::channel) follows the status of its key.
    pub fn with_params(&self, params: &PublicParams) -> Result<Self> {
        let Loaded { params: own, identity, secrets: [decryption, signing], .. } = &*self.0;
        own.check_same_authority(params)?;
        Ok(Self::from_secrets(params, identity, [decryption, signing])?.made_of(&[self]))
    }

    /// For decrypting and for signing. They are not checked.
    pub(crate) fn from_secrets(
        params: &PublicParams,
        identity: &Identity,
        [decryption, signing]: [&[u8]; 2],
    ) -> Result<Self> {
        let fields = [params.as_bytes(), identity.as_str().as_bytes(), decryption, signing];
        Self::trusted(params, wire::encode(Format::KEY, &[], &fields, NO_EXTENSIONS))
    }

    /// A key that awaits verifying. Keys of one authority share its tables, if `loaded` is that authority.
    pub(crate) fn deferred(bytes: SecretBytes, loaded: Option<&PublicParams>) -> Result<Self> {
        let view = IdentityKeyRef::from_bytes(&bytes)?;
        let params = match loaded {
            Some(params) if params.as_bytes() == view.public_params().as_bytes() => params.clone(),
            _ => PublicParams::from_bytes(view.public_params().as_bytes())?,
        };
        let key = Self::trusted(&params, bytes)?;
        key.0.awaits_verifying.store(true, Ordering::Relaxed);
        Ok(key)
    }

    fn made_of(self, parts: &[&Self]) -> Self {
        let awaits = parts.iter().any(|it| it.0.awaits_verifying.load(Ordering::Relaxed));
        self.0.awaits_verifying.store(awaits, Ordering::Relaxed);
        self
    }

    /// Checks that the authority issued this key, which costs about as much as a decryption.
    pub fn verify(&self) -> Result<()> {
        let (view, params) = (self.to_ref(), &self.0.params);
        if let Ok(key) = view.decryption_key() {
            let binding = params.encryption().binding(params.fingerprint(), view.identity());
            params.encapsulator().check_key(&binding, key).map_err(refuse)?;
        }
        if let Ok(key) = view.signing_key() {
            let binding = params.signature().binding(params.fingerprint(), view.identity());
            params.verifier().check_key(&binding, key).map_err(refuse)?;
        }
        self.0.awaits_verifying.store(false, Ordering::Relaxed);
        Ok(())
    }

    pub(crate) fn verify_once(&self) -> Result<()> {
        if self.0.awaits_verifying.load(Ordering::Relaxed) {
            self.verify().map_err(|error| error!(InvalidKey, "{}: {error}", self.0.identity))?;
        }
        Ok(())
    }

    pub(crate) fn trusted(params: &PublicParams, bytes: SecretBytes) -> Result<Self> {
        let view = IdentityKeyRef::from_bytes(&bytes)?;
        Ok(Self(Arc::new(Loaded {
            params: params.clone(),
            identity: view.identity().into(),
            key_use: view.key_use(),
            secrets: view.secrets().map(|secret| secret.to_vec().into()),
            bytes,
            awaits_verifying: false.into(),
            decapsulator: OnceBox::new(),
            signer: OnceBox::new(),
        })))
    }

    /// For trials. Call [`verify_once`](Self::verify_once) before relying on one that succeeds.
    pub(crate) fn decapsulator(&self) -> Result<&Decapsulator> {
        self.0.decapsulator.get_or_try_init(|| {
            let (scheme, key) = (self.0.params.encryption().scheme, self.to_ref());
            let loaded = scheme.decapsulator(key.params.encryption_key, key.decryption_key()?);
            loaded.map(Box::new).map_err(refuse)
        })
    }

    pub(crate) fn signer(&self) -> Result<&Signer> {
        self.0.signer.get_or_try_init(|| {
            self.verify_once()?;
            let (scheme, key) = (self.0.params.signature().scheme, self.to_ref());
            let loaded = scheme.signer(key.params.signature_key, key.signing_key()?);
            loaded.map(Box::new).map_err(refuse)
        })
    }
}

fn refuse(cause: byname_schemes::Error) -> Error {
    Error::refusing(ErrorKind::InvalidKey, "the identity key")(cause)
}

impl fmt::Debug for IdentityKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("IdentityKey")
            .field("authority", self.0.params.fingerprint())
            .field("identity", &self.0.identity)
            .field("key_use", &self.0.key_use)
            .finish_non_exhaustive()
    }
}
