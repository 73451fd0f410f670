//! Fetching keys.

use alloc::{string::String, vec::Vec};

use byname::{
    IdentityKey, PublicParams,
    file::{HeaderProgress, HeaderReader, LockedFile},
};
use byname_client::{Client, Credential, RequestedKey, Result, ServerUrl, Token};

use super::{Fetch, driver::Bridge};
use crate::{Handle, operations, records};

records!(
    struct KeyServer {
        url: String,
        /// An invitation, a token or a session, unless there is a key to renew.
        credential: String,
        access_token: Option<String>,
        key_to_renew: Option<Vec<u8>>,
    }
);

operations!(
    /// With the start of a file, it fetches the key that the file needs. Otherwise it fetches a key of
    /// the first authority. The results are the keys' binary forms.
    fn start_fetching_keys(
        servers: Vec<KeyServer>,
        authorities: Vec<&[u8]>,
        identity: Option<&str>,
        key_use: Option<&str>,
        file_start: Option<&[u8]>,
        all_generations: bool,
    ) -> Result<Handle<Fetch>> {
        let servers = servers.iter().map(KeyServer::parse).collect::<Result<Vec<_>>>()?;
        let authorities = authorities.into_iter().map(PublicParams::from_bytes);
        let authorities = authorities.collect::<byname::Result<Vec<_>>>()?;
        let requested = RequestedKey::new(
            identity.map(crate::api::identity).transpose()?,
            key_use.map(str::parse).transpose()?,
        );
        let file = file_start.map(read_header).transpose()?;

        let bridge = Bridge::default();
        let mut client = Client::new(bridge.clone(), bridge.clone(), servers, &authorities)?;
        Ok(Fetch::start(bridge, async move {
            let keys = match (file.as_ref().map(LockedFile::header), all_generations) {
                (Some(file), true) => client.fetch_generations_for_file(file, &requested).await?,
                (Some(file), false) => [client.fetch_for_file(file, &requested).await?].into(),
                (None, true) => client.fetch_generations(&authorities[0], &requested).await?,
                (None, false) => [client.fetch(&authorities[0], &requested).await?].into(),
            };
            Ok(keys.iter().map(|key| key.to_bytes().to_vec()).collect())
        }))
    }

    /// The result is the `id` of the credential's holder.
    fn start_fetching_holder(server: KeyServer) -> Result<Handle<Fetch>> {
        let bridge = Bridge::default();
        let mut client = Client::new(bridge.clone(), bridge.clone(), [server.parse()?], &[])?;
        Ok(Fetch::start(
            bridge,
            async move { Ok([client.own_identity().await?.id().into()].into()) },
        ))
    }
);

impl KeyServer {
    fn parse(&self) -> Result<(ServerUrl, Credential)> {
        let credential = match (&self.key_to_renew, &self.access_token) {
            (Some(key), _) => Credential::Renewal(IdentityKey::from_bytes(key)?),
            (_, Some(access_token)) => {
                Credential::Token(Token::parse(&self.credential)?.with_access_token(access_token))
            }
            _ => Credential::parse(&self.credential)?,
        };
        Ok((ServerUrl::from_normalized(&self.url)?, credential))
    }
}

fn read_header(file_start: &[u8]) -> byname::Result<LockedFile> {
    match HeaderReader::pasted().update(file_start)? {
        HeaderProgress::Done(file) => Ok(file),
        HeaderProgress::NeedsMore(reader) => reader.finish(),
    }
}
