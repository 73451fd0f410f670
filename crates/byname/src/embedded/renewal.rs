//! A device's side of a renewal. The caller carries the bytes to the key server and back.

use byname_schemes::{
    declassify,
    exchange::{SecretKey, Suite},
};
use subtle::ConstantTimeEq;
use zeroize::{Zeroize, Zeroizing};

use super::{
    Bundle, IdentityKeyRef,
    export::{self, ExportOptions},
    start_of,
};
use crate::{
    Epoch, Error, ErrorKind, RandomSource, Result,
    delivery::{renewal::Challenge, wrapping},
    registry::Purpose,
};

/// A request for the next epoch's key, which waits for its reply. Its secret is wiped on drop.
///
/// A key that decrypts is renewed to one that decrypts. Under a post-quantum authority, that needs
/// the feature `ml-kem`. The request of any other key, or from a build without the encryption
/// scheme, must ask the server for the use `sign`.
///
/// ```
/// use byname::embedded::{Bundle, Renewal};
/// use byname::{renewal::Challenge, transport::TransportPublicKey};
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let params = authority.public_params();
/// # let in_year = |year: &str| Identity::parse("sensor-17")?.with_epoch(year.parse()?);
/// # let key = authority.extract(&in_year("2027")?, KeyUse::Both)?;
/// # let flash = embedded::export(params, Some(&key), &[], Default::default())?;
/// # let (rng, nonce) = (&mut OsRandom, b"from the server");
///
/// let (bundle, mut room) = (Bundle::load(&flash)?, [0; 2048]);
/// let (request, len) = Renewal::start(bundle.key()?, nonce, rng, &mut room)?;
/// let transport_key = request.transport_key();
///
/// // The server:
/// let challenge = Challenge::new(nonce, transport_key).with_decryption(true);
/// renewal::verify(params, key.identity(), challenge, &room[..len])?;
/// let next = authority.extract(&in_year("2028")?, KeyUse::Both)?.to_bytes();
/// let wrapped =
///     TransportPublicKey::from_bytes(transport_key)?.wrap_renewed_key(params, key.identity(), &next, rng)?;
///
/// let len = request.finish(&bundle, &wrapped, rng, &mut room)?;
/// assert_eq!(Bundle::load(&room[..len])?.key()?.identity().epoch(), Some("2028".parse()?));
/// # Ok::<(), byname::Error>(())
/// ```
pub struct Renewal {
    suite: Suite,
    secret: Zeroizing<[u8; Suite::STRONGEST.secret_len()]>,
    transport_key: [u8; Suite::STRONGEST.public_len()],
}

impl Renewal {
    /// Answers the server's `nonce`: writes a signature at the start of `output`, and returns its
    /// length.
    pub fn start(
        key: &IdentityKeyRef<'_>,
        nonce: &[u8],
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> Result<(Self, usize)> {
        own_epoch(key)?;
        let decrypts = can_decrypt(key);
        let suite =
            if decrypts { wrapping::suite_of(key.public_params())? } else { Suite::Classical };
        let transport = SecretKey::generate(suite, rng).map_err(wrapping::refuse)?;
        let mut renewal = Self { suite, secret: [0; _].into(), transport_key: [0; _] };
        renewal.secret[..suite.secret_len()].copy_from_slice(transport.secret());
        renewal.transport_key[..suite.public_len()].copy_from_slice(transport.public());
        let statement =
            Challenge::new(nonce, transport.public()).with_decryption(decrypts).statement();
        Ok((renewal, key.sign(Purpose::RENEWAL, &statement, rng, output)?))
    }

    /// The public key to which the server encrypts the new key: 65 bytes, or 1,249 with ML-KEM.
    pub fn transport_key(&self) -> &[u8] {
        &self.transport_key[..self.suite.public_len()]
    }

    /// Takes the server's wrapped key, writes a new bundle at the start of `output`, and returns
    /// its length. The new bundle has the new key, and the recipients of `bundle` in the new epoch.
    ///
    /// Anyone can wrap a key, so the new key is tested first. It must do all that the old key
    /// does. After a failure, you may try another reply. `output` needs the length of `bundle` plus
    /// twice the length of `wrapped`. On failure `output` is all zeros.
    pub fn finish(
        &self,
        bundle: &Bundle<'_>,
        wrapped: &[u8],
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> Result<usize> {
        let written = self.write_successor(bundle, wrapped, rng, output);
        output[*written.as_ref().unwrap_or(&0)..].zeroize();
        written
    }

    fn write_successor(
        &self,
        bundle: &Bundle<'_>,
        wrapped: &[u8],
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> Result<usize> {
        let old = bundle.key()?;
        let proved = can_decrypt(old).then(|| wrapping::prove(old, wrapped)).transpose()?;
        let (proof, wrapped) =
            proved.as_ref().map_or((None, wrapped), |(proof, rest)| (Some(proof), rest));
        let secret = &self.secret[..self.suite.secret_len()];
        let transport = SecretKey::decode(secret).map_err(wrapping::refuse)?;
        let key_len = wrapping::unwrapped_len(&transport, wrapped);
        start_of(output, key_len)?;
        let (output, unwrapped) = output.split_at_mut(output.len() - key_len);
        wrapping::unwrap(&transport, proof, wrapped, unwrapped)?;

        let key = IdentityKeyRef::from_bytes(unwrapped)?;
        let epoch = check_succession(old, &key)?;
        try_out(&key, rng, output)?;
        let params = bundle.public_params();
        let options = ExportOptions::new().small(params.names.are_unprepared()).in_epoch(epoch);
        export::write(params, Some(&key), bundle.recipients(), options, output)
    }
}

fn can_decrypt(key: &IdentityKeyRef<'_>) -> bool {
    key.key_use().decrypts() && key.public_params().encryption().is_ok()
}

fn own_epoch(key: &IdentityKeyRef<'_>) -> Result<Epoch> {
    let epoch = key.identity().epoch();
    epoch.ok_or_else(|| error!(WrongPeriod, "a key without an epoch cannot be renewed"))
}

/// Gives the new epoch.
fn check_succession(old: &IdentityKeyRef<'_>, new: &IdentityKeyRef<'_>) -> Result<Epoch> {
    let is_same = old.public_params().fingerprint() == new.public_params().fingerprint();
    ensure!(is_same, WrongAuthority, "the new key is from another authority");
    let is_same = old.identity().around("epoch")? == new.identity().around("epoch")?;
    ensure!(is_same, NoMatchingKey, "the new key is for another identity");
    let keeps_uses = new.key_use().signs() && can_decrypt(new) >= can_decrypt(old);
    ensure!(keeps_uses, WrongKeyUse, "the new key can do less than the current key");
    let (held, epoch) = (own_epoch(old)?, own_epoch(new)?);
    ensure!(held.period() == epoch.period(), WrongPeriod, "the new key has another period");
    ensure!(
        held.first_second() <= epoch.first_second(),
        Expired,
        "the new key is older than the current key"
    );
    Ok(epoch)
}

/// Only a key that the authority issued makes a signature that holds, and opens an encapsulation.
fn try_out(key: &IdentityKeyRef<'_>, rng: &mut dyn RandomSource, room: &mut [u8]) -> Result<()> {
    let (params, own) = (key.public_params(), key.identity());
    let refuse = Error::refusing(ErrorKind::InvalidKey, "the new key");
    let (entry, statement) = (params.signature()?, [0; 32]);
    let len = key.sign(Purpose::KEY_TRIAL, &statement, rng, room)?;
    declassify::bytes(&room[..len]);
    let context = entry.context(params.fingerprint(), own, Purpose::KEY_TRIAL);
    (entry.scheme.verify(params.signature_key, &context, &statement, &room[..len]))
        .map_err(&refuse)?;
    if let Ok(secret) = key.decryption_key() {
        let entry = params.encryption()?;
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

opaque_debug!(Renewal);
