//! The building blocks that are offered by themselves.

use byname::primitives::{Cham, ChamVariant, EcdhP256, HmacSha256, hmac_sha256, sha256};
use byname_math::{
    curves::{Curve, narrow_p256::P256},
    group::{PrimeOrder, multiple},
};

use crate::{
    Outcome,
    memcheck::{SecretRandom, assert_same_secret, assert_secret, damaged, secret, sent},
};

pub fn cham() -> Outcome {
    for (variant, block_len, key_len) in [
        (ChamVariant::Cham64_128, 8, 16),
        (ChamVariant::Cham128_128, 16, 16),
        (ChamVariant::Cham128_256, 16, 32),
    ] {
        // Long enough for whole vectors, and a rest.
        let (cham, message) = (Cham::new(variant, &secret(key_len))?, secret(3001));
        let mut data = message.clone();
        cham.encrypt_block(&mut data[..block_len])?;
        cham.decrypt_block(&mut data[..block_len])?;
        cham.ctr(&[0; 16][..block_len])?.apply(&mut data)?;
        data = sent(&data);
        cham.ctr(&[0; 16][..block_len])?.apply(&mut data)?;
        assert_same_secret(&data, &message);
    }
    Ok(())
}

pub fn hashes() -> Outcome {
    let key = secret(100);
    assert_secret(&sha256(&key));
    let tag = sent(&hmac_sha256(&key, b""));
    assert!(HmacSha256::new(&key).verify(&damaged(&tag)).is_err());
    Ok(HmacSha256::new(&key).verify(&tag)?)
}

pub fn ecdh() -> Outcome {
    let ours = EcdhP256::generate_with_rng(&mut SecretRandom::new())?;
    let theirs = EcdhP256::from_bytes(&secret(32))?;
    let shared = ours.shared_secret(&theirs.public_key())?;
    assert_same_secret(&*theirs.shared_secret(&ours.public_key())?, &*shared);

    // The back end of WebAssembly or of devices, as this processor's compiler makes it.
    let k = P256::decode_scalar(&*theirs.secret_bytes()).ok_or("it does not decode")?;
    let peer =
        P256::decode_uncompressed_vartime(&ours.public_key()).or(Err("it does not decode"))?;
    let point = P256::encode_uncompressed(&multiple::<P256>(&peer, &P256::multiplier(&k)));
    assert_same_secret(&point.or(Err("it is neutral"))?[1..33], &*shared);
    Ok(())
}
