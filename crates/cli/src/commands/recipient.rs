use crate::{
    authority::AuthorityArgs,
    failure::Result,
    input::Inputs,
    names::{self, EpochArgs},
    output,
    status::StatusArgs,
    terminal,
    trust::Trust,
    when,
};

/// Print an identity's recipient string (age1...), for use with age, rage and sops
#[derive(clap::Args)]
#[command(
    mut_arg("epoch", |epoch| epoch.help("Always encrypt to this year, month or day: 2027, 2027-01 \
        or 2027-01-31 [default: the current one at each encryption, if the authority was \
        set up with --period]")),
    after_help = r#"Example, with age-plugin-byname on the PATH:
  age -r "$(byname recipient -a authority.pub kim@example.org)" -o report.age report.pdf"#
)]
pub struct Recipient {
    #[command(flatten)]
    authority: AuthorityArgs,

    /// Email address, serial number or other name, or a JSON object with an "id"
    identity: String,

    #[command(flatten)]
    epoch: EpochArgs,

    /// Do not name the identity or the authority in files encrypted to this recipient
    #[arg(long)]
    hidden: bool,

    /// Let age 1.1 use this post-quantum recipient, although it would also accept a classical recipient
    /// beside it, which undoes the protection
    #[arg(long)]
    allow_mixing: bool,

    #[command(flatten)]
    status: StatusArgs,
}

impl Recipient {
    pub fn run(&self) -> Result<()> {
        let inputs = Inputs::default();
        let trust = Trust::new(&inputs, self.authority.authority.as_slice())?;
        let identity = self.epoch.apply(names::parse(&self.identity)?)?;
        let known = trust.for_recipient(&identity)?;
        known.params.check_obtainable(&identity, when::now()?)?;
        let recipient = byname::Recipient::new(&self.status.follow(&inputs, &known)?, &identity)?;
        if known.server.is_some() && trust.list.find(known.params.fingerprint()).is_none() {
            terminal::note(
                "age sees later revocations only if the authority is in the trust list: use `byname trust add`",
            );
        }
        output::print(recipient.hidden(self.hidden).allow_mixing(self.allow_mixing).serialize())
    }
}
