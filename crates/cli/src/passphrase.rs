//! Passphrases, from the terminal or from a file.

use std::{
    cell::{OnceCell, RefCell},
    fs::File,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    rc::Rc,
};

use byname::Passphrase;
use zeroize::Zeroizing;

use crate::{
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    terminal,
};

#[derive(clap::Args, Default)]
pub struct PassphraseArgs {
    /// Read the passphrase from this file instead of asking for it
    #[arg(long, value_name = "FILE")]
    pub passphrase_file: Option<PathBuf>,

    /// Cached, because the file may be a pipe, which can be read only once.
    #[arg(skip)]
    read: OnceCell<Rc<Passphrase>>,

    /// The name of the file that was unlocked last, and its passphrase.
    #[arg(skip)]
    unlocked: RefCell<Option<(String, Rc<Passphrase>)>>,
}

impl PassphraseArgs {
    pub fn in_file(passphrase_file: Option<PathBuf>) -> Self {
        Self { passphrase_file, ..Self::default() }
    }

    /// Calls `unlock` with the passphrase of the file called `name`.
    pub fn unlock<T>(
        &self,
        inputs: &Inputs,
        name: &str,
        unlock: impl FnOnce(&Passphrase) -> byname::Result<T>,
    ) -> Result<T> {
        let known = self.unlocked.borrow().clone().filter(|(unlocked, _)| unlocked == name);
        let known = known.map(|(_, passphrase)| passphrase).or_else(|| self.read.get().cloned());
        let passphrase = match (known, &self.passphrase_file) {
            (Some(passphrase), _) => passphrase,
            (None, Some(path)) => {
                let passphrase = read(inputs, path)?;
                Rc::clone(self.read.get_or_init(|| passphrase.into()))
            }
            (None, None) => {
                Passphrase::new(ask(&format!("Passphrase for {name}"))?.as_str())?.into()
            }
        };
        let unlocked = unlock(&passphrase).about(name)?;
        self.unlocked.replace(Some((name.into(), passphrase)));
        Ok(unlocked)
    }

    /// The content of a secret file, decrypted if the file has a passphrase.
    pub fn unprotect(
        &self,
        inputs: &Inputs,
        name: &str,
        file: Zeroizing<Vec<u8>>,
    ) -> Result<Zeroizing<Vec<u8>>> {
        if Passphrase::protects(&file) {
            self.unlock(inputs, name, |passphrase| passphrase.unprotect(&file))
        } else {
            Ok(file)
        }
    }

    /// The passphrase of the file that was unlocked last.
    pub fn last_used(&self) -> Option<Rc<Passphrase>> {
        self.unlocked.borrow().as_ref().map(|(_, passphrase)| Rc::clone(passphrase))
    }

    /// `--passphrase-file`, unless it unlocked a file: an authority's passphrase must never be
    /// reused for a user's key.
    pub fn unused_file(&self) -> Option<&Path> {
        self.passphrase_file.as_deref().filter(|_| self.read.get().is_none())
    }
}

/// The flags that say whether a new secret file gets a passphrase.
#[derive(clap::Args)]
pub struct ProtectionArgs {
    /// Ask for a passphrase, and protect each new secret file with it
    #[arg(long)]
    passphrase: bool,

    /// Protect each new secret file with the passphrase in this file
    #[arg(long, value_name = "FILE")]
    pub new_passphrase_file: Option<PathBuf>,

    /// Write the new secret without a passphrase, even if the old secret has one
    #[arg(long, conflicts_with_all = ["passphrase", "new_passphrase_file"])]
    pub no_passphrase: bool,
}

impl ProtectionArgs {
    pub fn is_asked(&self) -> bool {
        self.passphrase || self.new_passphrase_file.is_some()
    }

    /// The passphrase for a new key, if one is asked for. A `spare` file serves in place of the terminal.
    /// If nothing else uses that file, the user may think that it protects the key.
    pub fn choose(&self, inputs: &Inputs, spare: Option<&Path>) -> Result<Option<Passphrase>> {
        if self.is_asked() {
            return choose(inputs, self.new_passphrase_file.as_deref().or(spare)).map(Some);
        }
        if spare.is_some() && !self.no_passphrase {
            return Err(Failure::usage(
                "--passphrase-file unlocks no file here, and does not protect a new key",
            )
            .hint("protect the key with --new-passphrase-file FILE, or add --no-passphrase"));
        }
        Ok(None)
    }
}

/// Gets a new passphrase: from `file` if given, or else by asking for it twice.
pub fn choose(inputs: &Inputs, file: Option<&Path>) -> Result<Passphrase> {
    if let Some(path) = file {
        return read(inputs, path);
    }
    let typed = ask("New passphrase")?;
    let passphrase = Passphrase::new(typed.as_str())?;
    if ask("Confirm passphrase")? != typed {
        return Err(Failure::new("the two passphrases differ"));
    }
    Ok(passphrase)
}

/// Reads a one-line passphrase file. Spaces count, as they do in a typed passphrase.
pub fn read(inputs: &Inputs, path: &Path) -> Result<Passphrase> {
    let file = inputs.open(path)?.read_all(1 << 20, "a passphrase file")?;
    let name = name_of(path);
    let text = byname::text::decode(&file).about(&name)?;
    let mut lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    let (line, None) = (lines.next().unwrap_or_default(), lines.next()) else {
        return Err(Failure::new("a passphrase file must have only one line").about(name));
    };
    if line != line.trim() {
        terminal::warn(format_args!(
            "{name}: the spaces around the passphrase count as part of it"
        ));
    }
    Passphrase::new(line).about(name)
}

fn ask(prompt: &str) -> Result<Zeroizing<String>> {
    // Two programs in one pipeline must not both hold the terminal: each would restore the other's
    // settings, and show what is typed.
    let terminal = io::stderr().is_terminal().then(|| File::open("/dev/stderr").ok()).flatten();
    let _turn = terminal.inspect(|terminal| _ = terminal.lock());
    let prompt = format!("{}: ", byname::text::Printable(prompt));
    rpassword::prompt_password(prompt).map(Zeroizing::new).map_err(|error| {
        Failure::new(format!("cannot read a passphrase from the terminal: {error}"))
            .hint("put the passphrase in a file, and add --passphrase-file FILE")
    })
}
