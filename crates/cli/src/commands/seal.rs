use std::path::PathBuf;

use byname::{Cipher, SealOptions};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::{
    authority::AuthorityArgs,
    failure::Result,
    input::STANDARD_STREAM,
    names::{self, EpochArgs, EpochResolver},
    output::{Content, OutputArgs},
    status::StatusArgs,
    trust::Trust,
    when,
};

/// Encrypt a short message to one name, in the compact format that devices use
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  printf 'interval=60' | byname seal -a authority.pub --to sensor-17 --aad config -o config.sealed")]
pub struct Seal {
    #[command(flatten)]
    authority: AuthorityArgs,

    /// The recipient's identity
    #[arg(short, long, value_name = "IDENTITY")]
    to: String,

    #[command(flatten)]
    epoch: EpochArgs,

    /// Associated data: text that is not sent, and that the recipient must also give to open --aad
    #[arg(long, value_name = "TEXT")]
    aad: Option<String>,

    #[command(flatten)]
    cipher: CipherArgs,

    /// Write text instead of binary
    #[arg(long)]
    armor: bool,

    #[command(flatten)]
    status: StatusArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// File with the message (at most 16 MiB), or - for standard input
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct CipherArgs {
    /// Cipher to use; the receiver detects it
    #[arg(long, value_name = "NAME", default_value = Cipher::default().name(), value_parser =
        PossibleValuesParser::new([Cipher::ChaCha20Poly1305, Cipher::ChamHmacSha256].map(Cipher::name))
            .try_map(|name| name.parse::<Cipher>()))]
    pub cipher: Cipher,
}

impl Seal {
    pub fn run(&self) -> Result<()> {
        names::check_recipient(&self.to)?;
        let destination = self.output.destination(Content::ciphertext(self.armor))?;
        let inputs = destination.inputs();
        let (trust, to) =
            (Trust::new(&inputs, self.authority.authority.as_slice())?, names::parse(&self.to)?);
        let params = self.status.follow(&inputs, &trust.for_recipient(&to)?)?;
        let to = EpochResolver::new(&self.epoch, when::now()?).resolve(&params, to)?;
        let mut input = inputs.open(&self.file)?;
        destination.check_not_emptied_by(&mut input)?;
        let output = destination.open()?;

        let plaintext = input.read_up_to(SealOptions::MAX_PLAINTEXT_LEN + 1)?;
        let options = SealOptions::new().aad(self.aad.as_deref().unwrap_or_default().as_bytes());
        let sealed = byname::seal(&params, &to, &plaintext, options.cipher(self.cipher.cipher))?;
        output
            .with(if self.armor { byname::armor_sealed(&sealed).into() } else { sealed })?
            .commit()
    }
}
