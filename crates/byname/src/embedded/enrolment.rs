//! A device's side of its enrolment: getting its first key through a factory that cannot read it.

use byname_schemes::{
    declassify,
    exchange::{SecretKey, Suite},
    hash,
};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{Bundle, IdentityKeyRef, IdentityRef, install::Delivery};
use crate::{
    KeyUse, RandomSource, Result,
    delivery::{enrolment, wrapping},
};

const CHECKSUM_LEN: usize = 3;

/// A new device's transport key. Store its bytes until the answer comes, and then erase them. They are wiped
/// on drop.
///
/// ```
/// use byname::embedded::{Bundle, Enrolment, IdentityRef};
/// use byname::transport::{TransportPublicKey, read_enrolment_request};
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let (params, rng, serial) = (authority.public_params(), &mut OsRandom, "sensor-17".parse()?);
/// # let flash = embedded::export(params, None, &["gateway".parse()?], Default::default())?;
///
/// // Every device starts with the same bundle, which has no key.
/// let (bundle, mut room) = (Bundle::load(&flash)?, [0; 2048]);
/// let own = IdentityRef::from_canonical(br#"{"id":"sensor-17"}"#)?;
/// let enrolment = Enrolment::start(&bundle, rng)?;
/// let len = enrolment.write_request(&bundle, own, &mut room)?;
/// let stored = *enrolment.as_bytes();
///
/// // The authority, as in `byname extract --wrap-to`:
/// let transport_key = read_enrolment_request(params, &serial, str::from_utf8(&room[..len]).unwrap())?;
/// let key = authority.extract(&serial, KeyUse::Both)?.to_bytes();
/// let wrapped = TransportPublicKey::from_bytes(&transport_key)?.wrap_key(&key)?;
///
/// let len = Enrolment::from_bytes(&stored)?.finish(&bundle, own, &wrapped, rng, &mut room)?;
/// assert_eq!(Bundle::load(&room[..len])?.key()?.identity(), own);
/// # Ok::<(), byname::Error>(())
/// ```
pub struct Enrolment(Zeroizing<[u8; Self::LEN]>);

impl Enrolment {
    /// The length of its bytes: the secret's length, room for the longest secret, and a checksum.
    pub const LEN: usize = 1 + 96 + CHECKSUM_LEN;

    /// Makes a transport key. If this build has a post-quantum scheme of the authority, it needs the feature
    /// `ml-kem`.
    pub fn start(bundle: &Bundle<'_>, rng: &mut dyn RandomSource) -> Result<Self> {
        const { assert!(Suite::STRONGEST.secret_len() < Self::LEN - CHECKSUM_LEN) };
        let suite = wrapping::suite_for(bundle.public_params(), KeyUse::Both)?;
        let transport = SecretKey::generate(suite, rng).map_err(wrapping::refuse)?;
        let mut bytes = Zeroizing::new([0; Self::LEN]);
        bytes[0] = suite.secret_len().to_le_bytes()[0];
        bytes[1..=suite.secret_len()].copy_from_slice(transport.secret());
        let (body, end) = bytes.split_at_mut(Self::LEN - CHECKSUM_LEN);
        end.copy_from_slice(&checksum(body));
        Ok(Self(bytes))
    }

    /// The secret bytes to store.
    pub fn as_bytes(&self) -> &[u8; Self::LEN] {
        &self.0
    }

    /// Reads the stored bytes. Flash that is erased or damaged is refused.
    pub fn from_bytes(bytes: &[u8; Self::LEN]) -> Result<Self> {
        let (body, stored) = bytes.split_at(Self::LEN - CHECKSUM_LEN);
        let is_whole = declassify::verdict(checksum(body).ct_eq(stored));
        ensure!(is_whole, InvalidKey, "the enrolment was never started, or is damaged");
        Ok(Self((*bytes).into()))
    }

    /// Writes the request, which is public text for the authority's list, and returns its length: 144 bytes, or
    /// 2,512 with ML-KEM. Only the `id` of `device` matters.
    pub fn write_request(
        &self,
        bundle: &Bundle<'_>,
        device: IdentityRef<'_>,
        output: &mut [u8],
    ) -> Result<usize> {
        let transport = SecretKey::decode(self.secret()).map_err(wrapping::refuse)?;
        enrolment::write(bundle.public_params().fingerprint(), device, transport.public(), output)
    }

    /// Takes the authority's wrapped key, which must have every attribute of `device`. Writes the device's own
    /// bundle at the start of `output`, and returns its length. That bundle has the key, and the recipients of
    /// `bundle` in the key's epoch.
    ///
    /// `output` needs the length of `bundle` plus three times the length of `wrapped`. On failure it holds no
    /// secret.
    pub fn finish(
        &self,
        bundle: &Bundle<'_>,
        device: IdentityRef<'_>,
        wrapped: &[u8],
        rng: &mut dyn RandomSource,
        output: &mut [u8],
    ) -> Result<usize> {
        let check = |key: &IdentityKeyRef<'_>| {
            let holder = key.identity();
            ensure!(holder.matches(device), NoMatchingKey, "the key is for {holder}, not {device}");
            Ok(())
        };
        let delivery = Delivery { transport_secret: self.secret(), proof: None, wrapped };
        delivery.install(bundle, &check, rng, output)
    }

    fn secret(&self) -> &[u8] {
        self.0.get(1..=declassify::value(self.0[0]).into()).unwrap_or_default()
    }
}

fn checksum(body: &[u8]) -> [u8; CHECKSUM_LEN] {
    let [a, b, c, ..] = *hash("byname/v1/enrolment/secret", &[body]);
    [a, b, c]
}

opaque_debug!(Enrolment);
