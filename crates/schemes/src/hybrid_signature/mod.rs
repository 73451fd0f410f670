//! vBNN together with ML-DSA-44, unforgeable while either is.
//!
//! ML-DSA becomes identity-based by the certificate construction of Bellare, Namprempre and Neven, "Security
//! Proofs for Identity-Based Identification and Signature Schemes": the authority certifies a key for the
//! identity, and every signature carries that key and its certificate.
//!
//! ML-DSA signs vBNN's signature too, so neither half fits any other signature.

#[cfg(feature = "alloc")]
mod master;

#[cfg(feature = "alloc")]
use {alloc::boxed::Box, once_cell::race::OnceBox};

use crate::{
    Binding, Context, Digest, Error, RandomSource, Result, Scheme, SignatureScheme, Sizes,
    declassify,
    ml_dsa::{self, PUBLIC_LEN, SIGNATURE_LEN, SigningKey},
    random_bytes,
    vbnn::{self, Ristretto255, Vbnn},
    write_parts,
};

const CLASSICAL: Vbnn<Ristretto255> = Vbnn::SCHEME;
const SEED_LEN: usize = 32;

/// The signature scheme `hybrid`. Every encoding starts with vBNN's.
#[derive(Clone, Copy)]
pub struct HybridSignature;

fn split_last<const N: usize>(bytes: &[u8]) -> Result<(&[u8], &[u8; N])> {
    bytes.split_last_chunk().ok_or(Error::Length)
}

/// What the authority signs.
fn certified(binding: &Binding<'_>, public: &[u8; PUBLIC_LEN]) -> Digest {
    binding.hash("byname/v1/hybrid/certificate", &[public])
}

/// What the identity's ML-DSA key signs.
fn statement(context: &Context<'_>, message: &[u8], classical: &[u8]) -> Digest {
    context.binding.hash("byname/v1/hybrid/signature", &[context.purpose, message, classical])
}

/// An identity's ML-DSA public key, and the authority's signature of it.
#[derive(Clone, PartialEq, Eq)]
struct Certificate {
    public: [u8; PUBLIC_LEN],
    signature: [u8; SIGNATURE_LEN],
}

/// vBNN's master public key, and the key that verifies certificates.
pub struct PublicKey {
    classical: vbnn::PublicKey<Ristretto255>,
    certifier: [u8; PUBLIC_LEN],
    /// Expanded on first use, since a sender never needs it.
    #[cfg(feature = "alloc")]
    expanded: Option<OnceBox<ml_dsa::VerifyingKey>>,
}

impl PublicKey {
    fn check(&self, binding: &Binding<'_>, certificate: &Certificate) -> Result<()> {
        let message = certified(binding, &certificate.public);
        #[cfg(feature = "alloc")]
        if let Some(expanded) = &self.expanded {
            let key = expanded.get_or_init(|| ml_dsa::VerifyingKey::decode(&self.certifier).into());
            return key.verify(&*message, &certificate.signature);
        }
        ml_dsa::verify(&self.certifier, &*message, &certificate.signature)
    }
}

/// An identity's key.
pub struct SecretKey {
    classical: vbnn::SecretKey<Ristretto255>,
    post_quantum: SigningKey,
    certificate: Certificate,
}

/// What one signer's first valid signature has shown, so that no stranger can plant anything else.
#[cfg(feature = "alloc")]
pub struct KnownSigner {
    classical: Option<<Vbnn<Ristretto255> as SignatureScheme>::Prepared>,
    certified: OnceBox<(Certificate, ml_dsa::VerifyingKey)>,
}

impl Scheme for HybridSignature {
    fn sizes(&self) -> Sizes {
        let Sizes { secret, public, key, output } = CLASSICAL.sizes();
        Sizes {
            secret: secret + 2 * SEED_LEN,
            public: public + PUBLIC_LEN,
            key: key + SEED_LEN + SIGNATURE_LEN,
            output: output + PUBLIC_LEN + 2 * SIGNATURE_LEN,
        }
    }

    #[cfg(feature = "alloc")]
    fn setup(&self, rng: &mut dyn RandomSource) -> Result<crate::MasterKeys> {
        master::setup(rng)
    }

    #[cfg(feature = "alloc")]
    fn issuer(&self, secret: &[u8], public: &[u8]) -> Result<crate::Issuer> {
        master::issuer(secret, public)
    }
}

#[cfg_attr(not(feature = "alloc"), expect(unused_variables, reason = "tables need an allocator"))]
impl SignatureScheme for HybridSignature {
    type PublicKey = PublicKey;
    type SecretKey = SecretKey;
    #[cfg(feature = "alloc")]
    type Prepared = KnownSigner;
    #[cfg(not(feature = "alloc"))]
    type Prepared = ();

    fn decode_public(&self, public: &[u8], long_lived: bool) -> Result<PublicKey> {
        let (classical, &certifier) = split_last(public)?;
        Ok(PublicKey {
            classical: CLASSICAL.decode_public(classical, long_lived)?,
            certifier,
            #[cfg(feature = "alloc")]
            expanded: long_lived.then(OnceBox::new),
        })
    }

    fn decode_key(&self, _: &[u8], key: &[u8]) -> Result<SecretKey> {
        let (rest, signature) = split_last(key)?;
        let (classical, seed) = split_last(rest)?;
        let (classical, post_quantum) =
            (CLASSICAL.decode_key(&[], classical)?, SigningKey::from_seed(seed));
        // Every signature shows the certificate.
        let certificate =
            Certificate { public: post_quantum.public(), signature: declassify::value(*signature) };
        Ok(SecretKey { classical, post_quantum, certificate })
    }

    fn check_key(&self, public: &PublicKey, binding: &Binding<'_>, key: &[u8]) -> Result<()> {
        let certificate = self.decode_key(&[], key)?.certificate;
        CLASSICAL.check_key(&public.classical, binding, &key[..CLASSICAL.sizes().key])?;
        public.check(binding, &certificate).map_err(|_| Error::KeyMismatch)
    }

    fn sign(
        &self,
        key: &SecretKey,
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
        signature: &mut [u8],
    ) -> Result<()> {
        let (classical, rest) =
            signature.split_at_mut_checked(CLASSICAL.sizes().output).ok_or(Error::Length)?;
        CLASSICAL.sign(&key.classical, context, message, rng, classical)?;
        let statement = statement(context, message, classical);
        let own = key.post_quantum.sign(&*statement, &*random_bytes(rng)?);
        write_parts(rest, &[&key.certificate.public, &key.certificate.signature, &own])
    }

    fn verify(
        &self,
        public: &PublicKey,
        prepared: Option<&Self::Prepared>,
        context: &Context<'_>,
        message: &[u8],
        signature: &[u8],
    ) -> Result<()> {
        let (rest, own) = split_last::<SIGNATURE_LEN>(signature)?;
        let (rest, &signature) = split_last(rest)?;
        let (classical, &signer) = split_last(rest)?;
        let certificate = Certificate { public: signer, signature };
        let statement = statement(context, message, classical);
        #[cfg(feature = "alloc")]
        if let Some(KnownSigner { classical: tables, certified }) = prepared {
            CLASSICAL.verify(&public.classical, tables.as_ref(), context, message, classical)?;
            let (known, key) = certified.get_or_try_init(|| {
                public.check(&context.binding, &certificate)?;
                let key = ml_dsa::VerifyingKey::decode(&certificate.public);
                Result::Ok(Box::new((certificate.clone(), key)))
            })?;
            if *known == certificate {
                return key.verify(&*statement, own);
            }
        }
        CLASSICAL.verify(&public.classical, None, context, message, classical)?;
        public.check(&context.binding, &certificate)?;
        ml_dsa::verify(&certificate.public, &*statement, own)
    }

    #[cfg(feature = "alloc")]
    fn prepare(&self, public: &PublicKey, binding: &Binding<'_>) -> Option<KnownSigner> {
        let classical = CLASSICAL.prepare(&public.classical, binding);
        Some(KnownSigner { classical, certified: OnceBox::new() })
    }
}
