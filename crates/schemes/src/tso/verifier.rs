//! Verification and recovery.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, sync::Arc};

#[cfg(feature = "alloc")]
use subtle::ConstantTimeEq;

#[cfg(feature = "alloc")]
use super::identity_scalar;
use super::{as_scalar, commitment_hash, redundancy};
#[cfg(feature = "alloc")]
use crate::{Binding, Digest, KeyChecker, Verifier, declassify};
use crate::{Context, Error, Result, pairing::Inversion};

/// Recovers the carried bytes, given the signer's `P_ID` = H(ID)·P + `P_pub`.
pub(super) fn recover<E: Inversion>(
    pairing: E,
    p_id: &E::Public,
    context: &Context<'_>,
    message: &[u8],
    signature: &[u8],
    carried: &mut [u8],
) -> Result<usize> {
    let (u, r2) = signature.split_at_checked(pairing.lengths().key_point).ok_or(Error::Length)?;
    let r2 = r2.try_into()?;
    // e(U, P_ID) = μ^(r₁ + r₂).
    let commitment = pairing.pair_times_mu(u, p_id, &pairing.negate(&as_scalar(pairing, r2)?))?;
    let alpha = commitment_hash(context, message, commitment.as_ref());
    redundancy::decode(&context.binding, &redundancy::xor(r2, &*alpha), carried)
}

#[cfg(feature = "alloc")]
pub(super) struct MasterPublic<E: Inversion> {
    pairing: E,
    p_pub: Arc<E::Public>,
    /// A signer who is heard often, and its `P_ID` with the lines of its Miller loop.
    frequent: Option<(Digest, E::Public)>,
}

#[cfg(feature = "alloc")]
impl<E: Inversion> MasterPublic<E> {
    pub(super) fn decode(pairing: E, public: &[u8]) -> Result<Self> {
        Ok(Self { pairing, p_pub: Arc::new(pairing.decode_public(public, false)?), frequent: None })
    }

    fn p_id(&self, binding: &Binding<'_>, long_lived: bool) -> Result<E::Public> {
        self.pairing.shift_public(&self.p_pub, &identity_scalar(self.pairing, binding), long_lived)
    }
}

#[cfg(feature = "alloc")]
impl<E: Inversion> KeyChecker for MasterPublic<E> {
    /// e(S, `P_ID`) = μ, with both sides multiplied by μ.
    fn check_key(&self, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        let (pairing, mut wide) = (self.pairing, [0; 64]);
        wide[63] = 1;
        let one = pairing.reduce(&wide);
        let actual = pairing.pair_times_mu(key, &self.p_id(binding, false)?, &one)?;
        let matches = actual.as_ref().ct_eq(pairing.pow_mu(&pairing.add(&one, &one)).as_ref());
        declassify::verdict(matches).then_some(()).ok_or(Error::KeyMismatch)
    }
}

#[cfg(feature = "alloc")]
impl<E: Inversion> Verifier for MasterPublic<E> {
    fn verify(&self, context: &Context<'_>, message: &[u8], signature: &[u8]) -> Result<()> {
        self.recover(context, message, signature, &mut []).map(drop)
    }

    fn recover(
        &self,
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
        carried: &mut [u8],
    ) -> Result<usize> {
        let p_id = match &self.frequent {
            Some((name, p_id)) if *name == context.binding.digest() => p_id,
            _ => &self.p_id(&context.binding, false)?,
        };
        recover(self.pairing, p_id, context, message, signature, carried)
    }

    fn prepare(&self, binding: &Binding<'_>) -> Option<Box<dyn Verifier>> {
        let frequent = Some((binding.digest(), self.p_id(binding, true).ok()?));
        Some(Box::new(Self { pairing: self.pairing, p_pub: self.p_pub.clone(), frequent }))
    }
}
