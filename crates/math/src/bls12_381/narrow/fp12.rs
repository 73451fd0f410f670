//! The field of the pairing's values: Fp6 = Fp2\[v\]/(v³ − ξ), and Fp12 = Fp6\[w\]/(w² − v).

use super::{
    constants::{GAMMA, MINUS_Z},
    field::{Field, Fp2},
};

#[derive(Clone, Copy)]
pub struct Fp6(Fp2, Fp2, Fp2);

/// a₁·b₂ + a₂·b₁, for one product more than a₁·a₂ and b₁·b₂.
#[inline(never)]
fn cross([a1, b1, a2, b2, aa, bb]: [&Fp2; 6]) -> Fp2 {
    a1.add(b1).mul(&a2.add(b2)).sub(aa).sub(bb)
}

impl Fp6 {
    const ZERO: Self = Self(Fp2::ZERO, Fp2::ZERO, Fp2::ZERO);

    #[inline(never)]
    fn add(&self, other: &Self) -> Self {
        Self(self.0.add(&other.0), self.1.add(&other.1), self.2.add(&other.2))
    }

    #[inline(never)]
    fn sub(&self, other: &Self) -> Self {
        Self(self.0.sub(&other.0), self.1.sub(&other.1), self.2.sub(&other.2))
    }

    /// This and v times `other`.
    #[inline(never)]
    fn add_shifted(&self, other: &Self) -> Self {
        Self(self.0.add(&other.2.twisted()), self.1.add(&other.0), self.2.add(&other.1))
    }

    #[inline(never)]
    fn mul(&self, Self(d, e, f): &Self) -> Self {
        let Self(a, b, c) = self;
        let (ad, be, cf) = (a.mul(d), b.mul(e), c.mul(f));
        Self(
            cross([b, c, e, f, &be, &cf]).twisted().add(&ad),
            cross([a, b, d, e, &ad, &be]).add(&cf.twisted()),
            cross([a, c, d, f, &ad, &cf]).add(&be),
        )
    }

    /// Times d + e·v.
    #[inline(never)]
    fn mul_sparse(&self, d: &Fp2, e: &Fp2) -> Self {
        let Self(a, b, c) = self;
        let (ad, be) = (a.mul(d), b.mul(e));
        Self(c.mul(e).twisted().add(&ad), cross([a, b, d, e, &ad, &be]), c.mul(d).add(&be))
    }

    fn scale(&self, factor: &Fp2) -> Self {
        Self(self.0.mul(factor), self.1.mul(factor), self.2.mul(factor))
    }

    fn invert(&self) -> Self {
        let Self(a, b, c) = self;
        let adjoint = Self(
            a.square().sub(&b.mul(c).twisted()),
            c.square().twisted().sub(&a.mul(b)),
            b.square().sub(&a.mul(c)),
        );
        adjoint.scale(&self.mul(&adjoint).0.invert())
    }
}

/// a + b·v + c·v·w.
pub type Line = [Fp2; 3];

#[derive(Clone, Copy)]
pub struct Fp12(Fp6, Fp6);

impl Fp12 {
    pub const ONE: Self = Self(Fp6(Fp2::ONE, Fp2::ZERO, Fp2::ZERO), Fp6::ZERO);

    /// Those of w⁰ to w⁵.
    pub fn coefficients(&self) -> [&Fp2; 6] {
        let Self(Fp6(a, c, e), Fp6(b, d, f)) = self;
        [a, b, c, d, e, f]
    }

    pub fn coefficients_mut(&mut self) -> [&mut Fp2; 6] {
        let Self(Fp6(a, c, e), Fp6(b, d, f)) = self;
        [a, b, c, d, e, f]
    }

    #[inline(never)]
    pub fn mul(&mut self, Self(c, d): &Self) {
        let (ac, bd) = (self.0.mul(c), self.1.mul(d));
        self.1 = self.0.add(&self.1).mul(&c.add(d)).sub(&ac).sub(&bd);
        self.0 = ac.add_shifted(&bd);
    }

    #[inline(never)]
    pub fn mul_line(&mut self, [a, b, c]: &Line) {
        let Fp6(d, e, f) = &self.1;
        let (low, high) = (self.0.mul_sparse(a, b), Fp6(f.mul(c).twisted(), d.mul(c), e.mul(c)));
        self.1 = self.0.add(&self.1).mul_sparse(a, &b.add(c)).sub(&low).sub(&high);
        self.0 = low.add_shifted(&high);
    }

    #[inline(never)]
    pub fn square(&mut self) {
        let ab = self.0.mul(&self.1);
        self.0 = self.0.add(&self.1).mul(&self.0.add_shifted(&self.1)).sub(&ab.add_shifted(&ab));
        self.1 = ab.add(&ab);
    }

    /// For a value whose norm is 1, this is the inverse.
    pub fn conjugate(&mut self) {
        self.1 = Fp6::ZERO.sub(&self.1);
    }

    #[inline(never)]
    pub fn invert(&mut self) {
        let norm = self.0.mul(&self.0).add_shifted(&Fp6::ZERO.sub(&self.1.mul(&self.1)));
        self.conjugate();
        self.mul(&Self(norm.invert(), Fp6::ZERO));
    }

    /// The power p.
    pub fn frobenius(&mut self) {
        let (gamma, mut power) = (Fp2::from_integers(&GAMMA), Fp2::ONE);
        for coefficient in self.coefficients_mut() {
            *coefficient = coefficient.conjugate().mul(&power);
            power = power.mul(&gamma);
        }
    }

    /// Granger and Scott's square, for the cyclotomic subgroup.
    #[inline(never)]
    pub fn square_cyclotomic(&mut self) {
        /// (a + b·w³)².
        #[inline(never)]
        fn square(a: &Fp2, b: &Fp2) -> [Fp2; 2] {
            let (aa, bb) = (a.square(), b.square());
            [bb.twisted().add(&aa), a.add(b).square().sub(&aa).sub(&bb)]
        }
        let [a, b, c, d, e, f] = self.coefficients_mut();
        let (first, second, third) = (square(a, d), square(b, e), square(c, f));
        // Each becomes 3t − 2 times itself, or for an odd power of w, 3t + 2 times itself.
        for (own, t) in [(a, &first[0]), (c, &second[0]), (e, &third[0])] {
            *own = t.sub(own).double().add(t).tamed();
        }
        for (own, t) in [(d, &first[1]), (f, &second[1]), (b, &third[1].twisted())] {
            *own = t.add(own).double().add(t).tamed();
        }
    }

    /// The power z, in the cyclotomic subgroup.
    #[inline(never)]
    pub fn power_z(&self) -> Self {
        let mut power = *self;
        for place in (0..63).rev() {
            power.square_cyclotomic();
            if MINUS_Z >> place & 1 == 1 {
                power.mul(self);
            }
        }
        power.conjugate();
        power
    }
}
