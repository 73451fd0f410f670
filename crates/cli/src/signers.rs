//! The flags that say whose signature is accepted.

use byname::Identity;

use crate::{
    accepted::{self, Groups},
    failure::{Failure, Result},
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

/// With no identity and no group, anyone is accepted.
#[derive(Default)]
pub struct Signers {
    pub identities: Vec<Identity>,
    groups: Groups,
}

impl SignerArgs {
    /// `None` if no flag was given.
    pub fn parse(&self) -> Result<Option<Signers>> {
        let signers = Signers {
            identities: accepted::identities("--from", &self.from)?,
            groups: Groups::parse("--from", &self.from_domain, &self.from_prefix)?,
        };
        Ok((self.anyone || !signers.is_anyone()).then_some(signers))
    }
}

impl Signers {
    fn is_anyone(&self) -> bool {
        self.identities.is_empty() && self.groups.describe().next().is_none()
    }

    pub fn accept(&self, signer: &Identity) -> bool {
        self.is_anyone()
            || self.identities.iter().any(|it| signer.matches(it))
            || self.groups.contain(signer)
    }

    pub fn check(&self, signer: &Identity) -> Result<()> {
        if self.accept(signer) {
            return Ok(());
        }
        let expected =
            self.identities.iter().map(Identity::to_string).chain(self.groups.describe());
        Err(Failure::new(format!(
            "the signer is {signer}, not {}",
            expected.collect::<Vec<_>>().join(" or ")
        )))
    }
}
