//! Which authority a command uses for a name, and where that authority's server is.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Mutex, Once, OnceLock, PoisonError},
};

use byname::{Fingerprint, Identity, PublicParams};
use byname_client::{Scope, ServerUrl, TrustList, TrustedAuthority, http::Http};

use crate::{
    authority::{self, warn_if_weak},
    client::Terminal,
    failure::{Failure, Result},
    input::Inputs,
    runtime, state, terminal,
};

/// An authority that the user trusts.
#[derive(Clone)]
pub struct Known {
    pub params: PublicParams,
    pub server: Option<ServerUrl>,
    /// The file that the user named, beside which a status may lie.
    pub file: Option<PathBuf>,
}

impl Known {
    pub fn new(list: &TrustList, params: PublicParams, file: Option<&Path>) -> Result<Self> {
        let server = list.server_of(&params)?;
        Ok(Self { params, server, file: file.map(Into::into) })
    }
}

pub struct Trust {
    pub list: TrustList,
    /// Those of `-a`.
    pub chosen: Vec<Known>,
    /// That of the environment variable, which is read only if it is needed.
    preset: OnceLock<Option<Result<Known>>>,
    /// The list's authorities that are loaded, by fingerprint.
    loaded: Mutex<HashMap<String, Known>>,
}

impl Trust {
    pub fn new(inputs: &Inputs, files: &[PathBuf]) -> Result<Self> {
        let list = state::trust_list()?;
        let load = |file: &PathBuf| Known::new(&list, authority::load(inputs, file)?, Some(file));
        let chosen = files
            .iter()
            .filter(|it| !it.as_os_str().is_empty())
            .map(load)
            .collect::<Result<Vec<_>>>()?;
        let preset = if chosen.len() < files.len() { None.into() } else { OnceLock::new() };
        Ok(Self { list, chosen, preset, loaded: Mutex::default() })
    }

    /// For a program that age or git runs in a folder of their choice. There a relative path in the variable
    /// could lead to anyone's file, so it is ignored.
    pub fn in_foreign_folder() -> Result<Self> {
        let none = authority::is_variable_relative().then(PathBuf::new);
        Self::new(&Inputs::default(), none.as_slice())
    }

    /// For `--server`: it is the server of `-a`, or else its own authority takes the place of `-a`.
    pub fn choose_server(&mut self, server: ServerUrl, offline: bool) -> Result<()> {
        if self.chosen.is_empty() {
            self.chosen.extend(self.of_server(&server)?.into_iter().next());
        }
        if self.chosen.is_empty() {
            let (driver, host) = (Http::default(), Terminal::default());
            let pinned = async {
                Ok(byname_client::pinned_authority(&driver, &host, &server, offline).await?)
            };
            let params = runtime::block_on(pinned)?;
            self.chosen.push(Known { params, server: None, file: None });
        }
        self.chosen[0].server = Some(server);
        Ok(())
    }

    /// The authority of the reader's own keys stands in for the variable, if the user has named no other.
    pub fn fall_back_on(&mut self, own: Known) -> Result<()> {
        if self.list.authorities().is_empty() && self.chosen.is_empty() && self.preset()?.is_none()
        {
            self.preset = Some(Ok(own)).into();
        }
        Ok(())
    }

    pub fn preset(&self) -> Result<Option<Known>> {
        let load = |file: PathBuf| {
            let params = Inputs::default().parse(&file, |file| PublicParams::parse(file))?;
            Known::new(&self.list, params, Some(&file))
        };
        self.preset.get_or_init(|| authority::from_environment().map(load)).clone().transpose()
    }

    pub fn load(&self, listed: &TrustedAuthority) -> Result<Known> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if !loaded.contains_key(listed.fingerprint()) {
            loaded.insert(
                listed.fingerprint().into(),
                Known::new(&self.list, listed.params()?, None)?,
            );
        }
        Ok(loaded[listed.fingerprint()].clone())
    }

    /// The authority with this fingerprint, if the user has named or listed it.
    pub fn find(&self, fingerprint: &Fingerprint) -> Result<Option<Known>> {
        let is_meant = |known: &Known| known.params.fingerprint() == fingerprint;
        // A command that has another authority at hand does not depend on the variable.
        let named = self.chosen.iter().find(|it| is_meant(it)).cloned();
        match named.or_else(|| self.preset().ok()?.filter(is_meant)) {
            Some(named) => Ok(Some(named)),
            None => self.list.find(fingerprint).map(|listed| self.load(listed)).transpose(),
        }
    }

    /// The authority of the user's own key, which may name its server.
    pub fn of_key(&self, params: &PublicParams) -> Result<Known> {
        let own = Known::new(&self.list, params.clone(), None)?;
        let found = self.find(params.fingerprint())?;
        Ok(found.map_or_else(
            || own.clone(),
            |it| Known { server: it.server.or(own.server.clone()), ..it },
        ))
    }

    /// The authority for a name, or for no name in particular. `None` means that the user has given none.
    pub fn for_name(&self, name: Option<&Identity>) -> Result<Option<Known>> {
        if let Some(chosen) = self.chosen.first() {
            name.map(|name| self.list.check_recipient(chosen.params.fingerprint(), name))
                .transpose()?;
            return Ok(Some(chosen.clone()));
        }
        let scope = name.map_or(Scope::Default, |name| self.list.scope_of(name));
        if scope == Scope::Default
            && let Some(preset) = self.preset()?
        {
            return Ok(Some(preset));
        }
        match (self.list.holder(&scope), &scope) {
            (None, Scope::Domain(domain)) => Err(Failure::new(format!(
                "the trust list has only earlier authorities for {domain}"
            ))
            .hint(format_args!("add the current one with `byname trust add --domain {domain}`"))),
            (holder, _) => holder.map(|listed| self.load(listed)).transpose(),
        }
    }

    pub fn for_recipient(&self, name: &Identity) -> Result<Known> {
        static NOTICE: Once = Once::new();
        let known = self.for_name(Some(name))?.ok_or_else(|| self.none_for(name))?;
        warn_if_weak(&known.params);
        let scopes = self
            .list
            .find(known.params.fingerprint())
            .into_iter()
            .flat_map(TrustedAuthority::scopes);
        let domains: Vec<_> =
            scopes.filter(|(it, _)| **it != Scope::Default).map(|(it, _)| it.to_string()).collect();
        let is_outsider = name.domain().is_some() && self.list.scope_of(name) == Scope::Default;
        if is_outsider && self.chosen.is_empty() && !domains.is_empty() {
            NOTICE.call_once(|| {
                terminal::tell(format_args!(
                    "{} is in no listed domain; such addresses go to the default authority, that of {}",
                    name.id(),
                    domains.join(", ")
                ));
            });
        }
        Ok(known)
    }

    fn none_for(&self, name: &Identity) -> Failure {
        if self.list.authorities().is_empty() {
            return authority::none_given()
                .hint("to name it once for all commands, use `byname trust add`");
        }
        Failure::usage(format!("the trust list has no authority for {}, and no default", name.id()))
            .hint("add one with `byname trust add --domain` or `--default`, or give it with -a")
    }

    /// The listed authorities of a server, the current one first.
    pub fn of_server(&self, server: &ServerUrl) -> Result<Vec<Known>> {
        let is_there = |it: &&TrustedAuthority| it.server().ok().flatten().as_ref() == Some(server);
        let mut listed: Vec<_> = self.list.authorities().iter().filter(is_there).collect();
        listed.sort_by_key(|it| it.is_replaced());
        listed.into_iter().map(|it| self.load(it)).collect()
    }

    /// The user's own server: that of the authority for `name`. If there is no name, the only server in
    /// the list serves too.
    pub fn home_server(&self, name: Option<&Identity>) -> Result<Option<ServerUrl>> {
        if let Some(known) = self.for_name(name)? {
            return Ok(known.server);
        }
        if name.is_some() {
            return Ok(None);
        }
        let servers = self.list.authorities().iter().filter_map(|it| it.server().transpose());
        let mut servers = servers.collect::<byname_client::Result<Vec<_>>>()?;
        servers.dedup();
        Ok(servers.pop().filter(|_| servers.is_empty()))
    }
}
