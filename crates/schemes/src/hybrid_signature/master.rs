//! Setup and Extract. The master secret is vBNN's scalar, the seed of the certifying key, and a PRF's key.

use alloc::boxed::Box;

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{CLASSICAL, HybridSignature, SEED_LEN, certified, split_last};
use crate::{
    Binding, Error, Issuer, MasterKeys, RandomSource, Result, Scheme, SecretBytes, SignatureScheme,
    check_public, checked, declassify,
    ml_dsa::{DETERMINISTIC, PUBLIC_LEN, SigningKey},
    random_bytes,
};

pub(super) fn setup(rng: &mut dyn RandomSource) -> Result<MasterKeys> {
    let classical = CLASSICAL.setup(rng)?;
    let (seed, prf_key) = (random_bytes(rng)?, random_bytes::<SEED_LEN>(rng)?);
    Ok(MasterKeys {
        secret: [&classical.secret[..], &*seed, &*prf_key].concat().into(),
        public: [&classical.public[..], &SigningKey::from_seed(&seed).public()].concat(),
    })
}

pub(super) fn issuer(secret: &[u8], public: &[u8]) -> Result<Issuer> {
    let (rest, prf_key) = split_last::<SEED_LEN>(secret)?;
    let (scalar, seed) = split_last(rest)?;
    let (point, verifying_key) = split_last::<PUBLIC_LEN>(public)?;
    let classical = CLASSICAL.issuer(scalar, point)?;
    let (certifier, prf_key) = (SigningKey::from_seed(seed), Zeroizing::new(*prf_key));
    check_public(&certifier.public(), verifying_key)?;

    let extract = move |binding: &Binding<'_>| -> Result<SecretBytes> {
        let seed = binding.hash("byname/v1/hybrid/seed", &[&*prf_key]);
        let message = certified(binding, &SigningKey::from_seed(&seed).public());
        // A fault can give a second valid certificate with the same nonce, and the two would reveal the key
        // (Groot Bruinderink and Pessl, "Differential Fault Attacks on Deterministic Lattice Signatures").
        let [first, second] =
            [(); 2].map(|()| certifier.sign(core::hint::black_box(&*message), DETERMINISTIC));
        declassify::verdict(first.ct_eq(&second)).then_some(()).ok_or(Error::Fault)?;
        Ok([&classical(binding)?[..], &*seed, &first].concat().into())
    };
    let public = HybridSignature.decode_public(public, true)?;
    Ok(checked(Box::new(extract), move |binding, key| {
        HybridSignature.check_key(&public, binding, key)
    }))
}
