//! Which of a file's or a folder's keys go into bundles.

use std::path::Path;

use byname::{Epoch, Identity, IdentityKey, Keyring, Timestamp};

use crate::{
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    keys,
    passphrase::PassphraseArgs,
};

/// All identity keys at `path`, of one authority.
pub fn load(inputs: &Inputs, passphrase: &PassphraseArgs, path: &Path) -> Result<Vec<IdentityKey>> {
    let all = |keyring: &Keyring, more_are_locked| {
        let keys = keyring.identity_keys();
        let authority = |key: &IdentityKey| *key.public_params().fingerprint();
        let cause = match keys {
            _ if more_are_locked => "a key file is still locked",
            [] => "there is no identity key",
            [first, ..] if keys.iter().any(|it| authority(it) != authority(first)) => {
                "the keys are from several authorities"
            }
            _ => return Ok(keys.to_vec()),
        };
        Err(Failure::new(cause)).about(name_of(path))
    };
    keys::try_each(&[path.into()], passphrase, inputs, |_| true, all)
}

/// The key that has every attribute of `name`, and is of `epoch`. If that leaves several, the one that is valid now.
pub fn choose(
    keys: &[IdentityKey],
    name: Option<&Identity>,
    epoch: Option<Epoch>,
    now: Timestamp,
) -> Result<IdentityKey> {
    let fits = |key: &&IdentityKey| {
        name.is_none_or(|name| key.identity().matches(name))
            && epoch.is_none_or(|it| key.identity().epoch() == Some(it))
    };
    let mut found: Vec<_> = keys.iter().filter(fits).cloned().collect();
    let is_superseded = IdentityKey::superseded_among(&found);
    found.retain(|key| !is_superseded(key));
    let is_valid = |key: &IdentityKey| key.identity().check_valid_at(now).is_ok();
    if found.iter().all(|it| it.identity().id() == found[0].identity().id())
        && found.iter().any(is_valid)
    {
        found.retain(is_valid);
    }
    let Some((first, others)) = found.split_first() else {
        let (name, epoch) =
            (name.map(|it| format!(" of {it}")), epoch.map(|it| format!(" for the epoch {it}")));
        return Err(Failure::new(format!(
            "there is no key{}{}",
            name.unwrap_or_default(),
            epoch.unwrap_or_default()
        )));
    };
    if let Some(other) = others.iter().find(|it| it.identity() != first.identity()) {
        return Err(Failure::new(format!(
            "there are several keys, such as those of {} and {}",
            first.identity(),
            other.identity()
        ))
        .hint("choose one with --epoch or --as"));
    }
    // The halves for decrypting and for signing may have been fetched apart.
    Ok(others.iter().try_fold(first.clone(), |key, other| key.joined(other))?)
}
