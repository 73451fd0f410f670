//! The transport key of a renewal. The server takes a second one for the sign of a clone, so a holder who asks
//! again must show the same.

use alloc::string::ToString;

use byname::{
    IdentityKey, PublicParams, RandomError, RandomSource, Timestamp, transport::TransportKey,
};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::{Driver, Host, Result, Slot};

/// A salt is kept this many seconds beyond its key's epoch, or beyond its last use.
const KEPT_FOR: u64 = 7 * 86_400;

/// It comes from the old key and a saved salt, so the host's storage alone opens no reply. A device that can save
/// nothing still renews.
pub async fn transport_key(
    driver: &impl Driver,
    host: &impl Host,
    params: &PublicParams,
    old: &IdentityKey,
    holder: &str,
) -> Result<TransportKey> {
    let slot = Slot::new(
        "transport-keys",
        &["renewal", &params.fingerprint().to_string(), old.identity().as_str(), holder],
    );
    let mut fresh = [0; 32];
    driver.random().fill(&mut fresh).map_err(byname::Error::from)?;
    let salt = host.load_or_save(&slot, &fresh).await.unwrap_or_else(|_| fresh.to_vec().into());
    let end = old.identity().epoch().map(byname::Epoch::last_second).max(Some(driver.now()?));
    if let Some(Ok(end)) = end.map(|it| Timestamp::from_unix(it.to_unix() + KEPT_FOR)) {
        _ = host.keep_until(&slot, end).await;
    }
    let mut seed = Expander(Zeroizing::new(
        Sha256::new().chain_update(&*salt).chain_update(&*old.to_bytes()).finalize().into(),
    ));
    Ok(TransportKey::generate_with_rng(params, &mut seed)?)
}

struct Expander(Zeroizing<[u8; 32]>);

impl RandomSource for Expander {
    fn fill(&mut self, bytes: &mut [u8]) -> core::result::Result<(), RandomError> {
        for block in bytes.chunks_mut(32) {
            let [output, next] = [0, 1].map(|side| {
                Zeroizing::new(
                    Sha256::new()
                        .chain_update(self.0.as_slice())
                        .chain_update([side])
                        .finalize()
                        .into(),
                )
            });
            self.0 = next;
            block.copy_from_slice(&output[..block.len()]);
        }
        Ok(())
    }
}
