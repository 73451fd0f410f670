use std::{
    sync::{Arc, Mutex},
    time::SystemTime,
};

use byname::{RecentNames, Recipient};
use pyo3::{prelude::*, types::PyType};

use crate::{
    arguments::{Bytes, Text, now, system_time},
    error::{Result, warn},
    identity::{Identity, Name},
};

const RECENT_NAMES: usize = 128;

/// An authority's public parameters. They never change.
#[pyclass(module = "byname", frozen, from_py_object)]
#[derive(Clone)]
pub struct PublicParams {
    pub params: byname::PublicParams,
    /// Nobody waits for this lock, so a `fork` while it is held stops no work.
    recent: Arc<Mutex<RecentNames>>,
}

impl From<byname::PublicParams> for PublicParams {
    fn from(params: byname::PublicParams) -> Self {
        Self { params, recent: Mutex::new(RecentNames::new(RECENT_NAMES)).into() }
    }
}

impl PublicParams {
    /// Runs `work` with tables for `identity`, if that has come before.
    pub fn with_tables_for<T>(
        &self,
        identity: &byname::Identity,
        work: impl FnOnce(&byname::PublicParams) -> Result<T>,
    ) -> Result<T> {
        let prepared =
            self.recent.try_lock().ok().map(|mut it| it.params_for(&self.params, identity));
        let result = work(prepared.as_ref().unwrap_or(&self.params))?;
        _ = self.recent.try_lock().map(|mut recent| recent.keep(&self.params, identity));
        Ok(result)
    }

    pub fn following(&self, params: byname::PublicParams) -> Self {
        Self { params, recent: Arc::clone(&self.recent) }
    }
}

type Pickled<'a> = (&'a [u8], Option<&'a [u8]>, bool);

#[pymethods]
impl PublicParams {
    /// Reads the content of `authority.pub`.
    #[staticmethod]
    fn parse(py: Python<'_>, file: Text) -> Result<Self> {
        let params = py.detach(|| byname::PublicParams::parse(&*file))?;
        warn_if_weak(py, &params)?;
        Ok(params.into())
    }

    /// The text of `authority.pub`.
    fn serialize(&self) -> String {
        self.params.serialize()
    }

    #[getter]
    fn fingerprint(&self) -> String {
        self.params.fingerprint().to_string()
    }

    #[getter]
    fn period(&self) -> Option<String> {
        self.params.period().map(|it| it.to_string())
    }

    #[getter]
    fn server(&self) -> Option<&str> {
        self.params.server()
    }

    #[getter]
    fn status(&self) -> Option<Status> {
        self.params.status().cloned().map(Status)
    }

    /// The identity, with the epoch and the generation that `encrypt` would add now.
    fn resolve(&self, identity: Name) -> Result<Identity> {
        Ok(Identity(self.params.resolve(&identity.0, now()?)?))
    }

    /// The identity's recipient string, for age and sops.
    #[pyo3(signature = (identity, *, hidden = false, allow_mixing = false))]
    fn recipient(&self, identity: Name, hidden: bool, allow_mixing: bool) -> Result<String> {
        let recipient = Recipient::new(&self.params, &identity.0)?;
        let (_, with_generation) = recipient.identity().expect("it names an identity");
        self.params.check_obtainable(with_generation, now()?)?;
        Ok(recipient.hidden(hidden).allow_mixing(allow_mixing).serialize())
    }

    /// New parameters that follow this status, and so see its revocations.
    #[pyo3(signature = (status, *, ignore_expiry = false))]
    fn with_status(&self, py: Python<'_>, status: &Status, ignore_expiry: bool) -> Result<Self> {
        let status = status.0.clone();
        let status = if ignore_expiry { status.ignoring_expiry() } else { status };
        Ok(self.following(py.detach(|| self.params.with_status(&status))?))
    }

    /// What the status says of an id.
    fn standing(&self, identity: Name) -> Result<Standing> {
        self.params.check_status_at(now()?)?;
        let standing = self.params.standing(&identity.0);
        let last = standing.generation().checked_sub(1);
        Ok(Standing {
            generation: standing.generation(),
            owned_since: standing.owned_since(),
            reissued_at: last.and_then(|it| standing.ended_at(it)).map(system_time),
            revoked_at: standing.revoked_at().map(system_time),
        })
    }

    fn __repr__(&self) -> String {
        format!("<PublicParams {}>", self.params.fingerprint())
    }

    /// The status travels too, or a worker would miss the revocations.
    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyAny>, Pickled<'_>)> {
        // A failure in the worker would stop its pool.
        self.params.check_status_at(now()?)?;
        let ignores_expiry = self.params.check_status_at("9999-12-31T23:59:59Z".parse()?).is_ok();
        let status = self.params.status().map(byname::status::Status::as_bytes);
        Ok((
            py.get_type::<Self>().getattr("_unpickle")?,
            (self.params.as_bytes(), status, ignores_expiry),
        ))
    }

    #[classmethod]
    #[pyo3(name = "_unpickle")]
    fn unpickle(
        class: &Bound<'_, PyType>,
        params: Bytes,
        status: Option<Bytes>,
        ignore_expiry: bool,
    ) -> Result<Self> {
        let plain = Self::from(byname::PublicParams::from_bytes(&params)?);
        let Some(status) = status else { return Ok(plain) };
        plain.with_status(class.py(), &Status::parse(status)?, ignore_expiry)
    }
}

/// An authority's signed list of the ids that it has revoked or reissued.
#[pyclass(module = "byname", frozen)]
pub struct Status(pub byname::status::Status);

#[pymethods]
impl Status {
    /// Reads the content of `authority.status`. `PublicParams.with_status` verifies it.
    #[staticmethod]
    fn parse(file: Bytes) -> Result<Self> {
        Ok(Self(byname::status::Status::from_bytes(&*file)?))
    }

    fn serialize(&self) -> &[u8] {
        self.0.as_bytes()
    }

    #[getter]
    fn issued_at(&self) -> SystemTime {
        system_time(self.0.head().issued_at)
    }

    #[getter]
    fn expires_at(&self) -> SystemTime {
        system_time(self.0.head().expires_at)
    }

    #[getter]
    fn retired(&self) -> bool {
        self.0.head().is_retired
    }
}

/// What a status says of one id. `owned_since` is its present owner's first generation.
#[pyclass(module = "byname", frozen, get_all)]
pub struct Standing {
    generation: u16,
    owned_since: u16,
    reissued_at: Option<SystemTime>,
    revoked_at: Option<SystemTime>,
}

pub fn warn_if_weak(py: Python<'_>, params: &byname::PublicParams) -> PyResult<()> {
    let mut weak =
        [params.encryption_scheme(), params.signature_scheme()].into_iter().filter(|it| it.weak);
    weak.try_for_each(|it| warn(py, format_args!("{} is too weak to protect real data", it.name)))
}
