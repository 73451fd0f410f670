//! What anyone may have without a credential: an authority's public file, its status and stamps.

use std::sync::Arc;

use axum::body::Bytes;
use byname::{OsRandom, Timestamp, status::Head};
use byname_client::protocol::{Base64, StampReply, StampRequest, Time};
use tokio::sync::Mutex;

use super::{KeyService, compute, request::place_of};
use crate::{
    Error,
    refusal::{Code, Result},
};

const STATUS_LIFETIME_SECONDS: u64 = 7 * 24 * 3600;
/// A status whose entries have not changed is signed again at this age, in seconds.
const RESIGN_AGE: u64 = 30;
/// These schemes sign faster than another thread could be woken.
const QUICK_SCHEMES: [&str; 2] = ["vbnn-ristretto255", "vbnn-p256"];

/// The last status that was signed for one authority.
pub type SignedStatus = Mutex<Option<(Head, Bytes)>>;

impl KeyService {
    pub fn public_file(&self, fingerprint: Option<&str>) -> Result<String> {
        Ok(self.masters[place_of(&self.masters, fingerprint)?].public_params().serialize())
    }

    pub async fn status(&self, fingerprint: Option<&str>) -> Result<Bytes> {
        let place = place_of(&self.masters, fingerprint)?;
        let master = Arc::clone(&self.masters[place]);
        master.whole()?;
        let mut last = self.statuses[place].lock().await;
        let (serial, now) = (self.store.status_serial().await?, self.clock.now()?);
        let is_current = |head: &Head| {
            let age = now.to_unix().checked_sub(head.issued_at.to_unix());
            head.serial == serial && age.is_some_and(|age| age < RESIGN_AGE)
        };
        if let Some((_, bytes)) = last.as_ref().filter(|(head, _)| is_current(head)) {
            return Ok(bytes.clone());
        }

        let expires_at = Timestamp::from_unix(now.to_unix() + STATUS_LIFETIME_SECONDS)?;
        let (head, changes) =
            self.store.served_status(master.public_params(), now, expires_at).await?;
        let sign = move || -> Result<_> {
            let status = master.whole()?.sign_status(head, &changes, &mut OsRandom);
            Ok(Bytes::copy_from_slice(status.map_err(Error::from)?.as_bytes()))
        };
        Ok(last.insert((head, compute(sign).await??)).1.clone())
    }

    pub async fn stamp(&self, request: StampRequest) -> Result<StampReply> {
        let master =
            Arc::clone(&self.masters[place_of(&self.masters, request.fingerprint.as_deref())?]);
        let hash: [u8; 32] = (request.hash.0.try_into())
            .map_err(|_| Code::Malformed.because("the hash must have 32 bytes"))?;
        let now = self.clock.now()?;
        let is_quick = QUICK_SCHEMES.contains(&master.public_params().signature_scheme().name);
        let sign = move || -> Result<_> {
            Ok(master.whole()?.stamp(&hash, now, &mut OsRandom).map_err(Error::from)?)
        };
        let stamp = if is_quick { sign() } else { compute(sign).await? }?;
        Ok(StampReply { time: Time(now), signature: Base64(stamp.signature().into()) })
    }
}
