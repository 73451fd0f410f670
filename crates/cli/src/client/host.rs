//! The client's host: files in the user's state folder, and logins and messages on the terminal.

use byname::{Identity, Timestamp};
use byname_client::{
    Error, ErrorKind, Folder, Host, Notice, Result, ServerUrl, Slot, Token, http::oidc,
    protocol::Login,
};
use zeroize::Zeroizing;

use crate::{failure::Failure, keys, terminal};

#[derive(Default)]
pub struct Terminal {
    pub uses_device_flow: bool,
    pub has_taken_stdin: bool,
    /// Whether the same work is done again and again, with the same warnings.
    pub is_polling: bool,
}

impl Host for Terminal {
    async fn load(&self, slot: &Slot) -> Result<Option<Zeroizing<Vec<u8>>>> {
        let Ok(folder) = Folder::of_user() else { return Ok(None) };
        folder.load(slot).await
    }

    async fn save(&self, slot: &Slot, bytes: &[u8]) -> Result<()> {
        Folder::of_user()?.save(slot, bytes).await
    }

    async fn load_or_save(&self, slot: &Slot, bytes: &[u8]) -> Result<Zeroizing<Vec<u8>>> {
        Folder::of_user()?.load_or_save(slot, bytes).await
    }

    async fn keep_until(&self, slot: &Slot, end: Timestamp) -> Result<()> {
        Folder::of_user()?.keep_until(slot, end).await
    }

    async fn remove(&self, slot: &Slot) {
        if let Ok(folder) = Folder::of_user() {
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
            if terminal::is_watched() {
                _ = open::that_detached(url);
            }
        };
        oidc::log_in_with_browser(server, login, show).await
    }

    async fn ask_for_code(
        &self,
        server: &ServerUrl,
        address: &Identity,
        refusal: Option<&Error>,
    ) -> Result<Zeroizing<String>> {
        match refusal {
            Some(error) => terminal::warn(error),
            None => terminal::tell(format_args!(
                "if {} may log in at {server}, a code is on its way there; if none comes, look in the spam folder, or ask for an invitation",
                address.id()
            )),
        }
        let prompt = "enter the code, which has three groups of five characters:";
        let failed =
            |cause| Error::new(ErrorKind::Login, format_args!("cannot read the code: {cause}"));
        match terminal::ask(prompt, self.has_taken_stdin) {
            Ok(line) if line.is_empty() => {
                Err(refusal.cloned().unwrap_or_else(|| failed("the input has ended".into())))
            }
            line => line.map_err(|cause| failed(cause.to_string())),
        }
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
            Notice::Enrolled(url, end) => terminal::note(format_args!(
                "the invitation gets further keys from {url} until {end}, but only on this machine"
            )),
            Notice::EndedGeneration(identity) => keys::warn_of_ended_generation(identity),
            Notice::Warning(error) if self.is_polling => Failure::from(error.clone()).warn_hourly(),
            Notice::ServerFailed(_, error) | Notice::Warning(error) => {
                Failure::from(error.clone()).warn();
            }
            _ => {}
        }
    }
}
