//! Signed and encrypted files. Kim sends them to Lee.

mod round_trips;
mod tampering;

use std::sync::LazyLock;

use byname::{
    Authority, EncryptOptions, IdentityKey, OsRandom, PublicParams, Recipient, Stamp, StampRequest,
    VerifyOptions,
    file::{LastSegment, SignedEncryptor, SignedHeader},
};

use crate::{
    fixture::*,
    streams::{CHUNK, Decrypted, Trickle, read_header},
};

const FRAME: usize = 16 * CHUNK;
const TRAILER: usize = 8 + 96;
const DAY: &str = "2026-01-02";

static KIM: LazyLock<IdentityKey> = LazyLock::new(|| key(r#"{"id":"kim","until":"9000-01-01"}"#));
static LEE: LazyLock<IdentityKey> = LazyLock::new(|| key("lee"));

/// The times of a file's stamps: none, the preamble's alone, or both.
type Stamps = &'static [&'static str];
const UNSTAMPED: Stamps = &[];
const STAMPED: Stamps = &[DAY, DAY];

fn now() -> VerifyOptions<'static> {
    VerifyOptions::at(time("2027-01-01"))
}

fn stamp(authority: &Authority, request: &StampRequest, at: &str) -> Stamp {
    authority.stamp(request.hash(), time(at), &mut OsRandom).unwrap()
}

fn header_for(recipients: &[Recipient]) -> SignedHeader {
    SignedHeader::new(recipients, &KIM, time(DAY)).unwrap()
}

fn start(stamps: Stamps, armor: bool) -> SignedEncryptor {
    let header = header_for(&[to("lee")]);
    let stamp = stamps.first().map(|at| stamp(&ACME, header.stamp_request(), at));
    header.start(stamp.as_ref(), EncryptOptions::new().armor(armor)).unwrap()
}

fn finish(last: LastSegment, stamps: Stamps, mut file: Vec<u8>) -> Vec<u8> {
    let stamp = stamps.get(1).map(|at| stamp(&ACME, last.stamp_request().unwrap(), at));
    last.finish(stamp.as_ref(), &mut file).unwrap();
    file
}

fn signed(content: &[u8], stamps: Stamps) -> Vec<u8> {
    let (mut encryptor, mut file) = (start(stamps, false), Vec::new());
    encryptor.update(content, &mut file);
    finish(encryptor.end(), stamps, file)
}

fn header_len(file: &[u8]) -> usize {
    file.windows(5).position(|it| it == b"\n--- ").unwrap() + 5 + 44
}

/// The lengths in the files that [`signed`] makes.
struct Layout {
    preamble: usize,
    footer: usize,
}

impl Layout {
    fn of(stamps: Stamps) -> Self {
        let (empty, footer) = (signed(b"", stamps), 64 + stamps.first().map_or(0, |_| TRAILER));
        Self { preamble: empty.len() - header_len(&empty) - 16 - footer - 16, footer }
    }

    /// How much content so many full segments hold.
    fn content_of(&self, segments: usize) -> usize {
        (segments * (FRAME - self.footer)).saturating_sub(self.preamble)
    }
}

/// A recipient's key, and what the sender is checked against.
struct Reader<'a>(&'a IdentityKey, &'a PublicParams, VerifyOptions<'a>);

fn lee() -> Reader<'static> {
    Reader(&LEE, params(), now())
}

impl Reader<'_> {
    fn in_pieces(&self, file: &[u8], piece_len: usize) -> Decrypted {
        let (&Self(key, params, options), kim, mut content) = (self, id("kim"), Vec::new());
        let mut decrypt = || {
            let mut pieces = file.chunks(piece_len);
            let locked = read_header(&mut pieces)?;
            let file_key = locked.header().file_key(key)?;
            let mut decryptor =
                locked.unlock_signed(&file_key)?.verify(params, Some(&kim), options)?;
            for piece in pieces {
                if let Err(error) = decryptor.update(piece, &mut content) {
                    assert!(decryptor.finish(&mut content).is_err(), "a failure is final");
                    return Err(error);
                }
            }
            let last = decryptor.finish(&mut content)?.verify(params, Some(&kim), options)?;
            content.extend_from_slice(&last);
            Ok(())
        };
        (decrypt(), content)
    }

    fn both_ways(&self, file: &[u8]) -> [Decrypted; 2] {
        let (&Self(key, params, options), kim, mut content) = (self, id("kim"), Vec::new());
        let input = Trickle(file, 0);
        let sender =
            byname::decrypt_signed_stream(key, params, Some(&kim), input, &mut content, options);
        [self.in_pieces(file, 7777), (sender.map(|it| assert!(it.matches(&kim))), content)]
    }

    #[track_caller]
    fn accepts(&self, file: &[u8], content: &[u8]) {
        for (outcome, released) in self.both_ways(file) {
            outcome.unwrap();
            assert!(released == content, "{} bytes for {}", released.len(), content.len());
        }
    }

    /// Only `proved` is released before the failure.
    #[track_caller]
    fn refuses(&self, file: &[u8], proved: &[u8], kind: byname::ErrorKind, cause: &str) {
        for (outcome, released) in self.both_ways(file) {
            assert_fails(outcome, kind, cause);
            assert!(released == proved, "{} bytes for {}", released.len(), proved.len());
        }
    }
}
