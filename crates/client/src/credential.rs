//! What proves to a server who is asking.

use byname::{Epoch, Identity, IdentityKey, KeyUse};

use crate::{
    Hint, InvitationCode, LoginOptions, Result, Token,
    error::{ensure, error},
};

/// What to show one server.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Credential {
    /// An invitation, which gets one key.
    Invitation(InvitationCode),
    /// An ID token that you already have.
    Token(Token),
    /// A login through [`Host::log_in`](crate::Host::log_in), which is called only once a token is needed.
    Login(LoginOptions),
    /// A signing key, which gets the key of a later epoch. That decrypts only if this key does.
    Renewal(IdentityKey),
}

impl Credential {
    /// Reads an invitation, an invitation's link, or an ID token.
    pub fn parse(text: &str) -> Result<Self> {
        match InvitationCode::parse(text) {
            Err(_) if text.contains('.') && !text.contains('#') => {
                Token::parse(text.trim()).map(Self::Token)
            }
            code => code.map(Self::Invitation),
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
            Self::Token(token) => token.only_audience(),
            Self::Login(options) => options.audience.as_deref(),
            _ => None,
        }
    }
}
