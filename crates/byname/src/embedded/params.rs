//! The binary form of an authority's public parameters.

use byname_schemes::hash;

use crate::{
    Fingerprint, KeyUse, Period, Result,
    encoding::{object::Format, wire::Reader},
    identity::borrowed::IdentityRef,
    registry::{ENCRYPTION, EncryptionEntry, SIGNATURE, SignatureEntry},
};

/// An authority's public parameters, borrowed.
///
/// A scheme is looked up, and its public key checked, each time it is used. So a build that has
/// only one of the authority's two schemes can still use that scheme.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new().period(Period::Day))?;
/// let flash = authority.public_params().as_bytes();
/// let params = embedded::PublicParamsRef::from_bytes(flash)?;
/// assert_eq!((params.as_bytes(), params.period()), (flash, Some(Period::Day)));
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PublicParamsRef<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) summary: Summary,
    pub(crate) encryption_key: &'a [u8],
    pub(crate) signature_key: &'a [u8],
    /// Those of the bundle that this came from, if any.
    pub(crate) names: super::bundle::Names<'a>,
}

/// What the formats need to know of an authority, whether its keys are borrowed or loaded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub(crate) encryption_code: u8,
    pub(crate) signature_code: u8,
    pub(crate) period: Option<Period>,
    pub(crate) fingerprint: Fingerprint,
}

impl<'a> PublicParamsRef<'a> {
    /// Reads the bytes that `PublicParams::as_bytes` gives.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(Format::PUBLIC_PARAMS, bytes)?;
        let choices @ [encryption_code, signature_code, period_code] = *reader.array()?;
        let (encryption_key, signature_key) = (reader.field()?, reader.field()?);
        reader.finish()?;

        let period = Period::ALL.into_iter().find(|period| period.code() == period_code);
        if period.is_none() && period_code != 0 {
            return Err(error!(Unsupported, "the authority's period needs a newer Byname"));
        }
        let fingerprint = hash("byname/v1/fingerprint", &[&choices, encryption_key, signature_key]);
        let summary = Summary {
            encryption_code,
            signature_code,
            period,
            fingerprint: Fingerprint(*fingerprint),
        };
        Ok(Self::new(bytes, summary, [encryption_key, signature_key]))
    }

    pub(crate) fn new(
        bytes: &'a [u8],
        summary: Summary,
        [encryption_key, signature_key]: [&'a [u8]; 2],
    ) -> Self {
        Self {
            bytes,
            summary,
            encryption_key,
            signature_key,
            names: super::bundle::Names::default(),
        }
    }

    /// The binary form.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The hash that identifies the authority.
    pub fn fingerprint(&self) -> &Fingerprint {
        &self.summary.fingerprint
    }

    /// The length of epoch that every identity must have, if the authority sets one.
    pub fn period(&self) -> Option<Period> {
        self.summary.period
    }

    pub(crate) fn encryption(&self) -> Result<&'static EncryptionEntry> {
        ENCRYPTION.by_code(self.summary.encryption_code)
    }

    pub(crate) fn signature(&self) -> Result<&'static SignatureEntry> {
        SIGNATURE.by_code(self.summary.signature_code)
    }

    /// A scheme that this build lacks counts as classical.
    pub(crate) fn has_post_quantum_key(&self, key_use: KeyUse) -> bool {
        key_use.decrypts() && self.encryption().is_ok_and(|it| it.post_quantum)
            || key_use.signs() && self.signature().is_ok_and(|it| it.post_quantum)
    }

    pub(crate) fn public_for(
        &self,
        context: &byname_schemes::Context<'_>,
    ) -> byname_schemes::Public<'a> {
        let prepared = self.names.prepared_for(context.binding.identity);
        byname_schemes::Public { master: self.encryption_key, prepared }
    }

    /// Checks that the authority would issue a key for an identity with this epoch.
    pub(crate) fn check_period(&self, identity: IdentityRef<'_>) -> Result<()> {
        match (self.period(), identity.epoch()) {
            (Some(period), None) => Err(error!(
                WrongPeriod,
                "this authority's identities need a {period} as their epoch"
            )),
            (Some(period), Some(epoch)) if epoch.period() != period => Err(error!(
                WrongPeriod,
                "this authority's epochs are each a {period}, but {epoch} is a {}",
                epoch.period()
            )),
            _ => Ok(()),
        }
    }
}
