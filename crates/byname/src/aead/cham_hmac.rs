//! CHAM-128/256 in counter mode, and then HMAC-SHA-256 of the ciphertext.

use byname_schemes::{
    cham::{Cham, Variant},
    declassify, hash,
};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{Nonce, TAG_LEN};

pub(crate) struct ChamHmac {
    cham: Cham,
    hmac: Hmac<Sha256>,
}

impl ChamHmac {
    pub(super) fn new(key: &[u8; 32]) -> Self {
        let [encrypting, authenticating] =
            ["byname/v1/cham/encrypt", "byname/v1/cham/authenticate"].map(|it| hash(it, &[key]));
        Self {
            cham: Cham::new(Variant::Cham128_256, &*encrypting).expect("a digest has 32 bytes"),
            hmac: Hmac::new_from_slice(&*authenticating).expect("HMAC takes any key"),
        }
    }

    fn tag(&self, nonce: Nonce, aad: &[u8], ciphertext: &[u8]) -> Zeroizing<[u8; TAG_LEN]> {
        let parts = [&nonce[..], &(aad.len() as u64).to_be_bytes(), aad, ciphertext];
        let whole = parts.into_iter().fold(self.hmac.clone(), Mac::chain_update).finalize();
        Zeroizing::new(core::array::from_fn(|index| whole.as_bytes()[index]))
    }

    /// No caller's message is near the counter's 64 GiB.
    pub(super) fn seal(&self, nonce: Nonce, aad: &[u8], plaintext: &[u8], sealed: &mut [u8]) {
        let (ciphertext, tag) = sealed.split_at_mut(plaintext.len());
        ciphertext.copy_from_slice(plaintext);
        self.cham.add_keystream(&nonce, 0, ciphertext);
        tag.copy_from_slice(&*self.tag(nonce, aad, ciphertext));
    }

    /// Nothing is decrypted unless the tag holds.
    pub(super) fn open(
        &self,
        nonce: Nonce,
        aad: &[u8],
        sealed: &[u8],
        plaintext: &mut [u8],
    ) -> bool {
        let Some((ciphertext, tag)) = sealed.split_last_chunk::<TAG_LEN>() else { return false };
        let is_authentic = ciphertext.len() == plaintext.len()
            && declassify::verdict(self.tag(nonce, aad, ciphertext).ct_eq(tag));
        if is_authentic {
            plaintext.copy_from_slice(ciphertext);
            self.cham.add_keystream(&nonce, 0, plaintext);
        }
        is_authentic
    }
}
