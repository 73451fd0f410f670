//! Whole polynomials in memory: keys that are unpacked once, and identities that are hashed once.

use alloc::boxed::Box;

use byname_math::{
    Wiped,
    ntru::{self, Lattice},
    ring::Polynomial,
};
use once_cell::race::OnceBox;
use zeroize::Zeroizing;

use super::{Dlp, PIECE, PublicKey, RejectionKey, Transform, Values, with_identity};
use crate::{Binding, Context, Digest, Kem, Result, SharedSecret};

impl Dlp {
    /// The NTRU lattices over this set's ring.
    #[expect(clippy::missing_panics_doc, reason = "the tests make a master key for every set")]
    pub fn lattice(&self) -> &'static Lattice {
        let all = [&ntru::LATTICE_2048, &ntru::LATTICE_1024, &ntru::LEGACY_512, &ntru::LEGACY_1024];
        let found = all.into_iter().find(|lattice| core::ptr::eq(lattice.ring, self.ring));
        found.expect("each ring has its lattices")
    }

    pub(super) fn hash_identity(&self, binding: &Binding<'_>) -> Polynomial {
        with_identity(binding, |t| t.load(self)).expect("only packed values can be out of range")
    }

    pub(super) fn unpack(&self, bytes: &[u8]) -> Result<Polynomial> {
        Values::packed(self, bytes)?.load(self)
    }
}

impl Values<'_> {
    pub(super) fn load(mut self, scheme: &Dlp) -> Result<Polynomial> {
        let (mut values, mut room) = (Polynomial::zeros(scheme.ring.n()), Wiped([0; PIECE]));
        for piece in values.chunks_mut(PIECE) {
            piece.copy_from_slice(self.next(scheme, &mut room)?);
        }
        Ok(values)
    }
}

/// An identity's key, unpacked.
pub struct LoadedKey {
    public: PublicKey<'static>,
    s2: Polynomial,
    rejection_key: Zeroizing<RejectionKey>,
    /// The first identity that the key is used for, which is its own, and that identity's t.
    own: OnceBox<(Digest, Transform<'static>)>,
}

impl LoadedKey {
    pub(super) fn new(scheme: &Dlp, public: &[u8], key: &[u8]) -> Result<Self> {
        let (s2, rejection_key) = scheme.split_key(key)?;
        Ok(Self {
            public: scheme.load_public(public)?,
            s2: scheme.unpack(s2)?,
            rejection_key: Zeroizing::new(*rejection_key),
            own: OnceBox::new(),
        })
    }

    pub(super) fn decapsulate(
        &self,
        scheme: &Dlp,
        context @ Context { binding, .. }: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret> {
        let (name, t) = self.own.get_or_init(|| {
            Box::new((binding.digest(), Transform::Loaded(scheme.hash_identity(binding))))
        });
        self.public.with_values(
            scheme,
            (*name == binding.digest()).then_some(t),
            binding,
            &mut |[h, t]| {
                let values = [h, t, Values::Loaded(&self.s2)];
                scheme.decapsulate_with(values, &self.rejection_key, context, ciphertext)
            },
        )
    }
}
