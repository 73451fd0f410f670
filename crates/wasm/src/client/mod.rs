//! `fetchKey`: the client of `byname-client`, with JavaScript as its driver.

mod driver;

use alloc::{
    boxed::Box,
    string::{String, ToString},
    vec::Vec,
};
use core::pin::Pin;

use byname::{
    Identity, IdentityKey, PublicParams,
    file::{HeaderProgress, HeaderReader, LockedFile},
};
use byname_client::{Client, Credential, Error, RequestedKey, Result, ServerUrl};
use driver::{Bridge, Outcome, Problem, Task};

use crate::{Failure, Handle, operations, records};

struct Fetch {
    bridge: Bridge,
    work: Pin<Box<dyn Future<Output = Result<IdentityKey>>>>,
}

records!(
    struct KeyServer {
        url: String,
        /// An invitation or a token, unless there is a key to renew.
        credential: String,
        key_to_renew: Option<Vec<u8>>,
    }

    /// Until it has a key or an error, the fetch waits for the outcome of a task.
    struct Progress {
        tasks: Vec<Task>,
        failed_servers: Vec<Problem>,
        key: Option<Vec<u8>>,
        error: Option<Problem>,
    }
);

operations!(
    fn check_server_url(url: &str) -> Result<String> {
        Ok(ServerUrl::from_normalized(url)?.to_string())
    }

    /// With the start of a file, it fetches the key that the file needs. Otherwise it fetches a key of
    /// the first authority.
    fn start_fetch(
        servers: Vec<KeyServer>,
        authorities: Vec<&[u8]>,
        identity: Option<&str>,
        key_use: Option<&str>,
        file_start: Option<&[u8]>,
    ) -> Result<Handle<Fetch>> {
        let servers = servers.iter().map(KeyServer::parse).collect::<Result<Vec<_>>>()?;
        let authorities = authorities.into_iter().map(PublicParams::from_bytes);
        let authorities = authorities.collect::<byname::Result<Vec<_>>>()?;
        let requested = RequestedKey::new(
            identity.map(Identity::parse).transpose()?,
            key_use.map(str::parse).transpose()?,
        );
        let file = file_start.map(read_header).transpose()?;

        let bridge = Bridge::default();
        let mut client = Client::new(bridge.clone(), bridge.clone(), servers, &authorities)?;
        let work = Box::pin(async move {
            match file {
                Some(file) => client.fetch_for_file(file.header(), &requested).await,
                None => client.fetch(&authorities[0], &requested).await,
            }
        });
        Ok(Handle::new(Fetch { bridge, work }))
    }

    /// Runs the fetch as far as it can go. `now` is in seconds since 1970.
    fn resume_fetch(handle: Handle<Fetch>, now: u64, outcome: Option<Outcome>) -> Progress {
        let Fetch { bridge, work } = &mut *handle.get();
        let result = bridge.run(work.as_mut(), now, outcome);
        let (tasks, failed_servers) = bridge.take_output();
        let (key, error) = match result {
            None => (None, None),
            Some(Ok(key)) => (Some(key.to_bytes().to_vec()), None),
            Some(Err(error)) => (None, Some(Problem::new("", &error))),
        };
        Progress { tasks, failed_servers, key, error }
    }
);

impl KeyServer {
    fn parse(&self) -> Result<(ServerUrl, Credential)> {
        let credential = match &self.key_to_renew {
            Some(key) => Credential::Renewal(IdentityKey::from_bytes(key)?),
            None => Credential::parse(&self.credential)?,
        };
        Ok((ServerUrl::from_normalized(&self.url)?, credential))
    }
}

fn read_header(file_start: &[u8]) -> byname::Result<LockedFile> {
    match HeaderReader::new().update(file_start)? {
        HeaderProgress::Done(file) => Ok(file),
        HeaderProgress::NeedsMore(reader) => reader.finish(),
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { code: error.kind().code(), message: error.to_string() }
    }
}
