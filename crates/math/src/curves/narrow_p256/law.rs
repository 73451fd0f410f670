//! The group law, with no exceptions.

use subtle::{Choice, ConditionallySelectable};

use super::field::Element;
use crate::group::GroupLaw;

/// (x/z, y/z), or the neutral element if z is 0.
#[derive(Clone, Copy)]
pub struct Point {
    pub(super) x: Element,
    pub(super) y: Element,
    pub(super) z: Element,
}

impl GroupLaw for super::P256 {
    type Element = Point;

    const BITS: usize = 256;

    fn neutral() -> Point {
        Point { x: Element::ZERO, y: Element::ONE, z: Element::ZERO }
    }

    /// From Renes, Costello and Batina, "Complete addition formulas for prime order elliptic curves",
    /// with a = −3.
    fn add(p: &Point, q: &Point) -> Point {
        let (xx, yy, zz) = (p.x.mul(&q.x), p.y.mul(&q.y), p.z.mul(&q.z));
        // a₁·b₂ + a₂·b₁, for one product more than a₁·a₂ and b₁·b₂.
        let cross = |[a1, b1]: [&Element; 2], [a2, b2]: [&Element; 2], [aa, bb]: [&Element; 2]| {
            let sums = Element::sum([(1, a1), (1, b1)]).mul(&Element::sum([(1, a2), (1, b2)]));
            Element::sum([(1, &sums), (-1, aa), (-1, bb)])
        };
        let xy = cross([&p.x, &p.y], [&q.x, &q.y], [&xx, &yy]);
        let yz = cross([&p.y, &p.z], [&q.y, &q.z], [&yy, &zz]);
        let xz = cross([&p.x, &p.z], [&q.x, &q.z], [&xx, &zz]);

        let bzz = Element::B.mul(&zz);
        let plus = Element::sum([(1, &yy), (3, &xz), (-3, &bzz)]);
        let minus = Element::sum([(1, &yy), (-3, &xz), (3, &bzz)]);
        let mixed = Element::sum([(3, &Element::B.mul(&xz)), (-3, &xx), (-9, &zz)]);
        let slope = Element::sum([(3, &xx), (-3, &zz)]);
        Point {
            x: Element::sum([(1, &xy.mul(&plus)), (-1, &yz.mul(&mixed))]),
            y: Element::sum([(1, &plus.mul(&minus)), (1, &slope.mul(&mixed))]),
            z: Element::sum([(1, &yz.mul(&minus)), (1, &xy.mul(&slope))]),
        }
    }

    /// Bernstein and Lange's formulas, which fail only for the neutral element: it loses its y.
    fn double(p: &Point) -> Point {
        let m = Element::sum([(3, &p.x), (-3, &p.z)]).mul(&Element::sum([(1, &p.x), (1, &p.z)]));
        let s = Element::sum([(2, &p.y.mul(&p.z))]);
        let ys = p.y.mul(&s);
        let xys = p.x.mul(&ys);
        let h = Element::sum([(1, &m.square()), (-4, &xys)]);
        let rise = m.mul(&Element::sum([(2, &xys), (-1, &h)]));
        let y = Element::sum([(1, &rise), (-2, &ys.square())]);
        let y = Element::conditional_select(&y, &Element::ONE, s.is_zero());
        Point { x: h.mul(&s), y, z: s.square().mul(&s) }
    }

    /// In Jacobian coordinates, where a doubling takes 8 products and not 14.
    fn times_16(p: &Point) -> Point {
        let jacobian = [p.x.mul(&p.z), p.y.mul(&p.z.square()), p.z];
        let [x, y, z] = (0..4).fold(jacobian, |[x, y, z], _| {
            let (yy, zz) = (y.square(), z.square());
            // A third of the tangent's slope, 3x² − 3z⁴.
            let m = Element::sum([(1, &x), (-1, &zz)]).mul(&Element::sum([(1, &x), (1, &zz)]));
            let xyy = x.mul(&yy);
            let next_x = Element::sum([(9, &m.square()), (-8, &xyy)]);
            let rise = m.mul(&Element::sum([(4, &xyy), (-1, &next_x)]));
            let next_y = Element::sum([(3, &rise), (-8, &yy.square())]);
            [next_x, next_y, Element::sum([(2, &y.mul(&z))])]
        });
        // The order is odd, so only the neutral element leads here, and it has lost its y.
        let y = Element::conditional_select(&y, &Element::ONE, z.is_zero());
        Point { x: x.mul(&z), y, z: z.square().mul(&z) }
    }

    fn negate(p: &Point) -> Point {
        Point { y: Element::sum([(-1, &p.y)]), ..*p }
    }
}

impl ConditionallySelectable for Point {
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let select = |a, b| Element::conditional_select(a, b, choice);
        Self { x: select(&a.x, &b.x), y: select(&a.y, &b.y), z: select(&a.z, &b.z) }
    }
}
