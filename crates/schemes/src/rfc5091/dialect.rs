//! How a value of the pairing becomes bytes: the one place where CryptID departs from the RFC.

use alloc::vec::Vec;

use byname_math::type1::Gt;
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
use zeroize::Zeroizing;

use super::{Parameters, hashing::Hash};
use crate::SecretBytes;

/// Keys are the same in both. Ciphertexts and signatures are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `Canonical1` with the order 0.
    Rfc5091,
    /// What CryptID's C and JavaScript libraries do.
    CryptId,
}

impl Parameters {
    /// The hash of a pairing's encoding.
    pub(super) fn hash_pairing(&self, dialect: Dialect, value: &Gt) -> Hash {
        let canonical = self.curve().encode_gt(value);
        let encoded = match dialect {
            Dialect::Rfc5091 => canonical,
            Dialect::CryptId => {
                as_cryptid_prints(&canonical, self.curve().field().bits().div_ceil(4))
            }
        };
        Hash::of(self.level, [&encoded[..]])
    }
}

/// CryptID prints the imaginary and then the real part in hexadecimal, each padded on the left with
/// blanks to `digits`, and reads that text in pairs. A pair that starts with a blank gives 0, and a
/// digit before a blank gives that digit.
///
/// The value is secret, and so is where its blanks end.
fn as_cryptid_prints(canonical: &[u8], digits: usize) -> SecretBytes {
    const BLANK: u8 = 16;
    let (real, imaginary) = canonical.split_at(canonical.len() / 2);
    let mut text = Zeroizing::new(Vec::with_capacity(2 * digits));
    for part in [imaginary, real] {
        let nibbles =
            part.iter().flat_map(|byte| [byte >> 4, byte & 15]).skip(2 * part.len() - digits);
        let mut is_leading = Choice::from(1);
        for (place, nibble) in (1..).zip(nibbles) {
            // Zero is printed as one digit.
            is_leading &= nibble.ct_eq(&0) & Choice::from(u8::from(place < digits));
            text.push(u8::conditional_select(&nibble, &BLANK, is_leading));
        }
    }
    let read = |&[high, low]: &[u8; 2]| {
        let value = u8::conditional_select(&(high << 4 | low), &high, low.ct_eq(&BLANK));
        u8::conditional_select(&value, &0, high.ct_eq(&BLANK))
    };
    text.as_chunks().0.iter().map(read).collect::<Vec<_>>().into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn blanks_are_read_as_cryptid_reads_them() {
        for (real_and_imaginary, digits, expected) in [
            ("0abc1234", 4, "123400bc"),
            ("00000005", 4, "00000000"),
            ("00ab0123", 3, "1203ab"),
            ("01ab0023", 3, "0031ab"),
            ("000b0100", 3, "100000"),
        ] {
            let printed =
                super::as_cryptid_prints(&hex::decode(real_and_imaginary).unwrap(), digits);
            assert_eq!(hex::encode(&printed), expected);
        }
    }
}
