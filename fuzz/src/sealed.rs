//! Sealed messages. An input is a set's number and a binary message.

use byname::{Cipher, Epoch, SealedHeader, embedded};

use crate::{
    Outcome, Target,
    reference::text,
    stored::{CONTEXT, Set},
};

/// A header that parses encodes to the same bytes, and only a stored message opens.
pub const TARGET: Target = Target { name: "sealed", check, seeds };

fn stored_messages(set: &Set) -> [Vec<u8>; 3] {
    let armored = text::dearmor(set.file("armored.sealed"));
    [set.file("message.sealed").into(), set.file("cham.sealed").into(), armored]
}

fn seeds() -> Vec<Vec<u8>> {
    let of_set = |set: &Set| stored_messages(set).map(|it| [vec![set.number], it].concat());
    Set::EACH_ENCRYPTION.map(Set::get).map(of_set).concat()
}

fn check(input: &[u8]) -> Outcome {
    let (set, sealed) = Set::named_by(input, &Set::EACH_ENCRYPTION)?;
    let (key, mut output) = (set.bundle.key().unwrap(), vec![0; sealed.len()]);
    let opened = byname::open(&set.key, sealed, CONTEXT).ok();
    let len = embedded::open(key, sealed, CONTEXT, &mut output).ok();
    assert_eq!(len.map(|len| &output[..len]), opened.as_deref());
    assert!(output[len.unwrap_or(0)..].iter().all(|&byte| byte == 0), "plaintext was left behind");

    let is_stored = stored_messages(set).iter().any(|it| it == sealed);
    assert_eq!(opened.as_ref(), is_stored.then_some(&set.message));

    let header = SealedHeader::parse(sealed).ok()?;
    assert_eq!(encode(&header, sealed[2]), sealed[..12]);
    assert_eq!(header.could_be_for(key), {
        let stored = set.file("message.sealed");
        (sealed[2], &sealed[4..12]) == (stored[2], &stored[4..12])
    });
    Some(())
}

/// A header does not give out the code of its scheme.
fn encode(header: &SealedHeader, scheme_code: u8) -> Vec<u8> {
    let cipher = if header.cipher() == Cipher::ChaCha20Poly1305 { 1 } else { 2 };
    let (year, month, day) = header.epoch().map(Epoch::parts).unwrap_or_default();
    let ([high, low], [month, day]) = (year.to_be_bytes(), [month, day].map(|it| it.unwrap_or(0)));
    [[0xb6, 1, scheme_code, cipher], header.authority_hint(), [high, low, month, day]].concat()
}
