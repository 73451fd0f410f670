//! The signature schemes.

#![allow(unused_imports, reason = "each is needed by some features only")]

#[cfg(feature = "ml-dsa")]
use byname_schemes::hybrid_signature::HybridSignature;
#[cfg(feature = "shamir")]
use byname_schemes::shamir::Shamir;
#[cfg(feature = "type1")]
use byname_schemes::type1;
use byname_schemes::{
    DynSignature,
    hess::Hess,
    pairing,
    tso::Tso,
    vbnn::{self, Vbnn},
};

use super::{Entry, Registry};

pub(crate) type SignatureEntry = Entry<dyn DynSignature>;

pub(crate) static SIGNATURE: Registry<dyn DynSignature> = Registry {
    kind: "signature",
    default: "vbnn-ristretto255",
    entries: &[
        #[cfg(feature = "ristretto255")]
        SignatureEntry::new(1, "vbnn-ristretto255", 126, &Vbnn::<vbnn::Ristretto255>::SCHEME),
        #[cfg(feature = "ml-dsa")]
        SignatureEntry::new(18, "hybrid", 126, &HybridSignature).post_quantum(),
        #[cfg(feature = "p256")]
        SignatureEntry::new(8, "vbnn-p256", 128, &Vbnn::<vbnn::P256>::SCHEME),
        #[cfg(feature = "p384")]
        SignatureEntry::new(9, "vbnn-p384", 192, &Vbnn::<vbnn::P384>::SCHEME),
        #[cfg(feature = "curve1174")]
        SignatureEntry::new(10, "vbnn-curve1174", 124, &Vbnn::<vbnn::Curve1174>::SCHEME),
        #[cfg(feature = "curve383187")]
        SignatureEntry::new(11, "vbnn-curve383187", 190, &Vbnn::<vbnn::Curve383187>::SCHEME),
        #[cfg(feature = "type1")]
        SignatureEntry::new(12, "vbnn-ss1536", 128, &Vbnn::<vbnn::Ss1536>::SCHEME),
        #[cfg(all(feature = "hess", feature = "bls12-381"))]
        SignatureEntry::new(2, "hess-bls12381", 120, &Hess(pairing::Bls12381)),
        #[cfg(all(feature = "hess", feature = "type1"))]
        SignatureEntry::new(3, "hess-ss512", 80, &Hess(&type1::SS512)),
        #[cfg(all(feature = "hess", feature = "type1"))]
        SignatureEntry::new(4, "hess-ss1024", 112, &Hess(&type1::SS1024)),
        #[cfg(all(feature = "hess", feature = "type1"))]
        SignatureEntry::new(5, "hess-ss1536", 128, &Hess(&type1::SS1536)),
        #[cfg(all(feature = "hess", feature = "type1"))]
        SignatureEntry::new(6, "hess-ss3840", 192, &Hess(&type1::SS3840)),
        #[cfg(all(feature = "hess", feature = "type1"))]
        SignatureEntry::new(7, "hess-ss7680", 256, &Hess(&type1::SS7680)),
        #[cfg(all(feature = "tso", feature = "bls12-381"))]
        SignatureEntry::new(13, "tso-bls12381", 120, &Tso(pairing::Bls12381)),
        #[cfg(all(feature = "tso", feature = "type1"))]
        SignatureEntry::new(14, "tso-ss1536", 128, &Tso(&type1::SS1536)),
        #[cfg(feature = "shamir")]
        SignatureEntry::new(15, "shamir-1024", 80, &Shamir::with_bits(1024)),
        #[cfg(feature = "shamir")]
        SignatureEntry::new(16, "shamir-2048", 112, &Shamir::with_bits(2048)),
        #[cfg(feature = "shamir")]
        SignatureEntry::new(17, "shamir-3072", 128, &Shamir::with_bits(3072)),
    ],
};
