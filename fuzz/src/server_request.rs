//! Requests for a key or a stamp, and each of their fields as the server reads it. An input is a body.

use std::sync::LazyLock;

use byname::{
    Identity, KeyUse,
    renewal::{self, Challenge},
    transport::{TransportKey, TransportPublicKey},
};
use byname_client::{
    InvitationCode, MailCode, MailSession, ServerUrl,
    protocol::{
        Base64, CodeConfirmation, CodeRequest, Credential, KeyRequest, StampRequest, Use,
        parse_request,
    },
};
use byname_test_support::Seeded;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    Outcome, Target,
    stored::{self, Set},
};

/// A request that parses encodes to the same JSON value, and only a true renewal verifies.
pub const TARGET: Target = Target { name: "server_request", check, seeds };

const NONCE: &[u8] = &[7; 40];

/// Without ML-KEM, and with it.
static TRANSPORT_KEYS: LazyLock<[TransportKey; 2]> = LazyLock::new(|| {
    [0, 4]
        .map(|number| Set::get(number).key.public_params())
        .map(|params| TransportKey::generate_with_rng(params, &mut Seeded::new(0)).unwrap())
});

static RENEWAL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let challenge = Challenge::new(NONCE, TRANSPORT_KEYS[0].public_key());
    renewal::sign_with_rng(&Set::get(0).key, challenge, &mut Seeded::new(0)).unwrap()
});

fn seeds() -> Vec<Vec<u8>> {
    let (key, [classical, hybrid]) = (&Set::get(0).key, &*TRANSPORT_KEYS);
    let code = String::from_utf8(stored::read("server-v1/fresh.code")).unwrap();
    let kim = || key.identity().as_str().to_owned();
    let (nonce, signature) = (Base64(NONCE.into()), Base64(RENEWAL.clone()));
    let requests = [
        (Credential::Renewal { signer: kim(), nonce, signature }, None, classical),
        (
            Credential::Invitation(format!("https://example.org/#invite={code}").into()),
            None,
            classical,
        ),
        (Credential::Invitation(code.into()), Some(KeyUse::Decrypt), hybrid),
        (Credential::Token("e30.e30.e30".to_owned().into()), Some(KeyUse::Both), classical),
    ];
    let encode = |(credential, key_use, transport): (Credential, Option<KeyUse>, &TransportKey)| {
        let request = KeyRequest {
            credential,
            fingerprint: key.public_params().fingerprint().to_string(),
            identity: key_use.map(|_| kim()),
            key_use: key_use.map(Use),
            transport_key: Base64(transport.public_key().into()),
        };
        serde_json::to_vec(&request).unwrap()
    };
    let with_nulls =
        br#"{"credential":{"token":""},"fingerprint":"","transport_key":"","use":null}"#;
    let for_session = br#"{"session":"bym-00","code":"01234-56789-abcde"}"#;
    let for_stamp = br#"{"fingerprint":"00","hash":"AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8"}"#;
    requests
        .map(encode)
        .into_iter()
        .chain([with_nulls.into(), for_stamp.into(), for_session.into()])
        .collect()
}

fn read<T: Serialize + DeserializeOwned>(body: &[u8]) -> Option<T> {
    let request = parse_request::<T>(body).ok()?;
    let mut sent: Value = serde_json::from_slice(body).unwrap();
    if let Some(members) = sent.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    assert_eq!(serde_json::to_value(&request).unwrap(), sent);
    Some(request)
}

fn check(body: &[u8]) -> Outcome {
    let Some(request) = read::<KeyRequest>(body) else {
        let confirmation = read::<CodeConfirmation>(body).map(|it| check_mail_code(&it.code));
        return confirmation
            .or(read::<CodeRequest>(body).map(drop))
            .or(read::<StampRequest>(body).map(drop));
    };
    if let Some(Ok(identity)) = request.identity.as_deref().map(Identity::parse) {
        assert_eq!(Identity::parse(identity.as_str()).unwrap(), identity);
    }
    let transport_key = &request.transport_key.0[..];
    check_transport_key(transport_key);
    match &request.credential {
        Credential::Invitation(typed) => check_invitation(typed),
        Credential::Renewal { signer, nonce, signature } => {
            check_renewal(signer, &nonce.0, transport_key, &signature.0);
        }
        Credential::Session(typed) => {
            let again =
                MailSession::parse(typed).map(|it| (MailSession::parse(&it.text()).unwrap(), it));
            assert!(again.ok().is_none_or(|(read, session)| read == session));
        }
        // These are base64 and JSON, which libraries parse.
        Credential::Token(_) | Credential::Tokens { .. } => {}
    }
    Some(())
}

/// The server records a key as issued before it wraps it, so wrapping must not fail.
fn check_transport_key(bytes: &[u8]) {
    let Ok(public) = TransportPublicKey::from_bytes(bytes) else { return };
    let wrapped = public.wrap_key_with_rng(b"key", &mut Seeded::new(0)).unwrap();
    let holder = &TRANSPORT_KEYS[usize::from(public.is_post_quantum())];
    assert_eq!(holder.unwrap_key(&wrapped).is_ok(), holder.public_key() == bytes);
}

fn check_invitation(typed: &str) {
    let Ok(code) = InvitationCode::parse(typed) else { return };
    assert!(InvitationCode::parse(&code.text()).unwrap() == code);
    let dense = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "").to_ascii_lowercase();
    assert!(dense(typed).ends_with(&dense(&code.text())));
}

fn check_mail_code(typed: &str) {
    let server = ServerUrl::from_normalized("https://keys.example.org").unwrap();
    if let Ok(code) = MailCode::parse(typed, &server) {
        assert_eq!(
            typed.replace(|c: char| !c.is_alphanumeric(), "").to_ascii_lowercase(),
            code.text().replace('-', "")
        );
    }
}

fn check_renewal(signer: &str, nonce: &[u8], transport_key: &[u8], signature: &[u8]) {
    let (key, Ok(signer)) = (&Set::get(0).key, Identity::parse(signer)) else { return };
    let challenge = Challenge::new(nonce, transport_key);
    let is_true = (&signer, nonce, transport_key, signature)
        == (key.identity(), NONCE, TRANSPORT_KEYS[0].public_key(), &RENEWAL[..]);
    assert_eq!(
        renewal::verify(key.public_params(), &signer, challenge, signature).is_ok(),
        is_true
    );
}
