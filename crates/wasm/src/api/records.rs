//! The records that several groups of operations share.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use byname::{IdentityKey, PublicParams};

use crate::records;

records!(
    pub struct Params {
        binary: Vec<u8>,
        text: String,
        fingerprint: String,
        encryption_code: u64,
        signature_code: u64,
        period: Option<String>,
        server: Option<String>,
    }

    /// A key that a module has issued or verified.
    pub struct Key {
        params: Params,
        identity: String,
        key_use: String,
        /// Bytes, because JavaScript cannot wipe a string.
        file: Vec<u8>,
        binary: Vec<u8>,
    }

    /// An authority's file or a key's binary form, which JavaScript owns.
    pub struct Secret {
        /// Names the secret in the cache. JavaScript never repeats a number.
        pub number: u64,
        pub bytes: Vec<u8>,
    }

    /// What to decrypt with.
    pub struct Keys {
        pub identity_keys: Vec<Secret>,
        /// Key files, of which only age's own keys are used.
        pub age_key_files: Vec<Secret>,
    }
);

impl From<&PublicParams> for Params {
    fn from(params: &PublicParams) -> Self {
        Self {
            binary: params.as_bytes().into(),
            text: params.serialize(),
            fingerprint: params.fingerprint().to_string(),
            encryption_code: params.encryption_scheme().code.into(),
            signature_code: params.signature_scheme().code.into(),
            period: params.period().map(|period| period.name().into()),
            server: params.server().map(Into::into),
        }
    }
}

impl From<&IdentityKey> for Key {
    fn from(key: &IdentityKey) -> Self {
        Self {
            params: key.public_params().into(),
            identity: key.identity().as_str().into(),
            key_use: key.key_use().name().into(),
            file: key.serialize().as_bytes().into(),
            binary: key.to_bytes().to_vec(),
        }
    }
}
