//! Base64 with a checksum between BEGIN and END lines, for authorities, signatures and sealed
//! messages. It is read however an editor, a mail program or a shell left its white space.

use alloc::{string::String, vec, vec::Vec};

use base64ct::{Base64, Encoding};
use byname_schemes::{declassify, hash};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{charset::trimmed_lines, object::ObjectKind};
use crate::Result;

const CHECKSUM_LEN: usize = 4;

#[derive(Clone, Copy)]
pub(crate) struct Armor {
    pub(crate) kind: ObjectKind,
    label: &'static str,
}

impl Armor {
    pub(crate) const PUBLIC_PARAMS: Self =
        Self { kind: ObjectKind::PublicParams, label: "BYNAME AUTHORITY PUBLIC KEY" };
    pub(crate) const AUTHORITY: Self =
        Self { kind: ObjectKind::Authority, label: "BYNAME AUTHORITY SECRET KEY" };
    pub(crate) const SHARE: Self =
        Self { kind: ObjectKind::Share, label: "BYNAME AUTHORITY SHARE" };
    pub(crate) const SIGNATURE: Self =
        Self { kind: ObjectKind::Signature, label: "BYNAME SIGNATURE" };
    pub(crate) const SEALED_MESSAGE: Self =
        Self { kind: ObjectKind::SealedMessage, label: "BYNAME SEALED MESSAGE" };

    /// The kind of object that this line begins.
    pub(crate) fn kind_of(line: &str) -> Option<ObjectKind> {
        [Self::PUBLIC_PARAMS, Self::AUTHORITY, Self::SHARE, Self::SIGNATURE, Self::SEALED_MESSAGE]
            .into_iter()
            .find(|armor| armor.strip_marker("BEGIN", line).is_some())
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

    pub(crate) fn decode(self, text: &str) -> Result<Zeroizing<Vec<u8>>> {
        let kind = self.kind;
        // Lines may have been joined or wrapped, so no white space counts.
        let mut dense = Zeroizing::new(String::with_capacity(text.len()));
        let lines = trimmed_lines(text).skip_while(|line| line.starts_with('#'));
        dense.extend(lines.flat_map(str::split_whitespace));
        let rest = self.strip_marker("BEGIN", &dense).ok_or_else(|| kind.not_found(None))?;
        // A search for a longer pattern would branch on the characters of a secret.
        let (base64, rest) = rest.split_at(rest.find('-').unwrap_or(rest.len()));
        let Some(rest) = self.strip_marker("END", rest) else {
            return Err(error!(
                InvalidArmor,
                "this is {kind}, but its END line is missing or damaged"
            ));
        };
        ensure!(rest.is_empty(), InvalidArmor, "this is {kind} with more text after its END line");

        // These are padding, or bits of the checksum.
        declassify::bytes(&base64.as_bytes()[base64.len().saturating_sub(2)..]);
        let mut bytes = Zeroizing::new(vec![0; base64.len()]);
        let object_len = Base64::decode(base64, &mut bytes)
            .ok()
            .and_then(<[u8]>::split_last_chunk::<CHECKSUM_LEN>)
            .filter(|(object, stored)| declassify::verdict(checksum(object).ct_eq(*stored)))
            .map(|(object, _)| object.len())
            .ok_or_else(|| {
                error!(InvalidArmor, "this is {kind}, but damaged: its checksum fails")
            })?;
        bytes.truncate(object_len);
        Ok(bytes)
    }

    /// What follows the BEGIN or the END line at the start of `text`, however that is spaced.
    fn strip_marker<'a>(self, word: &str, text: &'a str) -> Option<&'a str> {
        let mut words = ["-----", word].into_iter().chain(self.label.split(' ')).chain(["-----"]);
        words.try_fold(text, |rest, word| rest.trim_start().strip_prefix(word))
    }
}

fn checksum(object: &[u8]) -> [u8; CHECKSUM_LEN] {
    let [a, b, c, d, ..] = *hash("byname/v1/checksum", &[object]);
    [a, b, c, d]
}
