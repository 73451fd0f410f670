//! The flags that name servers and credentials.

use std::path::PathBuf;

use byname::{Identity, IdentityKey, PublicParams};
use byname_client::{Credential, InvitationCode, LoginOptions, ServerUrl, Token, http::Http};
use clap::{
    ArgGroup,
    builder::{OsStringValueParser, TypedValueParser},
};

use super::{
    Client,
    credentials::{key_to_renew, read_invitation, read_token},
    host::Terminal,
    server_url,
};
use crate::{
    authority::{self, warn_if_weak},
    failure::{About, Failure, Result},
    input::Inputs,
    passphrase::PassphraseArgs,
    trust::Trust,
};

pub const PIN_LOGINS_HINT: &str = "give --issuer, and a different --audience for each --server; \
    get these with authority.pub, not from the servers";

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
#[command(group(ArgGroup::new("credential")))]
#[command(group(ArgGroup::new("login_choices").multiple(true).requires("login")
    .conflicts_with_all(["invite", "invite_file", "token_file", "renew"])))]
pub struct ClientArgs {
    /// URL of the key server. For a split authority, give one server and one credential for each share
    /// [default: the server that your authority names, or has in the trust list]
    #[arg(long = "server", value_name = "URL")]
    pub servers: Vec<String>,

    /// Invitation code. Other users of this machine can see it, so prefer --invite-file
    #[arg(long, value_name = "CODE", group = "credential")]
    invite: Vec<String>,

    /// File that holds an invitation code
    #[arg(long, value_name = "FILE", group = "credential")]
    invite_file: Vec<PathBuf>,

    /// File that holds an OpenID Connect ID token
    #[arg(long, value_name = "FILE", group = "credential")]
    token_file: Vec<PathBuf>,

    /// Prove who you are with your current key, to get the key of the next epoch
    #[arg(long, value_name = "KEY|DIR", group = "credential")]
    pub renew: Option<PathBuf>,

    /// Log in with a browser. The login is saved until it expires
    #[arg(long, group = "credential")]
    login: bool,

    /// Log in by typing a code on another device
    #[arg(long, group = "login_choices")]
    device: bool,

    /// Ignore the saved login, and log in again
    #[arg(long, group = "login_choices")]
    new_login: bool,

    /// Name of the login provider to use [default: the server's first]
    #[arg(long, value_name = "NAME", group = "login_choices")]
    provider: Option<String>,

    /// Log in only at this issuer; give one for all servers, or one for each. Required for a split authority
    #[arg(long = "issuer", value_name = "URL", group = "login_choices")]
    issuers: Vec<String>,

    /// Use only a token with this audience; give one for each server. Required to log in to a split
    /// authority
    #[arg(long = "audience", value_name = "CLIENT_ID", conflicts_with_all = ["invite", "invite_file", "renew"])]
    audiences: Vec<String>,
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
        let tokens = self.tokens(inputs)?;
        let holder =
            tokens.first().and_then(Token::address).and_then(|it| Identity::from_id(it).ok());
        // A token goes only to its holder's server, whoever's key it asks for.
        let urls = self.urls(trust, renewed.as_ref(), holder.as_ref().or(name))?;
        let authorities = pinned(trust, &urls[0])?;

        let credentials = if let Some(key) = renewed {
            vec![Credential::Renewal(key); urls.len()]
        } else if self.login {
            self.logins(urls.len())?
        } else if self.has_invitation() {
            let typed =
                self.invite.iter().map(|code| InvitationCode::parse(code).about("--invite"));
            let saved = self.invite_file.iter().map(|path| read_invitation(inputs, path));
            typed
                .chain(saved)
                .map(|code| code.map(Credential::Invitation))
                .collect::<Result<_>>()?
        } else {
            tokens.into_iter().map(Credential::Token).collect()
        };
        if credentials.is_empty() {
            return Err(Failure::usage(
                "say who you are: --login, --invite, --token-file or --renew",
            ));
        }
        if credentials.len() != urls.len() {
            return Err(Failure::usage("give one credential for each --server, in the same order")
                .hint("a dishonest server could use a shared credential at the others"));
        }
        let host = Terminal { uses_device_flow: self.device };
        Ok(Client::new(Http::default(), host, urls.into_iter().zip(credentials), &authorities)?)
    }

    /// Whether the credential can get any number of keys.
    pub fn is_login(&self) -> bool {
        self.login || !self.token_file.is_empty()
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

    fn tokens(&self, inputs: &Inputs) -> Result<Vec<Token>> {
        let tokens = self.token_file.iter().map(|path| read_token(inputs, path));
        let tokens = tokens.collect::<Result<Vec<_>>>()?;
        let expected = self.audiences.iter().map(|audience| Some(&**audience));
        if !self.audiences.is_empty()
            && !self.login
            && !tokens.iter().map(Token::only_audience).eq(expected)
        {
            return Err(Failure::new(
                "the tokens' audiences do not match --audience, in order; none was sent",
            ));
        }
        Ok(tokens)
    }

    fn logins(&self, count: usize) -> Result<Vec<Credential>> {
        let (issuers, audiences) = (&self.issuers, &self.audiences);
        if ![0, 1, count].contains(&issuers.len()) || audiences.len() > count {
            return Err(Failure::usage("the number of --issuer or --audience flags is wrong")
                .hint(PIN_LOGINS_HINT));
        }
        let login = |index| {
            let mut options = LoginOptions::default();
            options.provider.clone_from(&self.provider);
            options.issuer = issuers.get(index).or(issuers.first()).cloned();
            options.audience = audiences.get(index).cloned();
            options.fresh = self.new_login;
            Credential::Login(options)
        };
        Ok((0..count).map(login).collect())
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
