//! What one server is shown.

use std::path::Path;

use byname::{Epoch, Identity, IdentityKey, Keyring, renewal, transport::TransportKey};
use byname_server::{
    InvitationCode,
    protocol::{self, Base64, Description},
};
use zeroize::Zeroizing;

use super::{
    login::{LoggedIn, LoginChoices},
    server::{Answer, Server},
    token::Token,
};
use crate::{
    failure::{About, Failure, Result},
    input::{Inputs, name_of},
    keys,
    passphrase::PassphraseArgs,
    when,
};

pub enum Credential {
    Invitation(InvitationCode),
    Token(Token),
    /// Nobody is asked to log in until it is needed.
    Login(LoginChoices, Option<LoggedIn>),
    Renewal(IdentityKey),
}

impl Credential {
    pub async fn token(
        &mut self,
        server: &Server,
        description: &Description,
    ) -> Result<Option<&Token>> {
        if let Self::Login(choices, login @ None) = self {
            *login = Some(choices.log_in(server, description).await?);
        }
        Ok(match self {
            Self::Token(token) | Self::Login(_, Some(LoggedIn { token, .. })) => Some(token),
            _ => None,
        })
    }

    /// For one request: a renewal is never sent twice.
    pub async fn present(
        &mut self,
        server: &Server,
        description: &Description,
        transport: &TransportKey,
    ) -> Answer<protocol::Credential> {
        Ok(match self {
            Self::Invitation(code) => protocol::Credential::Invitation(code.text()),
            Self::Renewal(key) => {
                let nonce = server.nonce().await?;
                let challenge = renewal::Challenge::new(&nonce.0, transport.public_key());
                let signature = renewal::sign(key, challenge).map_err(Failure::from)?;
                let signer = key.identity().as_str().into();
                protocol::Credential::Renewal { signer, nonce, signature: Base64(signature) }
            }
            Self::Token(_) | Self::Login(..) => {
                let token = self.token(server, description).await?;
                protocol::Credential::Token(token.map(|it| it.text.clone()).unwrap_or_default())
            }
        })
    }

    /// A renewal must bring the same name, in a later epoch.
    pub fn admits(&self, answered: &Identity) -> bool {
        let Self::Renewal(key) = self else { return true };
        let name = |identity: &Identity| identity.without_attribute("epoch").ok();
        let begins = |identity: &Identity| identity.epoch().map(Epoch::first_second);
        name(answered) == name(key.identity()) && begins(answered) > begins(key.identity())
    }

    /// Gives up a login that was kept from an earlier command, if this is one.
    pub fn drop_kept_login(&mut self) -> bool {
        let Self::Login(choices, login) = self else { return false };
        choices.may_reuse = false;
        login.take_if(|login| login.was_kept).is_some()
    }
}

/// The lines of a small text file, without its comments and its blank lines.
pub fn read_lines(inputs: &Inputs, path: &Path) -> Result<Zeroizing<Vec<String>>> {
    let file = inputs.open(path)?.read_all(1 << 20, "a credential")?;
    let text = byname::text::decode(&file).about(name_of(path))?;
    let lines = text.split(['\r', '\n']).map(str::trim);
    Ok(Zeroizing::new(
        lines.filter(|it| !it.is_empty() && !it.starts_with('#')).map(Into::into).collect(),
    ))
}

/// A line of `invite --batch` serves too.
pub fn read_invitation(inputs: &Inputs, path: &Path) -> Result<InvitationCode> {
    match &read_lines(inputs, path)?[..] {
        [line] => {
            InvitationCode::parse(line.split('{').next().unwrap_or(line)).about(name_of(path))
        }
        lines => {
            Err(Failure::new(format!("it has {} lines, but one invitation is needed", lines.len()))
                .about(name_of(path)))
        }
    }
}

/// The newest signing key whose epoch has begun.
pub fn key_to_renew(
    inputs: &Inputs,
    passphrase: &PassphraseArgs,
    path: &Path,
    name: Option<&Identity>,
) -> Result<IdentityKey> {
    let now = when::now()?;
    let choose = |keyring: &Keyring, more_are_locked: bool| {
        let begins = |key: &IdentityKey| Some(key.identity().epoch()?.first_second());
        let signers = keyring.identity_keys().iter().filter(|key| {
            key.key_use().signs()
                && begins(key).is_some_and(|time| time <= now)
                && name.is_none_or(|name| name.id() == key.identity().id())
        });
        let newest = signers.clone().max_by_key(|key| begins(key)).filter(|_| !more_are_locked);
        let newest = newest.ok_or_else(|| {
            Failure::new("it takes a signing key of an epoch that has begun, and none is here")
        })?;
        if signers.clone().any(|key| key.identity().id() != newest.identity().id()) {
            return Err(Failure::new("there are keys of several ids").hint("name the one to renew"));
        }
        Ok(newest.clone())
    };
    let attempt = |keyring: &Keyring, more| choose(keyring, more).about(name_of(path));
    Ok(keys::try_each(&[path.into()], passphrase, inputs, |_| true, attempt)?.1)
}
