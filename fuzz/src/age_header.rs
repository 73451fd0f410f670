//! The headers of age files, and their stanzas. An input is a set's number and a binary file.

use std::sync::LazyLock;

use base64ct::{Base64Unpadded, Encoding};
use byname::{
    Keyring, Keys, Passphrase,
    file::{FileKey, HeaderProgress, HeaderReader, LockedFile, RecipientInfo, Stanza},
};

use crate::{
    Outcome, Target,
    reference::{age::Header, text},
    stored::{self, Set},
};

/// A header that parses encodes to the same bytes, and only a stored one has a MAC that holds.
pub const TARGET: Target = Target { name: "age_header", check, seeds };

static KEYRINGS: LazyLock<[Keyring; 6]> = LazyLock::new(|| {
    Set::EACH_ENCRYPTION.map(Set::get).map(|set| {
        let mut keyring =
            set.find("x25519.key").map_or_else(Keyring::new, |file| Keyring::parse(file).unwrap());
        keyring.add(set.key.clone());
        keyring
    })
});

fn stored_files(set: &Set) -> [Vec<u8>; 2] {
    [set.file("named.age").into(), text::unpem(set.file("hidden.age"))]
}

fn seeds() -> Vec<Vec<u8>> {
    let files = |set: &'static Set| stored_files(set).map(|file| [vec![set.number], file].concat());
    let mut seeds = Set::EACH_ENCRYPTION.map(Set::get).map(files).concat();

    let mut header = Header::read(&text::unpem(Set::get(0).file("protected.key"))).unwrap();
    let (salt, body) =
        (header.stanzas[0].arguments()[0].clone(), header.stanzas[0].body().to_vec());
    for stanza in [
        Stanza::new("scrypt".into(), vec![salt, "1".into()], body),
        Stanza::new("other".into(), vec![], vec![0; 48]),
    ] {
        header.stanzas = vec![stanza];
        seeds.push([&[0], &header.encode()[..], &[0; 32]].concat());
    }
    seeds.push([vec![0], stored::read("signed-v1/unstamped.age")].concat());
    seeds
}

fn check(input: &[u8]) -> Outcome {
    let (set, file) = Set::named_by(input, &Set::EACH_ENCRYPTION)?;
    // Armor has a target of its own.
    file.starts_with(b"age").then_some(())?;
    let (locked, in_pieces) = (read(file, file.len()), read(file, 1 + file.len() % 67));
    let [whole, in_pieces] =
        [&locked, &in_pieces].map(|it| Some(it.as_ref()?.header().recipients()));
    assert_eq!(whole, in_pieces);
    let locked = locked?;

    let mut header = Header::read(file).unwrap();
    let payload = file.strip_prefix(&header.encode()[..]).expect("a header has a second encoding");
    let is_signed = header.stanzas.last() == Some(&Stanza::new("byname".into(), vec![], vec![]));
    assert_eq!(locked.header().is_signed(), is_signed);
    assert_eq!(locked.header().recipients().len() + usize::from(is_signed), header.stanzas.len());
    for (addressee, stanza) in locked.header().recipients().iter().zip(&header.stanzas) {
        check_addressee(addressee, stanza);
    }

    let any_key = FileKey::from_bytes(&[7; 16]);
    header.mend(&any_key);
    let mended = [&header.encode(), payload].concat();
    assert_eq!(read(&mended, mended.len()).unwrap().unlock(&any_key).is_ok(), !is_signed);

    let passphrase = Passphrase::new("wrong").unwrap();
    let keys: Keys<'_> = match locked.header().recipients() {
        [RecipientInfo::Passphrase] if is_slow(&header.stanzas[0]) => return Some(()),
        [RecipientInfo::Passphrase] => (&passphrase).into(),
        _ => (&KEYRINGS[usize::from(set.number)]).into(),
    };
    let unlocked = locked.header().file_key(keys).and_then(|file_key| locked.unlock(&file_key));
    let (stored, header_bytes) = (stored_files(set), &file[..file.len() - payload.len()]);
    assert_eq!(unlocked.is_ok(), stored.iter().any(|it| it.starts_with(header_bytes)));
    let mut plaintext = Vec::new();
    let opens = unlocked.and_then(|decryptor| decryptor.finish(&mut plaintext)).is_ok();
    assert_eq!(opens, stored.iter().any(|it| it == file));
    assert!(!opens || plaintext == set.message);
    Some(())
}

fn check_addressee(addressee: &RecipientInfo, stanza: &Stanza) {
    let words = [&[stanza.tag().into()], stanza.arguments()].concat();
    let base64 = Base64Unpadded::encode_string;
    match addressee {
        RecipientInfo::Identity { scheme, authority, identity, .. } => {
            let name = [authority.as_bytes(), identity.as_str().as_bytes()].map(base64);
            assert_eq!(words, ["byname", "v1", scheme, &name[0], &name[1]]);
        }
        RecipientInfo::Hidden { scheme, .. } => assert_eq!(words, ["byname", "v1", scheme]),
        RecipientInfo::X25519 => assert_eq!((stanza.tag(), words.len()), ("X25519", 2)),
        RecipientInfo::Passphrase => {
            assert_eq!(words, ["scrypt", &words[1], &log_work(stanza).to_string()]);
        }
        RecipientInfo::Other { tag, .. } => assert_eq!(tag, stanza.tag()),
        _ => panic!("a new kind of addressee needs a property"),
    }
    assert!(!addressee.to_string().contains(char::is_control));
}

fn log_work(scrypt: &Stanza) -> u8 {
    scrypt.arguments()[1].parse().unwrap()
}

/// Anything dearer must be refused at once.
fn is_slow(scrypt: &Stanza) -> bool {
    (3..=20).contains(&log_work(scrypt))
}

pub(crate) fn read(file: &[u8], piece_len: usize) -> Option<LockedFile> {
    let mut reader = HeaderReader::new();
    for piece in file.chunks(piece_len) {
        match reader.update(piece).ok()? {
            HeaderProgress::NeedsMore(next) => reader = next,
            HeaderProgress::Done(locked) => return Some(locked),
        }
    }
    reader.finish().ok()
}
