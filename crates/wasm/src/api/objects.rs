//! Making and reading authorities, keys and recipient strings.

use alloc::{string::String, vec::Vec};

use byname::{
    Authority, IdentityKey, KeyUse, Keyring, ObjectKind, Passphrase, PublicParams, Recipient,
    Result, SchemeCodes, SchemeInfo, SetupOptions, Timestamp,
};

use super::{
    cache,
    records::{Key, Params, Secret},
    status::ParamsInUse,
};
use crate::{HostRandom, operations, records};

records!(
    struct Scheme {
        code: u64,
        name: String,
        default: bool,
        security_bits: u64,
        post_quantum: bool,
        weak: bool,
        public_key_bytes: usize,
        identity_key_bytes: usize,
        output_bytes: usize,
        recoverable_bytes: usize,
    }

    struct Schemes {
        encryption: Vec<Scheme>,
        signature: Vec<Scheme>,
    }

    struct Codes {
        encryption: Vec<u64>,
        signature: Vec<u64>,
    }

    struct LoadedAuthority {
        params: Params,
        file: Vec<u8>,
    }

    struct KeyFile {
        keys: Vec<Key>,
        x25519_key_count: usize,
        post_quantum_key_count: usize,
    }

    struct RecipientString {
        /// The string in its canonical spelling.
        text: String,
        /// An age key has none.
        named: Option<NamedRecipient>,
    }

    struct NamedRecipient {
        params: Params,
        identity: String,
        hidden: bool,
        allows_mixing: bool,
    }
);

operations!(
    /// The schemes of this module. The build lists them, so that JavaScript can choose a module.
    fn schemes() -> Schemes {
        Schemes {
            encryption: byname::encryption_schemes().map(Scheme::from).collect(),
            signature: byname::signature_schemes().map(Scheme::from).collect(),
        }
    }

    /// The schemes that a file names, which this module need not have.
    fn scheme_codes(file: &[u8]) -> Codes {
        let SchemeCodes { encryption, signature, .. } = SchemeCodes::of(file);
        let widen = |codes: Vec<u8>| codes.into_iter().map(u64::from).collect();
        Codes { encryption: widen(encryption), signature: widen(signature) }
    }

    /// What a file claims to be, as `inspect` names it.
    fn detect(file: &[u8]) -> Option<String> {
        Some(String::from(match ObjectKind::find(file) {
            _ if Passphrase::protects(file) => "passphrase-protected",
            Some(ObjectKind::PublicParams) => "authority-public",
            Some(ObjectKind::Authority) => "authority-secret",
            Some(ObjectKind::Share) => "authority-share",
            Some(ObjectKind::Key) => "key-file",
            Some(ObjectKind::Recipient) => "recipient",
            Some(ObjectKind::Signature) => "signature",
            Some(ObjectKind::SealedMessage) => "sealed-message",
            Some(ObjectKind::EncryptedFile) => "encrypted-file",
            Some(ObjectKind::Status) => "status",
            _ => return None,
        }))
    }

    fn generate_authority(
        number: u64,
        encryption: Option<&str>,
        signature: Option<&str>,
        period: Option<&str>,
        allow_weak: bool,
        server: Option<&str>,
    ) -> Result<LoadedAuthority> {
        let mut options = SetupOptions::new().allow_weak(allow_weak);
        if let Some(name) = encryption {
            options = options.encryption(name);
        }
        if let Some(name) = signature {
            options = options.signature(name);
        }
        if let Some(name) = period {
            options = options.period(name.parse()?);
        }
        let authority = Authority::generate_with_rng(options, &mut HostRandom)?;
        Ok(hand_over(number, server.into_iter().try_fold(authority, Authority::with_server)?))
    }

    fn read_authority(number: u64, file: &[u8]) -> Result<LoadedAuthority> {
        Ok(hand_over(number, Authority::parse(file)?))
    }

    /// Without `now`, the time lock is ignored.
    fn extract(
        authority: Secret,
        params: ParamsInUse,
        identity: &str,
        key_use: Option<&str>,
        now: Option<u64>,
    ) -> Result<Key> {
        let identity = super::identity(identity)?;
        params.load()?.standing(&identity).check(identity.to_ref())?;
        if let Some(now) = now {
            identity.check_issuable_at(Timestamp::from_unix(now)?)?;
        }
        let uses = [KeyUse::Decrypt, KeyUse::Sign, KeyUse::Both];
        let key_use = uses
            .into_iter()
            .find(|it| Some(it.name()) == key_use)
            .unwrap_or(identity.default_use());
        Ok((&cache::authority(&authority)?.extract_ignoring_time_lock(&identity, key_use)?).into())
    }

    fn read_params(file: &[u8]) -> Result<Params> {
        Ok(cache::keep_params(&PublicParams::parse(file)?).into())
    }

    /// Each of the keys must then pass `verify_key`.
    fn read_key_file(file: &[u8]) -> Result<KeyFile> {
        let mut keyring = Keyring::new();
        keyring.add_file_lazily(file, |_| true)?;
        let keys = keyring.identity_keys().iter().map(|key| {
            cache::keep_params(key.public_params());
            key.into()
        });
        Ok(KeyFile {
            keys: keys.collect(),
            x25519_key_count: keyring.x25519_key_count(),
            post_quantum_key_count: keyring.mlkem768x25519_key_count(),
        })
    }

    fn verify_key(binary: &[u8]) -> Result<()> {
        cache::reload(binary)?.verify()
    }

    /// Reads and verifies a key's binary form.
    fn read_key(binary: &[u8]) -> Result<Key> {
        Ok((&IdentityKey::from_bytes(binary)?).into())
    }

    /// With `following`, which must be of the string's authority, an ended generation is replaced.
    fn read_recipient(text: &[u8], following: Option<ParamsInUse>) -> Result<RecipientString> {
        let mut recipient = Recipient::parse(text)?;
        if let Some((params, _)) = recipient.identity() {
            cache::keep_params(params);
        }
        if let Some(params) = following {
            recipient = recipient.with_params(&params.load()?)?;
        }
        let named = recipient.identity().map(|(params, identity)| NamedRecipient {
            params: params.into(),
            identity: identity.as_str().into(),
            hidden: recipient.is_hidden(),
            allows_mixing: recipient.allows_mixing(),
        });
        Ok(RecipientString { text: recipient.serialize(), named })
    }

    fn write_recipient(
        params: ParamsInUse,
        identity: &str,
        hidden: bool,
        allow_mixing: bool,
    ) -> Result<String> {
        Ok(recipient(&params, identity, hidden)?.allow_mixing(allow_mixing).serialize())
    }

    fn protect(passphrase: &str, file: &[u8]) -> Result<String> {
        Passphrase::new(passphrase)?.protect_with_rng(file, &mut HostRandom)
    }

    fn unprotect(passphrase: &str, file: &[u8]) -> Result<Vec<u8>> {
        Ok(Passphrase::new(passphrase)?.unprotect(file)?.to_vec())
    }

    /// Wipes what the cache holds of a secret.
    fn forget(number: u64) {
        cache::forget(number);
    }
);

/// JavaScript has already added the generation.
pub fn recipient(params: &ParamsInUse, identity: &str, hidden: bool) -> Result<Recipient> {
    let identity = super::identity(identity)?;
    Ok(Recipient::new(&params.load_for(&identity)?, &identity)?.hidden(hidden))
}

fn hand_over(number: u64, authority: Authority) -> LoadedAuthority {
    let params = cache::keep_params(authority.public_params()).into();
    let file = authority.serialize().as_bytes().into();
    cache::keep_authority(number, authority);
    LoadedAuthority { params, file }
}

impl From<SchemeInfo> for Scheme {
    fn from(info: SchemeInfo) -> Self {
        Self {
            code: info.code.into(),
            name: info.name.into(),
            default: info.default,
            security_bits: info.security_bits.into(),
            post_quantum: info.post_quantum,
            weak: info.weak,
            public_key_bytes: info.public_key_len,
            identity_key_bytes: info.identity_key_len,
            output_bytes: info.output_len,
            recoverable_bytes: info.recoverable_len,
        }
    }
}
