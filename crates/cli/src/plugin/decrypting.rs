//! The plugin protocol's `identity-v1`.

use std::{collections::BTreeMap, io};

use byname::{
    EncryptOptions, ErrorKind, IdentityKey, Keys,
    file::{FileKey, Stanza},
};

use crate::{
    connection::{Command, Connection, Refusal, read_each},
    weakness,
};

/// As in a header that Byname reads itself.
const MAX_ARGUMENTS: usize = 128;

/// The stanzas of one file, until one of them is refused.
type File = Result<Vec<Stanza>, Refusal>;

pub fn run(connection: &mut Connection) -> io::Result<()> {
    let (mut identities, mut files) = (Vec::new(), BTreeMap::new());
    while let Some(command) = connection.next_request()? {
        match command.name.as_str() {
            "add-identity" => identities.push(command.arguments),
            "recipient-stanza" => add_stanza(&mut files, &command)?,
            _ => {}
        }
    }
    let keys = match read_each("identity", &identities, |text| IdentityKey::parse(text)) {
        Ok(keys) => keys,
        Err(refusal) => return connection.refuse(&refusal),
    };
    for warning in keys.iter().filter_map(|key| weakness(key.public_params())) {
        connection.send("msg", warning.as_bytes())?;
    }
    for (index, file) in files {
        match file.and_then(|stanzas| unwrap(&keys, &stanzas)) {
            Ok(Some(key)) => {
                _ = connection.send(&format!("file-key {index}"), key.expose_secret())?;
            }
            Ok(None) => {}
            Err(refusal) => connection.refuse(&refusal)?,
        }
    }
    Ok(())
}

fn add_stanza(files: &mut BTreeMap<usize, File>, command: &Command) -> io::Result<()> {
    let mut words = command.arguments.split(' ');
    let index = words.next().and_then(|word| word.parse().ok());
    let (index, tag) = (index.zip(words.next()))
        .ok_or_else(|| io::Error::other("the client sent a stanza without its file or its type"))?;
    let arguments = words.by_ref().take(MAX_ARGUMENTS).map(Into::into).collect();

    let (file, most) =
        (files.entry(index).or_insert(Ok(Vec::new())), EncryptOptions::MAX_RECIPIENTS);
    let Ok(stanzas) = file else { return Ok(()) };
    if words.next().is_some() {
        *file = Err(Refusal::internal(format!("a stanza has at most {MAX_ARGUMENTS} arguments")));
    } else if stanzas.len() == most {
        *file = Err(Refusal::internal(format!("a file has at most {most} recipients")));
    } else {
        stanzas.push(Stanza::new(tag.into(), arguments, command.body.to_vec()));
    }
    Ok(())
}

fn unwrap(keys: &[IdentityKey], stanzas: &[Stanza]) -> Result<Option<FileKey>, Refusal> {
    match Keys::from(keys).unwrap_file_key(stanzas) {
        // An error would stop age from trying its other identities.
        Err(error) if is_for_another_key(error.kind()) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}

fn is_for_another_key(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::NoMatchingKey | ErrorKind::WrongKeyUse | ErrorKind::PassphraseRequired
    )
}
