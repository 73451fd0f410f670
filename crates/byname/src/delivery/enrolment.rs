//! The text with which a new device asks for its first key.

use byname_schemes::hash;

use crate::{Fingerprint, Result, embedded::IdentityRef, encoding::writer::Writer};

/// No spreadsheet takes a cell that starts like this for a number or a formula.
const PREFIX: &str = "enrol1";

/// It covers the id, so a row whose cells were mixed up is refused before a key is issued.
fn checksum(authority: &Fingerprint, device: IdentityRef<'_>, transport_key: &[u8]) -> [u8; 4] {
    let fields = [authority.as_bytes(), device.quoted_id().as_bytes(), transport_key];
    let [a, b, c, d, ..] = *hash("byname/v1/enrolment", &fields);
    [a, b, c, d]
}

/// Returns the length of the text.
pub(crate) fn write(
    authority: &Fingerprint,
    device: IdentityRef<'_>,
    transport_key: &[u8],
    output: &mut [u8],
) -> Result<usize> {
    let mut writer = Writer::new(output);
    writer.put(PREFIX.as_bytes())?;
    for byte in transport_key.iter().chain(&checksum(authority, device, transport_key)) {
        writer.put(&[byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]))?;
    }
    Ok(writer.finish().len())
}

/// The transport key in the request of an [`Enrolment`](crate::embedded::Enrolment), if `device` made it
/// for this authority. Letter case and white space do not matter.
#[cfg(feature = "transport")]
pub fn read_enrolment_request(
    params: &crate::PublicParams,
    device: &crate::Identity,
    request: &str,
) -> Result<alloc::vec::Vec<u8>> {
    let text = request.split_whitespace().collect::<alloc::string::String>().to_ascii_lowercase();
    let digits = text.strip_prefix(PREFIX).ok_or_else(|| {
        error!(Malformed, "this is not an enrolment request, which starts with {PREFIX}")
    })?;
    let bytes = hex::decode(digits).unwrap_or_default();
    let (transport_key, stored) = bytes
        .split_last_chunk()
        .filter(|(key, _)| super::transport::TransportPublicKey::from_bytes(key).is_ok())
        .ok_or_else(|| error!(Malformed, "the enrolment request is damaged or cut short"))?;
    ensure!(
        checksum(params.fingerprint(), device.to_ref(), transport_key) == *stored,
        Malformed,
        "the enrolment request was not made by {} under this authority, or is damaged",
        device.id()
    );
    Ok(transport_key.into())
}
