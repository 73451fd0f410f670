//! Fetching what a server gives to anyone: statuses and stamps.

use alloc::vec;

use byname::{PublicParams, StampRequest, Timestamp, status::Status};
use byname_client::{Result, ServerUrl, StatusSources, fetch_stamp, fetch_status, follow_status};

use super::{Fetch, driver::Bridge};
#[cfg(feature = "post-quantum")]
use crate::api::files::FileStream;
use crate::{
    Handle,
    api::signatures::{Signing, Verifying},
    operations,
};

operations!(
    /// The result is the status, or nothing if none is due. An `attached` status may have expired. It
    /// serves if the server does not answer, and no older one is accepted.
    fn start_fetching_status(
        params: &[u8],
        attached: Option<&[u8]>,
        server: Option<&str>,
        offline: bool,
        refresh: bool,
    ) -> Result<Handle<Fetch>> {
        let mut sources = StatusSources::default();
        sources.beside = attached.map(Status::from_bytes).transpose()?;
        sources.server = server.map(ServerUrl::from_normalized).transpose()?;
        sources.offline = offline;
        let mut params = PublicParams::from_bytes(params)?;
        if let Some(status) = &sources.beside {
            params = params.with_status(status)?;
        }
        let bridge = Bridge::default();
        Ok(Fetch::start(bridge.clone(), async move {
            let params = match sources.server.as_ref().filter(|_| refresh) {
                Some(server) => fetch_status(&bridge, &bridge, &params, server).await?,
                None => follow_status(&bridge, &bridge, &params, &sources).await?,
            };
            Ok(params.status().iter().map(|status| status.as_bytes().into()).collect())
        }))
    }

    /// Finishes signing. The result is the stamped signature's file.
    fn stamp_signed(handle: Handle<Signing>, server: &str, now: u64) -> Result<Handle<Fetch>> {
        start_stamping(handle.take().finish_for_stamp(Timestamp::from_unix(now)?)?, server)
    }

    /// Finishes verifying. The result is the stamped signature's file.
    fn stamp_verified(handle: Handle<Verifying>, server: &str) -> Result<Handle<Fetch>> {
        start_stamping(handle.take().finish_for_stamp()?, server)
    }
);

#[cfg(feature = "post-quantum")]
operations!(
    /// The result is for `add_stamp`. `params` are the sender's.
    fn stamp_signed_file(
        handle: Handle<FileStream>,
        params: &[u8],
        server: &str,
    ) -> Result<Handle<Fetch>> {
        start_stamping((PublicParams::from_bytes(params)?, handle.get().stamp_request()), server)
    }
);

fn start_stamping(
    (params, request): (PublicParams, StampRequest),
    server: &str,
) -> Result<Handle<Fetch>> {
    let (bridge, server) = (Bridge::default(), ServerUrl::from_normalized(server)?);
    Ok(Fetch::start(bridge.clone(), async move {
        Ok(vec![fetch_stamp(&bridge, &params, &server, &request).await?.serialize().into()])
    }))
}
