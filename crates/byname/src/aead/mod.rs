//! ChaCha20-Poly1305 (RFC 8439), the one place that chooses its back end, and the cipher beside it.

#[cfg(feature = "aws-lc")]
mod aws_lc;
mod cham_hmac;
mod choice;
#[cfg(any(test, not(any(feature = "aws-lc", target_feature = "simd128"))))]
mod portable;
#[cfg(all(not(feature = "aws-lc"), target_feature = "simd128"))]
mod simd128;

#[cfg(feature = "aws-lc")]
use aws_lc::Backend;
use byname_schemes::declassify;
pub use choice::Cipher;
pub(crate) use choice::Keyed;
#[cfg(not(any(feature = "aws-lc", target_feature = "simd128")))]
use portable::Backend;
#[cfg(all(not(feature = "aws-lc"), target_feature = "simd128"))]
use simd128::Backend;
use zeroize::Zeroize;

pub(crate) const TAG_LEN: usize = 16;

pub(crate) type Nonce = [u8; 12];

/// The nonce for a key that is used once.
pub(crate) const ZERO_NONCE: Nonce = [0; 12];

pub(crate) struct ChaCha(Backend);

impl ChaCha {
    pub(crate) fn new(key: &[u8; 32]) -> Self {
        Self(Backend::new(key))
    }

    /// `sealed` must be exactly [`TAG_LEN`] longer than `plaintext`.
    pub(crate) fn seal(&self, nonce: Nonce, aad: &[u8], plaintext: &[u8], sealed: &mut [u8]) {
        let (ciphertext, tag) = sealed.split_at_mut(plaintext.len());
        self.0.seal(nonce, aad, plaintext, ciphertext, tag);
    }

    /// Whether `sealed` is authentic, and as long as `plaintext` and a tag. If not, `plaintext` is
    /// left zeroed.
    #[must_use]
    pub(crate) fn open(
        &self,
        nonce: Nonce,
        aad: &[u8],
        sealed: &[u8],
        plaintext: &mut [u8],
    ) -> bool {
        let authentic = sealed.split_last_chunk().is_some_and(|(ciphertext, tag)| {
            ciphertext.len() == plaintext.len()
                && declassify::value(self.0.open(nonce, aad, ciphertext, tag, plaintext))
        });
        if !authentic {
            plaintext.zeroize();
        }
        authentic
    }
}

#[cfg(all(test, any(feature = "aws-lc", target_feature = "simd128")))]
mod tests {
    use std::{vec, vec::Vec};

    use super::{ChaCha, TAG_LEN, portable};

    #[test]
    fn the_back_ends_agree() {
        let (fast, plain) = (ChaCha::new(&[7; 32]), portable::Backend::new(&[7; 32]));
        for len in (0..600).chain([65_535, 65_536]) {
            let message: Vec<u8> = (0..=250).cycle().take(len).collect();
            let aad = &message[..len % 40];
            let (mut sealed, mut opened) = (vec![0; len + TAG_LEN], vec![0; len]);
            fast.seal([1; 12], aad, &message, &mut sealed);

            let (mut ciphertext, mut tag) = (vec![0; len], [0; TAG_LEN]);
            plain.seal([1; 12], aad, &message, &mut ciphertext, &mut tag);
            assert_eq!(sealed, [&ciphertext[..], &tag].concat());
            assert!(plain.open([1; 12], aad, &ciphertext, &tag, &mut opened));
            assert_eq!(opened, message);
            opened.fill(0);
            assert!(fast.open([1; 12], aad, &sealed, &mut opened));
            assert_eq!(opened, message);

            assert!(!plain.open([2; 12], aad, &ciphertext, &tag, &mut opened));
            assert!(!fast.open([2; 12], aad, &sealed, &mut opened));
            assert!(opened.iter().all(|&byte| byte == 0));
        }
    }
}
