//! The kinds of rule.

use std::collections::BTreeMap;

use byname::{Identity, KeyUse};
use byname_client::protocol::Use;
use serde::Deserialize;

use super::{
    claims::{Denial, Step},
    ids::{Ids, check_canonical, is_address},
};
use crate::{
    Error, Result,
    error::ensure,
    oidc::{ClaimValue, ProviderConfig, Token},
    spelling,
};

/// These only restrict a key, and the server enforces them itself.
pub const RESTRICTIONS: [&str; 5] = ["epoch", "after", "until", "once", "$generation"];

/// Who may have their own keys.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AllowRule {
    pub provider: String,
    #[serde(default = "email")]
    pub claim: String,
    pub ids: Ids,
    #[serde(rename = "use")]
    key_use: Use,
    #[serde(default)]
    require: BTreeMap<String, ClaimValue>,
    /// For each attribute, the claim that must have its value.
    #[serde(default)]
    attributes: BTreeMap<String, String>,
    #[serde(default)]
    free: Vec<String>,
}

fn email() -> String {
    "email".into()
}

impl AllowRule {
    pub fn check(&self, providers: &[&ProviderConfig]) -> Result<()> {
        self.ids.check()?;
        let provider = named(providers, &self.provider)?;
        ensure!(
            provider.is_mail() || !self.ids.is_any_address(),
            "any_address is only for provider = \"mail\": another provider could claim anyone's address"
        );
        ensure!(
            !provider.is_mail()
                || (self.claim == "email" && self.require.is_empty() && self.attributes.is_empty()),
            "a code by e-mail proves only the address, so this rule can have no other claim, require or attributes"
        );
        let is_prefix = matches!(self.ids, Ids::Prefix(_));
        ensure!(
            !(is_prefix && self.claim == "email"),
            "a rule on the claim email needs ids.domain or ids.exactly, not ids.prefix"
        );
        for name in self.attributes.keys().chain(&self.free) {
            let is_special = name == "id" || RESTRICTIONS.contains(&&**name);
            ensure!(
                !is_special,
                "{name} is a built-in attribute; remove it from the settings `attributes` and `free`"
            );
        }
        for name in &self.free {
            let is_bound = self.attributes.contains_key(name);
            ensure!(!is_bound, "{name} is in both free and attributes; choose one");
        }
        let addresses = match &self.ids {
            Ids::Domain(domain) => vec![format!("a@{domain}")],
            Ids::Prefix(_) | Ids::AnyAddress { .. } => Vec::new(),
            Ids::Exactly(ids) => ids.clone(),
        };
        check_safe(provider, &self.claim, &self.require, &addresses)
    }

    pub(super) fn knows(&self, token: &Token) -> bool {
        let is_covered = |name| Identity::from_id(name).is_ok_and(|it| self.ids.contains(&it.id()));
        token.claims.texts(&self.claim).any(is_covered) && token.meets(&self.require).is_ok()
    }

    /// The caller has seen that the rule is about this provider and this `id`.
    pub(super) fn authorize(
        &self,
        token: &Token,
        identity: &Identity,
        key_use: KeyUse,
    ) -> Result<(), Denial> {
        token.asserts(&self.claim, &identity.id())?;
        token.meets(&self.require)?;
        if !self.key_use.0.includes(key_use) {
            let allowed = self.key_use.0.name();
            return Step::Use.denies(format_args!("the policy allows only a key to {allowed}"));
        }
        // A status lists only the usual spellings, so a key of another one could not be revoked.
        let (id, usual) = (identity.id(), spelling::all_of(&spelling::in_ascii(&identity.id())));
        if key_use.signs() && !usual.contains(&id) {
            return Step::Use
                .denies(format_args!("a signing key must have the spelling {}", usual[0]));
        }
        let others = identity.attributes().filter(|(name, _)| name != "id");
        for (name, json) in others.filter(|(name, _)| !RESTRICTIONS.contains(&&**name)) {
            if let Some(claim) = self.attributes.get(&name) {
                let value = serde_json::from_str(json).map(ClaimValue::Text);
                if !value.is_ok_and(|value| token.claims.has(claim, &value)) {
                    return Step::Attribute.denies(format_args!(
                        "the token's claim {claim} does not match the attribute {name}"
                    ));
                }
                if claim == "email" {
                    token.check_verified()?;
                }
            } else if !self.free.contains(&name) {
                return Step::Attribute.denies(format_args!("no rule covers the attribute {name}"));
            } else if key_use.signs() {
                return Step::Attribute.denies(format_args!(
                    "the attribute {name} is not checked against a claim, so a signing key cannot have it"
                ));
            }
        }
        Ok(())
    }
}

/// Some people, and the `id`s whose decryption keys they may have, or that they may administer.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StaffRule {
    pub provider: String,
    #[serde(default = "email")]
    pub claim: String,
    pub people: Vec<String>,
    pub ids: Ids,
    #[serde(default)]
    require: BTreeMap<String, ClaimValue>,
}

impl StaffRule {
    pub fn check(&self, providers: &[&ProviderConfig]) -> Result<()> {
        self.ids.check()?;
        let provider = named(providers, &self.provider)?;
        ensure!(!provider.is_mail(), "a code by e-mail never grants recovery or administration");
        ensure!(!self.people.is_empty(), "people must not be empty");
        self.people.iter().try_for_each(|person| check_canonical(person))?;
        check_safe(provider, &self.claim, &self.require, &self.people)
    }

    pub(super) fn admits(&self, token: &Token, id: &str) -> bool {
        self.ids.contains(id) && self.knows(token)
    }

    pub(super) fn knows(&self, token: &Token) -> bool {
        self.provider == token.provider.name
            && self.people.iter().any(|person| token.asserts(&self.claim, person).is_ok())
            && token.meets(&self.require).is_ok()
    }
}

/// Whose keys get those of the next epoch.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RenewRule {
    pub ids: Ids,
    #[serde(default)]
    pub missed_epochs: u16,
}

fn named<'a>(providers: &[&'a ProviderConfig], name: &str) -> Result<&'a ProviderConfig> {
    let found = providers.iter().copied().find(|provider| provider.name == name);
    ensure!(found.is_some() || name != "mail", "provider = \"mail\" needs a [mail] section");
    found.ok_or_else(|| Error::new(format_args!("no [[provider]] is called {name}")))
}

/// Refuses the rules that are known to give keys to outsiders.
fn check_safe(
    provider: &ProviderConfig,
    claim: &str,
    require: &BTreeMap<String, ClaimValue>,
    accepted_ids: &[String],
) -> Result<()> {
    ensure!(
        claim != "preferred_username" || !accepted_ids.iter().any(|id| is_address(id)),
        "providers do not verify preferred_username; take addresses from the claim email"
    );
    let requires =
        |claim: &str| require.contains_key(claim) || provider.require.contains_key(claim);
    match &*provider.issuer {
        "https://accounts.google.com" => ensure!(
            requires("hd")
                || accepted_ids.iter().all(|id| !is_address(id) || id.ends_with("@gmail.com")),
            "a private Google account can keep a company address after its owner leaves; add the claim hd to the setting `require`"
        ),
        "https://token.actions.githubusercontent.com" => ensure!(
            requires("repository_id") && requires("repository_owner_id"),
            "names on GitHub can be reused; add the claims repository_id and repository_owner_id to the setting `require`"
        ),
        _ => {}
    }
    Ok(())
}
