//! A device's side of a renewal. The caller carries the bytes to the key server and back.

use byname_schemes::exchange::{SecretKey, Suite};
use zeroize::Zeroizing;

use super::{
    Bundle, IdentityKeyRef,
    install::{Delivery, can_decrypt},
};
use crate::{
    Epoch, KeyUse, RandomSource, Result,
    delivery::{renewal::Challenge, wrapping},
    registry::Purpose,
};

/// A request for the next epoch's key, which waits for its reply. Its secret is wiped on drop.
///
/// A key that decrypts is renewed to one that decrypts. A post-quantum key needs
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
        let key_use = if can_decrypt(key) { KeyUse::Both } else { KeyUse::Sign };
        let renewal = Self::generate(wrapping::suite_for(key.public_params(), key_use)?, rng)?;
        renewal.retry(key, nonce, rng, output).map(|len| (renewal, len))
    }

    /// ML-KEM's key leaves the stack before the signature is made.
    #[inline(never)]
    fn generate(suite: Suite, rng: &mut dyn RandomSource) -> Result<Self> {
        let transport = SecretKey::generate(suite, rng).map_err(wrapping::refuse)?;
        let mut renewal = Self { suite, secret: [0; _].into(), transport_key: [0; _] };
        renewal.secret[..suite.secret_len()].copy_from_slice(transport.secret());
        renewal.transport_key[..suite.public_len()].copy_from_slice(transport.public());
        Ok(renewal)
    }

    /// Answers a new `nonce` with the same transport key, after a reply was lost. A second
    /// [`start`](Self::start) would look like a clone to the server.
    pub fn retry(
        &self,
        key: &IdentityKeyRef<'_>,
        nonce: &[u8],
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> Result<usize> {
        let challenge =
            Challenge::new(nonce, self.transport_key()).with_decryption(can_decrypt(key));
        key.sign(Purpose::RENEWAL, &challenge.statement(), rng, output)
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
    /// twice the length of `wrapped`. On failure `output` holds no secret.
    pub fn finish(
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
        let transport_secret = &self.secret[..self.suite.secret_len()];
        let check = |new: &IdentityKeyRef<'_>| check_succession(old, new);
        Delivery { transport_secret, proof, wrapped }.install(bundle, &check, rng, output)
    }
}

fn own_epoch(key: &IdentityKeyRef<'_>) -> Result<Epoch> {
    let epoch = key.identity().epoch();
    epoch.ok_or_else(|| error!(WrongPeriod, "a key without an epoch cannot be renewed"))
}

fn check_succession(old: &IdentityKeyRef<'_>, new: &IdentityKeyRef<'_>) -> Result<()> {
    let is_same = old.identity().around("epoch") == new.identity().around("epoch");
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
    Ok(())
}

opaque_debug!(Renewal);
