//! What Python raises.

use std::{error::Error as _, ffi::CString, fmt::Display, io};

use pyo3::{
    create_exception,
    exceptions::{PyException, PyTypeError, PyUserWarning},
    prelude::*,
};

create_exception!(
    byname,
    BynameError,
    PyException,
    "A failure. Its `code` is stable across releases."
);

pub type Result<T> = std::result::Result<T, Error>;

/// It can be made without the interpreter's lock.
pub enum Error {
    Own {
        code: &'static str,
        message: String,
    },
    /// A wrong type, an interrupt, or the error of the caller's own file.
    Python(PyErr),
}

pub fn invalid_argument(message: impl Display) -> Error {
    Error::Own { code: "invalid-argument", message: message.to_string() }
}

/// Only the value's type is named, since the value may be a secret.
pub fn wrong_type(needed: &str, given: &Bound<'_, PyAny>) -> PyErr {
    match given.get_type().name() {
        Ok(name) => PyTypeError::new_err(format!("expected {needed}, but got {name}")),
        Err(error) => error,
    }
}

pub fn warn(py: Python<'_>, message: impl Display) -> PyResult<()> {
    let message = CString::new(format!("byname: {message}"))?;
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 1)
}

impl From<byname::Error> for Error {
    fn from(error: byname::Error) -> Self {
        let stream = error.source().and_then(|it| it.downcast_ref::<io::Error>());
        match (stream, stream.and_then(|it| it.get_ref()?.downcast_ref::<PyErr>())) {
            (_, Some(raised)) => Self::Python(Python::attach(|py| raised.clone_ref(py))),
            (Some(cause), _) => io::Error::new(cause.kind(), cause.to_string()).into(),
            _ => Self::Own { code: error.kind().code(), message: error.to_string() },
        }
    }
}

impl From<byname_client::Error> for Error {
    fn from(error: byname_client::Error) -> Self {
        Self::Own { code: error.kind().code(), message: error.to_string() }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Python(error.into())
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Python(error) => error,
            Error::Own { code, message } => Python::attach(|py| {
                let error = BynameError::new_err(message);
                error.value(py).setattr("code", code).err().unwrap_or(error)
            }),
        }
    }
}
