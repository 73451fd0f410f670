//! From a wrapped key to a new bundle: what enrolment and renewal share.

use byname_schemes::{SharedSecret, declassify, exchange::SecretKey};
use subtle::ConstantTimeEq;
use zeroize::Zeroize;

use super::{
    Bundle, IdentityKeyRef,
    export::{self, ExportOptions},
    start_of,
};
use crate::{Error, ErrorKind, RandomSource, Result, delivery::wrapping, registry::Purpose};

/// A wrapped key, and what unwraps it.
pub(super) struct Delivery<'a> {
    pub(super) transport_secret: &'a [u8],
    /// The secret that a renewal's reply encapsulates to the old identity.
    pub(super) proof: Option<&'a SharedSecret>,
    pub(super) wrapped: &'a [u8],
}

impl Delivery<'_> {
    /// Writes a bundle with the new key, and with the recipients of `bundle` in that key's epoch. Anyone can wrap
    /// a key, so it must pass `check` and a trial first. The rest of `output` is wiped.
    pub(super) fn install(
        &self,
        bundle: &Bundle<'_>,
        check: &dyn Fn(&IdentityKeyRef<'_>) -> Result<()>,
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> Result<usize> {
        let written = self.write_bundle(bundle, check, rng, output);
        output[*written.as_ref().unwrap_or(&0)..].zeroize();
        written
    }

    fn write_bundle(
        &self,
        bundle: &Bundle<'_>,
        check: &dyn Fn(&IdentityKeyRef<'_>) -> Result<()>,
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> Result<usize> {
        let (params, (output, unwrapped)) = (bundle.public_params(), self.unwrap(output)?);
        let key = IdentityKeyRef::from_bytes(unwrapped)?;
        let is_same = params.fingerprint() == key.public_params().fingerprint();
        ensure!(is_same, WrongAuthority, "the new key is from another authority");
        check(&key)?;
        try_out(&key, rng, output)?;
        let options = ExportOptions::new().small(params.names.are_unprepared());
        let options = options.in_epoch(key.identity().epoch());
        export::write(params, Some(&key), bundle.recipients(), options, output)
    }

    /// Gives the start of `room`, and the key at its end. The transport key leaves the stack before the trial.
    #[inline(never)]
    fn unwrap<'r>(&self, room: &'r mut [u8]) -> Result<(&'r mut [u8], &'r [u8])> {
        let transport = SecretKey::decode(self.transport_secret).map_err(wrapping::refuse)?;
        let key_len = wrapping::unwrapped_len(&transport, self.wrapped);
        start_of(room, key_len)?;
        let (rest, key) = room.split_at_mut(room.len() - key_len);
        wrapping::unwrap(&transport, self.proof, self.wrapped, key)?;
        Ok((rest, key))
    }
}

/// Whether the key decrypts, and this build has its scheme.
pub(super) fn can_decrypt(key: &IdentityKeyRef<'_>) -> bool {
    key.key_use().decrypts() && key.public_params().encryption().is_ok()
}

/// Whether the key signs, and this build has its scheme.
fn can_sign(key: &IdentityKeyRef<'_>) -> bool {
    key.key_use().signs() && key.public_params().signature().is_ok()
}

/// Only a key that the authority issued makes a signature that holds, and opens an encapsulation.
fn try_out(key: &IdentityKeyRef<'_>, rng: &mut dyn RandomSource, room: &mut [u8]) -> Result<()> {
    let (params, own) = (key.public_params(), key.identity());
    ensure!(
        can_sign(key) || can_decrypt(key),
        Unsupported,
        "this build lacks the new key's scheme"
    );
    if can_sign(key) {
        let len = key.sign(Purpose::KEY_TRIAL, &[0; 32], rng, room)?;
        declassify::bytes(&room[..len]);
        let verdict = params.verify(own, Purpose::KEY_TRIAL, &[0; 32], &room[..len]);
        ensure!(verdict.is_ok(), InvalidKey, "the new key does not sign");
    }
    if can_decrypt(key) {
        let (entry, secret) = (params.encryption()?, key.decryption_key()?);
        let refuse = Error::refusing(ErrorKind::InvalidKey, "the new key");
        let context = entry.context(params.fingerprint(), own, Purpose::KEY_TRIAL);
        let (public, room) =
            (params.public_for(&context), start_of(room, entry.scheme.sizes().output)?);
        let sent = entry.scheme.encapsulate(public, &context, rng, room).map_err(&refuse)?;
        declassify::bytes(room);
        let received = entry.scheme.decapsulate(public, secret, &context, room).map_err(&refuse)?;
        ensure!(
            declassify::verdict(sent.ct_eq(&*received)),
            InvalidKey,
            "the new key does not decrypt"
        );
    }
    Ok(())
}
