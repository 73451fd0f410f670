//! One issuer and audience whose tokens are accepted.

use std::{collections::BTreeMap, num::NonZeroU32, path::Path};

use byname_client::{
    http::{redirect_address, secure_url},
    protocol::Login,
};
use serde::Deserialize;

use super::ClaimValue;
use crate::{Error, Result, error::ensure};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProviderConfig {
    pub name: String,
    pub issuer: String,
    pub audience: String,
    #[serde(default)]
    pub other_audiences: Vec<String>,
    /// A URL or a file, in place of discovery.
    pub jwks: Option<String>,
    pub max_token_age_hours: Option<NonZeroU32>,
    redirect_uri: Option<String>,
    #[serde(default = "standard_verified_claim")]
    pub verified_claim: String,
    #[serde(default)]
    pub require: BTreeMap<String, ClaimValue>,
    /// Whether the command line offers it. Machines bring their own tokens.
    #[serde(default = "yes")]
    pub login: bool,
    app: Option<bool>,
    #[serde(default = "standard_scopes")]
    scopes: Vec<String>,
    public_client_secret: Option<String>,
}

fn standard_verified_claim() -> String {
    "email_verified".into()
}

pub(super) fn is_url(text: &str) -> bool {
    text.contains("://")
}

fn yes() -> bool {
    true
}

fn standard_scopes() -> Vec<String> {
    vec!["openid".into(), "email".into()]
}

impl ProviderConfig {
    /// Stands for the login by e-mail in the rules. No other provider has an empty issuer.
    pub fn mail() -> Self {
        Self { name: "mail".into(), verified_claim: standard_verified_claim(), ..Self::default() }
    }

    pub fn is_mail(&self) -> bool {
        self.issuer.is_empty()
    }

    pub fn resolve_paths(&mut self, folder: &Path) {
        if let Some(path) = self.jwks.as_mut().filter(|it| !is_url(it)) {
            *path = folder.join(&*path).to_string_lossy().into();
        }
    }

    pub fn check(&self, all: &[Self]) -> Result<()> {
        let Self { name, issuer, audience, .. } = self;
        secure_url(issuer).map_err(|error| Error::from(error).about("issuer"))?;
        ensure!(issuer == issuer.trim(), "the issuer has spaces around it");
        ensure!(!name.is_empty() && !audience.is_empty(), "name and audience must not be empty");
        ensure!(self.scopes.iter().any(|scope| scope == "openid"), "scopes must include openid");
        if let Some(url) = self.jwks.as_deref().filter(|it| is_url(it)) {
            secure_url(url).map_err(|error| Error::from(error).about("jwks"))?;
        }
        self.redirect_uri.as_deref().map(redirect_address).transpose()?;

        let is_unique = |is_like: &dyn Fn(&&Self) -> bool| all.iter().filter(is_like).count() == 1;
        ensure!(is_unique(&|other| other.name == *name), "another provider is called {name}");
        ensure!(
            is_unique(&|other| other.issuer == *issuer && other.audience == *audience),
            "another provider has the same issuer and audience"
        );
        Ok(())
    }

    pub fn is_for_app(&self) -> bool {
        self.app.unwrap_or(self.login)
    }

    /// Whether people log in here, and not only machines.
    pub fn is_for_people(&self) -> bool {
        self.login || self.is_for_app()
    }

    pub fn describe(&self) -> Login {
        Login {
            name: self.name.clone(),
            issuer: self.issuer.clone(),
            client_id: self.audience.clone(),
            public_client_secret: self.public_client_secret.clone(),
            scopes: self.scopes.clone(),
            redirect_uri: self.redirect_uri.clone(),
        }
    }
}
