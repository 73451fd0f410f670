//! Requests that bring a login: an ID token, or a session that a code by e-mail has confirmed.

use byname::{KeyUse, Timestamp};
use byname_client::protocol::Credential;

use super::{KeyService, Request, RequestedKey, Requester};
use crate::{
    oidc::Token,
    refusal::{Code, Result},
    rules::Rules,
    store::{CredentialAge, Grant, PendingRequest},
};

impl KeyService {
    pub(super) async fn log_in(
        &self,
        credential: &Credential,
        now: Timestamp,
    ) -> Result<(Token, Requester)> {
        let Rules { providers, policy, own_urls, .. } = &*self.rules;
        let token = match credential {
            Credential::Token(id_token) => providers.verify(id_token, None, own_urls, now).await?,
            Credential::Tokens { id_token, access_token } => {
                providers.verify(id_token, Some(access_token), own_urls, now).await?
            }
            Credential::Session(session) => return self.check_session(session, now).await,
            _ => return Err(Code::Unauthenticated.because("this needs a login")),
        };
        let Token { provider, claims } = &token;
        let subject = claims.text("sub").unwrap_or_default();
        let address = claims.text("email").filter(|_| claims.is_true(&provider.verified_claim));
        let requester = Requester {
            credential: "token",
            name: address.unwrap_or(subject).into(),
            subject: format!("{} {subject}", provider.issuer),
            ids: policy.revocable_ids(&token),
            age: CredentialAge::IssuedAt(claims.number("iat")),
            is_known: policy.knows(&token),
        };
        Ok((token, requester))
    }

    pub(super) fn check_login(
        &self,
        request: &Request,
        (token, requester): (Token, Requester),
    ) -> PendingRequest {
        let policy = &self.rules.policy;
        let identity = request.identity.clone().map_or_else(|| policy.default_identity(&token), Ok);
        let key_use = request.key_use.unwrap_or(KeyUse::Decrypt);
        let key =
            identity.and_then(|it| Ok(RequestedKey { identity: request.resolve(&it)?, key_use }));
        let grant = key.clone().and_then(|key| {
            let basis = policy.authorize(&token, &key.identity, key_use)?;
            request.check_epoch(&key).and(request.check(&key))?;
            Ok(Grant { basis, ..key.grant(None) })
        });
        request.pending(requester, key.ok(), grant)
    }
}
