//! The client's host: files in the user's state folder, and logins and messages on the terminal.

use std::{
    fs,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use byname_client::{
    Error, ErrorKind, Host, Notice, Result, ServerUrl, Slot, Token, http::oidc, protocol::Login,
};
use zeroize::Zeroizing;

use crate::{
    failure::Failure,
    input::Inputs,
    output::{Content, Destination, create_private_folder},
    state, terminal,
};

/// A server repeats a key for one day.
const TRANSPORT_KEY_LIFETIME: Duration = Duration::from_secs(2 * 24 * 3600);

pub struct Terminal {
    pub uses_device_flow: bool,
}

impl Host for Terminal {
    async fn load(&self, slot: &Slot) -> Result<Option<Zeroizing<Vec<u8>>>> {
        let path = path_of(slot).ok().filter(|path| path.is_file());
        path.map(|path| Inputs::default().read_object(&path)).transpose().map_err(storage_error)
    }

    async fn save(&self, slot: &Slot, bytes: &[u8]) -> Result<()> {
        write(&path_of(slot)?, bytes, true).map_err(storage_error)
    }

    async fn load_or_save(&self, slot: &Slot, bytes: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        let path = path_of(slot)?;
        remove_stale_beside(&path);
        // The file is never replaced, so two commands at once agree on its content.
        let written = write(&path, bytes, false);
        let file = fs::File::options().append(true).open(&path);
        _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        self.load(slot).await?.ok_or_else(|| {
            storage_error(written.err().unwrap_or_else(|| Failure::new("its file has vanished")))
        })
    }

    async fn remove(&self, slot: &Slot) {
        _ = path_of(slot).map(fs::remove_file);
    }

    async fn log_in(&self, server: &ServerUrl, login: &Login) -> Result<Token> {
        let Login { issuer, client_id, .. } = login;
        terminal::note(format_args!("{server} needs a login at {issuer}, for {client_id}"));
        if self.uses_device_flow {
            let show = |url: &str, code: &str| {
                terminal::note(format_args!("on any device, open {url} and enter {code}"));
            };
            return oidc::log_in_on_device(login, show).await;
        }
        let show = |url: &str| {
            terminal::note("open this link in a browser on this machine, or use --device:");
            terminal::say(url);
            if io::stderr().is_terminal() {
                _ = open::that_detached(url);
            }
        };
        oidc::log_in_with_browser(login, show).await
    }

    fn notify(&self, notice: Notice<'_>) {
        match notice {
            Notice::FirstUse(url, authority) => terminal::note(format_args!(
                "first use of {url}: trusting its authority, {authority}"
            )),
            Notice::Replaced(current) => terminal::warn(format_args!(
                "the server says that the authority {current} has replaced the one given with -a"
            )),
            Notice::Recovery(url) => terminal::note(format_args!(
                "{url} has recorded this as a recovery of someone else's key"
            )),
            Notice::ServerFailed(_, error) | Notice::Warning(error) => {
                Failure::from(error.clone()).warn();
            }
            _ => {}
        }
    }
}

fn storage_error(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Storage, cause)
}

fn path_of(slot: &Slot) -> Result<PathBuf> {
    Ok(state::folder().map_err(storage_error)?.join(slot.kind).join(&slot.name))
}

/// The file is on the disk, under its name, when this returns.
fn write(path: &Path, bytes: &[u8], replace: bool) -> crate::failure::Result<()> {
    create_private_folder(path.parent().unwrap_or(path))?;
    Destination::new(Some(path), Content::SecretKey, replace)?.write(bytes)
}

fn remove_stale_beside(path: &Path) {
    for entry in fs::read_dir(path.parent().unwrap_or(path)).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|it| it.modified());
        if modified.ok().and_then(|time| time.elapsed().ok()) > Some(TRANSPORT_KEY_LIFETIME) {
            _ = fs::remove_file(entry.path());
        }
    }
}
