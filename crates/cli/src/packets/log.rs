//! The format of the file of `--state`. A sender's last record counts.
//!
//! A record has 64 bytes, so none straddles a disk's sectors, and a crash leaves each one whole or absent.

use std::{
    collections::HashMap,
    io::{self, Read},
};

use byname::packet::Window;
use sha2::{Digest, Sha256};

pub const RECORD_LEN: usize = 64;
/// It stands in the first record, in place of a sender.
const TITLE: Sender = *b"byname packet windows, format 1\n";

/// The hash of an authority's fingerprint and an identity.
pub type Sender = [u8; 32];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// The last second of the sender's epoch.
    pub end: u64,
    pub window: Window,
}

pub fn encode(sender: &Sender, Entry { end, window }: Entry) -> Vec<u8> {
    let body = [&sender[..], &end.to_be_bytes(), &window.to_bytes()].concat();
    [&body[..], &Sha256::digest(&body)[..8]].concat()
}

fn decode(record: &[u8]) -> Option<(Sender, Entry)> {
    let (sender, rest) = record.split_first_chunk()?;
    let (end, rest) = rest.split_first_chunk()?;
    let entry =
        Entry { end: u64::from_be_bytes(*end), window: Window::from_bytes(*rest.first_chunk()?) };
    (encode(sender, entry) == record).then_some((*sender, entry))
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Log {
    pub entries: HashMap<Sender, Entry>,
    /// The windows of the epochs that ended by this second are forgotten, so their packets are refused whatever
    /// the clock and `--grace` say.
    pub horizon: u64,
}

pub enum Fault {
    Foreign,
    Damaged,
    Unreadable(io::Error),
}

impl Log {
    pub fn read(mut file: impl Read) -> Result<Self, Fault> {
        let (mut log, mut record, mut is_first) = (Self::default(), Vec::new(), true);
        loop {
            record.clear();
            file.by_ref()
                .take(RECORD_LEN as u64)
                .read_to_end(&mut record)
                .map_err(Fault::Unreadable)?;
            match (decode(&record), std::mem::take(&mut is_first)) {
                (None, _) if record.is_empty() => return Ok(log),
                (Some((TITLE, title)), true) => log.horizon = title.end,
                (_, true) if !record.starts_with(&TITLE) => return Err(Fault::Foreign),
                (Some((sender, entry)), _) => _ = log.entries.insert(sender, entry),
                // A full disk or a power cut leaves these, of packets that were never passed on.
                (None, false) if record.len() < RECORD_LEN || record == [0; RECORD_LEN] => {}
                (None, _) => return Err(Fault::Damaged),
            }
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut records = encode(&TITLE, Entry { end: self.horizon, ..Entry::default() });
        records.extend(self.entries.iter().flat_map(|(sender, &entry)| encode(sender, entry)));
        records
    }
}
