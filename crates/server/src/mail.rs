//! The two mails that a server sends: a login's code, and an invitation. Their text is fixed, and of all that a
//! requester typed only the address reaches them.

use std::{env, time::Duration};

use byname_client::{InvitationCode, MailCode, ServerUrl};
use lettre::{
    Address, AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor,
    message::{Mailbox, header::ContentType},
    transport::smtp,
};
use serde::Deserialize;
use url::Url;
use zeroize::Zeroizing;

use crate::{Error, Result, error::ensure};

const VARIABLE: &str = "BYNAME_SMTP_URL";
const TIMEOUT: Duration = Duration::from_secs(15);
const TLS_HINT: &str = "the mail server needs STARTTLS or TLS, with a certificate for its name; for a private CA, \
    name its certificate in SSL_CERT_FILE";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MailConfig {
    url: Option<Zeroizing<String>>,
    sender: String,
}

#[derive(Clone)]
pub struct Mailer {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    sender: Mailbox,
}

impl Mailer {
    /// No error shows the URL, which may hold a password.
    pub fn new(MailConfig { url, sender }: &MailConfig) -> Result<Self> {
        let new = || {
            let url = url.clone().or_else(|| env::var(VARIABLE).ok().map(Zeroizing::new));
            let url =
                secured(&url.ok_or_else(|| Error::new(format_args!("set url, or {VARIABLE}")))?)?;
            let transport =
                AsyncSmtpTransport::<Tokio1Executor>::from_url(url.as_str()).map_err(Error::new)?;
            let sender = sender
                .parse()
                .map_err(|_| Error::new("sender must be an address, or Name <address>"))?;
            Ok(Self { transport: transport.build(), sender })
        };
        new().map_err(|error: Error| error.about("[mail]"))
    }

    /// Checks that the mail server would take a mail now.
    pub async fn check(&self) -> Result<()> {
        ensure!(
            within_time(self.transport.test_connection()).await?,
            "the mail server has hung up"
        );
        Ok(())
    }

    pub async fn send_code(&self, to: Address, server: &ServerUrl, code: &MailCode) -> Result<()> {
        let (origin, code) = (server.origin(), code.text());
        let text = format!(
            "Your code for the key server {origin} is:\n\n    {code}\n\n\
             It works for 15 minutes. Type it only where you asked for it, and never\n\
             tell it to anyone: with this code they could open your encrypted files.\n\n\
             If you did not ask for a code, ignore this mail.\n"
        );
        self.send(to, format!("Your code for {origin}"), text).await
    }

    pub async fn send_invitation(
        &self,
        to: Address,
        server: &ServerUrl,
        code: &InvitationCode,
    ) -> Result<()> {
        let text = format!(
            "You are invited to get your key from the key server {server}\n\
             With the key, you can open files that are encrypted to your address.\n\n\
             Open this link on the device on which you will read them:\n\n{}\n\n\
             Do not forward this mail: whoever uses the link first gets your key.\n",
            *code.link(server)
        );
        self.send(to, format!("Your invitation to {}", server.origin()), text).await
    }

    async fn send(&self, to: Address, subject: String, text: String) -> Result<()> {
        let head = Message::builder()
            .from(self.sender.clone())
            .to(to.into())
            .subject(subject)
            .message_id(None);
        let mail = head.header(ContentType::TEXT_PLAIN).body(text).map_err(Error::new)?;
        within_time(self.transport.send(mail)).await.map(drop)
    }
}

/// By itself, lettre speaks to an `smtp://` server in plaintext.
fn secured(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "smtp" | "smtps"));
    let mut url = url.ok_or_else(|| {
        Error::new("the URL must be like smtp://USER:PASSWORD@HOST:587 or smtps://HOST")
            .with_hint("in a password, write # as %23, / as %2F and ? as %3F")
    })?;
    let is_local =
        byname_client::http::secure_url(&format!("http://{}", url.host_str().unwrap_or_default()))
            .is_ok();
    let demands_tls = match url.query().unwrap_or_default() {
        "" => !is_local,
        "tls=required" => true,
        "tls=none" => false,
        _ => return Err(Error::new("the URL may end only in ?tls=required or ?tls=none")),
    };
    url.set_query(demands_tls.then_some("tls=required"));
    Ok(url)
}

async fn within_time<T>(work: impl Future<Output = Result<T, smtp::Error>>) -> Result<T> {
    let outcome = tokio::time::timeout(TIMEOUT, work).await;
    outcome.map_err(|_| Error::new("the mail server does not answer"))?.map_err(|error| match error
        .status()
    {
        // The server's own words could put an address into the log.
        Some(status) => {
            Error::new(format_args!("the mail server refuses, with the status {status}"))
        }
        None if ["TLS", "certificate"].iter().any(|word| error.to_string().contains(word)) => {
            Error::new(error).about("the mail server").with_hint(TLS_HINT)
        }
        None => Error::new(error).about("the mail server"),
    })
}
