//! The payload: in memory, piece by piece, and on several cores.

use std::{
    error::Error as _,
    io::{self, Read, Write},
    panic,
    slice::Chunks,
};

use byname::{
    EncryptOptions,
    ErrorKind::{self, DecryptionFailed, InvalidArmor},
    Keys,
    file::{Encryptor, HeaderProgress, HeaderReader, LockedFile},
};

use crate::fixture::*;

pub const CHUNK: usize = 65_536;
pub const SEALED_CHUNK: usize = CHUNK + 16;

/// Gives a few bytes at a time, and is interrupted in between.
pub struct Trickle<'a>(pub &'a [u8], pub usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1 += 1;
        let len = buffer.len().min(self.1 % 1000);
        if len == 0 {
            Err(io::ErrorKind::Interrupted.into())
        } else {
            self.0.read(&mut buffer[..len])
        }
    }
}

/// The outcome of decrypting, and the plaintext that was given out on the way.
pub type Decrypted = (byname::Result<()>, Vec<u8>);

pub fn read_header(pieces: &mut Chunks<'_, u8>) -> byname::Result<LockedFile> {
    let mut reader = HeaderReader::new();
    for piece in pieces {
        match reader.update(piece)? {
            HeaderProgress::NeedsMore(next) => reader = next,
            HeaderProgress::Done(locked) => return Ok(locked),
        }
    }
    reader.finish()
}

pub fn decrypt_in_pieces(keys: Keys<'_>, file: &[u8], piece_len: usize) -> Decrypted {
    let mut plaintext = Vec::new();
    let mut decrypt = || {
        let mut pieces = file.chunks(piece_len);
        let locked = read_header(&mut pieces)?;
        let file_key = locked.header().file_key(keys)?;
        let mut decryptor = locked.unlock(&file_key)?;
        for piece in pieces {
            if let Err(error) = decryptor.update(piece, &mut plaintext) {
                assert!(decryptor.finish(&mut plaintext).is_err(), "a failure is final");
                return Err(error);
            }
        }
        decryptor.finish(&mut plaintext)
    };
    (decrypt(), plaintext)
}

pub fn decrypt_as_stream(keys: Keys<'_>, file: &[u8]) -> Decrypted {
    let mut plaintext = Vec::new();
    (byname::decrypt_stream(keys, Trickle(file, 0), &mut plaintext), plaintext)
}

fn decrypt_both_ways(file: &[u8]) -> [Decrypted; 2] {
    let key = key("kim");
    [decrypt_in_pieces((&key).into(), file, 777), decrypt_as_stream((&key).into(), file)]
}

fn encrypt_both_ways(plaintext: &[u8], armor: bool) -> [Vec<u8>; 2] {
    let (options, mut files) = (EncryptOptions::new().armor(armor), [Vec::new(), Vec::new()]);
    let mut encryptor = Encryptor::new(&[to("kim")], options).unwrap();
    plaintext.chunks(CHUNK / 4).for_each(|piece| encryptor.update(piece, &mut files[0]));
    encryptor.finish(&mut files[0]);
    byname::encrypt_stream(&[to("kim")], Trickle(plaintext, 0), &mut files[1], options).unwrap();
    files
}

#[test]
fn every_writer_agrees_with_every_reader_around_each_boundary() {
    let boundaries = [1, 2, 4, 8, 16, 21].map(|chunks| chunks * CHUNK);
    for len in boundaries.into_iter().flat_map(|len| [len - 1, len, len + 1]).chain(0..49) {
        let plaintext = data(len);
        for armor in [false, true] {
            let files = encrypt_both_ways(&plaintext, armor);
            assert_eq!(files[0].len(), files[1].len());
            for (outcome, decrypted) in files.iter().flat_map(|file| decrypt_both_ways(file)) {
                outcome.unwrap();
                assert!(decrypted == plaintext, "{len}");
            }
        }
    }
}

#[test]
fn only_what_precedes_the_damage_is_given_out() {
    let plaintext = data(12 * CHUNK);
    let file = byname::encrypt(&[to("kim")], &plaintext).unwrap();
    let start_of = |chunk: usize| file.len() - (12 - chunk) * SEALED_CHUNK;
    let check = |damaged: &[u8], chunks: usize, cause| {
        for (outcome, given) in decrypt_both_ways(damaged) {
            assert_fails(outcome, DecryptionFailed, cause);
            assert!(given == plaintext[..chunks * CHUNK], "{chunks}");
        }
    };
    for chunk in 0..12 {
        check(&file[..start_of(chunk)], chunk, "cut short");
        check(&file[..start_of(chunk) + 100], chunk, "cut short");
        let mut changed = file.clone();
        changed[start_of(chunk) + 5] ^= 1;
        check(&changed, chunk, "changed");
    }
    check(&[&file[..], &[0]].concat(), 12, "more bytes after its end");
    check(&[&file[..start_of(3)], &file[start_of(4)..]].concat(), 3, "changed");
}

#[test]
fn armor_is_read_as_saved_but_nothing_may_follow_it() {
    for len in [5, 3 * CHUNK] {
        let [file, _] = encrypt_both_ways(&data(len), true);
        let text = String::from_utf8(file).unwrap();
        for (outcome, decrypted) in resaved(&text).iter().flat_map(|file| decrypt_both_ways(file)) {
            outcome.unwrap();
            assert!(decrypted == data(len));
        }
        for (changed, cause) in [
            (format!("{text}\n\n-- \nKim"), "more text follows"),
            (text.repeat(2), "more text follows"),
            (text.replace('\n', "\n  "), "white space"),
            (text.replace("-----END AGE ENCRYPTED FILE-----\n", ""), "cut short"),
        ] {
            for (outcome, _) in decrypt_both_ways(changed.as_bytes()) {
                assert_fails(outcome, InvalidArmor, cause);
            }
        }
    }
}

/// Reads or writes so many bytes, and then does what it was told.
pub struct Faulty(pub usize, pub fn() -> io::Error);

impl Faulty {
    fn spend(&mut self, len: usize) -> io::Result<usize> {
        self.0 = self.0.checked_sub(len).ok_or_else(self.1)?;
        Ok(len)
    }
}

impl Read for Faulty {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.spend(buffer.len())
    }
}

impl Write for Faulty {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.spend(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn encrypt(input: impl Read + Send, output: impl Write + Send) -> byname::Result<()> {
    byname::encrypt_stream(&[to("kim")], input, output, EncryptOptions::new())
}

#[test]
fn a_failing_stream_stops_every_core_and_is_reported() {
    for after in (0..40).map(|chunks| chunks * CHUNK) {
        let faulty = || Faulty(after, || io::Error::other("the disk is gone"));
        for (outcome, kind) in [
            (encrypt(faulty(), io::sink()), ErrorKind::Read),
            (encrypt(io::repeat(0), faulty()), ErrorKind::Write),
        ] {
            let error = outcome.unwrap_err();
            assert_eq!(error.kind(), kind);
            assert_eq!(error.source().unwrap().to_string(), "the disk is gone");
        }
    }
}

#[test]
fn a_panicking_stream_does_not_hang_the_others() {
    for after in (4..20).map(|chunks| chunks * CHUNK) {
        let faulty = || Faulty(after, || panic::resume_unwind(Box::new(())));
        assert!(panic::catch_unwind(|| encrypt(faulty(), io::sink())).is_err());
        assert!(panic::catch_unwind(|| encrypt(io::repeat(0), faulty())).is_err());
    }
}

#[test]
fn a_failure_is_reported_even_while_the_caller_unwinds() {
    struct EncryptsOnDrop<'a>(&'a mut Option<ErrorKind>);

    impl Drop for EncryptsOnDrop<'_> {
        fn drop(&mut self) {
            let full_disk = Faulty(9 * CHUNK, || io::ErrorKind::StorageFull.into());
            *self.0 = encrypt(io::repeat(0), full_disk).err().map(|error| error.kind());
        }
    }

    let mut failure = None;
    _ = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        let _log = EncryptsOnDrop(&mut failure);
        panic::resume_unwind(Box::new(()));
    }));
    assert_eq!(failure, Some(ErrorKind::Write));
}
