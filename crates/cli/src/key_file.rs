//! Adding keys to the text of a key file, and keeping all else that its owner wrote there.

use byname::{IdentityKey, Keyring, Timestamp};
use zeroize::Zeroizing;

/// The `kept` text, and then each of the `fetched` keys that it lacks. An expired key loses its signing half
/// once the fetched name has a valid one, since that half could then only forge backdated signatures.
pub fn extended(kept: &str, fetched: &[IdentityKey], now: Timestamp) -> Zeroizing<String> {
    let mut keyring = Keyring::new();
    let lines = kept.trim_end().lines().map(|line| {
        let count = keyring.identity_keys().len();
        let is_key =
            !line.trim_start().starts_with('#') && keyring.add_file_lazily(line, |_| true).is_ok();
        (line, keyring.identity_keys().get(count).filter(|_| is_key).cloned())
    });
    let lines: Vec<_> = lines.collect();
    let held = keyring.identity_keys();

    let authority = |key: &IdentityKey| *key.public_params().fingerprint();
    let name = |key: &IdentityKey| {
        let name = key.identity().without_attribute("epoch").and_then(|it| it.with_generation(0));
        (authority(key), name.ok())
    };
    let own = fetched.first().map(name);
    let is_own_signer = |key: &IdentityKey| key.key_use().signs() && Some(name(key)) == own;
    let can_sign = held.iter().chain(fetched).any(|key| {
        key.identity().check_valid_at(now).is_ok() && is_own_signer(key) && key.verify().is_ok()
    });
    let is_spent = |key: &IdentityKey| {
        can_sign && is_own_signer(key) && key.identity().check_unexpired_at(now).is_err()
    };

    let mut text: Vec<Zeroizing<String>> = Vec::new();
    for (line, key) in &lines {
        let spent = key.as_ref().filter(|key| is_spent(key)).map(|key| (key, key.serialize()));
        // A line that has lost its breaks holds more than this key.
        if let Some((key, written)) = spent.filter(|(_, it)| it.lines().last() == Some(line.trim()))
        {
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
                && old.verify().is_ok()
        })
    };
    text.extend(fetched.iter().filter(|key| !is_held(key)).map(IdentityKey::serialize));
    text.iter().map(|it| it.as_str()).collect::<Vec<_>>().concat().into()
}

#[cfg(test)]
mod tests {
    use byname::{Authority, IdentityKey, KeyUse, Period, SetupOptions};

    use super::extended;

    #[test]
    fn expired_keys_stop_signing_and_all_else_stays() {
        let authority = Authority::generate(SetupOptions::new().period(Period::Day)).unwrap();
        let key = |id: &str, day: u8, key_use| {
            let identity = format!(r#"{{"id":"{id}","epoch":"2027-01-0{day}"}}"#).parse().unwrap();
            authority.extract_ignoring_time_lock(&identity, key_use).unwrap()
        };
        let text = |key: IdentityKey| key.serialize().to_string();
        let now = "2027-01-03".parse().unwrap();
        let others =
            format!("# mine\n{}AGE-PLUGIN-OTHER-1QQQ\n", text(key("lee", 1, KeyUse::Both)));
        let old = text(key("kim", 1, KeyUse::Both)) + &text(key("kim", 2, KeyUse::Sign));
        let kept = format!("{others}{old}");

        let today = key("kim", 3, KeyUse::Both);
        let expected =
            format!("{others}{}{}", text(key("kim", 1, KeyUse::Decrypt)), text(today.clone()));
        for saved in [kept.clone(), kept.replace('\n', "\r\n"), expected.clone()] {
            assert_eq!(*extended(&saved, std::slice::from_ref(&today), now), expected);
        }
        let joined =
            old.lines().filter(|it| !it.starts_with('#')).collect::<Vec<_>>().join(" ") + "\n";
        assert!(extended(&joined, std::slice::from_ref(&today), now).starts_with(&joined));
        // Neither of these can renew today, so the old keys still must.
        for new in [key("kim", 4, KeyUse::Both), key("kim", 3, KeyUse::Decrypt)] {
            assert_eq!(
                *extended(&kept, std::slice::from_ref(&new), now),
                kept.clone() + &text(new)
            );
        }
    }
}
