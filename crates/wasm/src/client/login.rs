//! What a login needs before it can get a key.

use alloc::{string::String, vec, vec::Vec};

use byname_client::{MailSession, Result, ServerUrl, login_nonce};

use super::{Fetch, driver::Bridge};
use crate::{Handle, HostRandom, operations};

operations!(
    fn make_login_nonce(server: &str) -> Result<String> {
        login_nonce(&ServerUrl::from_normalized(server)?, &mut HostRandom)
    }

    /// The result is the session.
    fn start_requesting_code(server: &str, address: &str) -> Result<Handle<Fetch>> {
        let (bridge, server) = (Bridge::default(), ServerUrl::from_normalized(server)?);
        let address = crate::api::identity(address)?;
        Ok(Fetch::start(bridge.clone(), async move {
            Ok(vec![
                MailSession::request(&bridge, &server, &address).await?.text().as_bytes().into(),
            ])
        }))
    }

    fn start_confirming_code(server: &str, session: &str, code: String) -> Result<Handle<Fetch>> {
        let (bridge, server) = (Bridge::default(), ServerUrl::from_normalized(server)?);
        let session = MailSession::parse(session)?;
        Ok(Fetch::start(bridge.clone(), async move {
            session.confirm(&bridge, &server, &code).await.map(|()| Vec::new())
        }))
    }
);
