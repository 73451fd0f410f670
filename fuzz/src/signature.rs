//! Signatures of every form. An input is a set's number, the form's number and the signature's bytes.

use byname::{Signature, VerifyOptions, embedded};

use crate::{
    Outcome, Target,
    reference::{
        text::{self, SIGNATURE},
        wire::{self, Object},
    },
    stored::{CONTEXT, Set, now},
};

/// A signature that parses encodes to the same bytes, and only a stored one verifies.
pub const TARGET: Target = Target { name: "signature", check, seeds };

/// Detached, or holding its message. Its armor is left out.
const NAMED: u8 = 0;
const COMPACT: u8 = 1;
const COMPACT_EMBEDDED: u8 = 2;

fn seeds() -> Vec<Vec<u8>> {
    let files = [
        (NAMED, "detached.sig"),
        (NAMED, "embedded.sig"),
        (COMPACT, "compact.sig"),
        (COMPACT_EMBEDDED, "compact-embedded.sig"),
    ];
    let of_set = |set: &'static Set| {
        files.into_iter().filter_map(move |(form, name)| {
            let file = set.find(name)?;
            let bytes = if form == NAMED { text::dearmor(file) } else { file.into() };
            Some([vec![set.number, form], bytes].concat())
        })
    };
    let extended = wire::with_unknown_extensions(&text::dearmor(Set::get(0).file("detached.sig")));
    let stored = Set::EACH_SIGNATURE.map(Set::get).into_iter().flat_map(of_set);
    stored.chain([[vec![0, NAMED], extended].concat()]).collect()
}

fn check(input: &[u8]) -> Outcome {
    let (set, rest) = Set::named_by(input, &Set::EACH_SIGNATURE)?;
    let options = VerifyOptions::at(now()).context(CONTEXT);
    match rest.split_first()? {
        (&NAMED, bytes) => check_named(set, bytes, options),
        (&COMPACT, bytes) => check_compact(set, bytes, options),
        (&COMPACT_EMBEDDED, bytes) => check_compact_embedded(set, bytes, options),
        _ => None,
    }
}

fn check_named(set: &Set, bytes: &[u8], options: VerifyOptions<'_>) -> Outcome {
    let file = text::armor(SIGNATURE, bytes);
    let signature = Signature::parse(&file).ok()?;
    assert_eq!(signature.serialize(), file);
    let Object { fixed, fields: [signer, _] } = Object::of(bytes, 0xb5, 41);
    assert_eq!(signature.authority().as_bytes(), &fixed[1..33]);
    assert_eq!(signature.claimed_time().to_unix().to_be_bytes(), fixed[33..]);
    assert_eq!(signature.claimed_signer().as_str().as_bytes(), signer);

    let (params, is) = (set.key.public_params(), |name| set.find(name) == Some(file.as_bytes()));
    let verifies = byname::verify(params, None, &set.message, &signature, options).is_ok();
    assert_eq!(verifies, is("detached.sig") || is("embedded.sig"));
    let recovered = byname::recover(params, None, &signature, options).ok().map(|it| it.message);
    assert_eq!(recovered.as_ref(), is("embedded.sig").then_some(&set.message));
    Some(())
}

fn check_compact(set: &Set, bytes: &[u8], options: VerifyOptions<'_>) -> Outcome {
    let (params, kim, message) = (set.key.public_params(), set.key.identity(), &set.message);
    let verdicts = [
        byname::verify_compact(params, kim, message, bytes, options),
        embedded::verify_compact(set.bundle.public_params(), kim.to_ref(), message, bytes, options),
    ];
    let is_stored = bytes == set.file("compact.sig");
    assert_eq!(verdicts.map(|verdict| verdict.is_ok()), [is_stored; 2]);
    is_stored.then_some(())
}

fn check_compact_embedded(set: &Set, bytes: &[u8], options: VerifyOptions<'_>) -> Outcome {
    let (kim, mut output) = (set.key.identity(), vec![0; bytes.len()]);
    let expected = (set.find("compact-embedded.sig") == Some(bytes)).then_some(&set.message[..]);
    let message = byname::recover_compact(set.key.public_params(), kim, bytes, options);
    assert_eq!(message.ok().as_deref(), expected);
    let params = set.bundle.public_params();
    let len = embedded::recover_compact(params, kim.to_ref(), bytes, options, &mut output);
    assert_eq!(len.ok().map(|len| &output[..len]), expected);
    expected.map(drop)
}
