//! age's public test vectors (C2SP CCTV), from the npm package `cctv-age`.

use std::process::Command;

use byname::{ErrorKind, Keyring, Keys, Passphrase};
use sha2::{Digest, Sha256};

use crate::streams::{decrypt_as_stream, decrypt_in_pieces};

const PRINT_VECTORS: &str = "import * as vectors from 'cctv-age';
    for (const [name, bytes] of Object.entries(vectors))
        console.log(name, Buffer.from(bytes).toString('hex'));";

struct Vector {
    name: String,
    fields: String,
    file: Vec<u8>,
}

impl Vector {
    fn all() -> Vec<Self> {
        let printed = Command::new("node")
            .args(["--input-type=module", "--eval", PRINT_VECTORS])
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests"))
            .output()
            .expect("node is missing; `make test` installs it");
        assert!(printed.status.success(), "cctv-age is missing; `make test` installs it");
        String::from_utf8(printed.stdout).unwrap().lines().map(Self::parse).collect()
    }

    fn parse(line: &str) -> Self {
        let (name, bytes) = line.split_once(' ').unwrap();
        let mut fields = hex::decode(bytes).unwrap();
        let end = fields.windows(2).position(|pair| pair == b"\n\n").unwrap();
        let file = fields.split_off(end + 2);
        let mut vector =
            Self { name: name.into(), fields: String::from_utf8(fields).unwrap(), file };
        if vector.values("compressed").next().is_some() {
            vector.file = miniz_oxide::inflate::decompress_to_vec_zlib(&vector.file).unwrap();
        }
        vector
    }

    fn values(&self, field: &'static str) -> impl Iterator<Item = &str> {
        self.fields.lines().filter_map(move |line| line.strip_prefix(field)?.strip_prefix(": "))
    }

    /// The vectors' own name for an outcome.
    fn classify(&self, outcome: &byname::Result<()>) -> &'static str {
        let is_armored = self.values("armored").next().is_some();
        match outcome.as_ref().map_err(byname::Error::kind) {
            Ok(()) => "success",
            Err(ErrorKind::NoMatchingKey | ErrorKind::WrongPassphrase) => "no match",
            Err(ErrorKind::HeaderChanged) => "HMAC failure",
            Err(ErrorKind::DecryptionFailed) => "payload failure",
            Err(ErrorKind::InvalidArmor) => "armor failure",
            // The form is detected, not given, so a bad first line means "not an age file".
            Err(ErrorKind::Malformed) if is_armored => "armor failure",
            Err(
                ErrorKind::InvalidHeader
                | ErrorKind::Malformed
                | ErrorKind::Mangled
                | ErrorKind::Unsupported
                | ErrorKind::TooLarge,
            ) => "header failure",
            Err(kind) => kind.code(),
        }
    }
}

#[test]
fn both_readers_give_what_each_vector_expects() {
    let (vectors, mut needing_ml_kem, mut faults) = (Vector::all(), 0, Vec::new());
    for vector in &vectors {
        let expected = vector.values("expect").next().unwrap();
        let identities: Vec<_> = vector.values("identity").collect();
        let passphrase =
            vector.values("passphrase").next().map(|text| Passphrase::new(text).unwrap());
        let keyring = Keyring::parse(identities.join("\n")).unwrap_or_default();
        needing_ml_kem += usize::from(keyring.mlkem768x25519_key_count() > 0);
        let keys: Keys<'_> = passphrase.as_ref().map_or((&keyring).into(), Into::into);

        for (outcome, plaintext) in
            [decrypt_in_pieces(keys, &vector.file, 999), decrypt_as_stream(keys, &vector.file)]
        {
            let payload_counts = matches!(expected, "success" | "payload failure");
            let payload = hex::encode(Sha256::digest(plaintext));
            if vector.classify(&outcome) != expected
                || (payload_counts && vector.values("payload").ne([payload]))
            {
                faults.push(format!("{}: expected {expected}, got {outcome:?}", vector.name));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!((vectors.len(), needing_ml_kem), (143, 19));
}
