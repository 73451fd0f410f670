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

impl FileStart {
    pub(super) fn new(
        is_signed: bool,
        rng: &mut dyn RandomSource,
        wrap: impl FnOnce(&FileKey, &mut dyn RandomSource) -> Result<Vec<Stanza>>,
    ) -> Result<Self> {
        let (file_key, nonce) = (FileKey(random_bytes(rng)?), *random_bytes(rng)?);
        let header = header::write(&wrap(&file_key, rng)?, is_signed, &file_key)?;
        Ok(Self { header, nonce, key: PayloadKey::new(&file_key, &nonce) })
    }

    pub(super) fn with_rng(
        recipients: &[Recipient],
        is_signed: bool,
        rng: &mut dyn RandomSource,
    ) -> Result<Self> {
        check(recipients)?;
        Self::new(is_signed, rng, |file_key, rng| {
            recipients.iter().map(|recipient| recipient.wrap_with_rng(file_key, rng)).collect()
        })
    }

    /// Makes the stanzas on every core.
    #[cfg(feature = "std")]
    pub(super) fn on_every_core(recipients: &[Recipient], is_signed: bool) -> Result<Self> {
        use std::sync::{
            OnceLock,
            atomic::{AtomicUsize, Ordering},
        };

        /// Fewer take less time than starting a thread.
        const STANZAS_PER_WORKER: usize = 4;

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
                super::pipeline::hire(scope, recipients.len() / STANZAS_PER_WORKER, &work);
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
