//! Requests that bring an ID token.

use byname::KeyUse;

use super::{KeyService, Request, RequestedKey, Requester};
use crate::{
    oidc::Token,
    refusal::Result,
    store::{CredentialAge, Grant, PendingRequest},
};

impl KeyService {
    pub(super) async fn check_token(
        &self,
        request: &Request,
        token: &str,
    ) -> Result<PendingRequest> {
        let token = self.providers.verify(token, request.now).await?;
        let Token { provider, claims } = &token;
        let subject = claims.text("sub").unwrap_or_default();
        let address = claims.text("email").filter(|_| claims.is_true(&provider.verified_claim));
        let requester = Requester {
            credential: "token",
            name: address.unwrap_or(subject).into(),
            subject: format!("{} {subject}", provider.issuer),
            ids: self.policy.revocable_ids(&token),
            age: CredentialAge::IssuedAt(claims.number("iat")),
            is_known: self.policy.knows(&token),
        };

        let identity =
            request.identity.clone().map_or_else(|| self.policy.default_identity(&token), Ok);
        let key_use = request.key_use.unwrap_or(KeyUse::Decrypt);
        let key =
            identity.and_then(|it| Ok(RequestedKey { identity: request.resolve(&it)?, key_use }));
        let grant = key.clone().and_then(|key| {
            let basis = self.policy.authorize(&token, &key.identity, key_use)?;
            request.check_epoch(&key).and(request.check(&key))?;
            Ok(Grant { basis, ..key.grant(None) })
        });
        Ok(request.pending(requester, key.ok(), grant))
    }
}
