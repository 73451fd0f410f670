//! Files through `Read` and `Write`.

use std::{
    io::{self, Read, Write},
    vec,
    vec::Vec,
};

use super::{
    Encryptor, FileKey, Header, HeaderProgress, HeaderReader, LockedFile,
    decoder::Decoder,
    encoder::Encoder,
    payload::{CHUNK_LEN, PayloadKey, SEALED_CHUNK_LEN},
    pipeline,
    start::FileStart,
};
use crate::{EncryptOptions, Error, Keys, Recipient, Result};

/// Encrypts a stream of any length, on several cores and in a few MiB. The reader and the writer
/// need no buffering.
///
/// ```
/// # use byname::{Authority, EncryptOptions, KeyUse, Recipient, SetupOptions};
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let key = authority.extract(&"kim".parse()?, KeyUse::Decrypt)?;
/// # let kim = Recipient::new(authority.public_params(), key.identity())?;
/// let (mut file, mut plaintext) = (Vec::new(), Vec::new());
/// byname::encrypt_stream(&[kim], &b"hello"[..], &mut file, EncryptOptions::new().armor(true))?;
/// byname::decrypt_stream(&key, &file[..], &mut plaintext)?;
/// assert_eq!(plaintext, b"hello");
/// # Ok::<(), byname::Error>(())
/// ```
pub fn encrypt_stream(
    recipients: &[Recipient],
    mut plaintext: impl Read + Send,
    file: impl Write + Send,
    options: EncryptOptions,
) -> Result<()> {
    let read = |buffer: &mut [u8]| read_some(&mut plaintext, buffer);
    write_file(recipients, file, options, |key, write| {
        pipeline::run(CHUNK_LEN, read, |run, output| (key.seal(run, output), Ok(())), write)
    })
}

type Sink<'a> = &'a mut (dyn FnMut(&[u8]) -> Result<()> + Send);

/// Writes a new header, and then the chunks that `write_chunks` seals with the new key.
fn write_file(
    recipients: &[Recipient],
    mut file: impl Write + Send,
    options: EncryptOptions,
    write_chunks: impl FnOnce(&PayloadKey, Sink<'_>) -> Result<()>,
) -> Result<()> {
    let start = FileStart::on_every_core(recipients, false)?;
    let ((mut encoder, key), mut buffer) = (Encoder::new(start, options.armor), Vec::new());
    write_chunks(&key, &mut |sealed| write_all(&mut file, encoder.encode(sealed, &mut buffer)))?;
    buffer.clear();
    encoder.finish(&mut buffer);
    write_all(&mut file, &buffer)?;
    file.flush().map_err(Error::writing)
}

/// Decrypts a stream of any length, binary or armored, on several cores and in a few MiB.
///
/// On failure, what was written is authentic but incomplete: discard it. A failure is returned only
/// once any read that is under way has returned, so give a socket a timeout.
pub fn decrypt_stream<'k>(
    keys: impl Into<Keys<'k>>,
    file: impl Read + Send,
    plaintext: impl Write + Send,
) -> Result<()> {
    let reader = FileReader::new(file)?;
    let file_key = reader.header().file_key(keys)?;
    reader.decrypt(&file_key, plaintext)
}

/// [`decrypt_stream`] in two steps, for choosing a key after seeing the header.
///
/// ```
/// use byname::file::{FileReader, RecipientInfo};
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let file = encrypt(&[Recipient::new(authority.public_params(), &"kim".parse()?)?], b"hello")?;
///
/// let (reader, mut plaintext) = (FileReader::new(&file[..])?, Vec::new());
/// assert!(!reader.is_armored());
/// let [RecipientInfo::Identity { identity, .. }] = reader.header().recipients() else { panic!() };
/// let file_key = reader.header().file_key(&authority.extract(identity, KeyUse::Decrypt)?)?;
/// reader.decrypt(&file_key, &mut plaintext)?;
/// assert_eq!(plaintext, b"hello");
/// # Ok::<(), byname::Error>(())
/// ```
pub struct FileReader<R> {
    file: R,
    locked: LockedFile,
}

impl<R: Read + Send> FileReader<R> {
    /// Reads the header.
    pub fn new(file: R) -> Result<Self> {
        Self::with(HeaderReader::new(), file)
    }

    /// [`new`](Self::new) for a file that a person supplies, as [`HeaderReader::pasted`] describes.
    ///
    /// ```
    /// # use byname::{file::FileReader, *};
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let key = authority.extract(&"kim".parse()?, KeyUse::Both)?;
    /// # let (to, mut armor) = ([Recipient::new(key.public_params(), key.identity())?], Vec::new());
    /// # encrypt_stream(&to, &b"hello"[..], &mut armor, EncryptOptions::new().armor(true))?;
    /// let mail = [&armor[..], b"Regards, Lee"].concat();
    /// let (reader, mut note) = (FileReader::pasted(&mail[..])?, Vec::new());
    /// let (file_key, text_around) = (reader.header().file_key(&key)?, reader.text_around());
    /// reader.decrypt(&file_key, &mut note)?;
    /// assert!(note == b"hello" && text_around.is_found());
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn pasted(file: R) -> Result<Self> {
        Self::with(HeaderReader::pasted(), file)
    }

    fn with(mut reader: HeaderReader, mut file: R) -> Result<Self> {
        let mut buffer = vec![0; CHUNK_LEN];
        loop {
            let progress = match read_some(&mut file, &mut buffer)? {
                0 => HeaderProgress::Done(reader.finish()?),
                len => reader.update(&buffer[..len])?,
            };
            match progress {
                HeaderProgress::NeedsMore(next) => reader = next,
                HeaderProgress::Done(locked) => return Ok(Self { file, locked }),
            }
        }
    }

    /// The header, which lists the recipients and finds the file key.
    pub fn header(&self) -> &Header {
        self.locked.header()
    }

    /// Whether the file is armored text.
    pub fn is_armored(&self) -> bool {
        self.locked.is_armored()
    }

    /// Tells, now or after decrypting, whether the armor has other text around it.
    pub fn text_around(&self) -> super::TextAround {
        self.locked.text_around()
    }

    /// The file so far, and the reader of its rest. A [signed](Header::is_signed) file goes on with
    /// [`LockedFile::unlock_signed`].
    pub fn into_parts(self) -> (LockedFile, R) {
        (self.locked, self.file)
    }

    /// Decrypts the rest with the key from [`Header::file_key`].
    pub fn decrypt(self, file_key: &FileKey, mut plaintext: impl Write + Send) -> Result<()> {
        let (key, mut decoder, pending) = self.locked.authenticate(file_key, false)?;
        let read = decoded(self.file, &mut decoder, pending);
        let write = |bytes: &[u8]| write_all(&mut plaintext, bytes);
        pipeline::run(SEALED_CHUNK_LEN, read, |run, output| key.open(run, output), write)?;
        plaintext.flush().map_err(Error::writing)
    }

    /// Encrypts the file's content afresh for other recipients, under a new file key and in one pass. On
    /// failure, discard what was written. **A signed file loses its signature**, which names its recipients.
    ///
    /// ```
    /// # use byname::{file::FileReader, *};
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let [kim, lee] = ["kim", "lee"].map(|id| authority.extract(&id.parse()?, KeyUse::Both));
    /// # let (kim, lee) = (kim?, lee?);
    /// # let to = |key: &IdentityKey| Recipient::new(key.public_params(), key.identity());
    /// let (old, mut new) = (encrypt(&[to(&kim)?], b"hello")?, Vec::new());
    /// let reader = FileReader::new(&old[..])?;
    /// let file_key = reader.header().file_key(&kim)?;
    /// reader.reencrypt(&file_key, &[to(&lee)?], &mut new, EncryptOptions::new())?;
    /// assert_eq!(decrypt(&lee, &new)?, b"hello");
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn reencrypt(
        self,
        file_key: &FileKey,
        recipients: &[Recipient],
        file: impl Write + Send,
        options: EncryptOptions,
    ) -> Result<()> {
        if self.header().is_signed() {
            let encryptor = Encryptor::new(recipients, options)?;
            let decryptor = self.locked.unlock_signed(file_key)?.skip_verification();
            return decryptor.reencrypt(self.file, encryptor, file);
        }
        let (old, mut decoder, pending) = self.locked.authenticate(file_key, false)?;
        let read = decoded(self.file, &mut decoder, pending);
        write_file(recipients, file, options, |new, write| {
            pipeline::run(SEALED_CHUNK_LEN, read, |run, output| old.reseal(new, run, output), write)
        })
    }
}

/// Reads a payload's chunks: those that are `pending`, and then the rest of `file`.
pub(super) fn decoded(
    mut file: impl Read + Send,
    decoder: &mut Decoder,
    pending: Vec<u8>,
) -> impl FnMut(&mut [u8]) -> Result<usize> + Send {
    let mut pending = io::Cursor::new(pending);
    move |buffer| loop {
        let len = read_some(&mut pending, buffer)?;
        if len > 0 {
            return Ok(len);
        }
        let len = read_some(&mut file, buffer)?;
        if matches!(decoder, Decoder::Binary) {
            return Ok(len);
        }
        pending.set_position(0);
        pending.get_mut().clear();
        if len == 0 {
            return decoder.finish(pending.get_mut()).map(|()| 0);
        }
        decoder.update(&buffer[..len], pending.get_mut())?;
    }
}

pub(super) fn read_some(reader: &mut impl Read, buffer: &mut [u8]) -> Result<usize> {
    loop {
        match reader.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result.map_err(Error::reading),
        }
    }
}

pub(super) fn write_all(writer: &mut impl Write, bytes: &[u8]) -> Result<()> {
    writer.write_all(bytes).map_err(Error::writing)
}

opaque_debug!(FileReader<R>);
