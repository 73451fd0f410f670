//! The header of an age file.

use base64ct::{Base64Unpadded, Encoding};
use byname::file::{FileKey, Stanza};
use hkdf::Hkdf;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

pub const ARMOR_LABEL: &str = "AGE ENCRYPTED FILE";

pub struct Header {
    pub stanzas: Vec<Stanza>,
    mac: Vec<u8>,
}

impl Header {
    /// Heeds neither the version, nor spacing, nor the length of lines.
    pub fn read(file: &[u8]) -> Option<Self> {
        let mut stanzas: Vec<(Vec<String>, String)> = Vec::new();
        for line in file.split(|&byte| byte == b'\n').skip(1).map(String::from_utf8_lossy) {
            if let Some(words) = line.strip_prefix("->") {
                stanzas.push((words.split_whitespace().map(String::from).collect(), String::new()));
            } else if let Some(mac) = line.strip_prefix("---") {
                let stanzas = stanzas.into_iter().map(|(words, body)| {
                    let (tag, arguments) = words.split_first()?;
                    Some(Stanza::new(tag.clone(), arguments.into(), decode(&body)?))
                });
                return Some(Self { stanzas: stanzas.collect::<Option<_>>()?, mac: decode(mac)? });
            } else {
                stanzas.last_mut()?.1.push_str(line.trim());
            }
        }
        None
    }

    pub fn encode(&self) -> Vec<u8> {
        format!("{} {}\n", self.authenticated(), Base64Unpadded::encode_string(&self.mac)).into()
    }

    /// Gives it the MAC that `file_key` makes.
    pub fn mend(&mut self, file_key: &FileKey) {
        let mut key = [0; 32];
        Hkdf::<Sha256>::new(None, file_key.expose_secret()).expand(b"header", &mut key).unwrap();
        let mac = Hmac::<Sha256>::new_from_slice(&key).unwrap().chain_update(self.authenticated());
        self.mac = mac.finalize().into_bytes().to_vec();
    }

    fn authenticated(&self) -> String {
        let mut text = String::from("age-encryption.org/v1\n");
        for stanza in &self.stanzas {
            text.extend(["-> ", stanza.tag()]);
            text.extend(stanza.arguments().iter().flat_map(|word| [" ", word]));
            let (full_lines, last_line) = stanza.body().as_chunks::<48>();
            for line in full_lines.iter().map(|line| &line[..]).chain([last_line]) {
                text.extend(["\n", &Base64Unpadded::encode_string(line)]);
            }
            text.push('\n');
        }
        text + "---"
    }
}

fn decode(base64: &str) -> Option<Vec<u8>> {
    Base64Unpadded::decode_vec(base64.trim().trim_end_matches('=')).ok()
}
