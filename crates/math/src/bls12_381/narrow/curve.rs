//! The curve y² = x³ + 4 and its twist, by the complete formulas of Renes, Costello and Batina.

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

use super::{
    constants::MINUS_Z,
    field::{Field, wipe},
};
use crate::{PointError, declassify, group::GroupLaw};

/// The flags in the first byte of an encoding.
const COMPRESSED: u8 = 0x80;
const NEUTRAL: u8 = 0x40;
const LARGE: u8 = 0x20;

/// (x/z, y/z), or the neutral element if z is 0.
#[derive(Clone, Copy)]
pub struct Point<F> {
    pub x: F,
    pub y: F,
    pub z: F,
}

/// What a doubling finds on its way, and a tangent needs: y², yz and 3bz².
pub type Doubling<F> = [F; 3];

fn times_3b<F: Field>(value: &F) -> F {
    value.twisted().times_3().double().double()
}

impl<F: Field> Point<F> {
    pub const NEUTRAL: Self = Self { x: F::ZERO, y: F::ONE, z: F::ZERO };

    pub fn affine(x: F, y: F) -> Self {
        Self { x, y, z: F::ONE }
    }

    #[inline(never)]
    pub fn add(&self, other: &Self) -> Self {
        let (xx, yy, zz) = (self.x.mul(&other.x), self.y.mul(&other.y), self.z.mul(&other.z));
        // a₁·b₂ + a₂·b₁, for one product more than a₁·a₂ and b₁·b₂.
        let cross = |[a1, b1, a2, b2, aa, bb]: [&F; 6]| a1.add(b1).mul(&a2.add(b2)).sub(aa).sub(bb);
        let xy = cross([&self.x, &self.y, &other.x, &other.y, &xx, &yy]);
        let yz = cross([&self.y, &self.z, &other.y, &other.z, &yy, &zz]);
        let bxz = times_3b(&cross([&self.x, &self.z, &other.x, &other.z, &xx, &zz]));
        let (slope, bzz) = (xx.times_3(), times_3b(&zz));
        let (plus, minus) = (yy.add(&bzz), yy.sub(&bzz));
        Self {
            x: xy.mul(&minus).sub(&yz.mul(&bxz)),
            y: plus.mul(&minus).add(&slope.mul(&bxz)),
            z: yz.mul(&plus).add(&xy.mul(&slope)),
        }
    }

    #[inline(never)]
    pub fn double(&mut self) -> Doubling<F> {
        let (yy, yz, bzz) = (self.y.square(), self.y.mul(&self.z), times_3b(&self.z.square()));
        let thrice = bzz.times_3();
        self.x = self.x.mul(&self.y).mul(&yy.sub(&thrice)).double();
        self.y = yy.add(&thrice).square().sub(&bzz.double().square().times_3());
        self.z = yy.double().mul(&yz).double().double();
        [yy, yz, bzz]
    }

    pub fn negate(&self) -> Self {
        Self { x: self.x, y: self.y.neg(), z: self.z }
    }

    pub fn equals(&self, other: &Self) -> Choice {
        let same = |a: &F, b: &F| a.mul(&other.z).equals(&b.mul(&self.z));
        same(&self.x, &other.x) & same(&self.y, &other.y)
    }

    pub fn times_minus_z(&self) -> Self {
        let mut sum = *self;
        for place in (0..63).rev() {
            sum.double();
            if MINUS_Z >> place & 1 == 1 {
                sum = sum.add(self);
            }
        }
        sum
    }

    /// The sum of four multiples, which share their doublings.
    pub fn combine(bases: &[Self; 4], digits: &[u64; 4]) -> Self {
        let mut sums = [Self::NEUTRAL; 16];
        for subset in 1..16_usize {
            let top = subset.ilog2() as usize;
            sums[subset] = if subset == 1 << top {
                bases[top]
            } else {
                sums[subset - (1 << top)].add(&bases[top])
            };
        }
        let mut sum = Self::NEUTRAL;
        for place in (0..64).rev() {
            let subset = digits
                .iter()
                .rev()
                .fold(0, |all, digit| all << 1 | (digit >> place).to_le_bytes()[0] & 1);
            let mut term = sums[0];
            for (entry, index) in sums.iter().zip(0_u8..) {
                term.conditional_assign(entry, index.ct_eq(&subset));
            }
            sum.double();
            sum = sum.add(&term);
        }
        for entry in &mut sums {
            wipe(entry, Self::NEUTRAL);
        }
        sum
    }

    /// With z = 1, unless it is neutral. Other coordinates would say something of how the point was made.
    pub fn normalize(&self) -> Self {
        let inverse = self.z.invert();
        let mut normal = Self::affine(self.x.mul(&inverse), self.y.mul(&inverse));
        normal.conditional_assign(&Self::NEUTRAL, self.z.is_zero());
        normal
    }

    /// Compresses a normalized point.
    pub fn write(&self, bytes: &mut [u8]) {
        self.x.write(bytes);
        let flag = |flag, choice| u8::conditional_select(&0, &flag, choice);
        bytes[0] |= COMPRESSED | flag(NEUTRAL, self.z.is_zero()) | flag(LARGE, self.y.is_large());
    }

    /// Reads a point of the curve that is not neutral. It clears the flags in `bytes`.
    pub fn read(bytes: &mut [u8]) -> Result<Self, PointError> {
        let flags = bytes[0] & (COMPRESSED | NEUTRAL | LARGE);
        bytes[0] ^= flags;
        let (x, is_canonical) = F::read(bytes);
        if declassify::verdict(flags.ct_eq(&(COMPRESSED | NEUTRAL)) & is_canonical & x.is_zero()) {
            return Err(PointError::Neutral);
        }
        if !declassify::verdict((flags | LARGE).ct_eq(&(COMPRESSED | LARGE)) & is_canonical) {
            return Err(PointError::Encoding);
        }
        let square = x.square().mul(&x).add(&F::ONE.twisted().double().double());
        let mut y = square.root();
        y.assign(&y.neg(), y.is_large() ^ flags.ct_ne(&COMPRESSED));
        let is_on_curve = declassify::verdict(y.square().equals(&square));
        is_on_curve.then(|| Self::affine(x, y)).ok_or(PointError::NotOnCurve)
    }
}

impl<F: Field> ConditionallySelectable for Point<F> {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let mut chosen = *a;
        chosen.conditional_assign(b, choice);
        chosen
    }

    #[inline(never)]
    fn conditional_assign(&mut self, other: &Self, choice: Choice) {
        self.x.assign(&other.x, choice);
        self.y.assign(&other.y, choice);
        self.z.assign(&other.z, choice);
    }
}

impl<F: Field> GroupLaw for Point<F> {
    type Element = Self;

    const BITS: usize = super::Scalar::BITS;

    fn neutral() -> Self {
        Self::NEUTRAL
    }

    fn add(a: &Self, b: &Self) -> Self {
        a.add(b)
    }

    fn double(a: &Self) -> Self {
        let mut twice = *a;
        Self::double(&mut twice);
        twice
    }

    fn negate(a: &Self) -> Self {
        a.negate()
    }
}
