//! Requests that are signed with an earlier key of the same identity.

use std::{iter, sync::Arc};

use byname::{Epoch, Identity, KeyUse, renewal};

use super::{KeyService, Request, RequestedKey, Requester, compute};
use crate::{
    policy::RenewRule,
    refusal::{Code, Result, require},
    store::{Digest, Grant, PendingRequest, SingleUse},
};

impl KeyService {
    pub(super) async fn check_renewal(
        &self,
        request: &Request,
        signer: &str,
        [nonce, signature]: [Vec<u8>; 2],
    ) -> Result<PendingRequest> {
        let signer = Identity::parse(signer)?;
        self.nonces.check(&nonce, request.now)?;
        let spends = SingleUse::Nonce(Digest::of("nonce", &[&nonce]));
        let (master, transport_key) = (Arc::clone(&request.master), request.transport_key.clone());
        let claimed = signer.clone();
        let verify = move || {
            let challenge = renewal::Challenge::new(&nonce, &transport_key);
            renewal::verify(master.public_params(), &claimed, challenge, &signature)
        };
        let is_valid = compute(verify).await?.is_ok();
        require!(
            is_valid,
            Unauthenticated,
            "the renewal signature is not valid for this signer, nonce and transport key"
        );

        let recorded =
            self.store.came_with_decryption(&request.master.fingerprint(), &signer).await?;
        let grant = self.renewal(request, &signer, recorded, spends);
        let requester = Requester {
            credential: "renewal",
            name: signer.id(),
            subject: signer.as_str().into(),
            ids: vec![signer.id()],
            is_known: true,
        };
        let key =
            grant.clone().map(|Grant { identity, key_use, .. }| RequestedKey { identity, key_use });
        Ok(request.pending(requester, key.ok(), grant))
    }

    fn renewal(
        &self,
        request: &Request,
        signer: &Identity,
        came_with_decryption: Option<bool>,
        spends: SingleUse,
    ) -> Result<Grant> {
        let rule = self.policy.renewal_rule(&signer.id()).ok_or_else(|| {
            Code::Forbidden.because(format_args!("no rule lets {} renew its key", signer.id()))
        })?;
        require!(
            request.is_current_authority,
            Forbidden,
            "this authority was replaced by a newer one, and does not renew keys"
        );
        require!(!signer.is_once(), Forbidden, "a one-time key cannot be renewed");
        let identity = successor(request, signer, rule)?;

        let was_granted = came_with_decryption.unwrap_or(rule.extracted_keys_decrypt);
        let renewal_decrypts = was_granted && !request.is_post_quantum();
        let most = if renewal_decrypts { KeyUse::Both } else { KeyUse::Sign };
        let key = RequestedKey { identity, key_use: request.key_use.unwrap_or(most) };
        if !most.includes(key.key_use) {
            return Err(Code::Forbidden.because(if request.is_post_quantum() {
                "a renewal cannot get a post-quantum decryption key, because its signature is classical"
            } else {
                "this key was issued only to sign, so its renewal cannot decrypt"
            }));
        }
        request.check(&key)?;
        Ok(Grant { renewal_decrypts, ..key.grant(Some(spends)) })
    }
}

/// The signer in the current epoch or the next. The default is the first of the two that the signer lacks.
fn successor(request: &Request, signer: &Identity, rule: &RenewRule) -> Result<Identity> {
    let held = signer.epoch().ok_or_else(|| {
        Code::Forbidden.because("a key without an epoch does not expire, so it cannot be renewed")
    })?;
    let current = Epoch::containing(request.now, held.period());
    // Otherwise each renewal would lead to the next, to the end of time.
    require!(
        held.first_second() <= request.now,
        NotYetValid,
        "the key of {held} cannot be renewed before its epoch begins"
    );
    let mut reach = iter::successors(Some(held), |epoch| epoch.next().ok());
    let is_recent =
        reach.by_ref().take(usize::from(rule.missed_epochs) + 1).any(|it| it == current);
    require!(is_recent, Expired, "the key of {held} is too old to renew");

    let (name, next) = (signer.without_attribute("epoch")?, current.next()?);
    let asked = request.identity.as_ref().unwrap_or(&name);
    let epoch = asked.epoch().unwrap_or(if held == current { next } else { current });
    let is_same = asked.without_attribute("epoch")? == name;
    require!(is_same, Forbidden, "a renewal must keep the id and every attribute");
    require!(
        [current, next].contains(&epoch),
        Forbidden,
        "a renewal must be for the epoch {current} or {next}"
    );
    request.resolve(&name.with_epoch(epoch)?)
}
