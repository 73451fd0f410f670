//! Time stamps: an authority's word that a signature existed at some time.

use alloc::vec::Vec;

use byname_schemes::Digest;

use super::Signature;
use crate::{
    Authority, PublicParams, RandomSource, Result, Timestamp,
    role::Role,
    signature::borrowed::{stamp_hash, stamp_statement},
};

/// An authority's signature over a hash and a time. It is verified with whatever it is attached to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub(super) time: Timestamp,
    pub(super) signature: Vec<u8>,
}

impl Stamp {
    /// A stamp from the two values that a key server sends.
    pub fn new(time: Timestamp, signature: Vec<u8>) -> Self {
        Self { time, signature }
    }

    /// The time by the authority's clock.
    pub fn time(&self) -> Timestamp {
        self.time
    }

    /// The role key's signature.
    pub fn signature(&self) -> &[u8] {
        &self.signature
    }

    pub(super) fn verify(&self, params: &PublicParams, hash: &[u8; 32]) -> Result<()> {
        params.verify_role(Role::Stamp, &stamp_statement(hash, self.time), &self.signature)
    }
}

impl Authority {
    /// Stamps the hash of a [`StampRequest`]. `now` must be the true time, whoever asks.
    pub fn stamp(
        &self,
        hash: &[u8; 32],
        now: Timestamp,
        rng: &mut dyn RandomSource,
    ) -> Result<Stamp> {
        Ok(Stamp::new(now, self.sign_as(Role::Stamp, &stamp_statement(hash, now), rng)?))
    }
}

/// A signature that waits for its stamp. A stamped signature is judged at the stamp's time, so it still
/// verifies after its key has expired or was revoked.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let params = authority.public_params();
/// let key = authority.extract(&r#"{"id":"kim","epoch":"2027"}"#.parse()?, KeyUse::Sign)?;
/// let (now, mut signer) = ("2027-12-30".parse()?, Signer::new(&key, b"")?);
/// signer.update(b"report");
/// let request: StampRequest = signer.finish_for_stamp(now, &mut OsRandom)?;
///
/// // Usually the key server does this.
/// let stamp: Stamp = authority.stamp(request.hash(), now, &mut OsRandom)?;
/// let signature = request.finish(params, stamp)?;
///
/// let years_later = VerifyOptions::at("2037-01-01".parse()?);
/// byname::verify(params, None, b"report", &signature, years_later)?;
/// assert_eq!(signature.stamp().map(Stamp::time), Some(now));
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct StampRequest {
    pub(super) signature: Signature,
    pub(super) hash: [u8; 32],
}

impl StampRequest {
    pub(super) fn new(signature: Signature, statement: &Digest) -> Self {
        Self { hash: *signature.stamp_hash(statement), signature }
    }

    /// All that the authority gets to see. It shows neither the signer nor the message.
    pub fn hash(&self) -> &[u8; 32] {
        &self.hash
    }

    /// The signature as it is, for when no stamp can be had.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// The stamped signature. It is an error if the signer is not valid at the stamp's time, because that
    /// signature would never verify.
    pub fn finish(&self, params: &PublicParams, stamp: Stamp) -> Result<Signature> {
        self.signature.check_authority(params)?;
        stamp.verify(params, &self.hash)?;
        let is_valid = self.signature.signer.check_valid_at(stamp.time);
        is_valid.map_err(|error| error.about("cannot stamp"))?;
        Ok(Signature { stamp: Some(stamp), ..self.signature.clone() })
    }
}

impl Signature {
    pub(super) fn stamp_hash(&self, statement: &Digest) -> Digest {
        stamp_hash(&self.unstamped_bytes(), statement)
    }
}
