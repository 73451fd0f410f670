//! The `byname` stanza: a file key, wrapped under an encapsulation to an identity.

use alloc::{string::String, vec};

use super::{Addressee, FileKey, Stanza, stanza};
use crate::{
    Error, ErrorKind, Fingerprint, Identity, IdentityKey, PublicParams, RandomSource, Result,
    registry::Purpose,
};

pub(super) const TAG: &str = "byname";
const VERSION: &str = "v1";

pub(super) fn wrap(
    params: &PublicParams,
    identity: &Identity,
    hidden: bool,
    file_key: &FileKey,
    rng: &mut dyn RandomSource,
) -> Result<Stanza> {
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

pub(super) fn addressee(stanza: &Stanza) -> Result<Addressee> {
    let addressee = match stanza.arguments() {
        [version, ..] if version != VERSION => return Ok(Addressee::Other { tag: TAG.into() }),
        [_, scheme] => Some(Addressee::Hidden { scheme: scheme.clone() }),
        [_, scheme, authority, identity] => {
            let authority = stanza::decode_array(authority).map(Fingerprint);
            let identity = stanza::decode(identity).and_then(|i| Identity::from_canonical(&i).ok());
            authority.zip(identity).map(|(authority, identity)| Addressee::Named {
                scheme: scheme.clone(),
                authority,
                identity,
            })
        }
        _ => None,
    };
    addressee
        .filter(|_| stanza.body().len() > FileKey::WRAPPED_LEN)
        .ok_or_else(|| stanza.malformed())
}

/// The file key, if the stanza is for `key` and is intact.
pub(super) fn unwrap(key: &IdentityKey, stanza: &Stanza) -> Result<Option<FileKey>> {
    let params = key.public_params();
    let (encapsulation, wrapped) = (stanza.body().split_last_chunk::<{ FileKey::WRAPPED_LEN }>())
        .ok_or_else(|| stanza.malformed())?;
    let context =
        params.encryption().context(params.fingerprint(), key.identity().to_ref(), Purpose::FILE);
    let secret = key.decapsulator()?.decapsulate(&context, encapsulation).ok();
    Ok(secret.and_then(|secret| FileKey::unwrap(&secret, wrapped)))
}
