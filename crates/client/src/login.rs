//! Choosing one of a server's logins, and keeping its token until it expires.

use alloc::string::String;

use byname::Timestamp;

use crate::{
    Hint, Host, Notice, Result, ServerUrl, Slot, Token,
    error::{ensure, error},
    protocol::{Description, Login},
};

/// Which of a server's logins to use. By default it is the first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoginOptions {
    /// The name of the login.
    pub provider: Option<String>,
    /// The only issuer to log in at. A split authority needs it.
    pub issuer: Option<String>,
    /// The only audience to log in for. A split authority needs a different one for each server. With
    /// `issuer`, this allows a login that another server has already used.
    pub audience: Option<String>,
    /// Whether to log in again, even if a saved login is still valid.
    pub fresh: bool,
}

impl LoginOptions {
    /// Also gives whether the token came from storage.
    pub(crate) async fn log_in(
        &self,
        host: &impl Host,
        server: &ServerUrl,
        offered: &Description,
        now: Timestamp,
    ) -> Result<(Token, bool)> {
        let login = self.choose(offered)?;
        let slot = Slot::new("logins", &[server.as_str(), &login.issuer, &login.client_id]);
        let saved = host.load(&slot).await.ok().flatten().filter(|_| !self.fresh);
        if let Some(token) =
            saved.and_then(|it| Token::from_saved(&it)).filter(|it| it.is_valid_at(now))
        {
            return Ok((token, true));
        }

        // Not every token is bound by its nonce, so a second server may not ask for the same ones.
        let pin = Slot::new("audiences", &[&login.issuer, &login.client_id]);
        let mut origins =
            String::from_utf8_lossy(&host.load(&pin).await?.unwrap_or_default()).into_owned();
        let is_new = origins.lines().all(|origin| origin != server.origin());
        if let (true, Some(first), None) =
            (is_new, origins.lines().next(), self.issuer.as_ref().and(self.audience.as_ref()))
        {
            let Login { issuer, client_id, .. } = login;
            let error = error!(
                SharedToken,
                "this server asks for a login at {issuer} for {client_id}, which belongs to {first}; \
                 with that login it could get your keys there"
            );
            return Err(error.with_hint(Hint::ConfirmLogin));
        }

        let token = host.log_in(server, login).await;
        let token = token.map_err(|cause| error!(Login, "cannot log in: {cause}"))?;
        ensure!(
            (token.text_claim("iss"), token.audience())
                == (Some(&login.issuer), Some(&login.client_id)),
            Login,
            "cannot log in: the provider gave a token of another issuer or audience"
        );
        origins.extend([server.origin(), "\n"]);
        let pinned = if is_new { host.save(&pin, origins.as_bytes()).await } else { Ok(()) };
        if let Err(error) = pinned.and(host.save(&slot, token.to_saved().as_bytes()).await) {
            host.notify(Notice::Warning(&error.about("the login was not saved")));
        }
        Ok((token, false))
    }

    fn choose<'a>(
        &self,
        Description { logins: offered, mail, .. }: &'a Description,
    ) -> Result<&'a Login> {
        if offered.is_empty() && *mail {
            return Err(
                error!(Login, "the server offers only a login by email").with_hint(Hint::UseMail)
            );
        }
        ensure!(!offered.is_empty(), Login, "the server offers no login; ask for an invitation");
        let fits = |wanted: &Option<String>, it: &str| wanted.as_ref().is_none_or(|own| own == it);
        let found = offered.iter().find(|login| {
            fits(&self.provider, &login.name)
                && fits(&self.issuer, &login.issuer)
                && fits(&self.audience, &login.client_id)
        });
        found.ok_or_else(|| {
            error!(Login, "the server has no such login")
                .with_hint(Hint::ChooseLogin(offered.clone()))
        })
    }
}
