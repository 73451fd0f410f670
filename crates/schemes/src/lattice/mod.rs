//! Ducas, Lyubashevsky and Prest's "Efficient identity-based encryption over NTRU lattices", made a
//! key encapsulation by the Fujisaki-Okamoto transform with implicit rejection.
//!
//! An identity hashes to t, and its key is a short s₂ with s₁ + s₂·h = t. h, t, s₂ and the
//! ciphertext's u exist only as transforms, whether they are stored or in use.

mod encryption;
#[cfg(feature = "alloc")]
pub mod fpga;
#[cfg(feature = "alloc")]
mod loaded;
#[cfg(feature = "alloc")]
mod master;
mod noise;
mod parameters;
#[cfg(test)]
mod tests;
mod values;

pub use encryption::Sink;
pub use noise::Noise;
pub use parameters::{Dlp, LATTICE_1024, LATTICE_2048, LEGACY_512, LEGACY_1024};
use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};
pub use values::Values;
use values::{Transform, with_identity};

use crate::{
    Binding, Context, Digest, Error, Kem, Public, RandomSource, Result, Scheme, SharedSecret,
    Sizes, random_bytes,
};

const MESSAGE_BITS: usize = 256;

/// Polynomials are read and written this many coefficients at a time. Fewer save a device's stack.
const PIECE: usize = if cfg!(target_os = "none") { 64 } else { 256 };

/// What the paper's scheme encrypts.
pub type Message = [u8; MESSAGE_BITS / 8];

/// Stands in for the message when a ciphertext is rejected.
type RejectionKey = [u8; 32];

/// h, and the recipient's t if a device has it in flash.
pub struct PublicKey<'a> {
    h: Transform<'a>,
    /// Packed, or empty.
    t: &'a [u8],
}

/// An identity's key, with the public key that decapsulation needs in order to encrypt again.
pub enum SecretKey<'a> {
    /// The packed s₂ and the rejection key, where they are stored.
    Packed(PublicKey<'a>, &'a [u8], &'a RejectionKey),
    /// A key that is unpacked once.
    #[cfg(feature = "alloc")]
    Loaded(loaded::LoadedKey),
}

impl PublicKey<'_> {
    /// Lends `work` h and t. The identity is hashed only if its t is not at hand.
    #[inline]
    fn with_values(
        &self,
        scheme: &Dlp,
        prepared: Option<&Transform<'_>>,
        binding: &Binding<'_>,
        work: &mut dyn FnMut([Values<'_>; 2]) -> Result<SharedSecret>,
    ) -> Result<SharedSecret> {
        let h = self.h.values(scheme)?;
        match (prepared, self.t) {
            (Some(t), _) => work([h, t.values(scheme)?]),
            (None, []) => with_identity(binding, |t| work([h, t])),
            (None, t) => work([h, Values::packed(scheme, t)?]),
        }
    }
}

impl Dlp {
    fn polynomial_len(&self) -> usize {
        self.whole.len_of(self.ring.n())
    }

    fn v_count(&self) -> usize {
        self.repeats * MESSAGE_BITS
    }

    fn check_len(&self, ciphertext: &[u8]) -> Result<()> {
        (ciphertext.len() == self.sizes().output).then_some(()).ok_or(Error::Length)
    }

    /// The packed s₂, and the rejection key.
    fn split_key<'a>(&self, key: &'a [u8]) -> Result<(&'a [u8], &'a RejectionKey)> {
        key.split_last_chunk()
            .filter(|(s2, _)| s2.len() == self.polynomial_len())
            .ok_or(Error::Length)
    }

    /// Nothing shows whether the ciphertext is the one that its message gives.
    fn decapsulate_with(
        &self,
        [h, t, s2]: [Values<'_>; 3],
        rejection_key: &RejectionKey,
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret> {
        self.check_len(ciphertext)?;
        let (message, mut difference) = (self.decrypt(s2, ciphertext)?, 0);
        let sink = Sink::Compare(ciphertext, &mut difference);
        self.encrypt([h, t], &message, &coins(context, &message), sink)?;
        Ok(choose_secret(context, &message, [rejection_key, ciphertext], difference.ct_eq(&0)))
    }
}

/// Apart, so that its hashes take none of a device's stack while the polynomials do.
#[inline(never)]
fn choose_secret(
    context: &Context<'_>,
    message: &Message,
    [rejection_key, ciphertext]: [&[u8]; 2],
    is_honest: Choice,
) -> SharedSecret {
    let fields = [context.purpose, rejection_key, ciphertext];
    let mut secret = context.binding.hash("byname/v1/lattice/rejected", &fields);
    for (byte, honest) in secret.iter_mut().zip(shared_secret(context, message).iter()) {
        byte.conditional_assign(honest, is_honest);
    }
    secret
}

fn coins(context: &Context<'_>, message: &Message) -> Digest {
    hash_message("byname/v1/lattice/coins", context, message)
}

fn shared_secret(context: &Context<'_>, message: &Message) -> SharedSecret {
    hash_message("byname/v1/lattice/secret", context, message)
}

#[inline(never)]
fn hash_message(label: &str, context: &Context<'_>, message: &Message) -> Digest {
    context.binding.hash(label, &[context.purpose, message])
}

impl Scheme for Dlp {
    fn sizes(&self) -> Sizes {
        let polynomial = self.polynomial_len();
        Sizes {
            // f, g, F and G in 16 bits for each coefficient, the PRF's key, and the trial's digest.
            secret: 8 * self.ring.n() + 64,
            public: polynomial,
            key: polynomial + size_of::<RejectionKey>(),
            output: polynomial + self.v.len_of(self.v_count()),
        }
    }

    fn prepared_len(&self) -> usize {
        self.polynomial_len()
    }

    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<crate::MasterKeys> {
        master::setup(self, rng)
    }

    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<crate::Issuer> {
        let (scheme, loaded) = (*self, self.load_public(public)?);
        let check =
            move |binding: &Binding<'_>, key: &[u8]| scheme.check_key(&loaded, binding, key);
        Ok(crate::checked(master::issuer(self, secret, public)?, check))
    }
}

impl Kem for Dlp {
    type PublicKey<'a> = PublicKey<'a>;
    type SecretKey<'a> = SecretKey<'a>;
    /// The recipient's t. Hashing it costs half as much as the rest of an encapsulation.
    type Prepared = Transform<'static>;

    /// Lengths and coefficients are checked when they are read.
    fn decode_public<'a>(&self, Public { master, prepared }: Public<'a>) -> Result<PublicKey<'a>> {
        Ok(PublicKey { h: Transform::Packed(master), t: prepared })
    }

    fn decode_key<'a>(&self, public: Public<'a>, key: &'a [u8]) -> Result<SecretKey<'a>> {
        let (s2, rejection_key) = self.split_key(key)?;
        Ok(SecretKey::Packed(self.decode_public(public)?, s2, rejection_key))
    }

    fn encapsulate(
        &self,
        public: &PublicKey<'_>,
        prepared: Option<&Transform<'static>>,
        context: &Context<'_>,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret> {
        self.check_len(ciphertext)?;
        public.with_values(self, prepared, &context.binding, &mut |values| {
            let message = random_bytes(rng)?;
            self.encrypt(values, &message, &coins(context, &message), Sink::Write(ciphertext))?;
            Ok(shared_secret(context, &message))
        })
    }

    fn decapsulate(
        &self,
        key: &SecretKey<'_>,
        context: &Context<'_>,
        ciphertext: &[u8],
    ) -> Result<SharedSecret> {
        match key {
            SecretKey::Packed(public, s2, rejection_key) => {
                public.with_values(self, None, &context.binding, &mut |[h, t]| {
                    let values = [h, t, Values::Packed(s2)];
                    self.decapsulate_with(values, rejection_key, context, ciphertext)
                })
            }
            #[cfg(feature = "alloc")]
            SecretKey::Loaded(key) => key.decapsulate(self, context, ciphertext),
        }
    }

    #[cfg(feature = "alloc")]
    fn prepare(&self, _: &PublicKey<'_>, binding: &Binding<'_>) -> Option<Transform<'static>> {
        Some(Transform::Loaded(self.hash_identity(binding)))
    }

    fn write_prepared(&self, binding: &Binding<'_>, prepared: &mut [u8]) -> Result<()> {
        Values::packed(self, prepared)?;
        with_identity(binding, |mut t| {
            for bytes in prepared.chunks_mut(self.whole.len_of(PIECE)) {
                self.whole.pack(t.next(self, &mut [0; PIECE])?, bytes);
            }
            Ok(())
        })
    }

    #[cfg(feature = "alloc")]
    fn load_public(&self, public: &[u8]) -> Result<PublicKey<'static>> {
        Ok(PublicKey { h: Transform::Loaded(self.unpack(public)?), t: &[] })
    }

    #[cfg(feature = "alloc")]
    fn load_key(&self, public: &[u8], key: &[u8]) -> Result<SecretKey<'static>> {
        loaded::LoadedKey::new(self, public, key).map(SecretKey::Loaded)
    }

    /// Any rejection key will do, so that part goes unchecked.
    #[cfg(feature = "alloc")]
    fn check_key(&self, public: &PublicKey<'_>, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        let (h, s2) = (public.h.values(self)?.load(self)?, self.unpack(self.split_key(key)?.0)?);
        let t = self.hash_identity(binding);
        let matches = byname_math::ntru::is_short_preimage(self.lattice(), &h, &t, &s2);
        matches.then_some(()).ok_or(Error::KeyMismatch)
    }
}
