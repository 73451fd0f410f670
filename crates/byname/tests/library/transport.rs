//! Transport keys, and renewals.

use byname::{
    Authority, ErrorKind, KeyUse, SetupOptions, VerifyOptions, renewal,
    transport::{TransportKey, TransportPublicKey},
};

use crate::fixture::*;

fn of_each_suite() -> [TransportKey; 2] {
    let lattice = Authority::generate(SetupOptions::new().encryption("lattice-1024")).unwrap();
    [params(), lattice.public_params()].map(|params| TransportKey::generate(params).unwrap())
}

#[test]
fn only_the_same_transport_key_unwraps_and_only_what_was_sent() {
    let lengths = [(65, 65), (1249, 1153)];
    for (transport, (public_len, reply_len)) in of_each_suite().iter().zip(lengths) {
        let public = TransportPublicKey::from_bytes(transport.public_key()).unwrap();
        let wrapped = public.wrap_key(b"key").unwrap();
        assert_eq!((transport.public_key().len(), wrapped.len()), (public_len, reply_len + 19));
        assert_eq!(public.is_post_quantum(), public_len > 65);
        assert_ne!(wrapped, public.wrap_key(b"key").unwrap());
        let saved = TransportKey::from_bytes(transport.secret_bytes()).unwrap();
        assert_eq!(*saved.unwrap_key(&wrapped).unwrap(), b"key");

        let fails = |key: &TransportKey, wrapped: &[u8]| {
            assert_fails(key.unwrap_key(wrapped), ErrorKind::DecryptionFailed, "another request");
        };
        for place in 0..wrapped.len() {
            let mut changed = wrapped.clone();
            changed[place] ^= 1;
            fails(transport, &changed);
            fails(transport, &wrapped[..place]);
        }
        // The scalar, and each half of ML-KEM's seed but the one for rejections.
        for place in (31..transport.secret_bytes().len().min(64)).step_by(32) {
            let mut other = transport.secret_bytes().to_vec();
            other[place] ^= 1;
            fails(&TransportKey::from_bytes(&other).unwrap(), &wrapped);
        }
    }
}

#[test]
fn bad_transport_keys_are_refused() {
    let [classical, hybrid] = of_each_suite().map(|key| key.public_key().to_vec());
    let mut off_curve = classical.clone();
    off_curve[64] ^= 1;
    let unreduced = [&hybrid[..65], &[0xff; 1184]].concat();
    for public in [&classical[..33], &[0; 65], &off_curve, &unreduced] {
        assert_fails(
            TransportPublicKey::from_bytes(public),
            ErrorKind::InvalidKey,
            "transport key",
        );
    }
    for secret in [&[0; 32][..], &[0xff; 32], &[1; 33]] {
        assert_fails(TransportKey::from_bytes(secret), ErrorKind::InvalidKey, "transport key");
    }
    assert_fails(TransportKey::generate_with_rng(params(), &mut Broken), ErrorKind::Random, "");
}

#[test]
fn a_renewal_holds_for_nothing_else() {
    let of = renewal::Challenge::new;
    let (kim, proof) = (id("kim"), renewal::sign(&key("kim"), of(b"ab", b"c")).unwrap());
    renewal::verify(params(), &kim, of(b"ab", b"c"), &proof).unwrap();

    // The purpose alone must part them, so the user signs the very statement.
    let statement = byname_schemes::hash("byname/v1/renewal", &[b"ab", b"c"]);
    let users = byname::sign_compact(&key("kim"), &*statement, b"").unwrap();
    let options = VerifyOptions::at(time("2027-01-01"));
    for outcome in [
        renewal::verify(params(), &kim, of(b"a", b"bc"), &proof),
        renewal::verify(params(), &kim, of(b"ab", b"d"), &proof),
        renewal::verify(params(), &id("lee"), of(b"ab", b"c"), &proof),
        renewal::verify(OTHER.public_params(), &kim, of(b"ab", b"c"), &proof),
        renewal::verify(params(), &kim, of(b"ab", b"c"), &users),
        byname::verify_compact(params(), &kim, &*statement, &proof, options),
    ] {
        assert_fails(outcome, ErrorKind::BadSignature, "");
    }
    let decrypting = ACME.extract(&kim, KeyUse::Decrypt).unwrap();
    assert_fails(renewal::sign(&decrypting, of(b"", b"")), ErrorKind::WrongKeyUse, "sign");
}
