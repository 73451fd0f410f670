//! Nonces for renewals. Anyone may ask for one, so none is stored until it is spent.

use byname::Timestamp;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::{
    Error, Result,
    refusal::{Code, Refusal, require},
};

const LIFETIME_SECONDS: u64 = 5 * 60;
const TIME_LEN: usize = 8;
/// The time and some random bytes. Their MAC follows.
const BODY_LEN: usize = TIME_LEN + 16;
const TAG_LEN: usize = 16;

#[derive(Clone)]
pub struct Nonces(Hmac<Sha256>);

impl Nonces {
    pub fn new(key: &str) -> Result<Self> {
        Hmac::new_from_slice(key.as_bytes()).map(Self).map_err(Error::new)
    }

    pub fn issue(&self, now: Timestamp) -> Result<Vec<u8>> {
        let mut body = [0; BODY_LEN];
        body[..TIME_LEN].copy_from_slice(&now.to_unix().to_be_bytes());
        getrandom::fill(&mut body[TIME_LEN..])?;
        let tag = self.0.clone().chain_update(body).finalize().into_bytes();
        Ok([&body, &tag[..TAG_LEN]].concat())
    }

    pub fn check(&self, nonce: &[u8], now: Timestamp) -> Result<(), Refusal> {
        let is_ours = |(body, tag): &(&[u8], &[u8])| {
            tag.len() == TAG_LEN
                && self.0.clone().chain_update(body).verify_truncated_left(tag).is_ok()
        };
        let ours = nonce.split_at_checked(BODY_LEN).filter(is_ours);
        let issued_at =
            ours.and_then(|(body, _)| body.first_chunk().copied().map(u64::from_be_bytes));
        let issued_at = issued_at.ok_or_else(|| {
            Code::Unauthenticated.because("the nonce was not issued by this server")
        })?;
        let is_fresh = issued_at.abs_diff(now.to_unix()) <= LIFETIME_SECONDS;
        require!(
            is_fresh,
            Unauthenticated,
            "the nonce is over five minutes old; ask for a new one"
        );
        Ok(())
    }
}
