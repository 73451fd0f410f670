//! Requests that bring an invitation.

use byname::Identity;
use byname_client::InvitationCode;

use super::{Desk, Request, Requester, Wish};
use crate::{
    policy::RESTRICTIONS,
    refusal::{Code, Verdict, require},
    store::{Grant, Invitation, Spendable},
};

impl Desk {
    pub(super) async fn by_invitation(&self, request: &Request, code: &str) -> Verdict<Requester> {
        let code =
            InvitationCode::parse(code).map_err(|error| Code::Unauthenticated.because(error))?;
        let invitation = self.store.invitation(&code).await?.ok_or_else(|| {
            Code::Unauthenticated.because("this server knows no such invitation; check the code")
        })?;

        let wish = wish_of(request, &invitation);
        Ok(Requester {
            credential: "invitation",
            name: invitation.identity.id(),
            subject: invitation.digest.start().into(),
            ids: vec![invitation.identity.id()],
            is_stranger: invitation.spent_on.is_some() || invitation.expires_at < request.now,
            grant: wish
                .as_ref()
                .map_err(Clone::clone)
                .and_then(|it| grant(request, &invitation, it)),
            wish: wish.ok(),
        })
    }
}

fn wish_of(request: &Request, invitation: &Invitation) -> Verdict<Wish> {
    let asked = request.identity.as_ref().unwrap_or(&invitation.identity);
    let identity = match &invitation.spent_on {
        // The epoch may have turned since the reply was lost.
        Some(issued) if issued.without_attribute("epoch")? == *asked => issued.clone(),
        _ => request.resolve(asked)?,
    };
    Ok(Wish { identity, key_use: request.key_use.unwrap_or(invitation.key_use) })
}

fn grant(request: &Request, invitation: &Invitation, wish: &Wish) -> Verdict<Grant> {
    let Invitation { fingerprint, identity: invited, key_use, expires_at, .. } = invitation;
    let is_same = *fingerprint == request.master.fingerprint();
    require!(is_same, Forbidden, "this invitation is for the authority {fingerprint}");
    require!(covers(invited, &wish.identity), Forbidden, "this invitation is for {invited}");
    let (is_enough, key_use) = (key_use.includes(wish.key_use), key_use.name());
    require!(is_enough, Forbidden, "this invitation is only for a key to {key_use}");
    // For one that is spent, the store allows nothing but a repeat of what passed these then.
    if invitation.spent_on.is_none() {
        require!(request.now <= *expires_at, Expired, "this invitation expired at {expires_at}");
        request.check_epoch(wish)?;
    }
    request.check(wish)?;
    Ok(wish.grant(Some(Spendable::Invitation(invitation.digest.clone()))))
}

/// A sender may have added an epoch, a time lock or `once` to the name that was invited.
fn covers(invited: &Identity, asked: &Identity) -> bool {
    let is_invited = |name: &str| invited.attributes().any(|(other, _)| other == name);
    asked.matches(invited)
        && asked.attributes().all(|(name, _)| is_invited(&name) || RESTRICTIONS.contains(&&*name))
}
