//! The secrets that a server holds.

use std::collections::HashSet;

use byname::{Authority, Identity, KeyUse, PublicParams, split::Share};
use byname_client::ServerUrl;
use zeroize::Zeroizing;

use crate::{
    Result,
    error::ensure,
    refusal::{Code, Refusal},
};

/// The secret in a file that `-m` names.
pub enum Master {
    /// A whole authority, which issues whole keys.
    Whole(Authority),
    /// One share of an authority, which issues partial keys.
    Share(Share),
}

impl Master {
    /// The authority's public parameters.
    pub fn public_params(&self) -> &PublicParams {
        match self {
            Self::Whole(authority) => authority.public_params(),
            Self::Share(share) => share.public_params(),
        }
    }

    pub(crate) fn fingerprint(&self) -> String {
        self.public_params().fingerprint().to_string()
    }

    pub(crate) fn whole(&self) -> Result<&Authority, Refusal> {
        match self {
            Self::Whole(authority) => Ok(authority),
            Self::Share(_) => {
                Err(Code::NotFound.because("a split authority has no status and no stamps"))
            }
        }
    }

    /// A share cannot sign a URL, so it stays as it is.
    pub(crate) fn with_server(self, url: Option<&ServerUrl>) -> Result<Self> {
        Ok(match (self, url) {
            (Self::Whole(authority), Some(url)) => {
                Self::Whole(authority.with_server(url.as_str())?)
            }
            (master, _) => master,
        })
    }

    pub(crate) fn share_number(&self) -> Option<u8> {
        match self {
            Self::Whole(_) => None,
            Self::Share(share) => Some(share.number()),
        }
    }

    /// The binary form of a key or of a partial key. The caller checks time locks, by the server's clock.
    pub(crate) fn extract(
        &self,
        identity: &Identity,
        key_use: KeyUse,
    ) -> Result<Zeroizing<Vec<u8>>> {
        Ok(match self {
            Self::Whole(authority) => {
                // A device has room for a key of one length, whatever the server's URL is.
                let key = authority.extract_ignoring_time_lock(identity, key_use)?;
                key.with_params(&key.public_params().without_server())?.to_bytes()
            }
            Self::Share(share) => share.extract_ignoring_time_lock(identity, key_use)?.to_bytes(),
        })
    }
}

pub(crate) fn check_apart<'a>(masters: impl IntoIterator<Item = &'a Master>) -> Result<()> {
    let mut seen = HashSet::new();
    for fingerprint in masters.into_iter().map(Master::fingerprint) {
        ensure!(
            seen.insert(fingerprint.clone()),
            "the authority {fingerprint} is given twice; each share needs a server of its own"
        );
    }
    Ok(())
}
