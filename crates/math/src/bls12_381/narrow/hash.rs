//! Hashing to G1, as in RFC 9380.

use sha2::{Digest, Sha256};
use subtle::Choice;

use super::{
    Fp,
    constants::{ISOGENOUS, KERNEL, NUMERATOR, SQRT_MINUS_11, Y_FACTOR},
    curve::Point,
    field::Field,
};

pub fn to_curve(tag: &[u8], message: &[u8]) -> Point<Fp> {
    let [u, v] = to_field(tag, message);
    let sum = map(&u).add(&map(&v));
    // Times 1 − z.
    sum.add(&sum.times_minus_z())
}

/// §5.2, with `expand_message_xmd`. Each element is two digests.
fn to_field(tag: &[u8], message: &[u8]) -> [Fp; 2] {
    let tag_len = [u8::try_from(tag.len()).expect("the tags are short")];
    let hash = |parts: &[&[u8]]| -> [u8; 32] {
        let all = parts.iter().copied().chain([tag, &tag_len]);
        all.fold(Sha256::new(), Digest::chain_update).finalize().into()
    };
    let (seed, mut block, mut count) = (hash(&[&[0; 64], message, &[0, 128, 0]]), [0; 32], 0);
    let mut next = || {
        block.iter_mut().zip(seed).for_each(|(byte, other)| *byte ^= other);
        count += 1;
        block = hash(&[&block, &[count]]);
        let mut padded = [0; Fp::LEN];
        padded[Fp::LEN - 32..].copy_from_slice(&block);
        Fp::read(&padded).0
    };
    let shift = Fp::from_integer(&[0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]);
    [(); 2].map(|()| next().mul(&shift).add(&next()))
}

/// The simplified map of Shallue, van de Woestijne and Ulas (§6.6.2), and then the isogeny.
fn map(u: &Fp) -> Point<Fp> {
    let [a, b] = ISOGENOUS.each_ref().map(Fp::from_integer);
    let eleven = Fp::from_integer(&[11, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    let zuu = eleven.mul(&u.square());
    let t = zuu.square().add(&zuu);
    // The first candidate for x is n/d.
    let (mut n, mut d) = (b.mul(&t.add(&Fp::ONE)), t.neg());
    d.assign(&eleven, t.is_zero());
    d = d.mul(&a);

    // y² is then g/d³, and y is a root of that or of its negative.
    let (dd, ddd) = (d.square(), d.square().mul(&d));
    let g = n.square().add(&a.mul(&dd)).mul(&n).add(&b.mul(&ddd));
    let product = g.mul(&ddd);
    let mut y = product.mul(&ddd.square()).inverse_root().mul(&product);
    let takes_second = !y.square().mul(&ddd).equals(&g);
    n.assign(&n.mul(&zuu), takes_second);
    y.assign(&y.mul(&Fp::from_integer(&SQRT_MINUS_11)).mul(&zuu).mul(u), takes_second);
    y.assign(&y.neg(), Choice::from((y.to_integer()[0] ^ u.to_integer()[0]).to_le_bytes()[0] & 1));

    // A polynomial at n/d, and its derivative, each times the power of d that makes it whole.
    let evaluate = |leading: Fp, rest: &[_]| {
        let (mut value, mut slope, mut power) = (leading, Fp::ZERO, Fp::ONE);
        for coefficient in rest {
            (slope, power) = (slope.mul(&n).add(&value), power.mul(&d));
            value = Fp::dot([&value, &n], [&Fp::from_integer(coefficient), &power]);
        }
        (value, slope)
    };
    let (top, top_slope) = evaluate(Fp::from_integer(&NUMERATOR[0]), &NUMERATOR[1..]);
    let (h, h_slope) = evaluate(Fp::ONE, &KERNEL);
    let derivative = top_slope.mul(&h).sub(&top.mul(&h_slope).double());
    Point {
        x: top.mul(&h),
        y: derivative.mul(&y).mul(&d).mul(&Fp::from_integer(&Y_FACTOR)),
        z: h.square().mul(&h).mul(&d),
    }
}
