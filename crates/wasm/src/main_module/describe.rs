//! What replies say of objects.

use alloc::string::{String, ToString};
use core::fmt::Display;

use byname::{
    IdentityKey, ObjectKind, Passphrase, Period, PublicParams, SchemeInfo,
    file::{LockedFile, RecipientInfo},
};

use crate::message::Message;

/// One copy of the formatting code serves every type.
pub fn shown(value: &dyn Display) -> String {
    value.to_string()
}

pub fn schemes(reply: &mut Message) {
    reply.nest(|list| byname::encryption_schemes().for_each(|info| scheme(&info, list)));
    reply.nest(|list| byname::signature_schemes().for_each(|info| scheme(&info, list)));
}

fn scheme(info: &SchemeInfo, reply: &mut Message) {
    reply.put(info.name).flag(info.default).number(info.security_bits.into());
    reply.flag(info.post_quantum).flag(info.weak);
    for len in [info.public_key_len, info.identity_key_len, info.output_len, info.recoverable_len] {
        reply.number(len as u64);
    }
}

pub fn kind(file: &[u8], reply: &mut Message) {
    reply.put(match ObjectKind::detect(file) {
        _ if Passphrase::protects(file) => "passphrase-protected",
        Some(ObjectKind::PublicParams) => "authority-public",
        Some(ObjectKind::Authority) => "authority-secret",
        Some(ObjectKind::Share) => "authority-share",
        Some(ObjectKind::Key) => "key-file",
        Some(ObjectKind::Recipient) => "recipient",
        Some(ObjectKind::Signature) => "signature",
        Some(ObjectKind::SealedMessage) => "sealed-message",
        Some(ObjectKind::EncryptedFile) => "encrypted-file",
        _ => "",
    });
}

pub fn params(params: &PublicParams, reply: &mut Message) {
    reply.put(params.as_bytes()).put(params.serialize()).put(shown(params.fingerprint()));
    scheme(&params.encryption_scheme(), reply);
    scheme(&params.signature_scheme(), reply);
    reply.put(params.period().map_or("", Period::name));
}

pub fn key(key: &IdentityKey, reply: &mut Message) {
    params(key.public_params(), reply);
    reply.put(key.identity().as_str()).put(key.key_use().name());
    reply.put(key.serialize()).put(key.to_bytes());
}

/// Whether it is armored, and then each stanza: its type, and what that type tells.
pub fn header(file: &LockedFile, reply: &mut Message) {
    reply.flag(file.is_armored());
    for addressee in file.header().recipients() {
        match addressee {
            RecipientInfo::Identity { scheme, authority, identity, .. } => {
                reply.put("identity").put(scheme).put(shown(authority)).put(identity.as_str())
            }
            RecipientInfo::Hidden { scheme, .. } => reply.put("hidden").put(scheme),
            RecipientInfo::X25519 => reply.put("x25519"),
            RecipientInfo::Passphrase => reply.put("passphrase"),
            RecipientInfo::Other { tag, .. } => reply.put("other").put(tag),
            _ => reply.put("other").put(""),
        };
    }
}
