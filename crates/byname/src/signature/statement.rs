//! What a signature attests, and when a verifier accepts it.

use byname_schemes::{Digest, hash};
use sha2::{Digest as _, Sha256};

use crate::{Epoch, Error, ErrorKind, Result, Timestamp, embedded::IdentityRef};

/// A message, hashed as it arrives, and its context.
pub(crate) struct Statement<'a> {
    context: &'a [u8],
    message: Sha256,
}

impl<'a> Statement<'a> {
    pub(crate) fn of(context: &'a [u8], message_start: &[u8]) -> Self {
        Self { context, message: Sha256::new_with_prefix(message_start) }
    }

    pub(crate) fn update(&mut self, more_message: &[u8]) {
        self.message.update(more_message);
    }

    /// What the scheme signs for a compact signature.
    pub(crate) fn compact(self) -> Digest {
        hash("byname/v1/compact", &[self.context, &self.message.finalize()])
    }

    /// What the scheme signs for a detached signature.
    pub(crate) fn detached(self, signed_at: Timestamp, extensions: &[u8]) -> Digest {
        let signed_at = signed_at.to_unix().to_be_bytes();
        hash(
            "byname/v1/detached",
            &[self.context, &self.message.finalize(), &signed_at, extensions],
        )
    }
}

pub(crate) fn bad_signing_key(cause: byname_schemes::Error) -> Error {
    Error::refusing(ErrorKind::InvalidKey, "the signing key")(cause)
}

pub(crate) fn bad_signature(cause: byname_schemes::Error) -> Error {
    match cause {
        byname_schemes::Error::Rejected => error!(
            BadSignature,
            "the signature is not valid: the message, the context or the signer differs from what was signed"
        ),
        _ => Error::refusing(ErrorKind::BadSignature, "the signature")(cause),
    }
}

/// When a signer must be valid, and the context that the signature must have.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let params = authority.public_params();
/// let key = authority.extract(&r#"{"id":"kim","epoch":"2027"}"#.parse()?, KeyUse::Sign)?;
/// let options = SignOptions::at("2027-03-01".parse()?).context(b"invoices");
/// let signature = byname::sign(&key, b"pay", options)?;
/// let verify = |options: VerifyOptions| {
///     byname::verify(params, None, b"pay", &signature, options.context(b"invoices"))
/// };
///
/// verify(VerifyOptions::during("2027-12".parse()?))?;
/// verify(VerifyOptions::at_signing_time())?;
/// assert_eq!(verify(VerifyOptions::at("2028-01-01".parse()?)).unwrap_err().kind(), ErrorKind::Expired);
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct VerifyOptions<'a> {
    /// Its first and last second. Without one, the signer's claim is trusted.
    span: Option<(Timestamp, Timestamp)>,
    pub(crate) context: &'a [u8],
}

impl<'a> VerifyOptions<'a> {
    /// The signer's `epoch`, `after` and `until` must include `time`, which is usually now. A
    /// [stamped](crate::StampRequest) signature is judged at its stamp's time instead.
    pub fn at(time: Timestamp) -> Self {
        Self { span: Some((time, time)), context: &[] }
    }

    /// The signer must be valid at some moment of `epoch`. This is for a device that has no clock.
    pub fn during(epoch: Epoch) -> Self {
        Self { span: Some((epoch.first_second(), epoch.last_second())), context: &[] }
    }

    /// The signer must have been valid at the signing time that the signature claims. Whoever holds
    /// an expired key can claim an earlier time. That time never excuses a revocation. A compact signature has no signing time, so it
    /// fails with this option.
    pub fn at_signing_time() -> Self {
        Self { span: None, context: &[] }
    }

    /// The context that the signer gave. The default is empty.
    pub fn context(self, context: &'a [u8]) -> Self {
        Self { context, ..self }
    }

    pub(crate) fn stamped_at(self, time: Timestamp) -> Self {
        Self { span: self.span.map(|_| (time, time)), ..self }
    }

    pub(crate) fn check_validity(
        &self,
        signer: IdentityRef<'_>,
        claimed: Option<Timestamp>,
    ) -> Result<()> {
        let span = self.span.or(claimed.zip(claimed));
        let (first, last) =
            span.ok_or_else(|| error!(InvalidTime, "a compact signature has no signing time"))?;
        signer.validity.check(first, last)
    }
}
