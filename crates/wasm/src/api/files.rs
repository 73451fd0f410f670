//! Encrypted files, piece by piece. No piece means the end of the input.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use byname::{
    EncryptOptions, Recipient, Result,
    embedded::IdentityKeyRef,
    file::{
        Decryptor, Encryptor, FileKey, HeaderProgress, HeaderReader, HeaderWriter, KeySearch,
        LockedFile, RecipientInfo,
    },
};

use super::{cache, objects, records::Keys, status::ParamsInUse};
use crate::{Handle, HostRandom, operations, records};

pub enum FileStream {
    Wrapping(HeaderWriter),
    Encrypting(Encryptor),
    ReadingHeader(HeaderReader),
    Locked(LockedFile),
    Searching(KeySearch),
    Found(LockedFile, FileKey),
    Decrypting(Decryptor),
    #[cfg(feature = "post-quantum")]
    Signed(alloc::boxed::Box<super::signed_files::SignedFile>),
}

records!(
    pub struct Addressee {
        /// An age key has no authority.
        params: Option<ParamsInUse>,
        /// An identity, or the string of an age key.
        name: String,
        hidden: bool,
    }

    struct Header {
        armored: bool,
        signed: bool,
        stanzas: Vec<Stanza>,
    }

    /// What a header tells of one recipient. The fields that its `kind` lacks are empty.
    #[derive(Default)]
    struct Stanza {
        kind: String,
        scheme: String,
        authority: String,
        identity: String,
        tag: String,
    }
);

operations!(
    fn start_header(to: Vec<Addressee>) -> Result<Handle<FileStream>> {
        let recipients = to.iter().map(|Addressee { params, name, hidden }| match params {
            Some(params) => objects::recipient(params, name, *hidden),
            None => Recipient::parse(name.as_bytes()),
        });
        let header = HeaderWriter::new(recipients.collect::<Result<_>>()?, &mut HostRandom)?;
        Ok(Handle::new(FileStream::Wrapping(header)))
    }

    /// Says whether any recipient remains.
    fn wrap_next(handle: Handle<FileStream>) -> Result<bool> {
        let FileStream::Wrapping(header) = &mut *handle.get() else { unreachable!() };
        header.wrap_next(&mut HostRandom)
    }

    fn start_encrypting(handle: Handle<FileStream>, armor: bool) -> Result<()> {
        let FileStream::Wrapping(header) = handle.take() else { unreachable!() };
        let options = EncryptOptions::new().armor(armor);
        handle.put(FileStream::Encrypting(Encryptor::with_header(
            header,
            options,
            &mut HostRandom,
        )?));
        Ok(())
    }

    fn start_decrypting() -> Handle<FileStream> {
        Handle::new(FileStream::ReadingHeader(HeaderReader::pasted()))
    }

    /// Gives the header once it is complete.
    fn read_header(handle: Handle<FileStream>, piece: Option<&[u8]>) -> Result<Option<Header>> {
        let FileStream::ReadingHeader(reader) = handle.take() else { unreachable!() };
        let progress = match piece {
            Some(piece) => reader.update(piece)?,
            None => HeaderProgress::Done(reader.finish()?),
        };
        let (header, next) = match progress {
            HeaderProgress::NeedsMore(reader) => (None, FileStream::ReadingHeader(reader)),
            HeaderProgress::Done(file) => {
                let stanzas = file.header().recipients().iter().map(Stanza::from).collect();
                let (armored, signed) = (file.is_armored(), file.header().is_signed());
                (Some(Header { armored, signed, stanzas }), FileStream::Locked(file))
            }
        };
        handle.put(next);
        Ok(header)
    }

    fn start_search(handle: Handle<FileStream>, keys: Keys) -> Result<()> {
        let FileStream::Locked(file) = handle.take() else { unreachable!() };
        let recipients = file.header().recipients();
        let keyring = cache::keyring(&keys, &|key| recipients.iter().any(|it| may_be(it, key)))?;
        handle.put(FileStream::Searching(KeySearch::new(file, keyring)));
        Ok(())
    }

    /// Says whether the search goes on.
    fn try_next_key(handle: Handle<FileStream>) -> Result<bool> {
        let FileStream::Searching(mut search) = handle.take() else { unreachable!() };
        let found = search.try_next()?;
        let goes_on = found.is_none();
        handle.put(match found {
            Some(file_key) => FileStream::Found(search.into_file(), file_key),
            None => FileStream::Searching(search),
        });
        Ok(goes_on)
    }

    fn unlock(handle: Handle<FileStream>) -> Result<()> {
        let FileStream::Found(file, file_key) = handle.take() else { unreachable!() };
        handle.put(FileStream::Decrypting(file.unlock(&file_key)?));
        Ok(())
    }

    /// Gives the output that is ready.
    fn transform(handle: Handle<FileStream>, piece: Option<&[u8]>) -> Result<Vec<u8>> {
        #[cfg(feature = "post-quantum")]
        if let FileStream::Signed(file) = &mut *handle.get() {
            return file.transform(piece);
        }
        // Room for the piece, its tags, and a chunk that was held back.
        let len = piece.map_or(0, <[u8]>::len);
        let mut output = Vec::with_capacity(if len < 4096 { len } else { len + 66 * 1024 });
        match piece {
            Some(piece) => match &mut *handle.get() {
                FileStream::Encrypting(encryptor) => encryptor.update(piece, &mut output),
                FileStream::Decrypting(decryptor) => decryptor.update(piece, &mut output)?,
                _ => unreachable!(),
            },
            None => match handle.take() {
                FileStream::Encrypting(encryptor) => encryptor.finish(&mut output),
                FileStream::Decrypting(decryptor) => decryptor.finish(&mut output)?,
                _ => unreachable!(),
            },
        }
        Ok(output)
    }

    /// The length of the output that is still to come, if that can be known.
    fn output_length(handle: Handle<FileStream>, input_length: u64) -> Option<u64> {
        match &*handle.get() {
            FileStream::Encrypting(encryptor) => encryptor.remaining_len(input_length),
            FileStream::Decrypting(decryptor) => decryptor.remaining_len(input_length),
            #[cfg(feature = "post-quantum")]
            FileStream::Signed(file) => file.output_length(input_length),
            _ => unreachable!(),
        }
    }
);

fn may_be(recipient: &RecipientInfo, key: &IdentityKeyRef<'_>) -> bool {
    match recipient {
        RecipientInfo::Identity { identity, .. } => identity.to_ref() == key.identity(),
        _ => matches!(recipient, RecipientInfo::Hidden { .. }),
    }
}

impl From<&RecipientInfo> for Stanza {
    fn from(recipient: &RecipientInfo) -> Self {
        let mut stanza = Self::default();
        stanza.kind = String::from(match recipient {
            RecipientInfo::Identity { scheme, authority, identity, .. } => {
                stanza.scheme.clone_from(scheme);
                stanza.authority = authority.to_string();
                stanza.identity = identity.as_str().into();
                "identity"
            }
            RecipientInfo::Hidden { scheme, .. } => {
                stanza.scheme.clone_from(scheme);
                "hidden"
            }
            RecipientInfo::X25519 => "x25519",
            RecipientInfo::MlKem768X25519 => "mlkem768x25519",
            RecipientInfo::Passphrase => "passphrase",
            RecipientInfo::Other { tag, .. } => {
                stanza.tag.clone_from(tag);
                "other"
            }
            _ => "other",
        });
        stanza
    }
}
