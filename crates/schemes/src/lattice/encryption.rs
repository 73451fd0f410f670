//! Algorithms 3 and 4 of Güneysu and Oder, "Towards lightweight identity-based encryption for the
//! post-quantum-secure Internet of Things". Alone, they resist only chosen plaintexts.
//!
//! Each holds one whole polynomial, and pieces of the others, so that it fits a Cortex-M0.

use byname_math::{
    Keystream, Wiped,
    ring::{PART, Packing},
};
use zeroize::Zeroizing;

use super::{
    Dlp, MESSAGE_BITS, Message, PIECE,
    values::{Piece, Values},
};
use crate::{Error, Result};

/// Where the rest of a ciphertext goes.
pub enum Sink<'a> {
    /// Takes the ciphertext.
    Write(&'a mut [u8]),
    /// Gathers the bits in which it differs from one that was received.
    Compare(&'a [u8], &'a mut i32),
}

impl Sink<'_> {
    fn put(&mut self, packing: &Packing, numbers: &Piece, room: &mut Piece) {
        const TOO_SHORT: &str = "the ciphertext's length was checked";
        let len = packing.len_of(PIECE);
        match self {
            Self::Write(rest) => packing.pack(numbers, rest.split_off_mut(..len).expect(TOO_SHORT)),
            Self::Compare(rest, difference) => {
                packing.unpack(rest.split_off(..len).expect(TOO_SHORT), room);
                **difference |= numbers.iter().zip(room).fold(0, |bits, (a, b)| bits | a ^ *b);
            }
        }
    }
}

impl Dlp {
    /// Gives `sink` the transform of u = r·h + e₁, and then v = r·t + e₂ + m·(q − 1)/2. The sink
    /// must have the length of a ciphertext. Alone, this does not resist chosen ciphertexts.
    #[expect(clippy::cast_possible_truncation, reason = "noise is within ±3")]
    #[inline(never)]
    pub fn encrypt(
        &self,
        [mut h, mut t]: [Values<'_>; 2],
        message: &Message,
        coins: &[u8; 32],
        mut sink: Sink<'_>,
    ) -> Result<()> {
        let (ring, mut stream) = (self.ring, Keystream::new(coins));
        let (mut part, mut room) = (Wiped([0; PART]), Wiped([0; PIECE]));
        with_zeros(ring.n(), &mut |r| {
            self.noise.fill(&mut stream, r);
            ring.forward(r);
            with_zeros(ring.n(), &mut |e1| {
                for small in e1.as_chunks_mut::<PIECE>().0 {
                    self.noise.fill(&mut stream, &mut *room);
                    small.iter_mut().zip(&*room).for_each(|(small, &e)| *small = e as i8);
                }
                for (place, r) in r.chunks_mut(PART).enumerate() {
                    ring.forward_part(e1, place, &mut part);
                    for (u, r) in part.as_chunks_mut().0.iter_mut().zip(r.chunks_mut(PIECE)) {
                        ring.multiply_add(u, r, h.next(self, &mut room)?);
                        sink.put(&self.whole, u, &mut room);
                        ring.multiply(r, t.next(self, &mut room)?);
                    }
                }
                Ok(())
            })?;
            ring.inverse_of_product(r);

            self.encode(message, &mut part);
            for copy in r.chunks_mut(ring.n() / self.repeats) {
                for (v, encoded) in copy.as_chunks_mut().0.iter_mut().zip(part.as_chunks().0) {
                    self.noise.fill(&mut stream, &mut *room);
                    self.mask(v, &room, encoded);
                    self.compress(v);
                    sink.put(&self.v, v, &mut room);
                }
            }
            Ok(())
        })
    }

    /// m·(q − 1)/2, less q so that adding a product leaves it within ±q.
    fn encode(&self, message: &Message, encoded: &mut [i32; MESSAGE_BITS]) {
        let q = self.ring.q();
        const { Packing::of::<1>() }.unpack(message, encoded);
        for bit in encoded {
            *bit = *bit * (q / 2) - q;
        }
    }

    /// The noise can take a sum just below −q.
    fn mask(&self, product: &mut Piece, e2: &Piece, encoded: &Piece) {
        let ring = *self.ring;
        update(product, [e2, encoded], |v, e, m| ring.lifted(ring.lifted(v + e + m)));
    }

    /// A bit is 1 if its coefficients of w are, on average, nearer to q/2 than to 0. The ciphertext
    /// must have the right length. Alone, this does not resist chosen ciphertexts.
    #[inline(never)]
    pub fn decrypt(&self, s2: Values<'_>, ciphertext: &[u8]) -> Result<Zeroizing<Message>> {
        let (ring, mut message) = (*self.ring, Zeroizing::new(Message::default()));
        // Of (q − 1)/2 − |w|, for w within ±q/2.
        let mut sums = Wiped([0; MESSAGE_BITS]);
        self.unmask(s2, ciphertext, &mut |place, [v, product]| {
            update(&mut sums.as_chunks_mut().0[place], [v, product], move |sum, v, product| {
                // Flipping a negative one's bits folds the two halves of 0..q onto each other.
                let past_half = ring.lifted(v - product) - ring.q() / 2 - 1;
                sum + (past_half ^ past_half >> 31)
            });
        })?;
        let limit = (0..self.repeats).map(|_| ring.q() / 2 - ring.q() / 4).sum::<i32>();
        for (byte, sums) in message.iter_mut().zip(sums.as_chunks::<8>().0) {
            *byte = sums
                .iter()
                .rfold(0, |bits, sum| bits << 1 | (sum - limit).cast_unsigned() >> 31)
                .to_le_bytes()[0];
        }
        Ok(message)
    }

    /// Gives `take` the pieces of v and of u·s₂, each with its place in the message.
    pub(super) fn unmask(
        &self,
        mut s2: Values<'_>,
        ciphertext: &[u8],
        take: &mut dyn FnMut(usize, [&Piece; 2]),
    ) -> Result<()> {
        let (ring, mut room) = (self.ring, Wiped([0; PIECE]));
        let (u, mut v) = ciphertext.split_at(self.polynomial_len());
        with_zeros(ring.n(), &mut |product| {
            self.unpack_whole(u, product)?;
            for piece in product.chunks_mut(PIECE) {
                ring.multiply(piece, s2.next(self, &mut room)?);
            }
            ring.inverse_of_product(product);
            for copy in product.chunks(ring.n() / self.repeats) {
                for (place, product) in copy[..MESSAGE_BITS].as_chunks().0.iter().enumerate() {
                    let piece = v.split_off(..self.v.len_of(PIECE)).ok_or(Error::Length)?;
                    self.decompress(piece, &mut room)?;
                    take(place, [&room, product]);
                }
            }
            Ok(())
        })
    }

    pub(super) fn unpack_whole(&self, bytes: &[u8], values: &mut [i32]) -> Result<()> {
        let are_reduced = self.whole.unpack_below(bytes, self.ring.q(), values);
        are_reduced.then_some(()).ok_or(Error::Coefficient)
    }

    /// round(v·2^d/q) modulo 2^d, without a division, whose time can vary.
    ///
    /// Where v is compressed, q is 2²³ less a thousandth and the quotient at most 32. So dividing by 2²³
    /// gives that, or one less.
    pub(super) fn compress(&self, piece: &mut Piece) {
        let (q, d) = (self.ring.q(), self.v.bits());
        if d == self.whole.bits() {
            return;
        }
        for v in piece {
            let numerator = (*v << d) + q / 2;
            let above = (numerator >> 23) + 1;
            *v = (above + ((numerator - above * q) >> 31)) & ((1 << d) - 1);
        }
    }

    fn decompress(&self, bytes: &[u8], piece: &mut Piece) -> Result<()> {
        let (q, d) = (self.ring.q(), self.v.bits());
        if d == self.whole.bits() {
            return self.unpack_whole(bytes, piece);
        }
        self.v.unpack(bytes, piece);
        for v in piece {
            *v = (*v * q + (1 << (d - 1))) >> d;
        }
        Ok(())
    }
}

/// Place by place. It goes in runs, which are unrolled even for a microcontroller.
#[inline]
fn update(piece: &mut Piece, [a, b]: [&Piece; 2], step: impl Fn(i32, i32, i32) -> i32) {
    const RUN: usize = 8;
    let operands = a.as_chunks::<RUN>().0.iter().zip(b.as_chunks::<RUN>().0);
    for (run, (a, b)) in piece.as_chunks_mut::<RUN>().0.iter_mut().zip(operands) {
        (0..RUN).for_each(|i| run[i] = step(run[i], a[i], b[i]));
    }
}

/// Lends `work` n zeros, on the stack, which only grows by as much as this set needs.
fn with_zeros<T: Copy + Default>(
    n: usize,
    work: &mut dyn FnMut(&mut [T]) -> Result<()>,
) -> Result<()> {
    #[inline(never)]
    fn lend<T: Copy + Default, const N: usize>(
        work: &mut dyn FnMut(&mut [T]) -> Result<()>,
    ) -> Result<()> {
        work(&mut *Wiped([T::default(); N]))
    }
    match n {
        512 => lend::<T, 512>(work),
        1024 => lend::<T, 1024>(work),
        _ => lend::<T, 2048>(work),
    }
}
