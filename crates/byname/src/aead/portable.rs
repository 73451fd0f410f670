//! RustCrypto's implementation, which runs anywhere and does not allocate.

use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit, aead::inout::InOutBuf};

use super::{Nonce, TAG_LEN};

pub(super) struct Backend(ChaCha20Poly1305);

impl Backend {
    pub(super) fn new(key: &[u8; 32]) -> Self {
        Self(ChaCha20Poly1305::new(key.into()))
    }

    pub(super) fn seal(
        &self,
        nonce: Nonce,
        aad: &[u8],
        plaintext: &[u8],
        ciphertext: &mut [u8],
        tag: &mut [u8],
    ) {
        let buffers = InOutBuf::new(plaintext, ciphertext).expect("the lengths agree");
        let computed = self.0.encrypt_inout_detached(&nonce.into(), aad, buffers);
        tag.copy_from_slice(&computed.expect("the length is far below the cipher's limit"));
    }

    pub(super) fn open(
        &self,
        nonce: Nonce,
        aad: &[u8],
        ciphertext: &[u8],
        tag: &[u8; TAG_LEN],
        plaintext: &mut [u8],
    ) -> bool {
        InOutBuf::new(ciphertext, plaintext).is_ok_and(|buffers| {
            self.0.decrypt_inout_detached(&nonce.into(), aad, buffers, tag.into()).is_ok()
        })
    }
}
