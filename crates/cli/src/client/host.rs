//! The client's host: files in the user's state folder, and logins and messages on the terminal.

use std::io::{self, IsTerminal};

use byname_client::{
    Error, ErrorKind, Folder, Host, Notice, Result, ServerUrl, Slot, Token, http::oidc,
    protocol::Login,
};
use zeroize::Zeroizing;

use crate::{failure::Failure, keys, state, terminal};

#[derive(Default)]
pub struct Terminal {
    pub uses_device_flow: bool,
}

impl Host for Terminal {
    async fn load(&self, slot: &Slot) -> Result<Option<Zeroizing<Vec<u8>>>> {
        let Ok(folder) = folder() else { return Ok(None) };
        folder.load(slot).await
    }

    async fn save(&self, slot: &Slot, bytes: &[u8]) -> Result<()> {
        folder()?.save(slot, bytes).await
    }

    async fn load_or_save(&self, slot: &Slot, bytes: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        folder()?.load_or_save(slot, bytes).await
    }

    async fn remove(&self, slot: &Slot) {
        if let Ok(folder) = folder() {
            folder.remove(slot).await;
        }
    }

    async fn log_in(&self, server: &ServerUrl, login: &Login) -> Result<Token> {
        let Login { issuer, client_id, .. } = login;
        terminal::tell(format_args!("{server} needs a login at {issuer}, for {client_id}"));
        if self.uses_device_flow {
            let show = |url: &str, code: &str| {
                terminal::tell(format_args!("on any device, open {url} and enter {code}"));
            };
            return oidc::log_in_on_device(login, show).await;
        }
        let show = |url: &str| {
            terminal::tell("open this link in a browser on this machine, or use --device:");
            terminal::say(url);
            if io::stderr().is_terminal() {
                _ = open::that_detached(url);
            }
        };
        oidc::log_in_with_browser(login, show).await
    }

    fn notify(&self, notice: Notice<'_>) {
        match notice {
            Notice::FirstUse(url, authority) => terminal::tell(format_args!(
                "first use of {url}: trusting its authority, {authority}"
            )),
            Notice::Replaced(current) => terminal::warn(format_args!(
                "the server says that the authority {current} has replaced the one given with -a"
            )),
            Notice::Recovery(url) => terminal::tell(format_args!(
                "{url} has recorded this as a recovery of someone else's key"
            )),
            Notice::EndedGeneration(identity) => keys::warn_of_ended_generation(identity),
            Notice::ServerFailed(_, error) | Notice::Warning(error) => {
                Failure::from(error.clone()).warn();
            }
            _ => {}
        }
    }
}

fn folder() -> Result<Folder> {
    state::folder().map(Folder).map_err(|cause| Error::new(ErrorKind::Storage, cause))
}
