//! The preamble and the frame of a signed file. An input is a stored file's number and a payload, which is
//! encrypted under that file's header, as any of its recipients could do.

use std::sync::LazyLock;

use byname::{PublicParams, VerifyOptions};
use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};
use hkdf::Hkdf;
use sha2::Sha256;

use crate::{
    Outcome, Target, age_header,
    reference::age::Header,
    status::AUTHORITY,
    stored::{self, Set, now},
};

/// Nothing but the trailer can change, and the sender is proved only if the trailer is unchanged or zero.
pub const TARGET: Target = Target { name: "signed_file", check, seeds };

/// The nonce of a payload's first chunk, if that is also the last.
const ONLY_CHUNK: [u8; 12] = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1];

struct Example {
    /// The header and the payload's nonce.
    start: Vec<u8>,
    cipher: ChaCha20Poly1305,
    payload: Vec<u8>,
    trailer_len: usize,
    params: &'static PublicParams,
}

static EXAMPLES: LazyLock<[Example; 2]> = LazyLock::new(|| {
    let stamping = AUTHORITY.public_params();
    [
        load("unstamped.age", Set::get(0).key.public_params(), 0),
        load("stamped.age", stamping, 8 + stamping.signature_scheme().output_len),
    ]
});

fn load(name: &str, params: &'static PublicParams, trailer_len: usize) -> Example {
    let mut start = stored::read(&format!("signed-v1/{name}"));
    let file_key =
        age_header::read(&start, start.len()).unwrap().header().file_key(&Set::get(0).key);
    let header_len = Header::read(&start).unwrap().encode().len();
    let (mut payload, mut key) = (start.split_off(header_len + 16), [0; 32]);
    let hkdf = Hkdf::<Sha256>::new(Some(&start[header_len..]), file_key.unwrap().expose_secret());
    hkdf.expand(b"payload", &mut key).unwrap();
    let cipher = ChaCha20Poly1305::new(&key.into());
    let tag = payload.split_off(payload.len() - 16)[..].try_into().unwrap();
    cipher
        .decrypt_inout_detached(&ONLY_CHUNK.into(), &[], (&mut payload[..]).into(), &tag)
        .unwrap();
    Example { start, cipher, payload, trailer_len, params }
}

fn seeds() -> Vec<Vec<u8>> {
    (0..).zip(&*EXAMPLES).map(|(number, it)| [&[number], &it.payload[..]].concat()).collect()
}

fn check(input: &[u8]) -> Outcome {
    let (&number, payload) = input.split_first()?;
    let (example, set) = (EXAMPLES.get(usize::from(number))?, Set::get(0));
    let mut chunk = payload.to_vec();
    let tag =
        example.cipher.encrypt_inout_detached(&ONLY_CHUNK.into(), &[], (&mut chunk[..]).into());
    let file = [&example.start, &chunk, &tag.unwrap()[..]].concat();

    let (signed, stored_trailer) =
        example.payload.split_at(example.payload.len() - example.trailer_len);
    let trailer = payload.strip_prefix(signed).filter(|it| it.len() == example.trailer_len);
    let content = byname::decrypt_unverified(&set.key, &file).ok();
    assert_eq!(content.as_ref(), trailer.map(|_| &set.message));

    let (mut released, options) = (Vec::new(), VerifyOptions::at(now()));
    let sender = byname::decrypt_signed_stream(
        &set.key,
        example.params,
        None,
        &file[..],
        &mut released,
        options,
    );
    let holds = trailer.is_some_and(|it| it == stored_trailer || it.iter().all(|&byte| byte == 0));
    assert_eq!(
        (sender.is_ok(), &released[..]),
        (holds, if holds { &set.message[..] } else { &[] })
    );
    content.map(drop)
}
