//! The flags that name servers and credentials.

use std::path::PathBuf;

use byname::{Identity, IdentityKey, PublicParams};
use byname_client::{Credential, InvitationCode, ServerUrl, Token, http::Http};
use clap::builder::{OsStringValueParser, TypedValueParser};

use super::{
    Client, LoginArgs,
    credentials::{key_to_renew, read_invitation},
    host::Terminal,
    server_url,
};
use crate::{
    authority::{self, warn_if_weak},
    failure::{About, Failure, Result},
    input::Inputs,
    names,
    passphrase::PassphraseArgs,
    trust::Trust,
};

/// clap waives `requires` for a flag that conflicts with one which was given.
const NOT_A_LOGIN: [&str; 2] = ["login_choices", "audiences"];

/// Accepts an empty path, which stands for no authority at all.
fn any_path() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().map(PathBuf::from)
}

#[derive(clap::Args)]
pub struct PinnedArgs {
    #[arg(short, long = "authority", value_name = "FILE", value_parser = any_path(), help = format!(
        "Public file of the authority to trust; may be repeated [default: the server's authority in the trust \
         list; else {}; else trust the server's authority on first use]", authority::VARIABLE
    ))]
    pub authorities: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct ClientArgs {
    /// URL of the key server. For a split authority, give one server and one credential for each share
    /// [default: the server that your authority names, or has in the trust list]
    #[arg(long = "server", value_name = "URL")]
    pub servers: Vec<String>,

    /// Invitation code. Other users of this machine can see it, so prefer --invite-file
    #[arg(long, value_name = "CODE", group = "credential", conflicts_with_all = NOT_A_LOGIN)]
    invite: Vec<String>,

    /// File that holds an invitation code
    #[arg(long, value_name = "FILE", group = "credential", conflicts_with_all = NOT_A_LOGIN)]
    invite_file: Vec<PathBuf>,

    /// Prove who you are with your current key, to get the key of the next epoch
    #[arg(long, value_name = "KEY|DIR", group = "credential", conflicts_with_all = NOT_A_LOGIN)]
    pub renew: Option<PathBuf>,

    /// Log in with a code that the server sends to this email address
    #[arg(long, value_name = "ADDRESS", group = "credential", conflicts_with_all = NOT_A_LOGIN)]
    email: Option<String>,

    #[command(flatten)]
    login: LoginArgs,
}

impl ClientArgs {
    /// Reads and checks all that the flags name. Nothing is sent yet. `name` chooses among several keys
    /// to renew.
    pub fn client(
        &self,
        inputs: &Inputs,
        trust: &Trust,
        passphrase: &PassphraseArgs,
        name: Option<&Identity>,
    ) -> Result<Client> {
        let renewed =
            self.renew.as_deref().map(|path| key_to_renew(inputs, passphrase, path, name));
        let renewed = renewed.transpose()?;
        let (tokens, address) = (
            self.login.tokens(inputs)?,
            self.email.as_deref().map(names::parse).transpose().about("--email")?,
        );
        let holder = tokens
            .first()
            .and_then(Token::address)
            .and_then(|it| Identity::from_id(it).ok())
            .or(address.clone());
        // A token goes only to its holder's server, whoever's key it asks for.
        let urls = self.urls(trust, renewed.as_ref(), holder.as_ref().or(name))?;
        let authorities = pinned(trust, &urls[0])?;

        let credentials = if let Some(key) = renewed {
            vec![Credential::Renewal(key); urls.len()]
        } else if let Some(address) = address {
            vec![Credential::Mail(address); urls.len()]
        } else if self.has_invitation() {
            let typed =
                self.invite.iter().map(|code| InvitationCode::parse(code).about("--invite"));
            let saved = self.invite_file.iter().map(|path| read_invitation(inputs, path));
            typed
                .chain(saved)
                .map(|code| code.map(Credential::Invitation))
                .collect::<Result<_>>()?
        } else {
            self.login.credentials(tokens, urls.len())?
        };
        if credentials.is_empty() {
            return Err(Failure::usage(
                "say who you are: --login, --email, --invite, --token-file or --renew",
            ));
        }
        if credentials.len() != urls.len() {
            return Err(Failure::usage("give one credential for each --server, in the same order")
                .hint("a dishonest server could use a shared credential at the others"));
        }
        let host = Terminal {
            is_polling: false,
            uses_device_flow: self.login.device,
            has_taken_stdin: inputs.has_taken_stdin(),
        };
        let copy =
            self.renew.as_ref().and_then(|path| path.canonicalize().ok()).unwrap_or_default();
        let client =
            Client::new(Http::default(), host, urls.into_iter().zip(credentials), &authorities)?;
        Ok(client.renewing_copy(&copy.to_string_lossy()))
    }

    /// Whether the credential can get any number of keys.
    pub fn is_login(&self) -> bool {
        self.login.is_used() || self.email.is_some()
    }

    pub fn is_used(&self) -> bool {
        self.is_login() || self.has_invitation() || self.renew.is_some() || !self.servers.is_empty()
    }

    /// The file to open has no say here: it could send a credential to a partner's server.
    fn urls(
        &self,
        trust: &Trust,
        renewed: Option<&IdentityKey>,
        name: Option<&Identity>,
    ) -> Result<Vec<ServerUrl>> {
        if !self.servers.is_empty() {
            return self.servers.iter().map(|url| server_url(url, "--server")).collect();
        }
        let server = match renewed {
            Some(key) => trust.of_key(key.public_params())?.server,
            None => trust.home_server(name)?,
        };
        server.map(|url| vec![url]).ok_or_else(|| {
            Failure::usage("no key server is known: give its URL with --server")
                .hint("to name it once for all commands, use `byname trust add URL --default`")
        })
    }

    pub fn has_invitation(&self) -> bool {
        !(self.invite.is_empty() && self.invite_file.is_empty())
    }
}

fn pinned(trust: &Trust, server: &ServerUrl) -> Result<Vec<PublicParams>> {
    let mut known = trust.chosen.clone();
    if known.is_empty() {
        known = trust.of_server(server)?;
    }
    if known.is_empty() {
        known.extend(trust.preset()?);
    }
    Ok(known.into_iter().map(|it| it.params).inspect(warn_if_weak).collect())
}
