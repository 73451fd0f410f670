mod batch;
mod encryption;
mod recipients;

use std::path::PathBuf;

use batch::Batch;
use byname::{EncryptOptions, Recipient, Timestamp, list::Row};
use encryption::{Encryption, Sender};
use recipients::RecipientList;

use crate::{
    archive::Archive,
    authority::AuthorityArgs,
    client::server_url,
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM},
    list::{ColumnArgs, List},
    names::{self, EpochArgs},
    output::{Content, Destination, OutputArgs},
    passphrase::PassphraseArgs,
    signing::{self, Stamper},
    status::StatusArgs,
    terminal,
    trust::Trust,
    when::{self, When},
};

/// Encrypt files or a folder to one or more names, and sign them too with --sign
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname encrypt -a authority.pub --to kim@example.org -o report.age report.pdf
  byname encrypt --server https://keys.example.org --to kim@example.org -o report.age report.pdf
  byname encrypt -a authority.pub --to-file team.csv --sign lee.key -o photos.zip.age photos
  byname encrypt -a authority.pub --batch payroll.csv --file-column payslip -o outbox
  byname encrypt -a authority.pub --to kim@example.org --after 2027-03-01 --armor note.txt

Whoever issues the keys enforces --after, --until and --once.")]
#[command(mut_arg("force", |it| it.help(
    "Let -o overwrite a key, an authority or a write-protected file; any file, for a zip or when standard input is \
     empty; and with --batch, earlier encrypted files"
)))]
#[command(mut_arg("passphrase_file", |it| it.requires("sign")))]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Encrypt {
    #[command(flatten)]
    authority: AuthorityArgs,

    /// URL of the key server, in place of -a. Its authority is trusted on first use, and pinned
    #[arg(long, value_name = "URL")]
    server: Option<String>,

    /// Recipient: a name such as kim@example.org, or a recipient string (age1...); may be repeated
    #[arg(short, long, value_name = "IDENTITY", required_unless_present_any = ["to_file", "batch"])]
    to: Vec<String>,

    /// File with one recipient on each line, a mail's To line, or CSV with a header row; may be repeated
    #[arg(long, value_name = "LIST")]
    to_file: Vec<PathBuf>,

    /// CSV file with a header row: encrypt each row's file to that row's name, into the folder of -o
    #[arg(long, value_name = "LIST", requires_all = ["file_column", "output"], conflicts_with_all = ["to", "to_file", "files"])]
    batch: Option<PathBuf>,

    /// With --batch: the column that names each row's file
    #[arg(long, value_name = "NAME", requires = "batch", conflicts_with_all = ["to", "to_file"])]
    file_column: Option<String>,

    /// Recipient, such as an age key, to whom --after, --until and --once do not apply; may be repeated
    #[arg(long, value_name = "RECIPIENT")]
    backup: Vec<String>,

    #[command(flatten)]
    columns: ColumnArgs,

    #[command(flatten)]
    epoch: EpochArgs,

    /// The key server issues the file's keys only from this time: 2027-03-01,
    /// 2027-03-01T09:00+01:00, or a time from now such as 1d12h
    #[arg(long, value_name = "TIME")]
    after: Option<When>,

    /// The key server issues the file's keys only until this time; same format as --after
    #[arg(long, value_name = "TIME")]
    until: Option<When>,

    /// The key server issues each recipient's key for this file only once
    #[arg(long)]
    once: bool,

    /// Do not name the recipients or the authority in the encrypted file
    #[arg(long)]
    hide_recipients: bool,

    /// Put a folder into the zip even if it holds secret keys
    #[arg(long)]
    include_keys: bool,

    /// Write text instead of binary
    #[arg(long)]
    armor: bool,

    /// Your key file, or a folder of key files: the file then proves who sent it, and to whom. It gets time
    /// stamps if the key's authority has a known server
    #[arg(long, value_name = "KEY|DIR")]
    sign: Option<PathBuf>,

    /// Identity to sign as, if --sign gives several keys
    #[arg(long = "as", value_name = "IDENTITY", requires = "sign")]
    signer: Option<String>,

    /// Fail if the signed file cannot be stamped
    #[arg(long, requires = "sign", conflicts_with = "offline")]
    stamp: bool,

    #[command(flatten)]
    passphrase: PassphraseArgs,

    #[command(flatten)]
    status: StatusArgs,

    #[command(flatten)]
    output: OutputArgs,

    /// File to encrypt, or - for standard input. A folder, or several files, go into one zip
    #[arg(value_name = "FILE|DIR", default_value = STANDARD_STREAM)]
    files: Vec<PathBuf>,
}

impl Encrypt {
    pub fn run(&self) -> Result<()> {
        let has_columns = self.columns.id_column.is_some() || !self.columns.columns.is_empty();
        if self.to_file.is_empty() && self.batch.is_none() && has_columns {
            return Err(Failure::usage("--id-column and --columns need --to-file or --batch"));
        }
        self.to.iter().chain(&self.backup).try_for_each(|text| names::check_recipient(text))?;
        let content = Content::ciphertext(self.armor);
        let destination =
            self.batch.is_none().then(|| self.output.destination(content)).transpose()?;
        let (inputs, now) =
            (destination.as_ref().map(Destination::inputs).unwrap_or_default(), when::now()?);
        let mut trust = Trust::new(&inputs, self.authority.authority.as_slice())?;
        if let Some(url) = &self.server {
            trust.choose_server(server_url(url, "--server")?, self.status.offline)?;
        }
        let statuses = self.status.load(&inputs)?;
        let mut list = RecipientList::new(self, &trust, &statuses, now)?;

        let Some(destination) = destination else {
            let batch = Batch::check(self, &inputs, list)?;
            return batch.run(&self.encryption(&inputs, &trust, now)?);
        };
        let recipients = self.recipients(&inputs, &mut list)?;
        list.finish()?;
        let encryption = self.encryption(&inputs, &trust, now)?;
        let signature = match &self.files[..] {
            [file] if file == STANDARD_STREAM || !file.is_dir() => {
                let mut input = inputs.open_data(file)?;
                destination.check_not_emptied_by(&mut input)?;
                encryption.write(&recipients, &input.name.clone(), input, destination.open()?)?
            }
            paths => {
                let archive = Archive::list(&inputs, paths, self.include_keys)?;
                destination.check_replaces_no_document()?;
                let (output, count) = (destination.open()?, archive.file_count());
                let signature =
                    archive.stream(|zip| encryption.write(&recipients, "the zip", zip, output))?;
                terminal::note(format_args!(
                    "files in the zip: {count}; decrypt it to a name that ends in .zip"
                ));
                signature
            }
        };
        if let Some(signature) = signature {
            let stamp = encryption
                .has_stamper()
                .then(|| format!(", {}", signing::describe_stamp(&signature)));
            terminal::note(format_args!(
                "signed as {}{}",
                signature.claimed_signer(),
                stamp.unwrap_or_default()
            ));
        }
        Ok(())
    }

    fn recipients(&self, inputs: &Inputs, list: &mut RecipientList<'_>) -> Result<Vec<Recipient>> {
        for (number, text) in (1..).zip(&self.to) {
            let added = list.add(&Row::new(text));
            if self.to.len() > 1 {
                added.about(format_args!("--to number {number}"))
            } else {
                added
            }?;
        }
        for path in &self.to_file {
            List::read(inputs, path, &self.columns, None)?
                .for_each(|row| list.add(&row))?
                .mention();
        }
        list.take()
    }

    fn encryption(&self, inputs: &Inputs, trust: &Trust, now: Timestamp) -> Result<Encryption> {
        let options = EncryptOptions::new().armor(self.armor);
        if self.sign.is_none() {
            return Ok(Encryption { options, sender: None });
        }
        let key = signing::key(
            inputs,
            self.sign.as_slice(),
            &self.passphrase,
            self.signer.as_deref(),
            now,
        )?;
        let server = trust.of_key(key.public_params())?.server.filter(|_| !self.status.offline);
        if self.stamp && server.is_none() {
            return Err(signing::no_stamping_server());
        }
        let consequence =
            "without stamps, a file proves its sender only as long as the key is valid";
        let consequence = (!self.stamp).then(|| consequence.into());
        let stamper =
            server.map(|it| Stamper::new(key.public_params(), it, consequence)).transpose()?;
        Ok(Encryption { options, sender: Some(Sender { key, stamper }) })
    }
}
