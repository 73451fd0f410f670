//! An authority's public parameters, checked and prepared.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::fmt;

use byname_schemes::{Context, Encapsulator, Verifier};

use crate::{
    Epoch, Error, ErrorKind, Fingerprint, Identity, Period, Result, SchemeInfo, Timestamp,
    embedded::{PublicParamsRef, params::Summary},
    encoding::armor::Armor,
    registry::{ENCRYPTION, EncryptionEntry, Purpose, SIGNATURE, SignatureEntry},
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
pub struct PublicParams(Arc<Loaded>, Option<Arc<Prepared>>);

/// What takes the place of the shared keys, for one identity.
struct Prepared {
    encapsulator: Option<Box<dyn Encapsulator>>,
    verifier: Option<Box<dyn Verifier>>,
}

struct Loaded {
    bytes: Vec<u8>,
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
        Ok(Self(
            Arc::new(Loaded {
                bytes: bytes.to_vec(),
                summary: view.summary,
                encryption,
                encryption_key: view.encryption_key.to_vec(),
                encapsulator: encryption
                    .scheme
                    .encapsulator(view.encryption_key)
                    .map_err(&refuse)?,
                signature,
                signature_key: view.signature_key.to_vec(),
                verifier: signature.scheme.verifier(view.signature_key).map_err(&refuse)?,
            }),
            None,
        ))
    }

    /// The binary form, for a device.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// The borrowed form, for the functions in [`embedded`](crate::embedded).
    pub fn to_ref(&self) -> PublicParamsRef<'_> {
        let Loaded { bytes, summary, encryption_key, signature_key, .. } = &*self.0;
        PublicParamsRef::new(bytes, *summary, [encryption_key, signature_key])
    }

    /// The hash that identifies the authority. Compare it with a fingerprint that you trust.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.0.summary.fingerprint
    }

    /// The length of epoch that every identity must have, if the authority sets one.
    pub fn period(&self) -> Option<Period> {
        self.0.summary.period
    }

    /// The authority's encryption scheme.
    pub fn encryption_scheme(&self) -> SchemeInfo {
        ENCRYPTION.describe(self.encryption())
    }

    /// The authority's signature scheme.
    pub fn signature_scheme(&self) -> SchemeInfo {
        SIGNATURE.describe(self.signature())
    }

    /// The identity to encrypt to, or to issue a key for, at the time `now`.
    ///
    /// Under an authority with a period, the current epoch is added to an identity that has none,
    /// and an epoch of another length is an error. Under any other authority, the identity is
    /// returned unchanged.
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
        match (self.period(), identity.epoch()) {
            (Some(period), None) => identity.with_epoch(Epoch::containing(now, period)),
            _ => self.to_ref().check_period(identity.to_ref()).map(|()| identity.clone()),
        }
    }

    /// Checks that the identity's key can still be issued at `now` or later, and on the identity's
    /// own terms. Nothing should be encrypted to an identity that fails this.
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
    /// Verifying is faster under vBNN, from the second signature on, and under Tso. Encrypting is
    /// faster under a lattice scheme. Each prepared identity takes 8 to 24 KiB, or up to 304 KiB on
    /// a Type-1 curve.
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
        let Loaded { encryption, encapsulator, signature, verifier, .. } = &*self.0;
        let (authority, identity) = (self.fingerprint(), identity.to_ref());
        let prepared = Prepared {
            encapsulator: encapsulator.prepare(&encryption.binding(authority, identity)),
            verifier: verifier.prepare(&signature.binding(authority, identity)),
        };
        Self(self.0.clone(), Some(Arc::new(prepared)))
    }

    pub(crate) fn encryption(&self) -> &'static EncryptionEntry {
        self.0.encryption
    }

    pub(crate) fn signature(&self) -> &'static SignatureEntry {
        self.0.signature
    }

    pub(crate) fn encapsulator(&self) -> &dyn Encapsulator {
        self.1.as_ref().and_then(|own| own.encapsulator.as_deref()).unwrap_or(&*self.0.encapsulator)
    }

    pub(crate) fn verifier(&self) -> &dyn Verifier {
        self.1.as_ref().and_then(|own| own.verifier.as_deref()).unwrap_or(&*self.0.verifier)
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
