//! The plugin protocol's `recipient-v1`.

use std::io;

use byname::{
    EncryptOptions, IdentityKey, Recipient,
    file::{FileKey, Stanza},
};
use zeroize::Zeroizing;

use super::{
    connection::{Connection, ErrorReply, read_each, stanza_len},
    keyless,
};
use crate::{failure, input::Inputs, status::StatusArgs, terminal, trust::Trust, when};

/// Byname refuses to read a file with a longer header.
const MAX_HEADER_LEN: usize = 2 << 20;
/// The length of a header's first and last lines.
const HEADER_OVERHEAD: usize = 22 + 48;

/// What the client sent in the first phase.
#[derive(Default)]
struct Request {
    recipients: Vec<Zeroizing<String>>,
    identities: Vec<Zeroizing<String>>,
    file_keys: Vec<Zeroizing<Vec<u8>>>,
    knows_labels: bool,
}

pub fn run(connection: &Connection) -> io::Result<()> {
    let mut request = Request::default();
    while let Some(command) = connection.next_request()? {
        match command.name.as_str() {
            "add-recipient" => request.recipients.push(command.arguments),
            "add-identity" => request.identities.push(command.arguments),
            "wrap-file-key" => request.file_keys.push(command.body),
            "extension-labels" => request.knows_labels = true,
            _ => {}
        }
    }
    let read = request.file_keys().and_then(|file_keys| Ok((file_keys, request.recipients()?)));
    let (file_keys, recipients) = match read {
        Ok(read) => read,
        Err(reply) => return connection.send_error(&reply),
    };
    // The label lets the client refuse classical recipients that this plugin never sees.
    let has_label = request.knows_labels && recipients.iter().any(Recipient::is_post_quantum);
    if has_label && connection.send("labels postquantum", &[])?.is_none() {
        return Err(io::Error::other("the age client refused the label postquantum"));
    }
    // No stanza may be sent before an error. All headers have the same length, so only the first
    // can fail for being too long.
    for (file, file_key) in file_keys.iter().enumerate() {
        let stanzas = match wrap(file_key, &recipients) {
            Ok(stanzas) => stanzas,
            Err(reply) => return connection.send_error(&reply),
        };
        for stanza in &stanzas {
            connection
                .send(&format!("recipient-stanza {file} {}", words(stanza)), stanza.body())?;
        }
    }
    Ok(())
}

impl Request {
    fn file_keys(&self) -> Result<Vec<FileKey>, ErrorReply> {
        let keys = self.file_keys.iter().map(|key| key[..].try_into().map(FileKey::from_bytes));
        keys.collect::<Result<_, _>>()
            .map_err(|_| ErrorReply::internal("a file key must be 16 bytes long"))
    }

    fn recipients(&self) -> Result<Vec<Recipient>, ErrorReply> {
        let most = EncryptOptions::MAX_RECIPIENTS;
        if self.recipients.len() + self.identities.len() > most {
            return Err(ErrorReply::internal(format!("a file can have at most {most} recipients")));
        }
        if self.identities.iter().any(|it| it.eq_ignore_ascii_case(keyless::IDENTITY)) {
            let cause = "this identity only decrypts; encrypt to the output of `byname recipient`";
            return Err(ErrorReply::internal(cause));
        }
        let recipients = read_each("recipient", &self.recipients, |text| Recipient::parse(text))?;
        let keys = read_each("identity", &self.identities, |text| IdentityKey::parse(text))?;
        let recipients = resolve(recipients, &keys)?;
        Recipient::check_together(&recipients)?;
        if !self.knows_labels
            && recipients.iter().any(|it| it.is_post_quantum() && !it.allows_mixing())
        {
            return Err(ErrorReply::internal(
                "this age client cannot check that every other recipient is post-quantum too; use age 1.2 \
                 or later, or make the recipient with `byname recipient --allow-mixing`",
            ));
        }
        Ok(recipients)
    }
}

/// Adds the recipients that `keys` stand for, and gives each one its generation and its epoch.
fn resolve(
    mut recipients: Vec<Recipient>,
    keys: &[IdentityKey],
) -> failure::Result<Vec<Recipient>> {
    let statuses = StatusArgs::from_environment().load(&Inputs::default())?;
    let (trust, now) = (Trust::in_foreign_folder()?, when::now()?);
    let is_superseded = IdentityKey::superseded_among(keys);
    for key in keys.iter().filter(|key| !is_superseded(key)) {
        // Unlike a recipient string, the user's own key may name its server.
        statuses.follow(&trust.of_key(key.public_params())?)?;
        recipients.push(Recipient::new(key.public_params(), key.identity())?);
    }
    let epoch = |recipient: &Recipient| recipient.identity()?.1.epoch();
    let resolve = |recipient: Recipient| {
        let given = epoch(&recipient);
        let resolved = statuses.apply(&trust, recipient)?.resolve(now)?;
        if let (None, Some(added)) = (given, epoch(&resolved)) {
            terminal::note(format_args!("added the current epoch, {added}"));
        }
        Ok(resolved)
    };
    recipients.into_iter().map(resolve).collect()
}

fn wrap(file_key: &FileKey, recipients: &[Recipient]) -> Result<Vec<Stanza>, ErrorReply> {
    let mut header_len = HEADER_OVERHEAD;
    let wrap_for = |recipient: &Recipient| {
        let stanza = recipient.wrap(file_key)?;
        header_len += stanza_len(&words(&stanza), stanza.body());
        if header_len > MAX_HEADER_LEN {
            let cause = "too many recipients: a file's header can be at most 2 MiB";
            return Err(ErrorReply::internal(cause));
        }
        Ok(stanza)
    };
    recipients.iter().map(wrap_for).collect()
}

fn words(stanza: &Stanza) -> String {
    stanza.arguments().iter().fold(stanza.tag().into(), |words, word| words + " " + word)
}
