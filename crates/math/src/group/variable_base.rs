//! Multiples that need no allocator.

use subtle::{ConditionallySelectable, ConstantTimeEq};

use super::{GroupLaw, MAX_MULTIPLIER_LEN};

/// k times `base`, in windows of four bits. Only the length of k shows.
pub fn multiple<G: GroupLaw>(base: &G::Element, k: &[u8]) -> G::Element {
    let table: [_; 16] = progression::<G, _>(G::neutral(), base);
    let digits = k.iter().rev().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.fold(G::neutral(), |sum, digit| {
        let mut term = table[0];
        for (entry, count) in table.iter().zip(0u8..) {
            term.conditional_assign(entry, count.ct_eq(&digit));
        }
        G::add(&G::times_16(&sum), &term)
    })
}

/// 1, 3, 5 and so on times `base`, for [`vartime_sum`]. `N` is a power of 2, at most 64.
pub fn odd_multiples<G: GroupLaw, const N: usize>(base: &G::Element) -> [G::Element; N] {
    const { assert!(N.is_power_of_two() && N <= 64) };
    progression::<G, N>(*base, &G::double(base))
}

fn progression<G: GroupLaw, const N: usize>(
    first: G::Element,
    step: &G::Element,
) -> [G::Element; N] {
    let mut terms = [first; N];
    for place in 1..N {
        terms[place] = G::add(&terms[place - 1], step);
    }
    terms
}

/// The sum of several multiples, which share their doublings (Straus's method). Each term is a
/// multiplier and the [`odd_multiples`] of its base.
pub fn vartime_sum<G: GroupLaw, const N: usize>(terms: [(&[u8], &[G::Element]); N]) -> G::Element {
    let digits = terms.map(|(k, table)| non_adjacent_form(k, table.len().ilog2() as usize + 2));
    let places = (0..DIGITS).rev().skip_while(|&place| digits.iter().all(|k| k[place] == 0));
    let mut sum = G::neutral();
    for place in places {
        sum = G::double(&sum);
        for (digits, (_, table)) in digits.iter().zip(&terms) {
            let entry = &table[usize::from(digits[place].unsigned_abs() / 2)];
            match digits[place] {
                0 => {}
                1.. => sum = G::add(&sum, entry),
                _ => sum = G::add(&sum, &G::negate(entry)),
            }
        }
    }
    sum
}

/// The last is for a carry.
const DIGITS: usize = 8 * MAX_MULTIPLIER_LEN + 1;

/// Digits from the lowest. Of any `width` in a row at most one is not 0, and that one is odd and
/// within ±2^(`width` − 1).
#[expect(clippy::cast_possible_truncation, reason = "a width is at most 8")]
fn non_adjacent_form(k: &[u8], width: usize) -> [i8; DIGITS] {
    let bit = |place: usize| i16::from(k.get(place / 8).map_or(0, |byte| byte >> (place % 8) & 1));
    let (mut digits, mut place, mut carry) = ([0; DIGITS], 0, 0);
    while place < DIGITS {
        if bit(place) == carry {
            place += 1;
            continue;
        }
        let window = carry + (0..width).map(|offset| bit(place + offset) << offset).sum::<i16>();
        carry = window >> (width - 1);
        digits[place] = (window - (carry << width)) as i8;
        place += width;
    }
    digits
}

#[cfg(test)]
mod tests {
    use num_bigint::BigUint;

    use super::{GroupLaw, multiple, odd_multiples, vartime_sum};
    use crate::{fixture::seeded, group::Comb};

    /// The integers modulo a prime of 61 bits, in which a multiple is a product.
    struct Integers<const BITS: usize>;

    const MODULUS: u64 = (1 << 61) - 1;

    impl<const BITS: usize> GroupLaw for Integers<BITS> {
        type Element = u64;

        const BITS: usize = BITS;

        fn neutral() -> u64 {
            0
        }

        fn add(a: &u64, b: &u64) -> u64 {
            (a + b) % MODULUS
        }

        fn double(a: &u64) -> u64 {
            2 * a % MODULUS
        }

        fn negate(a: &u64) -> u64 {
            (MODULUS - a) % MODULUS
        }
    }

    fn check<G: GroupLaw<Element = u64>>() {
        let ones = (BigUint::from(1u8) << G::BITS) - 1u8;
        let edges = [0u8.into(), 1u8.into(), 2u8.into(), &ones >> 1, &ones - 1u8, ones];
        let (base, comb) = (0x1234_5678_9abc_def1, Comb::<G>::new(&0x1234_5678_9abc_def1));
        let (narrow, wide) = (odd_multiples::<G, 1>(&base), odd_multiples::<G, 64>(&base));
        for k in edges.into_iter().chain((0..300).map(|seed| seeded(seed, G::BITS))) {
            let expected = u64::try_from(&k * base % MODULUS).unwrap();
            let mut k = k.to_bytes_le();
            k.resize(G::BITS.div_ceil(8), 0);
            assert_eq!(multiple::<G>(&base, &k), expected);
            assert_eq!([comb.multiple(&k), comb.vartime_multiple(&k)], [expected; 2]);
            let terms = [(&k[..], &narrow[..]), (&k, &wide[..8]), (&k, &wide)];
            assert_eq!(vartime_sum::<G, 3>(terms), 3 * expected % MODULUS);
        }
    }

    #[test]
    fn every_method_gives_the_product() {
        check::<Integers<249>>();
        check::<Integers<256>>();
        check::<Integers<381>>();
        check::<Integers<384>>();
    }
}
