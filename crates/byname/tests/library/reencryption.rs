//! Moving a file to other recipients in one pass.

use byname::{
    EncryptOptions,
    ErrorKind::{DecryptionFailed, HeaderChanged, NoMatchingKey},
    file::FileReader,
};

use crate::{
    fixture::*,
    streams::{CHUNK, SEALED_CHUNK},
};

fn from_kim_to_lee(old: &[u8], armor: bool) -> (byname::Result<()>, Vec<u8>) {
    let (mut new, options) = (Vec::new(), EncryptOptions::new().armor(armor));
    let outcome = FileReader::new(old).and_then(|reader| {
        let file_key = reader.header().file_key(&key("kim"))?;
        reader.reencrypt(&file_key, &[to("lee")], &mut new, options)
    });
    (outcome, new)
}

#[test]
fn the_content_is_kept_at_every_boundary() {
    // The pipeline takes four chunks at a time.
    let boundaries =
        [1, 2, 4, 5, 8, 16].map(|count| [count * CHUNK - 1, count * CHUNK, count * CHUNK + 1]);
    for (place, &len) in [0, 1].iter().chain(boundaries.as_flattened()).enumerate() {
        let (content, mut old) = (data(len), Vec::new());
        let [was_armored, armor] = [place & 1 != 0, place & 2 != 0];
        let options = EncryptOptions::new().armor(was_armored);
        byname::encrypt_stream(&[to("kim")], &content[..], &mut old, options).unwrap();
        let (outcome, new) = from_kim_to_lee(&old, armor);
        outcome.unwrap();
        assert_eq!(new.starts_with(b"-----BEGIN"), armor);
        assert!(byname::decrypt(&key("lee"), &new).unwrap() == content, "{len}");
        assert_fails(byname::decrypt(&key("kim"), &new), NoMatchingKey, "");
    }
}

#[test]
fn the_old_file_key_does_not_open_the_new_file() {
    let old = byname::encrypt(&[to("kim")], b"hi").unwrap();
    let old_key = FileReader::new(&old[..]).unwrap().header().file_key(&key("kim")).unwrap();
    let (_, new) = from_kim_to_lee(&old, false);
    let opened = FileReader::new(&new[..]).unwrap().decrypt(&old_key, Vec::new());
    assert_fails(opened, HeaderChanged, "MAC");
}

#[test]
fn a_damaged_file_never_becomes_a_whole_one() {
    let chunks = 9;
    let old = byname::encrypt(&[to("kim")], &data(chunks * CHUNK)).unwrap();
    let start_of = |chunk: usize| old.len() - (chunks - chunk) * SEALED_CHUNK;
    let mut damaged = vec![[&old[..], &[0]].concat(), old[..old.len() - 1].to_vec()];
    for place in [0, 1, 3, 4, 8].map(start_of) {
        let mut changed = old.clone();
        changed[place] ^= 1;
        damaged.extend([changed, old[..place].to_vec()]);
    }
    for file in damaged {
        let (outcome, written) = from_kim_to_lee(&file, false);
        assert_fails(outcome, DecryptionFailed, "");
        assert!(byname::decrypt(&key("lee"), &written).is_err());
    }
}
