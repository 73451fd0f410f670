//! The signature schemes.

use byname_schemes::SignatureScheme;

use super::{Entry, Registry};

pub(crate) type SignatureEntry = Entry<dyn SignatureScheme>;

pub(crate) static SIGNATURE: Registry<dyn SignatureScheme> = Registry {
    kind: "signature",
    default: "vbnn-ristretto255",
    entries: &[
        #[cfg(feature = "ristretto255")]
        Entry {
            name: "vbnn-ristretto255",
            code: 1,
            security_bits: 126,
            post_quantum: false,
            weak: false,
            scheme: &byname_schemes::vbnn::Vbnn::<byname_schemes::vbnn::Ristretto255>::SCHEME,
        },
    ],
};
