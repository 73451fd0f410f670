//! Role keys: how an authority itself signs, with no further secret.
//!
//! A role key is the signing key of a reserved identity. Its `$role` attribute is refused wherever a key
//! is asked for, so nobody else can hold one.

use byname_schemes::Digest;

use crate::{
    Error, Result,
    embedded::{IdentityRef, PublicParamsRef},
    registry::Purpose,
};

/// What an authority signs.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Status,
    /// Signed by the status's role key, for another purpose.
    ServerUrl,
    Stamp,
}

impl Role {
    pub(crate) fn identity(self) -> Result<IdentityRef<'static>> {
        IdentityRef::from_canonical(match self {
            Self::Status | Self::ServerUrl => br#"{"$role":"status","id":"authority"}"#,
            Self::Stamp => br#"{"$role":"stamp","id":"authority"}"#,
        })
    }

    pub(crate) fn purpose(self) -> Purpose {
        match self {
            Self::Status => Purpose::STATUS,
            Self::ServerUrl => Purpose::SERVER_URL,
            Self::Stamp => Purpose::STAMP,
        }
    }

    pub(crate) fn forged(self) -> Error {
        match self {
            Self::Status => {
                error!(InvalidStatus, "the status was changed, or its authority did not sign it")
            }
            Self::ServerUrl => {
                error!(InvalidKey, "the server's URL was changed: the authority did not sign it")
            }
            Self::Stamp => {
                error!(BadSignature, "the stamp was changed, or is of another signature")
            }
        }
    }
}

impl PublicParamsRef<'_> {
    pub(crate) fn verify_role(
        &self,
        role: Role,
        statement: &Digest,
        signature: &[u8],
    ) -> Result<()> {
        let verified = self.verify(role.identity()?, role.purpose(), statement, signature);
        verified.map_err(|error| {
            if error.kind() == crate::ErrorKind::Unsupported { error } else { role.forged() }
        })
    }
}

#[cfg(feature = "alloc")]
impl crate::PublicParams {
    pub(crate) fn verify_role(
        &self,
        role: Role,
        statement: &Digest,
        signature: &[u8],
    ) -> Result<()> {
        let context =
            self.signature().context(self.fingerprint(), role.identity()?, role.purpose());
        self.verifier().verify(&context, &**statement, signature).map_err(|_| role.forged())
    }
}
