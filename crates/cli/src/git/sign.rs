use std::{
    env,
    path::{Path, PathBuf},
};

use byname::{OsRandom, Signer};

use super::{CONTEXT, Cli, GIT_LABEL, OWN_LABEL};
use crate::{
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    keys,
    output::Destination,
    passphrase::PassphraseArgs,
    signing::{self, Stamper},
    status::StatusArgs,
    terminal,
    trust::Trust,
    when,
};

const OFFLINE_HINT: &str =
    "to sign with no stamp, set BYNAME_OFFLINE=1; the signature then lasts only as long as its key";

pub fn run(signing_key: &Path, cli: &Cli) -> Result<()> {
    // git hides a signer's warnings, and its older releases hide the errors too.
    if let Ok(screen) = terminal::screen() {
        terminal::set_relay(screen);
    }
    let (inputs, now) = (Inputs::default(), when::now()?);
    let object = super::read_object(&inputs)?;
    let (names, maker) = super::maker_of(&object)?;
    let (paths, passphrase) = ([key_path(signing_key)?], PassphraseArgs::default());
    let key = signing::unexpired_key(&inputs, &paths, &passphrase, Some(names[0].as_str()), now)
        .about(format_args!("{maker}, and user.signingkey is the file {}", name_of(&paths[0])))?;
    signing::check_standing(&key)?;

    let mut signer = Signer::new(&key, CONTEXT)?;
    signer.update(&object);
    let request = signer.finish_for_stamp(now, &mut OsRandom)?;
    let server = Trust::in_foreign_folder()?.of_key(key.public_params())?.server;
    let signature = match server.filter(|_| !StatusArgs::from_environment().offline) {
        // A later stamp would change the commit's hash, so a missing one is a failure.
        Some(server) => Stamper::new(key.public_params(), server, None)?
            .stamp(&request)
            .map_err(|failure| failure.hint(OFFLINE_HINT))?,
        None => request.signature().clone(),
    };
    Destination::stdout().write(signature.serialize().replace(OWN_LABEL, GIT_LABEL))?;
    cli.tell_git(format_args!("SIG_CREATED D"));
    Ok(())
}

/// git expands no `~` here, and with no `user.signingkey` it gives `Name <address>`.
fn key_path(given: &Path) -> Result<PathBuf> {
    if given.as_os_str().as_encoded_bytes().ends_with(b">") {
        return keys::from_environment().ok_or_else(|| {
            Failure::new("no key file is set").hint("run `git config user.signingkey FILE`")
        });
    }
    let in_home = given.strip_prefix("~").ok().zip(env::home_dir());
    Ok(in_home.map_or_else(|| given.into(), |(rest, home)| home.join(rest)))
}
