use std::{
    fs::File,
    io, iter,
    path::{Path, PathBuf},
    rc::Rc,
};

use byname::{Epoch, Identity, IdentityKey, KeyUse, ObjectKind, Passphrase, PublicParams};
use byname_client::RequestedKey;
use same_file::Handle;
use zeroize::Zeroizing;

use super::extract::key_use_parser;
use crate::{
    authority::warn_if_weak,
    client::{self, Client, ClientArgs, PinnedArgs},
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    key_file, names,
    output::{Content, Destination},
    passphrase::{PassphraseArgs, ProtectionArgs},
    runtime, terminal,
    trust::Trust,
    when,
};

/// Get your key from a key server
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname fetch --server https://keys.example.org --invite-file code -o kim.key
  byname fetch --server https://keys.example.org --login --use both -o kim.key
  byname fetch --server https://keys.example.org --email sam@example.net -o sam.key
  byname fetch --server https://keys.example.org --login --since 2026-01 -o archive.key
  byname fetch --server https://keys.example.org --renew sensor.key -o sensor.key

After a reissue, the file also gets the earlier keys that you may have, so that old files open.")]
pub struct Fetch {
    /// Identity whose key to fetch [default: the one that the credential names]
    identity: Option<String>,

    #[command(flatten)]
    client: ClientArgs,

    #[command(flatten)]
    pinned: PinnedArgs,

    /// What the key can do [default: decrypt, or all that an invitation grants, or all that the renewed
    /// key does]
    #[arg(long = "use", value_name = "USE", value_parser = key_use_parser())]
    key_use: Option<KeyUse>,

    /// Epoch of the key [default: the current epoch; for a renewal, the next epoch, or the current one if
    /// the old key has expired]
    #[arg(long)]
    epoch: Option<Epoch>,

    /// Also fetch the decryption key of every epoch since this one, from earlier authorities too.
    /// Needs a login, or an invitation that lasts
    #[arg(long, value_name = "EPOCH", conflicts_with_all = ["epoch", "renew"])]
    since: Option<Epoch>,

    /// Key file to write. If it is the --renew file, the new key is appended, and that name's
    /// expired keys lose their power to sign [default: standard output]
    #[arg(short, long, value_name = "KEY")]
    output: Option<PathBuf>,

    /// Replace the output file if it exists
    #[arg(long)]
    force: bool,

    #[command(flatten)]
    old_passphrase: PassphraseArgs,

    #[command(flatten)]
    protection: ProtectionArgs,
}

impl Fetch {
    pub fn run(&self) -> Result<()> {
        let identity = self.identity.as_deref().map(names::parse).transpose()?;
        let (_lock, kept) = self.file_to_extend()?.unzip();
        let force = self.force || kept.is_some();
        let destination = Destination::new(self.output.as_deref(), Content::SecretKey, force)?;
        let inputs = if kept.is_some() { Inputs::default() } else { destination.inputs() };
        let trust = Trust::new(&inputs, &self.pinned.authorities)?;
        let mut client =
            self.client.client(&inputs, &trust, &self.old_passphrase, identity.as_ref())?;
        // The passphrase is chosen before anything is spent.
        let new_passphrase = self.new_passphrase(&inputs)?;
        let output = destination.open()?;

        let keys = runtime::block_on(self.fetch(&mut client, identity))?;
        let mut text =
            key_file::extended(kept.as_deref().map_or("", String::as_str), &keys, when::now()?);
        if let Some(passphrase) = new_passphrase {
            text = passphrase
                .protect(&text)
                .map_err(|error| client::with_repeat_hint(&client, error.into()))?
                .into();
        }
        let checked = check_file_len(text.len());
        checked
            .map_err(|failure| failure.hint("spread the keys over several files of a folder"))?;
        let written = output.with(&text).and_then(|output| output.commit_lasting_if(true));
        let is_stored = written.map_err(|failure| client::with_repeat_hint(&client, failure))?;
        client::finish(client, is_stored)?;

        let (identity, key_use) = (keys[0].identity(), keys[0].key_use().name());
        let more =
            if keys.len() > 1 { format!(", and {} more", keys.len() - 1) } else { String::new() };
        terminal::note(format_args!("fetched the key of {identity} (use: {key_use}){more}"));
        Ok(())
    }

    /// The next epoch's key cannot sign yet and opens no older file, so it must not take the place of
    /// the key that it renews.
    fn file_to_extend(&self) -> Result<Option<(File, Zeroizing<String>)>> {
        let paths = self.client.renew.as_deref().zip(self.output.as_deref());
        let same = paths
            .filter(|(old, new)| old == new || same_file::is_same_file(old, new).unwrap_or(false));
        let Some((path, _)) = same.filter(|(old, _)| old.is_file()) else { return Ok(None) };
        let (inputs, name) = (Inputs::default(), name_of(path));
        let lock =
            lock(path).map_err(|error| Failure::new(format!("cannot lock {name}: {error}")))?;
        let file = self.old_passphrase.unprotect(&inputs, &name, inputs.read_object(path)?)?;
        Ok(Some((lock, byname::text::decode(&file).about(name)?)))
    }

    /// A renewed key keeps the old key's passphrase, unless a flag says otherwise.
    fn new_passphrase(&self, inputs: &Inputs) -> Result<Option<Rc<Passphrase>>> {
        let old = self.old_passphrase.last_used().filter(|_| !self.protection.no_passphrase);
        // With both flags, the file's passphrase is the new one too.
        if self.protection.new_passphrase_file.is_none()
            && self.old_passphrase.passphrase_file.is_some()
            && old.is_some()
        {
            return Ok(old);
        }
        let chosen = self.protection.choose(inputs, self.old_passphrase.unused_file());
        Ok(chosen?.map(Rc::new).or(old))
    }

    async fn fetch(
        &self,
        client: &mut Client,
        identity: Option<Identity>,
    ) -> Result<Vec<IdentityKey>> {
        client.discover().await?;
        let authorities = client.authorities()?.to_vec();
        warn_if_weak(&authorities[0]);
        let identity = match (self.epoch, identity) {
            (None, identity) => identity,
            (Some(epoch), Some(identity)) => Some(identity.with_epoch(epoch)?),
            (Some(epoch), None) => Some(client.own_identity().await?.with_epoch(epoch)?),
        };
        let requested = RequestedKey::new(identity, self.key_use);
        let mut keys = client.fetch_generations(&authorities[0], &requested).await?;
        let first = keys[0].clone();
        let Some(since) = self.since else { return Ok(keys) };
        if client.is_single_use() {
            terminal::warn("this invitation gets only one key, so --since got no others");
            return Ok(keys);
        }

        let name = first.identity().without_attribute("epoch")?.with_generation(0)?;
        for earlier in authorities[1..].iter().map(PublicParams::fingerprint) {
            terminal::note(format_args!("also asking under the earlier authority {earlier}"));
        }
        for params in &authorities {
            let identities = in_each_epoch(&name, params, since)?;
            let count = identities.len();
            for identity in identities {
                let is_first = (params.fingerprint(), &identity)
                    == (first.public_params().fingerprint(), &first.identity().with_generation(0)?);
                if !(is_first && first.key_use().decrypts()) {
                    let requested = RequestedKey::new(Some(identity), Some(KeyUse::Decrypt));
                    let fetched = client.fetch_generations(params, &requested).await?;
                    // Fail early: all keys have this length, and fetching them could take hours.
                    check_file_len(count * fetched.len() * fetched[0].serialize().len()).map_err(
                        |failure| {
                            failure
                                .about(format_args!("{count} epochs"))
                                .hint("give --since a later epoch")
                        },
                    )?;
                    keys.extend(fetched);
                }
            }
        }
        Ok(keys)
    }
}

/// Makes commands that extend one file take turns.
fn lock(path: &Path) -> io::Result<File> {
    // A file that Windows has locked can be neither read nor replaced.
    if cfg!(windows) {
        return byname_fs::lock_folder(crate::staged::folder_of(path))
            .ok_or_else(io::Error::last_os_error);
    }
    loop {
        // NFS locks only a file that is open for writing.
        let file = File::options().append(true).open(path).or_else(|_| File::open(path))?;
        file.lock()?;
        // Whoever had the lock has probably put a new file in this one's place.
        if Handle::from_file(file.try_clone()?)? == Handle::from_path(path)? {
            return Ok(file);
        }
    }
}

/// A longer file could not be read again.
fn check_file_len(len: usize) -> Result<()> {
    if len > ObjectKind::MAX_TEXT_LEN {
        return Err(Failure::new("the keys do not fit in a key file, which has at most 128 MiB"));
    }
    Ok(())
}

fn in_each_epoch(name: &Identity, params: &PublicParams, since: Epoch) -> Result<Vec<Identity>> {
    let Some(period) = params.period() else { return Ok(vec![name.clone()]) };
    let (first, now) = (Epoch::containing(since.first_second(), period), when::now()?);
    let epochs = iter::successors(Some(first), |epoch| epoch.next().ok());
    let begun = epochs.take_while(|epoch| epoch.first_second() <= now);
    Ok(begun.map(|epoch| name.with_epoch(epoch)).collect::<byname::Result<_>>()?)
}
