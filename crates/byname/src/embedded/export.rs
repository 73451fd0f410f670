//! Writing a bundle: on a host, or on a device that renews its key.

use super::{IdentityKeyRef, IdentityRef, PublicParamsRef, bundle::checksum};
use crate::{
    Epoch, Error, ErrorKind, Result,
    encoding::{
        object::{Format, VERSION},
        wire::NO_EXTENSIONS,
        writer::Writer,
    },
};

/// How to write a bundle.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ExportOptions {
    is_small: bool,
    /// The recipients that have an epoch of its length get this in its place.
    epoch: Option<Epoch>,
}

impl ExportOptions {
    /// The default: a bundle for the fastest sealing and opening.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves out precomputation, so the device hashes an identity at each use. Under a lattice
    /// scheme this saves 2 to 6 kB for each identity.
    pub fn small(self, is_small: bool) -> Self {
        Self { is_small, ..self }
    }

    pub(super) fn in_epoch(self, epoch: Option<Epoch>) -> Self {
        Self { epoch, ..self }
    }
}

/// Writes a [`Bundle`](super::Bundle) for a device. If the authority has a period, each recipient
/// needs an epoch of that length. Each gets its generation from the status of `params`.
///
/// ```
/// use byname::embedded::{self, Bundle, ExportOptions};
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let params = authority.public_params();
///
/// let flash = embedded::export(params, None, &["gateway".parse()?], ExportOptions::new().small(true))?;
/// let page = [&flash[..], &[0xff; 100]].concat();
/// let bundle = Bundle::load(&page)?;
/// assert_eq!((bundle.as_bytes(), bundle.recipients().count()), (&flash[..], 1));
/// assert_eq!(bundle.key().unwrap_err().kind(), ErrorKind::NoMatchingKey);
/// # Ok::<(), byname::Error>(())
/// ```
#[cfg(feature = "alloc")]
pub fn export(
    params: &crate::PublicParams,
    key: Option<&crate::IdentityKey>,
    recipients: &[crate::Identity],
    options: ExportOptions,
) -> Result<zeroize::Zeroizing<alloc::vec::Vec<u8>>> {
    // The tag, the version, five lengths, the extensions and the checksum.
    const FRAMING_LEN: usize = 2 + 5 * 4 + 1 + 32;
    let recipients: alloc::vec::Vec<_> =
        recipients.iter().map(|it| params.addressee(it)).collect::<Result<_>>()?;
    // A device has no use for the server's URL.
    let params = params.without_server();
    let (params, key) = (params.to_ref(), key.map(crate::IdentityKey::to_ref));
    if let Some(issuer) = key.as_ref().map(|key| key.public_params().fingerprint()) {
        let given = params.fingerprint();
        ensure!(
            issuer == given,
            WrongAuthority,
            "the key is from the authority {issuer}, not {given}"
        );
    }
    recipients.iter().try_for_each(crate::Identity::check_canonical)?;
    let recipients = recipients.iter().map(crate::Identity::to_ref);

    let (prepared_len, names) =
        (params.encryption()?.scheme.prepared_len(), key.map(|key| key.identity()));
    let room_for = |name: IdentityRef<'_>| name.as_str().len() + prepared_len + 8;
    let secrets_len = key.map_or(0, |key| key.secrets().iter().map(|secret| secret.len()).sum());
    let names_len: usize = names.into_iter().chain(recipients.clone()).map(room_for).sum();
    let mut bytes = zeroize::Zeroizing::new(
        alloc::vec![0; FRAMING_LEN + params.bytes.len() + secrets_len + names_len],
    );
    let len = write(&params, key.as_ref(), recipients, options, &mut bytes)?;
    bytes.truncate(len);
    Ok(bytes)
}

/// Writes a bundle at the start of `output`, and returns its length.
pub(super) fn write<'a>(
    params: &PublicParamsRef<'_>,
    key: Option<&IdentityKeyRef<'a>>,
    recipients: impl Iterator<Item = IdentityRef<'a>>,
    ExportOptions { is_small, epoch }: ExportOptions,
    output: &mut [u8],
) -> Result<usize> {
    let mut writer = Writer::new(output);
    writer.put(&[Format::BUNDLE.tag, VERSION])?;
    let contents = writer.field_of(|writer| {
        writer.field(params.bytes)?;
        key.map_or([&[][..]; 2], IdentityKeyRef::secrets)
            .iter()
            .try_for_each(|it| writer.field(it))?;
        writer.field_of(|writer| {
            let holder = key.map(|key| (key.identity(), None, key.key_use().decrypts()));
            let recipients = recipients.map(|name| {
                let period = name.epoch().map(Epoch::period);
                (name, epoch.filter(|epoch| Some(epoch.period()) == period), true)
            });
            holder.into_iter().chain(recipients).try_for_each(|(name, epoch, receives)| {
                write_name(writer, params, name, epoch, receives, is_small)
            })
        })?;
        writer.put(NO_EXTENSIONS)
    })?;
    let checksum = checksum(contents);
    writer.put(&*checksum)?;
    Ok(writer.finish().len())
}

fn write_name(
    writer: &mut Writer<'_>,
    params: &PublicParamsRef<'_>,
    name: IdentityRef<'_>,
    epoch: Option<Epoch>,
    receives: bool,
    is_small: bool,
) -> Result<()> {
    let name_len = writer.field_of(|writer| name.write(epoch, writer))?.len();
    // A build without the scheme has nothing to prepare for.
    let entry = params.encryption().ok().filter(|_| receives);
    let prepared_len = entry.filter(|_| !is_small).map_or(0, |entry| entry.scheme.prepared_len());
    let (earlier, prepared) = writer.blank_field(prepared_len)?;
    let name = IdentityRef::from_canonical(&earlier[earlier.len() - name_len..])?;
    let Some(entry) = entry else { return Ok(()) };
    params.check_period(name)?;
    if is_small {
        return Ok(());
    }
    let binding = entry.binding(params.fingerprint(), name);
    entry
        .scheme
        .write_prepared(&binding, prepared)
        .map_err(Error::refusing(ErrorKind::Malformed, "the name"))
}
