//! Byname's armor and age's, in any character encoding. An input is a byte that says how to read the
//! rest: as a file, as an object to put in armor, or as a file in pieces of that many bytes.

use std::sync::LazyLock;

use byname::{
    EncryptOptions, ObjectKind, Passphrase, Recipient,
    file::{Encryptor, FileKey, HeaderProgress, HeaderReader},
};
use byname_test_support::Seeded;

use crate::{
    Outcome, Target,
    reference::{
        age::ARMOR_LABEL,
        text::{self, SEALED_MESSAGE},
    },
    stored::Set,
};

/// Armor that is read differs from the canonical one only in what the format leaves free.
pub const TARGET: Target = Target { name: "armor", check, seeds };

const FILE: u8 = 0;
const OBJECT: u8 = 1;
/// Reading in pieces is slow, so few values choose it.
const MAX_PIECE_LEN: u8 = 7;

static RECIPIENT: LazyLock<Recipient> =
    LazyLock::new(|| Recipient::parse(text::bech32("age", &[9; 32])).unwrap());

/// That of every file from [`encrypt`]: the first bytes that it draws.
static FILE_KEY: LazyLock<FileKey> = LazyLock::new(|| {
    FileKey::from_bytes(&byname_schemes::random_bytes(&mut Seeded::new(0)).unwrap())
});

fn seeds() -> Vec<Vec<u8>> {
    let sealed = Set::get(0).file("armored.sealed");
    let mut seeds = vec![[&[OBJECT], &text::dearmor(sealed)[..]].concat()];
    let commented = [b"# A comment\n", sealed].concat();
    seeds.extend(text::spellings(&commented).map(|file| [&[FILE], &file[..]].concat()));
    // The last line is full, or has each kind of padding.
    for len in 39..43 {
        let files = text::spellings(&encrypt(&vec![0; len], true));
        seeds.extend(files.map(|file| [&[FILE], &file[..]].concat()));
    }
    let files = text::spellings(&encrypt(b"", true));
    seeds.extend(files.map(|file| [&[MAX_PIECE_LEN], &file[..]].concat()));
    seeds
}

fn check(input: &[u8]) -> Outcome {
    match input.split_first()? {
        (&FILE, file) => {
            _ = (Passphrase::protects(file), byname::text::decode(file));
            check_own(file).or(check_age(file, decrypt([file])))
        }
        (&OBJECT, object) => {
            let armored = byname::armor_sealed(object);
            assert_eq!(armored, text::armor(SEALED_MESSAGE, object));
            for file in text::spellings(armored.as_bytes()) {
                assert_eq!(byname::dearmor_sealed(&file).unwrap(), object);
            }
            Some(())
        }
        (&piece_len, file) if piece_len <= MAX_PIECE_LEN => check_pieces(file, piece_len.into()),
        _ => None,
    }
}

fn check_own(file: &[u8]) -> Outcome {
    let object = byname::dearmor_sealed(file).ok().filter(|object| object != file)?;
    let canonical = byname::armor_sealed(&object);
    assert!(text::holds(file, &canonical));
    assert_eq!(byname::dearmor_sealed(canonical.as_bytes()).unwrap(), object);
    assert_eq!(ObjectKind::detect(file), Some(ObjectKind::SealedMessage));
    Some(())
}

/// age leaves free only the line endings, and white space around the whole.
fn check_age(file: &[u8], plaintext: Option<Vec<u8>>) -> Outcome {
    let binary = encrypt(&plaintext?, false);
    if file != binary {
        let canonical = text::pem(ARMOR_LABEL, &binary);
        assert_eq!(text::decode(file).replace("\r\n", "\n").trim_ascii(), canonical.trim_ascii());
    }
    Some(())
}

/// A reader holds the start of a file until it knows the form, so white space has to fill that first.
fn check_pieces(file: &[u8], piece_len: usize) -> Outcome {
    let (mark, space): (&[u8], &[u8]) = match file {
        [0xef, 0xbb, 0xbf, ..] => (&file[..3], b" "),
        [0xff, 0xfe, ..] => (&file[..2], b" \0"),
        _ => (b"", b" "),
    };
    let start = [mark, &space.repeat((ObjectKind::DETECT_LEN - 100) / space.len())].concat();
    let rest = &file[mark.len()..];
    let whole = [&start, rest].concat();
    let plaintext = decrypt([&start[..]].into_iter().chain(rest.chunks(piece_len)));
    assert_eq!(plaintext, decrypt([&whole[..]]));
    check_age(&whole, plaintext)
}

fn encrypt(plaintext: &[u8], armor: bool) -> Vec<u8> {
    let (to, options) = ([RECIPIENT.clone()], EncryptOptions::new().armor(armor));
    let mut encryptor = Encryptor::new_with_rng(&to, options, &mut Seeded::new(0)).unwrap();
    let mut file = Vec::new();
    encryptor.update(plaintext, &mut file);
    encryptor.finish(&mut file);
    file
}

fn decrypt<'a>(pieces: impl IntoIterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
    let (mut pieces, mut reader) = (pieces.into_iter().fuse(), HeaderReader::new());
    let locked = loop {
        let Some(piece) = pieces.next() else { break reader.finish().ok()? };
        match reader.update(piece).ok()? {
            HeaderProgress::NeedsMore(next) => reader = next,
            HeaderProgress::Done(locked) => break locked,
        }
    };
    let (mut decryptor, mut plaintext) = (locked.unlock(&FILE_KEY).ok()?, Vec::new());
    pieces.try_for_each(|piece| decryptor.update(piece, &mut plaintext)).ok()?;
    decryptor.finish(&mut plaintext).ok().map(|()| plaintext)
}
