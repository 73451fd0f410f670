//! The modified Tate pairing of RFC 5091, §4.5.2: e′(A, B) = e(A, φ(B)), with φ(x, y) = (ζx, y).
//!
//! At φ(B), Miller's vertical lines have values outside `F_p`, and cannot be dropped. So the loop
//! is evaluated at φ(B) − conj(φ(B)) instead, whose x is in `F_p`. That squares the pairing, and
//! the final exponent is halved to make up for it.

use alloc::vec::Vec;

use subtle::{Choice, ConstantTimeEq};
use zeroize::Zeroizing;

use super::{Curve, Point, Scalar, fp2::Fp2, miller_lines::miller_lines};
use crate::modular::Element;

/// The lines of the Miller loop for a first argument A. They reveal A, and are wiped on drop.
pub struct Lines(Vec<MonicLine>);

/// The line y + `of_x`·x + `constant` = 0.
struct MonicLine {
    is_tangent: bool,
    of_x: Element,
    constant: Element,
    /// `of_x`·`constant`.
    product: Element,
}

/// A pairing before the long part of its final exponentiation.
pub struct MillerValue(Fp2);

/// A value of the pairing. It is wiped on drop.
pub struct Gt(Fp2);

impl Curve {
    /// The part of a pairing that depends only on its first argument, which must lie in the
    /// subgroup. It pays from the second pairing on.
    pub fn lines(&self, a: &Point) -> Lines {
        let (f, lines) = (&self.fp, miller_lines(self, a));
        let inverses = f.invert_each(&lines.iter().map(|line| &line.of_y).collect::<Vec<_>>());
        let monic = lines.iter().zip(&inverses).map(|(line, inverse)| {
            let (of_x, constant) = (f.mul(&line.of_x, inverse), f.mul(&line.constant, inverse));
            MonicLine {
                is_tangent: line.is_tangent,
                product: f.mul(&of_x, &constant),
                of_x,
                constant,
            }
        });
        Lines(monic.collect())
    }

    /// The Miller loop of e′(A, B), and the power p − 1. A must lie in the subgroup. B may be any
    /// point of the curve: the pairing sees only its part in the subgroup.
    pub fn miller_loop(&self, a: &Point, b: &Point) -> MillerValue {
        let (f, [s, t]) = (&self.fp, self.trace_zero_ratios(b));
        let value = miller_lines(self, a).into_iter().fold(Fp2::one(f), |value, line| {
            let re = f.add(f.mul(&line.of_x, &s), &f.mul(&line.constant, &t));
            (if line.is_tangent { value.square(f) } else { value })
                .mul(f, &Fp2 { re, im: line.of_y })
        });
        MillerValue(value.to_unitary(f))
    }

    /// The same from the lines of A, with five multiplications for each bit of q.
    pub fn miller_loop_from_lines(&self, lines: &Lines, b: &Point) -> MillerValue {
        let (f, [s, t]) = (&self.fp, self.trace_zero_ratios(b));
        let st = f.mul(&s, &t);
        let value = lines.0.iter().fold(Fp2::one(f), |value, line| {
            // Winograd's trick: of_x·s + constant·t in one multiplication.
            let sums = f.mul(&f.add(line.of_x.clone(), &t), &f.add(line.constant.clone(), &s));
            let real = f.sub(f.sub(sums, &line.product), &st);
            let Fp2 { re, im } = if line.is_tangent { value.square(f) } else { value };
            Fp2 { re: f.sub(f.mul(&re, &real), &im), im: f.add(f.mul(&im, &real), &re) }
        });
        MillerValue(value.to_unitary(f))
    }

    /// s = X/Y and t = 1/Y, where φ(B) − conj(φ(B)) = (X, Y·i). There a line, divided by Y, is
    /// `of_x`·s + `constant`·t + `of_y`·i.
    ///
    /// The chord rule gives s = √3·x·(y² + 3)/D and t = 3√3·(1 − y²)/D, with D = y·(y² − 9). For B
    /// of order 2, 3 or 6 both come out as 0, and the pairing as 1, which is right.
    fn trace_zero_ratios(&self, b: &Point) -> [Element; 2] {
        let f = &self.fp;
        let (yy, three) = (f.square(&b.y), f.triple(f.one()));
        let denominator = f.mul(&b.y, &f.sub(yy.clone(), &f.triple(&three)));
        let scale = f.mul(&self.sqrt_3, &f.invert(&denominator));
        let t = f.triple(&f.sub(f.one().clone(), &yy));
        [f.mul(&b.x, &f.add(yy, &three)), t].map(|numerator| f.mul(&numerator, &scale))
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

    /// Completes a pairing.
    pub fn final_exponentiation(&self, value: &MillerValue) -> Gt {
        let (f, u) = (&self.fp, &value.0);
        let Fp2 { mut re, mut im } = u.unitary_pow(self, &self.half_cofactor);
        // That is the pairing up to its sign, which is its q-th power, u^((p+1)/2). This is 1 if u
        // is the square of some w of norm 1, and then Tr(u) + 2 = Tr(w)² is a square in `F_p`.
        let is_negated = !f.is_square(&f.double(f.add(u.re.clone(), f.one())));
        for part in [&mut re, &mut im] {
            part.assign_if(&f.neg(part), is_negated);
        }
        Gt(Fp2 { re, im })
    }

    /// e′(A, B).
    pub fn pairing(&self, a: &Point, b: &Point) -> Gt {
        self.final_exponentiation(&self.miller_loop(a, b))
    }

    /// A power of a pairing.
    pub fn pow(&self, base: &Gt, exponent: &Scalar) -> Gt {
        Gt(base.0.unitary_pow(self, &self.encode_scalar(exponent)))
    }

    /// The product of two pairings.
    pub fn mul_gt(&self, a: &Gt, b: &Gt) -> Gt {
        Gt(a.0.mul(&self.fp, &b.0))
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
