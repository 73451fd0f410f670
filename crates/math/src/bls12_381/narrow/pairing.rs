//! The optimal ate pairing, in its two halves.

use super::{
    G1, G2, Gt,
    constants::MINUS_Z,
    field::{Field, wipe},
    fp12::{Fp12, Line},
};
use crate::declassify;

/// A pairing before its final exponentiation.
pub struct MillerValue(Secret);

pub struct Secret(pub Fp12);

impl Drop for Secret {
    fn drop(&mut self) {
        wipe(&mut self.0, Fp12::ONE);
    }
}

/// For each step of the loop, whether it doubles, or else adds.
fn steps() -> impl Iterator<Item = bool> {
    (0..63)
        .rev()
        .flat_map(|place| [true, false].into_iter().take(1 + (MINUS_Z >> place & 1) as usize))
}

/// The tangents and chords on the way to −z·q. Their coefficients await the z, x and y of the other point.
fn lines(G2(q): &G2) -> impl Iterator<Item = Line> {
    let mut t = *q;
    steps().map(move |doubles| {
        if doubles {
            let slope = t.x.square().times_3();
            let [yy, yz, bzz] = t.double();
            return [yy.sub(&bzz), slope.neg(), yz.double()];
        }
        let (rise, run) = (t.y.sub(&q.y.mul(&t.z)), t.x.sub(&q.x.mul(&t.z)));
        t = t.add(q);
        [rise.mul(&q.x).sub(&run.mul(&q.y)), rise.neg(), run]
    })
}

impl MillerValue {
    /// The Miller loop of e(p, q).
    pub fn new(p: &G1, q: &G2) -> Self {
        Self::along(p, &mut lines(q))
    }

    fn along(G1(p): &G1, lines: &mut dyn Iterator<Item = Line>) -> Self {
        let mut value = Secret(Fp12::ONE);
        for (doubles, [a, b, c]) in steps().zip(lines) {
            if doubles {
                value.0.square();
            }
            value.0.mul_line(&[a.scale(&p.z), b.scale(&p.x), c.scale(&p.y)]);
        }
        value.0.conjugate();
        Self(value)
    }

    /// What completes to the quotient of the two pairings.
    #[must_use]
    pub fn divided_by(mut self, mut divisor: Self) -> Self {
        // The final exponentiation turns a conjugate into an inverse.
        divisor.0.0.conjugate();
        self.0.0.mul(&divisor.0.0);
        self
    }

    /// Completes the pairing. The hard part is that of Hayashida, Hayasaka and Teruya:
    /// the power (z − 1)²(z + p)(z² + p² − 1) + 3.
    pub fn final_exponentiation(&self) -> Gt {
        // Each is a power of `value`, times `value` after `change`.
        let times = |mut power: Secret, value: &Secret, change: fn(&mut Fp12)| {
            let mut factor = Secret(value.0);
            change(&mut factor.0);
            power.0.mul(&factor.0);
            power
        };
        let frobenius_twice = |it: &mut Fp12| (0..2).for_each(|_| it.frobenius());
        let z = |value: &Secret| Secret(value.0.power_z());

        let mut f = Secret(self.0.0);
        f.0.invert();
        f = times(f, &self.0, Fp12::conjugate);
        f = times(Secret(f.0), &f, frobenius_twice);

        let mut t = times(z(&f), &f, Fp12::conjugate);
        t = times(z(&t), &t, Fp12::conjugate);
        t = times(z(&t), &t, Fp12::frobenius);
        t = times(times(z(&z(&t)), &t, frobenius_twice), &t, Fp12::conjugate);
        t.0.mul(&f.0);
        Gt(times(t, &f, Fp12::square_cyclotomic))
    }

    /// Whether both complete to the same pairing, at the cost of one final exponentiation.
    pub fn same_pairing(&self, other: &Self) -> bool {
        let quotient =
            Self(Secret(self.0.0)).divided_by(Self(Secret(other.0.0))).final_exponentiation();
        let pairs = quotient.0.0.coefficients().into_iter().zip(Fp12::ONE.coefficients());
        declassify::verdict(pairs.fold(1.into(), |all, (own, one)| all & own.equals(one)))
    }
}

/// The lines of one point's Miller loop, which save a quarter of each loop.
#[cfg(feature = "alloc")]
pub struct G2Lines(alloc::vec::Vec<Line>);

#[cfg(feature = "alloc")]
impl G2Lines {
    /// Computes the lines of `q`.
    pub fn new(q: &G2) -> Self {
        Self(lines(q).collect())
    }

    /// The Miller loop of e(p, q).
    pub fn miller_loop(&self, p: &G1) -> MillerValue {
        MillerValue::along(p, &mut self.0.iter().copied())
    }
}
