//! Bézout's identity for two long secret integers, by divsteps (Bernstein and Yang, "Fast
//! constant-time gcd computation and modular inversion").
//!
//! Two rows (r, u, v) keep r = u·f + v·g. They begin with r = f and r = g, and end with ±gcd and 0.

use super::big::{Big, DIGIT_BITS, low_digit};
use crate::{
    declassify,
    divsteps::{Matrix, divsteps, step_bound},
    ring::inverse_modulo_2_32,
};

/// u and v with u·f + v·g = 1, if f is odd and the two are coprime. Both have the same length.
pub(super) fn cofactors(f: &Big, g: &Big) -> Option<[Big; 2]> {
    // A batch adds at most f/2 to a cofactor, and there are far fewer than 2²³ batches.
    let digits = f.digits() + 1;
    let constant = |value| Big::small(&[value]).resized(digits);
    let (f, g) = (f.resized(digits), g.resized(digits));
    let (mut r, mut u, mut v) =
        ([f.clone(), g.clone()], [constant(1), constant(0)], [constant(0), constant(1)]);

    let f_inverse = i64::from(inverse_modulo_2_32(f.words()[0] as i32));
    let mut twice_delta = 1;
    for _ in 0..step_bound(digits * DIGIT_BITS).div_ceil(DIGIT_BITS) {
        let matrix = divsteps(
            DIGIT_BITS,
            &mut twice_delta,
            [r[0].words()[0], r[1].words()[0]],
            |_, _, _| (),
        );
        // Adding m·(−g, f) to (u, v) keeps r. The m that clears the lowest digit of v clears u's too.
        let multiples = matrix.map(|[a, b]| {
            low_digit(-low_digit(a * v[0].words()[0] + b * v[1].words()[0]) * f_inverse)
        });
        apply(matrix, &mut r, [0, 0], &f);
        apply(matrix, &mut u, multiples.map(|m| -m), &g);
        apply(matrix, &mut v, multiples, &f);
    }

    let (&sign, higher) = r[0].words().split_first()?;
    let is_unit = higher.iter().fold((sign * sign) ^ 1, |bits, digit| bits | digit) == 0;
    let ([u, _], [v, _]) = (u, v);
    declassify::value(is_unit).then_some([u, v].map(|mut cofactor| {
        cofactor.words_mut().iter_mut().for_each(|digit| *digit *= sign);
        cofactor
    }))
}

/// `pair` = (`matrix`·`pair` + `multiples`·`addend`)/2²⁴, which is exact.
fn apply(matrix: Matrix, [x, y]: &mut [Big; 2], multiples: [i64; 2], addend: &Big) {
    let (x, y, mut sums) = (x.words_mut(), y.words_mut(), [0; 2]);
    for (index, &addend) in addend.words().iter().enumerate() {
        for ((sum, [a, b]), multiple) in sums.iter_mut().zip(matrix).zip(multiples) {
            *sum += a * x[index] + b * y[index] + multiple * addend;
        }
        if let Some(below) = index.checked_sub(1) {
            [x[below], y[below]] = sums.map(low_digit);
        }
        sums = sums.map(|sum| (sum - low_digit(sum)) >> DIGIT_BITS);
    }
    [x[x.len() - 1], y[y.len() - 1]] = sums;
}
