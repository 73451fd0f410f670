//! Byname's schemes, with their keys loaded and with the system's randomness.

use byname::{Authority, Identity, KeyUse, OsRandom, PublicParams, SetupOptions, VerifyOptions};
use byname_schemes::{Binding, Context, DynSignature, Scheme, shamir::Shamir};

use crate::{
    SIGNER,
    subject::{Check, Row, Subject},
};

pub const CONTEXT: Context<'static> = Context {
    binding: Binding { scheme: "bench", authority: &[1; 32], identity: SIGNER.as_bytes() },
    purpose: b"compact-signature",
};

/// Compact signatures, through the public API.
pub fn scheme(name: &str) -> Subject {
    let info = byname::signature_schemes().find(|info| info.name == name).unwrap();
    let authority = Authority::generate(SetupOptions::new().signature(name).allow_weak(true));
    let (authority, signer) = (authority.unwrap(), Identity::parse(SIGNER).unwrap());
    let (params, key) = (authority.public_params(), authority.extract(&signer, KeyUse::Sign));

    let check = |params: PublicParams| -> Check<Vec<u8>> {
        let (signer, options) = (signer.clone(), VerifyOptions::at("2027-01-01".parse().unwrap()));
        Box::new(move |message, signature| {
            byname::verify_compact(&params, &signer, message, signature, options).unwrap();
        })
    };
    let mut checks = vec![check(params.clone())];
    if name.starts_with("vbnn-") || name.starts_with("tso-") {
        checks.push(check(params.prepared_for(&signer)));
    }
    let row = Row {
        name: name.into(),
        security_bits: Some(info.security_bits),
        signature_len: info.output_len,
        introduction_len: Some(SIGNER.len()),
        ..Row::default()
    };
    let key = key.unwrap();
    Subject::new(row, move |message| byname::sign_compact(&key, message, &[]).unwrap(), checks)
}

/// A size from the comparison that no authority can have.
pub fn unlisted_shamir(bits: usize) -> Subject {
    let scheme = Shamir::with_bits(bits);
    let (master, signature_len) = (scheme.setup(&mut OsRandom).unwrap(), scheme.sizes().output);
    let key = scheme.issuer(&master.secret, &master.public).unwrap()(&CONTEXT.binding);
    let signer = scheme.signer(&master.public, &key.unwrap()).unwrap();
    let verifier = scheme.verifier(&master.public).unwrap();

    let (name, introduction_len) = (format!("shamir-{bits}"), Some(SIGNER.len()));
    Subject::new(
        Row { name, signature_len, introduction_len, ..Row::default() },
        move |message| {
            let mut signature = vec![0; signature_len];
            signer(&CONTEXT, [&[], message], &mut OsRandom, &mut signature).unwrap();
            signature
        },
        vec![Box::new(move |message, signature: &Vec<u8>| {
            verifier.verify(&CONTEXT, message, signature).unwrap();
        })],
    )
}
