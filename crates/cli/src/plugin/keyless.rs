//! The identity that holds no key, and fetches the one that a file needs.

use std::{env, ffi::OsString, path::Path};

use byname::{
    KeyUse,
    file::{FileKey, Header},
};
use byname_client::RequestedKey;
use clap::Parser;

use crate::{
    authority::{self, warn_if_weak},
    client::ClientArgs,
    failure::{Failure, Result},
    input::{Inputs, is_set},
    passphrase::PassphraseArgs,
    runtime,
    status::StatusArgs,
    terminal,
    trust::Trust,
};

/// The plugin's name and no data, which is what `age -j byname` sends.
pub const IDENTITY: &str = "AGE-PLUGIN-BYNAME-1WVD2RR";

/// Each variable acts as a flag of `byname decrypt`.
const CREDENTIALS: [(&str, &str); 3] = [
    ("BYNAME_TOKEN_FILE", "--token-file"),
    ("BYNAME_INVITE_FILE", "--invite-file"),
    ("BYNAME_EMAIL", "--email"),
];

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    client: ClientArgs,
}

/// The plugin never learns whether age has stored the content. So the request is not finished, and one for
/// a one-time key can be repeated for 24 hours.
pub fn file_key(header: &Header) -> Result<FileKey> {
    if StatusArgs::from_environment().offline {
        return Err(Failure::new("BYNAME_OFFLINE is set"));
    }
    let (flags, trust) = (flags()?, Trust::in_foreign_folder()?);
    let mut client = flags.client(&Inputs::default(), &trust, &PassphraseArgs::default(), None)?;
    let key = runtime::block_on(async {
        client.discover().await?;
        // The answer also says whether the invitation enrols.
        if flags.has_invitation() && client.own_identity().await.map(|_| client.is_single_use())? {
            return Err(Failure::new("this invitation gets only one key, which the plugin cannot store")
                .hint("save the key with `byname fetch`, or get an invitation from `byname invite --valid`"));
        }
        Ok(client.fetch_for_file(header, &RequestedKey::new(None, Some(KeyUse::Decrypt))).await?)
    })?;
    warn_if_weak(key.public_params());
    if client.has_spent() {
        terminal::warn(format_args!(
            "the key of {} is given only once, and is not stored; this machine can get it again for 24 hours",
            key.identity()
        ));
    }
    Ok(header.file_key(&key)?)
}

fn flags() -> Result<ClientArgs> {
    let value_of = |variable| env::var_os(variable).filter(|it| !it.is_empty());
    // Without the user's authority, the credential would go to another one's server.
    for variable in [authority::VARIABLE, CREDENTIALS[0].0, CREDENTIALS[1].0] {
        if value_of(variable).is_some_and(|path| Path::new(&path).is_relative()) {
            return Err(Failure::new(format!(
                "{variable} must be an absolute path, because age runs the plugin in another folder"
            )));
        }
    }
    let mut words: Vec<OsString> = Vec::new();
    for (variable, flag) in CREDENTIALS {
        words.extend(value_of(variable).into_iter().flat_map(|value| [flag.into(), value]));
    }
    if words.is_empty() {
        words.push("--login".into());
        words.extend(is_set("BYNAME_DEVICE").then(|| "--device".into()));
    }
    words.extend(value_of("BYNAME_SERVER").into_iter().flat_map(|url| ["--server".into(), url]));
    Flags::try_parse_from(words).map(|flags| flags.client).map_err(|_| {
        let variables = CREDENTIALS.map(|(variable, _)| variable).join(", ");
        Failure::new(format!("set only one of {variables}, to a valid value"))
    })
}
