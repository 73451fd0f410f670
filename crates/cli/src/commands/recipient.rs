use crate::{
    authority::AuthorityArgs,
    failure::Result,
    input::Inputs,
    names::{self, EpochArgs},
    output,
};

/// Print the recipient string of an identity, for age, rage and sops
#[derive(clap::Args)]
#[command(
    mut_arg("epoch", |epoch| epoch.help("Fix the validity period [default: the plugin adds the current one at each encryption]")),
    after_help = r#"Example, with age-plugin-byname on the PATH:
  age -r "$(byname recipient -a authority.pub kim@example.org)" -o report.age report.pdf"#
)]
pub struct Recipient {
    #[command(flatten)]
    authority: AuthorityArgs,

    /// An address, a serial or any other name, or a JSON object with an "id"
    identity: String,

    #[command(flatten)]
    epoch: EpochArgs,

    /// Leave the identity and the authority out of files that are encrypted to this string
    #[arg(long)]
    hidden: bool,
}

impl Recipient {
    pub fn run(&self) -> Result<()> {
        let params = self.authority.load(&Inputs::default())?;
        let identity = self.epoch.apply(names::parse(&self.identity)?)?;
        let text = byname::Recipient::new(&params, &identity)?.hidden(self.hidden).serialize();
        output::print(text)
    }
}
