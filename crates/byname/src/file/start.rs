//! Starting a new file: its key, its header and its nonce.

use alloc::vec::Vec;

use byname_schemes::random_bytes;

use super::{
    FileKey, Stanza, header,
    payload::{PayloadKey, PayloadNonce},
};
use crate::{RandomSource, Recipient, Result};

pub(super) struct FileStart {
    pub(super) header: Vec<u8>,
    pub(super) nonce: PayloadNonce,
    pub(super) key: PayloadKey,
}

/// Makes a header one recipient at a time, for a caller that shares its thread.
///
/// ```
/// # use byname::{*, file::*};
/// # let key = Authority::generate(SetupOptions::new())?.extract(&"kim".parse()?, KeyUse::Both)?;
/// let to = vec![Recipient::new(key.public_params(), key.identity())?];
/// let (mut header, mut file) = (HeaderWriter::new(to, &mut OsRandom)?, Vec::new());
/// while header.wrap_next(&mut OsRandom)? {}
/// Encryptor::with_header(header, EncryptOptions::new(), &mut OsRandom)?.finish(&mut file);
/// assert_eq!(decrypt(&key, &file)?, b"");
/// # Ok::<(), byname::Error>(())
/// ```
pub struct HeaderWriter {
    file_key: FileKey,
    nonce: PayloadNonce,
    recipients: Vec<Recipient>,
    stanzas: Vec<Stanza>,
}

impl HeaderWriter {
    /// Checks the recipients, and chooses the file's key.
    pub fn new(recipients: Vec<Recipient>, rng: &mut dyn RandomSource) -> Result<Self> {
        check(&recipients)?;
        Self::without_check(recipients, rng)
    }

    fn without_check(recipients: Vec<Recipient>, rng: &mut dyn RandomSource) -> Result<Self> {
        let (file_key, nonce) = (FileKey(random_bytes(rng)?), *random_bytes(rng)?);
        Ok(Self { file_key, nonce, recipients, stanzas: Vec::new() })
    }

    /// Wraps the file's key for one more recipient, and says whether any remain.
    pub fn wrap_next(&mut self, rng: &mut dyn RandomSource) -> Result<bool> {
        if let Some(recipient) = self.recipients.get(self.stanzas.len()) {
            self.stanzas.push(recipient.wrap_with_rng(&self.file_key, rng)?);
        }
        Ok(self.stanzas.len() < self.recipients.len())
    }

    pub(super) fn finish(
        mut self,
        is_signed: bool,
        rng: &mut dyn RandomSource,
    ) -> Result<FileStart> {
        while self.wrap_next(rng)? {}
        let Self { file_key, nonce, stanzas, .. } = self;
        let header = header::write(&stanzas, is_signed, &file_key)?;
        Ok(FileStart { header, nonce, key: PayloadKey::new(&file_key, &nonce) })
    }
}

opaque_debug!(HeaderWriter);

impl FileStart {
    pub(super) fn new(
        is_signed: bool,
        rng: &mut dyn RandomSource,
        wrap: impl FnOnce(&FileKey, &mut dyn RandomSource) -> Result<Vec<Stanza>>,
    ) -> Result<Self> {
        let mut writer = HeaderWriter::without_check(Vec::new(), rng)?;
        writer.stanzas = wrap(&writer.file_key, rng)?;
        writer.finish(is_signed, rng)
    }

    /// Makes the stanzas on every core.
    #[cfg(feature = "std")]
    pub(super) fn on_every_core(recipients: &[Recipient], is_signed: bool) -> Result<Self> {
        use std::sync::{
            OnceLock,
            atomic::{AtomicUsize, Ordering},
        };

        use crate::cores::{OPERATIONS_PER_WORKER, hire};

        check(recipients)?;
        Self::new(is_signed, &mut crate::OsRandom, |file_key, _| {
            let stanzas: Vec<_> = recipients.iter().map(|_| OnceLock::new()).collect();
            let next = AtomicUsize::new(0);
            let work = || {
                let places = core::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                for place in places.take_while(|&place| place < recipients.len()) {
                    stanzas[place].get_or_init(|| recipients[place].wrap(file_key));
                }
            };
            std::thread::scope(|scope| {
                hire(scope, recipients.len() / OPERATIONS_PER_WORKER, &work);
                work();
            });
            stanzas.into_iter().map(|it| it.into_inner().expect("every place was taken")).collect()
        })
    }
}

fn check(recipients: &[Recipient]) -> Result<()> {
    ensure!(!recipients.is_empty(), InvalidRecipient, "a file needs at least one recipient");
    header::check_stanza_count(recipients.len())?;
    Recipient::check_together(recipients)
}
