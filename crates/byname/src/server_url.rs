//! The key server's URL in the public parameters. The fingerprint does not cover extensions, so the
//! authority signs the URL.

use alloc::{string::String, vec::Vec};

use byname_schemes::{Digest, hash};

use crate::{
    Authority, PublicParams, RandomError, RandomSource, Result,
    encoding::{
        object::Format,
        wire::{self, Extension, NO_EXTENSIONS},
    },
    role::Role,
};

const MAX_LEN: usize = 1024;

/// Every scheme also hashes the key and the message into its nonce, as Ed25519 does. So no randomness is
/// needed, and every instance of a server publishes the same file.
struct NoRandomness;

impl RandomSource for NoRandomness {
    fn fill(&mut self, bytes: &mut [u8]) -> core::result::Result<(), RandomError> {
        bytes.fill(0);
        Ok(())
    }
}

fn statement(url: &[u8]) -> Result<Digest> {
    ensure!(url.len() <= MAX_LEN, TooLarge, "a server's URL has at most {MAX_LEN} bytes");
    let is_web = url.starts_with(b"https://") || url.starts_with(b"http://");
    ensure!(
        is_web && url.iter().all(u8::is_ascii_graphic),
        Malformed,
        "a server's URL must start with https:// or http://, and be ASCII without spaces"
    );
    Ok(hash("byname/v1/server-url", &[url]))
}

/// The URL in the extension of `params`, if there is one and the authority signed it.
pub(crate) fn verify(params: &PublicParams) -> Result<Option<String>> {
    let Some(value) = params.extension(Extension::SERVER_URL)? else { return Ok(None) };
    let signature_len = params.signature().scheme.sizes().output;
    let (signature, url) = value.split_at(value.len().min(signature_len));
    params.verify_role(Role::ServerUrl, &statement(url)?, signature)?;
    Ok(Some(String::from_utf8_lossy(url).into()))
}

impl Authority {
    /// The same authority, whose public parameters and keys name its key server. Clients fetch its status
    /// and their stamps there. The fingerprint does not change.
    ///
    /// ```
    /// # use byname::*;
    /// let authority = Authority::generate(SetupOptions::new())?.with_server("https://keys.example.org")?;
    /// let params = PublicParams::parse(authority.public_params().serialize())?;
    /// assert_eq!(params.server(), Some("https://keys.example.org"));
    /// assert_eq!(params.without_server().server(), None);
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn with_server(self, url: &str) -> Result<Self> {
        let mut value: Vec<u8> =
            self.sign_as(Role::ServerUrl, &statement(url.as_bytes())?, &mut NoRandomness)?;
        value.extend(url.bytes());
        let params =
            self.public_params().encode_with(&wire::only_extension(Extension::SERVER_URL, &value));
        let [decryption, signing] = self.secrets()?;
        let fields = [&params, decryption, signing];
        Self::from_bytes(wire::encode(Format::AUTHORITY, &[], &fields, NO_EXTENSIONS))
    }
}
