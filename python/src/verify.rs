use std::time::SystemTime;

use byname::{Signature, Timestamp, Verifier, VerifyOptions};
use pyo3::{IntoPyObjectExt, prelude::*};

use crate::{
    arguments::{Several, Text, Time, now, system_time},
    error::{Error, Result, invalid_argument},
    identity::{Identity, Name},
    params::PublicParams,
    rows,
    streams::Source,
};

/// A signature that has passed every check. A compact one has no times.
#[pyclass(module = "byname", frozen, get_all)]
pub struct Verified {
    signer: Identity,
    authority: String,
    claimed_time: Option<SystemTime>,
    stamped_at: Option<SystemTime>,
}

#[pymethods]
impl Verified {
    #[new]
    fn new(
        signer: Name,
        authority: String,
        claimed_time: Option<SystemTime>,
        stamped_at: Option<SystemTime>,
    ) -> Self {
        Self { signer: Identity(signer.0), authority, claimed_time, stamped_at }
    }

    fn __getnewargs__(&self) -> (Identity, &str, Option<SystemTime>, Option<SystemTime>) {
        (self.signer.clone(), &self.authority, self.claimed_time, self.stamped_at)
    }

    fn __repr__(&self) -> String {
        format!("<Verified {}>", self.signer.0)
    }
}

/// When the signer must be valid.
#[derive(Clone, Copy)]
pub enum At {
    Time(Timestamp),
    Signed,
}

impl FromPyObject<'_, '_> for At {
    type Error = Error;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        if value.eq("signed")? {
            Ok(Self::Signed)
        } else {
            Ok(Self::Time(value.extract::<Time>()?.0))
        }
    }
}

/// What a signature must satisfy.
#[derive(Clone, Copy)]
pub struct Demand<'a> {
    pub authorities: &'a [PublicParams],
    pub signer: Option<&'a byname::Identity>,
    pub at: Option<At>,
    pub context: &'a [u8],
}

impl<'a> Demand<'a> {
    /// Runs `verify` with the signature's own authority.
    pub fn judge<T>(
        &self,
        signature: &Signature,
        verify: impl FnOnce(&byname::PublicParams, VerifyOptions<'a>) -> Result<T>,
    ) -> Result<(T, Verified)> {
        let own =
            self.authorities.iter().find(|it| it.params.fingerprint() == signature.authority());
        // With any other authority, the library reports the mismatch.
        let params = own
            .or(self.authorities.first())
            .ok_or_else(|| invalid_argument("no authority was given"))?;
        let (value, mut verified) = self.judge_under(params, signature.claimed_signer(), verify)?;
        verified.claimed_time = Some(system_time(signature.claimed_time()));
        verified.stamped_at = signature.stamp().map(|stamp| system_time(stamp.time()));
        Ok((value, verified))
    }

    fn judge_under<T>(
        &self,
        params: &PublicParams,
        signer: &byname::Identity,
        verify: impl FnOnce(&byname::PublicParams, VerifyOptions<'a>) -> Result<T>,
    ) -> Result<(T, Verified)> {
        let options = match self.at {
            None => VerifyOptions::at(now()?),
            Some(At::Time(time)) => VerifyOptions::at(time),
            Some(At::Signed) => VerifyOptions::at_signing_time(),
        };
        let value =
            params.with_tables_for(signer, |it| verify(it, options.context(self.context)))?;
        // A stamp does not excuse a signer at a time that the caller has chosen.
        if let Some(At::Time(time)) = self.at {
            signer.check_valid_at(time)?;
        }
        let (signer, authority) =
            (Identity(signer.clone()), params.params.fingerprint().to_string());
        Ok((value, Verified { signer, authority, claimed_time: None, stamped_at: None }))
    }

    fn verify(&self, data: Source, file: &[u8]) -> Result<Verified> {
        let run = |mut verifier: Verifier<'_>| {
            data.for_each_piece(|piece| verifier.update(piece))?;
            Ok(verifier.finish().map(drop)?)
        };
        let is_compact = |it: &PublicParams| it.params.signature_scheme().output_len == file.len();
        let judged = match (Signature::parse(file), self.authorities, self.signer) {
            (Ok(signature), ..) => self.judge(&signature, |params, options| {
                run(Verifier::new(params, self.signer, &signature, options)?)
            }),
            (Err(_), [params], Some(signer)) if is_compact(params) => {
                if params.params.period().is_some() && signer.epoch().is_none() {
                    return Err(invalid_argument(
                        "a compact signature needs its signer's whole identity, including the epoch",
                    ));
                }
                let current = params.params.standing(signer).generation();
                let signer = match (signer.generation(), current) {
                    (0, 1..) => &signer.with_generation(current)?,
                    _ => signer,
                };
                self.judge_under(params, signer, |params, options| {
                    run(Verifier::compact(params, signer, file, options))
                })
            }
            _ if self.authorities.iter().any(is_compact) => Err(invalid_argument(
                "a compact signature needs its signer's whole identity, and one authority",
            )),
            (Err(error), ..) => Err(error.into()),
        };
        judged.map(|((), verified)| verified)
    }
}

/// Checks a signature, and returns its signer, or with `details` a `Verified`. The signer must have every
/// attribute of `signer`; None accepts anyone.
#[pyfunction]
#[pyo3(signature = (params, signer, data, signature, *, context = None, at = None, details = false))]
pub fn verify(
    py: Python<'_>,
    params: Several<PublicParams>,
    signer: Option<Name>,
    data: Source,
    signature: Text,
    context: Option<Text>,
    at: Option<At>,
    details: bool,
) -> Result<Bound<'_, PyAny>> {
    let (signer, context) =
        (signer.as_ref().map(|it| &it.0), context.as_deref().unwrap_or_default());
    let demand = Demand { authorities: &params.0, signer, at, context };
    let verified = py.detach(|| demand.verify(data, &signature))?;
    Ok(if details {
        verified.into_bound_py_any(py)
    } else {
        verified.signer.into_bound_py_any(py)
    }?)
}

/// `verify` for each `(signer, data, signature)`, on every core. Returns the signers.
#[pyfunction]
#[pyo3(signature = (params, rows, *, context = None, at = None, return_exceptions = false))]
pub fn verify_many(
    params: Several<PublicParams>,
    rows: &Bound<'_, PyAny>,
    context: Option<Text>,
    at: Option<At>,
    return_exceptions: bool,
) -> PyResult<Vec<Py<PyAny>>> {
    let read = |row: &Bound<'_, PyAny>| {
        let [Some(signer), Some(data), Some(signature)] = rows::cells(row)? else {
            return Err(invalid_argument("a row must be (signer, data, signature)"));
        };
        // A missing value in a table must not admit every signer.
        Ok((signer.extract::<Name>()?, data.extract::<Source>()?, signature.extract::<Text>()?))
    };
    let context = context.as_deref().unwrap_or_default();
    rows::map(rows, return_exceptions, read, |(signer, data, signature)| {
        let demand = Demand { authorities: &params.0, signer: Some(&signer.0), at, context };
        Ok(demand.verify(data, &signature)?.signer)
    })
}
