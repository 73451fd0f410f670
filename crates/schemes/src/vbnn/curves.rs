//! The curves of `byname-math`, which share their ways of multiplying.

use byname_math::{
    curves::Curve,
    group::{odd_multiples, vartime_sum},
};
#[cfg(feature = "alloc")]
use {
    super::tables::{SignerTable, Tables},
    alloc::boxed::Box,
    byname_math::group::Comb,
};

use super::Group;

/// How many odd multiples a point gets that is used once. A microcontroller has little stack.
const FEW: usize = if cfg!(target_os = "none") { 4 } else { 8 };

fn vartime_combine<C: Curve>(
    scalars: [&C::Scalar; 3],
    [p, p0]: [&[C::Point]; 2],
    r: &C::Point,
) -> C::Point {
    let [a, b, c] = scalars.map(C::multiplier);
    vartime_sum::<C, 3>([
        (a.as_ref(), p),
        (b.as_ref(), p0),
        (c.as_ref(), &odd_multiples::<C, FEW>(r)),
    ])
}

impl<C: Curve> Group for C {
    fn mul_generator(scalar: &C::Scalar) -> C::Point {
        <C as Curve>::mul_generator(scalar)
    }

    fn vartime_combine(scalars: [&C::Scalar; 3], p0: &C::Point, r: &C::Point) -> C::Point {
        let [p, p0] = [&C::generator(), p0].map(odd_multiples::<C, FEW>);
        vartime_combine::<C>(scalars, [&p, &p0], r)
    }

    #[cfg(feature = "alloc")]
    fn tables(p0: &C::Point) -> Tables<C> {
        let [p, p0] = [&C::generator(), p0].map(odd_multiples::<C, 64>);
        Box::new(move |scalars, r| vartime_combine::<C>(scalars, [&p, &p0], r))
    }

    #[cfg(feature = "alloc")]
    fn signer_table(a: &C::Point) -> SignerTable<C> {
        let signer = Comb::<C>::new(a);
        Box::new(move |scalars| {
            let [a, b] = scalars.map(C::multiplier);
            let first = C::generator_comb().vartime_multiple(a.as_ref());
            C::add(&first, &signer.vartime_multiple(b.as_ref()))
        })
    }
}
