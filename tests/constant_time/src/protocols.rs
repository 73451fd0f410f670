//! What is built on the schemes. One classical scheme and one post-quantum one reach all of it.

use byname::{
    Authority, Cipher, EncryptOptions, IdentityKey, KeyUse, Keyring, Recipient, SetupOptions,
    ceremony::{Ceremony, Terms, Verdict},
    channel::{self, ChannelOptions, Initiator, Responder},
    embedded::{self, Bundle, Enrolment, ExportOptions, Renewal},
    file::Encryptor,
    packet::{self, Packet, ReceiveOptions, Window},
    split::{self, PartialKey, Share},
    transport::{TransportKey, TransportPublicKey, read_enrolment_request},
};

use crate::{
    Outcome,
    memcheck::{
        SecretRandom, assert_same_secret, assert_secret, damaged, known, secret, secret_text, sent,
    },
    schemes::{authority, encrypting_authority, key_of},
};

const BOTH_KINDS: [&str; 2] = ["bf-bls12381", "lattice-1024"];

/// From age's test vectors.
const X25519_KEY: &str =
    "AGE-SECRET-KEY-1XMWWC06LY3EE5RYTXM9MFLAZ2U56JJJ36S0MYPDRWSVLUL66MV4QX3S7F6";
const X25519_RECIPIENT: &str = "age1w3tyke4gev25vaxxsvcgqu4484rf6ejpmavs57p6yz6lhy2sfs5swrvwyn";
const POST_QUANTUM_KEY: &str =
    "AGE-SECRET-KEY-PQ-1258G4N2R7PYP487H9T6RYXR8SJYZZ97AYZS4TPLJDKXH2YCLWGMSXGR6CK";

pub fn key_files() -> Outcome {
    let authority = Authority::parse(&*authority(SetupOptions::new())?.serialize())?;
    let key = key_of(&authority, "kim", KeyUse::Both)?;
    assert_same_secret(&IdentityKey::parse(&*key.serialize())?.to_bytes(), &key.to_bytes());
    Ok(())
}

pub fn files() -> Outcome {
    let key = key_of(&authority(SetupOptions::new())?, "kim", KeyUse::Decrypt)?;
    let (kim, message) = (Recipient::new(key.public_params(), key.identity())?, secret(70_000));
    let mut keys = Keyring::parse(secret_text(X25519_KEY, "AGE-SECRET-KEY-1".len()))?;
    keys.add_file(secret_text(POST_QUANTUM_KEY, "AGE-SECRET-KEY-PQ-1".len()), |_| true)?;
    keys.add(key);
    let post_quantum = Recipient::parse(include_str!("post-quantum-recipient.txt"))?;
    let recipients =
        [kim.clone(), kim.hidden(true), Recipient::parse(X25519_RECIPIENT)?, post_quantum];
    for (recipient, armor) in recipients.into_iter().zip([false, true, false, false]) {
        let (options, mut file) = (EncryptOptions::new().armor(armor), vec![]);
        let mut encryptor =
            Encryptor::new_with_rng(&[recipient], options, &mut SecretRandom::new())?;
        encryptor.update(&message, &mut file);
        encryptor.finish(&mut file);
        assert_same_secret(&byname::decrypt(&keys, &sent(&file))?, &message);
        assert!(armor || byname::decrypt(&keys, &damaged(&file)).is_err());
    }
    Ok(())
}

pub fn channel() -> Outcome {
    let ciphers = [Cipher::ChamHmacSha256, Cipher::ChaCha20Poly1305];
    for (scheme, cipher) in BOTH_KINDS.into_iter().zip(ciphers) {
        let (authority, rng) = (encrypting_authority(scheme)?, &mut SecretRandom::new());
        let sensor = key_of(&authority, "sensor", KeyUse::Decrypt)?;
        let gateway = key_of(&authority, "gateway", KeyUse::Decrypt)?;
        let options = ChannelOptions::at("2027-03-01".parse()?).cipher(cipher);
        let room =
            &mut vec![0; channel::handshake_buffer_len(&sensor.public_params().to_ref(), 64)?];

        let (initiator, len) =
            Initiator::start(&sensor, gateway.identity().to_ref(), options, rng, room)?;
        let (responder, len) =
            Responder::start([&gateway], &sent(&room[..len]), |_| true, options, rng, room)
                .map_err(|_| "the hello is refused")?;
        let (mut sender, _, len) = initiator.finish(&sensor, &sent(&room[..len]), room)?;
        let (_, mut receiver) = responder.finish(&sent(&room[..len]))?;

        let message = secret(100);
        let len = sender.send(&message, room)?;
        receiver.receive(&sent(&room[..len]), room)?;
        assert_same_secret(&room[..message.len()], &message);
        let len = sender.send(&message, room)?;
        assert!(receiver.receive(&damaged(&room[..len]), room).is_err());
    }
    Ok(())
}

pub fn transport() -> Outcome {
    for scheme in BOTH_KINDS {
        let (authority, rng, key) =
            (encrypting_authority(scheme)?, &mut SecretRandom::new(), secret(100));
        let transport = TransportKey::generate_with_rng(authority.public_params(), rng)?;
        assert_secret(transport.secret_bytes());
        let wrapped =
            TransportPublicKey::from_bytes(transport.public_key())?.wrap_key_with_rng(&key, rng)?;
        assert_same_secret(&transport.unwrap_key(&sent(&wrapped))?, &key);
    }
    Ok(())
}

pub fn renewal() -> Outcome {
    let (authority, rng) = (authority(SetupOptions::new())?, &mut SecretRandom::new());
    let old = key_of(&authority, r#"{"id":"sensor","epoch":"2027"}"#, KeyUse::Both)?;
    let new = key_of(&authority, r#"{"id":"sensor","epoch":"2028"}"#, KeyUse::Both)?.to_bytes();
    let flash = embedded::export(authority.public_params(), Some(&old), &[], ExportOptions::new())?;
    let (bundle, room) = (Bundle::load(&flash)?, &mut [0; 4096]);

    let (renewal, _) = Renewal::start(bundle.key()?, b"nonce", rng, room)?;
    let transport_key = known(renewal.transport_key());
    let wrapped = TransportPublicKey::from_bytes(&transport_key)?.wrap_renewed_key(
        old.public_params(),
        old.identity(),
        &new,
        rng,
    )?;
    renewal.finish(&bundle, &sent(&wrapped), rng, room)?;
    assert_secret(Bundle::load(room)?.as_bytes());
    Ok(())
}

pub fn split() -> Outcome {
    let authority = authority(SetupOptions::new().signature("hess-bls12381"))?;
    let kim = "kim".parse()?;
    let dealt = split::deal_with_rng(&authority, 2, 3, &mut SecretRandom::new())?;
    let shares = [Share::parse(&*dealt[0].serialize())?, Share::parse(&*dealt[2].serialize())?];
    let part = |share: &Share| {
        PartialKey::from_bytes(
            share.public_params(),
            &share.extract(&kim, KeyUse::Both)?.to_bytes(),
        )
    };
    let combined = split::combine(&[part(&shares[0])?, part(&shares[1])?])?;
    let whole = split::restore(&shares)?.extract(&kim, KeyUse::Both)?;
    assert_same_secret(&combined.to_bytes(), &whole.to_bytes());
    Ok(())
}

pub fn enrolment() -> Outcome {
    let (authority, rng) = (authority(SetupOptions::new())?, &mut SecretRandom::new());
    let (params, key) = (authority.public_params(), key_of(&authority, "sensor", KeyUse::Both)?);
    let flash = embedded::export(params, None, &[], ExportOptions::new())?;
    let (bundle, device, room) = (Bundle::load(&flash)?, key.identity().to_ref(), &mut [0; 4096]);

    let enrolment = Enrolment::from_bytes(Enrolment::start(&bundle, rng)?.as_bytes())?;
    let len = enrolment.write_request(&bundle, device, room)?;
    let transport_key =
        read_enrolment_request(params, key.identity(), str::from_utf8(&room[..len])?)?;
    let wrapped =
        TransportPublicKey::from_bytes(&transport_key)?.wrap_key_with_rng(&key.to_bytes(), rng)?;
    enrolment.finish(&bundle, device, &sent(&wrapped), rng, room)?;
    assert_secret(Bundle::load(room)?.as_bytes());
    Ok(())
}

pub fn packets() -> Outcome {
    let (key, payload) =
        (key_of(&authority(SetupOptions::new())?, "kim", KeyUse::Both)?, secret(100));
    let bytes = sent(&packet::send_with_rng(
        &key,
        1,
        &payload,
        Some(key.identity()),
        &mut SecretRandom::new(),
    )?);
    let (params, options) = (key.public_params(), ReceiveOptions::at("2027-03-01".parse()?));
    let verified = Packet::parse(&params.to_ref(), &bytes)?.verify(params, &key, options)?;
    assert_same_secret(&verified.accept(&mut Window::default())?, &payload);
    Ok(())
}

pub fn ceremony() -> Outcome {
    let (terms, rng) = (Terms::new(2, 2)?, &mut SecretRandom::new());
    let mut holders = [Ceremony::join(&terms, 1, rng)?, Ceremony::join(&terms, 2, rng)?];
    let mut messages: Vec<_> = holders.iter().map(|it| it.hello().clone()).collect();
    for holder in &mut holders {
        let code = holder.set_roster(&messages)?;
        messages.extend(holder.deal(&code, None, rng)?);
    }
    if let Verdict::Confirmed { confirmation, .. } = holders[1].check(&messages)? {
        messages.extend(confirmation);
    }
    holders[0].check(&messages)?;
    let (_, share) = holders[0].finish(&messages)?;
    assert_secret(share.ok_or("there is no share")?.serialize().as_bytes());
    Ok(())
}
