//! Having a signature stamped.

use byname::{PublicParams, Signature, Stamp, StampRequest};

use crate::{Driver, Error, Result, ServerUrl};

/// Asks the authority's server for a stamp, and gives the stamped signature. The server sees only a hash.
/// A rate limit is waited out, for up to 30 seconds.
pub async fn fetch_stamp(
    driver: &impl Driver,
    params: &PublicParams,
    server: &ServerUrl,
    request: &StampRequest,
) -> Result<Signature> {
    let fetch = async {
        let reply = server.stamp(driver, params, request.hash()).await?;
        request.finish(params, Stamp::new(reply.time.0, reply.signature.0)).map_err(|error| {
            if error.kind() == byname::ErrorKind::BadSignature {
                Error::wrong_answer(error)
            } else {
                error.into()
            }
        })
    };
    fetch.await.map_err(|error| error.about(server))
}
