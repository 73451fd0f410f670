//! Finding the status of an authority, and remembering the newest one.

use alloc::{format, string::ToString};
use core::{fmt, mem, time::Duration};

use byname::{PublicParams, Timestamp, status::Status};

use crate::{Driver, Error, ErrorKind, Hint, Host, Notice, Result, ServerUrl, Slot, error::error};

/// A status of this age, in seconds, is fetched again.
const REFRESH_AGE: u64 = 5 * 60;
const TIMEOUT: Duration = Duration::from_secs(30);
/// For when another status can serve instead.
const SHORT_TIMEOUT: Duration = Duration::from_secs(5);

/// Where [`follow_status`] can get a status. It uses the first of the three that is there.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StatusSources {
    /// A status that the user chose.
    pub given: Option<Status>,
    /// The authority's server. Never take it from a ciphertext, a signature, a recipient string or a peer.
    pub server: Option<ServerUrl>,
    /// A status that came with the authority's public file. It also serves if the server does not answer.
    pub beside: Option<Status>,
    /// Ask the server even if the saved status is fresh.
    pub always_asks: bool,
    /// Use no network, and go on with the newest status at hand, even if it has expired or there is none.
    pub offline: bool,
}

/// Gives `params` with their status attached, or unchanged if no status is due.
///
/// The host's storage keeps the newest status of each authority. So an older one is refused, and once
/// there has been a status, one is due from then on. The server is asked when the saved status is five
/// minutes old. If it does not answer, an unexpired status serves.
pub async fn follow_status(
    driver: &impl Driver,
    host: &impl Host,
    params: &PublicParams,
    sources: &StatusSources,
) -> Result<PublicParams> {
    let finder = Finder::new(host, params, driver.now()?).await?;
    let StatusSources { given, server, beside, always_asks, offline } = sources;
    let found = match (given, server, beside) {
        (None, None, None) if !finder.is_due => Ok(params.clone()),
        _ if *offline => {
            let file = given.as_ref().or(beside.as_ref());
            return finder.newest_at_hand(file, finder.is_due || server.is_some()).await;
        }
        (Some(file), ..) | (None, None, Some(file)) => finder.adopt(file).await,
        (None, Some(server), _) => {
            finder.refresh(driver, server, beside.as_ref(), *always_asks).await
        }
        (None, None, None) => finder.serve(finder.saved.as_ref(), None).await,
    };
    found.map_err(|error| match error.kind() {
        ErrorKind::Library(byname::ErrorKind::StaleStatus) | ErrorKind::NoStatus => {
            error.with_hint(Hint::GoOffline)
        }
        _ => error,
    })
}

/// Fetches the status now, whatever is saved, and gives `params` with that status attached.
pub async fn fetch_status(
    driver: &impl Driver,
    host: &impl Host,
    params: &PublicParams,
    server: &ServerUrl,
) -> Result<PublicParams> {
    let fetch = async {
        let status = server.status(driver, params, TIMEOUT).await?;
        Finder::new(host, params, driver.now()?).await?.adopt_fetched(&status).await
    };
    fetch.await.map_err(|error| error.about(server))
}

struct Finder<'a, H> {
    host: &'a H,
    params: &'a PublicParams,
    now: Timestamp,
    slot: Slot,
    /// Whether a status was ever saved, even one that is of no use now.
    is_due: bool,
    /// Its signature is checked only if it is used.
    saved: Option<Status>,
}

impl<'a, H: Host> Finder<'a, H> {
    async fn new(host: &'a H, params: &'a PublicParams, now: Timestamp) -> Result<Self> {
        let slot = Slot::new("statuses", &[&params.fingerprint().to_string()]);
        let mut bytes = host.load(&slot).await?;
        let saved =
            bytes.as_mut().and_then(|bytes| Status::from_bytes(mem::take(&mut **bytes)).ok());
        // One that was saved under a wrong clock must not block every true status.
        let saved = saved.filter(|status| status.head().check_issued_by(now).is_ok());
        Ok(Self { host, params, now, slot, is_due: bytes.is_some(), saved })
    }

    fn age_of(&self, status: &Status) -> u64 {
        self.now.to_unix().saturating_sub(status.head().issued_at.to_unix())
    }

    fn is_fresh(&self, status: &Status) -> bool {
        self.age_of(status) < REFRESH_AGE
    }

    fn attach(&self, status: &Status) -> Result<PublicParams> {
        let params = self.params.with_status(status)?;
        Ok(params.check_status_at(self.now).map(|()| params)?)
    }

    /// Attaches a status that does not go back behind the saved one, and saves it.
    async fn adopt(&self, status: &Status) -> Result<PublicParams> {
        let is_saved = self.saved.as_ref().is_some_and(|it| it.as_bytes() == status.as_bytes());
        // A saved status that is damaged sets no limit.
        let earlier = self.saved.clone().filter(|_| !is_saved);
        let earlier = earlier.and_then(|it| self.attach(&it.ignoring_expiry()).ok());
        let params = earlier.as_ref().unwrap_or(self.params).with_status(status)?;
        params.check_status_at(self.now)?;
        if !is_saved && let Err(error) = self.host.save(&self.slot, status.as_bytes()).await {
            self.host.notify(Notice::Warning(&error.about("the status was not saved")));
        }
        Ok(params)
    }

    /// Two instances of a server sign the same entries at different times.
    async fn adopt_fetched(&self, status: &Status) -> Result<PublicParams> {
        let is_same_but_newer = |saved: &&Status| {
            saved.head().serial == status.head().serial && status.head().is_older_than(saved.head())
        };
        match self.saved.as_ref().filter(is_same_but_newer).map(|saved| self.attach(saved)) {
            Some(Ok(params)) => self.attach(status).map(|_| params),
            _ => self.adopt(status).await,
        }
    }

    async fn refresh(
        &self,
        driver: &impl Driver,
        server: &ServerUrl,
        beside: Option<&Status>,
        always_asks: bool,
    ) -> Result<PublicParams> {
        let fresh = self.saved.as_ref().filter(|it| !always_asks && self.is_fresh(it));
        if let Some(Ok(params)) = fresh.map(|it| self.attach(it)) {
            return Ok(params);
        }
        let at_hand = self.newer_of_saved_and(beside);
        let can_serve = at_hand.is_some_and(|it| it.head().check_at(self.now).is_ok());
        match server
            .status(driver, self.params, if can_serve { SHORT_TIMEOUT } else { TIMEOUT })
            .await
        {
            Ok(status) => {
                // The download took time, and another program may have saved a status meanwhile.
                let finder = Self::new(self.host, self.params, driver.now()?).await?;
                finder.adopt_fetched(&status).await.map_err(|error| error.about(server))
            }
            // Nobody could fetch the key of a file that was encrypted to this authority now.
            Err(cause) if cause.kind() == ErrorKind::WrongAuthority => {
                Err(cause.about(server).with_hint(Hint::GetNewAuthority))
            }
            Err(cause) => self.serve(at_hand, Some(&cause.about(server))).await,
        }
    }

    /// Uses a status in place of one that cannot be had, for this `cause`.
    async fn serve(&self, status: Option<&Status>, cause: Option<&Error>) -> Result<PublicParams> {
        let found = match status {
            Some(status) => self.adopt(status).await,
            None if self.is_due => Err(error!(
                NoStatus,
                "the saved status of the authority {} is from the future by this machine's clock, or is damaged",
                self.params.fingerprint()
            )),
            None => Err(error!(
                NoStatus,
                "the status of the authority {} is missing",
                self.params.fingerprint()
            )),
        };
        let params = found.map_err(|error| match cause {
            Some(cause) => {
                Error::new(error.kind(), format_args!("{error}, and no new one came: {cause}"))
            }
            None => error,
        })?;
        if let Some(status) = status.filter(|it| cause.is_some() || !self.is_fresh(it)) {
            let (age, issued_at) = (Age(self.age_of(status)), status.head().issued_at);
            let cause =
                cause.map(|it| format!(", because no new one came: {it}")).unwrap_or_default();
            let warning =
                error!(NoStatus, "using the status of {issued_at}, which is {age} old{cause}");
            self.host.notify(Notice::Warning(&warning));
        }
        Ok(params)
    }

    async fn newest_at_hand(&self, file: Option<&Status>, is_due: bool) -> Result<PublicParams> {
        let newest = self.newer_of_saved_and(file).map(|it| it.clone().ignoring_expiry());
        if newest.is_some() {
            return self.serve(newest.as_ref(), None).await;
        }
        if is_due {
            let warning = error!(NoStatus, "there is no status at hand, so no revocation is seen");
            self.host.notify(Notice::Warning(&warning));
        }
        Ok(self.params.clone())
    }

    /// A file of another authority is chosen, so that it is refused.
    fn newer_of_saved_and<'s>(&'s self, file: Option<&'s Status>) -> Option<&'s Status> {
        match (&self.saved, file) {
            (Some(saved), Some(file))
                if file.authority() == saved.authority()
                    && file.head().is_older_than(saved.head()) =>
            {
                Some(saved)
            }
            (saved, file) => file.or(saved.as_ref()),
        }
    }
}

/// Seconds, shown in the largest unit of which there are two.
struct Age(u64);

impl fmt::Display for Age {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(86_400, "days"), (3600, "hours"), (60, "minutes")];
        let (length, unit) =
            units.into_iter().find(|(it, _)| self.0 >= 2 * it).unwrap_or((1, "seconds"));
        write!(f, "{} {unit}", self.0 / length)
    }
}
