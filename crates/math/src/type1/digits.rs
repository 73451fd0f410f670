//! The steps from a point to its multiple by the order.

use alloc::vec::Vec;

use crate::modular::power::bits_of;

/// The digits of a public integer in {−1, 0, 1}, from the lowest. A Solinas prime has three that
/// are not 0.
pub(super) fn non_adjacent_form(integer: &[u8]) -> Vec<i8> {
    let mut bits: Vec<u8> = [0, 0].into_iter().chain(bits_of(integer)).collect();
    bits.reverse();
    let (mut digits, mut carry) = (Vec::new(), 0);
    for pair in bits.windows(2) {
        let (digit, next_carry) = match (pair[0] + carry, pair[1]) {
            (1, 0) => (1, 0),
            (1, _) => (-1, 1),
            (even, _) => (0, even / 2),
        };
        digits.push(digit);
        carry = next_carry;
    }
    digits.truncate(digits.iter().rposition(|&digit| digit != 0).map_or(0, |top| top + 1));
    digits
}
