//! CHAM's modes, and Wycheproof's cases for HMAC and ECDH.

use byname::{
    ErrorKind,
    primitives::{Cham, ChamVariant, EcdhP256, HmacSha256, Sha256, hmac_sha256, sha256},
};
use wycheproof::{TestResult, ecdh, mac};

use crate::fixture::*;

const VARIANTS: [(ChamVariant, usize, usize); 3] = [
    (ChamVariant::Cham64_128, 8, 16),
    (ChamVariant::Cham128_128, 16, 16),
    (ChamVariant::Cham128_256, 16, 32),
];

#[test]
fn a_keystream_is_the_encrypted_counters_however_it_is_cut() {
    for (variant, block_len, key_len) in VARIANTS {
        let cham = Cham::new(variant, &data(key_len)).unwrap();
        let iv = |counter: u32| [&data(block_len - 4)[..], &counter.to_be_bytes()].concat();
        let block = |counter| {
            let mut block = iv(counter);
            cham.encrypt_block(&mut block).unwrap();
            block
        };
        let expected: Vec<u8> = (250..).flat_map(block).take(1000).collect();
        for piece_len in (1..=50).chain([383, 1000]) {
            let (mut keystream, mut bytes) = (cham.ctr(&iv(250)).unwrap(), [0; 1000]);
            bytes.chunks_mut(piece_len).for_each(|piece| keystream.apply(piece).unwrap());
            assert_eq!(bytes[..], expected);
        }

        let (mut keystream, mut bytes) = (cham.ctr(&iv(u32::MAX)).unwrap(), [0; 17]);
        assert_fails(keystream.apply(&mut bytes[..=block_len]), ErrorKind::TooLarge, "would wrap");
        keystream.apply(&mut bytes[..3]).unwrap();
        keystream.apply(&mut bytes[3..block_len]).unwrap();
        keystream.apply(&mut []).unwrap();
        assert_eq!(bytes[..block_len], block(u32::MAX));
        assert_fails(keystream.apply(&mut [0]), ErrorKind::TooLarge, "would wrap");

        cham.decrypt_block(&mut bytes[..block_len]).unwrap();
        assert_eq!(bytes[..block_len], iv(u32::MAX));
    }
}

#[test]
fn cham_64_stops_at_8_mib() {
    let cham = Cham::new(ChamVariant::Cham64_128, &[1; 16]).unwrap();
    let mut keystream = cham.ctr(&[1; 8]).unwrap();
    keystream.apply(&mut vec![0; 8 << 20]).unwrap();
    assert_fails(keystream.apply(&mut [0]), ErrorKind::TooLarge, "at most 8 MiB");
}

#[test]
fn wrong_lengths_and_numbers_are_named() {
    for (variant, block_len, key_len) in VARIANTS {
        assert_eq!(variant.name().parse::<ChamVariant>().unwrap(), variant);
        assert_fails(Cham::new(variant, &[0; 24]), ErrorKind::InvalidKey, "bytes, not 24");
        let (cham, needed) =
            (Cham::new(variant, &data(key_len)).unwrap(), format!("has {block_len}"));
        assert_fails(cham.encrypt_block(&mut [0; 12]), ErrorKind::Malformed, &needed);
        assert_fails(cham.decrypt_block(&mut []), ErrorKind::Malformed, &needed);
        assert_fails(cham.ctr(&[0; 12]), ErrorKind::Malformed, &needed);
    }
    assert_fails(EcdhP256::from_bytes(&[1; 31]), ErrorKind::InvalidKey, "32 bytes, not 31");
    for byte in [0, 0xff] {
        assert_fails(EcdhP256::from_bytes(&[byte; 32]), ErrorKind::InvalidKey, "zero or not below");
    }
    let key = EcdhP256::generate().unwrap();
    assert_fails(key.shared_secret(&[0]), ErrorKind::InvalidKey, "65 or 33 bytes, not 1");
    assert_fails(key.shared_secret(&[4; 65]), ErrorKind::InvalidKey, "not on the curve");
}

#[test]
fn sha_256_is_the_same_in_pieces() {
    let (message, mut hash) = (vec![b'a'; 1_000_000], Sha256::new());
    message.chunks(999).for_each(|piece| hash.update(piece));
    let expected = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";
    assert_eq!([sha256(&message), hash.finish()].map(hex::encode), [expected; 2]);
}

#[test]
fn hmac_passes_wycheproof() {
    let set = mac::TestSet::load(mac::TestName::HmacSha256).unwrap();
    let cases: Vec<_> = set.test_groups.iter().flat_map(|group| &group.tests).collect();
    assert!(cases.len() > 150);
    for case in cases {
        let is_valid = case.result == TestResult::Valid;
        assert_eq!(hmac_sha256(&case.key, &case.msg).starts_with(&case.tag), is_valid);
        let mut hmac = HmacSha256::new(&case.key);
        case.msg.chunks(7).for_each(|piece| hmac.update(piece));
        assert_eq!(hmac.verify(&case.tag).is_ok(), is_valid && case.tag.len() == 32);
    }
}

#[test]
fn both_methods_of_ecdh_pass_wycheproof() {
    let set = ecdh::TestSet::load(ecdh::TestName::EcdhSecp256r1Ecpoint).unwrap();
    let cases: Vec<_> = set.test_groups.iter().flat_map(|group| &group.tests).collect();
    assert!(cases.len() > 300);
    for case in cases {
        // Its numbers are signed, and as short as can be.
        let padded = [&[0; 32][..], &case.private_key].concat();
        let key = EcdhP256::from_bytes(&padded[padded.len() - 32..]).unwrap();
        let expected = (case.result != TestResult::Invalid).then(|| case.shared_secret.to_vec());
        for method in [EcdhP256::shared_secret, EcdhP256::vartime_atomic_shared_secret] {
            let found = method(&key, &case.public_key).ok().map(|secret| secret.to_vec());
            assert_eq!(found, expected, "case {}", case.tc_id);
        }
    }
}
