//! Choosing one of a server's logins, and keeping its token until it expires.

use alloc::string::String;

use byname::Timestamp;

use crate::{
    Hint, Host, Notice, Result, ServerUrl, Slot, Token,
    error::{ensure, error},
    protocol::Login,
};

/// Which of a server's logins to use. By default it is the first.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoginOptions {
    /// The name of the login.
    pub provider: Option<String>,
    /// The only issuer to log in at. A split authority needs it.
    pub issuer: Option<String>,
    /// The only audience to log in for. A split authority needs a different one for each server.
    pub audience: Option<String>,
    /// Whether to log in again, even if a saved login is still valid.
    pub fresh: bool,
}

pub(crate) struct LoggedIn {
    pub token: Token,
    /// Whether the token came from storage.
    pub was_saved: bool,
}

impl LoginOptions {
    pub(crate) async fn log_in(
        &self,
        host: &impl Host,
        server: &ServerUrl,
        offered: &[Login],
        now: Timestamp,
    ) -> Result<LoggedIn> {
        let login = self.choose(offered)?;
        let slot = Slot::new("logins", &[server.as_str(), &login.issuer, &login.client_id]);
        let saved = host.load(&slot).await.ok().flatten().filter(|_| !self.fresh);
        let saved = saved.and_then(|text| Token::parse(str::from_utf8(&text).ok()?).ok());
        if let Some(token) = saved.filter(|token| token.is_valid_at(now)) {
            return Ok(LoggedIn { token, was_saved: true });
        }

        let token = host.log_in(server, login).await;
        let token = token.map_err(|cause| error!(Login, "cannot log in: {cause}"))?;
        let claimed = (token.text_claim("iss"), token.only_audience());
        ensure!(
            claimed == (Some(&login.issuer), Some(&login.client_id)),
            Login,
            "cannot log in: the provider gave a token of another issuer or audience"
        );
        if let Err(error) = host.save(&slot, token.text.as_bytes()).await {
            host.notify(Notice::Warning(&error.about("the login was not saved")));
        }
        Ok(LoggedIn { token, was_saved: false })
    }

    fn choose<'a>(&self, offered: &'a [Login]) -> Result<&'a Login> {
        ensure!(!offered.is_empty(), Login, "the server offers no login; ask for an invitation");
        let fits = |wanted: &Option<String>, it: &str| wanted.as_ref().is_none_or(|own| own == it);
        let found = offered.iter().find(|login| {
            fits(&self.provider, &login.name)
                && fits(&self.issuer, &login.issuer)
                && fits(&self.audience, &login.client_id)
        });
        found.ok_or_else(|| {
            error!(Login, "the server has no such login")
                .with_hint(Hint::ChooseLogin(offered.into()))
        })
    }
}
