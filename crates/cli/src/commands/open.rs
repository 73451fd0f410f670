use std::path::PathBuf;

use byname::SealedHeader;
use zeroize::Zeroizing;

use crate::{
    failure::{About, Result},
    input::{STANDARD_STREAM, mention_text_around},
    keys::{self, KeyArgs},
    output::{Content, OutputArgs},
};

/// Room for the largest sealed message, armored and then saved as UTF-16.
pub const MAX_FILE_LEN: usize = 48 << 20;

/// Decrypt a sealed message, from `byname seal` or from a device
#[derive(clap::Args)]
#[command(
    mut_arg("keys", keys::require),
    after_help = "\
Example:
  byname open -k sensor-17.key --aad config config.sealed"
)]
pub struct Open {
    #[command(flatten)]
    keys: KeyArgs,

    /// Associated data: the same text that the sender gave to seal --aad
    #[arg(long, value_name = "TEXT")]
    aad: Option<String>,

    #[command(flatten)]
    output: OutputArgs,

    /// Sealed message, binary or text, or - for standard input
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

impl Open {
    pub fn run(&self) -> Result<()> {
        let destination = self.output.destination(Content::Plaintext)?;
        let inputs = destination.inputs();
        let mut input = inputs.open(&self.file)?;
        let file = input.read_all(MAX_FILE_LEN, "a sealed message file")?;
        let sealed = byname::dearmor_sealed(&file).about(&input.name)?;
        byname::text::surrounds_armor(&file).then(|| mention_text_around(&input.name));
        let header = SealedHeader::parse(&sealed).about(&input.name)?;

        let aad = self.aad.as_deref().unwrap_or_default().as_bytes();
        let attempt =
            |keys: &_, _| byname::open(keys, &sealed, aad).map(Zeroizing::new).about(&input.name);
        let plaintext = self.keys.try_each(&inputs, |key| header.could_be_for(key), attempt)?;
        destination.write(&plaintext)
    }
}
