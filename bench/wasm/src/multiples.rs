//! What Byname's atomic blocks are measured against, on the same field.

use byname_math::curves::atomic::{
    Element, Field, Jacobian, Operands, Schedule, digits,
    register::{COUNT, IDLE, T0, T1, T2, T3, T4, X, X2, Y, Y2, Z, Z2},
};

/// wNAF with w = 4, which branches as it likes and does nothing idle.
pub fn plain(base: Jacobian<Element>, k: &[u8; 32]) -> Jacobian<Element> {
    let (mut table, twice) = ([base; 4], double(&base));
    for place in 1..4 {
        table[place] = add(&table[place - 1], &twice);
    }
    let term = |digit: i8| {
        let [x, y, z] = table[usize::from(digit.unsigned_abs() / 2)];
        [x, if digit < 0 { -y } else { y }, z]
    };
    let digits = digits(k);
    let mut digits = digits.iter().rev().copied().skip_while(|&digit| digit == 0);
    let first = term(digits.next().unwrap_or(1));
    digits.fold(first, |sum, digit| match digit {
        0 => double(&sum),
        _ => add(&double(&sum), &term(digit)),
    })
}

fn double(&[x, y, z]: &Jacobian<Element>) -> Jacobian<Element> {
    let (zz, two_yy) = (z.square(), y.square().double());
    let third = (x + zz) * (x - zz);
    let (m, s) = (third.double() + third, (x * two_yy).double());
    let x3 = m.square() - s.double();
    [x3, m * (s - x3) - two_yy.square().double(), (y * z).double()]
}

fn add(&[x1, y1, z1]: &Jacobian<Element>, &[x2, y2, z2]: &Jacobian<Element>) -> Jacobian<Element> {
    let (zz1, zz2) = (z1.square(), z2.square());
    let (u1, s1) = (x1 * zz2, y1 * zz2 * z2);
    let (h, r) = (x2 * zz1 - u1, y2 * zz1 * z1 - s1);
    let hh = h.square();
    let (v, hhh) = (u1 * hh, hh * h);
    let x3 = r.square() - v.double() - hhh;
    [x3, r * (v - x3) - s1 * hhh, z1 * z2 * h]
}

/// The paper's block: a product, a sum and a negation, 10 times for a doubling and 16 for an addition.
/// The older block has a second sum. What that would compute makes no difference to its time.
pub struct Negating<const IS_OLDER: bool>(Operands, Operands, u8);

impl<const IS_OLDER: bool> Schedule for Negating<IS_OLDER> {
    fn run<F: Field>(step: usize, registers: &mut [F; COUNT]) {
        Self::STEPS[step].iter().for_each(|block| block.apply(registers));
    }
}

const NONE: u8 = IDLE[0];

impl<const IS_OLDER: bool> Negating<IS_OLDER> {
    fn apply<F: Field>(&self, r: &mut [F; COUNT]) {
        let place = |name: u8| usize::from(name) % COUNT;
        let (product, sum, negated) = (self.0.map(place), self.1.map(place), place(self.2));
        r[product[0]] = r[product[1]].times(&r[product[2]]);
        r[sum[0]] = r[sum[1]].plus(&r[sum[2]]);
        r[negated] = -r[negated];
        if IS_OLDER {
            r[place(NONE)] = r[sum[0]].plus(&r[negated]);
        }
    }

    #[rustfmt::skip]
    const STEPS: [&[Self]; 3] = [
        &[
            Self([T0, Z, Z],   [T1, X, T0],  T0),
            Self(IDLE,         [T0, X, T0],  NONE),
            Self([T0, T1, T0], [T1, Y, Y],   NONE),
            Self([Z, T1, Z],   [T2, T0, T0], NONE),
            Self([T1, T1, Y],  [T0, T2, T0], NONE),
            Self([T2, T0, T0], [T3, T1, T1], T3),
            Self([T4, X, T3],  [X, T2, T4],  NONE),
            Self([T1, T1, T3], [X, X, T4],   NONE),
            Self(IDLE,         [T4, T4, X],  T4),
            Self([T0, T0, T4], [Y, T0, T1],  NONE),
        ],
        &[
            Self([T0, Z2, Z2], IDLE,         NONE),
            Self([T1, X, T0],  IDLE,         T1),
            Self([T0, T0, Z2], IDLE,         NONE),
            Self([Y, Y, T0],   IDLE,         Y),
            Self([T0, Z, Z],   IDLE,         NONE),
            Self([T2, X2, T0], [T2, T2, T1], NONE),
            Self([T0, T0, Z],  IDLE,         NONE),
            Self([T0, T0, Y2], [T0, T0, Y],  NONE),
        ],
        &[
            Self([Z, Z, Z2],   IDLE,         NONE),
            Self([Z, Z, T2],   IDLE,         NONE),
            Self([T3, T2, T2], IDLE,         NONE),
            Self([T1, T1, T3], [T4, T1, T1], T3),
            Self([T2, T2, T3], [T4, T4, T2], T2),
            Self([X, T0, T0],  [X, X, T4],   NONE),
            Self([Y, Y, T2],   [T1, T1, X],  T1),
            Self([T0, T0, T1], [Y, T0, Y],   NONE),
        ],
    ];
}
