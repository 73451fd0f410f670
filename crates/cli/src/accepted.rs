//! The names that a command accepts: the values of a flag such as `--from`, and of `--from-domain` and
//! `--from-prefix` beside it.

use byname::Identity;

use crate::{
    failure::{About, Failure, Result},
    names,
};

/// Each name in each of its spellings.
pub fn identities(flag: &str, typed: &[String]) -> Result<Vec<Identity>> {
    let parse = |text: &String| {
        if text.contains('*') && !text.trim_start().starts_with('{') {
            return Err(Failure::usage(format!(
                "* is no wildcard in a name; use {flag}-prefix or {flag}-domain"
            ))
            .hint(r#"if the name really has a *, write {"id":"TEXT"}"#));
        }
        Ok(names::parse(text)?.spellings())
    };
    Ok(typed.iter().map(parse).collect::<Result<Vec<_>>>().about(flag)?.concat())
}

#[derive(Default)]
pub struct Groups {
    domains: Vec<String>,
    prefixes: Vec<String>,
}

impl Groups {
    pub fn parse(flag: &str, domains: &[String], prefixes: &[String]) -> Result<Self> {
        let domains = domains.iter().map(|it| domain(it).about(format_args!("{flag}-domain")));
        let prefixes = prefixes.iter().map(|it| prefix(it).about(format_args!("{flag}-prefix")));
        Ok(Self {
            domains: domains.collect::<Result<_>>()?,
            prefixes: prefixes.collect::<Result<_>>()?,
        })
    }

    /// A prefix such as `kim` must not admit kim@ in every domain.
    pub fn contain(&self, name: &Identity) -> bool {
        // A status lists only the usual spellings of a domain.
        let ascii = &name.spellings()[0];
        match ascii.domain() {
            Some(domain) => self.domains.contains(&domain) && ascii.spellings().contains(name),
            None => self.prefixes.iter().any(|prefix| name.id().starts_with(prefix)),
        }
    }

    pub fn describe(&self) -> impl Iterator<Item = String> {
        (self.domains.iter().map(|domain| format!("an address of {domain}")))
            .chain(self.prefixes.iter().map(|prefix| format!("an id that starts with {prefix}")))
    }
}

pub fn domain(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let address = Identity::parse(&format!("a@{}", typed.strip_prefix('@').unwrap_or(typed)));
    let domain = address.ok().and_then(|it| it.domain()).filter(|it| !it.contains(['*', '/']));
    domain.ok_or_else(|| Failure::usage("give one domain, such as example.org"))
}

fn prefix(typed: &str) -> Result<String> {
    match typed {
        "" => Err(Failure::usage("the prefix is empty, and would match every name")),
        _ if typed.ends_with('*') => Err(Failure::usage("write the prefix without *")),
        _ => Ok(typed.into()),
    }
}
