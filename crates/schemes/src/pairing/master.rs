//! Setup and Extract.

use alloc::boxed::Box;

use super::Pairing;
use crate::{Binding, Issuer, MasterKeys, RandomSource, Result, check_public, random_bytes};

/// An identity's key, from the master secret.
type Extract<E> = fn(E, &Binding<'_>, &<E as Pairing>::Scalar) -> Result<<E as Pairing>::KeyBytes>;

pub(crate) fn setup(pairing: impl Pairing, rng: &mut dyn RandomSource) -> Result<MasterKeys> {
    encode(pairing, &pairing.reduce(&*random_bytes(rng)?))
}

pub(crate) fn issuer<E: Pairing>(
    pairing: E,
    secret: &[u8],
    public: &[u8],
    extract: Extract<E>,
) -> Result<Issuer> {
    let s = pairing.decode_scalar(secret)?;
    check_public(pairing.mul_generator(&s)?.as_ref(), public)?;
    Ok(Box::new(move |binding| Ok(extract(pairing, binding, &s)?.as_ref().to_vec().into())))
}

pub(crate) fn encode<E: Pairing>(pairing: E, s: &E::Scalar) -> Result<MasterKeys> {
    Ok(MasterKeys {
        secret: pairing.encode_scalar(s).as_ref().to_vec().into(),
        public: pairing.mul_generator(s)?.as_ref().to_vec(),
    })
}
