//! Keys that are unpacked once, and identities that are hashed once.

use alloc::boxed::Box;

use byname_math::{ntru::is_short_preimage, ring::Polynomial};
use once_cell::race::OnceBox;
use zeroize::Zeroizing;

use super::{
    Dlp, RejectionKey,
    values::{Values, identity_seed, with_identity},
};
use crate::{
    Binding, Context, Decapsulator, Digest, Encapsulator, Error, KeyChecker, RandomSource, Result,
    SharedSecret,
};

/// One identity's t. Hashing it costs half as much as the rest of an encapsulation.
struct Prepared {
    seed: Digest,
    t: Polynomial,
}

impl Prepared {
    fn new(scheme: &Dlp, binding: &Binding<'_>) -> Self {
        Self { seed: identity_seed(binding), t: scheme.hash_identity(binding) }
    }

    /// Lends `work` t. Any other identity is hashed as usual.
    fn with<T>(
        prepared: Option<&Self>,
        binding: &Binding<'_>,
        work: impl FnOnce(Values<'_>) -> T,
    ) -> T {
        match prepared {
            Some(Self { seed, t }) if *seed == identity_seed(binding) => work(Values::Loaded(t)),
            _ => with_identity(binding, work),
        }
    }
}

impl Dlp {
    pub(super) fn hash_identity(&self, binding: &Binding<'_>) -> Polynomial {
        with_identity(binding, |t| t.load(self)).expect("only packed values can be out of range")
    }

    fn unpack(&self, bytes: &[u8]) -> Result<Polynomial> {
        Values::packed(self, bytes)?.load(self)
    }
}

pub(super) struct MasterPublic {
    scheme: Dlp,
    h: Polynomial,
    prepared: Option<Prepared>,
}

impl MasterPublic {
    pub(super) fn load(scheme: &Dlp, public: &[u8]) -> Result<Self> {
        Ok(Self { scheme: *scheme, h: scheme.unpack(public)?, prepared: None })
    }
}

impl KeyChecker for MasterPublic {
    /// Any rejection key will do, so that part goes unchecked.
    fn check_key(&self, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        let Self { scheme, h, .. } = self;
        let (s2, t) = (scheme.unpack(scheme.split_key(key)?.0)?, scheme.hash_identity(binding));
        is_short_preimage(scheme.lattice, h, &t, &s2).then_some(()).ok_or(Error::KeyMismatch)
    }
}

impl Encapsulator for MasterPublic {
    fn encapsulate(
        &self,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        Prepared::with(self.prepared.as_ref(), &context.binding, |t| {
            self.scheme.encapsulate_to([Values::Loaded(&self.h), t], context, rng, ciphertext)
        })
    }

    fn prepare(&self, binding: &Binding<'_>) -> Option<Box<dyn Encapsulator>> {
        let prepared = Some(Prepared::new(&self.scheme, binding));
        Some(Box::new(Self { scheme: self.scheme, h: self.h.clone(), prepared }))
    }
}

pub(super) struct UserKey {
    scheme: Dlp,
    h: Polynomial,
    s2: Polynomial,
    rejection_key: Zeroizing<RejectionKey>,
    /// The first identity that it is used for, which is its own.
    prepared: OnceBox<Prepared>,
}

impl UserKey {
    pub(super) fn load(scheme: &Dlp, public: &[u8], key: &[u8]) -> Result<Self> {
        let (s2, rejection_key) = scheme.split_key(key)?;
        Ok(Self {
            scheme: *scheme,
            h: scheme.unpack(public)?,
            s2: scheme.unpack(s2)?,
            rejection_key: Zeroizing::new(*rejection_key),
            prepared: OnceBox::new(),
        })
    }
}

impl Decapsulator for UserKey {
    fn decapsulate(&self, context: &Context<'_>, ciphertext: &[u8]) -> Result<SharedSecret> {
        let prepared =
            self.prepared.get_or_init(|| Box::new(Prepared::new(&self.scheme, &context.binding)));
        Prepared::with(Some(prepared), &context.binding, |t| {
            let values = [Values::Loaded(&self.h), t, Values::Loaded(&self.s2)];
            self.scheme.decapsulate_with(values, &self.rejection_key, context, ciphertext)
        })
    }
}
