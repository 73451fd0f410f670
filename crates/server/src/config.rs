//! The configuration file. `docs/server.toml` explains each setting.

use std::{
    net::{IpAddr, SocketAddr},
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use byname_client::{ServerUrl, http::secure_url};
use ipnet::IpNet;
use serde::{Deserialize, Deserializer, de::Error as _};

use crate::{
    Error, Result,
    error::ensure,
    oidc::ProviderConfig,
    policy::{AllowRule, RecoverRule, RenewRule},
    store::Location,
};

/// By default the server listens on loopback and accepts only invitations.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) listen: Option<SocketAddr>,
    /// Where clients reach the server.
    #[serde(deserialize_with = "server_url")]
    pub public_url: Option<ServerUrl>,
    /// Where the store is, if the file says.
    pub database: Option<Location>,
    pub(crate) allowed_origins: Vec<String>,
    pub(crate) trusted_proxies: Vec<Network>,
    pub(crate) metrics_clients: Vec<Network>,
    pub(crate) tls: Option<Tls>,
    pub(crate) limits: Limits,
    #[serde(rename = "provider")]
    pub(crate) providers: Vec<ProviderConfig>,
    pub(crate) allow: Vec<AllowRule>,
    pub(crate) recover: Vec<RecoverRule>,
    pub(crate) renew: Vec<RenewRule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tls {
    pub(crate) certificate: PathBuf,
    pub(crate) key: PathBuf,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
#[expect(clippy::struct_field_names, reason = "they are the names of the settings")]
pub(crate) struct Limits {
    pub(crate) client_per_minute: NonZeroU32,
    pub(crate) identity_per_minute: NonZeroU32,
    pub(crate) audited_strangers_per_minute: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            client_per_minute: const { NonZeroU32::new(1200).unwrap() },
            identity_per_minute: const { NonZeroU32::new(120).unwrap() },
            audited_strangers_per_minute: const { NonZeroU32::new(10).unwrap() },
        }
    }
}

fn server_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<ServerUrl>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(D::Error::custom)
}

/// An address, or a range of them.
pub(crate) struct Network(pub(crate) IpNet);

impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map(Self).map_err(|_| {
            D::Error::custom("expected an address such as 10.0.0.1, or a range such as 10.0.0.0/8")
        })
    }
}

impl Config {
    /// Reads and checks a file, in whatever text encoding it was saved. Relative paths start from `folder`.
    pub fn parse(file: &[u8], folder: &Path) -> Result<Self> {
        let text = byname::text::decode(file)?;
        let mut config: Self = toml::from_str(&text).map_err(|error| {
            // The library's own message quotes the line, which may hold the database's password.
            let before = text.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            Error::new(error.message()).about(format_args!("line {}", before.split('\n').count()))
        })?;
        config.check()?;

        if let Some(Location::File(path)) = &mut config.database {
            *path = folder.join(&*path);
        }
        if let Some(Tls { certificate, key }) = &mut config.tls {
            (*certificate, *key) = (folder.join(&*certificate), folder.join(&*key));
        }
        Ok(config)
    }

    fn check(&self) -> Result<()> {
        for origin in &self.allowed_origins {
            let url =
                secure_url(origin).map_err(|error| Error::from(error).about("allowed_origins"))?;
            let exact = url.origin().ascii_serialization();
            ensure!(*origin == exact, "allowed_origins: write {origin} as {exact}");
            ensure!(!origin.contains('*'), "allowed_origins: * is not supported; list each origin");
        }
        check_each("provider", &self.providers, |provider| provider.check(&self.providers))?;
        check_each("allow", &self.allow, |rule| rule.check(&self.providers))?;
        check_each("recover", &self.recover, |rule| rule.check(&self.providers))?;
        check_each("renew", &self.renew, |rule| rule.ids.check())
    }
}

fn check_each<T>(table: &str, items: &[T], check: impl Fn(&T) -> Result<()>) -> Result<()> {
    (1..).zip(items).try_for_each(|(number, item)| {
        check(item).map_err(|error| error.about(format_args!("[[{table}]] number {number}")))
    })
}
