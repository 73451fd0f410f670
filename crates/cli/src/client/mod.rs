//! The command line's side of `byname-client`: flags, credential files, storage and the terminal.

mod args;
mod credentials;
mod host;
mod login;

pub use args::{ClientArgs, PinnedArgs};
use byname_client::{ErrorKind, Hint, ServerUrl, http::Http};
pub use host::Terminal;
pub use login::LoginArgs;

use crate::{
    failure::{About, Failure, Result},
    runtime, terminal,
};

pub type Client = byname_client::Client<Http, Terminal>;

const REPEAT_HINT: &str = "the key is not lost: repeat the command on this machine within 24 hours";

pub fn server_url(typed: &str, flag: &str) -> Result<ServerUrl> {
    typed.parse::<ServerUrl>().about(flag)
}

/// For a failure after the key has come.
pub fn with_repeat_hint(client: &Client, failure: Failure) -> Failure {
    if client.has_spent() { failure.hint(REPEAT_HINT) } else { failure }
}

/// Call this once the output is written. If that `is_stored`, the request cannot be repeated afterwards.
pub fn finish(client: Client, is_stored: bool) -> Result<()> {
    if !client.has_spent() {
        return Ok(());
    }
    if !is_stored {
        terminal::note(
            "the output is not a file, so you can repeat this command on this machine for 24 hours",
        );
        return Ok(());
    }
    runtime::block_on(async {
        client.finish().await;
        Ok(())
    })
}

impl From<byname_client::Error> for Failure {
    fn from(error: byname_client::Error) -> Self {
        let failure = Self::new(error.message());
        let failure = match error.kind() {
            ErrorKind::InvalidArgument | ErrorKind::TooFewServers => failure.into_usage(),
            ErrorKind::Storage => {
                failure.hint("set XDG_STATE_HOME to a folder that you can write to")
            }
            _ => failure,
        };
        let hint = match error.hint() {
            Some(Hint::ChooseLogin(logins)) => {
                return logins.iter().fold(failure, |failure, login| {
                    failure.hint(format_args!(
                        "the server has --provider {}, with the issuer {} and the audience {}",
                        login.name, login.issuer, login.client_id
                    ))
                });
            }
            Some(Hint::Repeat) => REPEAT_HINT,
            Some(Hint::NewLogin) => "to log in as someone else, add --new-login",
            Some(Hint::PinLogins) => login::PIN_LOGINS_HINT,
            Some(Hint::ConfirmLogin) => {
                "only if both servers are your organisation's, confirm that login with --issuer and --audience"
            }
            Some(Hint::UseMail) => {
                "to get a key, use --email ADDRESS in place of --login; an administrator needs --token-file"
            }
            Some(Hint::NameRecipient) => {
                "choose a recipient with --as IDENTITY; `byname inspect` lists them"
            }
            Some(Hint::NameOwner) => {
                "to recover someone else's key, name them with --as IDENTITY; with --login, --new-login changes your account"
            }
            Some(Hint::NameHiddenRecipient) => {
                "give the recipient's whole identity with --as, including its epoch and any time lock"
            }
            Some(Hint::GetNewAuthority) => {
                "if the authority or its shares were replaced, get the new authority.pub and give it with -a or `byname trust add`"
            }
            Some(Hint::GiveAllShares) => {
                "for a split authority, give a --server for each share, and its authority.pub with -a"
            }
            Some(Hint::GoOffline) => {
                "get a new status, or add --offline to go on with the newest at hand and miss later revocations"
            }
            _ => return failure,
        };
        failure.hint(hint)
    }
}
