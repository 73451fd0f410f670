//! Who may have which key. What no rule allows is denied.

mod claims;
mod ids;
mod rules;

use byname::{Identity, KeyUse};
pub use ids::Ids;
pub use rules::{AllowRule, RESTRICTIONS, RenewRule, StaffRule};

use crate::{
    oidc::Token,
    refusal::{Code, Result, require},
};

pub struct Policy {
    allow: Vec<AllowRule>,
    recover: Vec<StaffRule>,
    admin: Vec<StaffRule>,
    renew: Vec<RenewRule>,
}

/// Why someone may have a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessBasis {
    Owner,
    Recovery,
    /// The owner, who may also recover the key if its `id` is revoked.
    OwnerOrRecovery,
}

impl Policy {
    /// A rule for any address yields to every other, or a code by e-mail would bypass a stronger login.
    pub fn new(
        mut allow: Vec<AllowRule>,
        recover: Vec<StaffRule>,
        admin: Vec<StaffRule>,
        renew: Vec<RenewRule>,
    ) -> Self {
        let staff = recover
            .iter()
            .chain(&admin)
            .flat_map(|it| [it.ids.clone(), Ids::Exactly(it.people.clone())]);
        let others = allow.iter().map(|it| &it.ids).chain(renew.iter().map(|it| &it.ids)).cloned();
        let others: Vec<_> = others.chain(staff).filter(|ids| !ids.is_any_address()).collect();
        for rule in &mut allow {
            if let Ids::AnyAddress { named, .. } = &mut rule.ids {
                named.clone_from(&others);
            }
        }
        Self { allow, recover, admin, renew }
    }

    /// Whether a rule for any address gives `token` its keys.
    pub fn admits_as_outsider(&self, token: &Token) -> bool {
        self.rules_for(token).any(|rule| rule.ids.is_any_address() && rule.knows(token))
    }

    /// The `id`s that the holder of `token` may administer.
    pub fn admin_scope(&self, token: &Token) -> Vec<&Ids> {
        self.admin.iter().filter(|rule| rule.knows(token)).map(|rule| &rule.ids).collect()
    }

    fn rules_for(&self, token: &Token) -> impl Iterator<Item = &AllowRule> {
        self.allow.iter().filter(|rule| rule.provider == token.provider.name)
    }

    /// The claims from which its provider's rules take names.
    fn naming_claims(&self, token: &Token) -> impl Iterator<Item = &str> {
        let staff = self
            .recover
            .iter()
            .chain(&self.admin)
            .filter(|rule| rule.provider == token.provider.name);
        self.rules_for(token).map(|rule| &*rule.claim).chain(staff.map(|rule| &*rule.claim))
    }

    /// Whether any rule is about the holder of a token.
    pub fn knows(&self, token: &Token) -> bool {
        self.rules_for(token).any(|rule| rule.knows(token))
            || self.recover.iter().chain(&self.admin).any(|rule| rule.knows(token))
    }

    pub fn authorize(
        &self,
        token: &Token,
        identity: &Identity,
        key_use: KeyUse,
    ) -> Result<AccessBasis> {
        let basis = self.access_basis(token, identity, key_use)?;
        self.check_revocable(token).map(|()| basis)
    }

    /// Otherwise someone whose address is revoked would leave it out, and get their team's key.
    pub fn check_revocable(&self, token: &Token) -> Result<()> {
        if self.naming_claims(token).any(|claim| claim == "email") {
            let has_address = token.claims.text("email").is_some();
            require!(
                has_address,
                Forbidden,
                "the token has no email claim, which this server requires"
            );
            token.check_verified().map_err(|denial| Code::Forbidden.because(denial.reason))?;
        }
        Ok(())
    }

    fn access_basis(
        &self,
        token: &Token,
        identity: &Identity,
        key_use: KeyUse,
    ) -> Result<AccessBasis> {
        let id = identity.id();
        let may_recover = !key_use.signs() && self.recover.iter().any(|it| it.admits(token, &id));
        let mut denials = Vec::new();
        for rule in self.rules_for(token).filter(|rule| rule.ids.contains(&id)) {
            match rule.authorize(token, identity, key_use) {
                Ok(()) if may_recover => return Ok(AccessBasis::OwnerOrRecovery),
                Ok(()) => return Ok(AccessBasis::Owner),
                Err(denial) => denials.push(denial),
            }
        }
        if may_recover {
            return Ok(AccessBasis::Recovery);
        }
        Err(Code::Forbidden.because(match denials.into_iter().rev().max_by_key(|it| it.step) {
            Some(denial) => denial.reason,
            None => format!(
                "no rule lets users of the provider {} get the key of {id}",
                token.provider.name
            ),
        }))
    }

    /// Whose key a token gets if it names none: that of the first rule with a claim of one value.
    pub fn default_identity(&self, token: &Token) -> Result<Identity> {
        let of_rule = |rule: &AllowRule| {
            let identity =
                Identity::from_id(token.claims.text(&rule.claim)?).ok()?.spellings().swap_remove(0);
            Some((!rule.ids.contains(&identity.id()), identity))
        };
        // If no rule covers any of these identities, the first one explains the refusal.
        let first =
            self.rules_for(token).filter_map(of_rule).min_by_key(|(is_uncovered, _)| *is_uncovered);
        first.map(|(_, identity)| identity).ok_or_else(|| {
            Code::Forbidden.because(
                "no rule takes an identity from this token: it lacks a claim such as email, or has several names; name the identity that you want",
            )
        })
    }

    /// Every `id` by which the holder of a token may have been revoked. The names in an array, such as
    /// groups, are shared with others and so are not among them.
    pub fn revocable_ids(&self, token: &Token) -> Vec<String> {
        let claims = self.naming_claims(token).chain(["email", "sub"]);
        let mut values: Vec<_> = claims.filter_map(|claim| token.claims.text(claim)).collect();
        values.sort_unstable();
        values.dedup();
        values.into_iter().filter_map(|value| Some(Identity::from_id(value).ok()?.id())).collect()
    }

    pub fn renewal_rule(&self, id: &str) -> Option<&RenewRule> {
        self.renew.iter().find(|rule| rule.ids.contains(id))
    }
}
