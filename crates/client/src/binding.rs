//! Binding a login to one key server. A server chooses the provider and the client id at which its users
//! log in, so without this it could collect tokens that are good at another.

use alloc::{format, string::String};

use byname::RandomSource;
use sha2::{Digest, Sha256};

use crate::{Result, ServerUrl};

const MARK: &str = "byname1.";

/// The OpenID `nonce` for a login whose token will go to `server`. Every other key server refuses that token.
/// The provider does not learn the server from it, unless it guesses.
pub fn login_nonce(server: &ServerUrl, rng: &mut dyn RandomSource) -> Result<String> {
    let mut salt = [0; 16];
    rng.fill(&mut salt).map_err(byname::Error::from)?;
    Ok(with_salt(&base16ct::lower::encode_string(&salt), server))
}

/// For a server: whether a token's `nonce` binds it to a server that is none of `own`.
pub fn is_nonce_for_others(nonce: &str, own: &[ServerUrl]) -> bool {
    let Some(rest) = nonce.strip_prefix(MARK) else { return false };
    let salt = rest.split('.').next().unwrap_or_default();
    own.iter().all(|server| with_salt(salt, server) != nonce)
}

fn with_salt(salt: &str, server: &ServerUrl) -> String {
    let hash = Sha256::digest(format!("byname/v1/login {salt} {}", server.origin()));
    format!("{MARK}{salt}.{}", base16ct::lower::encode_string(&hash))
}
