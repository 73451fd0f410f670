use std::{collections::HashSet, io::Write};

use byname::{
    EncryptOptions, Recipient, Signature, StampRequest,
    file::{Encryptor, SignedHeader},
    list::Row,
};
use pyo3::{prelude::*, types::PyString};

use crate::{
    arguments::{Several, Time, now},
    error::{Error, Result, invalid_argument},
    fetch::Stamper,
    identity::Name,
    keys::IdentityKey,
    params::{PublicParams, warn_if_weak},
    streams::{Sink, Source},
};

/// A name, or an `age1…` string.
pub enum Addressee {
    Name(byname::Identity),
    String(Recipient),
}

impl FromPyObject<'_, '_> for Addressee {
    type Error = Error;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        if let Ok(text) = value.cast::<PyString>()
            && Row::new(text.to_str()?).is_recipient_string()
        {
            let recipient = Recipient::parse(text.to_str()?)?;
            recipient.identity().map(|(params, _)| warn_if_weak(value.py(), params)).transpose()?;
            return Ok(Self::String(recipient));
        }
        Ok(Self::Name(value.extract::<Name>()?.0))
    }
}

/// What is added to each identity of `to`.
#[derive(Clone, Copy, Default)]
struct Lock {
    after: Option<Time>,
    until: Option<Time>,
    once: bool,
}

struct Addressing<'a> {
    params: Option<&'a PublicParams>,
    epoch: Option<&'a str>,
    is_hidden: bool,
}

impl Addressing<'_> {
    fn all(
        &self,
        to: Vec<Addressee>,
        lock: Lock,
        backup: Vec<Addressee>,
    ) -> Result<Vec<Recipient>> {
        let recipients = self.recipients(to, lock)?;
        if Recipient::bypasses_locks(&recipients) {
            return Err(bypassed_lock());
        }
        Ok([recipients, self.recipients(backup, Lock::default())?].concat())
    }

    /// Each recipient once, since a second one-time key would open the file a second time.
    fn recipients(&self, group: Vec<Addressee>, lock: Lock) -> Result<Vec<Recipient>> {
        let (mut seen, mut recipients) = (HashSet::new(), Vec::new());
        let mut group =
            group.into_iter().map(|it| self.resolve(it, lock)).collect::<Result<Vec<_>>>()?;
        // A recipient who is listed both hidden and named stays hidden.
        group.sort_by_key(|it| !it.is_hidden());
        for recipient in group {
            let name = match recipient.identity() {
                Some((params, identity)) => {
                    format!("{}{}", params.fingerprint(), identity.as_str())
                }
                None => recipient.serialize(),
            };
            if !seen.insert(name) {
                continue;
            }
            recipients.push(match recipient.identity().filter(|_| lock.once) {
                Some(_) if recipient.is_hidden() => {
                    return Err(invalid_argument(
                        "a hidden recipient cannot have once: the reader would not know which key to ask for",
                    ));
                }
                Some((params, identity)) => Recipient::new(params, &identity.with_once()?)?,
                None => recipient,
            });
        }
        Ok(recipients)
    }

    fn resolve(&self, addressee: Addressee, lock: Lock) -> Result<Recipient> {
        let recipient = match (addressee, self.params) {
            (Addressee::Name(identity), Some(own)) => Recipient::new(&own.params, &identity)?,
            (Addressee::Name(_), None) => {
                return Err(invalid_argument(
                    "params is None, so every recipient must be an age1… string",
                ));
            }
            (Addressee::String(recipient), _) => recipient,
        };
        let Some((params, _)) = recipient.identity() else {
            let is_locked = lock.after.or(lock.until).is_some() || lock.once;
            return if is_locked { Err(bypassed_lock()) } else { Ok(recipient) };
        };
        let own = self.params.filter(|own| own.params.fingerprint() == params.fingerprint());
        let recipient = own.iter().try_fold(recipient, |it, own| it.with_params(&own.params))?;
        let (params, identity) = recipient.identity().expect("it still names an identity");
        let mut identity = identity.clone();
        identity =
            self.epoch.iter().try_fold(identity, |it, epoch| it.with_epoch(epoch.parse()?))?;
        identity = lock.after.iter().try_fold(identity, |it, time| it.with_after(time.0))?;
        identity = lock.until.iter().try_fold(identity, |it, time| it.with_until(time.0))?;
        let is_hidden = self.is_hidden || recipient.is_hidden();
        Ok(Recipient::new(params, &identity)?.hidden(is_hidden).resolve(now()?)?)
    }
}

fn bypassed_lock() -> Error {
    invalid_argument(
        "an age key opens the file at any time: after, until and once do not hold for it; to allow that, \
         give the key as backup",
    )
}

/// Encrypts bytes or a binary file object to one or more names, as an age file. With `sign`, the file also
/// proves its sender. Returns the file, unless it is written to `output`.
#[pyfunction]
#[pyo3(signature = (
    params, to, data, *, output = None, sign = None, armor = false, epoch = None, after = None, until = None,
    once = false, backup = None, hide_recipients = false
))]
pub fn encrypt(
    py: Python<'_>,
    params: Option<&PublicParams>,
    to: Several<Addressee>,
    data: Source,
    output: Option<Bound<'_, PyAny>>,
    sign: Option<&IdentityKey>,
    armor: bool,
    epoch: Option<&str>,
    after: Option<Time>,
    until: Option<Time>,
    once: bool,
    backup: Option<Several<Addressee>>,
    hide_recipients: bool,
) -> Result<Option<Vec<u8>>> {
    let addressing = Addressing { params, epoch, is_hidden: hide_recipients };
    let sink = Sink::new(output, &data)?;
    py.detach(|| {
        let recipients = addressing.all(
            to.0,
            Lock { after, until, once },
            backup.map_or(Vec::new(), |it| it.0),
        )?;
        write(&recipients, sign, |request| Ok(request.signature().clone()), data, sink, armor)
    })
}

/// `encrypt` with `sign`, and with time stamps from the sender's key server.
#[pyfunction]
#[pyo3(signature = (params, to, data, *, sign, output = None, server = None, armor = false))]
pub fn fetch_stamped_file(
    py: Python<'_>,
    params: Option<&PublicParams>,
    to: Several<Addressee>,
    data: Source,
    sign: &IdentityKey,
    output: Option<Bound<'_, PyAny>>,
    server: Option<&str>,
    armor: bool,
) -> Result<Option<Vec<u8>>> {
    let (stamper, sink) = (Stamper::new(&sign.key, server)?, Sink::new(output, &data)?);
    py.detach(|| {
        let addressing = Addressing { params, epoch: None, is_hidden: false };
        let recipients = addressing.all(to.0, Lock::default(), Vec::new())?;
        write(&recipients, Some(sign), |request| stamper.stamp(request), data, sink, armor)
    })
}

fn write(
    recipients: &[Recipient],
    sender: Option<&IdentityKey>,
    stamp: impl Fn(&StampRequest) -> Result<Signature>,
    data: Source,
    mut sink: Sink,
    armor: bool,
) -> Result<Option<Vec<u8>>> {
    let options = EncryptOptions::new().armor(armor);
    if let Some(sender) = sender {
        let header = SignedHeader::new(recipients, &sender.key, now()?)?;
        let first = stamp(header.stamp_request())?;
        let last = header.start(first.stamp(), options)?.stream(data, &mut sink)?;
        let (second, mut end) = (last.stamp_request().map_or(Ok(first), stamp)?, Vec::new());
        last.finish(second.stamp(), &mut end)?;
        sink.write_all(&end)?;
    } else if data.is_short() {
        let (mut encryptor, mut file) = (Encryptor::new(recipients, options)?, Vec::new());
        encryptor.update(data.unread(), &mut file);
        encryptor.finish(&mut file);
        sink.write_all(&file)?;
    } else {
        byname::encrypt_stream(recipients, data, &mut sink, options)?;
    }
    Ok(sink.into_bytes())
}
