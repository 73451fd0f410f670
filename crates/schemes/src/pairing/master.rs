//! Setup and Extract.

use alloc::boxed::Box;

use super::Pairing;
use crate::{Binding, Issuer, MasterKeys, RandomSource, Result, SecretBytes, random_bytes};

pub(crate) fn setup(pairing: impl Pairing, rng: &mut dyn RandomSource) -> Result<MasterKeys> {
    MasterSecret { pairing, s: pairing.reduce(&*random_bytes(rng)?) }.encode()
}

pub(crate) fn issuer(
    pairing: impl Pairing,
    secret: &[u8],
    public: &[u8],
) -> Result<Box<dyn Issuer>> {
    let master = MasterSecret { pairing, s: pairing.decode_scalar(secret)? };
    master.encode()?.check_public(public)?;
    Ok(Box::new(master))
}

struct MasterSecret<E: Pairing> {
    pairing: E,
    s: E::Scalar,
}

impl<E: Pairing> MasterSecret<E> {
    fn encode(&self) -> Result<MasterKeys> {
        Ok(MasterKeys {
            secret: self.pairing.encode_scalar(&self.s).as_ref().to_vec().into(),
            public: self.pairing.mul_generator(&self.s)?.as_ref().to_vec(),
        })
    }
}

impl<E: Pairing> Issuer for MasterSecret<E> {
    fn extract(&self, binding: &Binding<'_>) -> Result<SecretBytes> {
        Ok(self.pairing.mul_identity(binding, &self.s)?.as_ref().to_vec().into())
    }
}
