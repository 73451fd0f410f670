//! The encryption schemes.

use byname_schemes::DynKem;
#[cfg(feature = "type1")]
use byname_schemes::type1;
#[allow(unused_imports, reason = "each is needed by some features only")]
use byname_schemes::{boneh_franklin::BonehFranklin, hybrid::Hybrid, lattice, pairing};

use super::{Entry, Registry};

pub(crate) type EncryptionEntry = Entry<dyn DynKem>;

#[rustfmt::skip]
pub(crate) static ENCRYPTION: Registry<dyn DynKem> = Registry {
    kind: "encryption",
    default: "bf-bls12381",
    entries: &[
        #[cfg(feature = "bls12-381")]
        EncryptionEntry::new(1, "bf-bls12381", 120, &BonehFranklin(pairing::Bls12381)),
        #[cfg(all(feature = "bls12-381", feature = "lattice-2048"))]
        EncryptionEntry::new(7, "hybrid", 267, &Hybrid(BonehFranklin(pairing::Bls12381), lattice::LATTICE_2048)).post_quantum(),
        #[cfg(feature = "lattice-2048")]
        EncryptionEntry::new(8, "lattice-2048", 267, &lattice::LATTICE_2048).post_quantum(),
        #[cfg(feature = "lattice-1024")]
        EncryptionEntry::new(9, "lattice-1024", 120, &lattice::LATTICE_1024).post_quantum(),
        #[cfg(feature = "lattice-legacy-512")]
        EncryptionEntry::new(10, "lattice-legacy-512", 38, &lattice::LEGACY_512),
        #[cfg(feature = "lattice-legacy-1024")]
        EncryptionEntry::new(11, "lattice-legacy-1024", 91, &lattice::LEGACY_1024),
        #[cfg(feature = "type1")]
        EncryptionEntry::new(2, "bf-ss512", 80, &BonehFranklin(&type1::SS512)),
        #[cfg(feature = "type1")]
        EncryptionEntry::new(3, "bf-ss1024", 112, &BonehFranklin(&type1::SS1024)),
        #[cfg(feature = "type1")]
        EncryptionEntry::new(4, "bf-ss1536", 128, &BonehFranklin(&type1::SS1536)),
        #[cfg(feature = "type1")]
        EncryptionEntry::new(5, "bf-ss3840", 192, &BonehFranklin(&type1::SS3840)),
        #[cfg(feature = "type1")]
        EncryptionEntry::new(6, "bf-ss7680", 256, &BonehFranklin(&type1::SS7680)),
    ],
};
