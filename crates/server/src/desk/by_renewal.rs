//! Requests that are signed with an earlier key of the same identity.

use std::{iter, sync::Arc};

use byname::{Epoch, Identity, KeyUse, renewal};

use super::{Desk, Request, Requester, Wish};
use crate::{
    policy::RenewRule,
    refusal::{Code, Verdict, require},
    store::{Digest, Grant, Spendable},
};

impl Desk {
    pub(super) async fn by_renewal(
        &self,
        request: &Request,
        signer: &str,
        [nonce, signature]: [Vec<u8>; 2],
    ) -> Verdict<Requester> {
        let signer = Identity::parse(signer)?;
        self.nonces.check(&nonce, request.now)?;
        let spends = Spendable::Nonce(Digest::of("nonce", &[&nonce]));
        let (master, transport_key) = (Arc::clone(&request.master), request.transport_key.clone());
        let claimed = signer.clone();
        let verify = move || {
            let challenge = renewal::Challenge::new(&nonce, &transport_key);
            renewal::verify(master.public_params(), &claimed, challenge, &signature)
        };
        let holds = self.compute(verify).await?.is_ok();
        require!(holds, Unauthenticated, "the signature is no renewal of this key by this request");

        let recorded =
            self.store.came_with_decryption(&request.master.fingerprint(), &signer).await?;
        let grant = self.renewal(request, &signer, recorded, spends);
        Ok(Requester {
            credential: "renewal",
            name: signer.id(),
            subject: signer.as_str().into(),
            ids: vec![signer.id()],
            is_stranger: false,
            wish: grant
                .iter()
                .map(|it| Wish { identity: it.identity.clone(), key_use: it.key_use })
                .next(),
            grant,
        })
    }

    fn renewal(
        &self,
        request: &Request,
        signer: &Identity,
        came_with_decryption: Option<bool>,
        spends: Spendable,
    ) -> Verdict<Grant> {
        let rule = self.policy.renewal_of(&signer.id()).ok_or_else(|| {
            Code::Forbidden.because(format_args!("no rule lets {} renew its key", signer.id()))
        })?;
        require!(
            request.is_current_authority,
            Forbidden,
            "this authority was replaced, and renews no key"
        );
        require!(!signer.is_once(), Forbidden, "a key that is issued only once is not renewed");
        let identity = successor(request, signer, rule)?;

        let was_granted = came_with_decryption.unwrap_or(rule.extracted_keys_decrypt);
        let renewal_decrypts = was_granted && !request.is_post_quantum();
        let most = if renewal_decrypts { KeyUse::Both } else { KeyUse::Sign };
        let wish = Wish { identity, key_use: request.key_use.unwrap_or(most) };
        if !most.includes(wish.key_use) {
            return Err(Code::Forbidden.because(if request.is_post_quantum() {
                "a classical signature never gets a post-quantum decryption key"
            } else {
                "this key was granted only to sign, so its renewal cannot decrypt"
            }));
        }
        request.check(&wish)?;
        Ok(Grant { renewal_decrypts, ..wish.grant(Some(spends)) })
    }
}

/// The signer in the current epoch or the next. Unless the request says, that is the first which it lacks.
fn successor(request: &Request, signer: &Identity, rule: &RenewRule) -> Verdict<Identity> {
    let held = signer.epoch().ok_or_else(|| {
        Code::Forbidden.because("a key without an epoch does not run out, and is not renewed")
    })?;
    let current = Epoch::containing(request.now, held.period());
    // Otherwise each renewal would lead to the next, to the end of time.
    require!(
        held.first_second() <= request.now,
        NotYetValid,
        "the key of {held} renews once that begins"
    );
    let mut reach = iter::successors(Some(held), |epoch| epoch.next().ok());
    let is_recent =
        reach.by_ref().take(usize::from(rule.missed_epochs) + 1).any(|it| it == current);
    require!(is_recent, Expired, "the key of {held} is too old to renew");

    let (name, next) = (signer.without_attribute("epoch")?, current.next()?);
    let asked = request.identity.as_ref().unwrap_or(&name);
    let epoch = asked.epoch().unwrap_or(if held == current { next } else { current });
    let is_same = asked.without_attribute("epoch")? == name;
    require!(is_same, Forbidden, "a renewal keeps the name and every attribute");
    require!([current, next].contains(&epoch), Forbidden, "a renewal is for {current} or {next}");
    request.resolve(&name.with_epoch(epoch)?)
}
