//! The modified Tate pairing of RFC 5091, §4.5.2: e′(A, B) = e(A, φ(B)), with φ(x, y) = (ζx, y).
//!
//! At φ(B), Miller's vertical lines have values outside `F_p`, and cannot be dropped. So the loop is
//! evaluated at φ(B) − conj(φ(B)) instead, whose x is in `F_p`. That squares the pairing, and the
//! last exponent is halved modulo q to make up for it.

use alloc::vec::Vec;

use subtle::{Choice, ConstantTimeEq};
use zeroize::Zeroizing;

use super::{Curve, Point, Scalar, fp2::Fp2, projective::Projective};
use crate::modular::{Element, Field, power::bits_of};

/// The lines of the Miller loop for a first argument A. They reveal A, and are wiped on drop.
pub struct Lines(Vec<Line>);

/// The line `of_y`·y + `of_x`·x + `constant` = 0.
struct Line {
    is_tangent: bool,
    of_y: Element,
    of_x: Element,
    constant: Element,
}

/// A pairing before the long part of its final exponentiation.
pub struct MillerValue(Fp2);

/// A value of the pairing. It is wiped on drop.
pub struct Gt(Fp2);

impl Curve {
    /// The part of a pairing that depends only on its first argument, which must lie in the
    /// subgroup.
    pub fn lines(&self, a: &Point) -> Lines {
        let f = &self.fp;
        let minus_a = Point { x: a.x.clone(), y: f.neg(&a.y) };
        let digits = non_adjacent_form(&self.order());
        let (mut t, mut lines) =
            (Projective::from_affine(f, a), Vec::with_capacity(digits.len() + 2));
        for (place, &digit) in digits.iter().enumerate().rev().skip(1) {
            let (twice, terms) = t.double_with_terms(f);
            lines.push(Line {
                is_tangent: true,
                of_y: f.double(terms.yz),
                of_x: f.neg(&f.triple(&f.square(&t.x))),
                constant: f.sub(terms.yy, &terms.three_zz),
            });
            t = twice;
            // The last addition reaches q·A, which is neutral, along a vertical line.
            if digit != 0 && place > 0 {
                let addend = if digit > 0 { a } else { &minus_a };
                lines.push(chord(f, &t, addend));
                t = t.add_affine(f, addend);
            }
        }
        Lines(lines)
    }

    /// The Miller loop of e′(A, B), and the power p − 1. B may be any point of the curve: the
    /// pairing sees only its part in the subgroup.
    pub fn miller_loop(&self, lines: &Lines, b: &Point) -> MillerValue {
        let f = &self.fp;
        // The chord through φ(B) and −conj(φ(B)) has the slope μ·i, and gives the point (x, y·i).
        let mu = f.mul(&f.double(b.y.clone()), &f.invert(&f.mul(&self.sqrt_3, &b.x)));
        let x = f.sub(b.x.clone(), &f.square(&mu));
        let y = f.neg(&f.mul(&mu, &f.add(f.mul(&b.x, &self.halves.0), &x)));

        let value = lines.0.iter().fold(Fp2::one(f), |value, line| {
            let value = if line.is_tangent { value.square(f) } else { value };
            value.mul(
                f,
                &Fp2 {
                    re: f.add(f.mul(&line.of_x, &x), &line.constant),
                    im: f.mul(&line.of_y, &y),
                },
            )
        });
        MillerValue(value.to_unitary(f))
    }

    /// The product of one pairing and a power of another, so that they share the final
    /// exponentiation.
    pub fn times_power(
        &self,
        value: &MillerValue,
        other: &MillerValue,
        exponent: &Scalar,
    ) -> MillerValue {
        MillerValue(
            value.0.mul(&self.fp, &other.0.unitary_pow(self, &self.encode_scalar(exponent))),
        )
    }

    /// Completes a pairing, and raises it to `exponent` at no further cost.
    pub fn final_exponentiation(&self, value: &MillerValue, exponent: Option<&Scalar>) -> Gt {
        let exponent = exponent.map_or(self.fq.one(), |exponent| &exponent.0);
        let squared = Gt(value.0.unitary_pow(self, &self.cofactor));
        self.pow(&squared, &Scalar(self.fq.mul(exponent, &self.halves.1)))
    }

    /// e′(A, B), given the lines of A.
    pub fn pairing(&self, lines: &Lines, b: &Point) -> Gt {
        self.final_exponentiation(&self.miller_loop(lines, b), None)
    }

    /// A power of a pairing.
    pub fn pow(&self, base: &Gt, exponent: &Scalar) -> Gt {
        Gt(base.0.unitary_pow(self, &self.encode_scalar(exponent)))
    }

    /// Whether a pairing is 1.
    pub fn is_one(&self, value: &Gt) -> Choice {
        value.0.re.ct_eq(self.fp.one()) & value.0.im.is_zero()
    }

    /// The real and then the imaginary part: RFC 5091's `Canonical1` with the order 0.
    pub fn encode_gt(&self, value: &Gt) -> Zeroizing<Vec<u8>> {
        [&self.fp.encode(&value.0.re)[..], &self.fp.encode(&value.0.im)].concat().into()
    }
}

/// The line through two different points.
fn chord(f: &Field, t: &Projective, a: &Point) -> Line {
    let run = f.sub(t.x.clone(), &f.mul(&a.x, &t.z));
    let fall = f.sub(f.mul(&a.y, &t.z), &t.y);
    let constant = f.neg(&f.add(f.mul(&fall, &a.x), &f.mul(&run, &a.y)));
    Line { is_tangent: false, of_y: run, of_x: fall, constant }
}

/// The digits of a public integer in {−1, 0, 1}, from the lowest. A Solinas prime has three that
/// are not 0.
fn non_adjacent_form(integer: &[u8]) -> Vec<i8> {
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
