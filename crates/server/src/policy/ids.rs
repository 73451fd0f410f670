//! The `id`s that a rule is about.

use byname::Identity;
use serde::Deserialize;

use crate::{Result, error::ensure, spelling::in_ascii};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ids {
    /// The addresses of just this domain, and not of those below it.
    Domain(String),
    /// Names that start with this. None is an address, which a prefix would admit in every domain.
    Prefix(String),
    Exactly(Vec<String>),
}

/// Whether an `id` is an e-mail address, as the format of identities defines one.
pub fn is_address(id: &str) -> bool {
    Identity::from_id(id).is_ok_and(|identity| identity.domain().is_some())
}

/// A rule is compared with canonical `id`s, so any other spelling would never match.
pub fn check_canonical(id: &str) -> Result<()> {
    let canonical = Identity::from_id(id)?.id();
    ensure!(canonical == id, "write \"{id}\" as \"{canonical}\"");
    Ok(())
}

impl Ids {
    pub fn check(&self) -> Result<()> {
        match self {
            Self::Domain(domain) => {
                let is_label = |label: &str| {
                    !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-')
                };
                ensure!(
                    domain.split('.').all(is_label)
                        && check_canonical(&format!("a@{domain}")).is_ok(),
                    "write a domain in lower case and without @ or *, such as example.org"
                );
            }
            Self::Prefix(prefix) => {
                ensure!(!prefix.is_empty(), "an empty prefix would match every name");
                ensure!(!prefix.ends_with('*'), "write the prefix without *");
            }
            Self::Exactly(ids) => ids.iter().try_for_each(|id| check_canonical(id))?,
        }
        Ok(())
    }

    pub fn contains(&self, id: &str) -> bool {
        match self {
            Self::Domain(domain) => id.split_once('@').is_some_and(|(local, _)| {
                in_ascii(id) == in_ascii(&format!("{local}@{domain}")) && is_address(id)
            }),
            Self::Prefix(prefix) => id.starts_with(prefix) && !is_address(id),
            Self::Exactly(ids) => ids.iter().any(|listed| in_ascii(listed) == in_ascii(id)),
        }
    }
}
