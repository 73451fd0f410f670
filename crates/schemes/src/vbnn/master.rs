//! Setup and Extract. The master secret is the scalar x.

use alloc::boxed::Box;

use zeroize::Zeroizing;

use super::{Group, Vbnn, decode_scalar, key_challenge};
use crate::{
    Binding, Issuer, MasterKeys, RandomSource, Result, SecretBytes, SignatureScheme, check_public,
    random_bytes,
};

pub(super) fn setup<G: Group>(rng: &mut dyn RandomSource) -> Result<MasterKeys> {
    let x = Zeroizing::new(G::reduce(&*random_bytes(rng)?));
    Ok(MasterKeys {
        secret: Zeroizing::new(G::encode_scalar(&x)).as_ref().to_vec().into(),
        public: G::encode_point(&G::mul_generator(&x))?.as_ref().to_vec(),
    })
}

pub(super) fn issuer<G: Group>(
    secret: &[u8],
    public: &[u8],
    extract: fn(&G::Scalar, &Binding<'_>) -> Result<SecretBytes>,
) -> Result<Issuer> {
    let x = Zeroizing::new(decode_scalar::<G>(secret)?);
    check_public(G::encode_point(&G::mul_generator(&x))?.as_ref(), public)?;
    let public = Vbnn::<G>::SCHEME.decode_public(public, true)?;
    Ok(crate::checked(Box::new(move |binding| extract(&x, binding)), move |binding, key| {
        Vbnn::<G>::SCHEME.check_key(&public, binding, key)
    }))
}

pub(super) fn extract<G: Group>(x: &G::Scalar, binding: &Binding<'_>) -> Result<SecretBytes> {
    // The paper draws r at random. Here it is a PRF of x and of the binding, which is all that
    // c depends on besides R. Two keys with one r and different c would reveal x.
    let encoded = Zeroizing::new(G::encode_scalar(x));
    let nonce = binding.hash_wide("byname/v1/vbnn/key-nonce", &[encoded.as_ref()]);
    let nonce = Zeroizing::new(G::reduce(&nonce));

    let r = G::encode_point(&G::mul_generator(&nonce))?;
    let c = key_challenge::<G>(binding, r.as_ref());
    let s = Zeroizing::new(G::mul_add(&c, x, &nonce));
    Ok([r.as_ref(), Zeroizing::new(G::encode_scalar(&s)).as_ref()].concat().into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Error,
        vbnn::{PrimeOrder, Ristretto255},
    };

    #[test]
    fn a_key_with_a_computing_fault_is_withheld() {
        let x = Ristretto255::reduce(&[7; 64]);
        let secret = Ristretto255::encode_scalar(&x);
        let public = Ristretto255::encode_point(&Ristretto255::mul_generator(&x)).unwrap();
        let binding = Binding { scheme: "test", authority: &[0; 32], identity: b"kim" };
        let issue =
            |extract| issuer::<Ristretto255>(&secret, &public, extract).unwrap()(&binding).err();
        assert_eq!(issue(extract::<Ristretto255>), None);
        let faulty = |x: &_, binding: &Binding<'_>| {
            let mut key = extract::<Ristretto255>(x, binding)?;
            key[32] ^= 1;
            Ok(key)
        };
        assert_eq!(issue(faulty), Some(Error::Fault));
    }
}
