//! An authority's public parameters, checked and prepared.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::fmt;

use byname_schemes::{Context, Encapsulator, Verifier};

use crate::{
    Epoch, Error, ErrorKind, Fingerprint, Identity, Period, Result, SchemeInfo, Timestamp,
    embedded::{PublicParamsRef, params::Summary},
    encoding::{
        armor::Armor,
        object::Format,
        wire::{self, Extension, NO_EXTENSIONS, Reader},
    },
    registry::{ENCRYPTION, EncryptionEntry, Purpose, SIGNATURE, SignatureEntry},
    server_url,
    status::Status,
};

/// An authority's public parameters: all that is needed to encrypt to its identities and to verify
/// their signatures.
///
/// Loading checks the public keys and builds tables, so load once. Clones share the tables.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// let params = PublicParams::parse(authority.public_params().serialize())?;
/// assert_eq!(params.fingerprint(), authority.public_params().fingerprint());
/// assert_eq!((params.encryption_scheme().name, params.period()), ("bf-bls12381", None));
/// assert_eq!(PublicParams::from_bytes(params.as_bytes())?.fingerprint(), params.fingerprint());
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone)]
pub struct PublicParams {
    pub(crate) bytes: Arc<[u8]>,
    pub(crate) server: Option<Arc<str>>,
    pub(crate) status: Option<Status>,
    pub(crate) loaded: Arc<Loaded>,
    pub(crate) prepared: Option<Arc<Prepared>>,
}

/// What takes the place of the shared keys, for one identity.
pub(crate) struct Prepared {
    encapsulator: Option<Box<dyn Encapsulator>>,
    verifier: Option<Box<dyn Verifier>>,
}

pub(crate) struct Loaded {
    summary: Summary,
    encryption: &'static EncryptionEntry,
    encryption_key: Vec<u8>,
    encapsulator: Box<dyn Encapsulator>,
    signature: &'static SignatureEntry,
    signature_key: Vec<u8>,
    verifier: Box<dyn Verifier>,
}

impl PublicParams {
    /// Reads `authority.pub`, in whatever text encoding it was saved.
    pub fn parse(file: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_bytes(&Armor::PUBLIC_PARAMS.read(file.as_ref())?)
    }

    /// The text of `authority.pub`.
    pub fn serialize(&self) -> String {
        Armor::PUBLIC_PARAMS.encode(self.as_bytes())
    }

    /// Reads the binary form.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let view = PublicParamsRef::from_bytes(bytes)?;
        let (encryption, signature) = (view.encryption()?, view.signature()?);
        let refuse = Error::refusing(ErrorKind::InvalidKey, "the authority's public key");
        let loaded = Arc::new(Loaded {
            summary: view.summary,
            encryption,
            encryption_key: view.encryption_key.to_vec(),
            encapsulator: encryption.scheme.encapsulator(view.encryption_key).map_err(&refuse)?,
            signature,
            signature_key: view.signature_key.to_vec(),
            verifier: signature.scheme.verifier(view.signature_key).map_err(&refuse)?,
        });
        let params =
            Self { bytes: bytes.into(), server: None, status: None, loaded, prepared: None };
        Ok(Self { server: server_url::verify(&params)?.map(Arc::from), ..params })
    }

    /// The binary form, for a device.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The URL of the authority's key server, if the authority has [named one](crate::Authority::with_server).
    /// Contact it only if you trust these parameters.
    pub fn server(&self) -> Option<&str> {
        self.server.as_deref()
    }

    /// These parameters, naming no server.
    #[must_use]
    pub fn without_server(&self) -> Self {
        if self.server.is_none() {
            return self.clone();
        }
        Self { bytes: self.encode_with(NO_EXTENSIONS).into(), server: None, ..self.clone() }
    }

    /// The borrowed form, for the functions in [`embedded`](crate::embedded).
    pub fn to_ref(&self) -> PublicParamsRef<'_> {
        let Loaded { summary, encryption_key, signature_key, .. } = &*self.loaded;
        PublicParamsRef::new(&self.bytes, *summary, [encryption_key, signature_key])
    }

    /// The hash that identifies the authority. Compare it with a fingerprint that you trust.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.loaded.summary.fingerprint
    }

    /// The length of epoch that every identity must have, if the authority sets one.
    pub fn period(&self) -> Option<Period> {
        self.loaded.summary.period
    }

    /// The authority's encryption scheme.
    pub fn encryption_scheme(&self) -> SchemeInfo {
        ENCRYPTION.describe(self.encryption())
    }

    /// The authority's signature scheme.
    pub fn signature_scheme(&self) -> SchemeInfo {
        SIGNATURE.describe(self.signature())
    }

    /// Whether a key of this use resists a quantum computer, and so must travel under ML-KEM.
    pub fn has_post_quantum_key(&self, key_use: crate::KeyUse) -> bool {
        self.to_ref().has_post_quantum_key(key_use)
    }

    /// The identity to encrypt to, or to issue a key for, at the time `now`.
    ///
    /// Under an authority with a period, the current epoch is added to an identity that has none,
    /// and an epoch of another length is an error. With a [status](Self::with_status), the id's
    /// current generation is added likewise.
    ///
    /// ```
    /// use byname::{Authority, Period, SetupOptions};
    ///
    /// let authority = Authority::generate(SetupOptions::new().period(Period::Month))?;
    /// let kim = authority.public_params().resolve(&"kim".parse()?, "2027-01-31".parse()?)?;
    /// assert_eq!(kim.as_str(), r#"{"epoch":"2027-01","id":"kim"}"#);
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn resolve(&self, identity: &Identity, now: Timestamp) -> Result<Identity> {
        let identity = self.add_generation(identity)?;
        match (self.period(), identity.epoch()) {
            (Some(period), None) => identity.with_epoch(Epoch::containing(now, period)),
            _ => self.to_ref().check_period(identity.to_ref()).map(|()| identity),
        }
    }

    /// Checks that the identity's key can still be issued at `now` or later, and on the identity's
    /// own terms, and that the [status](Self::with_status) allows it. Nothing should be encrypted to an identity that fails this.
    ///
    /// ```
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let params = authority.public_params();
    /// let kim = Identity::parse("kim")?.with_until("2027-03-01".parse()?)?;
    /// params.check_obtainable(&kim, "2027-02-01".parse()?)?;
    /// assert!(params.check_obtainable(&kim, "2027-04-01".parse()?).is_err());
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn check_obtainable(&self, identity: &Identity, now: Timestamp) -> Result<()> {
        self.check_status_at(now)?;
        self.check_addressee(identity.to_ref())?;
        identity.check_deadline(now)?;
        if let (Some(epoch), Some(until)) = (identity.epoch(), identity.until()) {
            let begins_in_time = epoch.first_second() <= until;
            ensure!(
                begins_in_time,
                InvalidTime,
                "until ({until}) comes before the epoch {epoch} begins"
            );
        }
        #[cfg(all(feature = "bls12-381", feature = "hess"))]
        if identity.is_once()
            && let Some(quorum) = crate::split::Quorum::of(self)?
        {
            quorum.check_overlaps()?;
        }
        Ok(())
    }

    #[cfg(feature = "std")]
    pub(crate) fn check_obtainable_now(&self, identity: &Identity) -> Result<()> {
        crate::clock::now().map_or(Ok(()), |now| self.check_obtainable(identity, now))
    }

    /// The same parameters, but faster for one identity that you use often. Results do not change,
    /// and any other identity still works.
    ///
    /// Verifying is faster under vBNN and `hybrid`, from the second signature on, and under Tso. Encrypting is
    /// faster under a lattice scheme, and under `bf-bls12381` from the second time on. Each prepared
    /// identity takes 8 to 96 KiB, or up to 304 KiB on a Type-1 curve.
    ///
    /// ```
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let params = authority.public_params();
    /// # let key = authority.extract(&"sensor-17".parse()?, KeyUse::Sign)?;
    /// # let (sensor, options) = (key.identity().clone(), VerifyOptions::at("2027-03-01".parse()?));
    /// let for_sensor = params.prepared_for(&sensor);
    /// for reading in [b"21.5", b"21.6"] {
    ///     let signature = byname::sign_compact(&key, reading, b"")?;
    ///     byname::verify_compact(&for_sensor, &sensor, reading, &signature, options)?;
    ///     assert!(byname::verify_compact(&for_sensor, &sensor, b"99.9", &signature, options).is_err());
    /// }
    /// # Ok::<(), byname::Error>(())
    /// ```
    #[must_use]
    pub fn prepared_for(&self, identity: &Identity) -> Self {
        let Loaded { encryption, encapsulator, signature, verifier, .. } = &*self.loaded;
        let (authority, identity) = (self.fingerprint(), identity.to_ref());
        let prepared = Prepared {
            encapsulator: encapsulator.prepare(&encryption.binding(authority, identity)),
            verifier: verifier.prepare(&signature.binding(authority, identity)),
        };
        Self { prepared: Some(Arc::new(prepared)), ..self.clone() }
    }

    /// As [`prepared_for`](Self::prepared_for), for one of many thousands of signers. It takes under 1 KiB, and
    /// under `vbnn-ristretto255` it saves a quarter of the time.
    #[must_use]
    pub fn lightly_prepared_for(&self, signer: &Identity) -> Self {
        let binding = self.signature().binding(self.fingerprint(), signer.to_ref());
        let verifier = self.loaded.verifier.prepare_lightly(&binding);
        Self { prepared: Some(Arc::new(Prepared { encapsulator: None, verifier })), ..self.clone() }
    }

    /// The value of one of the extensions.
    pub(crate) fn extension(&self, wanted: Extension) -> Result<Option<&[u8]>> {
        let mut reader = Reader::new(Format::PUBLIC_PARAMS, &self.bytes)?;
        _ = (reader.array::<3>()?, reader.field()?, reader.field()?);
        reader.finish_finding(Some(wanted))
    }

    /// The binary form of this authority, with other extensions.
    pub(crate) fn encode_with(&self, extensions: &[u8]) -> Vec<u8> {
        let keys = [&self.loaded.encryption_key[..], &self.loaded.signature_key];
        wire::encode(Format::PUBLIC_PARAMS, &self.bytes[2..5], &keys, extensions).to_vec()
    }

    pub(crate) fn check_same_authority(&self, other: &Self) -> Result<()> {
        let (own, other) = (self.fingerprint(), other.fingerprint());
        ensure!(
            own == other,
            WrongAuthority,
            "the authority {own} is needed, but {other} was given"
        );
        Ok(())
    }

    pub(crate) fn encryption(&self) -> &'static EncryptionEntry {
        self.loaded.encryption
    }

    pub(crate) fn signature(&self) -> &'static SignatureEntry {
        self.loaded.signature
    }

    pub(crate) fn encapsulator(&self) -> &dyn Encapsulator {
        self.prepared
            .as_ref()
            .and_then(|own| own.encapsulator.as_deref())
            .unwrap_or(&*self.loaded.encapsulator)
    }

    pub(crate) fn verifier(&self) -> &dyn Verifier {
        self.prepared
            .as_ref()
            .and_then(|own| own.verifier.as_deref())
            .unwrap_or(&*self.loaded.verifier)
    }

    pub(crate) fn signature_context<'a>(
        &'a self,
        signer: &'a Identity,
        purpose: Purpose,
    ) -> Context<'a> {
        self.signature().context(self.fingerprint(), signer.to_ref(), purpose)
    }
}

impl fmt::Debug for PublicParams {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PublicParams")
            .field("fingerprint", self.fingerprint())
            .field("encryption", &self.encryption().name)
            .field("signature", &self.signature().name)
            .field("period", &self.period())
            .finish()
    }
}
