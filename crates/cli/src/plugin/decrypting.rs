//! The plugin protocol's `identity-v1`.

use std::{collections::BTreeMap, io};

use byname::{
    EncryptOptions, ErrorKind, IdentityKey, Keys,
    file::{self, FileKey, RecipientInfo, Stanza},
};

use super::{
    connection::{Command, Connection, ErrorReply, read_each},
    keyless,
};
use crate::{authority::warn_if_weak, failure::About, terminal};

/// A plugin must ignore every other type of stanza, however many or malformed they are.
const OWN_TAG: &str = "byname";
/// The limit that Byname's own header parser has.
const MAX_ARGUMENTS: usize = 128;

/// What the client has sent of one file's header.
#[derive(Default)]
struct Header {
    /// The number of stanzas of any type.
    count: usize,
    own: Vec<Stanza>,
    /// The index in the header of each stanza in `own`.
    indexes: Vec<usize>,
    error: Option<ErrorReply>,
}

pub fn run(connection: &Connection) -> io::Result<()> {
    let (mut identities, mut files) = (Vec::new(), BTreeMap::new());
    while let Some(command) = connection.next_request()? {
        match command.name.as_str() {
            "add-identity" => identities.push(command.arguments),
            "recipient-stanza" => add_stanza(&mut files, &command)?,
            _ => {}
        }
    }
    let read = |text: &str| {
        let is_key = !text.eq_ignore_ascii_case(keyless::IDENTITY);
        is_key.then(|| IdentityKey::parse(text)).transpose()
    };
    let keys: Vec<_> = match read_each("identity", &identities, read) {
        Ok(keys) => keys.into_iter().flatten().collect(),
        Err(reply) => return connection.send_error(&reply),
    };
    keys.iter().map(IdentityKey::public_params).for_each(warn_if_weak);
    let may_fetch = keys.len() < identities.len();
    for (file, header) in files {
        match header.file_key(file, &keys, may_fetch) {
            Ok(Some(key)) => {
                connection.send(&format!("file-key {file}"), key.expose_secret())?;
            }
            Ok(None) => {}
            Err(reply) => connection.send_error(&reply)?,
        }
    }
    Ok(())
}

fn add_stanza(files: &mut BTreeMap<usize, Header>, command: &Command) -> io::Result<()> {
    let mut words = command.arguments.split(' ');
    let file = words.next().and_then(|word| word.parse().ok());
    let (file, tag) = (file.zip(words.next())).ok_or_else(|| {
        io::Error::other("the age client sent a stanza with no file index or type")
    })?;
    let header = files.entry(file).or_default();
    let index = header.count;
    header.count += 1;
    if tag != OWN_TAG || header.error.is_some() {
        return Ok(());
    }

    let arguments: Vec<_> = words.by_ref().take(MAX_ARGUMENTS).map(Into::into).collect();
    let most = EncryptOptions::MAX_RECIPIENTS;
    if words.next().is_some() {
        let cause = format!("a stanza can have at most {MAX_ARGUMENTS} arguments");
        header.error = Some(ErrorReply::of_stanza(file, index, cause));
    } else if header.own.len() >= most + usize::from(arguments.is_empty()) {
        // The mark of a signed file has no arguments, and is no recipient.
        header.error =
            Some(ErrorReply::internal(format!("a file can have at most {most} recipients")));
    } else {
        header.own.push(Stanza::new(tag.into(), arguments, command.body.to_vec()));
        header.indexes.push(index);
    }
    Ok(())
}

impl Header {
    fn file_key(
        self,
        file: usize,
        keys: &[IdentityKey],
        may_fetch: bool,
    ) -> Result<Option<FileKey>, ErrorReply> {
        if let Some(reply) = self.error {
            return Err(reply);
        }
        let found = unwrap(keys, &self.own).map_err(|error| {
            // The protocol's error must name the invalid stanza.
            let at_fault = self.own.chunks(1).zip(self.indexes).find_map(|(stanza, index)| {
                Some(ErrorReply::of_stanza(file, index, unwrap(keys, stanza).err()?.to_string()))
            });
            at_fault.unwrap_or_else(|| error.into())
        })?;
        if found.is_some() || self.own.is_empty() {
            return Ok(found);
        }
        let header = file::Header::of_stanzas(self.own)?;
        if !may_fetch {
            mention_needed_key(&header, keys);
            return Ok(None);
        }
        // This stops age from trying further identities, but sops shows nothing else.
        Ok(Some(keyless::file_key(&header).about("no key was fetched")?))
    }
}

/// For a key of the right id and another epoch or generation. age itself says only that no identity matched.
fn mention_needed_key(header: &file::Header, keys: &[IdentityKey]) {
    let mismatch = header.recipients().iter().find_map(|recipient| {
        let RecipientInfo::Identity { authority, identity, .. } = recipient else { return None };
        let own = keys.iter().filter(|key| key.public_params().fingerprint() == authority);
        let held = own.map(IdentityKey::identity).rfind(|it| it.id() == identity.id())?;
        (held != identity).then_some((held, identity))
    });
    if let Some((held, needed)) = mismatch {
        terminal::tell(format_args!("skipped the key of {held}: the file needs that of {needed}"));
    }
}

fn unwrap(keys: &[IdentityKey], stanzas: &[Stanza]) -> byname::Result<Option<FileKey>> {
    match Keys::from(keys).unwrap_file_key(stanzas) {
        // An error would stop age from trying its other identities.
        Err(error) if matches!(error.kind(), ErrorKind::NoMatchingKey | ErrorKind::WrongKeyUse) => {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}
