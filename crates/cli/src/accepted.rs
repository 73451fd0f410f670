//! The names that a command accepts: the values of a flag such as `--from`, and of `--from-file`, `--from-domain`
//! and `--from-prefix` beside it.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use byname::Identity;

use crate::{
    failure::{About, Failure, Result},
    input::Inputs,
    list::{ColumnArgs, List},
    names,
};

/// Each name in each of its spellings.
pub fn identities(flag: &str, typed: &[String]) -> Result<Vec<Identity>> {
    let parse = |text: &String| {
        check_no_wildcard(flag, text)?;
        Ok(names::parse(text)?.spellings())
    };
    Ok(typed.iter().map(parse).collect::<Result<Vec<_>>>().about(flag)?.concat())
}

fn check_no_wildcard(flag: &str, text: &str) -> Result<()> {
    if text.contains('*') && !text.trim_start().starts_with('{') {
        return Err(Failure::usage(format!(
            "* is no wildcard in a name; use {flag}-prefix or {flag}-domain"
        ))
        .hint(r#"if the name really has a *, write {"id":"TEXT"}"#));
    }
    Ok(())
}

/// Whether nothing but a heading is left.
fn has_no_rows(list: &Path) -> bool {
    let file = fs::read(list).ok().filter(|_| list.is_file());
    let text = file.and_then(|file| byname::text::decode(&file).ok());
    text.is_some_and(|it| {
        it.lines()
            .filter(|line| !line.starts_with('#') && line.contains(char::is_alphanumeric))
            .count()
            < 2
    })
}

/// Many names, by their ids.
#[derive(Default)]
pub struct Listed(HashMap<String, Vec<Identity>>);

impl Listed {
    /// Reads lists, each of whose names must pass `check`.
    pub fn read(
        inputs: &Inputs,
        flag: &str,
        files: &[PathBuf],
        id_column: Option<&str>,
        check: impl Fn(&Identity) -> byname::Result<()>,
    ) -> Result<Self> {
        let mut listed = Self::default();
        let columns = ColumnArgs { id_column: id_column.map(Into::into), columns: Vec::new() };
        for file in files {
            let read = List::read(inputs, file, &columns, None).and_then(|list| {
                list.for_each(|row| {
                    check_no_wildcard(flag, &row.text)?;
                    let name = row.identity()?;
                    check(&name)?;
                    listed.add(name.spellings());
                    Ok(())
                })
            });
            match read {
                // Otherwise the last name could never be taken off a list.
                Err(failure) if inputs.is_reading_again && has_no_rows(file) => {
                    failure.about("the list allows nobody").warn();
                }
                notes => notes?.mention(),
            }
        }
        Ok(listed)
    }

    pub fn add(&mut self, names: impl IntoIterator<Item = Identity>) {
        for name in names {
            self.0.entry(name.id()).or_insert_with(|| Vec::with_capacity(1)).push(name);
        }
    }

    pub fn with_id_of(&self, name: &Identity) -> impl Iterator<Item = &Identity> {
        self.0.get(&name.id()).into_iter().flatten()
    }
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
