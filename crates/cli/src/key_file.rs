//! Adding keys to the text of a key file, and keeping all else that its owner wrote there.

use byname::{IdentityKey, Keyring, Timestamp};
use zeroize::Zeroizing;

/// The `kept` text, and then each of the `fetched` keys that it lacks. An expired key loses its signing half
/// once its id has a valid one, since that half could then only forge backdated signatures.
pub fn extended(kept: &str, fetched: &[IdentityKey], now: Timestamp) -> Zeroizing<String> {
    let mut keyring = Keyring::new();
    let lines = kept.trim_end().lines().map(|line| {
        let count = keyring.identity_keys().len();
        let is_key = !line.starts_with('#') && keyring.add_file_lazily(line, |_| true).is_ok();
        (line, keyring.identity_keys().get(count).filter(|_| is_key).cloned())
    });
    let lines: Vec<_> = lines.collect();
    let held = keyring.identity_keys();

    let authority = |key: &IdentityKey| *key.public_params().fingerprint();
    let is_valid_signer =
        |key: &&IdentityKey| key.key_use().signs() && key.identity().check_valid_at(now).is_ok();
    let signers = held.iter().chain(fetched).filter(is_valid_signer);
    let signers: Vec<_> = signers.filter(|key| key.identity().epoch().is_some()).collect();
    let is_spent = |key: &IdentityKey| {
        key.key_use().signs()
            && key.identity().check_unexpired_at(now).is_err()
            && signers.iter().any(|it| {
                (authority(it), it.identity().id()) == (authority(key), key.identity().id())
            })
    };

    let mut text: Vec<Zeroizing<String>> = Vec::new();
    for (line, key) in &lines {
        if let Some(key) = key.as_ref().filter(|key| is_spent(key)) {
            let written = key.serialize();
            let is_ours = |line: &mut Zeroizing<String>| {
                line.starts_with('#') && written.split_inclusive('\n').any(|it| it == **line)
            };
            while text.pop_if(is_ours).is_some() {}
            text.extend(key.for_decrypting().map(|it| it.serialize()));
        } else {
            text.push([line, "\n"].concat().into());
        }
    }
    let is_held = |key: &IdentityKey| {
        held.iter().any(|old| {
            (old.identity(), authority(old)) == (key.identity(), authority(key))
                && old.key_use().includes(key.key_use())
        })
    };
    text.extend(fetched.iter().filter(|key| !is_held(key)).map(IdentityKey::serialize));
    text.iter().map(|it| it.as_str()).collect::<Vec<_>>().concat().into()
}
