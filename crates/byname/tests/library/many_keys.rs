//! Keyrings of many keys: what is verified, and how many trials are made.

use byname::{
    ErrorKind::*,
    IdentityKey, Keyring, Keys, SealOptions, SignOptions,
    file::{Header, HeaderProgress, HeaderReader},
};

use crate::fixture::*;

/// Lee's secrets under Kim's name.
fn forged() -> IdentityKey {
    let mut bytes = key("lee").to_bytes();
    let place = bytes.windows(5).position(|it| it == b"\"lee\"").unwrap();
    bytes[place..][..5].copy_from_slice(b"\"kim\"");
    IdentityKey::from_trusted_bytes(params(), &bytes).unwrap()
}

fn lazily(keys: &[IdentityKey]) -> Keyring {
    let (mut keyring, file) = (Keyring::new(), keys.iter().map(|key| key.serialize().to_string()));
    keyring.add_file_lazily(file.collect::<String>(), |_| true).unwrap();
    keyring
}

#[test]
fn only_a_key_that_is_used_is_verified() {
    let keyring = lazily(&[forged(), key("sam")]);
    let file = |name| byname::encrypt(&[to(name)], b"hello").unwrap();
    let sealed = |name| byname::seal(params(), &id(name), b"hello", SealOptions::new()).unwrap();
    assert_eq!(byname::decrypt(&keyring, &file("sam")).unwrap(), b"hello");
    assert_eq!(byname::open(&keyring, &sealed("sam"), b"").unwrap(), b"hello");

    assert_fails(byname::decrypt(&keyring, &file("kim")), InvalidKey, "the identity key");
    assert_fails(byname::open(&keyring, &sealed("kim"), b""), InvalidKey, "the identity key");
    let unverified = &keyring.identity_keys()[0];
    for key in [unverified, &unverified.with_params(params()).unwrap()] {
        let signed = byname::sign(key, b"", SignOptions::at(time("2027-01-01")));
        assert_fails(signed, InvalidKey, "the identity key");
    }
}

#[test]
fn a_key_that_opens_a_file_is_refused_if_its_other_half_is_wrong() {
    let mut bytes = key("kim").to_bytes();
    let place = bytes.len() - 20;
    bytes[place] ^= 1;
    let keyring = lazily(&[IdentityKey::from_trusted_bytes(params(), &bytes).unwrap()]);
    let file = byname::encrypt(&[to("kim").hidden(true)], b"hello").unwrap();
    assert_fails(byname::decrypt(&keyring, &file), InvalidKey, "the identity key");
    let sealed = byname::seal(params(), &id("kim"), b"", SealOptions::new()).unwrap();
    assert_fails(byname::open(&keyring, &sealed, b""), InvalidKey, "the identity key");
}

#[test]
fn the_right_key_is_found_at_any_place() {
    let keys: Vec<_> = (0..20).map(|number| key(&format!("sensor-{number}"))).collect();
    for key in &keys {
        let sealed = byname::seal(params(), key.identity(), b"21.5", SealOptions::new()).unwrap();
        assert_eq!(byname::open(&keys, &sealed, b"").unwrap(), b"21.5");
        assert_fails(byname::open(&keys[..2], &sealed, b"?"), DecryptionFailed, "does not open");
    }
}

#[test]
fn guessing_has_a_limit_which_spares_named_recipients() {
    let mut recipients = vec![to("kim").hidden(true); 64];
    recipients.push(to("lee"));
    let file = byname::encrypt(&recipients, b"hello").unwrap();
    let HeaderProgress::Done(locked) = HeaderReader::new().update(&file).unwrap() else { panic!() };

    let mut keys = vec![key("kim"); Header::MAX_GUESSES / 64];
    Keys::from(&keys).check_guesses(locked.header().recipients()).unwrap();
    keys.push(key("kim"));
    let checked = Keys::from(&keys).check_guesses(locked.header().recipients());
    assert_fails(checked, TooLarge, "32,768 trials");
    locked.header().file_key(&keys).unwrap();
    keys.push(key("lee"));
    locked.header().file_key(&keys).unwrap();
}

#[test]
fn slow_guessing_stops_at_its_limit() {
    let options = byname::SetupOptions::new().encryption("lattice-1024");
    let authority = byname::Authority::generate(options).unwrap();
    let [kim, lee] =
        ["kim", "lee"].map(|it| authority.extract(&id(it), byname::KeyUse::Decrypt).unwrap());
    let to_kim = byname::Recipient::new(kim.public_params(), kim.identity()).unwrap().hidden(true);
    let file = byname::encrypt(&vec![to_kim; 64], b"hello").unwrap();

    let mut keys = vec![lee.clone(); Header::MAX_GUESSES / 64];
    keys[0] = kim;
    assert_eq!(byname::decrypt(&keys, &file).unwrap(), b"hello");
    keys.push(lee);
    assert_fails(byname::decrypt(&keys, &file), TooLarge, "32,768 trials");
}

#[test]
fn a_key_that_is_not_valid_does_not_hide_one_that_is() {
    let (keyring, file) =
        (lazily(&[forged(), key("kim")]), byname::encrypt(&[to("kim")], b"hello"));
    assert_eq!(byname::decrypt(&keyring, &file.unwrap()).unwrap(), b"hello");
}
