//! Packets with loaded keys and allocated results.

use alloc::{vec, vec::Vec};
use core::mem;

use zeroize::Zeroizing;

use super::{
    Head, MAX_OVERHEAD, Packet, ReceiveOptions, Window, check_payload_len, forged, no_key, sealing,
    statement,
};
use crate::{
    Identity, IdentityKey, Keys, PublicParams, RandomSource, Result,
    identity::compact::Parts,
    registry::Purpose,
    signature::{owned::signer::sign_statement, statement::bad_signature},
};

/// Makes a packet. With `to`, only that identity can read the payload, and no other receiver accepts the
/// packet. `to` gets its generation from the [status of the key](IdentityKey::with_params).
#[cfg(feature = "std")]
pub fn send(
    key: &IdentityKey,
    counter: u64,
    payload: &[u8],
    to: Option<&Identity>,
) -> Result<Vec<u8>> {
    send_with_rng(key, counter, payload, to, &mut crate::OsRandom)
}

/// Makes a packet with the caller's randomness.
pub fn send_with_rng(
    key: &IdentityKey,
    counter: u64,
    payload: &[u8],
    to: Option<&Identity>,
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>> {
    check_payload_len(payload.len())?;
    let (params, sender) = (key.public_params(), Parts::of(key.identity().to_ref())?);
    let to = to.map(|to| params.addressee(to)).transpose()?;
    let mut packet = vec![0; sender.id.len() + MAX_OVERHEAD];
    let len = Head { sender, counter, is_sealed: to.is_some() }.write(&mut packet)?;
    packet.truncate(len);
    match &to {
        Some(to) => {
            packet.extend(crate::seal_with_rng(params, to, payload, sealing(&packet), rng)?);
        }
        None => packet.extend(payload),
    }
    let statement = statement(&packet, to.as_ref().map(Identity::to_ref));
    packet.extend(sign_statement(key, Purpose::PACKET, &[], &statement, rng)?);
    Ok(packet)
}

/// A packet whose signature holds, but which may be a replay. Its payload is withheld until it is accepted.
#[must_use]
pub struct Verified {
    sender: Identity,
    counter: u64,
    payload: Zeroizing<Vec<u8>>,
}

impl Verified {
    /// The sender's whole identity. The caller decides whether that sender is allowed.
    pub fn sender(&self) -> &Identity {
        &self.sender
    }

    /// The sender's counter.
    pub fn counter(&self) -> u64 {
        self.counter
    }

    /// Records the counter in the sender's `window`, and gives the payload. Save the window before you act on
    /// the payload.
    pub fn accept(mut self, window: &mut Window) -> Result<Vec<u8>> {
        *window = window.with(self.counter)?;
        Ok(mem::take(&mut self.payload))
    }
}

impl Packet<'_> {
    /// Checks the signature, the sender's epoch and the [status](PublicParams::with_status) of `params`, and opens
    /// a sealed packet with one of `keys`. This changes no state, so it can run on any thread.
    pub fn verify<'k>(
        &self,
        params: &PublicParams,
        keys: impl Into<Keys<'k>>,
        options: ReceiveOptions,
    ) -> Result<Verified> {
        let sender = Identity::from(self.claimed_sender());
        options.check(sender.to_ref())?;
        params.check_holder(sender.to_ref(), None)?;
        let context = params.signature_context(&sender, Purpose::PACKET);
        let verify = |gateway: Option<&IdentityKey>| {
            let statement = statement(self.signed, gateway.map(|it| it.identity().to_ref()));
            let verdict = params.verifier().verify(&context, &*statement, self.signature);
            verdict.map_err(bad_signature).map_err(forged)
        };
        let payload = if let Some(message) = &self.sealed {
            // The signature shows which key is meant, for less than a decapsulation costs.
            let (keys, mut found) = (keys.into().identity, None);
            for key in keys.iter().filter(|key| message.could_be_for(key)) {
                if found.insert(verify(Some(key)).map(|()| key)).is_ok() {
                    break;
                }
            }
            // If no key fits, say what is wrong with the last one.
            let key = found.unwrap_or_else(|| {
                let last = keys.last().ok_or_else(no_key)?;
                message
                    .header()
                    .check_is_for(&last.public_params().to_ref(), last.identity().to_ref())?;
                Err(crate::embedded::key::cannot_decrypt())
            })?;
            key.verify_once()?;
            message.open_with(key, sealing(self.head))?
        } else {
            verify(None).map(|()| self.body().to_vec().into())?
        };
        Ok(Verified { sender, counter: self.counter, payload })
    }
}

opaque_debug!(Verified);
