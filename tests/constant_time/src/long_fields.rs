//! What differs in the two longest curves, whose whole schemes take too long for every run.

use byname_schemes::type1::{SS3840, SS7680};

use crate::{
    Outcome,
    memcheck::{assert_secret, secret},
};

pub fn check() -> Outcome {
    for f in [SS3840.curve().field(), SS7680.curve().field()] {
        let mut a = f.reduce(&secret(2 * f.byte_len()));
        let mut b = f.sub(f.add(f.square(&a), &f.triple(&a)), &f.neg(&f.mul(&a, &f.invert(&a))));
        let choice = f.is_square(&b);
        a.swap_if(&mut b, choice);
        let encoded = f.encode(&f.pow(&f.mul(&a, &b), &secret(4)));
        assert_secret(&f.encode(&f.decode(&encoded).ok_or("it does not decode")?));
    }
    Ok(())
}
