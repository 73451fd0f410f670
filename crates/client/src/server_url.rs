//! Which URLs are safe to send a credential to.

use alloc::string::String;
use core::{fmt, net::IpAddr};

use crate::{
    Result,
    error::{ensure, error},
};

/// A key server's address: `https://`, or `http://` on loopback. Make one with `str::parse`.
///
/// No error shows the URL, since a wrong one may hold a password or an invitation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerUrl(String);

impl ServerUrl {
    /// Checks a URL that the platform's parser has normalised, such as JavaScript's `URL.href`.
    pub fn from_normalized(url: &str) -> Result<Self> {
        check_secure(url)?;
        ensure!(!url.contains(['?', '#']), InvalidArgument, "a server's URL must have no ? or #");
        Ok(Self(url.trim_end_matches('/').into()))
    }

    /// The URL without a final slash.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The scheme, the host and the port, to which logins are bound.
    pub fn origin(&self) -> &str {
        self.0.match_indices('/').nth(2).map_or(&self.0, |(end, _)| &self.0[..end])
    }
}

impl fmt::Display for ServerUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The `url` crate is left to the native driver: its Unicode tables are too large for WebAssembly.
pub(crate) fn check_secure(normalized: &str) -> Result<()> {
    let (scheme, rest) = (normalized.split_once("://"))
        .filter(|(scheme, _)| matches!(*scheme, "http" | "https"))
        .ok_or_else(|| {
            error!(InvalidArgument, "the URL must start with https://, or http:// on loopback")
        })?;
    let authority = rest.split('/').next().unwrap_or_default();
    ensure!(!authority.contains('@'), InvalidArgument, "a URL must have no user name or password");
    ensure!(
        scheme == "https" || is_loopback(authority),
        InvalidArgument,
        "plain HTTP is refused: a server needs https://, unless it is on loopback"
    );
    Ok(())
}

/// `authority` is a host, perhaps with a port.
pub(crate) fn is_loopback(authority: &str) -> bool {
    let with_port = authority.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
    let host = with_port.map_or(authority, |(host, _)| host);
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}
