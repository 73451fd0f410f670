//! Requests that are signed with an earlier key of the same identity.

use std::{iter, sync::Arc};

use byname::{Epoch, Identity, KeyUse, renewal};

use super::{KeyService, Request, RequestedKey, Requester, compute};
use crate::{
    policy::RenewRule,
    refusal::{Code, Result, require},
    store::{CredentialAge, Digest, Grant, PendingRequest, SingleUse},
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
            [true, false].into_iter().find(|&decrypts| {
                let challenge = challenge.with_decryption(decrypts);
                renewal::verify(master.public_params(), &claimed, challenge, &signature).is_ok()
            })
        };
        let decrypts = compute(verify).await?.ok_or_else(|| {
            Code::Unauthenticated.because(
                "the renewal signature is not valid for this signer, nonce and transport key",
            )
        })?;

        let grant = self.renewal(request, &signer, decrypts, spends);
        let requester = Requester {
            credential: "renewal",
            name: signer.id(),
            subject: signer.as_str().into(),
            ids: vec![signer.id()],
            age: CredentialAge::Generation(signer.generation()),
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
        claims_to_decrypt: bool,
        spends: SingleUse,
    ) -> Result<Grant> {
        let rule = self.rules.policy.renewal_rule(&signer.id()).ok_or_else(|| {
            Code::Forbidden.because(format_args!("no rule lets {} renew its key", signer.id()))
        })?;
        require!(
            request.is_current_authority,
            Forbidden,
            "this authority was replaced by a newer one, and does not renew keys"
        );
        require!(!signer.is_once(), Forbidden, "a one-time key cannot be renewed");
        let identity = successor(request, signer, rule)?;

        let key = RequestedKey { identity, key_use: request.key_use.unwrap_or(KeyUse::Both) };
        // The default is refused too, so that no device loses its decryption key unawares.
        require!(
            claims_to_decrypt || !key.key_use.decrypts(),
            Forbidden,
            "this renewal does not prove a decryption key, so it must ask for the use sign"
        );
        request.check(&key)?;
        let reader = claims_to_decrypt.then(|| signer.clone());
        Ok(Grant { reader, ..key.grant(Some(spends)) })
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
