//! Python's bytes, times and lists, in forms that outlive the interpreter's lock.

use std::{
    ops::Deref,
    time::{Duration, SystemTime},
};

use byname::Timestamp;
use pyo3::{
    prelude::*,
    pybacked::{PyBackedBytes, PyBackedStr},
    types::{PyByteArray, PyBytes, PyMapping, PyMemoryView, PyString},
};

use crate::error::{Error, Result, invalid_argument, wrong_type};

/// Anything like `bytes`. A `str` is refused, as it may be a file's name.
pub struct Bytes(PyBackedBytes);

impl FromPyObject<'_, '_> for Bytes {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(bytes) = value.cast::<PyBytes>() {
            return Ok(Self(bytes.to_owned().into()));
        }
        // Another thread could change any other buffer, so it is copied.
        let view = PyMemoryView::from(&value).map_err(|_| wrong_type("bytes", &value))?;
        view.call_method0("tobytes")?.extract()
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// Bytes, or a `str` as UTF-8.
pub enum Text {
    Str(PyBackedStr),
    Bytes(Bytes),
    /// A caller who keeps a secret in a `bytearray` means to wipe it.
    Secret(zeroize::Zeroizing<Vec<u8>>),
}

impl FromPyObject<'_, '_> for Text {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if value.is_instance_of::<PyString>() {
            return value.extract().map(Self::Str);
        }
        if let Ok(array) = value.cast::<PyByteArray>() {
            return Ok(Self::Secret(array.to_vec().into()));
        }
        value.extract().map(Self::Bytes).map_err(|_| wrong_type("str or bytes", &value))
    }
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Str(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
            Self::Secret(bytes) => bytes,
        }
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// A `datetime` with a time zone, or RFC 3339.
#[derive(Clone, Copy)]
pub struct Time(pub Timestamp);

impl FromPyObject<'_, '_> for Time {
    type Error = Error;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        if value.is_instance_of::<PyString>() {
            return Ok(Self(value.extract::<PyBackedStr>()?.parse()?));
        }
        let offset = value.call_method0("utcoffset");
        if offset.map_err(|_| wrong_type("a datetime or str", &value))?.is_none() {
            return Err(invalid_argument("a datetime needs a time zone, such as timezone.utc"));
        }
        Ok(Self(value.extract::<SystemTime>()?.try_into()?))
    }
}

pub fn now() -> Result<Timestamp> {
    Ok(SystemTime::now().try_into()?)
}

/// This becomes a `datetime` in UTC.
pub fn system_time(time: Timestamp) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(time.to_unix())
}

/// One value, or any iterable of them.
pub struct Several<T>(pub Vec<T>);

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Several<T> {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let one = |value: &Bound<'py, PyAny>| value.extract().map_err(Into::into);
        let is_one = value.is_instance_of::<PyString>() || value.cast::<PyMapping>().is_ok();
        match value.try_iter() {
            Ok(values) if !is_one => values.map(|it| one(&it?)).collect::<PyResult<_>>().map(Self),
            _ => Ok(Self(vec![one(&value)?])),
        }
    }
}
