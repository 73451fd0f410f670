//! Multiples of any point, in signed windows and Jacobian coordinates.
//!
//! Jacobian doubling is the cheapest, but the addition fails for equal points. In the subgroup,
//! with a multiplier up to q, only the last addition can meet that case, so it alone uses the
//! complete law. Elsewhere a failure gives (0 : 0 : 0), which no later step changes: a result is
//! right or it is that.

use alloc::{vec, vec::Vec};
use core::iter;

use subtle::{Choice, ConstantTimeEq};
use zeroize::Zeroizing;

use super::{Point, digits::non_adjacent_form, projective::Projective};
use crate::{
    declassify,
    modular::{Element, Field, power::bits_of},
};

/// Signed digits of this many bits lie in −16..=16.
const WINDOW: usize = 5;

/// A multiple by a big-endian integer. Only the integer's length shows.
pub(super) fn multiple(f: &Field, point: &Point, multiplier: &[u8]) -> Projective {
    let mut multiples = vec![Projective::from_affine(f, point)];
    for count in 2..=1 << (WINDOW - 1) {
        let (half, previous) = (&multiples[count / 2 - 1], &multiples[count - 2]);
        multiples.push(if count % 2 == 0 { half.double(f) } else { previous.add_affine(f, point) });
    }
    let table = Projective::to_affine_each(f, &multiples);
    // Only a point of small order, or one that the complete law fails on, gets here.
    if declassify::verdict(table[0].x.is_zero() & table[0].y.is_zero()) {
        return Projective { x: f.zero(), y: f.zero(), z: f.zero() };
    }

    // Booth's digits: each looks at its own bits and the one below, so none waits for a carry. The
    // zeros in front make the top digit positive.
    let padding = WINDOW - 8 * multiplier.len() % WINDOW;
    let mut bits = Zeroizing::new(Vec::with_capacity(padding + 8 * multiplier.len() + 1));
    bits.extend(iter::repeat_n(0, padding).chain(bits_of(multiplier)).chain([0]));
    let mut windows = bits.windows(WINDOW + 1).step_by(WINDOW);
    let last_window = windows.next_back().expect("the padding makes at least one");

    let (mut sum, mut term) = (Jacobian::neutral(f), point.clone());
    for window in windows {
        let is_zero = choose_term(f, &table, window, &mut term);
        let mut next = sum.add_affine(f, &term);
        next.assign_if([&term.x, &term.y, f.one()], sum.is_neutral());
        sum.assign_if([&next.x, &next.y, &next.z], !is_zero);
        sum = (0..WINDOW).fold(sum, |sum, _| sum.double(f));
    }

    let is_zero = choose_term(f, &table, last_window, &mut term);
    let mut sum = sum.to_projective(f);
    let next = sum.add_affine(f, &term);
    for (coordinate, next) in [(&mut sum.x, &next.x), (&mut sum.y, &next.y), (&mut sum.z, &next.z)]
    {
        coordinate.assign_if(next, !is_zero);
    }
    sum
}

/// Whether the multiple by a public, big-endian prime is neutral. A sparse one takes little but doublings.
///
/// For a point of that order no addition fails, and the last one joins opposite points.
pub(super) fn has_order(f: &Field, point: &Point, prime: &[u8]) -> Choice {
    let negated = Point { x: point.x.clone(), y: f.neg(&point.y) };
    let top = Jacobian { x: point.x.clone(), y: point.y.clone(), z: f.one().clone() };
    let digits = non_adjacent_form(prime).into_iter().rev().skip(1);
    let multiple = digits.fold(top, |sum, digit| match (sum.double(f), digit) {
        (twice, 0) => twice,
        (twice, _) => twice.add_affine(f, if digit > 0 { point } else { &negated }),
    });
    multiple.is_neutral()
}

/// Sets `term` to the multiple by a window's digit, unless that is 0, and says whether it is.
fn choose_term(f: &Field, table: &[Point], window: &[u8], term: &mut Point) -> Choice {
    // For a negative digit, the complement of the bits gives the magnitude.
    let is_negative = window[0];
    let twice = window.iter().fold(0u8, |value, bit| value << 1 | (bit ^ is_negative));
    let magnitude = (twice >> 1) + (twice & 1);
    let candidates = table.iter().zip(1u8..).map(|(entry, count)| (entry, count.ct_eq(&magnitude)));
    term.choose(f, candidates, is_negative.into());
    magnitude.ct_eq(&0)
}

/// (X : Y : Z), which is (X/Z², Y/Z³).
struct Jacobian {
    x: Element,
    y: Element,
    z: Element,
}

impl Jacobian {
    fn neutral(f: &Field) -> Self {
        Self { x: f.one().clone(), y: f.one().clone(), z: f.zero() }
    }

    fn is_neutral(&self) -> Choice {
        self.z.is_zero() & !self.y.is_zero()
    }

    fn assign_if(&mut self, other: [&Element; 3], choice: Choice) {
        for (ours, theirs) in [&mut self.x, &mut self.y, &mut self.z].into_iter().zip(other) {
            ours.assign_if(theirs, choice);
        }
    }

    fn to_projective(&self, f: &Field) -> Projective {
        Projective {
            x: f.mul(&self.x, &self.z),
            y: self.y.clone(),
            z: f.mul(&f.square(&self.z), &self.z),
        }
    }

    /// With M = 3X² and S = 4XY²: (M² − 2S : M·(S − X₃) − 8Y⁴ : 2YZ). It holds for every point.
    fn double(self, f: &Field) -> Self {
        let (m, twice_yy) = (f.triple(&f.square(&self.x)), f.double(f.square(&self.y)));
        let s = f.double(f.mul(&self.x, &twice_yy));
        let x = f.sub(f.sub(f.square(&m), &s), &s);
        let y = f.sub(f.mul(&m, &f.sub(s, &x)), &f.double(f.square(&twice_yy)));
        Self { x, y, z: f.double(f.mul(&self.y, &self.z)) }
    }

    /// With H = xZ² − X and R = yZ³ − Y: (R² − H³ − 2XH² : R·(XH² − X₃) − YH³ : ZH). It fails if
    /// this point is neutral or equal to the other.
    fn add_affine(&self, f: &Field, other: &Point) -> Self {
        let zz = f.square(&self.z);
        let h = f.sub(f.mul(&other.x, &zz), &self.x);
        let r = f.sub(f.mul(&other.y, &f.mul(&zz, &self.z)), &self.y);
        let hh = f.square(&h);
        let (hhh, xhh) = (f.mul(&hh, &h), f.mul(&self.x, &hh));
        let x = f.sub(f.sub(f.sub(f.square(&r), &hhh), &xhh), &xhh);
        let y = f.sub(f.mul(&r, &f.sub(xhh, &x)), &f.mul(&self.y, &hhh));
        Self { x, y, z: f.mul(&self.z, &h) }
    }
}
