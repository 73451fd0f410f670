//! Requests that bring an ID token.

use byname::KeyUse;

use super::{KeyService, Request, RequestedKey, Requester};
use crate::{oidc::Token, refusal::Refusal, store::Grant};

impl KeyService {
    pub(super) async fn check_token(
        &self,
        request: &Request,
        token: &str,
    ) -> Result<Requester, Refusal> {
        let token = self.providers.verify(token, request.now).await?;
        let Token { provider, claims } = &token;
        let subject = claims.text("sub").unwrap_or_default();
        let address = claims.text("email").filter(|_| claims.is_true(&provider.verified_claim));

        let requested = self.requested_key(request, &token);
        Ok(Requester {
            credential: "token",
            name: address.unwrap_or(subject).into(),
            subject: format!("{} {subject}", provider.issuer),
            ids: self.policy.revocable_ids(&token),
            is_unknown: !self.policy.knows(&token),
            grant: requested.clone().and_then(|it| self.grant(request, &token, &it)),
            requested: requested.ok(),
        })
    }

    fn requested_key(&self, request: &Request, token: &Token) -> Result<RequestedKey, Refusal> {
        let identity =
            request.identity.clone().map_or_else(|| self.policy.default_identity(token), Ok)?;
        let key_use = request.key_use.unwrap_or(KeyUse::Decrypt);
        Ok(RequestedKey { identity: request.resolve(&identity)?, key_use })
    }

    fn grant(
        &self,
        request: &Request,
        token: &Token,
        requested: &RequestedKey,
    ) -> Result<Grant, Refusal> {
        let basis = self.policy.authorize(token, &requested.identity, requested.key_use)?;
        request.check_epoch(requested).and(request.check(requested))?;
        Ok(Grant { basis, ..requested.grant(None) })
    }
}
