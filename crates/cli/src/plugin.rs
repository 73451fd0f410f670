//! `age-plugin-byname`: lets age, rage and sops encrypt to names and decrypt with identity keys.

#![forbid(unsafe_code)]

use std::{
    collections::{HashMap, HashSet},
    io::{self, Write},
    process::ExitCode,
    time::SystemTime,
};

use age_core::{format as age, secrecy::ExposeSecret};
use age_plugin::{Callbacks, PluginHandler, identity, recipient};
use byname::{
    ErrorKind, IdentityKey, Keys, PublicParams, Recipient, Timestamp,
    file::{FileKey, Stanza},
};
use clap::Parser;

/// Lets age encrypt to names. Put it on the PATH; age starts it
#[derive(Parser)]
#[command(name = "age-plugin-byname", version, arg_required_else_help = true, after_help = EXAMPLES)]
struct Cli {
    /// The state machine that age asks for
    #[arg(long, value_name = "NAME")]
    age_plugin: String,
}

const EXAMPLES: &str = r#"Examples:
  age -r "$(byname recipient -a authority.pub kim@example.org)" -o report.age report.pdf
  age -d -i kim.key -o report.pdf report.age"#;

fn main() -> ExitCode {
    match age_plugin::run_state_machine(&Cli::parse().age_plugin, Plugin) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(io::stderr(), "age-plugin-byname: error: {error}");
            ExitCode::FAILURE
        }
    }
}

struct Plugin;

impl PluginHandler for Plugin {
    type RecipientV1 = Encrypting;
    type IdentityV1 = Decrypting;

    fn recipient_v1(self) -> io::Result<Encrypting> {
        Ok(Encrypting(Vec::new()))
    }

    fn identity_v1(self) -> io::Result<Decrypting> {
        Ok(Decrypting(Vec::new()))
    }
}

struct Encrypting(Vec<Recipient>);

impl Encrypting {
    /// Gives each recipient the epoch that it needs today, and tells the user.
    fn resolve(&self, mut tell: impl FnMut(String)) -> byname::Result<Vec<Recipient>> {
        let now = Timestamp::try_from(SystemTime::now())?;
        let epoch = |recipient: &Recipient| recipient.identity()?.1.epoch();
        let resolve = |given: &Recipient| {
            let resolved = given.clone().resolve(now)?;
            if let (None, Some(added)) = (epoch(given), epoch(&resolved)) {
                tell(format!("added the current epoch, {added}"));
            }
            if let Some((params, _)) = resolved.identity() {
                weakness(params).into_iter().for_each(&mut tell);
            }
            Ok(resolved)
        };
        self.0.iter().map(resolve).collect()
    }
}

impl recipient::RecipientPluginV1 for Encrypting {
    fn add_recipient(
        &mut self,
        index: usize,
        _: &str,
        bytes: &[u8],
    ) -> Result<(), recipient::Error> {
        let added = Recipient::from_bytes(bytes).map(|recipient| self.0.push(recipient));
        added.map_err(|error| recipient::Error::Recipient { index, message: error.to_string() })
    }

    fn add_identity(
        &mut self,
        index: usize,
        _: &str,
        bytes: &[u8],
    ) -> Result<(), recipient::Error> {
        let added = IdentityKey::from_bytes(bytes)
            .and_then(|key| Recipient::new(key.public_params(), key.identity()))
            .map(|recipient| self.0.push(recipient));
        added.map_err(|error| recipient::Error::Identity { index, message: error.to_string() })
    }

    fn labels(&mut self) -> HashSet<String> {
        HashSet::new()
    }

    fn wrap_file_keys(
        &mut self,
        file_keys: Vec<age::FileKey>,
        mut callbacks: impl Callbacks<recipient::Error>,
    ) -> io::Result<Result<Vec<Vec<age::Stanza>>, Vec<recipient::Error>>> {
        let wrap = |recipient: &Recipient, file_key: &age::FileKey| {
            let stanza = recipient.wrap(&FileKey::from_bytes(file_key.expose_secret()))?;
            let (args, body) = (stanza.arguments().to_vec(), stanza.body().to_vec());
            Ok(age::Stanza { tag: stanza.tag().into(), args, body })
        };
        let stanzas =
            self.resolve(|message| _ = callbacks.message(&message)).and_then(|recipients| {
                let for_file = |file_key| recipients.iter().map(|to| wrap(to, file_key)).collect();
                file_keys.iter().map(for_file).collect()
            });
        Ok(stanzas.map_err(|error| vec![recipient::Error::Internal { message: error.to_string() }]))
    }
}

struct Decrypting(Vec<IdentityKey>);

impl identity::IdentityPluginV1 for Decrypting {
    fn add_identity(&mut self, index: usize, _: &str, bytes: &[u8]) -> Result<(), identity::Error> {
        let added = IdentityKey::from_bytes(bytes).map(|key| self.0.push(key));
        added.map_err(|error| identity::Error::Identity { index, message: error.to_string() })
    }

    fn unwrap_file_keys(
        &mut self,
        files: Vec<Vec<age::Stanza>>,
        mut callbacks: impl Callbacks<identity::Error>,
    ) -> io::Result<HashMap<usize, Result<age::FileKey, Vec<identity::Error>>>> {
        for warning in self.0.iter().filter_map(|key| weakness(key.public_params())) {
            _ = callbacks.message(&warning);
        }
        let unwrap = |stanzas: Vec<age::Stanza>| {
            let stanzas: Vec<_> =
                stanzas.into_iter().map(|s| Stanza::new(s.tag, s.args, s.body)).collect();
            match Keys::from(&self.0).unwrap_file_key(&stanzas) {
                Ok(key) => {
                    Some(Ok(age::FileKey::init_with_mut(|bytes| *bytes = *key.expose_secret())))
                }
                // An error would stop age from trying its other identities.
                Err(error) if is_for_another_key(error.kind()) => None,
                Err(error) => {
                    Some(Err(vec![identity::Error::Internal { message: error.to_string() }]))
                }
            }
        };
        let outcomes = files.into_iter().map(unwrap).enumerate();
        Ok(outcomes.filter_map(|(index, outcome)| Some((index, outcome?))).collect())
    }
}

fn weakness(params: &PublicParams) -> Option<String> {
    let scheme = params.encryption_scheme();
    scheme.weak.then(|| format!("warning: {} is too weak to protect real data", scheme.name))
}

fn is_for_another_key(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::NoMatchingKey | ErrorKind::WrongKeyUse | ErrorKind::PassphraseRequired
    )
}
