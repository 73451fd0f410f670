//! Base64 with a checksum between BEGIN and END lines, for authorities, signatures and sealed
//! messages.

use alloc::{string::String, vec, vec::Vec};

use base64ct::{Base64, Encoding};
use byname_schemes::{declassify, hash};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{object::ObjectKind, pasted::Finder};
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
    pub(crate) const CEREMONY_MESSAGE: Self =
        Self { kind: ObjectKind::CeremonyMessage, label: "BYNAME CEREMONY MESSAGE" };
    pub(crate) const CEREMONY_STATE: Self =
        Self { kind: ObjectKind::CeremonyState, label: "BYNAME CEREMONY SECRET STATE" };

    /// Only its label is this module's: age's armor has no checksum.
    const ENCRYPTED_FILE: Self =
        Self { kind: ObjectKind::EncryptedFile, label: "AGE ENCRYPTED FILE" };

    /// `label` has no spaces.
    pub(crate) fn with_label(label: &str) -> Option<Self> {
        let all = [
            Self::PUBLIC_PARAMS,
            Self::AUTHORITY,
            Self::SHARE,
            Self::SIGNATURE,
            Self::SEALED_MESSAGE,
            Self::CEREMONY_MESSAGE,
            Self::CEREMONY_STATE,
            Self::ENCRYPTED_FILE,
        ];
        all.into_iter().find(|it| it.label.bytes().filter(|&byte| byte != b' ').eq(label.bytes()))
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

    /// The caller has found that `text` has this kind of armor.
    pub(crate) fn decode(self, text: &str) -> Result<Zeroizing<Vec<u8>>> {
        let (kind, mut finder) = (self.kind, Finder::new(text));
        let mut base64 = Zeroizing::new(Vec::with_capacity(text.len()));
        finder.update(text, &mut |part| {
            base64.extend(part);
            Ok(())
        })?;
        finder.finish()?;

        // These are padding, or bits of the checksum.
        declassify::bytes(&base64[base64.len().saturating_sub(2)..]);
        let mut bytes = Zeroizing::new(vec![0; base64.len()]);
        let object_len = Base64::decode(&*base64, &mut bytes)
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
}

fn checksum(object: &[u8]) -> [u8; CHECKSUM_LEN] {
    let [a, b, c, d, ..] = *hash("byname/v1/checksum", &[object]);
    [a, b, c, d]
}
