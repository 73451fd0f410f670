//! Verification with tables: for any signer, and for a signer who is met often.

use alloc::{boxed::Box, vec::Vec};

use once_cell::race::OnceBox;

use super::{Group, PrimeOrder, PublicKey, Signature, check_challenge};
use crate::{Context, Result};

type Scalars<'a, G, const N: usize> = [&'a <G as PrimeOrder>::Scalar; N];
type Point<G> = <G as PrimeOrder>::Point;

/// Computes a·P + b·P₀ + c·R in variable time, from multiples of P and P₀.
pub type Tables<G> = Box<dyn Fn(Scalars<'_, G, 3>, &Point<G>) -> Point<G> + Send + Sync>;

/// Computes a·P + b·A in variable time, from multiples of one signer's point A.
pub type SignerTable<G> = Box<dyn Fn(Scalars<'_, G, 2>) -> Point<G> + Send + Sync>;

/// Makes that from A.
pub type Builder<G> = fn(&Point<G>) -> SignerTable<G>;

/// A signer's R, and the table of A = R + c·P₀. Only a signature shows R. It is taken from the first
/// valid signature, so that no stranger can plant another.
pub struct KnownSigner<G: Group> {
    known: OnceBox<(Vec<u8>, SignerTable<G>)>,
    build: Builder<G>,
}

impl<G: Group> KnownSigner<G> {
    pub(super) fn new(build: Builder<G>) -> Self {
        Self { known: OnceBox::new(), build }
    }

    pub(super) fn verify(
        &self,
        public: &PublicKey<G>,
        context: &Context<'_>,
        message: &[u8],
        signature @ Signature { r, h, z }: &Signature<'_, G>,
    ) -> Result<()> {
        match self.known.get() {
            Some((known_r, combine)) if known_r == r => {
                check_challenge::<G>(context, message, r, &combine([z, &G::negate_scalar(h)]), h)
            }
            Some(_) => signature.verify(public, context, message),
            None => {
                signature.verify(public, context, message)?;
                let table = (self.build)(&public.signer_point(&context.binding, r)?);
                _ = self.known.set(Box::new((r.to_vec(), table)));
                Ok(())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use byname_math::Keystream;

    use crate::{
        Binding, Context, Scheme, SignatureScheme,
        vbnn::{Ristretto255, Vbnn},
    };

    #[test]
    fn only_a_signature_that_holds_leaves_a_table() {
        let binding = Binding { scheme: "test", authority: &[0; 32], identity: b"kim" };
        let (scheme, context) = (Vbnn::<Ristretto255>::SCHEME, Context { binding, purpose: b"" });
        let (rng, mut signature) = (&mut Keystream::new(&[7; 32]), [0; 96]);
        let master = scheme.setup(rng).unwrap();
        let key = scheme.issuer(&master.secret, &master.public).unwrap()(&binding).unwrap();
        let key = scheme.decode_key(&master.public, &key).unwrap();
        scheme.sign(&key, &context, b"right", rng, &mut signature).unwrap();

        let public = scheme.decode_public(&master.public, true).unwrap();
        let signer = scheme.prepare(&public, &binding).unwrap();
        for (message, holds) in [(b"wrong", false), (b"right", true)] {
            let verdict = scheme.verify(&public, Some(&signer), &context, message, &signature);
            assert_eq!((verdict.is_ok(), signer.known.get().is_some()), (holds, holds));
        }
    }
}
