//! Powers in the fields of these curves, whose public exponents are mostly long runs of ones or zeros.

/// `base` to a little-endian exponent, which decides the time. A byte of ones takes one product.
pub fn power<T: Copy>(
    base: &T,
    exponent: &[u8],
    one: T,
    square: impl Fn(&T) -> T,
    mul: impl Fn(&T, &T) -> T,
) -> T {
    let append = |power: T, byte: u8| {
        (0..8).rev().fold(power, |power, bit| {
            let doubled = square(&power);
            if byte >> bit & 1 == 1 { mul(&doubled, base) } else { doubled }
        })
    };
    let ones = append(one, u8::MAX);
    exponent.iter().rev().fold(one, |power, &byte| match byte {
        u8::MAX => mul(&append(power, 0), &ones),
        _ => append(power, byte),
    })
}
