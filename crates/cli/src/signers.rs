//! The flags that say whose signature is accepted.

use byname::Identity;

use crate::{
    failure::{About, Failure, Result},
    names,
};

#[derive(clap::Args)]
pub struct SignerArgs {
    /// Accept this signer, who may have further attributes; may be repeated. A compact signature needs
    /// the signer's whole identity here
    #[arg(long, value_name = "IDENTITY")]
    from: Vec<String>,

    /// Accept any email address of this domain, but not of its subdomains; may be repeated
    #[arg(long, value_name = "DOMAIN")]
    from_domain: Vec<String>,

    /// Accept any id that starts with this text and is not an email address; may be repeated
    #[arg(long, value_name = "PREFIX")]
    from_prefix: Vec<String>,

    /// Accept every identity of the authority
    #[arg(long, conflicts_with_all = ["from", "from_domain", "from_prefix"])]
    anyone: bool,
}

/// With all three lists empty, anyone is accepted.
#[derive(Default)]
pub struct Signers {
    pub identities: Vec<Identity>,
    domains: Vec<String>,
    prefixes: Vec<String>,
}

impl SignerArgs {
    /// `None` if no flag was given.
    pub fn parse(&self) -> Result<Option<Signers>> {
        let identities = self.from.iter().map(|text| names::parse(text).about("--from"));
        let domains = self.from_domain.iter().map(|text| domain(text).about("--from-domain"));
        let prefixes = self.from_prefix.iter().map(|text| prefix(text).about("--from-prefix"));
        let signers = Signers {
            identities: identities.collect::<Result<_>>()?,
            domains: domains.collect::<Result<_>>()?,
            prefixes: prefixes.collect::<Result<_>>()?,
        };
        Ok((self.anyone || !signers.is_anyone()).then_some(signers))
    }
}

impl Signers {
    fn is_anyone(&self) -> bool {
        self.identities.is_empty() && self.domains.is_empty() && self.prefixes.is_empty()
    }

    pub fn check(&self, signer: &Identity) -> Result<()> {
        // A prefix such as `kim` must not admit kim@ in every domain.
        let is_in_group = match signer.domain() {
            Some(domain) => self.domains.contains(&domain),
            None => self.prefixes.iter().any(|prefix| signer.id().starts_with(prefix)),
        };
        if self.is_anyone() || is_in_group || self.identities.iter().any(|it| signer.matches(it)) {
            return Ok(());
        }
        let expected = (self.identities.iter().map(Identity::to_string))
            .chain(self.domains.iter().map(|domain| format!("an address of {domain}")))
            .chain(self.prefixes.iter().map(|prefix| format!("an id that starts with {prefix}")));
        Err(Failure::new(format!(
            "the signer is {signer}, not {}",
            expected.collect::<Vec<_>>().join(" or ")
        )))
    }
}

pub fn domain(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let address = Identity::from_id(&format!("a@{}", typed.strip_prefix('@').unwrap_or(typed)));
    let domain = address.ok().and_then(|it| it.domain()).filter(|it| !it.contains(['*', '/']));
    domain.ok_or_else(|| Failure::usage("give one domain, such as example.org"))
}

fn prefix(typed: &str) -> Result<String> {
    match typed {
        "" => {
            Err(Failure::usage("the prefix is empty")
                .hint("to accept every identity, use --anyone"))
        }
        _ if typed.ends_with('*') => Err(Failure::usage("write the prefix without *")),
        _ => Ok(typed.into()),
    }
}
