//! The login by e-mail. Up to the code's own mail, nothing shows whether an address may log in.

use std::{net::IpAddr, sync::Arc, time::Duration};

use byname::{Identity, OsRandom, Timestamp, text::Printable};
use byname_client::{
    MailCode, MailSession,
    protocol::{CodeConfirmation, CodeRequest},
};

use super::{KeyService, Requester};
use crate::{
    Error,
    mail::Mailer,
    metrics::Metrics,
    oidc::{Claims, ProviderConfig, Token},
    refusal::{Code, Result, require},
    store::{CredentialAge, Digest},
};

impl KeyService {
    pub async fn mail_code(&self, request: CodeRequest, client: IpAddr) -> Result<()> {
        let (mailer, own_urls) = (self.mailer()?.clone(), &self.rules.own_urls);
        let server =
            own_urls.iter().find(|url| url.origin() == request.origin).cloned().ok_or_else(
                || {
                    Code::Forbidden
                        .because(format_args!("use this server's public_url, {}", own_urls[0]))
                },
            )?;
        let session =
            MailSession::parse(&request.session).map_err(|error| Code::Malformed.because(error))?;
        // JSON would reach spellings that only look like an allowed address.
        let id = (!request.address.contains('{'))
            .then(|| Identity::parse(&request.address))
            .transpose()?;
        let id = id.map(|it| it.id()).unwrap_or_default();
        // A name with no dot, or an IP address, would reach machines beside the mail server.
        let is_public = |it: &lettre::Address| {
            it.domain()
                .rsplit_once('.')
                .is_some_and(|(_, top)| top.starts_with(char::is_alphabetic))
        };
        let address = id.parse().ok().filter(is_public).ok_or_else(|| {
            Code::InvalidIdentity.because("this is not an address that can get mail")
        })?;

        let (by_client, by_address, in_all) = &self.rules.mail_limits;
        by_client.admit(&client)?;
        mailer.check().await.map_err(|error| {
            report(&error, &self.metrics);
            Code::Unavailable.because("the server cannot send mail at the moment; try again later")
        })?;
        // Most mail servers deliver kim+anything@ to kim@.
        let mailbox = [address.user().split('+').next().unwrap_or_default(), address.domain()];
        by_address.admit(&Digest::of("mailbox", &mailbox.map(str::as_bytes)))?;
        in_all.admit(&())?;

        let code = MailCode::generate(&server, &mut OsRandom).map_err(Error::from)?;
        if !self.store.begin_mail_login(&session, &id, &code, self.clock.now()?).await? {
            return Ok(());
        }
        let service = self.clone();
        tokio::spawn(async move {
            let send = async {
                let is_revoked = service
                    .store
                    .standings([id.clone()].into())
                    .await?
                    .of(&id)
                    .revoked_at
                    .is_some();
                let is_allowed = !is_revoked && service.admits_by_mail(&token_of(&id), &id).await?;
                if is_allowed { mailer.send_code(address, &server, &code).await } else { Ok(()) }
            };
            _ = send.await.inspect_err(|error| report(error, &service.metrics));
        });
        Ok(())
    }

    pub async fn confirm_code(
        &self,
        CodeConfirmation { session, code }: CodeConfirmation,
    ) -> Result<()> {
        self.mailer()?;
        let session =
            MailSession::parse(&session).map_err(|error| Code::Malformed.because(error))?;
        let is_right = self.store.confirm_mail_login(&session, &code, self.clock.now()?).await?;
        require!(
            is_right.is_some(),
            Expired,
            "the code is over 15 minutes old, or was tried 5 times; ask for a new one"
        );
        require!(
            is_right == Some(true),
            Unauthenticated,
            "the code is wrong; take it from the mail for this request"
        );
        Ok(())
    }

    pub(super) async fn check_session(
        &self,
        session: &str,
        now: Timestamp,
    ) -> Result<(Token, Requester)> {
        self.mailer()?;
        let session =
            MailSession::parse(session).map_err(|error| Code::Unauthenticated.because(error))?;
        let (id, asked_at) = self.store.mail_login(&session, now).await?.ok_or_else(|| {
            Code::Unauthenticated
                .because("this login by email has ended, or its code was not given yet")
        })?;
        let token = token_of(&id);
        require!(
            self.admits_by_mail(&token, &id).await?,
            Forbidden,
            "{id} may not log in by email"
        );
        let requester = Requester {
            credential: "mail",
            subject: id.clone(),
            ids: vec![id.clone()],
            name: id,
            age: CredentialAge::IssuedAt(Some(
                Duration::from_secs(asked_at.to_unix()).as_secs_f64(),
            )),
            is_known: true,
        };
        Ok((token, requester))
    }

    /// Whoever was invited is no outsider, and mail must not bypass the invitation.
    async fn admits_by_mail(&self, token: &Token, id: &str) -> crate::Result<bool> {
        let policy = &self.rules.policy;
        Ok(policy.knows(token)
            && !(policy.admits_as_outsider(token) && self.store.was_invited(id).await?))
    }

    fn mailer(&self) -> Result<&Mailer> {
        self.rules
            .mailer
            .as_ref()
            .ok_or_else(|| Code::Forbidden.because("this server has no login by email"))
    }
}

/// What a provider would say of someone who has proved this address.
fn token_of(address: &str) -> Token {
    Token {
        provider: Arc::new(ProviderConfig::mail()),
        claims: Claims::of_verified_address(address),
    }
}

fn report(error: &Error, metrics: &Metrics) {
    metrics.mail_failures.inc();
    tracing::error!(cause = %Printable(error), hint = error.hint(), "cannot send mail");
}
