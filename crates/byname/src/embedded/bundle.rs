//! All that one device needs, in one block of flash.

use core::{fmt, iter};

use byname_schemes::{declassify, hash};
use subtle::ConstantTimeEq;

use super::{IdentityKeyRef, IdentityRef, PublicParamsRef};
use crate::{
    Result,
    encoding::{object::Format, wire::Reader},
};

const CHECKSUM_LEN: usize = 32;

/// What `byname export` writes: an authority, perhaps a key, and perhaps some recipients.
///
/// The host has already verified the contents, and hashed each identity where that saves the device
/// time. Loading checks only a checksum, which finds damage but not forgery. The caller must wipe
/// the bytes.
#[derive(Clone, Copy)]
pub struct Bundle<'a> {
    bytes: &'a [u8],
    params: PublicParamsRef<'a>,
    key: Option<IdentityKeyRef<'a>>,
}

impl<'a> Bundle<'a> {
    /// Reads the bundle at the start of `flash`. Whatever follows it, such as the rest of a page, is ignored.
    pub fn load(flash: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(Format::BUNDLE, flash)?;
        let (contents, stored) = (reader.secret_field()?, reader.array::<CHECKSUM_LEN>()?);
        let is_whole = declassify::verdict(checksum(contents).ct_eq(stored));
        ensure!(is_whole, InvalidKey, "the bundle is damaged: its checksum is wrong");
        let bytes = &flash[..flash.len() - reader.rest().len()];

        let mut reader = Reader::within(Format::BUNDLE, contents);
        let mut params = PublicParamsRef::from_bytes(reader.field()?)?;
        let secrets = [reader.secret_field()?, reader.secret_field()?];
        params.names = Names::read(reader.field()?)?;
        reader.finish()?;
        let key = match (secrets, params.names.identities().next()) {
            ([[], []], _) => None,
            (_, Some(holder)) => Some(IdentityKeyRef::new(params, holder, secrets)?),
            (_, None) => return Err(error!(Malformed, "the bundle's key has no identity")),
        };
        Ok(Self { bytes, params, key })
    }

    /// The bundle's bytes, without whatever followed them in flash.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The authority's public parameters.
    pub fn public_params(&self) -> &PublicParamsRef<'a> {
        &self.params
    }

    /// The device's key. It is an error if the bundle has none.
    pub fn key(&self) -> Result<&IdentityKeyRef<'a>> {
        self.key.as_ref().ok_or_else(|| error!(NoMatchingKey, "this bundle has no key"))
    }

    /// The recipients, in the order in which they were exported. A device can also seal to any
    /// other identity.
    pub fn recipients(&self) -> impl Iterator<Item = IdentityRef<'a>> + use<'a> {
        self.params.names.identities().skip(self.key.iter().len())
    }
}

pub(super) fn checksum(contents: &[u8]) -> byname_schemes::Digest {
    hash("byname/v1/bundle", &[contents])
}

/// A bundle's identities, each with what was prepared for it. The key's comes first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Names<'a>(&'a [u8]);

impl<'a> Names<'a> {
    fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::within(Format::BUNDLE, bytes);
        while !reader.rest().is_empty() {
            IdentityRef::from_canonical(reader.field()?)?;
            reader.field()?;
        }
        Ok(Self(bytes))
    }

    fn entries(self) -> impl Iterator<Item = [&'a [u8]; 2]> {
        let mut reader = Reader::within(Format::BUNDLE, self.0);
        iter::from_fn(move || {
            (!reader.rest().is_empty())
                .then(|| Some([reader.field().ok()?, reader.field().ok()?]))?
        })
    }

    fn identities(self) -> impl Iterator<Item = IdentityRef<'a>> {
        self.entries().filter_map(|[name, _]| IdentityRef::from_canonical(name).ok())
    }

    pub(super) fn are_unprepared(self) -> bool {
        self.entries().all(|[_, prepared]| prepared.is_empty())
    }

    /// Nothing, for an identity that is not here.
    pub(crate) fn prepared_for(self, identity: &[u8]) -> &'a [u8] {
        let found =
            self.entries().find(|&[name, prepared]| name == identity && !prepared.is_empty());
        found.map_or(&[], |[_, prepared]| prepared)
    }
}

impl fmt::Debug for Bundle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bundle")
            .field("authority", self.params.fingerprint())
            .field("key", &self.key)
            .finish_non_exhaustive()
    }
}
