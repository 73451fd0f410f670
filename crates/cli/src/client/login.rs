//! The flags for a login at an identity provider.

use std::path::PathBuf;

use byname_client::{Credential, LoginOptions, Token};
use clap::ArgGroup;

use super::credentials::read_token;
use crate::{
    failure::{Failure, Result},
    input::Inputs,
};

pub const PIN_LOGINS_HINT: &str = "give --issuer, and a different --audience for each --server; \
    get these with authority.pub, not from the servers";

#[derive(clap::Args)]
#[command(group(ArgGroup::new("credential")))]
#[command(group(ArgGroup::new("login_choices").multiple(true).requires("login").conflicts_with("token_file")))]
pub struct LoginArgs {
    /// File that holds an OpenID Connect ID token
    #[arg(long, value_name = "FILE", group = "credential")]
    token_file: Vec<PathBuf>,

    /// Log in with a browser. The login is saved until it expires
    #[arg(long, group = "credential")]
    login: bool,

    /// Log in by typing a code on another device
    #[arg(long, group = "login_choices")]
    pub device: bool,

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
    #[arg(long = "audience", value_name = "CLIENT_ID")]
    audiences: Vec<String>,
}

impl LoginArgs {
    pub fn is_used(&self) -> bool {
        self.login || !self.token_file.is_empty()
    }

    /// One for each of `count` servers, or else the tokens.
    pub fn credentials(&self, tokens: Vec<Token>, count: usize) -> Result<Vec<Credential>> {
        if self.login {
            self.logins(count)
        } else {
            Ok(tokens.into_iter().map(Credential::Token).collect())
        }
    }

    pub fn tokens(&self, inputs: &Inputs) -> Result<Vec<Token>> {
        let tokens = self.token_file.iter().map(|path| read_token(inputs, path));
        let tokens = tokens.collect::<Result<Vec<_>>>()?;
        let expected = self.audiences.iter().map(|audience| Some(&**audience));
        if !self.audiences.is_empty()
            && !self.login
            && !tokens.iter().map(Token::audience).eq(expected)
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
