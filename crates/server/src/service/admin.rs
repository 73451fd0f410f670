//! Administration from another machine.

use std::net::IpAddr;

use byname_client::protocol::AdminRequest;

use super::{KeyService, request::place_of};
use crate::{
    operator::{Action, Operator, Outcome},
    refusal::{Code, Refusal, Result, require},
    store::{Actor, Digest},
};

impl KeyService {
    pub async fn administer(
        &self,
        AdminRequest { credential, action }: AdminRequest<Action>,
        client: IpAddr,
    ) -> Result<Outcome> {
        let (rules, now) = (&self.rules, self.clock.now()?);
        let (token, requester) = self.log_in(&credential, now).await?;
        rules.requester_limit.admit(&Digest::of("subject", &[requester.subject.as_bytes()]))?;
        let actor =
            Actor { name: requester.name, subject: requester.subject, client: client.to_string() };
        let store = self.store.acting_for(actor);

        let perform = async {
            let scope = rules.policy.admin_scope(&token);
            require!(
                !scope.is_empty(),
                Forbidden,
                "no [[admin]] rule names you, or your login lacks a claim that the rule requires"
            );
            rules.policy.check_revocable(&token)?;
            let standings = store.standings(requester.ids.iter().cloned().collect()).await?;
            requester.ids.iter().try_for_each(|id| requester.age.check(id, standings.of(id)))?;

            let master = &self.masters[place_of(&self.masters, action.authority())?];
            let operator = Operator {
                store: &store,
                params: master.public_params(),
                scope: Some(scope),
                mailer: rules.mailer.clone(),
                public_url: rules.own_urls.first().cloned(),
                clock: &*self.clock,
            };
            let outcome = operator.perform(&action).await;
            // A backup must not bring back what was revoked. If this fails, the server's timer reports it.
            _ = store.save_checkpoint().await;
            outcome.map_err(Refusal::from)
        };
        let outcome: Result<_> = perform.await;
        match &outcome {
            Ok(outcome) if action.has_only_looked(outcome) => {
                store.note(now, "inspected", "", action.name()).await?;
            }
            Err(Refusal { code, message, .. })
                if *code != Code::Unavailable
                    && (requester.is_known || rules.unknown_limit.admit(&()).is_ok()) =>
            {
                store
                    .note(now, "refused", code.name(), &format!("{}: {message}", action.name()))
                    .await?;
            }
            _ => {}
        }
        outcome
    }
}
