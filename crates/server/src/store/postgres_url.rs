//! A `PostgreSQL` URL with safe defaults. By itself, sqlx falls back to plaintext and ignores a
//! misspelt parameter.

use std::{env, net::IpAddr};

use sqlx::{
    ConnectOptions,
    postgres::{PgConnectOptions, PgSslMode},
};
use url::Url;

use crate::{Error, Result, error::ensure};

const _: () = assert!(webpki_roots::TLS_SERVER_ROOTS.is_empty(), "see no-roots/lib.rs");

const MODE: [&str; 2] = ["sslmode", "ssl-mode"];
const ROOTS: [&str; 3] = ["sslrootcert", "ssl-root-cert", "ssl-ca"];
/// All other parameters that sqlx reads.
const OTHERS: &str = "application_name dbname host hostaddr options password port ssl-cert ssl-key \
    sslcert sslkey statement-cache-capacity user";

/// Names a parameter only if it is a plain word: with a stray `?`, it could be part of a password.
pub fn check_parameters(url: &Url) -> Result<()> {
    for (name, _) in url.query_pairs() {
        let is_known = MODE.into_iter().chain(ROOTS).chain(OTHERS.split(' ')).any(|it| it == name)
            || (name.starts_with("options[") && name.ends_with(']'));
        let is_word = name.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c));
        let is_shown = is_word && !url.query().unwrap_or_default().contains('@');
        let name = if is_shown { &name } else { "(not shown: it may be part of a password)" };
        ensure!(is_known, "the database's URL has an unknown parameter {name}");
    }
    Ok(())
}

/// Adds `sslmode` and `sslrootcert`, which override any earlier ones.
pub fn secured(url: &Url) -> Result<Url> {
    let setting = |names: &[&str], variable| {
        let in_url = url.query_pairs().filter(|(name, _)| names.contains(&&**name)).last();
        let value = in_url.map(|(_, value)| value.into_owned()).or_else(|| env::var(variable).ok());
        value.filter(|value| !value.is_empty())
    };
    let (mode, roots) = (setting(&MODE, "PGSSLMODE"), setting(&ROOTS, "PGSSLROOTCERT"));
    match (mode.map(|mode| mode.parse()).transpose()?, &roots) {
        (None, None) if is_local(&PgConnectOptions::from_url(url)?) => return Ok(url.clone()),
        (None, _) if is_socket(&PgConnectOptions::from_url(url)?) => return Ok(url.clone()),
        // As in psql, a root certificate makes `require` check the chain. sqlx's `verify-ca` checks
        // the name too, so it is no different.
        (None | Some(PgSslMode::VerifyFull | PgSslMode::VerifyCa), _)
        | (Some(PgSslMode::Require), Some(_)) => {}
        (Some(_), _) => return Ok(url.clone()),
    }
    let roots = match roots.filter(|roots| roots != "system") {
        Some(file) => file,
        None => system_roots()?,
    };
    let mut url = url.clone();
    url.query_pairs_mut().append_pair("sslmode", "verify-full").append_pair("sslrootcert", &roots);
    Ok(url)
}

fn system_roots() -> Result<String> {
    let file = openssl_probe::probe().cert_file.and_then(|path| path.to_str().map(Into::into));
    file.ok_or_else(|| {
        Error::new("this system has no root certificates with which to check the database")
            .with_hint(TLS_HINT)
    })
}

pub const TLS_HINT: &str = "a database on another machine needs TLS and a certificate for its host name: add \
    ?sslrootcert=FILE to its URL for a private CA, or ?sslmode=disable to send everything unencrypted";

fn is_socket(options: &PgConnectOptions) -> bool {
    options.get_socket().is_some() || options.get_host().starts_with('/')
}

fn is_local(options: &PgConnectOptions) -> bool {
    let host = options.get_host().trim_matches(['[', ']']);
    is_socket(options)
        || host.eq_ignore_ascii_case("localhost")
        || host.parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback())
}

pub const POOLER_HINT: &str = "PgBouncer works with pool_mode = session and ignore_startup_parameters = \
    extra_float_digits; or connect to PostgreSQL itself";

/// psql takes `postgres://user@/name?host=/socket`, but a URL with a user needs a host. So the user moves to
/// the parameters.
pub fn parse(text: &str) -> Result<Url, url::ParseError> {
    let (Err(url::ParseError::EmptyHost), Some((start, rest))) =
        (Url::parse(text), text.split_once("@/"))
    else {
        return Url::parse(text);
    };
    let (login, mut url) =
        (Url::parse(&format!("{start}@host"))?, Url::parse(&format!("postgres:///{rest}"))?);
    let escaped = |text: &str| text.replace('&', "%26").replace('+', "%2B");
    let password =
        login.password().map(|it| format!("&password={}", escaped(it))).unwrap_or_default();
    let query =
        format!("user={}{password}&{}", escaped(login.username()), url.query().unwrap_or_default());
    url.set_query(Some(&query));
    Ok(url)
}
