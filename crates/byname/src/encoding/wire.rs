//! The binary layout of objects: a tag, a version, fields after their lengths, and extensions.

use byname_schemes::declassify;
#[cfg(feature = "alloc")]
use {alloc::vec::Vec, zeroize::Zeroizing};

use super::object::{Format, ObjectKind, VERSION};
use crate::{Result, Timestamp};

/// The encoding of an empty list of extensions.
pub(crate) const NO_EXTENSIONS: &[u8] = &[0];

/// The bit of an extension's tag that forbids ignoring it.
const CRITICAL: u16 = 0x8000;

/// The tag of an extension that this release knows.
#[derive(Clone, Copy)]
pub(crate) struct Extension(u16);

impl Extension {
    /// An authority is split, and these are its shares' public values.
    pub(crate) const SHARES: Self = Self(1);
    /// An authority names its key server.
    pub(crate) const SERVER_URL: Self = Self(2);
    /// A signature holds its message, and this is the part that the scheme's output does not carry.
    pub(crate) const MESSAGE_REST: Self = Self(CRITICAL | 1);
}

pub(crate) struct Reader<'a> {
    kind: ObjectKind,
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    /// Reads past the tag and the version.
    pub(crate) fn new(format: Format, bytes: &'a [u8]) -> Result<Self> {
        let kind = format.kind;
        declassify::bytes(&bytes[..bytes.len().min(1)]);
        let Some(rest) = bytes.strip_prefix(&[format.tag]) else {
            return Err(kind.not_found(Format::kind_of(bytes)));
        };
        let mut reader = Self { kind, rest };
        let [version] = *reader.array()?;
        ensure!(
            version == VERSION,
            Unsupported,
            "{kind} of version {version} needs a newer Byname"
        );
        Ok(reader)
    }

    /// For a field that has fields of its own.
    pub(crate) fn within(format: Format, field: &'a [u8]) -> Self {
        Self { kind: format.kind, rest: field }
    }

    pub(crate) fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).ok_or_else(|| self.cut_short())
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<&'a [u8; N]> {
        let (array, rest) = self.rest.split_first_chunk().ok_or_else(|| self.cut_short())?;
        self.rest = rest;
        declassify::bytes(array);
        Ok(array)
    }

    /// Unix seconds, in eight big-endian bytes.
    pub(crate) fn time(&mut self) -> Result<Timestamp> {
        Timestamp::from_unix(u64::from_be_bytes(*self.array()?))
            .map_err(|_| error!(Malformed, "this is {} whose time is out of range", self.kind))
    }

    /// Bytes after their length in four big-endian bytes.
    pub(crate) fn field(&mut self) -> Result<&'a [u8]> {
        self.secret_field().inspect(|field| declassify::bytes(field))
    }

    /// The same, but only the length may be known.
    pub(crate) fn secret_field(&mut self) -> Result<&'a [u8]> {
        let len = u32::from_be_bytes(*self.array()?);
        self.take(len.try_into().unwrap_or(usize::MAX))
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Reads the extensions, which end an object, and returns them as they were encoded.
    pub(crate) fn finish(self) -> Result<&'a [u8]> {
        let encoded = self.rest;
        self.finish_finding(None).map(|_| encoded)
    }

    /// Reads the extensions, and returns the value of the `wanted` one if it is there.
    pub(crate) fn finish_finding(mut self, wanted: Option<Extension>) -> Result<Option<&'a [u8]>> {
        let kind = self.kind;
        let [count] = *self.array()?;
        let (mut previous, mut found) = (None, None);
        for _ in 0..count {
            let tag = u16::from_be_bytes(*self.array()?);
            ensure!(previous < Some(tag), Malformed, "the extensions of {kind} are out of order");
            let is_wanted = wanted.is_some_and(|wanted| wanted.0 == tag);
            ensure!(
                is_wanted || tag & CRITICAL == 0,
                Unsupported,
                "{kind} with the critical extension {tag:#06x} needs a newer Byname"
            );
            found = Some(self.field()?).filter(|_| is_wanted).or(found);
            previous = Some(tag);
        }
        ensure!(self.rest.is_empty(), Malformed, "this is {kind} with more bytes after its end");
        Ok(found)
    }

    fn cut_short(&self) -> crate::Error {
        error!(Malformed, "this is {} that is cut short", self.kind)
    }
}

/// The encoding of a list of one extension.
#[cfg(feature = "alloc")]
pub(crate) fn only_extension(tag: Extension, value: &[u8]) -> Vec<u8> {
    [&[1][..], &tag.0.to_be_bytes(), &length_of(value), value].concat()
}

pub(crate) fn length_of(field: &[u8]) -> [u8; 4] {
    u32::try_from(field.len()).expect("every field has a far smaller limit").to_be_bytes()
}

/// Encodes an object: its fixed-width part, its fields, and its extensions as already encoded.
#[cfg(feature = "alloc")]
pub(crate) fn encode(
    format: Format,
    fixed: &[u8],
    fields: &[&[u8]],
    extensions: &[u8],
) -> Zeroizing<Vec<u8>> {
    // Growing would leave copies of a secret behind.
    let fields_len: usize = fields.iter().map(|field| 4 + field.len()).sum();
    let mut bytes = Vec::with_capacity(2 + fixed.len() + fields_len + extensions.len());
    bytes.extend([format.tag, VERSION]);
    bytes.extend(fixed);
    for &field in fields {
        bytes.extend(length_of(field));
        bytes.extend(field);
    }
    bytes.extend(extensions);
    bytes.into()
}
