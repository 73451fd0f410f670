//! Each scheme, from its setup on: with loaded keys, and with a device's borrowed ones.

use byname::{
    Authority, Cipher, Identity, IdentityKey, KeyUse, SealOptions, SetupOptions, Signer,
    embedded::{self, IdentityKeyRef},
};
use byname_known_answers::Seeded;

use crate::{
    Outcome,
    memcheck::{SecretRandom, assert_same_secret, assert_secret, damaged, known, secret, sent},
};

/// An authority's other scheme, which costs least.
const CHEAP_SIGNATURE: &str = "vbnn-ristretto255";

pub fn authority(options: SetupOptions<'_>) -> Outcome<Authority> {
    Ok(Authority::generate_with_rng(options.allow_weak(true), &mut SecretRandom::new())?)
}

pub fn encrypting_authority(scheme: &str) -> Outcome<Authority> {
    authority(SetupOptions::new().encryption(scheme).signature(CHEAP_SIGNATURE))
}

/// Issued, saved, and verified as it is read again.
pub fn key_of(authority: &Authority, name: &str, key_use: KeyUse) -> Outcome<IdentityKey> {
    let bytes = authority.extract(&name.parse::<Identity>()?, key_use)?.to_bytes();
    let key = IdentityKey::from_bytes(&bytes)?;
    assert_secret(&key.to_bytes());
    Ok(key)
}

pub fn encrypt(scheme: &str) -> Outcome {
    let key = key_of(&encrypting_authority(scheme)?, "kim", KeyUse::Decrypt)?;
    let (params, kim, message) = (key.public_params(), key.identity(), secret(100));
    let (options, rng) = (SealOptions::new(), &mut SecretRandom::new());
    let sealed = sent(&byname::seal_with_rng(params, kim, &message, options, rng)?);
    assert_same_secret(&byname::open(&key, &sealed, b"")?, &message);

    // The last byte of the encapsulation, which the scheme itself must reject.
    let (front, back) = sealed.split_at(sealed.len() - message.len() - 16);
    assert!(byname::open(&key, &[&damaged(front), back].concat(), b"").is_err());

    let (bytes, mut packet, mut opened) = (key.to_bytes(), sealed, vec![0; message.len()]);
    let (key, options) =
        (IdentityKeyRef::from_bytes(&bytes)?, options.cipher(Cipher::ChamHmacSha256));
    embedded::seal(key.public_params(), key.identity(), &message, options, rng, &mut packet)?;
    embedded::open(&key, &sent(&packet), b"", &mut opened)?;
    assert_same_secret(&opened, &message);
    Ok(())
}

pub fn sign(scheme: &str) -> Outcome {
    let key = key_of(&authority(SetupOptions::new().signature(scheme))?, "kim", KeyUse::Sign)?;
    let mut signature = Signer::new(&key, b"")?.finish_compact_with_rng(&mut SecretRandom::new())?;
    assert_secret(&signature);
    if key.public_params().signature_scheme().recoverable_len > 0 {
        assert_secret(&byname::embed_compact_with_rng(
            &key,
            b"21.5",
            b"",
            &mut SecretRandom::new(),
        )?);
    }

    // With randomness that is known, only the key can make this one secret.
    let bytes = key.to_bytes();
    signature = known(&signature);
    let key = IdentityKeyRef::from_bytes(&bytes)?;
    embedded::sign_compact(&key, b"", b"", &mut Seeded::new(3), &mut signature)?;
    assert_secret(&signature);
    Ok(())
}
