//! Setup and Extract.

use alloc::boxed::Box;

use subtle::ConstantTimeEq;

use super::Pairing;
use crate::{
    Binding, Error, Issuer, MasterKeys, RandomSource, Result, check_public, checked, declassify,
    random_bytes,
};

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

/// For keys d = s·Q. Whoever knows s can check a key with no pairing, as 2·d = (2s)·Q. The two sides
/// share no stored secret and no intermediate value.
pub(crate) fn checked_issuer<E: Pairing>(
    pairing: E,
    secret: &[u8],
    public: &[u8],
    extract: Extract<E>,
) -> Result<Issuer> {
    let (s, mut wide) = (pairing.decode_scalar(secret)?, [0; 64]);
    wide[63] = 2;
    let (two, twice_s) = (pairing.reduce(&wide), pairing.add(&s, &s));
    Ok(checked(issuer(pairing, secret, public, extract)?, move |binding, key| {
        let twice_d = pairing.mul_key(&pairing.decode_key(key)?, &two)?;
        let expected = pairing.mul_identity(binding, &twice_s)?;
        let is_right = declassify::verdict(twice_d.as_ref().ct_eq(expected.as_ref()));
        is_right.then_some(()).ok_or(Error::Fault)
    }))
}

pub(crate) fn encode<E: Pairing>(pairing: E, s: &E::Scalar) -> Result<MasterKeys> {
    Ok(MasterKeys {
        secret: pairing.encode_scalar(s).as_ref().to_vec().into(),
        public: pairing.mul_generator(s)?.as_ref().to_vec(),
    })
}

#[cfg(all(test, feature = "bls12-381"))]
mod tests {
    use super::*;
    use crate::pairing::Bls12381;

    #[test]
    fn a_key_with_a_computing_fault_is_withheld() {
        let keys = encode(Bls12381, &Bls12381.reduce(&[7; 64])).unwrap();
        let binding = Binding { scheme: "test", authority: &[0; 32], identity: b"kim" };
        let extract = |extract| {
            checked_issuer(Bls12381, &keys.secret, &keys.public, extract).unwrap()(&binding).err()
        };
        assert_eq!(extract(Bls12381::mul_identity), None);
        assert_eq!(
            extract(|e, binding, s| e.mul_identity(binding, &e.add(s, s))),
            Some(Error::Fault)
        );
    }
}
