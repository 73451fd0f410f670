//! Bundles, and a device's renewal of one.

use byname::{
    Epoch,
    ErrorKind::*,
    IdentityKey, KeyUse,
    embedded::{self, Bundle, ExportOptions, IdentityRef, Renewal},
    transport::TransportPublicKey,
};

use crate::fixture::*;

fn issue(name: &str, epoch: &str, key_use: KeyUse) -> IdentityKey {
    MONTHLY.extract(&id(&format!(r#"{{"id":"{name}","epoch":"{epoch}"}}"#)), key_use).unwrap()
}

fn export(key: &IdentityKey) -> Vec<u8> {
    let gateway = id(&key.identity().to_string().replace("sensor", "gateway"));
    embedded::export(key.public_params(), Some(key), &[gateway], ExportOptions::new())
        .unwrap()
        .to_vec()
}

#[test]
fn a_bundle_ends_by_itself_and_notices_any_damage() {
    let bytes = export(&issue("sensor", "2027-03", KeyUse::Both));
    let page = [&bytes[..], &[0xff; 100]].concat();
    let bundle = Bundle::load(&page).unwrap();
    assert_eq!(bundle.as_bytes(), bytes);
    assert_eq!(bundle.key().unwrap().identity().as_str(), r#"{"epoch":"2027-03","id":"sensor"}"#);
    let recipients: Vec<_> = bundle.recipients().map(IdentityRef::as_str).collect();
    assert_eq!(recipients, [r#"{"epoch":"2027-03","id":"gateway"}"#]);

    for place in 0..bytes.len() {
        let mut damaged = page.clone();
        damaged[place] ^= 1 << (place % 8);
        assert!(Bundle::load(&damaged).is_err() && Bundle::load(&bytes[..place]).is_err());
    }
}

#[test]
fn only_what_belongs_together_is_exported() {
    let export = |key, name| {
        embedded::export(MONTHLY.public_params(), key, &[id(name)], ExportOptions::new())
    };
    let (stranger, dated) = (key("sensor"), r#"{"epoch":"2027-03","id":"gateway"}"#);
    assert_fails(export(Some(&stranger), dated), WrongAuthority, "the key is from");
    assert_fails(export(None, "gateway"), WrongPeriod, "");
    let keyless = export(None, dated).unwrap();
    let bundle = Bundle::load(&keyless).unwrap();
    assert_fails(bundle.key(), NoMatchingKey, "no key");
    assert_eq!(bundle.recipients().count(), 1);
}

#[test]
fn a_renewal_takes_only_a_successor() {
    let old = issue("sensor", "2027-12", KeyUse::Both);
    let flash = export(&old);
    let bundle = Bundle::load(&flash).unwrap();
    let (renewal, _) =
        Renewal::start(bundle.key().unwrap(), b"nonce", &mut Seeded::new(0), &mut [0; 96]).unwrap();
    let finish = |key: &[u8]| {
        let transport = TransportPublicKey::from_bytes(renewal.transport_key()).unwrap();
        let (params, rng) = (old.public_params(), &mut Seeded::new(1));
        let wrapped = transport.wrap_renewed_key(params, old.identity(), key, rng).unwrap();
        let mut output = vec![9; flash.len() + 2 * wrapped.len()];
        let len = renewal.finish(&bundle, &wrapped, &mut Seeded::new(0), &mut output);
        assert!(output.drain(*len.as_ref().unwrap_or(&0)..).all(|byte| byte == 0));
        len.map(|_| output)
    };

    let sensor = id(r#"{"epoch":"2028-01","id":"sensor"}"#);
    for (key, kind, cause) in [
        (issue("sensor", "2027-11", KeyUse::Both), Expired, "older"),
        (issue("sensor-2", "2028-01", KeyUse::Both), NoMatchingKey, "another identity"),
        (OTHER.extract(&sensor, KeyUse::Both).unwrap(), WrongAuthority, "another authority"),
        (issue("sensor", "2028-01", KeyUse::Sign), WrongKeyUse, "can do less"),
        (issue("sensor", "2028-01", KeyUse::Decrypt), WrongKeyUse, "can do less"),
    ] {
        assert_fails(finish(&key.to_bytes()), kind, cause);
    }
    let key = MONTHLY.extract(&sensor, KeyUse::Both).unwrap();
    for (forged_use, honest_use) in
        [(KeyUse::Decrypt, KeyUse::Sign), (KeyUse::Sign, KeyUse::Decrypt)]
    {
        // A well-formed secret, which was issued for another epoch.
        let mut forged = issue("sensor", "2028-02", forged_use).to_bytes();
        let place = forged.windows(7).position(|text| text == b"2028-02").unwrap();
        forged[place + 6] = b'1';
        let forged = byname::IdentityKey::from_trusted_bytes(key.public_params(), &forged).unwrap();
        let forged = forged.joined(&issue("sensor", "2028-01", honest_use)).unwrap();
        assert_fails(finish(&forged.to_bytes()), InvalidKey, "the new key");
    }
    assert_eq!(finish(&key.to_bytes()).unwrap(), export(&key));
}

#[test]
fn an_epoch_goes_where_the_canonical_form_has_it() {
    let epoch = Epoch::from_parts(2027, Some(1), Some(31)).unwrap();
    for attributes in [
        "",
        r#","epoch":"2026""#,
        r#","a":{"epoch":1},"epochs":2,"é":3"#,
        r#","epoc":"\"epoch\":""#,
    ] {
        let before = id(&format!(r#"{{"id":"x"{attributes}}}"#));
        let attributes = attributes.replace(r#","epoch":"2026""#, "");
        let after = id(&format!(r#"{{"id":"x","epoch":"2027-01-31"{attributes}}}"#));
        let (mut room, len) = ([0; 99], after.to_ref().as_str().len());
        assert_eq!(before.to_ref().with_epoch(epoch, &mut room[..len]).unwrap(), after.to_ref());
        assert_fails(before.to_ref().with_epoch(epoch, &mut room[..len - 1]), BufferTooSmall, "");
    }
}
