//! What the public API promises under every signature scheme.

use byname::{
    Authority, ErrorKind::*, KeyUse, SealOptions, SetupOptions, SignOptions, Signature, Signer,
    VerifyOptions, embedded,
};

use crate::fixture::*;

const KIM: &str = r#"{"dept":"audit","id":"kim"}"#;

fn authority(scheme: &str, seed: u8) -> Authority {
    let options = SetupOptions::new().signature(scheme).allow_weak(true);
    Authority::generate_with_rng(options, &mut Seeded::new(seed)).unwrap()
}

fn options() -> VerifyOptions<'static> {
    VerifyOptions::at(time("2027-01-01")).context(b"c")
}

usual_and_slow!(a_signature_holds_for_one_thing_only);
fn a_signature_holds_for_one_thing_only(all: bool) {
    let schemes: Vec<_> =
        byname::signature_schemes().filter(|scheme| all || !is_slow(scheme)).collect();
    assert_eq!(schemes.len(), if all { 18 } else { 16 });
    let authorities: Vec<_> = schemes.iter().map(|scheme| authority(scheme.name, 1)).collect();
    for (scheme, issuer) in schemes.iter().zip(&authorities) {
        let (params, key) =
            (issuer.public_params(), issuer.extract(&id(KIM), KeyUse::Sign).unwrap());
        let compact = byname::sign_compact(&key, b"report", b"c").unwrap();
        assert_eq!(compact.len(), scheme.output_len);
        let verify = |params, signer, message: &[u8], options| {
            byname::verify_compact(params, &id(signer), message, &compact, options)
        };

        let prepared = params.prepared_for(&id(KIM));
        for params in [params, &prepared] {
            verify(params, KIM, b"report", options()).unwrap();
            verify(params, KIM, b"report", options()).unwrap();
            assert_fails(verify(params, KIM, b"retort", options()), BadSignature, "message");
            assert_fails(
                verify(params, KIM, b"report", options().context(b"d")),
                BadSignature,
                "context",
            );
            for other in ["kim", r#"{"dept":"sales","id":"kim"}"#, r#"{"dept":"audit","id":"lee"}"#]
            {
                assert_fails(verify(params, other, b"report", options()), BadSignature, "signer");
            }
        }
        // The others have other schemes, some of them with the same secret on the same curve.
        let stranger = authority(scheme.name, 2);
        let others = authorities.iter().chain([&stranger]).map(Authority::public_params);
        for other in others.filter(|other| other.fingerprint() != params.fingerprint()) {
            assert_fails(verify(other, KIM, b"report", options()), BadSignature, "signature");
        }

        // One purpose does not serve another.
        let detached =
            byname::sign(&key, b"report", SignOptions::at(time("2027-01-01")).context(b"c"));
        let mut value = Vec::new();
        let text = rearmor(&detached.unwrap().serialize(), |object| {
            let start = object.len() - 1 - compact.len();
            value = object.splice(start..start + compact.len(), compact.clone()).collect();
        });
        let verdict =
            byname::verify(params, None, b"report", &Signature::parse(text).unwrap(), options());
        assert_fails(verdict, BadSignature, "is not valid");
        let verdict = byname::verify_compact(params, &id(KIM), b"report", &value, options());
        assert_fails(verdict, BadSignature, "is not valid");
    }
}

usual_and_slow!(a_signing_key_never_decrypts_and_a_decryption_key_never_signs);
fn a_signing_key_never_decrypts_and_a_decryption_key_never_signs(all: bool) {
    for scheme in byname::signature_schemes().filter(|scheme| all || !is_slow(scheme)) {
        let issuer = authority(scheme.name, 1);
        let [signing, decrypting] = [KeyUse::Sign, KeyUse::Decrypt]
            .map(|key_use| issuer.extract(&id(KIM), key_use).unwrap());
        let sealed =
            byname::seal(issuer.public_params(), &id(KIM), b"", SealOptions::new()).unwrap();
        assert_fails(byname::open(&signing, &sealed, b""), WrongKeyUse, "only signs");
        assert_fails(byname::sign_compact(&decrypting, b"", b""), WrongKeyUse, "only decrypts");
        if scheme.recoverable_len > 0 {
            assert_fails(
                byname::embed_compact(&decrypting, b"", b""),
                WrongKeyUse,
                "only decrypts",
            );
        }

        // Nor does either pass for the other when its two fields change places.
        let encryption_len = issuer.public_params().encryption_scheme().identity_key_len;
        for (key, len) in [(signing, scheme.identity_key_len), (decrypting, encryption_len)] {
            let mut bytes = key.to_bytes().to_vec();
            let end = bytes.len() - 1;
            let fields = &mut bytes[end - len - 8..end];
            if key.key_use().signs() {
                fields.rotate_left(4);
            } else {
                fields.rotate_right(4);
            }
            assert_fails(byname::IdentityKey::from_bytes(&bytes), InvalidKey, "key");
        }
    }
}

usual_and_slow!(the_form_without_an_allocator_gives_the_same_bytes);
fn the_form_without_an_allocator_gives_the_same_bytes(all: bool) {
    for scheme in byname::signature_schemes().filter(|scheme| all || !is_slow(scheme)) {
        let owned = authority(scheme.name, 1).extract(&id(KIM), KeyUse::Sign).unwrap();
        let (bytes, mut signature) = (owned.to_bytes(), vec![0; scheme.output_len]);
        let key = embedded::IdentityKeyRef::from_bytes(&bytes).unwrap();
        embedded::sign_compact(&key, b"", b"c", &mut Seeded::new(0), &mut signature).unwrap();
        let expected =
            Signer::new(&owned, b"c").unwrap().finish_compact_with_rng(&mut Seeded::new(0));
        assert_eq!(signature, expected.unwrap());
        embedded::verify_compact(key.public_params(), key.identity(), b"", &signature, options())
            .unwrap();
    }
}
