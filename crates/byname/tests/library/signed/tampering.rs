//! Files that someone changed. A recipient knows the file key, so age's own checks do not stop one.

use base64ct::{Base64Unpadded, Encoding};
use byname::{ErrorKind::*, SignOptions, file::FileReader, status::Change};
use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};
use hkdf::Hkdf;
use hmac::{Hmac, Mac};
use proptest::prelude::*;
use sha2::Sha256;

use super::*;
use crate::{
    parser_properties::{edited, edits},
    streams::SEALED_CHUNK,
};

/// Where the preamble has the header's hash, the one-time key's field, and the signature's field.
const HASH_AT: usize = 86;
const KEY_AT: usize = HASH_AT + 32;
const SIGNATURE_AT: usize = KEY_AT + 4 + 32;
const MARK: &str = "-> byname\n\n";

/// A file as Lee can take it apart.
struct Parts {
    header: String,
    file_key: [u8; 16],
    payload: Vec<u8>,
}

impl Parts {
    fn of(file: &[u8]) -> Self {
        let (header, rest) = file.split_at(header_len(file));
        let file_key = FileReader::new(file).unwrap().header().file_key(&*LEE).unwrap();
        let (header, file_key) =
            (String::from_utf8(header.into()).unwrap(), *file_key.expose_secret());
        let mut parts = Self { header, file_key, payload: Vec::new() };
        let (nonce, sealed) = rest.split_at(16);
        let cipher = ChaCha20Poly1305::new(&parts.key(nonce, "payload").into());
        for (nonce, chunk) in with_nonces(sealed, SEALED_CHUNK) {
            let (chunk, tag) = chunk.split_last_chunk::<16>().unwrap();
            let mut chunk = chunk.to_vec();
            cipher
                .decrypt_inout_detached(&nonce.into(), &[], (&mut chunk[..]).into(), tag.into())
                .unwrap();
            parts.payload.extend(chunk);
        }
        parts
    }

    fn key(&self, salt: &[u8], label: &str) -> [u8; 32] {
        let mut key = [0; 32];
        Hkdf::<Sha256>::new(Some(salt), &self.file_key).expand(label.as_bytes(), &mut key).unwrap();
        key
    }

    /// A sound age file with this header and another payload.
    fn with(&self, payload: &[u8]) -> Vec<u8> {
        let mut file = [self.header.as_bytes(), &[7; 16]].concat();
        let cipher = ChaCha20Poly1305::new(&self.key(&[7; 16], "payload").into());
        for (nonce, chunk) in with_nonces(payload, CHUNK) {
            let mut chunk = chunk.to_vec();
            let tag = cipher.encrypt_inout_detached(&nonce.into(), &[], (&mut chunk[..]).into());
            file.extend(chunk);
            file.extend(tag.unwrap());
        }
        file
    }

    fn changed(&self, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
        let mut payload = self.payload.clone();
        change(&mut payload);
        self.with(&payload)
    }

    /// Edits the header, and gives it a MAC that holds.
    fn replace_in_header(&mut self, old: &str, new: &str) {
        let text = self.header[..self.header.len() - 45].replace(old, new);
        let mac = Hmac::<Sha256>::new_from_slice(&self.key(&[], "header")).unwrap();
        let mac = Base64Unpadded::encode_string(&mac.chain_update(&text).finalize().into_bytes());
        self.header = format!("{text} {mac}\n");
    }
}

fn with_nonces(bytes: &[u8], chunk_len: usize) -> impl Iterator<Item = ([u8; 12], &[u8])> {
    bytes.chunks(chunk_len).enumerate().map(move |(index, chunk)| {
        let is_last = (index + 1) * chunk_len >= bytes.len();
        let number = (index as u128) << 8 | u128::from(is_last);
        (number.to_be_bytes()[4..].try_into().unwrap(), chunk)
    })
}

fn field(bytes: &[u8]) -> Vec<u8> {
    [&u32::try_from(bytes.len()).unwrap().to_be_bytes(), bytes].concat()
}

#[test]
fn segments_cannot_be_cut_reordered_repeated_or_taken_from_another_file() {
    for stamps in [UNSTAMPED, STAMPED] {
        let layout = Layout::of(stamps);
        let content = data(layout.content_of(4));
        let [own, other] = [(); 2].map(|()| Parts::of(&signed(&content, stamps)));
        let frames: Vec<_> = own.payload.chunks(FRAME).chain(other.payload.chunks(FRAME)).collect();
        lee().accepts(&own.with(&own.payload), &content);
        for (order, sound) in [
            (&[0][..], 0),
            (&[0, 1, 2], 2),
            (&[0, 1, 3], 2),
            (&[0, 2, 1, 3], 1),
            (&[0, 0, 1, 2, 3], 1),
            (&[0, 1, 2, 3, 3], 3),
            (&[0, 5, 2, 3], 1),
            (&[0, 1, 2, 7], 3),
        ] {
            let file = own.with(&order.iter().map(|&it| frames[it]).collect::<Vec<_>>().concat());
            let (proved, cause) =
                (&content[..layout.content_of(sound)], format!("segment {}", sound + 1));
            lee().refuses(&file, proved, BadSignature, &cause);
            assert_fails(byname::decrypt_unverified(&*LEE, &file), BadSignature, &cause);
        }
        lee().refuses(&own.with(&own.payload[FRAME..]), b"", Unsupported, "preamble");
        for len in [1, 63, 64, layout.footer, CHUNK, FRAME - 1] {
            let file = own.with(&own.payload[..FRAME + len]);
            lee().refuses(&file, &content[..layout.content_of(1)], BadSignature, "segment 2");
        }
    }
}

#[test]
fn damage_without_the_file_key_releases_only_whole_segments() {
    let (layout, content) = (Layout::of(UNSTAMPED), data(2 * FRAME));
    let file = signed(&content, UNSTAMPED);
    for (chunk, sound) in [(0, 0), (1, 0), (15, 0), (17, 1), (32, 2)] {
        let (place, mut changed) = (header_len(&file) + 16 + chunk * SEALED_CHUNK, file.clone());
        changed[place] ^= 1;
        for damaged in [&changed, &file[..place + 9]] {
            lee().refuses(
                damaged,
                &content[..layout.content_of(sound)],
                DecryptionFailed,
                "changed",
            );
        }
    }
    let first_frame = &file[..header_len(&file) + 16 + 16 * SEALED_CHUNK];
    lee().refuses(first_frame, b"", DecryptionFailed, "cut short");
}

#[test]
fn a_recipient_cannot_change_the_content_or_a_footer() {
    let (layout, content) = (Layout::of(STAMPED), data(2 * FRAME));
    let parts = Parts::of(&signed(&content, STAMPED));
    let in_frame = [layout.preamble, FRAME - layout.footer - 1, FRAME - layout.footer, FRAME - 1];
    let end = parts.payload.len();
    for place in
        in_frame.into_iter().flat_map(|it| [it, FRAME + it]).chain([2 * FRAME, end - TRAILER - 1])
    {
        let proved = &content[..layout.content_of(place / FRAME)];
        lee().refuses(&parts.changed(|it| it[place] ^= 1), proved, BadSignature, "segment");
    }
}

#[test]
fn a_recipient_cannot_pass_the_file_on() {
    let mut parts = Parts::of(&signed(b"I accept", UNSTAMPED));
    let (pats_key, to_both) = (key("pat"), [to("lee"), to("pat")]);
    let pat = Reader(&pats_key, params(), now());
    let for_pat = Parts::of(&byname::encrypt_signed(&to_both, &LEE, time(DAY), b"").unwrap());
    pat.refuses(&for_pat.with(&parts.payload), b"", BadSignature, "other recipients");

    parts.payload[HASH_AT..KEY_AT].copy_from_slice(&for_pat.payload[HASH_AT..KEY_AT]);
    let patched = for_pat.with(&parts.payload);
    pat.refuses(&patched, b"", BadSignature, "is not valid");
    assert_fails(byname::decrypt_unverified(&pats_key, &patched), BadSignature, "segment 1");
}

#[test]
fn a_stripped_signature_is_missed() {
    let mut parts = Parts::of(&signed(b"hi", UNSTAMPED));
    lee().refuses(&parts.with(b"hi"), b"", Unsupported, "preamble");
    let marked = parts.header.clone();
    parts.header = marked.replace(MARK, "");
    lee().refuses(&parts.with(b"hi"), b"", HeaderChanged, "MAC");
    parts.replace_in_header(MARK, "");
    for payload in [b"hi", &parts.payload[..]] {
        lee().refuses(&parts.with(payload), b"", Unsigned, "not signed");
    }
    assert_eq!(byname::decrypt(&*LEE, &parts.with(b"hi")).unwrap(), b"hi");
}

/// Release 1 treats a mark in any place as this release treats one in the wrong place.
#[test]
fn the_mark_is_a_malformed_stanza_unless_it_is_last_and_bare() {
    let file = signed(b"hi", UNSTAMPED);
    assert!(Parts::of(&file).header.contains(&format!("\n{MARK}--- ")));
    for marks in ["-> byname\n\n-> byname\n\n", "-> byname\n\n-> other\n\n", "-> byname\nAAAA\n"] {
        let mut parts = Parts::of(&file);
        parts.replace_in_header(MARK, marks);
        lee().refuses(&parts.with(&parts.payload), b"", InvalidHeader, "malformed");
    }
}

#[test]
fn the_trailer_dates_the_content() {
    let (layout, content) = (Layout::of(STAMPED), data(FRAME));
    let (first_segment, parts) =
        (&content[..layout.content_of(1)], Parts::of(&signed(&content, STAMPED)));
    let revoked = following(&[Change::revocation("kim", time("2026-03-01"))]);
    let after_revocation = Reader(&LEE, &revoked, now());
    let after_expiry = Reader(&LEE, params(), VerifyOptions::at(time("9999-01-01")));
    let trailer_at = parts.payload.len() - TRAILER;

    let removed = parts.changed(|it| it[trailer_at..].fill(0));
    for (reader, kind) in [(&after_revocation, Revoked), (&after_expiry, Expired)] {
        reader.accepts(&parts.with(&parts.payload), &content);
        reader.refuses(&signed(&content, UNSTAMPED), b"", kind, "");
        for unstamped in [&removed, &signed(&content, &[DAY])] {
            lee().accepts(unstamped, &content);
            reader.refuses(unstamped, first_segment, kind, "");
        }
    }
    let late = signed(&content, &[DAY, "2026-03-01"]);
    after_revocation.refuses(&late, first_segment, Revoked, "2026-03-01");
    after_revocation.refuses(&signed(&content, &["2026-03-01", DAY]), b"", Revoked, "2026-03-01");

    // The stamps of another file and of the preamble, another time, and a time out of range.
    let (other, own) = (Parts::of(&signed(&content, STAMPED)).payload, &parts.payload);
    let (time, value) = own[trailer_at..].split_at(8);
    let of_preamble = &own[layout.preamble - 97..layout.preamble - 1];
    for trailer in [
        [time, &other[trailer_at + 8..]],
        [time, of_preamble],
        [&[0; 8], value],
        [&[0xff; 8], value],
    ] {
        let file = parts.changed(|it| it[trailer_at..].copy_from_slice(&trailer.concat()));
        lee().refuses(&file, first_segment, BadSignature, "stamp");
        assert!(byname::decrypt_unverified(&*LEE, &file).unwrap() == content);
    }
    lee().refuses(&parts.with(&own[..trailer_at]), first_segment, BadSignature, "segment 2");
}

#[test]
fn the_preamble_keeps_its_stamp() {
    let (layout, parts) = (Layout::of(STAMPED), Parts::of(&signed(b"hi", STAMPED)));
    let (preamble, rest) = parts.payload.split_at(layout.preamble);
    let unwrapped = &preamble[SIGNATURE_AT + 4 + 10..layout.preamble - 101];
    for rest in [rest, &rest[..rest.len() - TRAILER]] {
        let file = parts.with(&[&preamble[..SIGNATURE_AT], unwrapped, rest].concat());
        lee().refuses(&file, b"", BadSignature, "segment 1");
    }
}

#[test]
fn no_other_signature_serves_in_a_preamble() {
    let (layout, parts) = (Layout::of(UNSTAMPED), Parts::of(&signed(b"hi", UNSTAMPED)));
    let message = &parts.payload[HASH_AT..SIGNATURE_AT];
    let detached = byname::sign(&KIM, message, SignOptions::at(time(DAY))).unwrap();
    rearmor(&detached.serialize(), |object| {
        let with = |object: &[u8]| {
            parts.changed(|it| drop(it.splice(SIGNATURE_AT..layout.preamble, field(object))))
        };
        lee().refuses(&with(object), b"", BadSignature, "is not valid");
        let embedded = [&object[..object.len() - 1], b"\x01\x80\x01\0\0\0\0"].concat();
        lee().refuses(&with(&embedded), b"", Malformed, "holds a message");
    });
    let longer_key = parts.changed(|it| drop(it.splice(KEY_AT..SIGNATURE_AT, field(&[1; 1345]))));
    lee().refuses(&longer_key, b"", Unsupported, "newer Byname");
}

#[test]
fn reencryption_keeps_only_signed_content_and_drops_the_signature() {
    let content = data(FRAME + 9);
    let parts = Parts::of(&signed(&content, STAMPED));
    let for_pat = |old: Vec<u8>| {
        let (reader, mut new) = (FileReader::new(&old[..]).unwrap(), Vec::new());
        let file_key = reader.header().file_key(&*LEE).unwrap();
        let outcome = reader.reencrypt(&file_key, &[to("pat")], &mut new, EncryptOptions::new());
        (outcome, byname::decrypt(&key("pat"), &new).ok())
    };
    let (outcome, kept) = for_pat(parts.with(&parts.payload));
    assert!(outcome.is_ok() && kept == Some(content));
    let (outcome, kept) = for_pat(parts.changed(|it| it[FRAME] ^= 1));
    assert_fails(outcome, BadSignature, "segment 2");
    assert!(kept.is_none());
}

static SHORT: LazyLock<[Parts; 2]> =
    LazyLock::new(|| [UNSTAMPED, STAMPED].map(|it| Parts::of(&signed(b"hi", it))));
static LONG: LazyLock<Parts> = LazyLock::new(|| Parts::of(&signed(&data(FRAME), STAMPED)));

proptest! {
    #![proptest_config(seeded_cases(300))]

    #[test]
    fn a_changed_preamble_or_frame_releases_nothing(edits in edits()) {
        for parts in &*SHORT {
            let payload = edited(&parts.payload, &edits);
            let (outcome, released) = lee().in_pieces(&parts.with(&payload), 99);
            prop_assert_eq!(outcome.is_ok(), payload == parts.payload);
            prop_assert_eq!(released.is_empty(), outcome.is_err());
        }
    }
}

proptest! {
    #![proptest_config(seeded_cases(30))]

    #[test]
    fn a_change_between_two_frames_releases_only_content(edits in edits(), piece_len in 1..2 * FRAME) {
        let (start, rest) = LONG.payload.split_at(FRAME - 500);
        let changed = edited(rest, &edits);
        let (outcome, released) = lee().in_pieces(&LONG.with(&[start, &changed].concat()), piece_len);
        prop_assert_eq!(outcome.is_ok(), changed == rest);
        prop_assert!(released == data(released.len()));
        prop_assert_eq!(released.is_empty(), changed[..500] != rest[..500]);
    }
}
