use std::{io::Read, path::PathBuf};

use byname::{
    Authority, Identity, Keyring, ObjectKind, Passphrase, PublicParams, Recipient, SealedHeader,
    Signature,
    ceremony::{Ceremony, Message},
    embedded::Bundle,
    file::{FileReader, RecipientInfo},
    split::{Quorum, Share},
    status::Status,
};

use super::open::MAX_FILE_LEN;
use crate::{
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM},
    output,
    passphrase::PassphraseArgs,
    report::Report,
};

/// Describe any Byname file, without showing secrets
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname inspect report.age
  byname inspect --json authority.pub

For encrypted files, signatures, statuses and sealed messages, the details shown are not verified.")]
pub struct Inspect {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    passphrase: PassphraseArgs,

    /// File to describe, or - for standard input
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

impl Inspect {
    pub fn run(&self) -> Result<()> {
        let inputs = Inputs::default();
        let mut input = inputs.open(&self.file)?;
        let (name, start) = (input.name.clone(), input.read_up_to(ObjectKind::DETECT_LEN)?);

        let is_protected = Passphrase::protects(&start);
        let report = if is_protected && self.passphrase.passphrase_file.is_none() {
            of_type("passphrase-protected")
        } else if ObjectKind::find(&start) == Some(ObjectKind::EncryptedFile) && !is_protected {
            encrypted_file(start.chain(input))
                .map_err(|error| Failure::streaming(error, &name, ""))?
        } else {
            let rest =
                input.read_all(MAX_FILE_LEN, "a Byname file other than an encrypted file")?;
            let file =
                self.passphrase.unprotect(&inputs, &name, [&start[..], &rest].concat().into())?;
            describe(&file).about(name)?
        };
        output::print(if self.json { report.to_json() } else { report.lines().join("\n") })
    }
}

fn describe(file: &[u8]) -> Result<Report> {
    Ok(match ObjectKind::find(file) {
        Some(ObjectKind::PublicParams) => {
            let params = PublicParams::parse(file)?;
            quorum(authority(of_type("authority-public"), &params), &params)?
        }
        Some(ObjectKind::Share) => {
            let share = Share::parse(file)?;
            let report = of_type("authority-share").json("share", share.number());
            quorum(authority(report, share.public_params()), share.public_params())?
        }
        Some(ObjectKind::Authority) => {
            authority(of_type("authority-secret"), Authority::parse(file)?.public_params())
        }
        Some(ObjectKind::Key) => key_file(&Keyring::parse(file)?),
        Some(ObjectKind::Recipient) => recipient(&Recipient::parse(file)?),
        Some(ObjectKind::Signature) => signature(&Signature::parse(file)?),
        Some(ObjectKind::SealedMessage) => {
            sealed_message(&SealedHeader::parse(&byname::dearmor_sealed(file)?)?)
        }
        Some(ObjectKind::EncryptedFile) => encrypted_file(file)?,
        Some(ObjectKind::Status) => status(&Status::from_bytes(file)?),
        Some(ObjectKind::Bundle) => bundle(&Bundle::load(file)?)?,
        Some(ObjectKind::CeremonyMessage) => {
            let message = Message::parse(file)?;
            of_type("ceremony-message")
                .text("step", message.step())
                .text("claimed_sender", message.sender())
        }
        Some(ObjectKind::CeremonyState) => {
            let ceremony = Ceremony::parse(file)?;
            of_type("ceremony-state")
                .text("holder", ceremony.hello().sender())
                .text("terms", ceremony.terms())
        }
        _ => {
            return Err(Failure::new("not a Byname file")
                .hint("inspect cannot recognise compact signatures, packets or wrapped keys"));
        }
    })
}

fn of_type(name: &str) -> Report {
    Report::default().text("type", name)
}

fn authority(report: Report, params: &PublicParams) -> Report {
    report
        .text("authority", params.fingerprint())
        .text("encryption", params.encryption_scheme().name)
        .text("signature", params.signature_scheme().name)
        .text_if("period", params.period())
        .text_if("server", params.server())
}

pub fn status(status: &Status) -> Report {
    let head = status.head();
    of_type("status")
        .text("authority", status.authority())
        .text("issued_at", head.issued_at)
        .text("expires_at", head.expires_at)
        .json("retired", head.is_retired)
        .json("entries", status.entry_count())
}

fn quorum(report: Report, params: &PublicParams) -> Result<Report> {
    Ok(Quorum::of(params)?.into_iter().fold(report, |report, quorum| {
        report.json("shares", quorum.shares).json("threshold", quorum.threshold)
    }))
}

fn identity(report: Report, identity: &Identity) -> Report {
    report.json("identity", identity).text_if("unlocks_at", identity.after())
}

fn key_file(keyring: &Keyring) -> Report {
    let identity_keys = keyring.identity_keys().iter().map(|key| {
        let report =
            identity(of_type("identity"), key.identity()).text("use", key.key_use().name());
        authority(report, key.public_params())
    });
    let x25519_keys = (0..keyring.x25519_key_count()).map(|_| of_type("x25519"));
    let post_quantum_keys =
        (0..keyring.mlkem768x25519_key_count()).map(|_| of_type("mlkem768x25519"));
    of_type("key-file").list("keys", identity_keys.chain(x25519_keys).chain(post_quantum_keys))
}

fn bundle(bundle: &Bundle<'_>) -> Result<Report> {
    let params = PublicParams::from_bytes(bundle.public_params().as_bytes())?;
    let keys = bundle.key().into_iter().map(|key| {
        identity(of_type("identity"), &key.identity().into()).text("use", key.key_use().name())
    });
    let recipients = bundle.recipients().map(|name| identity(of_type("identity"), &name.into()));
    Ok(authority(of_type("bundle"), &params).list("keys", keys).list("recipients", recipients))
}

fn recipient(recipient: &Recipient) -> Report {
    match recipient.identity() {
        Some((params, name)) => authority(identity(of_type("recipient"), name), params)
            .json("hidden", recipient.is_hidden())
            .json("allows_mixing", recipient.allows_mixing()),
        None if recipient.is_post_quantum() => of_type("mlkem768x25519-recipient"),
        None => of_type("x25519-recipient"),
    }
}

fn signature(signature: &Signature) -> Report {
    of_type("signature")
        .json("claimed_signer", signature.claimed_signer())
        .text("claimed_time", signature.claimed_time())
        .text_if("stamped_at", signature.stamp().map(byname::Stamp::time))
        .text("authority", signature.authority())
        .text("scheme", signature.scheme().map_or("unknown", |scheme| scheme.name))
        .json("holds_message", signature.holds_message())
}

fn sealed_message(header: &SealedHeader) -> Report {
    of_type("sealed-message")
        .text("authority_hint", hex::encode(header.authority_hint()))
        .text("scheme", header.scheme().map_or("unknown", |scheme| scheme.name))
        .text("cipher", header.cipher().name())
        .text_if("epoch", header.epoch())
}

fn encrypted_file(file: impl Read + Send) -> byname::Result<Report> {
    let reader = FileReader::pasted(file)?;
    let recipients = reader.header().recipients().iter().map(|addressee| match addressee {
        RecipientInfo::Identity { scheme, authority, identity: name, .. } => {
            identity(of_type("identity"), name).text("authority", authority).text("scheme", scheme)
        }
        RecipientInfo::Hidden { scheme, .. } => of_type("hidden").text("scheme", scheme),
        RecipientInfo::X25519 => of_type("x25519"),
        RecipientInfo::MlKem768X25519 => of_type("mlkem768x25519"),
        RecipientInfo::Passphrase => of_type("passphrase"),
        RecipientInfo::Other { tag, .. } => of_type("other").text("tag", tag),
        _ => of_type("other"),
    });
    Ok(of_type("encrypted-file")
        .json("armored", reader.is_armored())
        .json("signed", reader.header().is_signed())
        .list("recipients", recipients))
}
