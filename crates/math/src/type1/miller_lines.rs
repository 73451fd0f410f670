//! The tangents and chords that Miller's algorithm meets on its way from A to q·A.

use alloc::vec::Vec;

use super::{Curve, Point, digits::non_adjacent_form, projective::Projective};
use crate::modular::{Element, Field};

/// The line `of_y`·y + `of_x`·x + `constant` = 0.
pub(super) struct Line {
    pub(super) is_tangent: bool,
    pub(super) of_y: Element,
    pub(super) of_x: Element,
    pub(super) constant: Element,
}

/// All but the vertical ones. A must lie in the subgroup.
pub(super) fn miller_lines(curve: &Curve, a: &Point) -> Vec<Line> {
    let f = &curve.fp;
    let minus_a = Point { x: a.x.clone(), y: f.neg(&a.y) };
    let (mut t, mut lines) = (Projective::from_affine(f, a), Vec::new());
    for (place, digit) in non_adjacent_form(&curve.order()).into_iter().enumerate().rev().skip(1) {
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
    lines
}

/// The line through two different points.
fn chord(f: &Field, t: &Projective, a: &Point) -> Line {
    let run = f.sub(t.x.clone(), &f.mul(&a.x, &t.z));
    let fall = f.sub(f.mul(&a.y, &t.z), &t.y);
    let constant = f.neg(&f.add(f.mul(&fall, &a.x), &f.mul(&run, &a.y)));
    Line { is_tangent: false, of_y: run, of_x: fall, constant }
}
