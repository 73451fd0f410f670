//! age's post-quantum recipient type: HPKE (RFC 9180) in base mode, over the X-Wing KEM of Barbosa and others.

use alloc::{boxed::Box, vec, vec::Vec};

use byname_schemes::{declassify, random_bytes};
use hkdf::{Hkdf, HkdfExtract};
use ml_kem::{Decapsulate, DecapsulationKey768, EncapsulationKey768};
use sha2::Sha256;
use sha3::{Digest, Sha3_256};
use shake::{ExtendableOutput, Shake256};
use x25519_dalek::{PublicKey, SharedSecret, StaticSecret};
use zeroize::{Zeroize, Zeroizing};

use super::{FileKey, Stanza, stanza};
use crate::{
    RandomSource, Result,
    aead::{ChaCha, Nonce},
};

pub(super) const TAG: &str = "mlkem768x25519";

const CIPHERTEXT_LEN: usize = 1088;
const POINT_LEN: usize = 32;

/// ML-KEM's encapsulation key, and an X25519 point.
pub(super) type PublicBytes = [u8; 1184 + POINT_LEN];

/// A build without post-quantum schemes reads the keys, but links no ML-KEM for them.
fn check_available() -> Result<()> {
    ensure!(
        cfg!(feature = "lattice-2048"),
        Unsupported,
        "this build has no post-quantum encryption"
    );
    Ok(())
}

/// X-Wing's combiner, and then HPKE's key schedule. Returns `None` if either point has a small order.
fn context(
    ml_kem_secret: &[u8],
    shared: &SharedSecret,
    ephemeral: &PublicKey,
    recipient: &PublicKey,
) -> Option<(ChaCha, Nonce)> {
    /// X-Wing, HKDF-SHA-256 and ChaCha20-Poly1305.
    const PREFIX: &[u8] = b"HPKE-v1HPKE\x64\x7a\x00\x01\x00\x03";

    let mut combiner = Sha3_256::new();
    for part in
        [ml_kem_secret, shared.as_bytes(), ephemeral.as_bytes(), recipient.as_bytes(), br"\.//^\"]
    {
        combiner.update(part);
    }
    let mut secret = Zeroizing::new([0; 32]);
    combiner.finalize_into_reset((&mut *secret).into());

    let extract = |salt: &[u8], label: &[u8], input: &[u8]| {
        let mut state = HkdfExtract::<Sha256>::new(Some(salt));
        for part in [PREFIX, label, input] {
            state.input_ikm(part);
        }
        state.finalize()
    };
    let (psk_id_hash, _) = extract(&[], b"psk_id_hash", &[]);
    let (info_hash, _) = extract(&[], b"info_hash", b"age-encryption.org/mlkem768x25519");
    let (mut pseudorandom_key, schedule): (_, Hkdf<Sha256>) = extract(&*secret, b"secret", &[]);
    pseudorandom_key[..].zeroize();
    let expand = |len: u8, label: &[u8], output: &mut [u8]| {
        let info = [&[0, len], PREFIX, label, &[0], &psk_id_hash, &info_hash];
        schedule.expand_multi_info(&info, output).expect("one block is within HKDF's limit");
    };
    let (mut key, mut nonce) = (Zeroizing::new([0; 32]), Nonce::default());
    expand(32, b"key", &mut *key);
    expand(12, b"base_nonce", &mut nonce);
    declassify::value(shared.was_contributory()).then(|| (ChaCha::new(&key), nonce))
}

pub(super) fn wrap(
    recipient: &PublicBytes,
    file_key: &FileKey,
    rng: &mut dyn RandomSource,
) -> Result<Stanza> {
    check_available()?;
    let invalid = || error!(InvalidRecipient, "the post-quantum age recipient is not a valid key");
    let (key, &point) = recipient.split_last_chunk().ok_or_else(invalid)?;
    let key = key
        .try_into()
        .ok()
        .and_then(|key| EncapsulationKey768::new(key).ok())
        .ok_or_else(invalid)?;
    let (ciphertext, ml_kem_secret) =
        key.encapsulate_deterministic((&*random_bytes::<32>(rng)?).into());
    let (ml_kem_secret, secret) =
        (Zeroizing::new(ml_kem_secret), StaticSecret::from(*random_bytes(rng)?));
    let (ephemeral, point) = (PublicKey::from(&secret), PublicKey::from(point));
    let (cipher, nonce) =
        context(&ml_kem_secret, &secret.diffie_hellman(&point), &ephemeral, &point)
            .ok_or_else(invalid)?;

    let mut body = vec![0; FileKey::WRAPPED_LEN];
    cipher.seal(nonce, &[], file_key.expose_secret(), &mut body);
    let encapsulation = stanza::encode(&[&ciphertext[..], ephemeral.as_bytes()].concat());
    Ok(Stanza::new(TAG.into(), vec![encapsulation], body))
}

/// ML-KEM's ciphertext, and an X25519 point.
pub(super) fn encapsulation(stanza: &Stanza) -> Result<Vec<u8>> {
    let bytes = match (stanza.arguments(), stanza.body().len()) {
        ([argument], FileKey::WRAPPED_LEN) => stanza::decode(argument),
        _ => None,
    };
    bytes.filter(|it| it.len() == CIPHERTEXT_LEN + POINT_LEN).ok_or_else(|| stanza.malformed())
}

/// A seed. It is boxed so that a growing list of keys leaves no copy behind.
pub(crate) struct MlKem768X25519Key(Box<Zeroizing<[u8; 32]>>);

impl MlKem768X25519Key {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut seed = Box::new(Zeroizing::new([0; 32]));
        ensure!(bytes.len() == seed.len(), InvalidKey, "a post-quantum age key has 32 bytes");
        seed.copy_from_slice(bytes);
        Ok(Self(seed))
    }

    /// The file key, if the stanza is for this key.
    pub(super) fn unwrap(&self, stanza: &Stanza) -> Result<Option<FileKey>> {
        check_available()?;
        let mut expanded = Zeroizing::new([0; 96]);
        Shake256::digest_xof(&self.0[..], &mut *expanded);
        let (seed, scalar) = expanded.split_last_chunk().expect("the lengths are constants");
        let key =
            DecapsulationKey768::from_seed(seed.try_into().expect("the lengths are constants"));
        let secret = StaticSecret::from(*scalar);

        let bytes = encapsulation(stanza)?;
        let (ciphertext, &ephemeral) = bytes.split_last_chunk().expect("the length was checked");
        let ml_kem_secret =
            Zeroizing::new(key.decapsulate(ciphertext.try_into().expect("the length was checked")));
        let ephemeral = PublicKey::from(ephemeral);
        let (cipher, nonce) = context(
            &ml_kem_secret,
            &secret.diffie_hellman(&ephemeral),
            &ephemeral,
            &(&secret).into(),
        )
        .ok_or_else(|| stanza.malformed())?;
        let mut file_key = FileKey(Zeroizing::default());
        Ok(cipher.open(nonce, &[], stanza.body(), &mut *file_key.0).then_some(file_key))
    }
}

opaque_debug!(MlKem768X25519Key);
