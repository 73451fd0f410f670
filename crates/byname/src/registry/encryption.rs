//! The encryption schemes.

#[cfg(any(feature = "bls12-381", feature = "type1"))]
use byname_schemes::boneh_franklin::BonehFranklin;
#[cfg(feature = "type1")]
use byname_schemes::type1;

use super::{Entry, Kem, Registry};

pub(crate) type EncryptionEntry = Entry<dyn Kem>;

pub(crate) static ENCRYPTION: Registry<dyn Kem> = Registry {
    kind: "encryption",
    default: "bf-bls12381",
    entries: &[
        #[cfg(feature = "bls12-381")]
        Entry {
            name: "bf-bls12381",
            code: 1,
            security_bits: 120,
            post_quantum: false,
            weak: false,
            scheme: &BonehFranklin(byname_schemes::pairing::Bls12381),
        },
        #[cfg(all(feature = "bls12-381", feature = "lattice-2048"))]
        Entry {
            name: "hybrid",
            code: 7,
            security_bits: 267,
            post_quantum: true,
            weak: false,
            scheme: &byname_schemes::hybrid::Hybrid {
                parts: [
                    &BonehFranklin(byname_schemes::pairing::Bls12381),
                    &byname_schemes::lattice::LATTICE_2048,
                ],
                first_secret_len: 32,
            },
        },
        #[cfg(feature = "lattice-2048")]
        super::lattices::erased(&super::lattices::LATTICE_2048),
        #[cfg(feature = "lattice-1024")]
        super::lattices::erased(&super::lattices::LATTICE_1024),
        #[cfg(feature = "lattice-legacy-512")]
        super::lattices::erased(&super::lattices::LEGACY_512),
        #[cfg(feature = "lattice-legacy-1024")]
        super::lattices::erased(&super::lattices::LEGACY_1024),
        #[cfg(feature = "type1")]
        Entry {
            name: "bf-ss512",
            code: 2,
            security_bits: 80,
            post_quantum: false,
            weak: true,
            scheme: &BonehFranklin(&type1::SS512),
        },
        #[cfg(feature = "type1")]
        Entry {
            name: "bf-ss1024",
            code: 3,
            security_bits: 112,
            post_quantum: false,
            weak: false,
            scheme: &BonehFranklin(&type1::SS1024),
        },
        #[cfg(feature = "type1")]
        Entry {
            name: "bf-ss1536",
            code: 4,
            security_bits: 128,
            post_quantum: false,
            weak: false,
            scheme: &BonehFranklin(&type1::SS1536),
        },
        #[cfg(feature = "type1")]
        Entry {
            name: "bf-ss3840",
            code: 5,
            security_bits: 192,
            post_quantum: false,
            weak: false,
            scheme: &BonehFranklin(&type1::SS3840),
        },
        #[cfg(feature = "type1")]
        Entry {
            name: "bf-ss7680",
            code: 6,
            security_bits: 256,
            post_quantum: false,
            weak: false,
            scheme: &BonehFranklin(&type1::SS7680),
        },
    ],
};
