//! Making invitations, and mailing them.

use byname::{Identity, PublicParams, Timestamp, text::Printable};
use byname_client::InvitationCode;

use super::{Invite, Operator, Outcome, Unsent};
use crate::{
    Error, Result,
    refusal::Code,
    spelling,
    store::{InvitationTerms, NewInvitations, UNSENT},
};

impl Invite {
    /// Checks that the invitation could get a key now. No epoch is added to it: the server adds the epoch in which
    /// the code is used.
    pub fn check(
        &self,
        params: Option<&PublicParams>,
        identity: &Identity,
        now: Timestamp,
    ) -> Result<()> {
        let refuse = |error: byname::Error| Error::refusing(Code::InvalidIdentity, error);
        self.send.then(|| mailbox(identity)).transpose()?;
        // A bare name always could, and a large batch is mostly those.
        let Some(params) = params.filter(|_| identity.attributes().nth(1).is_some()) else {
            return Ok(());
        };
        let identity = params.resolve(identity, now).map_err(refuse)?;
        params.check_obtainable(&identity, now).map_err(refuse)?;
        match identity.epoch().filter(|epoch| epoch.last_second() < now && self.key_use.0.signs()) {
            Some(epoch) => Err(Error::refusing(
                Code::Expired,
                format_args!(
                    "the epoch {epoch} is over, so the server issues no signing key for it"
                ),
            )
            .with_hint("add --use decrypt")),
            None => Ok(()),
        }
    }
}

fn mailbox(identity: &Identity) -> Result<lettre::Address> {
    let refuse = |_| {
        Error::refusing(
            Code::InvalidIdentity,
            format_args!("{identity} is not an address that can get mail"),
        )
    };
    spelling::in_ascii(&identity.id()).parse().map_err(refuse)
}

impl Operator<'_> {
    /// Makes the codes for `identities`, which stand in the place of those in `terms` and have been
    /// [checked](Invite::check).
    pub async fn prepare<'a>(
        &'a self,
        identities: &'a [Identity],
        terms: &Invite,
    ) -> Result<NewInvitations<'a>> {
        let (store, params, key_use, now) =
            (self.store, self.params, terms.key_use.0, self.clock.now()?);
        let ids = || identities.iter().map(Identity::id);
        if self.scope.is_some() {
            ids().try_for_each(|id| self.check_covers(&id))?;
        }
        if terms.expires_at.0 <= now {
            return Err(Error::refusing(
                Code::Expired,
                format_args!("{} is in the past", terms.expires_at.0),
            ));
        }
        if key_use.signs() && store.is_replaced(params).await? {
            let cause =
                "this authority was replaced by a newer one, and issues only decryption keys";
            return Err(Error::refusing(Code::Forbidden, cause)
                .with_hint("name the current authority with -a, or add --use decrypt"));
        }
        if let Some(id) = store.first_revoked(ids()).await? {
            let cause =
                format!("{} is revoked, so the server would refuse the invitation", Printable(id));
            return Err(Error::refusing(Code::Revoked, cause).with_hint(
                "lift the revocation with `byname revoke --undo`; if the old key may be in other hands, add --reissue",
            ));
        }
        let terms = InvitationTerms {
            params,
            key_use,
            expires_at: terms.expires_at.0,
            span: terms.valid_seconds,
        };
        store.prepare_invitations(identities, &terms, now).await
    }

    pub(super) async fn invite(&self, invite: &Invite) -> Result<Outcome> {
        let (now, mut outcome) = (self.clock.now()?, Outcome::default());
        let parse = |text: &String| {
            let identity = Identity::parse(text)
                .map_err(|error| Error::refusing(Code::InvalidIdentity, error))?;
            invite.check(Some(self.params), &identity, now).map(|()| identity)
        };
        let identities = invite.identities.iter().map(parse).collect::<Result<Vec<_>>>()?;
        let post = match (&self.mailer, &self.public_url) {
            _ if !invite.send => None,
            (Some(mailer), Some(url)) => Some((mailer, url)),
            _ => {
                return Err(Error::refusing(
                    Code::Forbidden,
                    "mailing an invitation needs [mail] and public_url in the server's configuration",
                ));
            }
        };
        let new = self.prepare(&identities, invite).await?;
        let Some((mailer, url)) = post else {
            outcome.codes = new.codes.iter().map(InvitationCode::text).collect();
            return new.activate(|| Ok(())).await.map(|()| outcome);
        };

        mailer.check().await.map_err(|error| error.shown_as(Code::Unavailable))?;
        let codes = new.codes.clone();
        new.activate(|| Ok::<_, Error>(())).await?;
        for (identity, code) in identities.iter().zip(&codes) {
            let Err(error) = mailer.send_invitation(mailbox(identity)?, url, code).await else {
                continue;
            };
            if let Some(invitation) = self.store.invitation(code).await? {
                self.store.cancel(&invitation, UNSENT, now).await?;
            }
            outcome
                .unsent
                .push(Unsent { identity: identity.as_str().into(), cause: error.to_string() });
        }
        Ok(outcome)
    }
}
