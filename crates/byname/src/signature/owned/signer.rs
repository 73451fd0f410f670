//! Making signatures.

use alloc::{vec, vec::Vec};

use byname_schemes::Digest;

use super::{Signature, stamp::StampRequest};
use crate::{
    IdentityKey, RandomSource, Result, Timestamp,
    encoding::wire::NO_EXTENSIONS,
    registry::Purpose,
    signature::statement::{Statement, bad_signing_key},
};

/// The time and the context of a signature that names its signer.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SignOptions<'a> {
    pub(super) signed_at: Timestamp,
    pub(super) context: &'a [u8],
}

impl<'a> SignOptions<'a> {
    /// The time that the signature claims, which is usually now.
    pub fn at(signed_at: Timestamp) -> Self {
        Self { signed_at, context: &[] }
    }

    /// What the signature is for, such as `b"invoices"`. The context is not stored, so the verifier
    /// must give the same context.
    pub fn context(self, context: &'a [u8]) -> Self {
        Self { context, ..self }
    }
}

/// Makes a detached signature, which names its signer.
#[cfg(feature = "std")]
pub fn sign(key: &IdentityKey, message: &[u8], options: SignOptions<'_>) -> Result<Signature> {
    let mut signer = Signer::new(key, options.context)?;
    signer.update(message);
    signer.finish(options.signed_at)
}

/// Makes a compact signature: only the scheme's bytes, for a verifier who knows the signer.
#[cfg(feature = "std")]
pub fn sign_compact(key: &IdentityKey, message: &[u8], context: &[u8]) -> Result<Vec<u8>> {
    let mut signer = Signer::new(key, context)?;
    signer.update(message);
    signer.finish_compact()
}

/// Signs a message that arrives in pieces.
///
/// ```
/// # use byname::{Authority, KeyUse, SetupOptions, Signer, Verifier, VerifyOptions};
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let (params, now) = (authority.public_params(), "2027-03-01".parse()?);
/// # let key = authority.extract(&"kim".parse()?, KeyUse::Sign)?;
/// let mut signer = Signer::new(&key, b"invoices")?;
/// signer.update(b"first part, ");
/// signer.update(b"second part");
/// let signature = signer.finish(now)?;
///
/// let options = VerifyOptions::at(now).context(b"invoices");
/// let mut verifier = Verifier::new(params, None, &signature, options)?;
/// verifier.update(b"first part, second part");
/// assert_eq!(verifier.finish()?.id(), "kim");
/// # Ok::<(), byname::Error>(())
/// ```
pub struct Signer<'a> {
    key: &'a IdentityKey,
    statement: Statement<'a>,
}

impl<'a> Signer<'a> {
    /// Starts a signature, if the key can sign. The verifier must give the same `context`.
    pub fn new(key: &'a IdentityKey, context: &'a [u8]) -> Result<Self> {
        key.signer()?;
        Ok(Self { key, statement: Statement::of(context, &[]) })
    }

    /// Adds the next piece of the message.
    pub fn update(&mut self, piece: &[u8]) {
        self.statement.update(piece);
    }

    /// Makes a detached signature that claims the time `signed_at`. The key must not have expired
    /// by then.
    #[cfg(feature = "std")]
    pub fn finish(self, signed_at: Timestamp) -> Result<Signature> {
        self.finish_with_rng(signed_at, &mut crate::OsRandom)
    }

    /// Makes a detached signature with the caller's randomness.
    pub fn finish_with_rng(
        self,
        signed_at: Timestamp,
        rng: &mut dyn RandomSource,
    ) -> Result<Signature> {
        self.sign(Purpose::DETACHED_SIGNATURE, signed_at, rng).map(|(signature, _)| signature)
    }

    /// Makes a detached signature, in order to stamp it.
    pub fn finish_for_stamp(
        self,
        signed_at: Timestamp,
        rng: &mut dyn RandomSource,
    ) -> Result<StampRequest> {
        self.sign(Purpose::DETACHED_SIGNATURE, signed_at, rng)
            .map(|(signature, statement)| StampRequest::new(signature, &statement))
    }

    pub(super) fn sign(
        self,
        purpose: Purpose,
        signed_at: Timestamp,
        rng: &mut dyn RandomSource,
    ) -> Result<(Signature, Digest)> {
        check_can_verify(self.key, Some(signed_at))?;
        let (key, statement) = (self.key, self.statement.detached(signed_at, NO_EXTENSIONS));
        let value = sign_statement(key, purpose, &[], &statement, rng)?;
        Ok((Signature::new(key, signed_at, value, NO_EXTENSIONS.to_vec()), statement))
    }

    /// Makes a compact signature.
    ///
    /// ```
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let params = authority.public_params();
    /// # let key = authority.extract(&"kim".parse()?, KeyUse::Sign)?;
    /// # let options = VerifyOptions::at("2027-03-01".parse()?);
    /// let mut signer = Signer::new(&key, b"")?;
    /// signer.update(b"report");
    /// let signature = signer.finish_compact()?;
    ///
    /// let mut verifier = Verifier::compact(params, key.identity(), &signature, options);
    /// verifier.update(b"report");
    /// assert_eq!(verifier.finish()?.id(), "kim");
    /// # Ok::<(), byname::Error>(())
    /// ```
    #[cfg(feature = "std")]
    pub fn finish_compact(self) -> Result<Vec<u8>> {
        check_can_verify(self.key, crate::clock::now())?;
        self.finish_compact_with_rng(&mut crate::OsRandom)
    }

    /// Makes a compact signature with the caller's randomness.
    pub fn finish_compact_with_rng(self, rng: &mut dyn RandomSource) -> Result<Vec<u8>> {
        sign_statement(self.key, Purpose::COMPACT_SIGNATURE, &[], &self.statement.compact(), rng)
    }
}

/// A signature that is made after its key has expired never verifies.
pub(super) fn check_can_verify(key: &IdentityKey, time: Option<Timestamp>) -> Result<()> {
    let checked = time.map_or(Ok(()), |time| key.identity().check_unexpired_at(time));
    checked.map_err(|error| error.about("cannot sign"))
}

/// Only a scheme with message recovery takes any `carried` bytes.
pub(crate) fn sign_statement(
    key: &IdentityKey,
    purpose: Purpose,
    carried: &[u8],
    statement: &Digest,
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>> {
    let params = key.public_params();
    let context = params.signature_context(key.identity(), purpose);
    let mut value = vec![0; params.signature().scheme.sizes().output];
    key.signer()?(&context, [carried, &**statement], rng, &mut value).map_err(bad_signing_key)?;
    Ok(value)
}

opaque_debug!(Signer<'a>);
