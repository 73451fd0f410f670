//! Logging in with a code that the key server sends by e-mail.

use alloc::string::String;
use core::fmt;

use byname::{Identity, RandomSource};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use crate::{
    Driver, ErrorKind, Host, Notice, Result, ServerUrl, Slot, code,
    error::{ensure, error},
    protocol::{CodeConfirmation, CodeRequest, MAIL_CODES_PATH, MAIL_SESSIONS_PATH, Nothing},
};

const PREFIX: &str = "bym";
const SECRET_LEN: usize = 5;

/// How often a person may mistype the code. A code that is not for the server is never sent, and so costs
/// none of the server's tries.
const MAX_ENTRIES: usize = 5;

/// 40 secret bits, and 20 that are hashed from those and the server's origin: three groups of five
/// hexadecimal digits.
///
/// A hostile server could ask an honest one to mail a code, and wait for the user to type it. The client
/// sees from the 20 bits that the code is not its own server's.
pub struct MailCode(Zeroizing<String>);

impl MailCode {
    /// A new code, for `server` to send.
    pub fn generate(server: &ServerUrl, rng: &mut dyn RandomSource) -> byname::Result<Self> {
        let mut secret = Zeroizing::new([0; SECRET_LEN]);
        rng.fill(&mut *secret)?;
        Ok(Self::of(&*secret, server))
    }

    /// Reads a code that `server` must have sent. Case, dashes and spaces do not matter.
    pub fn parse(typed: &str, server: &ServerUrl) -> Result<Self> {
        // A digit more makes whole bytes.
        let typed =
            code::parse::<8>("", &Zeroizing::new([typed, "0"].concat())).ok_or_else(|| {
                error!(
                    Unauthenticated,
                    "a code is three groups of five characters, each 0 to 9 or a to f"
                )
            })?;
        let expected = Self::of(&typed[..SECRET_LEN], server);
        let is_own = code::format("", &*typed, 5).strip_suffix("-0") == Some(&**expected.0);
        ensure!(
            is_own,
            Unauthenticated,
            "this code is mistyped, or the mail that has it names another server than {}",
            server.origin()
        );
        Ok(expected)
    }

    fn of(secret: &[u8], server: &ServerUrl) -> Self {
        let check = Sha256::new_with_prefix("byname/v1/mail-code")
            .chain_update(secret)
            .chain_update(server.origin());
        let mut text =
            code::format("", &Zeroizing::new([secret, &check.finalize()[..3]].concat()), 5);
        text.truncate(17);
        Self(text)
    }

    /// The code as it is sent.
    pub fn text(&self) -> &str {
        &self.0
    }
}

/// A login by e-mail: a secret of the client that asked for the code. Once that client has given the code,
/// the secret gets the address's keys for half an hour.
#[derive(Clone, PartialEq, Eq)]
pub struct MailSession(Zeroizing<[u8; 32]>);

impl MailSession {
    /// Asks `server` to mail a code. The reply does not show whether the address may log in.
    pub async fn request(
        driver: &impl Driver,
        server: &ServerUrl,
        address: &Identity,
    ) -> Result<Self> {
        let is_address = address.domain().is_some() && address.attributes().count() == 1;
        ensure!(is_address, InvalidArgument, "{address} is not an email address");
        let mut session = Self(Zeroizing::default());
        driver.random().fill(&mut *session.0).map_err(byname::Error::from)?;
        let request = CodeRequest {
            address: address.id(),
            origin: server.origin().into(),
            session: session.text(),
        };
        server.post(driver, MAIL_CODES_PATH, &request).await.map(|Nothing {}| session)
    }

    /// Gives the server the code that the user has typed. After a typing error, call this again.
    pub async fn confirm(
        &self,
        driver: &impl Driver,
        server: &ServerUrl,
        typed: &str,
    ) -> Result<()> {
        let request =
            CodeConfirmation { session: self.text(), code: MailCode::parse(typed, server)?.0 };
        server.post(driver, MAIL_SESSIONS_PATH, &request).await.map(|Nothing {}| ())
    }

    /// Reads a session's [`text`](Self::text).
    pub fn parse(text: &str) -> Result<Self> {
        code::parse(PREFIX, text)
            .map(Self)
            .ok_or_else(|| error!(Unauthenticated, "not a mail session"))
    }

    /// The secret as text, to keep while the user looks for the mail.
    pub fn text(&self) -> Zeroizing<String> {
        code::format(PREFIX, &*self.0, 64)
    }

    /// A saved session, unless `fresh`, or else a new one. Also gives whether it was saved.
    pub(crate) async fn log_in(
        driver: &impl Driver,
        host: &impl Host,
        server: &ServerUrl,
        address: &Identity,
        fresh: bool,
    ) -> Result<(Self, bool)> {
        let slot = Slot::new("logins", &[server.as_str(), address.as_str()]);
        let saved = host.load(&slot).await.ok().flatten().filter(|_| !fresh);
        if let Some(session) = saved.and_then(|text| Self::parse(str::from_utf8(&text).ok()?).ok())
        {
            return Ok((session, true));
        }
        let (session, mut refusal) = (Self::request(driver, server, address).await?, None);
        for entry in 1..=MAX_ENTRIES {
            let typed = host.ask_for_code(server, address, refusal.as_ref()).await?;
            match session.confirm(driver, server, &typed).await {
                Ok(()) => break,
                Err(error) if error.kind() == ErrorKind::Unauthenticated && entry < MAX_ENTRIES => {
                    refusal = Some(error);
                }
                Err(error) => return Err(error),
            }
        }
        if let Err(error) = host.save(&slot, session.text().as_bytes()).await {
            host.notify(Notice::Warning(&error.about("the login was not saved")));
        }
        Ok((session, false))
    }
}

impl fmt::Debug for MailCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MailCode").finish_non_exhaustive()
    }
}

impl fmt::Debug for MailSession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MailSession").finish_non_exhaustive()
    }
}
