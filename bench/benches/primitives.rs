//! The default encapsulation, through the public API and with the system's randomness, and the cipher,
//! beside their peers.

use std::hint::black_box;

use byname::{Authority, Identity, KeyUse, SealOptions, SetupOptions};
use byname_bench::{
    Target::{AtLeast, AtMost},
    blst_pairing, judge, mean_of, show_each, side_by_side,
};

const ROUNDS: usize = 101;

fn main() {
    let authority = Authority::generate(SetupOptions::new()).unwrap();
    encapsulation(&authority);
    ciphers();
}

fn new_names() -> impl FnMut() -> String {
    let mut count = 0;
    move || {
        count += 1;
        format!("user{count}@example.org")
    }
}

fn encapsulation(authority: &Authority) {
    use ibe::{Derive, kem::IBKEM, kem::cgw_kv::CGWKV};

    let (params, kim) = (authority.public_params(), Identity::parse("kim@example.org").unwrap());
    let key = authority.extract(&kim, KeyUse::Both).unwrap();
    let seal = |to: &Identity| byname::seal(params, to, &[], SealOptions::new()).unwrap();
    let (sealed, prepared) = (seal(&kim), params.prepared_for(&kim));

    let mut rng = rand::thread_rng();
    let peer_id = |name: &str| <CGWKV as IBKEM>::Id::derive_str(name);
    let (peer_public, peer_secret) = CGWKV::setup(&mut rng);
    let peer_key = CGWKV::extract_usk(Some(&peer_public), &peer_secret, &peer_id("kim"), &mut rng);
    let (peer_ciphertext, _) = CGWKV::encaps(&peer_public, &peer_id("kim"), &mut rng);

    let (mut our_name, mut their_name) = (new_names(), new_names());
    let times = side_by_side(
        ROUNDS,
        [
            &mut mean_of(8, blst_pairing()),
            &mut mean_of(8, || seal(&our_name().parse().unwrap())),
            &mut mean_of(8, || byname::open(&key, &sealed, &[]).unwrap()),
            &mut mean_of(4, || CGWKV::encaps(&peer_public, &peer_id(&their_name()), &mut rng)),
            &mut mean_of(4, || {
                CGWKV::decaps(None, &peer_key, black_box(&peer_ciphertext)).unwrap()
            }),
            &mut mean_of(8, || authority.extract(&kim, KeyUse::Both).unwrap()),
            &mut mean_of(8, || byname::seal(&prepared, &kim, &[], SealOptions::new()).unwrap()),
        ],
    );
    let [pairing, encapsulate, decapsulate, peer_encapsulate, peer_decapsulate, _, again] = times;

    println!("\nbf-bls12381");
    let names = [
        "blst pairing",
        "encapsulate to a new identity",
        "decapsulate",
        "CGWKV encapsulate",
        "CGWKV decapsulate",
        "extract both keys",
        "encapsulate to a prepared identity",
    ];
    show_each(names, times);
    judge("encapsulate, in pairings", encapsulate / pairing, AtMost(1.6));
    judge("the same when prepared", again / pairing, AtMost(0.5));
    judge("decapsulate, in pairings", decapsulate / pairing, AtMost(1.6));
    judge("encapsulate, times as fast as CGWKV", peer_encapsulate / encapsulate, AtLeast(2.0));
    judge("decapsulate, times as fast as CGWKV", peer_decapsulate / decapsulate, AtLeast(2.0));
}

/// The libraries from which the files' cipher was chosen.
fn ciphers() {
    use chacha20poly1305::{AeadInOut, KeyInit};

    macro_rules! in_the_style_of_ring {
        ($library:ident) => {{
            use $library::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
            let key = LessSafeKey::new(UnboundKey::new(&CHACHA20_POLY1305, &[1; 32]).unwrap());
            move |chunk: &mut [u8]| {
                let nonce = Nonce::assume_unique_for_key([0; 12]);
                key.seal_in_place_separate_tag(nonce, Aad::empty(), chunk).unwrap()
            }
        }};
    }
    fn on_a_chunk<T>(seal: impl Fn(&mut [u8]) -> T) -> impl FnMut() -> f64 {
        let mut chunk = vec![0; 65_536];
        mean_of(50, move || seal(&mut chunk))
    }

    let graviola = graviola::aead::ChaCha20Poly1305::new([1; 32]);
    let rust_crypto = chacha20poly1305::ChaCha20Poly1305::new(&[1; 32].into());
    let times = side_by_side(
        ROUNDS,
        [
            &mut on_a_chunk(in_the_style_of_ring!(aws_lc_rs)),
            &mut on_a_chunk(in_the_style_of_ring!(ring)),
            &mut on_a_chunk(|chunk| {
                graviola.encrypt(&[0; 12], &[], chunk, black_box(&mut [0; 16]));
            }),
            &mut on_a_chunk(|chunk| {
                rust_crypto.encrypt_inout_detached(&[0; 12].into(), &[], chunk.into()).unwrap()
            }),
        ],
    );
    println!("\nChaCha20-Poly1305, 64 KiB");
    show_each(["aws-lc-rs", "ring", "graviola", "chacha20poly1305"], times);
}
