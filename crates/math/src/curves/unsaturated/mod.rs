//! Multiples on P-256 for WebAssembly, where the `p256` crate's take three times as long.

#![allow(clippy::inline_always, reason = "limbs must stay in registers, and factors be constants")]

mod field;
mod law;

use field::Element;
use law::{Law, Point};
use zeroize::Zeroizing;

use super::{Curve, P256};
use crate::group;

type Uncompressed = [u8; P256::UNCOMPRESSED_LEN];

/// k·`point`, both uncompressed. The point must be on the curve, and k not zero.
pub fn multiple(point: &Uncompressed, k: &p256::Scalar) -> Zeroizing<Uncompressed> {
    let coordinates = point[1..].as_chunks().0;
    let [x, y] = [0, 1].map(|index| Element::decode(&coordinates[index]));
    let Point { x, y, z } =
        group::multiple::<Law>(&Point { x, y, z: Element::ONE }, &P256::multiplier(k));
    let [x, y, inverse] = &*Zeroizing::new([x, y, z.invert()]);

    let mut result = Zeroizing::new(*point);
    for (bytes, coordinate) in result[1..].as_chunks_mut().0.iter_mut().zip([x, y]) {
        *bytes = coordinate.mul(inverse).encode();
    }
    result
}

#[cfg(test)]
mod tests {
    use p256::Scalar;
    use sha2::{Digest, Sha512};

    use super::{Curve, P256, multiple};
    use crate::group::PrimeOrder;

    #[test]
    fn it_agrees_with_the_library() {
        let small = (1..=33u64).flat_map(|k| [Scalar::from(k), -Scalar::from(k)]);
        let random = (0..50).map(|seed| P256::reduce(&Sha512::digest([seed]).into()));
        let mut point = P256::generator();
        for k in small.chain(random) {
            let found = multiple(&P256::encode_uncompressed(&point).unwrap(), &k);
            point *= k;
            assert_eq!(*found, P256::encode_uncompressed(&point).unwrap());
        }
    }
}
