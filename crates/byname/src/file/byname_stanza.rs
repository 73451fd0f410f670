//! The `byname` stanza: a file key, wrapped under an encapsulation to an identity.

use alloc::{string::String, vec};

use super::{FileKey, RecipientInfo, Stanza, stanza};
use crate::{
    Error, ErrorKind, Fingerprint, Identity, IdentityKey, PublicParams, RandomSource, Result,
    registry::{ENCRYPTION, Purpose},
};

pub(super) const TAG: &str = "byname";
const VERSION: &str = "v1";

/// The last stanza of a signed file. A reader that would output the framing as content refuses it.
pub(super) fn signed_mark() -> Stanza {
    Stanza::new(TAG.into(), vec![], vec![])
}

pub(super) fn wrap(
    params: &PublicParams,
    identity: &Identity,
    hidden: bool,
    file_key: &FileKey,
    rng: &mut dyn RandomSource,
) -> Result<Stanza> {
    identity.check_canonical()?;
    params.to_ref().check_period(identity.to_ref())?;
    let entry = params.encryption();
    let context = entry.context(params.fingerprint(), identity.to_ref(), Purpose::FILE);
    let mut body = vec![0; entry.scheme.sizes().output];
    let secret = (params.encapsulator().encapsulate(&context, rng, &mut body))
        .map_err(Error::refusing(ErrorKind::InvalidKey, "the authority's public key"))?;
    body.extend(file_key.wrap(&secret));

    let mut arguments = vec![String::from(VERSION), entry.name.into()];
    if !hidden {
        arguments.push(stanza::encode(params.fingerprint().as_bytes()));
        arguments.push(stanza::encode(identity.as_str().as_bytes()));
    }
    Ok(Stanza::new(TAG.into(), arguments, body))
}

/// A stanza that a later release may have written is someone else's, and must not keep this
/// reader from its own.
pub(super) fn recipient_info(stanza: &Stanza) -> Result<RecipientInfo> {
    let other = || RecipientInfo::Other { tag: TAG.into() };
    let (scheme, name) = match stanza.arguments() {
        [version, ..] if version != VERSION => return Ok(other()),
        [_, scheme, name @ ..] => (scheme.clone(), name),
        _ => return Err(stanza.malformed()),
    };
    let body_len = (ENCRYPTION.by_name(&scheme).ok())
        .map(|entry| entry.scheme.sizes().output + FileKey::WRAPPED_LEN);
    let recipient = match name {
        [] => Some(RecipientInfo::Hidden { scheme }),
        [authority, identity] => stanza::decode_array(authority).zip(stanza::decode(identity)).map(
            |(authority, identity)| match Identity::from_canonical(&identity) {
                Ok(identity) => {
                    RecipientInfo::Identity { scheme, authority: Fingerprint(authority), identity }
                }
                Err(_) => other(),
            },
        ),
        _ => None,
    };
    match body_len {
        Some(len) => {
            recipient.filter(|_| stanza.body().len() == len).ok_or_else(|| stanza.malformed())
        }
        None => Ok(recipient.unwrap_or_else(other)),
    }
}

/// The file key, if the stanza is for `key` and is intact.
pub(super) fn unwrap(key: &IdentityKey, stanza: &Stanza) -> Result<Option<FileKey>> {
    let params = key.public_params();
    let (encapsulation, wrapped) = (stanza.body().split_last_chunk::<{ FileKey::WRAPPED_LEN }>())
        .ok_or_else(|| stanza.malformed())?;
    let context =
        params.encryption().context(params.fingerprint(), key.identity().to_ref(), Purpose::FILE);
    let secret = key.decapsulator()?(&context, encapsulation).ok();
    Ok(secret.and_then(|secret| FileKey::unwrap(&secret, wrapped)))
}
