//! The calls that use the network.

use std::{
    mem,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use byname::{Signature, StampRequest, Timestamp, file::FileReader};
use byname_client::{
    Credential, Folder, Notice, RequestedKey, ServerUrl, Slot, StatusSources, http::Http,
};
use pyo3::{prelude::*, types::PyMapping};
use zeroize::Zeroizing;

use crate::{
    arguments::{Several, Text},
    error::{Error, Result, invalid_argument, warn},
    identity::Name,
    keys::IdentityKey,
    params::PublicParams,
    streams::Source,
};

pub type Client = byname_client::Client<Http, Host>;

/// The command line's own storage, and the warnings that Python is yet to show.
#[derive(Clone, Default)]
pub struct Host(Arc<Mutex<Vec<String>>>);

impl byname_client::Host for Host {
    async fn load(&self, slot: &Slot) -> byname_client::Result<Option<Zeroizing<Vec<u8>>>> {
        let Ok(folder) = Folder::of_user() else { return Ok(None) };
        folder.load(slot).await
    }

    async fn save(&self, slot: &Slot, bytes: &[u8]) -> byname_client::Result<()> {
        Folder::of_user()?.save(slot, bytes).await
    }

    async fn load_or_save(
        &self,
        slot: &Slot,
        bytes: &[u8],
    ) -> byname_client::Result<Zeroizing<Vec<u8>>> {
        Folder::of_user()?.load_or_save(slot, bytes).await
    }

    async fn keep_until(&self, slot: &Slot, end: Timestamp) -> byname_client::Result<()> {
        Folder::of_user()?.keep_until(slot, end).await
    }

    async fn remove(&self, slot: &Slot) {
        if let Ok(folder) = Folder::of_user() {
            folder.remove(slot).await;
        }
    }

    fn notify(&self, notice: Notice<'_>) {
        let warning = match notice {
            Notice::ServerFailed(_, error) | Notice::Warning(error) => error.to_string(),
            Notice::EndedGeneration(identity) => {
                format!("the file is encrypted to {identity}, whose key has been replaced")
            }
            _ => return,
        };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(warning);
    }
}

impl Host {
    fn show_warnings(&self, py: Python<'_>) -> PyResult<()> {
        let warnings = mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        warnings.into_iter().try_for_each(|warning| warn(py, warning))
    }
}

/// Call this without the interpreter's lock. Ctrl-C ends the wait.
fn block_on<T>(work: impl Future<Output = byname_client::Result<T>>) -> Result<T> {
    let interrupt = async {
        loop {
            tokio::time::sleep(Duration::from_millis(100)).await;
            if let Some(error) = Python::attach(|py| py.check_signals().err()) {
                return error;
            }
        }
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        tokio::select! { result = work => result.map_err(Error::from), error = interrupt => Err(error.into()) }
    });
    // A name that is still being looked up must not hold up the result.
    runtime.shutdown_background();
    result
}

fn server_of(params: &byname::PublicParams, given: Option<&str>) -> Result<Option<ServerUrl>> {
    Ok(given.or(params.server()).map(str::parse).transpose()?)
}

fn required(server: Option<ServerUrl>) -> Result<ServerUrl> {
    server.ok_or_else(|| {
        invalid_argument("the authority names no key server, so give its URL as server")
    })
}

/// An invitation, an ID token, or a key to renew.
pub struct Proof(Credential);

impl FromPyObject<'_, '_> for Proof {
    type Error = Error;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        Ok(Self(match value.cast::<IdentityKey>() {
            Ok(key) => Credential::Renewal(key.get().key.clone()),
            Err(_) => Credential::parse(&byname::text::decode(&value.extract::<Text>()?)?)?,
        }))
    }
}

fn fetch(
    Several(authorities): Several<PublicParams>,
    credential: &Bound<'_, PyAny>,
    server: Option<&str>,
    identity: Option<Name>,
    file: Option<Source<true>>,
    key_use: Option<&str>,
    all_generations: bool,
) -> Result<Vec<IdentityKey>> {
    let (py, host) = (credential.py(), Host::default());
    let authorities: Vec<_> = authorities.into_iter().map(|it| it.params).collect();
    let current = authorities.first().ok_or_else(|| invalid_argument("no authority was given"))?;
    // For a split authority, a mapping gives each server its own credential.
    let servers = match (credential.cast::<PyMapping>(), server) {
        (Err(_), _) => {
            let Proof(credential) = credential.extract()?;
            vec![(required(server_of(current, server)?)?, credential)]
        }
        (Ok(mapping), None) => {
            let all: Vec<(String, Proof)> = mapping.items()?.extract()?;
            all.into_iter()
                .map(|(url, proof)| Ok((url.parse()?, proof.0)))
                .collect::<Result<_>>()?
        }
        _ => return Err(invalid_argument("credential names the servers, so leave out server")),
    };
    let key_use = key_use.map(str::parse).transpose().map_err(invalid_argument)?;
    let requested = RequestedKey::new(identity.map(|it| it.0), key_use);
    let mut client = Client::new(Http::default(), host.clone(), servers, &authorities)?;
    let keys = py.detach(|| {
        let file = file.map(FileReader::pasted).transpose()?;
        block_on(async {
            Ok(match (file.as_ref().map(FileReader::header), all_generations) {
                (Some(file), true) => client.fetch_generations_for_file(file, &requested).await?,
                (Some(file), false) => vec![client.fetch_for_file(file, &requested).await?],
                (None, _) => client.fetch_generations(current, &requested).await?,
            })
        })
    });
    host.show_warnings(py)?;
    let fetch = Some(Arc::new(Mutex::new(Some(client))));
    Ok(keys?.into_iter().map(|key| IdentityKey { key, fetch: fetch.clone() }).collect())
}

/// Gets a key from the key server, and checks it against `params`. With `file`, it gets the key that the file
/// needs. A call that spends an invitation or a one-time key can be repeated for 24 hours, until `finish_fetch`.
#[pyfunction]
#[pyo3(signature = (params, credential, *, server = None, identity = None, file = None, r#use = None))]
pub fn fetch_key(
    params: Several<PublicParams>,
    credential: &Bound<'_, PyAny>,
    server: Option<&str>,
    identity: Option<Name>,
    file: Option<Source<true>>,
    r#use: Option<&str>,
) -> Result<IdentityKey> {
    Ok(fetch(params, credential, server, identity, file, r#use, false)?.swap_remove(0))
}

/// `fetch_key`, followed by the decryption keys from before each reissue.
#[pyfunction]
#[pyo3(signature = (params, credential, *, server = None, identity = None, file = None, r#use = None))]
pub fn fetch_keys(
    params: Several<PublicParams>,
    credential: &Bound<'_, PyAny>,
    server: Option<&str>,
    identity: Option<Name>,
    file: Option<Source<true>>,
    r#use: Option<&str>,
) -> Result<Vec<IdentityKey>> {
    fetch(params, credential, server, identity, file, r#use, true)
}

/// Call this once a fetched key, or the file that it opened, is safely stored. Nobody can then repeat the request.
#[pyfunction]
pub fn finish_fetch(py: Python<'_>, key: &IdentityKey) -> Result<()> {
    let Some(client) = key.fetch.as_ref().and_then(|it| it.lock().ok()?.take()) else {
        return Ok(());
    };
    py.detach(|| {
        block_on(async {
            client.finish().await;
            Ok(())
        })
    })
}

/// New parameters that follow the authority's current status. The server is asked only when the saved status is
/// five minutes old, so call this before each piece of work.
#[pyfunction]
#[pyo3(signature = (params, *, server = None, offline = false, refresh = false))]
pub fn fetch_status(
    py: Python<'_>,
    params: &PublicParams,
    server: Option<&str>,
    offline: bool,
    refresh: bool,
) -> Result<PublicParams> {
    let (http, host, mut sources) = (Http::default(), Host::default(), StatusSources::default());
    (sources.server, sources.offline) = (server_of(&params.params, server)?, offline);
    let followed = py.detach(|| match (refresh, offline) {
        (true, true) => Err(invalid_argument("give offline or refresh, and not both")),
        (true, _) => block_on(byname_client::fetch_status(
            &http,
            &host,
            &params.params,
            &required(sources.server)?,
        )),
        _ => block_on(byname_client::follow_status(&http, &host, &params.params, &sources)),
    });
    host.show_warnings(py)?;
    Ok(params.following(followed?))
}

pub struct Stamper<'a> {
    params: &'a byname::PublicParams,
    server: ServerUrl,
}

impl<'a> Stamper<'a> {
    pub fn new(key: &'a byname::IdentityKey, server: Option<&str>) -> Result<Self> {
        let params = key.public_params();
        Ok(Self { params, server: required(server_of(params, server)?)? })
    }

    pub fn stamp(&self, request: &StampRequest) -> Result<Signature> {
        block_on(byname_client::fetch_stamp(&Http::default(), self.params, &self.server, request))
    }
}
