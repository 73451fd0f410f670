//! Files as their sender wrote them.

use std::io::{self, Read, Write};

use byname::{
    ErrorKind::{self, *},
    KeyUse, SetupOptions,
    file::FileReader,
};

use super::*;
use crate::streams::{Faulty, decrypt_as_stream, decrypt_in_pieces};

#[test]
fn every_writer_agrees_with_every_reader_around_each_boundary() {
    for stamps in [UNSTAMPED, STAMPED] {
        let layout = Layout::of(stamps);
        let (chunk, segment) = (CHUNK - layout.preamble, layout.content_of(1));
        // The chunk ends with the footer, with its signature, within that, and before it.
        let straddling = [layout.footer, 64, 32, 0].map(|before| chunk - before);
        let ends = [1, segment, segment + CHUNK - 32, layout.content_of(2)];
        for len in straddling.into_iter().chain(ends).flat_map(|len| [len - 1, len, len + 1]) {
            let (content, armor) = (data(len), len % 3 == 0);
            // The first part goes through `update`, and the rest through `stream`.
            for first_len in [0, len / 2, len] {
                let (mut encryptor, mut file) = (start(stamps, armor), Vec::new());
                let expected = encryptor.remaining_len(len as u64);
                let (first, rest) = content.split_at(first_len);
                first.chunks(50_000).for_each(|piece| encryptor.update(piece, &mut file));
                let remaining = encryptor.remaining_len(rest.len() as u64);
                assert_eq!(remaining.map(|it| it + file.len() as u64), expected);
                let last = match rest {
                    [] if len > 0 => encryptor.end(),
                    _ => encryptor.stream(Trickle(rest, 0), &mut file).unwrap(),
                };
                let file = finish(last, stamps, file);
                assert_eq!(expected, (!armor).then_some(file.len() as u64));
                assert_eq!(file.starts_with(b"-----BEGIN"), armor);
                lee().accepts(&file, &content);
            }
        }
    }
    assert_eq!(start(STAMPED, false).remaining_len(u64::MAX), None);
}

#[test]
fn pieces_may_have_any_size_and_a_stream_may_follow_them() {
    let content = data(2 * FRAME + 5);
    let file = signed(&content, STAMPED);
    for piece_len in [1, CHUNK, CHUNK + 16, FRAME + 256, file.len()] {
        let (outcome, released) = lee().in_pieces(&file, piece_len);
        assert!(outcome.is_ok() && released == content, "{piece_len}");
    }
    let first_frame_end = header_len(&file) + 16 + FRAME + 256;
    for len in [2 * CHUNK, first_frame_end, first_frame_end + 1, file.len()] {
        let (first, rest) = file.split_at(len);
        let (mut pieces, mut released) = (first.chunks(999), Vec::new());
        let locked = read_header(&mut pieces).unwrap();
        let file_key = locked.header().file_key(&*LEE).unwrap();
        let mut decryptor = locked.unlock_signed(&file_key).unwrap().skip_verification();
        pieces.for_each(|piece| decryptor.update(piece, &mut released).unwrap());
        let last = decryptor.stream(rest, &mut released).unwrap();
        released.extend_from_slice(&last.verify(params(), None, now()).unwrap());
        assert!(released == content, "{len}");
    }
}

usual_and_slow!(any_scheme_signs_for_a_hidden_recipient_of_another_authority);
fn any_scheme_signs_for_a_hidden_recipient_of_another_authority(all: bool) {
    let weak = || SetupOptions::new().allow_weak(true);
    let generate = |options| Authority::generate_with_rng(options, &mut Seeded::new(1)).unwrap();
    for scheme in byname::signature_schemes().filter(|it| all || !is_slow(it)) {
        let authority = generate(weak().signature(scheme.name));
        let kim = authority.extract(&id("kim"), KeyUse::Sign).unwrap();
        let header = SignedHeader::new(&[to("lee").hidden(true)], &kim, time(DAY)).unwrap();
        let first = stamp(&authority, header.stamp_request(), DAY);
        let (encryptor, mut file) = (header.start(Some(&first), EncryptOptions::new()), Vec::new());
        let last = encryptor.unwrap().stream(&b"hi"[..], &mut file).unwrap();
        let second = stamp(&authority, last.stamp_request().unwrap(), DAY);
        last.finish(Some(&second), &mut file).unwrap();
        Reader(&LEE, authority.public_params(), now()).accepts(&file, b"hi");
        Reader(&LEE, OTHER.public_params(), now()).refuses(&file, b"", WrongAuthority, "authority");
    }
    for scheme in byname::encryption_schemes().filter(|it| all || !is_slow(it)) {
        let key =
            generate(weak().encryption(scheme.name)).extract(&id("lee"), KeyUse::Decrypt).unwrap();
        let to_lee = Recipient::new(key.public_params(), key.identity()).unwrap().hidden(true);
        let file = byname::encrypt_signed(&[to_lee], &KIM, time(DAY), b"hi").unwrap();
        Reader(&key, params(), now()).accepts(&file, b"hi");
    }
}

#[test]
fn the_mark_is_not_one_of_the_1024_recipients() {
    let mut recipients = vec![Recipient::parse(X25519_RECIPIENT).unwrap(); 1023];
    recipients.push(to("lee"));
    let file = byname::encrypt_signed(&recipients, &KIM, time(DAY), b"hi").unwrap();
    assert_eq!(FileReader::new(&file[..]).unwrap().header().recipients().len(), 1024);
    lee().accepts(&file, b"hi");
    recipients.push(to("pat"));
    assert_fails(byname::encrypt_signed(&recipients, &KIM, time(DAY), b""), TooLarge, "1024");
}

#[test]
fn a_reader_gets_nothing_without_the_expected_sender() {
    let (file, keys) = (signed(b"hi", UNSTAMPED), (&*LEE).into());
    for (outcome, released) in [decrypt_in_pieces(keys, &file, 99), decrypt_as_stream(keys, &file)]
    {
        assert_fails(outcome, SignedFile, "is signed");
        assert_eq!(released, b"");
    }
    let from_pat = byname::encrypt_signed(&[to("lee")], &key("pat"), time(DAY), &data(2 * FRAME));
    lee().refuses(&from_pat.unwrap(), b"", WrongSigner, "pat");
}

#[test]
fn a_wrong_stamp_is_not_written() {
    let (header, options) = (|| header_for(&[to("lee")]), EncryptOptions::new());
    let foreign = stamp(&ACME, header().stamp_request(), DAY);
    assert_fails(header().start(Some(&foreign), options), BadSignature, "stamp");
    for (authority, at, kind) in [(&*OTHER, DAY, BadSignature), (&*ACME, "9001-01-01", Expired)] {
        let (header, last, mut file) = (header(), start(STAMPED, false).end(), Vec::new());
        let [first, second] = [header.stamp_request(), last.stamp_request().unwrap()]
            .map(|it| stamp(authority, it, at));
        assert_fails(header.start(Some(&first), options), kind, "stamp");
        assert_fails(last.finish(Some(&second), &mut file), kind, "stamp");
        assert_eq!(file, b"");
    }
    let last = start(UNSTAMPED, false).end();
    assert!(last.stamp_request().is_none());
    assert_fails(last.finish(Some(&foreign), &mut Vec::new()), WrongObject, "no first stamp");
}

#[test]
fn a_failing_stream_is_reported() {
    fn encrypt(input: impl Read + Send, output: impl Write + Send) -> byname::Result<()> {
        byname::encrypt_signed_stream(
            &[to("lee")],
            &KIM,
            time(DAY),
            input,
            output,
            EncryptOptions::new(),
        )
    }
    fn decrypt(input: impl Read + Send, output: impl Write + Send) -> byname::Result<()> {
        byname::decrypt_signed_stream(&*LEE, params(), None, input, output, now()).map(drop)
    }
    let content = data(3 * FRAME + 99);
    let file = signed(&content, UNSTAMPED);
    for after in [0, CHUNK, FRAME, 2 * FRAME + 1, content.len() - 1] {
        let faulty = |after| Faulty(after, || io::Error::other("the disk is gone"));
        for (outcome, kind) in [
            (encrypt(faulty(after), io::sink()), ErrorKind::Read),
            (encrypt(&content[..], faulty(after)), ErrorKind::Write),
            (decrypt(file[..after].chain(faulty(0)), io::sink()), ErrorKind::Read),
            (decrypt(&file[..], faulty(after)), ErrorKind::Write),
        ] {
            assert_fails(outcome, kind, "");
        }
    }
}
