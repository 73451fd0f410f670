use std::sync::{Arc, Mutex};

use byname::Passphrase;
use pyo3::{exceptions::PyTypeError, prelude::*, types::PyString};
use zeroize::Zeroizing;

use crate::{
    arguments::{Several, Text},
    error::Result,
    fetch::Client,
    identity::Identity,
    params::{PublicParams, warn_if_weak},
};

/// The secret key of one identity.
#[pyclass(module = "byname", frozen, from_py_object)]
#[derive(Clone)]
pub struct IdentityKey {
    pub key: byname::IdentityKey,
    /// The client that fetched the key, until `finish_fetch`.
    pub fetch: Option<Arc<Mutex<Option<Client>>>>,
}

impl From<byname::IdentityKey> for IdentityKey {
    fn from(key: byname::IdentityKey) -> Self {
        Self { key, fetch: None }
    }
}

#[pymethods]
impl IdentityKey {
    /// Reads and verifies the one key in a key file's content; of several generations, the newest.
    #[staticmethod]
    #[pyo3(signature = (file, *, passphrase = None))]
    fn parse(py: Python<'_>, file: Text, passphrase: Option<&str>) -> Result<Self> {
        let key = parse_secret(py, &file, passphrase, |file| byname::IdentityKey::parse(file))?;
        warn_if_weak(py, key.public_params())?;
        Ok(key.into())
    }

    #[getter]
    fn identity(&self) -> Identity {
        Identity(self.key.identity().clone())
    }

    #[getter]
    fn public_params(&self) -> PublicParams {
        self.key.public_params().clone().into()
    }

    /// "decrypt", "sign" or "both".
    #[getter(r#use)]
    fn key_use(&self) -> &'static str {
        self.key.key_use().name()
    }

    /// The text of a key file. With a passphrase, the text is encrypted.
    #[pyo3(signature = (*, passphrase = None))]
    fn serialize<'py>(
        &self,
        py: Python<'py>,
        passphrase: Option<&str>,
    ) -> Result<Bound<'py, PyString>> {
        serialize_secret(py, self.key.serialize(), passphrase)
    }

    fn __repr__(&self) -> String {
        format!("<IdentityKey of {}>", self.key.identity())
    }

    fn __reduce__(_: &Bound<'_, Self>) -> PyResult<()> {
        refuse_pickling()
    }
}

/// All the keys of a key file, with any of age's own.
#[pyclass(module = "byname", frozen)]
pub struct Keyring(byname::Keyring);

#[pymethods]
impl Keyring {
    /// Reads and verifies a key file's content.
    #[staticmethod]
    #[pyo3(signature = (file, *, passphrase = None))]
    fn parse(py: Python<'_>, file: Text, passphrase: Option<&str>) -> Result<Self> {
        let keyring = parse_secret(py, &file, passphrase, |file| byname::Keyring::parse(file))?;
        keyring.identity_keys().iter().try_for_each(|key| warn_if_weak(py, key.public_params()))?;
        Ok(Self(keyring))
    }

    #[getter]
    fn identity_keys(&self) -> Vec<IdentityKey> {
        self.0.identity_keys().iter().cloned().map(Into::into).collect()
    }

    fn __reduce__(_: &Bound<'_, Self>) -> PyResult<()> {
        refuse_pickling()
    }
}

/// A `Keyring`, a key, or several keys.
pub enum Keys {
    Ring(Py<Keyring>),
    List(Vec<byname::IdentityKey>),
}

impl FromPyObject<'_, '_> for Keys {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(keyring) = value.cast::<Keyring>() {
            return Ok(Self::Ring(keyring.to_owned().unbind()));
        }
        let Several::<IdentityKey>(keys) = value.extract()?;
        Ok(Self::List(keys.into_iter().map(|it| it.key).collect()))
    }
}

impl<'a> From<&'a Keys> for byname::Keys<'a> {
    fn from(keys: &'a Keys) -> Self {
        match keys {
            Keys::Ring(keyring) => (&keyring.get().0).into(),
            Keys::List(keys) => keys.into(),
        }
    }
}

pub fn parse_secret<T: Send>(
    py: Python<'_>,
    file: &[u8],
    passphrase: Option<&str>,
    parse: fn(&[u8]) -> byname::Result<T>,
) -> Result<T> {
    Ok(py.detach(|| match passphrase.filter(|_| Passphrase::protects(file)) {
        Some(passphrase) => parse(&Passphrase::new(passphrase)?.unprotect(file)?),
        None => parse(file),
    })?)
}

pub fn serialize_secret<'py>(
    py: Python<'py>,
    mut text: Zeroizing<String>,
    passphrase: Option<&str>,
) -> Result<Bound<'py, PyString>> {
    if let Some(passphrase) = passphrase {
        text = py.detach(|| Passphrase::new(passphrase)?.protect(&text))?.into();
    }
    Ok(PyString::new(py, &text))
}

pub fn refuse_pickling() -> PyResult<()> {
    Err(PyTypeError::new_err(
        "a secret cannot be pickled or copied; parse its file in each process",
    ))
}
