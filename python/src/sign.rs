use byname::{OsRandom, Signer};
use pyo3::{IntoPyObjectExt, prelude::*};

use crate::{
    arguments::{Text, now},
    error::Result,
    fetch::Stamper,
    keys::IdentityKey,
    streams::Source,
};

/// Signs bytes or a binary file object. Returns armored text, or with `compact` a few bytes that do not name
/// their signer.
#[pyfunction]
#[pyo3(signature = (key, data, *, context = None, compact = false))]
pub fn sign<'py>(
    py: Python<'py>,
    key: &IdentityKey,
    data: Source,
    context: Option<Text>,
    compact: bool,
) -> Result<Bound<'py, PyAny>> {
    let hashed = || hash(key, data, context.as_deref());
    Ok(if compact {
        py.detach(|| Result::Ok(hashed()?.finish_compact()?))?.into_bound_py_any(py)
    } else {
        py.detach(|| Result::Ok(hashed()?.finish(now()?)?.serialize()))?.into_bound_py_any(py)
    }?)
}

/// `sign`, with a time stamp from the key server. The signature then outlives its key.
#[pyfunction]
#[pyo3(signature = (key, data, *, context = None, server = None))]
pub fn fetch_stamped_signature(
    py: Python<'_>,
    key: &IdentityKey,
    data: Source,
    context: Option<Text>,
    server: Option<&str>,
) -> Result<String> {
    let stamper = Stamper::new(&key.key, server)?;
    py.detach(|| {
        let request =
            hash(key, data, context.as_deref())?.finish_for_stamp(now()?, &mut OsRandom)?;
        Ok(stamper.stamp(&request)?.serialize())
    })
}

fn hash<'a>(key: &'a IdentityKey, data: Source, context: Option<&'a [u8]>) -> Result<Signer<'a>> {
    let mut signer = Signer::new(&key.key, context.unwrap_or_default())?;
    data.for_each_piece(|piece| signer.update(piece)).map(|()| signer)
}
