use std::time::Duration;

use byname::{
    OsRandom, SetupOptions, Timestamp,
    status::{Change, Head},
};
use pyo3::{prelude::*, types::PyString};

use crate::{
    arguments::{Text, Time, now},
    error::{Result, invalid_argument},
    identity::Name,
    keys::{IdentityKey, parse_secret, refuse_pickling, serialize_secret},
    params::{PublicParams, Status, warn_if_weak},
};

const WEEK: Duration = Duration::from_secs(7 * 24 * 3600);

/// An id, the generation that it enters, and the time at which the one before ended.
type Reissue = (Name, u16, Time);

/// The holder of the master secret, who can decrypt everything and sign as anyone.
#[pyclass(module = "byname", frozen)]
pub struct Authority(byname::Authority);

#[pymethods]
impl Authority {
    /// Makes a new authority. `byname schemes` lists the schemes.
    #[staticmethod]
    #[pyo3(signature = (*, encryption = None, signature = None, period = None, server = None, allow_weak = false))]
    fn generate(
        py: Python<'_>,
        encryption: Option<&str>,
        signature: Option<&str>,
        period: Option<&str>,
        server: Option<&str>,
        allow_weak: bool,
    ) -> Result<Self> {
        let mut options = SetupOptions::new().allow_weak(allow_weak);
        options = encryption.into_iter().fold(options, SetupOptions::encryption);
        options = signature.into_iter().fold(options, SetupOptions::signature);
        options =
            period.map(str::parse).transpose()?.into_iter().fold(options, SetupOptions::period);
        let server = server.map(str::parse::<byname_client::ServerUrl>).transpose()?;
        let authority = py.detach(|| {
            let authority = byname::Authority::generate(options)?;
            server.iter().try_fold(authority, |it, url| it.with_server(&url.to_string()))
        })?;
        warn_if_weak(py, authority.public_params())?;
        Ok(Self(authority))
    }

    /// Reads the content of `authority.key`.
    #[staticmethod]
    #[pyo3(signature = (file, *, passphrase = None))]
    fn parse(py: Python<'_>, file: Text, passphrase: Option<&str>) -> Result<Self> {
        let authority = parse_secret(py, &file, passphrase, |file| byname::Authority::parse(file))?;
        warn_if_weak(py, authority.public_params())?;
        Ok(Self(authority))
    }

    #[getter]
    fn public_params(&self) -> PublicParams {
        self.0.public_params().clone().into()
    }

    /// Issues a key. With `params` that have a status, it adds the generation, and refuses a revoked id.
    #[pyo3(signature = (identity, *, r#use = None, params = None, ignore_time_lock = false))]
    fn extract(
        &self,
        py: Python<'_>,
        identity: Name,
        r#use: Option<&str>,
        params: Option<&PublicParams>,
        ignore_time_lock: bool,
    ) -> Result<IdentityKey> {
        py.detach(|| {
            let own = self.0.public_params();
            let params = own.with_status_of(params.map_or(own, |it| &it.params))?;
            let identity = params.resolve(&identity.0, now()?)?;
            params.standing(&identity).check(identity.to_ref())?;
            if !ignore_time_lock {
                identity.check_issuable_at(now()?)?;
            }
            let key_use =
                r#use.map_or(Ok(identity.default_use()), str::parse).map_err(invalid_argument)?;
            Ok(self.0.extract_ignoring_time_lock(&identity, key_use)?.into())
        })
    }

    /// Signs a status, for an authority with no server. Give every reissue ever made, and every
    /// revocation that still holds.
    #[pyo3(signature = (
        *, revoked = Vec::new(), reissued = Vec::new(), new_owners = Vec::new(), expires = WEEK, serial = 0,
        retired = false
    ))]
    fn sign_status(
        &self,
        py: Python<'_>,
        revoked: Vec<(Name, Time)>,
        reissued: Vec<Reissue>,
        new_owners: Vec<Reissue>,
        expires: Duration,
        serial: u64,
        retired: bool,
    ) -> Result<Status> {
        let reissue =
            |(name, generation, since): Reissue| Change::reissue(name.0.id(), generation, since.0);
        let changes: Vec<_> = (revoked.into_iter())
            .map(|(name, since)| Change::revocation(name.0.id(), since.0))
            .chain(reissued.into_iter().map(reissue))
            .chain(new_owners.into_iter().map(|it| reissue(it).new_owner(true)))
            .collect();
        let now = now()?;
        let mut head = Head::new(now, Timestamp::from_unix(now.to_unix() + expires.as_secs())?);
        (head.serial, head.is_retired) = (serial, retired);
        Ok(Status(py.detach(|| self.0.sign_status(head, &changes, &mut OsRandom))?))
    }

    /// The text of `authority.key`. With a passphrase, the text is encrypted.
    #[pyo3(signature = (*, passphrase = None))]
    fn serialize<'py>(
        &self,
        py: Python<'py>,
        passphrase: Option<&str>,
    ) -> Result<Bound<'py, PyString>> {
        serialize_secret(py, self.0.serialize(), passphrase)
    }

    fn __repr__(&self) -> String {
        format!("<Authority {}>", self.0.public_params().fingerprint())
    }

    fn __reduce__(_: &Bound<'_, Self>) -> PyResult<()> {
        refuse_pickling()
    }
}
