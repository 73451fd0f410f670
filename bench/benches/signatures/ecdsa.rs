//! ECDSA's steps on the curves for which no library has it, with the arithmetic that vBNN uses there.
//!
//! r is a point's encoding and not its x, which costs the same.

use byname::OsRandom;
use byname_math::{
    curves::Curve,
    group::{odd_multiples, vartime_sum},
};
use byname_schemes::{
    random_bytes,
    type1::SS1536,
    vbnn::{Curve1174, Curve383187, Group, Ss1536},
};
use subtle::ConstantTimeEq;

use crate::{
    ours::CONTEXT,
    subject::{Check, Row, Subject},
};

fn hash<G: Group>(fields: &[&[u8]]) -> G::Scalar {
    G::reduce(&CONTEXT.binding.hash_wide("ecdsa", fields))
}

fn as_scalar<G: Group>(point: &G::Point) -> G::Scalar {
    let (encoded, mut wide) = (G::encode_point(point).unwrap(), [0; 64]);
    wide.iter_mut().zip(encoded.as_ref()).for_each(|(place, &byte)| *place = byte);
    G::reduce(&wide)
}

/// `combine` gives a·P + b·Q.
fn ecdsa<G: Group>(
    curve: &str,
    invert: fn(&G::Scalar) -> G::Scalar,
    combine: impl Fn([G::Scalar; 2], &G::Point) -> G::Point + 'static,
) -> Subject {
    let times = |a: &G::Scalar, b: &G::Scalar| G::mul_add(a, b, &G::scalar(0));
    let secret = hash::<G>(&[]);
    let public = G::mul_generator(&secret);
    let check: Check<[G::Scalar; 2]> = Box::new(move |message, [r, s]| {
        let w = invert(s);
        let point = combine([times(&hash::<G>(&[message]), &w), times(r, &w)], &public);
        assert!(bool::from(as_scalar::<G>(&point).ct_eq(r)));
    });
    let name = format!("ECDSA {curve}, Byname's arithmetic");
    Subject::new(
        Row { name, signature_len: 2 * G::SCALAR_LEN, ..Row::default() },
        move |message| {
            let k = hash::<G>(&[&*random_bytes::<32>(&mut OsRandom).unwrap(), message]);
            let r = as_scalar::<G>(&G::mul_generator(&k));
            let s = times(&invert(&k), &G::mul_add(&r, &secret, &hash::<G>(&[message])));
            [r, s]
        },
        vec![check],
    )
}

fn on_edwards<C: Curve>(curve: &str, invert: fn(&C::Scalar) -> C::Scalar) -> Subject {
    let generator = odd_multiples::<C, 64>(&C::generator());
    ecdsa::<C>(curve, invert, move |scalars, public| {
        let ([a, b], public) =
            (scalars.each_ref().map(C::multiplier), odd_multiples::<C, 8>(public));
        vartime_sum::<C, 2>([(a.as_ref(), &generator), (b.as_ref(), &public)])
    })
}

pub fn curve1174() -> Subject {
    on_edwards::<Curve1174>("Curve1174", |scalar| scalar.invert().unwrap())
}

pub fn curve383187() -> Subject {
    on_edwards::<Curve383187>("Curve383187", |scalar| scalar.invert().unwrap())
}

pub fn ss1536() -> Subject {
    ecdsa::<Ss1536>(
        "ss1536",
        |scalar| SS1536.curve().invert_scalar(scalar),
        |[a, b], public| {
            let second = SS1536.curve().mul(public.as_ref()?, &b).ok()?;
            SS1536.curve().add(&Ss1536::mul_generator(&a)?, &second).ok()
        },
    )
}
