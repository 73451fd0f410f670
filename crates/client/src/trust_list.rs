//! The authorities that a user trusts, and the names that each speaks for.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use core::fmt;

use byname::{Fingerprint, Identity, PublicParams, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    Result, ServerUrl,
    error::{ensure, error},
    protocol::Time,
};

/// A user's list of authorities. Only the user says which domains an authority speaks for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrustList {
    authorities: Vec<TrustedAuthority>,
}

/// One authority of a [`TrustList`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TrustedAuthority {
    fingerprint: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    server: Option<String>,
    scopes: Vec<Term>,
    public_file: String,
}

/// The names that an authority speaks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The addresses of this domain, as [`Identity::domain`] gives it. Subdomains are not included.
    Domain(String),
    /// Every name that is in no authority's domain.
    Default,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Term {
    names: Scope,
    /// When another authority took over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    until: Option<Time>,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Domain(domain) => domain,
            Self::Default => "default",
        })
    }
}

impl TrustedAuthority {
    /// The fingerprint, in hexadecimal.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Loads the public parameters.
    pub fn params(&self) -> Result<PublicParams> {
        let (params, listed) = (PublicParams::parse(&self.public_file)?, &self.fingerprint);
        let is_same = params.fingerprint().to_string() == *listed;
        ensure!(is_same, TrustList, "the trust list has another authority's file for {listed}");
        Ok(params)
    }

    /// The authority's key server.
    pub fn server(&self) -> Result<Option<ServerUrl>> {
        self.server.as_deref().map(ServerUrl::from_normalized).transpose()
    }

    /// What the authority speaks for, each with the cut-off if another authority has taken over.
    pub fn scopes(&self) -> impl Iterator<Item = (&Scope, Option<Timestamp>)> {
        self.scopes.iter().map(|term| (&term.names, term.until.map(|time| time.0)))
    }

    /// Whether other authorities have taken over all that this one spoke for.
    pub fn is_replaced(&self) -> bool {
        !self.scopes.is_empty() && self.scopes.iter().all(|term| term.until.is_some())
    }

    fn term(&self, scope: &Scope) -> Option<&Term> {
        self.scopes.iter().find(|term| term.names == *scope)
    }
}

impl TrustList {
    /// Reads a list's JSON, in whatever text encoding it was saved.
    pub fn parse(file: &[u8]) -> Result<Self> {
        let list: Self = serde_json::from_str(&byname::text::decode(file)?)
            .map_err(|cause| error!(TrustList, "the trust list is malformed: {cause}"))?;
        // A second entry would escape a cut-off, or outlive the removal of a leaked authority.
        for (place, listed) in list.authorities.iter().enumerate() {
            let TrustedAuthority { fingerprint, scopes, .. } = listed;
            let is_new = list.authorities[..place].iter().all(|it| it.fingerprint != *fingerprint);
            ensure!(is_new, TrustList, "the trust list has the authority {fingerprint} twice");
            for (place, Term { names, .. }) in scopes.iter().enumerate() {
                let is_new = scopes[..place].iter().all(|it| it.names != *names);
                ensure!(is_new, TrustList, "the trust list has {names} twice for {fingerprint}");
            }
        }
        let mut held = Vec::new();
        for (scope, until) in list.authorities.iter().flat_map(TrustedAuthority::scopes) {
            if let Scope::Domain(domain) = scope {
                let address = Identity::from_id(&["a@", domain].concat()).ok();
                let is_canonical =
                    address.and_then(|it| it.spellings()[0].domain()).as_ref() == Some(domain);
                ensure!(
                    is_canonical,
                    TrustList,
                    "the trust list has \"{domain}\", which is not a domain in lower case and in its ASCII form"
                );
            }
            let is_twice = until.is_none() && held.contains(&scope);
            ensure!(!is_twice, TrustList, "the trust list has two authorities for {scope}");
            held.extend(until.is_none().then_some(scope));
        }
        Ok(list)
    }

    /// The list's JSON.
    #[expect(clippy::missing_panics_doc, reason = "it cannot panic")]
    pub fn serialize(&self) -> String {
        serde_json::to_string_pretty(self).expect("a list holds only strings") + "\n"
    }

    /// All authorities, the one that was added last first.
    pub fn authorities(&self) -> &[TrustedAuthority] {
        &self.authorities
    }

    /// The authority with this fingerprint.
    pub fn find(&self, fingerprint: &Fingerprint) -> Option<&TrustedAuthority> {
        let fingerprint = fingerprint.to_string();
        self.authorities.iter().find(|it| it.fingerprint == fingerprint)
    }

    /// The server of an authority that the user trusts. The list knows better than `params` where that is now.
    pub fn server_of(&self, params: &PublicParams) -> Result<Option<ServerUrl>> {
        let listed = self.find(params.fingerprint()).and_then(|it| it.server.as_deref());
        listed.or(params.server()).map(ServerUrl::from_normalized).transpose()
    }

    /// The authority that now speaks for these names.
    pub fn holder(&self, scope: &Scope) -> Option<&TrustedAuthority> {
        self.authorities.iter().find(|it| it.term(scope).is_some_and(|term| term.until.is_none()))
    }

    /// The domain of `identity` if the list has ever had an authority for it, and otherwise the default.
    pub fn scope_of(&self, identity: &Identity) -> Scope {
        let is_listed = |scope: &Scope| self.authorities.iter().any(|it| it.term(scope).is_some());
        identity.spellings()[0]
            .domain()
            .map(Scope::Domain)
            .filter(is_listed)
            .unwrap_or(Scope::Default)
    }

    /// Adds an authority, or adds to its scopes. An authority that held one of the `scopes` stays in the
    /// list, for the signatures that were stamped before `cut_off`.
    pub fn add(
        &mut self,
        params: &PublicParams,
        server: Option<&ServerUrl>,
        scopes: &[Scope],
        cut_off: Timestamp,
    ) {
        let fingerprint = params.fingerprint().to_string();
        let known = self.remove(&fingerprint);
        let (old_server, mut terms) = known.map(|it| (it.server, it.scopes)).unwrap_or_default();
        // The default spoke for each domain that was not listed, and its successor may now list one.
        let is_listed = |scope: &&Scope| self.authorities.iter().any(|it| it.term(scope).is_some());
        let unlisted: Vec<_> = scopes
            .iter()
            .filter(|it| !is_listed(it) && terms.iter().all(|term| term.names != **it))
            .collect();
        for earlier in self.authorities.iter_mut().filter(|_| scopes.contains(&Scope::Default)) {
            let Some(until) = earlier.term(&Scope::Default).map(|term| term.until) else {
                continue;
            };
            earlier
                .scopes
                .extend(unlisted.iter().map(|&names| Term { names: names.clone(), until }));
        }
        for scope in scopes {
            let others = self.authorities.iter_mut().flat_map(|it| &mut it.scopes);
            for term in others.filter(|term| term.names == *scope) {
                term.until.get_or_insert(Time(cut_off));
            }
            terms.retain(|term| term.names != *scope);
            terms.push(Term { names: scope.clone(), until: None });
        }
        let server = server.map(ToString::to_string).or(old_server);
        let added = TrustedAuthority {
            fingerprint,
            server,
            scopes: terms,
            public_file: params.serialize(),
        };
        self.authorities.insert(0, added);
    }

    /// Adds an authority that was replaced, only for the signatures that were stamped before `cut_off`.
    pub fn add_earlier(
        &mut self,
        params: &PublicParams,
        server: Option<&ServerUrl>,
        scopes: &[Scope],
        cut_off: Timestamp,
    ) {
        self.add(params, server, &[], cut_off);
        let terms = &mut self.authorities[0].scopes;
        for scope in scopes {
            match terms.iter_mut().find(|term| term.names == *scope) {
                Some(term) => _ = term.until.get_or_insert(Time(cut_off)),
                None => terms.push(Term { names: scope.clone(), until: Some(Time(cut_off)) }),
            }
        }
    }

    /// Removes the authority with this fingerprint, and returns it.
    pub fn remove(&mut self, fingerprint: &str) -> Option<TrustedAuthority> {
        let place = self.authorities.iter().position(|it| it.fingerprint == fingerprint)?;
        Some(self.authorities.remove(place))
    }

    /// Checks that the list gives the domain of `recipient` to no authority but this one.
    pub fn check_recipient(&self, authority: &Fingerprint, recipient: &Identity) -> Result<()> {
        let scope = self.scope_of(recipient);
        match self.holder(&scope).filter(|_| scope != Scope::Default) {
            Some(holder) if holder.fingerprint != authority.to_string() => Err(error!(
                WrongAuthority,
                "the trust list has the authority {} for {scope}, but {authority} was given for {recipient}",
                holder.fingerprint
            )),
            _ => Ok(()),
        }
    }

    /// Checks that this authority spoke for `signer` at `time`: that of the signature's stamp, or else
    /// now. An authority that the user `has_chosen` for the occasion speaks for all names that are in no
    /// listed domain.
    pub fn check_signer(
        &self,
        authority: &Fingerprint,
        has_chosen: bool,
        signer: &Identity,
        time: Timestamp,
    ) -> Result<()> {
        let scope = self.scope_of(signer);
        match self.find(authority).and_then(|it| it.term(&scope)) {
            Some(Term { until: Some(Time(until)), .. }) if *until <= time => Err(error!(
                CutOff,
                "the authority {authority} was replaced at {until}, and no stamp shows that the signature is older"
            )),
            Some(_) => Ok(()),
            None if has_chosen && scope == Scope::Default => Ok(()),
            None => Err(error!(
                WrongAuthority,
                "the signature is under the authority {authority}, which the trust list does not have for {signer}"
            )),
        }
    }
}
