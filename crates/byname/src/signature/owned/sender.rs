//! The signature in a signed file's preamble. It has a purpose of its own, so no detached signature can
//! serve as one.

use byname_schemes::Digest;

use super::{
    Signature,
    signer::Signer,
    stamp::{Stamp, StampRequest},
};
use crate::{
    Identity, IdentityKey, PublicParams, RandomSource, Result, Timestamp, VerifyOptions,
    registry::Purpose,
    signature::statement::{Statement, bad_signature},
};

impl StampRequest {
    pub(crate) fn sign_preamble(
        key: &IdentityKey,
        message: &[u8],
        signed_at: Timestamp,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        let mut signer = Signer::new(key, &[])?;
        signer.update(message);
        let (signature, statement) = signer.sign(Purpose::SIGNED_FILE, signed_at, rng)?;
        Ok(Self::new(signature, &statement))
    }

    pub(crate) fn for_trailer(self, transcript: &Digest) -> Self {
        Self { hash: **transcript, ..self }
    }
}

impl Signature {
    pub(crate) fn with_trailer(self, stamp: Option<Stamp>) -> Self {
        Self { stamp, ..self }
    }

    /// With a `transcript`, the stamp is the trailer's.
    pub(crate) fn verify_preamble(
        &self,
        params: &PublicParams,
        message: &[u8],
        transcript: Option<&Digest>,
        from: Option<&Identity>,
        options: VerifyOptions<'_>,
    ) -> Result<&Identity> {
        self.check_authority(params)?;
        let statement =
            Statement::of(options.context, message).detached(self.signed_at, &self.extensions);
        let context = params.signature_context(&self.signer, Purpose::SIGNED_FILE);
        params.verifier().verify(&context, &*statement, &self.value).map_err(bad_signature)?;
        self.check_signer(params, transcript.unwrap_or(&self.stamp_hash(&statement)), from, options)
    }
}
