//! The signature schemes.

#![allow(unused_imports, reason = "each is needed by some features only")]

#[cfg(feature = "shamir")]
use byname_schemes::shamir::Shamir;
#[cfg(feature = "type1")]
use byname_schemes::type1;
use byname_schemes::{
    hess::Hess,
    pairing,
    tso::Tso,
    vbnn::{self, Vbnn},
};

use super::{Entry, Registry, SignatureScheme};

pub(crate) type SignatureEntry = Entry<dyn SignatureScheme>;

pub(crate) static SIGNATURE: Registry<dyn SignatureScheme> = Registry {
    kind: "signature",
    default: "vbnn-ristretto255",
    entries: &[
        #[cfg(feature = "ristretto255")]
        entry(1, "vbnn-ristretto255", 126, &Vbnn::<vbnn::Ristretto255>::SCHEME),
        #[cfg(feature = "p256")]
        entry(8, "vbnn-p256", 128, &Vbnn::<vbnn::P256>::SCHEME),
        #[cfg(feature = "p384")]
        entry(9, "vbnn-p384", 192, &Vbnn::<vbnn::P384>::SCHEME),
        #[cfg(feature = "curve1174")]
        entry(10, "vbnn-curve1174", 124, &Vbnn::<vbnn::Curve1174>::SCHEME),
        #[cfg(feature = "curve383187")]
        entry(11, "vbnn-curve383187", 190, &Vbnn::<vbnn::Curve383187>::SCHEME),
        #[cfg(feature = "type1")]
        entry(12, "vbnn-ss1536", 128, &Vbnn::<vbnn::Ss1536>::SCHEME),
        #[cfg(all(feature = "hess", feature = "bls12-381"))]
        entry(2, "hess-bls12381", 120, &Hess(pairing::Bls12381)),
        #[cfg(all(feature = "hess", feature = "type1"))]
        entry(3, "hess-ss512", 80, &Hess(&type1::SS512)),
        #[cfg(all(feature = "hess", feature = "type1"))]
        entry(4, "hess-ss1024", 112, &Hess(&type1::SS1024)),
        #[cfg(all(feature = "hess", feature = "type1"))]
        entry(5, "hess-ss1536", 128, &Hess(&type1::SS1536)),
        #[cfg(all(feature = "hess", feature = "type1"))]
        entry(6, "hess-ss3840", 192, &Hess(&type1::SS3840)),
        #[cfg(all(feature = "hess", feature = "type1"))]
        entry(7, "hess-ss7680", 256, &Hess(&type1::SS7680)),
        #[cfg(all(feature = "tso", feature = "bls12-381"))]
        entry(13, "tso-bls12381", 120, &Tso(pairing::Bls12381)),
        #[cfg(all(feature = "tso", feature = "type1"))]
        entry(14, "tso-ss1536", 128, &Tso(&type1::SS1536)),
        #[cfg(feature = "shamir")]
        entry(15, "shamir-1024", 80, &Shamir::with_bits(1024)),
        #[cfg(feature = "shamir")]
        entry(16, "shamir-2048", 112, &Shamir::with_bits(2048)),
        #[cfg(feature = "shamir")]
        entry(17, "shamir-3072", 128, &Shamir::with_bits(3072)),
    ],
};

#[allow(dead_code, reason = "a build may have no signature scheme")]
const fn entry(
    code: u8,
    name: &'static str,
    security_bits: u16,
    scheme: &'static dyn SignatureScheme,
) -> SignatureEntry {
    Entry { name, code, security_bits, post_quantum: false, weak: security_bits < 112, scheme }
}
