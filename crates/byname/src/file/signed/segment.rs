//! Segments: the preamble and the content, cut up and signed by the one-time key.
//!
//! A segment, its signature and a trailer make a frame. Every frame but the last fills 16 chunks exactly, so
//! any frame can be done on any core.

use alloc::vec::Vec;

use byname_schemes::{Digest, hash};
use zeroize::Zeroizing;

use super::one_time_key::{SigningKey, VerifyingKey};
use crate::{
    Result, Signature, Stamp, Timestamp,
    aead::TAG_LEN,
    file::payload::{Buffer, CHUNK_LEN, PayloadKey, Run, SEALED_CHUNK_LEN},
};

const CHUNKS_PER_FRAME: usize = 16;
pub(super) const SEALED_FRAME_LEN: usize = CHUNKS_PER_FRAME * SEALED_CHUNK_LEN;

const TIME_LEN: usize = 8;

pub(super) struct Framing {
    key: PayloadKey,
    preamble_hash: Digest,
    /// That of the one-time key's signatures.
    value_len: usize,
    /// Room for a stamp, if the preamble has one.
    trailer_len: usize,
}

pub(super) struct SegmentSignature {
    statement: Digest,
    value: Vec<u8>,
}

/// A hash of the preamble and of each segment so far. The trailer's stamp covers it.
pub(super) struct Transcript(pub(super) Digest);

impl Transcript {
    pub(super) fn add(&mut self, SegmentSignature { statement, value }: &SegmentSignature) {
        self.0 = hash("byname/v1/signed-file/transcript", &[&*self.0, &**statement, value]);
    }
}

/// A frame whose segment's signature holds.
pub(super) struct Opened {
    pub(super) segment_len: usize,
    pub(super) signature: SegmentSignature,
    /// Not verified yet.
    pub(super) stamp: Option<Stamp>,
}

impl Framing {
    /// `signature` is the one in `preamble`.
    pub(super) fn new(
        key: PayloadKey,
        preamble: &[u8],
        value_len: usize,
        signature: &Signature,
    ) -> (Self, Transcript) {
        let preamble_hash = hash("byname/v1/signed-file/preamble", &[preamble]);
        let trailer_len = signature.stamp().map_or(0, |stamp| TIME_LEN + stamp.signature().len());
        (
            Self { key, preamble_hash: preamble_hash.clone(), value_len, trailer_len },
            Transcript(preamble_hash),
        )
    }

    pub(super) fn has_trailer(&self) -> bool {
        self.trailer_len > 0
    }

    fn footer_len(&self) -> usize {
        self.value_len + self.trailer_len
    }

    /// That of each segment but the last.
    pub(super) fn segment_len(&self) -> usize {
        CHUNKS_PER_FRAME * CHUNK_LEN - self.footer_len()
    }

    pub(super) fn sealed_len(&self, segment: Run<'_>) -> usize {
        let len = segment.bytes.len() + self.footer_len();
        len + len.div_ceil(CHUNK_LEN) * TAG_LEN
    }

    /// The length of the frames for this many more bytes of segments.
    pub(super) fn framed_len(&self, len: u64) -> Option<u64> {
        len.checked_add(len.div_ceil(self.segment_len() as u64) * self.footer_len() as u64)
    }

    fn statement(&self, segment: Run<'_>) -> Digest {
        // BLAKE3 is several times as fast as SHA-256 wherever that has no instructions, as in WebAssembly.
        let mut hasher = Zeroizing::new(blake3::Hasher::new());
        let content_hash = hasher.update(segment.bytes).finalize();
        let (index, is_last) = (segment.first_index.to_be_bytes(), [segment.ends_file.into()]);
        let fields = [&self.preamble_hash[..], &index, &is_last, content_hash.as_bytes()];
        hash("byname/v1/signed-file/segment", &fields)
    }

    pub(super) fn sign(&self, one_time_key: &SigningKey, segment: Run<'_>) -> SegmentSignature {
        let statement = self.statement(segment);
        SegmentSignature { value: one_time_key.sign(&statement), statement }
    }

    /// Writes [`sealed_len`](Self::sealed_len) bytes.
    pub(super) fn seal(
        &self,
        segment: Run<'_>,
        signature: &SegmentSignature,
        stamp: Option<&Stamp>,
        output: &mut [u8],
    ) {
        // Only the chunk that the footer joins is copied.
        let (whole, rest) = segment.bytes.split_at(segment.bytes.len() / CHUNK_LEN * CHUNK_LEN);
        let mut tail = Buffer(Vec::with_capacity(rest.len() + self.footer_len()));
        tail.0.extend_from_slice(rest);
        tail.0.extend(&signature.value);
        if let Some(stamp) = stamp {
            tail.0.extend(stamp.time().to_unix().to_be_bytes());
            tail.0.extend(stamp.signature());
        }
        tail.0.resize(rest.len() + self.footer_len(), 0);

        let (first_index, mut written) = (segment.first_index * CHUNKS_PER_FRAME as u64, 0);
        if !whole.is_empty() {
            written = self.key.seal(Run { first_index, bytes: whole, ends_file: false }, output);
        }
        let first_index = first_index + (whole.len() / CHUNK_LEN) as u64;
        self.key.seal(Run { first_index, bytes: &tail.0, ..segment }, &mut output[written..]);
    }

    /// Leaves the segment at the start of `output`, which is as long as the sealed frame. On failure,
    /// `output` is wiped.
    pub(super) fn open(
        &self,
        one_time_key: &VerifyingKey,
        frame: Run<'_>,
        output: &mut [u8],
    ) -> Result<Opened> {
        let first_index = frame.first_index * CHUNKS_PER_FRAME as u64;
        let (len, outcome) = self.key.open(Run { first_index, ..frame }, output);
        let opened = outcome.and_then(|()| {
            self.verify(one_time_key, Run { bytes: &output[..len], ..frame }).ok_or_else(|| {
                error!(
                    BadSignature,
                    "the content is not what was signed: its segment {} was changed, moved or cut",
                    frame.first_index + 1
                )
            })
        });
        opened.inspect_err(|_| zeroize::Zeroize::zeroize(output))
    }

    fn verify(&self, one_time_key: &VerifyingKey, frame: Run<'_>) -> Option<Opened> {
        let segment_len = frame.bytes.len().checked_sub(self.footer_len())?;
        let (bytes, footer) = frame.bytes.split_at(segment_len);
        let (value, trailer) = footer.split_at(self.value_len);
        let statement = self.statement(Run { bytes, ..frame });
        one_time_key.accepts(&statement, value).then_some(())?;

        let stamp = trailer.split_first_chunk().filter(|_| trailer.iter().any(|&byte| byte != 0));
        let stamp = stamp.map(|(time, signature)| {
            // A time that is out of range makes a stamp that fails, and costs no content.
            let time = Timestamp::from_unix(u64::from_be_bytes(*time)).unwrap_or(Timestamp::MAX);
            Stamp::new(time, signature.into())
        });
        let signature = SegmentSignature { statement, value: value.into() };
        (frame.ends_file || stamp.is_none()).then_some(Opened { segment_len, signature, stamp })
    }
}
