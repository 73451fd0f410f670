//! Which schemes a file uses, told without those schemes.

use alloc::vec::Vec;

use crate::{
    ObjectKind, dearmor_sealed,
    embedded::PublicParamsRef,
    encoding::{armor::Armor, bech32::Prefix, object::Format, pasted, wire::Reader},
};

/// The [codes](crate::SchemeInfo::code) of the schemes that a file names, whether or not this build
/// has them. A program can thus choose a build that reads the file.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// let params = authority.public_params();
/// let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
/// for file in [&params.serialize(), &*authority.serialize(), &*key.serialize()] {
///     let codes = SchemeCodes::of(file.as_bytes());
///     assert_eq!(codes.encryption, [params.encryption_scheme().code]);
///     assert_eq!(codes.signature, [params.signature_scheme().code]);
/// }
/// assert_eq!(SchemeCodes::of(b"Dear Kim,"), SchemeCodes::default());
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchemeCodes {
    /// The codes of encryption schemes.
    pub encryption: Vec<u8>,
    /// The codes of signature schemes.
    pub signature: Vec<u8>,
}

impl SchemeCodes {
    /// Reads an authority's public or secret file, a key file, a recipient string, a signature or a
    /// sealed message. Nothing is verified. Any other file, or a damaged part, gives no codes.
    pub fn of(file: &[u8]) -> Self {
        let mut codes = Self::default();
        codes.add_file(file);
        codes
    }

    fn add_file(&mut self, file: &[u8]) -> Option<()> {
        // Every format begins with its tag and its version.
        let first_code = |bytes: &[u8]| bytes.get(2).copied();
        match ObjectKind::find(file)? {
            ObjectKind::PublicParams => self.add_params(&Armor::PUBLIC_PARAMS.read(file).ok()?)?,
            ObjectKind::Authority => {
                self.add_holder(Format::AUTHORITY, 0, &Armor::AUTHORITY.read(file).ok()?)?;
            }
            ObjectKind::Key => self.add_lines(Format::KEY, Prefix::KEY, 0, file)?,
            ObjectKind::Recipient => {
                self.add_lines(Format::RECIPIENT, Prefix::RECIPIENT, 1, file)?;
            }
            ObjectKind::Signature => {
                let bytes = Armor::SIGNATURE.read(file).ok()?;
                let stamped = Reader::new(Format::STAMPED_SIGNATURE, &bytes);
                let inner = stamped.and_then(|mut it| it.time().and_then(|_| it.field()));
                self.signature.push(first_code(inner.unwrap_or(&bytes))?);
            }
            ObjectKind::SealedMessage => {
                self.encryption.push(first_code(&dearmor_sealed(file).ok()?)?);
            }
            _ => {}
        }
        Some(())
    }

    fn add_lines(
        &mut self,
        format: Format,
        prefix: Prefix,
        skip: usize,
        file: &[u8],
    ) -> Option<()> {
        let text = format.kind.read_text(file).ok()?;
        for line in pasted::entries(&text).into_iter().filter(|line| prefix.begins(line)) {
            self.add_holder(format, skip, &prefix.decode(line)?);
        }
        Some(())
    }

    /// For an object whose first field, after `skip` fixed bytes, holds public parameters.
    fn add_holder(&mut self, format: Format, skip: usize, bytes: &[u8]) -> Option<()> {
        let mut reader = Reader::new(format, bytes).ok()?;
        reader.take(skip).ok()?;
        self.add_params(reader.field().ok()?)
    }

    fn add_params(&mut self, bytes: &[u8]) -> Option<()> {
        let summary = PublicParamsRef::from_bytes(bytes).ok()?.summary;
        self.encryption.push(summary.encryption_code);
        self.signature.push(summary.signature_code);
        Some(())
    }
}
