//! What an authority signs. An input is a binary status, stamped signature or `authority.pub`.

use std::sync::LazyLock;

use byname::{
    Authority, PublicParams, Signature, VerifyOptions,
    status::{Status, StatusRef},
};

use crate::{
    Outcome, Target,
    reference::{
        text::{self, SIGNATURE},
        wire::{self, Object},
    },
    stored::{CONTEXT, now, of_status_set},
};

/// Whatever parses has one encoding, and only a stored status, stamp or URL verifies.
pub const TARGET: Target = Target { name: "status", check, seeds };

const PUBLIC_PARAMS: u8 = 0xb1;
const STATUS: u8 = 0xba;
const STAMPED: u8 = 0xbb;

pub(crate) static AUTHORITY: LazyLock<Authority> =
    LazyLock::new(|| Authority::parse(of_status_set("authority.key")).unwrap());
pub(crate) static STORED_STATUS: LazyLock<Vec<u8>> =
    LazyLock::new(|| of_status_set("authority.status"));
static MESSAGE: LazyLock<Vec<u8>> = LazyLock::new(|| of_status_set("message"));
static SIGNATURES: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    ["stamped.sig", "stamped-embedded.sig", "stamped-too-late.sig"]
        .map(|name| text::dearmor(&of_status_set(name)))
});

fn seeds() -> Vec<Vec<u8>> {
    let extended = wire::with_unknown_extensions(&STORED_STATUS);
    [
        &[STORED_STATUS.clone(), extended, AUTHORITY.public_params().as_bytes().into()],
        &SIGNATURES[..],
    ]
    .concat()
}

fn check(input: &[u8]) -> Outcome {
    match *input.first()? {
        PUBLIC_PARAMS => check_server(input),
        STATUS => check_status(input),
        STAMPED => check_stamped(input),
        _ => None,
    }
}

fn check_server(bytes: &[u8]) -> Outcome {
    let (params, stored) = (PublicParams::from_bytes(bytes).ok()?, AUTHORITY.public_params());
    if params.server().is_some() {
        assert_eq!(
            (params.server(), params.fingerprint()),
            (stored.server(), stored.fingerprint())
        );
    }
    assert_eq!(
        PublicParams::from_bytes(params.without_server().as_bytes()).unwrap().server(),
        None
    );
    Some(())
}

fn check_status(bytes: &[u8]) -> Outcome {
    let (params, is_stored) = (AUTHORITY.public_params(), bytes == *STORED_STATUS);
    assert_eq!(StatusRef::verify(&params.to_ref(), bytes).is_ok(), is_stored);
    let status = Status::from_bytes(bytes).ok()?;
    assert_eq!(params.with_status(&status).is_ok(), is_stored);

    let (Object { fixed, fields: [entries, _] }, head) =
        (Object::of(bytes, STATUS, 57), status.head());
    let numbers =
        [head.issued_at.to_unix(), head.serial, head.expires_at.to_unix()].map(u64::to_be_bytes);
    assert_eq!(
        fixed,
        [&status.authority().as_bytes()[..], numbers.as_flattened(), &[head.is_retired.into()]]
            .concat()
    );
    assert_eq!(entries.len(), 24 * status.entry_count());
    Some(())
}

fn check_stamped(bytes: &[u8]) -> Outcome {
    let file = text::armor(SIGNATURE, bytes);
    let signature = Signature::parse(&file).ok()?;
    assert_eq!(signature.serialize(), file);
    let (Object { fixed, fields: [wrapped, value] }, stamp) =
        (Object::of(bytes, STAMPED, 8), signature.stamp().unwrap());
    assert_eq!((&stamp.time().to_unix().to_be_bytes()[..], stamp.signature()), (fixed, value));
    Object::<2>::of(wrapped, 0xb5, 41);

    let options = VerifyOptions::at(now()).context(CONTEXT);
    let verdict = byname::verify(AUTHORITY.public_params(), None, &MESSAGE, &signature, options);
    assert_eq!(verdict.is_ok(), SIGNATURES.iter().any(|stored| stored == bytes));
    Some(())
}
