use std::io::Write;

use byname::file::{FileReader, Unverified};
use pyo3::{IntoPyObjectExt, prelude::*};

use crate::{
    arguments::Several,
    error::{Error, Result, invalid_argument},
    identity::Name,
    keys::Keys,
    params::PublicParams,
    streams::{Sink, Source},
    verify::{At, Demand, Verified},
};

/// A `None` that stands for a missing value must not waive the signature.
pub enum Sender {
    Optional,
    Required(Option<Name>),
}

impl FromPyObject<'_, '_> for Sender {
    type Error = Error;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        value.extract().map(Self::Required)
    }
}

/// Decrypts a file, given as bytes, armor or a binary file object. Returns the content, unless it is written
/// to `output`; if the call fails, discard what was written.
///
/// A signed file needs `authorities` or `unverified`. Only `sender` refuses a file that is not signed, and
/// `sender=None` accepts any signer. With
/// `details`, the result is the content and a `Verified`, which is None if no sender is proved.
#[pyfunction]
#[pyo3(signature = (
    keys, data, *, output = None, authorities = None, sender = Sender::Optional, at = None, unverified = false, details = false
))]
pub fn decrypt<'py>(
    py: Python<'py>,
    keys: Keys,
    data: Source<true>,
    output: Option<Bound<'_, PyAny>>,
    authorities: Option<Several<PublicParams>>,
    sender: Sender,
    at: Option<At>,
    unverified: bool,
    details: bool,
) -> Result<Bound<'py, PyAny>> {
    let (must_be_signed, sender) = match sender {
        Sender::Optional => (false, None),
        Sender::Required(name) => (true, name),
    };
    if authorities.is_none() && (must_be_signed || at.is_some()) {
        return Err(invalid_argument("sender and at need authorities"));
    }
    if authorities.is_some() && unverified {
        return Err(invalid_argument("give authorities or unverified, and not both"));
    }
    let signer = sender.as_ref().map(|it| &it.0);
    let demand =
        authorities.as_ref().map(|it| Demand { authorities: &it.0, signer, at, context: &[] });
    let mut sink = Sink::new(output, &data)?;
    let verified = py.detach(|| {
        let (is_short, reader) = (data.is_short(), FileReader::pasted(data)?);
        let is_signed = reader.header().is_signed();
        if is_signed && demand.is_none() && !unverified {
            let message =
                "the file is signed: give authorities to verify its sender, or unverified=True";
            return Err(Error::Own { code: "signed-file", message: message.into() });
        }
        if !is_signed && must_be_signed {
            let message = "the file is not signed, so anyone may have sent it";
            return Err(Error::Own { code: "unsigned", message: message.into() });
        }
        let file_key = reader.header().file_key(&keys)?;
        if !is_signed && !is_short {
            return Ok(reader.decrypt(&file_key, &mut sink).map(|()| None)?);
        }
        let (locked, rest) = reader.into_parts();
        if !is_signed {
            let (mut decryptor, mut content) = (locked.unlock(&file_key)?, Vec::new());
            decryptor.update(rest.unread(), &mut content)?;
            decryptor.finish(&mut content)?;
            return Ok(sink.write_all(&content).map(|()| None)?);
        }
        let (decryptor, _) = accept(locked.unlock_signed(&file_key)?, demand.as_ref())?;
        let (content, verified) = accept(decryptor.stream(rest, &mut sink)?, demand.as_ref())?;
        Ok(sink.write_all(&content).map(|()| verified)?)
    })?;
    let content = sink.into_bytes();
    Ok(if details {
        (content, verified).into_bound_py_any(py)
    } else {
        content.into_bound_py_any(py)
    }?)
}

fn accept<T>(step: Unverified<T>, demand: Option<&Demand<'_>>) -> Result<(T, Option<Verified>)> {
    let Some(demand) = demand else { return Ok((step.skip_verification(), None)) };
    let signature = step.signature().clone();
    let verify = |params: &_, options| Ok(step.verify(params, demand.signer, options)?);
    demand.judge(&signature, verify).map(|(next, verified)| (next, Some(verified)))
}
