//! What a token says. A claim is only ever compared: it is never parsed.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::bad_claim;
use crate::refusal::Result;

#[derive(Deserialize)]
#[serde(transparent)]
pub struct Claims(Map<String, Value>);

/// The value that a claim must have.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, true or false; put a number in quotes")]
pub enum ClaimValue {
    Text(String),
    Flag(bool),
}

impl Claims {
    pub fn of_verified_address(address: &str) -> Self {
        Self(Map::from_iter([
            ("email".into(), address.into()),
            ("email_verified".into(), true.into()),
        ]))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Takes the address from `UserInfo`. Whether it is verified must come from the same source.
    pub fn take_address(&mut self, mut user_info: Self, verified_claim: &str) {
        if !user_info.contains("email") {
            return;
        }
        for name in ["email", verified_claim] {
            self.0.remove(name);
            self.0.extend(user_info.0.remove_entry(name));
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// A string, or those of an array.
    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        self.values(name).iter().filter_map(Value::as_str)
    }

    /// Unix seconds, if the claim is present.
    pub fn time(&self, name: &str) -> Result<Option<f64>> {
        let seconds = |value: &Value| value.as_f64().filter(|&seconds| seconds >= 0.0);
        self.0.get(name).map(|value| seconds(value).ok_or_else(|| bad_claim(name))).transpose()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.as_f64()
    }

    /// Some providers put the truth value in quotes, and Entra may write it as "1".
    pub fn is_true(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| value == true || value == "true" || value == "1")
    }

    pub fn has(&self, name: &str, required: &ClaimValue) -> bool {
        match required {
            ClaimValue::Text(text) => self.texts(name).any(|value| value == text),
            ClaimValue::Flag(flag) => self.0.get(name).is_some_and(|value| value == flag),
        }
    }

    pub fn values(&self, name: &str) -> &[Value] {
        match self.0.get(name) {
            Some(Value::Array(values)) => values,
            other => other.map_or(&[], std::slice::from_ref),
        }
    }
}
