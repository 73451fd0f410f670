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

/// A plugin must pass over every other type of stanza, however many or malformed they are.
const OWN_TAG: &str = "byname";
/// As in a header that Byname reads itself.
const MAX_ARGUMENTS: usize = 128;

/// What the client has sent of one file's header.
#[derive(Default)]
struct Header {
    /// Of all its stanzas.
    count: usize,
    own: Vec<Stanza>,
    /// Where each of those stands among all.
    places: Vec<usize>,
    refusal: Option<Refusal>,
}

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
    for (file, header) in files {
        match header.file_key(file, &keys) {
            Ok(Some(key)) => {
                connection.send(&format!("file-key {file}"), key.expose_secret())?;
            }
            Ok(None) => {}
            Err(refusal) => connection.refuse(&refusal)?,
        }
    }
    Ok(())
}

fn add_stanza(files: &mut BTreeMap<usize, Header>, command: &Command) -> io::Result<()> {
    let mut words = command.arguments.split(' ');
    let file = words.next().and_then(|word| word.parse().ok());
    let (file, tag) = (file.zip(words.next()))
        .ok_or_else(|| io::Error::other("the client sent a stanza without its file or its type"))?;
    let header = files.entry(file).or_default();
    let place = header.count;
    header.count += 1;
    if tag != OWN_TAG || header.refusal.is_some() {
        return Ok(());
    }

    let arguments = words.by_ref().take(MAX_ARGUMENTS).map(Into::into).collect();
    let most = EncryptOptions::MAX_RECIPIENTS;
    if words.next().is_some() {
        let cause = format!("a stanza has at most {MAX_ARGUMENTS} arguments");
        header.refusal = Some(Refusal::of_stanza(file, place, cause));
    } else if header.own.len() == most {
        header.refusal = Some(Refusal::internal(format!("a file has at most {most} recipients")));
    } else {
        header.own.push(Stanza::new(tag.into(), arguments, command.body.to_vec()));
        header.places.push(place);
    }
    Ok(())
}

impl Header {
    fn file_key(self, file: usize, keys: &[IdentityKey]) -> Result<Option<FileKey>, Refusal> {
        if let Some(refusal) = self.refusal {
            return Err(refusal);
        }
        unwrap(keys, &self.own).map_err(|error| {
            // The client is to be told which stanza it is.
            let at_fault = self.own.chunks(1).zip(self.places).find_map(|(stanza, place)| {
                Some(Refusal::of_stanza(file, place, unwrap(keys, stanza).err()?.to_string()))
            });
            at_fault.unwrap_or_else(|| error.into())
        })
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
