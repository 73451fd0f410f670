//! Whether a token's claims name an `id` and meet a rule's requirements.

use std::{collections::BTreeMap, fmt::Display};

use byname::Identity;

use super::ids::is_address;
use crate::{
    oidc::{ClaimValue, Token},
    spelling::in_ascii,
};

/// A rule's checks, in their order. Of all the rules, the one that got furthest explains a refusal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Claim,
    Verification,
    Requirement,
    Use,
    Attribute,
}

pub struct Denial {
    pub step: Step,
    pub reason: String,
}

impl Step {
    pub fn denies<T>(self, reason: impl Display) -> Result<T, Denial> {
        Err(Denial { step: self, reason: reason.to_string() })
    }
}

impl Token {
    /// An address is compared in any ASCII case and any spelling of its domain, and anything else byte for
    /// byte. `id` is canonical, so a claim that the canonical form would change in another way matches nothing.
    pub(super) fn asserts(&self, claim: &str, id: &str) -> Result<(), Denial> {
        let is_address = is_address(id);
        let is_respelled = |value: &str| {
            let own = Identity::from_id(value).map(|it| it.id());
            own.is_ok_and(|own| value.eq_ignore_ascii_case(&own) && in_ascii(&own) == in_ascii(id))
        };
        let is_id = |value: &str| value == id || (is_address && is_respelled(value));
        if !self.claims.texts(claim).any(is_id) {
            let resembles = |value| Identity::from_id(value).is_ok_and(|other| other.id() == id);
            return Step::Claim.denies(if self.claims.texts(claim).any(resembles) {
                format!("the token's claim {claim} resembles {id}, but is not exactly that name")
            } else {
                format!("the token's claim {claim} does not name {id}")
            });
        }
        if is_address { self.check_verified() } else { Ok(()) }
    }

    pub(super) fn check_verified(&self) -> Result<(), Denial> {
        let claim = &self.provider.verified_claim;
        if self.claims.is_true(claim) {
            return Ok(());
        }
        Step::Verification.denies(format_args!(
            "the e-mail address is not verified: the token's claim {claim} is not true"
        ))
    }

    /// Checks the provider's requirements, and a rule's.
    pub(super) fn meets(&self, requirements: &BTreeMap<String, ClaimValue>) -> Result<(), Denial> {
        for (claim, required) in self.provider.require.iter().chain(requirements) {
            if !self.claims.has(claim, required) {
                return Step::Requirement.denies(format_args!(
                    "the token's claim {claim} does not have the required value"
                ));
            }
            if claim == "email" {
                self.check_verified()?;
            }
        }
        Ok(())
    }
}
