use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use byname::{
    Identity, IdentityKey, KeyUse, Keyring, Keys,
    embedded::IdentityKeyRef,
    file::{FileKey, FileReader, Header, RecipientInfo},
};
use byname_client::RequestedKey;

use crate::{
    authority::warn_if_weak,
    client::{self, Client, ClientArgs, PinnedArgs},
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM},
    keys::{self, KeyArgs},
    names,
    output::{Content, OutputArgs},
    runtime, status, terminal,
    trust::Trust,
    when,
};

/// Decrypt a file, binary or armored
#[derive(clap::Args)]
#[command(mut_arg("keys", |keys| {
    keys.conflicts_with_all(["servers", "recipient", "credential", "login_choices"])
}))]
#[command(after_help = "\
Examples:
  byname decrypt -k kim.key -o report.pdf report.age
  byname decrypt -k keys photos.age | tar x
  byname decrypt --server https://keys.example.org --login -o report.pdf report.age")]
pub struct Decrypt {
    #[command(flatten)]
    keys: KeyArgs,

    #[command(flatten)]
    client: ClientArgs,

    #[command(flatten)]
    pinned: PinnedArgs,

    /// With a credential: the recipient whose key to fetch, if the file has several or hides them,
    /// or if you recover someone else's key
    #[arg(long = "as", value_name = "IDENTITY", requires = "credential")]
    recipient: Option<String>,

    #[command(flatten)]
    output: OutputArgs,

    /// File to decrypt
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
        let header = reader.header();
        let fetched = self.client.is_used().then(|| self.fetch(&inputs, header));
        let fetched = fetched.transpose()?;
        let file_key = match &fetched {
            Some((_, key)) => header.file_key(key).about(&name),
            None => self.file_key(&inputs, &name, header),
        };
        let written = file_key.and_then(|file_key| {
            let mut output = destination.open()?;
            (reader.decrypt(&file_key, output.writer()))
                .map_err(|error| Failure::streaming(error, &name, &output.name))?;
            output.commit_lasting_if(fetched.as_ref().is_some_and(|(client, _)| client.has_spent()))
        });
        let Some((client, key)) = fetched else { return written.map(drop) };
        let written = written.map_err(|failure| client::with_repeat_hint(&client, failure));
        if self.client.has_invitation() && !key.identity().is_once() {
            terminal::warn(format_args!(
                "the invitation is spent, and its key is not stored. To keep the key, run `byname fetch \
                 --use decrypt -o KEY` on this machine within 24 hours, with the same --server and \
                 invitation, the file's authority as -a, and the identity {}",
                key.identity()
            ));
            return written.map(drop);
        }
        client::finish(client, written?)
    }

    fn fetch(&self, inputs: &Inputs, header: &Header) -> Result<(Client, IdentityKey)> {
        let pattern = self.recipient.as_deref().map(names::parse).transpose()?;
        let trust = Trust::new(inputs, &self.pinned.authorities)?;
        let mut client =
            self.client.client(inputs, &trust, &self.keys.passphrase, pattern.as_ref())?;
        let key = runtime::block_on(async {
            client.discover().await?;
            let requested = RequestedKey::new(pattern, Some(KeyUse::Decrypt));
            Ok(client.fetch_for_file(header, &requested).await?)
        })?;
        warn_if_weak(key.public_params());
        Ok((client, key))
    }

    fn file_key(&self, inputs: &Inputs, name: &str, header: &Header) -> Result<FileKey> {
        let recipients = header.recipients();
        if recipients == [RecipientInfo::Passphrase] {
            return self
                .keys
                .passphrase
                .unlock(inputs, name, |passphrase| header.file_key(passphrase));
        }
        let named = || {
            recipients.iter().filter_map(|recipient| match recipient {
                RecipientInfo::Identity { identity, .. } => Some(identity),
                _ => None,
            })
        };
        let now = when::now()?;
        let time_locks = named().filter_map(|identity| Some((identity.after()?, identity.id())));
        let unlocks_at = time_locks.filter(|&(after, _)| now < after).min();
        let attempt = |keys: Keys<'_>| {
            header.file_key(keys).about(name).map_err(|failure| match &unlocks_at {
                Some((time, identity)) => failure.hint(format_args!(
                    "the key of {identity} is time-locked, and unlocks at {time}"
                )),
                None => failure,
            })
        };
        if self.keys.keys.is_empty() {
            return attempt(Keys::default()).map_err(|failure| {
                failure.hint("give the key with -k, or get it with --server").into_usage()
            });
        }

        // Keys of the right id but another epoch or authority are loaded too, so that the error can name them.
        let ids: HashSet<String> = named().map(Identity::id).collect();
        let any_is_hidden = recipients.iter().any(|to| matches!(to, RecipientInfo::Hidden { .. }));
        let wanted = |key: &IdentityKeyRef<'_>| {
            any_is_hidden || ids.contains(&Identity::from(key.identity()).id())
        };
        self.keys.try_each(inputs, wanted, |keyring, _| {
            let found = attempt(keyring.into());
            explain_generations(found, header, keyring)
        })
    }
}

/// Tells the user if the file and the keys are from different sides of a reissue.
fn explain_generations(
    found: Result<FileKey>,
    header: &Header,
    keyring: &Keyring,
) -> Result<FileKey> {
    let all = keyring.identity_keys();
    let failure = match found {
        Ok(file_key) => {
            let mut seen = HashMap::new();
            let mut ended = all.iter().filter(|key| {
                let (params, identity) = (key.public_params(), key.identity());
                let seen =
                    seen.entry(*params.fingerprint()).or_insert_with(|| status::last_seen(params));
                key.is_superseded_among(all)
                    || seen.as_ref().is_some_and(|it| {
                        it.standing(identity).ended_at(identity.generation()).is_some()
                    })
            });
            if let Some(key) = ended.find(|&key| header.file_key(key).is_ok()) {
                keys::warn_of_ended_generation(key.identity());
            }
            return Ok(file_key);
        }
        Err(failure) => failure,
    };
    for recipient in header.recipients() {
        let RecipientInfo::Identity { identity, .. } = recipient else { continue };
        let held = all.iter().map(IdentityKey::identity).filter(|it| it.id() == identity.id());
        let held: Vec<_> = held.map(Identity::generation).collect();
        if held.is_empty() || held.contains(&identity.generation()) {
            continue;
        }
        return Err(failure.hint(if held.iter().all(|&it| it < identity.generation()) {
            "this id was reissued, and the file needs the new key: get it with `byname fetch`"
        } else {
            "the file is encrypted to a key that has been replaced: it is old, or its sender has no current \
             status; `byname fetch` also gets the earlier keys that you may have"
        }));
    }
    Err(failure)
}
