//! The encryption schemes.

use byname_schemes::Kem;

use super::{Entry, Registry};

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
            scheme: &byname_schemes::boneh_franklin::BonehFranklin,
        },
    ],
};
