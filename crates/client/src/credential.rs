//! What proves to a server who is asking.

use byname::{Epoch, Identity, IdentityKey, KeyUse};

use crate::{
    Hint, InvitationCode, LoginOptions, MailSession, Result, Token,
    error::{ensure, error},
    protocol,
};

/// What to show one server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Credential {
    /// An invitation. It gets one key, or enrols this client for a time.
    Invitation(InvitationCode),
    /// An ID token that you already have.
    Token(Token),
    /// A login through [`Host::log_in`](crate::Host::log_in), which is called only once a token is needed.
    Login(LoginOptions),
    /// A login as this e-mail address, through [`Host::ask_for_code`](crate::Host::ask_for_code).
    Mail(Identity),
    /// A login by e-mail that is already confirmed.
    Session(MailSession),
    /// A signing key, which gets the key of a later epoch. That decrypts only if this key does.
    Renewal(IdentityKey),
}

impl Credential {
    /// Reads an invitation, an invitation's link, an ID token or a mail session.
    pub fn parse(text: &str) -> Result<Self> {
        match InvitationCode::parse(text) {
            Err(_) if text.contains('.') && !text.contains('#') => {
                Token::parse(text.trim()).map(Self::Token)
            }
            code => code
                .map(Self::Invitation)
                .or_else(|error| MailSession::parse(text).map(Self::Session).or(Err(error))),
        }
    }

    /// The credential as it is sent, if it is a secret that is simply shown.
    pub(crate) fn as_bearer(&self) -> Result<protocol::Credential> {
        match self {
            Self::Invitation(code) => Ok(protocol::Credential::Invitation(code.text())),
            Self::Token(token) => Ok(token.to_credential()),
            Self::Session(session) => Ok(protocol::Credential::Session(session.text())),
            _ => Err(error!(InvalidArgument, "a key to renew serves only for a renewal")),
        }
    }

    /// A renewal must bring the same name, in a later epoch.
    pub(crate) fn admits(&self, answered: &Identity) -> bool {
        let Self::Renewal(key) = self else { return true };
        let name = |identity: &Identity| identity.without_attribute("epoch").ok();
        let begins = |identity: &Identity| identity.epoch().map(Epoch::first_second);
        name(answered) == name(key.identity()) && begins(answered) > begins(key.identity())
    }

    /// The key that must open the reply, if this is a renewal that asks to decrypt.
    pub(crate) fn decryption_proof(&self, requested: Option<KeyUse>) -> Option<&IdentityKey> {
        let Self::Renewal(key) = self else { return None };
        (key.key_use().decrypts() && requested.is_none_or(KeyUse::decrypts)).then_some(key)
    }

    /// One share's server could replay what it is shown, so that must be useless at `other`'s server.
    pub(crate) fn check_apart_from(&self, other: &Self) -> Result<()> {
        if let (Self::Invitation(own), Self::Invitation(other)) = (self, other) {
            ensure!(
                own != other,
                InvalidArgument,
                "each server needs its own invitation; none was sent"
            );
        }
        let is_apart = self.audience().is_some_and(|own| other.audience() != Some(own));
        match self {
            Self::Token(_) if !is_apart => Err(error!(
                SharedToken,
                "each server needs a token with an audience of its own; none was sent"
            )),
            // A server that chose either could have the user log in for another server.
            Self::Login(options) if !is_apart || options.issuer.is_none() => Err(error!(
                InvalidArgument,
                "a login at several servers needs its issuer, and a different audience for each server"
            )
            .with_hint(Hint::PinLogins)),
            _ => Ok(()),
        }
    }

    fn audience(&self) -> Option<&str> {
        match self {
            Self::Token(token) => token.audience(),
            Self::Login(options) => options.audience.as_deref(),
            _ => None,
        }
    }
}
