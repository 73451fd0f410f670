use byname::SealOptions;
use pyo3::prelude::*;

use crate::{
    arguments::{Bytes, Text, now},
    error::{Result, invalid_argument},
    identity::Name,
    keys::Keys,
    params::PublicParams,
    rows,
};

/// Encrypts a short message, such as a database's field, to one name. `open` must be given the same `aad`.
#[pyfunction]
#[pyo3(signature = (params, to, data, *, aad = None))]
pub fn seal(
    py: Python<'_>,
    params: &PublicParams,
    to: Name,
    data: Bytes,
    aad: Option<Text>,
) -> Result<Vec<u8>> {
    py.detach(|| seal_one(params, &to, &data, aad.as_deref()))
}

/// Decrypts a sealed message.
#[pyfunction]
#[pyo3(signature = (keys, sealed, *, aad = None))]
pub fn open(py: Python<'_>, keys: Keys, sealed: Text, aad: Option<Text>) -> Result<Vec<u8>> {
    py.detach(|| open_one(&keys, &sealed, aad.as_deref()))
}

/// `seal` for each `(to, data)` or `(to, data, aad)`, on every core.
#[pyfunction]
#[pyo3(signature = (params, rows, *, return_exceptions = false))]
pub fn seal_many(
    params: &PublicParams,
    rows: &Bound<'_, PyAny>,
    return_exceptions: bool,
) -> PyResult<Vec<Py<PyAny>>> {
    let read = |row: &Bound<'_, PyAny>| {
        let [Some(to), Some(data), aad] = rows::cells(row)? else {
            return Err(invalid_argument("a row must be (to, data) or (to, data, aad)"));
        };
        Ok((
            to.extract::<Name>()?,
            data.extract::<Bytes>()?,
            aad.map(|it| it.extract::<Text>()).transpose()?,
        ))
    };
    rows::map(rows, return_exceptions, read, |(to, data, aad)| {
        seal_one(params, &to, &data, aad.as_deref())
    })
}

/// `open` for each sealed message or `(sealed, aad)`, on every core.
#[pyfunction]
#[pyo3(signature = (keys, rows, *, return_exceptions = false))]
pub fn open_many(
    keys: Keys,
    rows: &Bound<'_, PyAny>,
    return_exceptions: bool,
) -> PyResult<Vec<Py<PyAny>>> {
    let read = |row: &Bound<'_, PyAny>| {
        match row.extract::<Text>() {
            Err(_) if row.try_iter().is_ok() => {}
            sealed => return Ok((sealed?, None)),
        }
        let [Some(sealed), aad] = rows::cells(row)? else {
            return Err(invalid_argument("a row must be a sealed message, or (sealed, aad)"));
        };
        Ok((sealed.extract()?, aad.map(|it| it.extract::<Text>()).transpose()?))
    };
    rows::map(rows, return_exceptions, read, |(sealed, aad)| {
        open_one(&keys, &sealed, aad.as_deref())
    })
}

fn seal_one(
    params: &PublicParams,
    Name(to): &Name,
    data: &[u8],
    aad: Option<&[u8]>,
) -> Result<Vec<u8>> {
    let (to, options) =
        (params.params.resolve(to, now()?)?, SealOptions::new().aad(aad.unwrap_or_default()));
    params.with_tables_for(&to, |params| Ok(byname::seal(params, &to, data, options)?))
}

fn open_one(keys: &Keys, sealed: &[u8], aad: Option<&[u8]>) -> Result<Vec<u8>> {
    Ok(byname::open(keys, &byname::dearmor_sealed(sealed)?, aad.unwrap_or_default())?)
}
