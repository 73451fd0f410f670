//! Reading invitations, tokens and keys to renew from files.

use std::path::Path;

use byname::{Identity, IdentityKey, Keyring};
use byname_client::{InvitationCode, Token};
use serde_json::Value;
use zeroize::Zeroizing;

use crate::{
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    keys,
    passphrase::PassphraseArgs,
    when,
};

/// The lines of a small text file, without its comments and its blank lines.
fn read_lines(inputs: &Inputs, path: &Path) -> Result<Zeroizing<Vec<String>>> {
    let file = inputs.open(path)?.read_all(1 << 20, "a credential")?;
    let text = byname::text::decode(&file).about(name_of(path))?;
    let lines = text.split(['\r', '\n']).map(str::trim);
    Ok(Zeroizing::new(
        lines.filter(|it| !it.is_empty() && !it.starts_with('#')).map(Into::into).collect(),
    ))
}

/// A line of `invite --batch` serves too.
pub fn read_invitation(inputs: &Inputs, path: &Path) -> Result<InvitationCode> {
    match &read_lines(inputs, path)?[..] {
        [line] => {
            InvitationCode::parse(line.split('{').next().unwrap_or(line)).about(name_of(path))
        }
        lines => Err(Failure::new(format!(
            "the file has {} lines, but must hold one invitation",
            lines.len()
        ))
        .about(name_of(path))),
    }
}

/// Takes the token alone, also wrapped or after `Bearer`, or the JSON in which a provider or GitHub
/// Actions gives it.
pub fn read_token(inputs: &Inputs, path: &Path) -> Result<Token> {
    let text = Zeroizing::new(read_lines(inputs, path)?.concat());
    let json: Value = serde_json::from_str(&text).unwrap_or_default();
    let inner = [&json, &json["id_token"], &json["value"]].into_iter().find_map(Value::as_str);
    let text = inner.unwrap_or(&text);
    let token = Token::parse(text.strip_prefix("Bearer ").unwrap_or(text)).about(name_of(path))?;
    Ok(json["access_token"].as_str().into_iter().fold(token, Token::with_access_token))
}

/// The newest signing key whose epoch has begun, with its decryption key if that is there too.
pub fn key_to_renew(
    inputs: &Inputs,
    passphrase: &PassphraseArgs,
    path: &Path,
    name: Option<&Identity>,
) -> Result<IdentityKey> {
    let now = when::now()?;
    let choose = |keyring: &Keyring, more_are_locked: bool| {
        let begins = |key: &IdentityKey| Some(key.identity().epoch()?.first_second());
        let signers = keyring.identity_keys().iter().filter(|key| {
            key.key_use().signs()
                && begins(key).is_some_and(|time| time <= now)
                && name.is_none_or(|name| name.id() == key.identity().id())
        });
        let newest = signers
            .clone()
            .max_by_key(|key| (key.identity().generation(), begins(key)))
            .filter(|_| !more_are_locked);
        let newest = newest.ok_or_else(|| {
            Failure::new("a renewal needs a signing key of an epoch that has begun; found none")
        })?;
        if signers.clone().any(|key| key.identity().id() != newest.identity().id()) {
            return Err(
                Failure::new("found keys of several ids").hint("name the identity to renew")
            );
        }
        // The two uses may have been issued one by one.
        let keys = keyring.identity_keys().iter();
        let halves = keys.filter(|key| key.identity() == newest.identity());
        let key = halves.fold(newest.clone(), |key, other| key.joined(other).unwrap_or(key));
        key.verify()?;
        Ok(key)
    };
    let attempt = |keyring: &Keyring, more| choose(keyring, more).about(name_of(path));
    keys::try_each(&[path.into()], passphrase, inputs, |_| true, attempt)
}
