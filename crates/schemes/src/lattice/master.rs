//! Setup and Extract.
//!
//! Two different keys for one identity would reveal a short vector of the master lattice. So an
//! extraction is a fixed computation, and a master secret carries proof of how it comes out.

use alloc::{boxed::Box, vec, vec::Vec};
use core::hint::black_box;

use byname_math::{
    Keystream,
    ntru::{Basis, Trapdoor},
    ring::Polynomial,
};
use sha2::{Digest as _, Sha256};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::Dlp;
use crate::{
    Binding, Digest, Error, Issuer, MasterKeys, RandomSource, Result, Scheme, SecretBytes,
    check_public, declassify, hash, random_bytes,
};

/// No scheme has this name, so its key is nobody's.
const TRIAL: Binding<'static> = Binding { scheme: "trial", authority: &[0; 32], identity: &[] };

pub(super) struct Master {
    scheme: Dlp,
    trapdoor: Trapdoor,
    prf_key: Zeroizing<[u8; 32]>,
}

pub(super) fn setup(scheme: &Dlp, rng: &mut dyn RandomSource) -> Result<MasterKeys> {
    let (mut stream, mut prf_key) = (Keystream::new(&*random_bytes(rng)?), Zeroizing::new([0; 32]));
    stream.fill(&mut *prf_key);
    let (basis, trapdoor) = Trapdoor::generate(scheme.lattice(), &mut stream);
    let master = Master { scheme: *scheme, trapdoor, prf_key };

    let mut secret = Zeroizing::new(Vec::with_capacity(scheme.sizes().secret));
    for coefficient in basis.0.iter().flat_map(|part| part.iter()) {
        secret.extend_from_slice(&coefficient.to_le_bytes()[..2]);
    }
    secret.extend_from_slice(&*master.prf_key);
    secret.extend_from_slice(&*master.trial_digest()?);
    Ok(MasterKeys { secret, public: master.public() })
}

pub(super) fn issuer(scheme: &Dlp, secret: &[u8], public: &[u8]) -> Result<Issuer> {
    let master = Master::load(scheme, secret)?;
    check_public(&master.public(), public)?;
    Ok(Box::new(move |binding| twice(&|| master.extract_observing(binding, |_| ()))))
}

/// Gives a key only if two runs agree. A transient fault in the sampler gives another valid key,
/// which no check against the public key can notice.
pub(super) fn twice(extract: &dyn Fn() -> Result<SecretBytes>) -> Result<SecretBytes> {
    // The optimiser cannot merge calls to a function that it cannot see.
    let (first, second) = (black_box(extract)()?, black_box(extract)()?);
    declassify::verdict(first.ct_eq(&second)).then_some(first).ok_or(Error::Fault)
}

impl Master {
    pub(super) fn load(scheme: &Dlp, secret: &[u8]) -> Result<Self> {
        let n = scheme.ring.n();
        let (coefficients, rest) = secret.split_at_checked(8 * n).ok_or(Error::Length)?;
        let ([prf_key, digest], []) = rest.as_chunks() else { return Err(Error::Length) };
        let part = |index: usize| {
            Polynomial::mapped(&coefficients.as_chunks().0[index * n..][..n], |bytes| {
                i16::from_le_bytes(bytes).into()
            })
        };
        let trapdoor =
            Trapdoor::new(scheme.lattice(), &Basis([0, 1, 2, 3].map(part))).ok_or(Error::Basis)?;
        let master = Self { scheme: *scheme, trapdoor, prf_key: Zeroizing::new(*prf_key) };
        declassify::verdict(master.trial_digest()?.ct_eq(digest))
            .then_some(master)
            .ok_or(Error::Arithmetic)
    }

    fn public(&self) -> Vec<u8> {
        let mut public = vec![0; self.scheme.polynomial_len()];
        self.scheme.whole.pack(self.trapdoor.public_key(), &mut public);
        public
    }

    fn trial_digest(&self) -> Result<Digest> {
        self.digest(&TRIAL)
    }

    /// Covers a key, and every bit of every centre on the way to it. A machine that rounds in another
    /// way gives another digest at once, but another key only once in thousands.
    pub(super) fn digest(&self, binding: &Binding<'_>) -> Result<Digest> {
        let (mut centres, mut digest) = (Sha256::new(), Digest::default());
        let key = self.extract_observing(binding, |centre| centres.update(centre.to_le_bytes()))?;
        centres.finalize_into_reset((&mut *digest).into());
        Ok(hash("byname/v1/lattice/trial", &[&*digest, &key]))
    }

    fn extract_observing(
        &self,
        binding: &Binding<'_>,
        observe: impl FnMut(f64),
    ) -> Result<SecretBytes> {
        let Self { scheme, trapdoor, prf_key } = self;
        let stream = Keystream::new(&binding.hash("byname/v1/lattice/extract", &[&**prf_key]));
        let s2 = trapdoor
            .preimage(&scheme.hash_identity(binding), stream, observe)
            .ok_or(Error::Arithmetic)?;

        let mut key = Zeroizing::new(vec![0; scheme.sizes().key]);
        let (packed, rejection_key) = key.split_at_mut(scheme.polynomial_len());
        scheme.whole.pack(&s2, packed);
        rejection_key
            .copy_from_slice(&*binding.hash("byname/v1/lattice/rejection-key", &[&**prf_key]));
        Ok(key)
    }
}
