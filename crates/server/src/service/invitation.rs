//! Requests that bring an invitation.

use std::sync::Arc;

use byname::Identity;
use byname_client::InvitationCode;

use super::{KeyService, Request, RequestedKey, Requester};
use crate::{
    policy::RESTRICTIONS,
    refusal::{Code, Result, require},
    store::{CredentialAge, Grant, Invitation, PendingRequest, SingleUse},
};

impl KeyService {
    pub(super) async fn check_invitation(
        &self,
        request: &Request,
        code: &str,
    ) -> Result<PendingRequest> {
        let invitation = self.invitation(code).await?;
        let requester = Requester {
            credential: "invitation",
            name: invitation.identity.id(),
            subject: invitation.digest.prefix().into(),
            ids: vec![invitation.identity.id()],
            age: CredentialAge::Stored,
            is_known: invitation.works_until().is_some_and(|end| request.now <= end),
        };
        // An enrolment also gets the keys of the authorities that its own has replaced.
        let reach = if invitation.span.is_some() { self.masters.len() } else { 1 };
        let masters =
            self.masters.iter().skip_while(|it| it.fingerprint() != invitation.fingerprint);
        let is_in_reach = masters.take(reach).any(|it| Arc::ptr_eq(it, &request.master));
        let key = requested_key(request, &invitation);
        let grant = key.clone().and_then(|key| grant(request, &invitation, key, is_in_reach));
        Ok(request.pending(requester, key.ok(), grant))
    }

    pub(super) async fn invitation(&self, code: &str) -> Result<Invitation> {
        let code =
            InvitationCode::parse(code).map_err(|error| Code::Unauthenticated.because(error))?;
        self.store.invitation(&code).await?.ok_or_else(|| {
            Code::Unauthenticated.because("this server has no such invitation: it was mistyped, or cancelled; check the code, or ask for a new one")
        })
    }
}

fn requested_key(request: &Request, invitation: &Invitation) -> Result<RequestedKey> {
    let asked = request.identity.as_ref().unwrap_or(&invitation.identity);
    let identity = match invitation.spent.as_ref().filter(|_| invitation.span.is_none()) {
        // A new epoch may have begun since the reply was lost.
        Some((issued, _)) if issued.without_attribute("epoch")? == *asked => issued.clone(),
        _ => request.resolve(asked)?,
    };
    Ok(RequestedKey { identity, key_use: request.key_use.unwrap_or(invitation.key_use) })
}

fn grant(
    request: &Request,
    invitation: &Invitation,
    key: RequestedKey,
    is_in_reach: bool,
) -> Result<Grant> {
    let Invitation { fingerprint, identity: invited, key_use, .. } = invitation;
    require!(
        is_in_reach,
        Forbidden,
        "this invitation is for the authority {fingerprint}, and gets no key of another authority; ask for a new invitation"
    );
    require!(
        covers(invited, &key.identity),
        Forbidden,
        "this invitation is for {invited}, and not for {}",
        key.identity
    );
    let (is_enough, key_use) = (key_use.includes(key.key_use), key_use.name());
    require!(is_enough, Forbidden, "this invitation is only for a key to {key_use}");
    // For an invitation that is used up, the store allows only a retry of the request that passed these checks.
    if let Some(end) = invitation.works_until() {
        require!(request.now <= end, Expired, "this invitation expired at {end}");
        request.check_epoch(&key)?;
    }
    request.check(&key)?;
    Ok(Grant {
        enrols_for: invitation.span,
        ..key.grant(Some(SingleUse::Invitation(invitation.digest.clone())))
    })
}

/// A sender may have added an epoch, a time lock or `once` to the name that was invited.
fn covers(invited: &Identity, asked: &Identity) -> bool {
    let is_invited = |name: &str| invited.attributes().any(|(other, _)| other == name);
    asked.matches(invited)
        && asked.attributes().all(|(name, _)| is_invited(&name) || RESTRICTIONS.contains(&&*name))
}
