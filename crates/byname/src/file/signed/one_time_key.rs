//! The key that signs one file's segments: Ed25519, with ML-DSA-44 beside it for a post-quantum sender.

use alloc::{boxed::Box, vec::Vec};

use byname_schemes::{Digest, declassify, ml_dsa, random_bytes};
use ed25519_dalek::{PUBLIC_KEY_LENGTH, SIGNATURE_LENGTH, Signer};

use crate::{RandomSource, Result};

pub(super) struct SigningKey {
    /// Boxed, because a move would leave a copy that is not wiped.
    classical: Box<ed25519_dalek::SigningKey>,
    post_quantum: Option<ml_dsa::SigningKey>,
}

impl SigningKey {
    pub(super) fn generate(is_post_quantum: bool, rng: &mut dyn RandomSource) -> Result<Self> {
        let classical = Box::new(ed25519_dalek::SigningKey::from_bytes(&*random_bytes(rng)?));
        let seed = is_post_quantum.then(|| random_bytes(rng)).transpose()?;
        Ok(Self { classical, post_quantum: seed.map(|it| ml_dsa::SigningKey::from_seed(&it)) })
    }

    pub(super) fn public(&self) -> Vec<u8> {
        let mut bytes = declassify::value(self.classical.verifying_key().to_bytes()).to_vec();
        bytes.extend(self.post_quantum.iter().flat_map(ml_dsa::SigningKey::public));
        bytes
    }

    pub(super) fn signature_len(&self) -> usize {
        signature_len(self.post_quantum.is_some())
    }

    /// No statement is signed twice, so ML-DSA needs no fresh bytes against faults.
    pub(super) fn sign(&self, statement: &Digest) -> Vec<u8> {
        let mut value = self.classical.sign(&**statement).to_bytes().to_vec();
        if let Some(key) = &self.post_quantum {
            value.extend(key.sign(&**statement, ml_dsa::DETERMINISTIC));
        }
        value
    }
}

pub(super) struct VerifyingKey {
    classical: ed25519_dalek::VerifyingKey,
    post_quantum: Option<ml_dsa::VerifyingKey>,
}

impl VerifyingKey {
    pub(super) fn decode(bytes: &[u8]) -> Result<Self> {
        let (classical, post_quantum) = bytes
            .split_first_chunk::<PUBLIC_KEY_LENGTH>()
            .filter(|(_, rest)| [0, ml_dsa::PUBLIC_LEN].contains(&rest.len()))
            .ok_or_else(|| error!(Unsupported, "its one-time key needs a newer Byname"))?;
        Ok(Self {
            classical: ed25519_dalek::VerifyingKey::from_bytes(classical)
                .map_err(|_| error!(Malformed, "its one-time key is not valid"))?,
            post_quantum: post_quantum.try_into().ok().map(ml_dsa::VerifyingKey::decode),
        })
    }

    pub(super) fn is_post_quantum(&self) -> bool {
        self.post_quantum.is_some()
    }

    pub(super) fn signature_len(&self) -> usize {
        signature_len(self.is_post_quantum())
    }

    /// `value` has [`signature_len`](Self::signature_len) bytes.
    pub(super) fn accepts(&self, statement: &Digest, value: &[u8]) -> bool {
        value.split_first_chunk().is_some_and(|(classical, rest)| {
            self.classical.verify_strict(&**statement, &classical.into()).is_ok()
                && self.post_quantum.as_ref().is_none_or(|it| it.verify(&**statement, rest).is_ok())
        })
    }
}

fn signature_len(is_post_quantum: bool) -> usize {
    SIGNATURE_LENGTH + if is_post_quantum { ml_dsa::SIGNATURE_LEN } else { 0 }
}
