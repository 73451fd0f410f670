//! Signed files through `Read` and `Write`, on several cores.

use std::{
    io::{Read, Write},
    mem,
    vec::Vec,
};

use zeroize::Zeroizing;

use super::{
    decryptor::{SignedDecryptor, Unverified},
    encryptor::{LastSegment, SignedEncryptor, SignedHeader},
};
use crate::{
    EncryptOptions, Error, Identity, IdentityKey, Keys, PublicParams, Recipient, Result, Timestamp,
    VerifyOptions,
    file::{
        Encryptor, FileReader,
        stream::{decoded, read_some, write_all},
    },
};

/// [`encrypt_signed`](crate::encrypt_signed) for a stream of any length, on several cores and in about 10 MiB.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let (params, now) = (authority.public_params(), "2027-03-01".parse()?);
/// # let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
/// # let to = [Recipient::new(params, key.identity())?];
/// let (mut file, mut plaintext, options) = (Vec::new(), Vec::new(), VerifyOptions::at(now));
/// byname::encrypt_signed_stream(&to, &key, now, &b"hello"[..], &mut file, EncryptOptions::new())?;
/// let sender = byname::decrypt_signed_stream(&key, params, None, &file[..], &mut plaintext, options)?;
/// assert_eq!((sender.id().as_ref(), &plaintext[..]), ("kim", &b"hello"[..]));
/// # Ok::<(), byname::Error>(())
/// ```
pub fn encrypt_signed_stream(
    recipients: &[Recipient],
    sender: &IdentityKey,
    signed_at: Timestamp,
    plaintext: impl Read + Send,
    mut file: impl Write + Send,
    options: EncryptOptions,
) -> Result<()> {
    let encryptor = SignedHeader::new(recipients, sender, signed_at)?.start(None, options)?;
    let mut end = Vec::new();
    encryptor.stream(plaintext, &mut file)?.finish(None, &mut end)?;
    write_all(&mut file, &end)?;
    file.flush().map_err(Error::writing)
}

/// [`decrypt_signed`](crate::decrypt_signed) for a stream of any length, on several cores and in about 10 MiB.
/// Returns the sender. On failure, discard what was written.
pub fn decrypt_signed_stream<'k>(
    keys: impl Into<Keys<'k>>,
    params: &PublicParams,
    from: Option<&Identity>,
    file: impl Read + Send,
    mut plaintext: impl Write + Send,
    options: VerifyOptions<'_>,
) -> Result<Identity> {
    let (locked, rest) = FileReader::new(file)?.into_parts();
    let decryptor = super::unlock(keys.into(), locked)?.verify(params, from, options)?;
    let last = decryptor.stream(rest, &mut plaintext)?;
    let sender = last.signature().claimed_signer().clone();
    write_all(&mut plaintext, &last.verify(params, from, options)?)?;
    plaintext.flush().map(|()| sender).map_err(Error::writing)
}

impl SignedEncryptor {
    /// [`update`](Self::update) with all of `plaintext`, on several cores, and then [`end`](Self::end).
    pub fn stream(
        mut self,
        mut plaintext: impl Read + Send,
        mut file: impl Write + Send,
    ) -> Result<LastSegment> {
        let (Self { signing, chunker, transcript, encoder, .. }, mut buffer) =
            (&mut self, Vec::new());
        chunker.update_from(
            |buffer| read_some(&mut plaintext, buffer),
            |segment, output| {
                Ok((signing.framing.sealed_len(segment), signing.seal(segment, output)))
            },
            |sealed, signature| {
                transcript.add(&signature);
                write_all(&mut file, encoder.encode(sealed, &mut buffer))
            },
        )?;
        Ok(self.end())
    }
}

impl SignedDecryptor {
    /// [`update`](Self::update) with all the rest of the file, on several cores, and then
    /// [`finish`](Self::finish).
    pub fn stream(
        self,
        rest: impl Read + Send,
        mut plaintext: impl Write + Send,
    ) -> Result<Unverified<Zeroizing<Vec<u8>>>> {
        self.stream_to(rest, |content| write_all(&mut plaintext, content))
    }

    pub(in crate::file) fn reencrypt(
        self,
        rest: impl Read + Send,
        mut encryptor: Encryptor,
        mut file: impl Write + Send,
    ) -> Result<()> {
        let mut sealed = Vec::new();
        let last = self.stream_to(rest, |content| {
            encryptor.update(content, &mut sealed);
            write_all(&mut file, &sealed).map(|()| sealed.clear())
        })?;
        encryptor.update(&last.skip_verification(), &mut sealed);
        encryptor.finish(&mut sealed);
        write_all(&mut file, &sealed)?;
        file.flush().map_err(Error::writing)
    }

    fn stream_to(
        mut self,
        rest: impl Read + Send,
        mut write: impl FnMut(&[u8]) -> Result<()> + Send,
    ) -> Result<Unverified<Zeroizing<Vec<u8>>>> {
        let Self { opening, payload, transcript } = &mut self;
        payload.check_intact()?;
        payload.chunker.update_from(
            decoded(rest, &mut payload.decoder, mem::take(&mut payload.pending)),
            |frame, output| opening.open(frame, output),
            |content, opened| {
                transcript.add(&opened.signature);
                write(content)
            },
        )?;
        self.last_segment()
    }
}
