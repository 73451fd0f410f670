//! P-256, P-384, Curve1174 and Curve383187, which share their ways of multiplying.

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
const FEW: usize = if cfg!(target_os = "none") { 2 } else { 8 };

#[cfg(feature = "alloc")]
fn generator_comb<C: Curve>() -> &'static Comb<C> {
    C::generator_cache().get_or_init(|| Box::new(Comb::new(&C::generator())))
}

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
        #[cfg(feature = "alloc")]
        return generator_comb::<C>().multiple(C::multiplier(scalar).as_ref());
        #[cfg(not(feature = "alloc"))]
        byname_math::group::multiple::<C>(&C::generator(), C::multiplier(scalar).as_ref())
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
            let first = generator_comb::<C>().vartime_multiple(a.as_ref());
            C::add(&first, &signer.vartime_multiple(b.as_ref()))
        })
    }
}
