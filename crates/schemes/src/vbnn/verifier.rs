//! Verification with tables: for any signer, and for one who is heard often.

use alloc::{boxed::Box, sync::Arc, vec::Vec};

use once_cell::race::OnceBox;
use subtle::ConstantTimeEq;

use super::{Group, Signature, UserKey, decode_point, key_challenge};
use crate::{Binding, Context, Digest, Error, KeyChecker, Result, Verifier, declassify};

/// The point P₀ = x·P, as tables.
pub(super) struct MasterPublic<G: Group> {
    tables: Arc<G::Tables>,
    frequent: Option<FrequentSigner<G>>,
}

/// A signer's point A = R + c·P₀ needs R, which only a signature shows. It is taken from the first
/// one that holds, so that no stranger can plant another.
struct FrequentSigner<G: Group> {
    name: Digest,
    r_and_table: OnceBox<(Vec<u8>, G::SignerTable)>,
}

impl<G: Group> MasterPublic<G> {
    pub(super) fn decode(public: &[u8]) -> Result<Self> {
        Ok(Self { tables: Arc::new(G::tables(&decode_point::<G>(public)?)), frequent: None })
    }

    /// A, which is public: every signature shows R.
    fn signer_point(&self, binding: &Binding<'_>, r: &[u8]) -> Result<G::Point> {
        let scalars = [G::scalar(0), key_challenge::<G>(binding, r), G::scalar(1)];
        Ok(G::vartime_combine_with_tables(scalars, &self.tables, &decode_point::<G>(r)?))
    }
}

impl<G: Group> KeyChecker for MasterPublic<G> {
    /// s·P = A.
    fn check_key(&self, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        let UserKey { r, s } = UserKey::<G>::decode(key)?;
        let expected = G::encode_point(&self.signer_point(binding, r.as_ref())?)?;
        let matches = G::encode_point(&G::mul_generator(&s))?.as_ref().ct_eq(expected.as_ref());
        declassify::verdict(matches).then_some(()).ok_or(Error::KeyMismatch)
    }
}

impl<G: Group> Verifier for MasterPublic<G> {
    fn verify(&self, context: &Context<'_>, message: &[u8], signature: &[u8]) -> Result<()> {
        let (binding, signature) = (&context.binding, Signature::<G>::decode(signature)?);
        let frequent = self.frequent.as_ref().filter(|signer| signer.name == binding.digest());
        let known = frequent.and_then(|signer| signer.r_and_table.get());
        if let Some((_, table)) = known.filter(|(r, _)| r == signature.r) {
            let Signature { r, h, z } = signature;
            let y = G::vartime_combine_with_signer([z, G::negate_scalar(&h)], table);
            return super::check_challenge::<G>(context, message, r, &y, &h);
        }

        let r = signature.r;
        signature.verify(context, message, |scalars, r| {
            G::vartime_combine_with_tables(scalars, &self.tables, r)
        })?;
        if let (Some(signer), None) = (frequent, known) {
            let table = G::signer_table(&self.signer_point(binding, r)?);
            _ = signer.r_and_table.set(Box::new((r.to_vec(), table)));
        }
        Ok(())
    }

    fn prepare(&self, binding: &Binding<'_>) -> Option<Box<dyn Verifier>> {
        let frequent = FrequentSigner { name: binding.digest(), r_and_table: OnceBox::new() };
        Some(Box::new(Self { tables: self.tables.clone(), frequent: Some(frequent) }))
    }
}

#[cfg(all(test, feature = "ristretto255"))]
mod tests {
    use super::{Binding, Context, FrequentSigner, MasterPublic, OnceBox, Verifier};
    use crate::{
        RandomError, RandomSource, Scheme, SignatureScheme,
        vbnn::{Ristretto255, Vbnn},
    };

    struct Stuck;

    impl RandomSource for Stuck {
        fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
            bytes.fill(7);
            Ok(())
        }
    }

    #[test]
    fn only_a_signature_that_holds_leaves_a_table() {
        let binding = Binding { scheme: "test", authority: &[0; 32], identity: b"kim" };
        let (scheme, context) = (Vbnn::<Ristretto255>::SCHEME, Context { binding, purpose: b"" });
        let (master, mut signature) = (scheme.setup(&mut Stuck).unwrap(), [0; 96]);
        let key = scheme.issuer(&master.secret, &master.public).unwrap().extract(&binding).unwrap();
        scheme.sign(&master.public, &key, &context, b"right", &mut Stuck, &mut signature).unwrap();

        let mut verifier = MasterPublic::<Ristretto255>::decode(&master.public).unwrap();
        verifier.frequent =
            Some(FrequentSigner { name: binding.digest(), r_and_table: OnceBox::new() });
        for (message, holds) in [(b"wrong", false), (b"right", true)] {
            assert_eq!(verifier.verify(&context, message, &signature).is_ok(), holds);
            assert_eq!(verifier.frequent.as_ref().unwrap().r_and_table.get().is_some(), holds);
        }
    }
}
