//! Attackers who hold real keys. They follow docs/formats.md, and not the library's channel.

use std::{net::TcpStream, thread};

use byname::{ErrorKind, SealOptions};
use byname_schemes::{
    Binding, Context, DynKem, Public, SharedSecret,
    boneh_franklin::BonehFranklin,
    exchange::{PublicKey, SecretKey, Suite},
    hash,
    pairing::Bls12381,
};
use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};
use hkdf::Hkdf;
use sha2::Sha256;

use super::wire::*;
use crate::fixture::*;

const KEM: BonehFranklin<Bls12381> = BonehFranklin(Bls12381);

fn name(id: &str) -> Vec<u8> {
    format!(r#"{{"id":"{id}"}}"#).into()
}

fn context<'a>(identity: &'a [u8], purpose: &'a str) -> Context<'a> {
    let authority = params().fingerprint().as_bytes();
    Context {
        binding: Binding { scheme: "bf-bls12381", authority, identity },
        purpose: purpose.as_bytes(),
    }
}

fn field(mut bytes: &[u8], index: usize) -> &[u8] {
    let len = |bytes: &[u8]| u32::from_be_bytes(*bytes.first_chunk().unwrap()) as usize;
    for _ in 0..index {
        bytes = &bytes[4 + len(bytes)..];
    }
    &bytes[4..][..len(bytes)]
}

fn encapsulate(to: &str, purpose: &str) -> (SharedSecret, Vec<u8>) {
    let (public, mut output) =
        (field(&params().as_bytes()[5..], 0), vec![0; params().encryption_scheme().output_len]);
    (
        KEM.encapsulate(
            Public::of(public),
            &context(&name(to), purpose),
            &mut Seeded::new(7),
            &mut output,
        )
        .unwrap(),
        output,
    )
}

fn decapsulate(holder: &str, purpose: &str, encapsulation: &[u8]) -> Option<SharedSecret> {
    let (public, key) = (field(&params().as_bytes()[5..], 0), key(holder).to_bytes());
    KEM.decapsulate(
        Public::of(public),
        field(&key[2..], 2),
        &context(&name(holder), purpose),
        encapsulation,
    )
    .ok()
}

fn frame(kind: u8, body: &[u8]) -> Vec<u8> {
    [&[kind], &u32::try_from(body.len()).unwrap().to_be_bytes()[1..], body].concat()
}

fn hello_cipher(to: &str, na: &SharedSecret, header: &[u8]) -> ChaCha20Poly1305 {
    let key = context(&name(to), "").binding.hash("byname/v1/sealed", &[&**na, header]);
    ChaCha20Poly1305::new((&*key).into())
}

/// It takes no key.
fn hello(from: &str, to: &str, ephemeral: &[u8]) -> (SharedSecret, Vec<u8>) {
    let header = [&[0xb6, 1, 1, 1], &params().fingerprint().as_bytes()[..4], &[0; 4]].concat();
    let ((na, encapsulation), mut text) =
        (encapsulate(to, "channel-hello"), [ephemeral, &name(from)].concat());
    let cipher = hello_cipher(to, &na, &header);
    let tag = cipher.encrypt_inout_detached(&[0; 12].into(), b"", (&mut *text).into()).unwrap();
    let len = u16::try_from(encapsulation.len()).unwrap().to_be_bytes();
    (na, frame(0xc1, &[&header[..], &len, &encapsulation, &text, &tag].concat()))
}

/// Na and the ephemeral key.
fn open_hello(holder: &str, hello: &[u8]) -> Option<(SharedSecret, Vec<u8>)> {
    let (encapsulation, rest) = hello[18..].split_at(params().encryption_scheme().output_len);
    let na = decapsulate(holder, "channel-hello", encapsulation)?;
    let (text, tag) = rest.split_last_chunk::<16>().unwrap();
    let (mut text, cipher) = (text.to_vec(), hello_cipher(holder, &na, &hello[4..16]));
    cipher.decrypt_inout_detached(&[0; 12].into(), b"", (&mut *text).into(), tag.into()).ok()?;
    Some((na, text[..65].to_vec()))
}

fn derive(
    names: [&str; 2],
    [hello, answer]: [&[u8]; 2],
    secrets: [&SharedSecret; 3],
    label: &str,
) -> [u8; 32] {
    let transcript = hash("byname/v1/channel/hello", &[&name(names[0]), &name(names[1]), hello]);
    let salt = hash("byname/v1/channel/answer", &[&*transcript, answer]);
    let (material, mut key) = (secrets.map(|it| **it).concat(), [0; 32]);
    Hkdf::<Sha256>::new(Some(&*salt), &material).expand(label.as_bytes(), &mut key).unwrap();
    key
}

/// Answers Kim as the bank, with whatever the holder of a key can get out of her hello.
fn answer_as_bank(holder: &str) -> Seen {
    let (socket, kim) = caller(key("kim"), "bank", now());
    let hello = read_frame(&socket).unwrap();
    // The impostor is even given her ephemeral key, so that it lacks nothing but Na.
    let ephemeral = open_hello("bank", &hello).unwrap().1;
    let na = open_hello(holder, &hello).map(|it| it.0).unwrap_or_default();

    let ((nb, encapsulation), mut reply) = (encapsulate("kim", "channel-answer"), [0; 65]);
    let shared =
        PublicKey::decode(&ephemeral).unwrap().answer(&mut Seeded::new(8), &mut reply).unwrap();
    let body = [&encapsulation[..], &reply].concat();
    let derive = |label| derive(["kim", "bank"], [&hello, &body], [&na, &nb, &shared], label);
    write_frame(&socket, &frame(0xc2, &[&body, &derive("answer")[..16]].concat()));

    if let Some(proof) = read_frame(&socket) {
        assert_eq!(proof, frame(0xc4, &derive("proof")[..16]));
        let cipher = ChaCha20Poly1305::new(&derive("responder").into());
        for (number, (kind, text)) in (0u128..).zip([(0xc5, "forged"), (0xc6, ""), (0xc7, "")]) {
            let (mut record, nonce) =
                (frame(kind, &[text.as_bytes(), &[0; 16]].concat()), number.to_be_bytes());
            let (prefix, rest) = record.split_at_mut(4);
            let (data, tag) = rest.split_at_mut(text.len());
            let nonce = nonce[4..].try_into().unwrap();
            tag.copy_from_slice(
                &cipher.encrypt_inout_detached(nonce, prefix, data.into()).unwrap(),
            );
            write_frame(&socket, &record);
        }
    }
    kim.join().unwrap()
}

#[test]
fn the_format_is_as_documented() {
    let seen = answer_as_bank("bank");
    assert_eq!(seen.data, "forged");
    seen.outcome().unwrap();
}

#[test]
fn whoever_has_stolen_a_key_cannot_pose_as_another_to_its_owner() {
    let seen = answer_as_bank("kim");
    assert_eq!((&seen.peer, &*seen.data), (&None, ""));
    assert_fails(seen.outcome(), ErrorKind::HandshakeFailed, "not from the name that was called");

    // The other way round, the thief has the bank's key and calls the bank as Kim.
    for holder in ["kim", "bank"] {
        let ephemeral = SecretKey::generate(Suite::Classical, &mut Seeded::new(9)).unwrap();
        let ((socket, bank), (na, hello)) =
            (callee(key("bank"), "kim"), hello("kim", "bank", ephemeral.public()));
        write_frame(&socket, &hello);
        let answer = read_frame(&socket).unwrap();
        let body = &answer[4..answer.len() - 16];
        let (encapsulation, reply) = body.split_at(body.len() - 65);
        let nb = decapsulate(holder, "channel-answer", encapsulation).unwrap_or_default();
        let secrets = [&na, &nb, &ephemeral.finish(reply).unwrap()];
        write_frame(
            &socket,
            &frame(0xc4, &derive(["kim", "bank"], [&hello, body], secrets, "proof")[..16]),
        );
        socket.shutdown(std::net::Shutdown::Write).unwrap();
        assert_eq!(bank.join().unwrap().peer.as_deref(), (holder == "kim").then_some("kim"));
    }
}

/// Needham and Schroeder's own protocol, of 1978.
mod original {
    use super::*;

    pub fn send(socket: &TcpStream, to: &str, message: &[u8]) {
        let sealed = byname::seal(params(), &id(to), message, SealOptions::new()).unwrap();
        write_frame(socket, &frame(0xc5, &sealed));
    }

    pub fn receive(socket: &TcpStream, own: &str) -> Vec<u8> {
        byname::open(&key(own), &read_frame(socket).unwrap()[4..], b"").unwrap()
    }

    pub fn call(socket: &TcpStream, own: &str, to: &str) {
        let na = [1; 16];
        send(socket, to, &[&na, own.as_bytes()].concat());
        send(socket, to, receive(socket, own).strip_prefix(&na).unwrap());
    }

    /// Gives whom it believes to have called.
    pub fn answer(socket: &TcpStream, own: &str) -> Option<String> {
        let (first, nb) = (receive(socket, own), [2; 16]);
        let peer = str::from_utf8(&first[16..]).unwrap();
        send(socket, peer, &[&first[..16], &nb].concat());
        (receive(socket, own) == nb).then(|| peer.into())
    }
}

#[test]
fn lowes_relay_fools_the_original_protocol() {
    let ((kims, to_kim), (banks, to_bank)) = (sockets(), sockets());
    let kim = thread::spawn(move || original::call(&kims, "kim", "mallory"));
    let bank = thread::spawn(move || original::answer(&banks, "bank"));

    original::send(&to_bank, "bank", &original::receive(&to_kim, "mallory"));
    write_frame(&to_kim, &read_frame(&to_bank).unwrap());
    original::send(&to_bank, "bank", &original::receive(&to_kim, "mallory"));
    kim.join().unwrap();
    assert_eq!(bank.join().unwrap().as_deref(), Some("kim"));
}

#[test]
fn lowes_relay_fools_neither_end_of_a_channel() {
    let (to_kim, kim) = caller(key("kim"), "mallory", now());
    let (to_bank, bank) = callee(key("bank"), "kim");

    let (_, ephemeral) = open_hello("mallory", &read_frame(&to_kim).unwrap()).unwrap();
    write_frame(&to_bank, &hello("kim", "bank", &ephemeral).1);
    write_frame(&to_kim, &read_frame(&to_bank).unwrap());
    assert_eq!(read_frame(&to_kim), None);
    assert_fails(kim.join().unwrap().outcome(), ErrorKind::HandshakeFailed, "relayed");

    write_frame(&to_bank, &frame(0xc4, &[0; 16]));
    let seen = bank.join().unwrap();
    assert_eq!(seen.peer, None);
    assert_fails(seen.outcome(), ErrorKind::HandshakeFailed, "has not proved its name");
}

#[test]
fn a_hello_with_a_free_attribute_or_a_bad_point_gets_no_answer() {
    let valid = SecretKey::generate(Suite::Classical, &mut Seeded::new(9)).unwrap();
    for (from, ephemeral, kind, cause) in [
        (r#"kim","role":"root"#, valid.public(), ErrorKind::InvalidIdentity, "may have only id"),
        ("kim", &[4; 65], ErrorKind::InvalidKey, "not on the curve"),
        ("kim", &[], ErrorKind::InvalidIdentity, "the hello"),
    ] {
        let (socket, bank) = callee(key("bank"), "kim");
        write_frame(&socket, &hello(from, "bank", ephemeral).1);
        assert_fails(bank.join().unwrap().outcome(), kind, cause);
        assert!(read_frame(&socket).is_none_or(|frame| frame[0] == 0xc3));
    }
}
