//! How values cross the boundary. The other side is `js/src/wasm/codec.ts`.
//!
//! Every number, flag and length is one `f64`. In a request, bytes follow their length. In a reply,
//! they stay where they are, and only their address and length are sent.

use alloc::{string::String, vec::Vec};

/// What is left to read of an operation's arguments.
pub struct Request<'a>(pub(crate) &'a [u8]);

/// An operation's result.
pub struct Reply {
    numbers: Vec<f64>,
    /// The bytes that `numbers` point to.
    buffers: Vec<Vec<u8>>,
}

impl Reply {
    pub(crate) const fn new() -> Self {
        Self { numbers: Vec::new(), buffers: Vec::new() }
    }

    pub(crate) fn address(&self) -> *const f64 {
        self.numbers.as_ptr()
    }
}

/// What JavaScript can pass to an operation.
pub trait Decode<'a> {
    /// Reads the next value.
    fn decode(request: &mut Request<'a>) -> Self;
}

/// What an operation can return to JavaScript.
pub trait Encode {
    /// Adds this value to the reply.
    fn encode(self, reply: &mut Reply);
}

impl Encode for () {
    fn encode(self, _: &mut Reply) {}
}

// A number in JavaScript is exact up to 2⁵³, which is more than any length, time or counter.
#[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
impl Decode<'_> for u64 {
    fn decode(request: &mut Request<'_>) -> Self {
        let (number, rest) = request.0.split_first_chunk().expect("an argument is missing");
        request.0 = rest;
        f64::from_le_bytes(*number) as Self
    }
}

#[allow(clippy::cast_precision_loss)]
impl Encode for u64 {
    fn encode(self, reply: &mut Reply) {
        reply.numbers.push(self as f64);
    }
}

impl Decode<'_> for usize {
    fn decode(request: &mut Request<'_>) -> Self {
        u64::decode(request).try_into().expect("a length or an index fits in memory")
    }
}

impl Encode for usize {
    fn encode(self, reply: &mut Reply) {
        (self as u64).encode(reply);
    }
}

impl Decode<'_> for bool {
    fn decode(request: &mut Request<'_>) -> Self {
        u64::decode(request) != 0
    }
}

impl Encode for bool {
    fn encode(self, reply: &mut Reply) {
        u64::from(self).encode(reply);
    }
}

impl<'a> Decode<'a> for &'a [u8] {
    fn decode(request: &mut Request<'a>) -> Self {
        let (len, bytes) = (usize::decode(request), request.0);
        request.0 = &bytes[len..];
        &bytes[..len]
    }
}

impl Decode<'_> for Vec<u8> {
    fn decode(request: &mut Request<'_>) -> Self {
        <&[u8]>::decode(request).into()
    }
}

impl Encode for Vec<u8> {
    fn encode(self, reply: &mut Reply) {
        self.as_ptr().expose_provenance().encode(reply);
        self.len().encode(reply);
        reply.buffers.push(self);
    }
}

impl<'a> Decode<'a> for &'a str {
    fn decode(request: &mut Request<'a>) -> Self {
        str::from_utf8(Decode::decode(request)).expect("JavaScript encodes text as UTF-8")
    }
}

impl Decode<'_> for String {
    fn decode(request: &mut Request<'_>) -> Self {
        <&str>::decode(request).into()
    }
}

impl Encode for String {
    fn encode(self, reply: &mut Reply) {
        self.into_bytes().encode(reply);
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Option<T> {
    fn decode(request: &mut Request<'a>) -> Self {
        bool::decode(request).then(|| T::decode(request))
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(self, reply: &mut Reply) {
        self.is_some().encode(reply);
        if let Some(value) = self {
            value.encode(reply);
        }
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Vec<T> {
    fn decode(request: &mut Request<'a>) -> Self {
        (0..usize::decode(request)).map(|_| T::decode(request)).collect()
    }
}

impl<T: Encode> Encode for Vec<T> {
    fn encode(self, reply: &mut Reply) {
        self.len().encode(reply);
        for item in self {
            item.encode(reply);
        }
    }
}
