//! The configuration file. `docs/server.toml` explains each setting.

use std::{
    fs::File,
    io::Read,
    net::{IpAddr, SocketAddr},
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use byname_client::{ServerUrl, http::secure_url};
use ipnet::IpNet;
use serde::{Deserialize, Deserializer, de::Error as _};
use zeroize::Zeroizing;

use crate::{
    Error, Result,
    error::ensure,
    mail::MailConfig,
    oidc::ProviderConfig,
    policy::{AllowRule, RenewRule, StaffRule},
    store::Location,
};

/// By default the server listens on loopback and accepts only invitations.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) listen: Option<SocketAddr>,
    /// Where clients reach the server. The first is the one that is published.
    #[serde(rename = "public_url", deserialize_with = "server_urls")]
    pub public_urls: Vec<ServerUrl>,
    /// Where the store is, if the file says.
    pub database: Option<Location>,
    pub(crate) allowed_origins: Vec<String>,
    pub(crate) trusted_proxies: Vec<Network>,
    pub(crate) metrics_clients: Vec<Network>,
    pub(crate) tls: Option<Tls>,
    pub(crate) limits: Limits,
    pub(crate) mail: Option<MailConfig>,
    #[serde(rename = "provider")]
    pub(crate) providers: Vec<ProviderConfig>,
    pub(crate) allow: Vec<AllowRule>,
    pub(crate) recover: Vec<StaffRule>,
    pub(crate) admin: Vec<StaffRule>,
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
pub(crate) struct Limits {
    pub(crate) client_per_minute: NonZeroU32,
    pub(crate) identity_per_minute: NonZeroU32,
    pub(crate) audited_strangers_per_minute: NonZeroU32,
    pub(crate) connections_per_client: NonZeroU32,
    pub(crate) mails_per_address_per_hour: NonZeroU32,
    pub(crate) mails_per_client_per_hour: NonZeroU32,
    pub(crate) mails_per_hour: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            client_per_minute: const { NonZeroU32::new(1200).unwrap() },
            identity_per_minute: const { NonZeroU32::new(120).unwrap() },
            audited_strangers_per_minute: const { NonZeroU32::new(10).unwrap() },
            connections_per_client: const { NonZeroU32::new(256).unwrap() },
            mails_per_address_per_hour: const { NonZeroU32::new(5).unwrap() },
            mails_per_client_per_hour: const { NonZeroU32::new(30).unwrap() },
            mails_per_hour: const { NonZeroU32::new(1000).unwrap() },
        }
    }
}

fn server_urls<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ServerUrl>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a URL, or a list of URLs")]
    enum Urls {
        One(String),
        Several(Vec<String>),
    }
    let urls = match Urls::deserialize(deserializer)? {
        Urls::One(url) => vec![url],
        Urls::Several(urls) => urls,
    };
    urls.iter().map(|url| url.parse().map_err(D::Error::custom)).collect()
}

/// An address, or a range of them.
#[derive(Clone)]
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
        for provider in &mut config.providers {
            provider.resolve_paths(folder);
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
        let mail = self.mail.as_ref().map(|_| ProviderConfig::mail());
        if let Some(mail) = &mail {
            ensure!(
                self.providers.iter().all(|it| it.name != mail.name),
                "with a [mail] section, no [[provider]] may be called mail"
            );
        }
        let providers: Vec<_> = self.providers.iter().chain(&mail).collect();
        check_each("allow", &self.allow, |rule| rule.check(&providers))?;
        check_each("recover", &self.recover, |rule| rule.check(&providers))?;
        check_each("admin", &self.admin, |rule| rule.check(&providers))?;
        check_each("renew", &self.renew, |rule| rule.ids.check())
    }
}

fn check_each<T>(table: &str, items: &[T], check: impl Fn(&T) -> Result<()>) -> Result<()> {
    (1..).zip(items).try_for_each(|(number, item)| {
        check(item).map_err(|error| error.about(format_args!("[[{table}]] number {number}")))
    })
}

/// Reads a file that the configuration names.
pub(crate) fn read_small(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    const MAX_LEN: usize = 1 << 20;
    // Growing would leave copies of a key behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(MAX_LEN + 1));
    let file = File::open(path).map_err(Error::new)?;
    file.take(MAX_LEN as u64 + 1).read_to_end(&mut bytes).map_err(Error::new)?;
    ensure!(bytes.len() <= MAX_LEN, "a certificate file or key file must be at most 1 MiB");
    Ok(bytes)
}
