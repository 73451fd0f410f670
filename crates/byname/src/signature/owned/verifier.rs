//! Checking signatures.

use alloc::vec::Vec;

use byname_schemes::Digest;

use super::{Signature, recover::message_of, stamp::StampRequest};
use crate::{
    Error, Identity, PublicParams, Result, VerifyOptions,
    registry::Purpose,
    signature::statement::{Statement, bad_signature},
};

const MAX_PASTED_LEN: usize = 64 * 1024;

/// Checks a detached signature, and returns the signer's whole identity.
///
/// The signer must have every attribute of `from`, and be valid at the time that `options` give.
/// If `params` have a [status](PublicParams::with_status), the signer's key must not be revoked, unless a
/// [stamp](crate::StampRequest) shows that the signature came first.
/// Without `from`, any identity of the authority passes, so check the returned identity. If the
/// signature holds a message, that message must equal `message`.
pub fn verify(
    params: &PublicParams,
    from: Option<&Identity>,
    message: &[u8],
    signature: &Signature,
    options: VerifyOptions<'_>,
) -> Result<Identity> {
    let mut verifier = Verifier::new(params, from, signature, options)?;
    verifier.update(message);
    verifier.finish().cloned()
}

/// Checks a compact signature. `signer` is the whole identity, with its epoch and its generation.
pub fn verify_compact(
    params: &PublicParams,
    signer: &Identity,
    message: &[u8],
    signature: &[u8],
    options: VerifyOptions<'_>,
) -> Result<()> {
    let mut verifier = Verifier::compact(params, signer, signature, options);
    verifier.update(message);
    verifier.finish().map(drop)
}

/// Checks the signature of a message that arrives in pieces. [`Signer`](crate::Signer) has an
/// example.
#[must_use = "nothing is verified until `finish` is called"]
pub struct Verifier<'a> {
    params: &'a PublicParams,
    claim: Claim<'a>,
    options: VerifyOptions<'a>,
    statement: Statement<'a>,
    /// The message, while it is short enough to have been pasted.
    copy: Option<Vec<u8>>,
}

enum Claim<'a> {
    Detached { signature: &'a Signature, from: Option<&'a Identity> },
    Compact { value: &'a [u8], signer: &'a Identity },
}

impl<'a> Verifier<'a> {
    /// Starts to check a detached signature, as [`verify`] does.
    pub fn new(
        params: &'a PublicParams,
        from: Option<&'a Identity>,
        signature: &'a Signature,
        options: VerifyOptions<'a>,
    ) -> Result<Self> {
        signature.check_authority(params)?;
        Ok(Self::start(params, Claim::Detached { signature, from }, options))
    }

    /// Starts to check a compact signature, as [`verify_compact`] does.
    pub fn compact(
        params: &'a PublicParams,
        signer: &'a Identity,
        signature: &'a [u8],
        options: VerifyOptions<'a>,
    ) -> Self {
        Self::start(params, Claim::Compact { value: signature, signer }, options)
    }

    fn start(params: &'a PublicParams, claim: Claim<'a>, options: VerifyOptions<'a>) -> Self {
        let copy = matches!(claim, Claim::Detached { .. }).then(Vec::new);
        Self { params, claim, options, statement: Statement::of(options.context, &[]), copy }
    }

    /// Adds the next piece of the message.
    pub fn update(&mut self, piece: &[u8]) {
        self.statement.update(piece);
        self.copy.take_if(|copy| copy.len() + piece.len() > MAX_PASTED_LEN);
        self.copy.iter_mut().for_each(|copy| copy.extend(piece));
    }

    /// Finishes the check, and returns the signer's whole identity.
    ///
    /// The cryptography is checked first, so an error about the signer or the time means that the
    /// signature itself is valid.
    pub fn finish(self) -> Result<&'a Identity> {
        self.check().map(|(signer, _)| signer)
    }

    /// Finishes the check of a detached signature that has no stamp, in order to stamp it.
    pub fn finish_for_stamp(self) -> Result<StampRequest> {
        let Claim::Detached { signature, .. } = self.claim else {
            return Err(error!(WrongObject, "a compact signature cannot be stamped"));
        };
        ensure!(signature.stamp.is_none(), WrongObject, "the signature already has a stamp");
        self.check().map(|(_, statement)| StampRequest::new(signature.clone(), &statement))
    }

    /// The signer, and the statement that it signed.
    fn check(self) -> Result<(&'a Identity, Digest)> {
        let params = self.params;
        let check = |signer: &Identity, purpose, statement: &[u8], value| {
            let context = params.signature_context(signer, purpose);
            params.verifier().verify(&context, statement, value).map_err(bad_signature)
        };
        match self.claim {
            Claim::Detached { signature, from } => {
                let Signature { signer, signed_at, value, extensions, .. } = signature;
                let statement = if signature.holds_message() {
                    let (held, statement) = message_of(params, signature, self.options.context)?;
                    ensure!(
                        Statement::of(self.options.context, &held).compact()
                            == self.statement.compact(),
                        BadSignature,
                        "the signature holds another message"
                    );
                    statement
                } else {
                    let check = |message: Statement<'_>| {
                        let statement = message.detached(*signed_at, extensions);
                        check(signer, Purpose::DETACHED_SIGNATURE, &*statement, value)
                            .map(|()| statement)
                    };
                    let fits =
                        |text: &[u8]| check(Statement::of(self.options.context, text)).is_ok();
                    check(self.statement)
                        .map_err(|error| explain(error, self.copy.as_deref(), &fits))?
                };
                let stamped = signature.stamp_hash(&statement);
                Ok((signature.check_signer(params, &stamped, from, self.options)?, statement))
            }
            Claim::Compact { value, signer } => {
                let statement = self.statement.compact();
                check(signer, Purpose::COMPACT_SIGNATURE, &*statement, value)?;
                params.check_holder(signer.to_ref(), None)?;
                self.options.check_validity(signer.to_ref(), None).map(|()| (signer, statement))
            }
        }
    }
}

/// Tells a text that pasting has changed from one that was never signed. It is refused all the same.
fn explain(error: Error, message: Option<&[u8]>, was_signed: &dyn Fn(&[u8]) -> bool) -> Error {
    let Some(text) = message.and_then(|it| str::from_utf8(it).ok()) else { return error };
    let unmarked = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut tried = Vec::from([Vec::from(text)]);
    for body in [unmarked, unmarked.trim_end()] {
        for (ending, is_ended) in [("\n", true), ("\n", false), ("\r\n", true), ("\r\n", false)] {
            let mut form = Vec::new();
            body.lines().for_each(|line| form.extend(line.bytes().chain(ending.bytes())));
            form.truncate(form.len().saturating_sub(if is_ended { 0 } else { ending.len() }));
            if !tried.contains(&form) && was_signed(&form) {
                return error!(
                    BadSignature,
                    "the signature is not valid, but only white space differs from the text that was signed, \
                     such as its line endings; get the original file"
                );
            }
            tried.push(form);
        }
    }
    error
}

opaque_debug!(Verifier<'a>);
