//! The `id`s that a rule is about.

use byname::Identity;
use serde::Deserialize;

use crate::{Result, error::ensure, spelling::in_ascii};

#[derive(Clone, Deserialize)]
#[serde(try_from = "Written")]
pub enum Ids {
    /// The addresses of just this domain, and not of those below it.
    Domain(String),
    /// Names that start with this. None is an address, which a prefix would admit in every domain.
    Prefix(String),
    Exactly(Vec<String>),
    /// The addresses outside the `except` domains and those below them. The policy adds what other rules name.
    AnyAddress {
        except: Vec<String>,
        named: Vec<Ids>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    domain: Option<String>,
    prefix: Option<String>,
    exactly: Option<Vec<String>>,
    any_address: Option<bool>,
    except: Option<Vec<String>>,
}

impl TryFrom<Written> for Ids {
    type Error = &'static str;

    fn try_from(
        Written { domain, prefix, exactly, any_address, except }: Written,
    ) -> Result<Self, Self::Error> {
        match (domain, prefix, exactly, any_address, except) {
            (Some(domain), None, None, None, None) => Ok(Self::Domain(domain)),
            (None, Some(prefix), None, None, None) => Ok(Self::Prefix(prefix)),
            (None, None, Some(ids), None, None) => Ok(Self::Exactly(ids)),
            (None, None, None, Some(true), Some(except)) => {
                Ok(Self::AnyAddress { except, named: Vec::new() })
            }
            (None, None, None, Some(true), None) => {
                Err("any_address needs except, a list of your own domains")
            }
            _ => Err("ids needs exactly one of domain, prefix, exactly and any_address = true"),
        }
    }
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
            Self::AnyAddress { except, .. } => {
                except.iter().try_for_each(|domain| Self::Domain(domain.clone()).check())?;
            }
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
            Self::AnyAddress { except, named } => {
                let is_below = |domain: &String| {
                    let dotted = |address: &str| {
                        in_ascii(address).split_once('@').map(|(_, it)| format!(".{it}"))
                    };
                    dotted(id)
                        .zip(dotted(&format!("a@{domain}")))
                        .is_some_and(|(own, other)| own.ends_with(&other))
                };
                is_address(id)
                    && !except.iter().any(is_below)
                    && !named.iter().any(|ids| ids.contains(id))
            }
        }
    }

    pub fn is_any_address(&self) -> bool {
        matches!(self, Self::AnyAddress { .. })
    }
}
