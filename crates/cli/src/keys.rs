//! Finding the right key among files and folders.

use std::{
    fs,
    path::{Path, PathBuf},
};

use byname::{Identity, Keyring, ObjectKind, Passphrase, embedded::IdentityKeyRef};

use crate::{
    authority::warn_if_weak,
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM, name_of, path_in_variable, start_of},
    passphrase::PassphraseArgs,
    terminal,
};

pub const VARIABLE: &str = "BYNAME_KEY";

/// The default key file or folder.
pub fn from_environment() -> Option<PathBuf> {
    path_in_variable(VARIABLE)
}

/// For a command that has no other way to get a key.
pub fn require(keys: clap::Arg) -> clap::Arg {
    keys.required(from_environment().is_none())
}

#[derive(clap::Args)]
pub struct KeyArgs {
    #[arg(short, long = "key", value_name = "KEY|DIR", help = format!(
        "Key file, or folder of key files; may be repeated [default: {VARIABLE}]"
    ))]
    pub keys: Vec<PathBuf>,

    #[command(flatten)]
    pub passphrase: PassphraseArgs,
}

impl KeyArgs {
    pub fn paths(&self) -> Vec<PathBuf> {
        if self.keys.is_empty() { Vec::from_iter(from_environment()) } else { self.keys.clone() }
    }

    /// See [`try_each`].
    pub fn try_each<T>(
        &self,
        inputs: &Inputs,
        wanted: impl Fn(&IdentityKeyRef<'_>) -> bool,
        attempt: impl FnMut(&Keyring, bool) -> Result<T>,
    ) -> Result<T> {
        try_each(&self.paths(), &self.passphrase, inputs, wanted, attempt)
    }
}

/// Calls `attempt` with the keys that have no passphrase. While that fails, unlocks one more key
/// file and tries again, so that a passphrase is asked for only when it is needed. The second
/// argument of `attempt` says whether locked key files remain.
///
/// There can be thousands of keys, so only a folder's `wanted` keys are loaded.
pub fn try_each<T>(
    paths: &[PathBuf],
    passphrase: &PassphraseArgs,
    inputs: &Inputs,
    wanted: impl Fn(&IdentityKeyRef<'_>) -> bool,
    mut attempt: impl FnMut(&Keyring, bool) -> Result<T>,
) -> Result<T> {
    let (mut keyring, mut locked) = (Keyring::new(), Vec::new());
    for path in paths {
        // An error about the path would show the secret.
        if !path.exists() && ObjectKind::detect(path.as_os_str().as_encoded_bytes()).is_some() {
            return Err(Failure::usage(
                "the name of a key file is needed, but its content was given",
            )
            .hint("save the key in a file, or give it on standard input with -k -"));
        }
        if is_folder(path) {
            for (name, file) in key_files_in(inputs, path)? {
                if Passphrase::protects(&file) {
                    locked.push((name, file));
                } else if let Err(error) = add(&mut keyring, &file, &wanted) {
                    terminal::warn(format_args!("skipped {name}: {error}"));
                }
            }
            continue;
        }
        let (name, file) = (name_of(path), inputs.read_object(path)?);
        if Passphrase::protects(&file) {
            locked.push((name, file));
        } else {
            add(&mut keyring, &file, &|_| true).about(name)?;
        }
    }

    let mut locked = locked.into_iter();
    let (mut outcome, mut unopened) = (attempt(&keyring, locked.len() > 0), Vec::new());
    while outcome.is_err()
        && let Some((name, file)) = locked.next()
    {
        let unlocked = passphrase.unprotect(inputs, &name, file);
        unopened.extend(
            unlocked.and_then(|file| add(&mut keyring, &file, &|_| true).about(&name)).err(),
        );
        outcome = attempt(&keyring, locked.len() > 0);
    }
    for failure in unopened {
        failure.warn();
    }
    let found = outcome?;
    for key in keyring.identity_keys() {
        warn_if_weak(key.public_params());
    }
    Ok(found)
}

/// A few keys are verified at once, so that an error can name their file. Of many, only the one that is used.
fn add(
    keyring: &mut Keyring,
    file: &[u8],
    wanted: &dyn Fn(&IdentityKeyRef<'_>) -> bool,
) -> byname::Result<()> {
    if keyring.identity_keys().len() < 16 && file.len() < 16 * 1024 {
        keyring.add_file(file, wanted)
    } else {
        keyring.add_file_lazily(file, wanted)
    }
}

pub fn warn_of_ended_generation(identity: &Identity) {
    terminal::warn(format_args!(
        "the file is encrypted to {identity}, whose key has been replaced; whoever has the old key can read it"
    ));
    terminal::tell(
        "hint: if the file is new, its sender has no current status; `byname rekey` moves it to the new key",
    );
}

fn is_folder(path: &Path) -> bool {
    path != Path::new(STANDARD_STREAM) && path.is_dir()
}

fn is_named_as_master(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let number = name.strip_prefix("share-").and_then(|rest| rest.strip_suffix(".key"));
    name == "authority.key" || number.is_some_and(|number| number.parse::<u8>().is_ok())
}

type NamedFile = (String, zeroize::Zeroizing<Vec<u8>>);

/// Reads, one at a time, a folder's key files and its passphrase-protected files.
fn key_files_in(inputs: &Inputs, folder: &Path) -> Result<impl Iterator<Item = NamedFile>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|e| Ok(e?.path())).collect());
    let mut paths: Vec<PathBuf> =
        paths.map_err(|error| Failure::reading(folder.display(), &error))?;
    paths.sort();

    let read = move |path: &Path| -> Result<Option<NamedFile>> {
        let start = start_of(path)?;
        // The folder may also hold an authority's secret file. Never ask for its passphrase.
        let may_be_key = ObjectKind::detect(&start) == Some(ObjectKind::Key)
            || (Passphrase::protects(&start) && !is_named_as_master(path));
        // Read through `inputs`, which refuses a file that the output would replace.
        may_be_key.then(|| Ok((name_of(path), inputs.read_object(path)?))).transpose()
    };
    let files = paths.into_iter().filter(|path| path.is_file());
    Ok(files.filter_map(move |path| read(&path).map_err(Failure::warn).ok()?))
}
