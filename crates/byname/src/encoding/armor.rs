//! Base64 with a checksum between BEGIN and END lines, for authorities, signatures and sealed
//! messages. It is read however an editor, a mail program or a shell left its white space.

use alloc::{string::String, vec, vec::Vec};

use base64ct::{Base64, Encoding};
use byname_schemes::hash;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{charset::trimmed_lines, object::ObjectKind};
use crate::{
    Result,
    error::{ensure, error},
};

const CHECKSUM_LEN: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Armor {
    kind: ObjectKind,
    label: &'static str,
}

impl Armor {
    pub(crate) const PUBLIC_PARAMS: Self =
        Self { kind: ObjectKind::PublicParams, label: "BYNAME AUTHORITY PUBLIC KEY" };
    pub(crate) const AUTHORITY: Self =
        Self { kind: ObjectKind::Authority, label: "BYNAME AUTHORITY SECRET KEY" };
    pub(crate) const SIGNATURE: Self =
        Self { kind: ObjectKind::Signature, label: "BYNAME SIGNATURE" };
    pub(crate) const SEALED_MESSAGE: Self =
        Self { kind: ObjectKind::SealedMessage, label: "BYNAME SEALED MESSAGE" };

    /// The kind of object that this line begins.
    pub(crate) fn kind_of(line: &str) -> Option<ObjectKind> {
        [Self::PUBLIC_PARAMS, Self::AUTHORITY, Self::SIGNATURE, Self::SEALED_MESSAGE]
            .into_iter()
            .find(|armor| armor.strip_begin(line).is_some())
            .map(|armor| armor.kind)
    }

    pub(crate) fn encode(self, object: &[u8]) -> String {
        let bytes = Zeroizing::new([object, &checksum(object)].concat());
        let base64 = Zeroizing::new(Base64::encode_string(&bytes));
        // Growing would leave copies of a secret behind.
        let mut text = String::with_capacity(base64.len() + base64.len() / 64 + 128);
        text.extend(["-----BEGIN ", self.label, "-----\n"]);
        for start in (0..base64.len()).step_by(64) {
            text.extend([&base64[start..base64.len().min(start + 64)], "\n"]);
        }
        text.extend(["-----END ", self.label, "-----\n"]);
        text
    }

    /// The object in a file of this kind.
    pub(crate) fn read(self, file: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        self.decode(&self.kind.read_text(file)?)
    }

    pub(crate) fn decode(self, text: &str) -> Result<Zeroizing<Vec<u8>>> {
        let kind = self.kind;
        // Lines may have been joined, so line breaks are white space like any other.
        let mut joined = Zeroizing::new(String::with_capacity(text.len()));
        joined.extend(trimmed_lines(text).skip_while(|line| line.starts_with('#')));
        let rest = self.strip_begin(&joined).ok_or_else(|| kind.not_found(None))?;
        let (body, rest) = rest.split_at(rest.find('-').unwrap_or(rest.len()));
        let Some(rest) = strip_all(rest, ["-----END ", self.label, "-----"]) else {
            return Err(error!(InvalidArmor, "this is {kind} that is cut short: no END line"));
        };
        ensure!(rest.is_empty(), InvalidArmor, "this is {kind} with more text after its END line");

        let mut base64 = Zeroizing::new(String::with_capacity(body.len()));
        base64.extend(body.split_whitespace());
        let mut bytes = Zeroizing::new(vec![0; base64.len()]);
        let object_len = Base64::decode(&*base64, &mut bytes)
            .ok()
            .and_then(<[u8]>::split_last_chunk::<CHECKSUM_LEN>)
            .filter(|(object, stored)| checksum(object).ct_eq(*stored).into())
            .map(|(object, _)| object.len())
            .ok_or_else(|| {
                error!(InvalidArmor, "this is {kind}, but damaged: its checksum fails")
            })?;
        bytes.truncate(object_len);
        Ok(bytes)
    }

    fn strip_begin(self, text: &str) -> Option<&str> {
        strip_all(text, ["-----BEGIN ", self.label, "-----"])
    }
}

fn strip_all<'a>(text: &'a str, prefixes: [&str; 3]) -> Option<&'a str> {
    prefixes.into_iter().try_fold(text, str::strip_prefix)
}

fn checksum(object: &[u8]) -> [u8; CHECKSUM_LEN] {
    let [a, b, c, d, ..] = *hash("byname/v1/checksum", &[object]);
    [a, b, c, d]
}
