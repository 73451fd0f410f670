use std::{collections::HashSet, path::PathBuf};

use byname::{
    Identity, Keys,
    embedded::IdentityKeyRef,
    file::{Addressee, FileKey, FileReader, Header},
};

use crate::{
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM},
    keys::KeyArgs,
    output::{Content, OutputArgs},
    when,
};

/// Decrypt a file, binary or armored
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname decrypt -k kim.key -o report.pdf report.age
  byname decrypt -k keys photos.age | tar x")]
pub struct Decrypt {
    #[command(flatten)]
    keys: KeyArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// The encrypted file
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

impl Decrypt {
    pub fn run(&self) -> Result<()> {
        let destination = self.output.destination(Content::Plaintext)?;
        let inputs = destination.inputs();
        let input = inputs.open_data(&self.file)?;
        let name = input.name.clone();
        let reader =
            FileReader::new(input).map_err(|error| Failure::streaming(error, &name, ""))?;
        let file_key = self.file_key(&inputs, &name, reader.header())?;

        let mut output = destination.open()?;
        (reader.decrypt(&file_key, output.writer()))
            .map_err(|error| Failure::streaming(error, &name, &output.name))?;
        output.commit()
    }

    fn file_key(&self, inputs: &Inputs, name: &str, header: &Header) -> Result<FileKey> {
        let addressees = header.addressees();
        if addressees == [Addressee::Passphrase] {
            return self
                .keys
                .passphrase
                .unlock(inputs, name, |passphrase| header.file_key(passphrase));
        }
        let named = || {
            addressees.iter().filter_map(|addressee| match addressee {
                Addressee::Named { identity, .. } => Some(identity),
                _ => None,
            })
        };
        let now = when::now()?;
        let time_locks = named().filter_map(|identity| Some((identity.after()?, identity.id())));
        let unlocks_at = time_locks.filter(|&(after, _)| now < after).min();
        let attempt = |keys: Keys<'_>| {
            header.file_key(keys).about(name).map_err(|failure| match &unlocks_at {
                Some((time, identity)) => failure
                    .hint(format_args!("for {identity} it is time-locked, and unlocks at {time}")),
                None => failure,
            })
        };
        if self.keys.keys.is_empty() {
            return attempt(Keys::default())
                .map_err(|failure| failure.hint("give the key with -k").into_usage());
        }

        // Keys of the right id but another epoch or authority are loaded too, for the error's sake.
        let ids: HashSet<String> = named().map(Identity::id).collect();
        let any_is_hidden = addressees.iter().any(|to| matches!(to, Addressee::Hidden { .. }));
        let wanted = |key: &IdentityKeyRef<'_>| {
            any_is_hidden || ids.contains(&Identity::from(key.identity()).id())
        };
        self.keys.try_each(inputs, wanted, |keyring, _| attempt(keyring.into())).map(|(_, key)| key)
    }
}
