//! `hybrid` beside the bare ML-DSA-44 of the same library.

use byname::{Authority, KeyUse, SetupOptions, VerifyOptions};
use byname_bench::{Target::AtMost, judge, mean_of, show, show_each, side_by_side};
use byname_schemes::ml_dsa::{self, SigningKey, VerifyingKey};

pub fn compare() {
    let authority = Authority::generate(SetupOptions::new().signature("hybrid")).unwrap();
    let key = authority.extract(&crate::SIGNER.parse().unwrap(), KeyUse::Sign).unwrap();
    let (params, signer, message) = (key.public_params(), key.identity(), [7; 32]);
    let (prepared, signature) =
        (params.prepared_for(signer), byname::sign_compact(&key, &message, b"").unwrap());
    let options = VerifyOptions::at("2027-03-01".parse().unwrap());
    let verify =
        |params| byname::verify_compact(params, signer, &message, &signature, options).unwrap();

    let bare = SigningKey::from_seed(&[1; 32]);
    let (public, value) = (bare.public(), bare.sign(&message, &[2; 32]));
    let loaded = VerifyingKey::decode(&public);
    // Signing repeats until a candidate passes, so its time is a mean over many coins.
    let times @ [sign, bare_sign, verify, bare_verify, known, bare_known] = side_by_side(
        21,
        [
            &mut mean_of(500, || byname::sign_compact(&key, &message, b"").unwrap()),
            &mut mean_of(500, || bare.sign(&message, &rand::random())),
            &mut mean_of(200, || verify(params)),
            &mut mean_of(200, || ml_dsa::verify(&public, &message, &value).unwrap()),
            &mut mean_of(200, || verify(&prepared)),
            &mut mean_of(200, || loaded.verify(&message, &value).unwrap()),
        ],
    );
    println!("\nhybrid, in the time of ML-DSA-44");
    show_each(
        [
            "sign",
            "  bare",
            "verify",
            "  bare, from the key's bytes",
            "verify for a prepared signer",
            "  bare, with an expanded key",
        ],
        times,
    );
    judge("sign", sign / bare_sign, AtMost(1.3));
    judge("verify", verify / bare_verify, AtMost(2.6));
    show("  beside an expanded key", verify / bare_known, "");
    judge("verify for a prepared signer", known / bare_known, AtMost(1.5));
}
