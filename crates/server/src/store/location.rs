//! Where a store is.

use std::{
    fmt,
    path::{self, PathBuf},
    str::FromStr,
};

use serde::{Deserialize, Deserializer, de::Error as _};
use url::Url;

use super::postgres_url;
use crate::{Error, Result, error::ensure};

/// Where a store is. `Display` leaves out the password.
#[derive(Clone)]
pub enum Location {
    /// An `SQLite` file.
    File(PathBuf),
    /// A `PostgreSQL` database.
    Postgres(Url),
}

impl Location {
    /// A URL for sqlx, with which it never creates a file.
    pub(super) fn url(&self) -> Result<String> {
        match self {
            Self::Postgres(url) => Ok(postgres_url::secured(url)?.into()),
            Self::File(path) => {
                let url = path::absolute(path).ok().and_then(|path| Url::from_file_path(path).ok());
                let url =
                    url.ok_or_else(|| Error::new("this path cannot be used for a database"))?;
                Ok(format!("sqlite://{}?mode=rw", url.path()))
            }
        }
    }

    /// Like `Display`, but with an absolute path.
    pub(super) fn in_full(&self) -> String {
        match self {
            Self::File(path) => path::absolute(path).as_ref().unwrap_or(path).display().to_string(),
            Self::Postgres(_) => self.to_string(),
        }
    }

    pub(super) fn is_same_file(&self, other: &Self) -> bool {
        let (Self::File(own), Self::File(other)) = (self, other) else { return false };
        own.canonicalize().is_ok_and(|own| other.canonicalize().is_ok_and(|other| own == other))
    }
}

impl FromStr for Location {
    type Err = Error;

    /// No error quotes the text, which may hold a password.
    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.starts_with("postgres://") || text.starts_with("postgresql://") {
            let url = postgres_url::parse(text).map_err(|error| {
                Error::new(format_args!("the database's URL is malformed: {error}"))
                    .with_hint("in a password, write # as %23, / as %2F and ? as %3F")
            })?;
            return postgres_url::check_parameters(&url).map(|()| Self::Postgres(url));
        }
        let path = ["sqlite://", "sqlite:"].iter().find_map(|scheme| text.strip_prefix(scheme));
        let path = path.unwrap_or(text);
        ensure!(
            !path.is_empty()
                && !path.starts_with([':'])
                && !path.contains(['?', '='])
                && !path.contains("://"),
            "the database must be the path of an SQLite file, or a URL that starts with postgres://"
        );
        Ok(Self::File(path.into()))
    }
}

impl<'de> Deserialize<'de> for Location {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Postgres(url) => {
                let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
                write!(f, "postgres://{}{port}{}", url.host_str().unwrap_or_default(), url.path())?;
                let socket = url.query_pairs().find(|(name, _)| name == "host" && !url.has_host());
                socket.map_or(Ok(()), |(_, folder)| write!(f, "?host={folder}"))
            }
        }
    }
}
