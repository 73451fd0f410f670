//! Which authorities a client takes keys of: those that it was given, or one that it pinned on first use.

use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};

use byname::{Fingerprint, PublicParams};
use futures_util::future::join_all;

use crate::{
    Client, Driver, Error, Hint, Host, Notice, Result, ServerUrl, Slot,
    error::{ensure, error},
    protocol::AuthorityDescription,
};

pub struct Trust {
    given: Vec<PublicParams>,
    /// The authorities that keys can be fetched of, the current one first.
    pub served: Vec<PublicParams>,
    /// Whether `served` is the server's list, and not the given one.
    pub is_discovered: bool,
    /// The place in `served` of the newest that is given or pinned.
    first_trusted: usize,
}

impl Trust {
    pub fn new(given: Vec<PublicParams>) -> Self {
        Self { served: given.clone(), given, is_discovered: false, first_trusted: 0 }
    }

    /// The server must have one of the given authorities, or else the one that it had on first use.
    async fn learn(
        &mut self,
        host: &impl Host,
        url: &ServerUrl,
        described: &[AuthorityDescription],
    ) -> Result<()> {
        let mut served = parse_whole(described)?;
        // The user's own file says best where the server is.
        for own in self.given.iter().filter(|own| own.server().is_some()) {
            served
                .iter_mut()
                .filter(|it| it.fingerprint() == own.fingerprint())
                .for_each(|it| *it = own.clone());
        }
        let current = served[0].fingerprint();

        let saved = pins_of(host, url).await?;
        let pins: Vec<String> = match (&self.given[..], &saved[..]) {
            ([], []) => {
                host.notify(Notice::FirstUse(url, current));
                [current.to_string()].into()
            }
            ([], _) => saved.clone(),
            (given, _) => given.iter().map(|it| it.fingerprint().to_string()).collect(),
        };

        let is_pinned = |params: &PublicParams| pins.contains(&params.fingerprint().to_string());
        let first = served.iter().position(is_pinned).ok_or_else(|| mismatch(current, &pins[0]))?;
        // Only the current authority is pinned. The server could go back to the ones listed beside it.
        if first == 0 && !saved.contains(&current.to_string()) {
            let outcome = host.save(&pin_slot(url), format!("{current}\n").as_bytes()).await;
            if let (Err(error), []) = (outcome, &self.given[..]) {
                host.notify(Notice::Warning(&error.about("the authority was not pinned")));
            }
        }
        (self.served, self.is_discovered, self.first_trusted) = (served, true, first);
        Ok(())
    }

    fn authorities(&self, host: &impl Host) -> Result<&[PublicParams]> {
        let Self { given, served, first_trusted, .. } = self;
        let current = served.first().map(PublicParams::fingerprint).ok_or_else(|| {
            error!(InvalidArgument, "no authority is known: give one, or call discover")
        })?;
        if *first_trusted > 0 {
            if given.is_empty() {
                return Err(mismatch(current, &served[*first_trusted].fingerprint().to_string()));
            }
            host.notify(Notice::Replaced(current));
        }
        Ok(&served[*first_trusted..])
    }
}

/// Gives at least one authority.
fn parse_whole(described: &[AuthorityDescription]) -> Result<Vec<PublicParams>> {
    if let Some(number) = described.iter().find_map(|it| it.share) {
        let error =
            error!(WrongAuthority, "the server has only share {number} of a split authority");
        return Err(error.with_hint(Hint::GiveAllShares));
    }
    if described.is_empty() {
        return Err(Error::wrong_answer("it lists no authority"));
    }
    described.iter().map(|it| Ok(PublicParams::parse(&it.public_file)?)).collect()
}

/// The authorities that a server says it has, the current one first. There is at least one. Nothing
/// vouches for them, so compare a fingerprint.
pub async fn fetch_authorities(
    driver: &impl Driver,
    server: &ServerUrl,
) -> Result<Vec<PublicParams>> {
    let described = server.describe(driver).await;
    described.and_then(|it| parse_whole(&it.authorities)).map_err(|error| error.about(server))
}

/// The authority to encrypt to, for a sender who has only the address of its server. On first use the
/// server's authority is pinned in the host's storage. Later calls need no network, and only those work
/// `offline`.
pub async fn pinned_authority(
    driver: &impl Driver,
    host: &impl Host,
    server: &ServerUrl,
    offline: bool,
) -> Result<PublicParams> {
    let slot = |fingerprint: &str| Slot::new("authorities", &[fingerprint]);
    if let Some(pin) = pins_of(host, server).await?.first()
        && let Some(params) =
            host.load(&slot(pin)).await?.and_then(|it| PublicParams::parse(it).ok())
        && params.fingerprint().to_string() == *pin
    {
        return Ok(params);
    }
    ensure!(
        !offline,
        Unavailable,
        "{server} has not been used before, so its authority is not known offline"
    );
    let mut trust = Trust::new(Vec::new());
    let learn = async {
        trust.learn(host, server, &server.describe(driver).await?.authorities).await?;
        trust.authorities(host).map(|trusted| trusted[0].clone())
    };
    let params = learn.await.map_err(|error| error.about(server))?;
    // Without this copy, the server is only asked again.
    _ = host.save(&slot(&params.fingerprint().to_string()), params.serialize().as_bytes()).await;
    Ok(params)
}

fn pin_slot(server: &ServerUrl) -> Slot {
    Slot::new("servers", &[server.as_str()])
}

async fn pins_of(host: &impl Host, server: &ServerUrl) -> Result<Vec<String>> {
    let saved = host.load(&pin_slot(server)).await?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&saved).lines().map(Into::into).collect())
}

impl<D: Driver, H: Host> Client<D, H> {
    /// Asks the server which authorities it has, so that files from before a rotation open too. If the
    /// client was given no authority, the server's is pinned in the [`Host`]'s storage on first use.
    ///
    /// Any server of a split authority may lie, so their authorities are ignored. Those that do not
    /// answer are left out from here on.
    pub async fn discover(&mut self) -> Result<()> {
        let mut questions = Vec::new();
        for server in &self.servers {
            questions.push(server.url.describe(&self.driver));
        }
        let descriptions = join_all(questions).await;
        for (server, description) in self.servers.iter_mut().zip(descriptions) {
            let url = &server.url;
            let description = match description {
                Ok(it) if !self.is_split => {
                    self.trust.learn(&self.host, url, &it.authorities).await.map(|()| it)
                }
                other => other,
            };
            match description.map_err(|error| error.about(url)) {
                Ok(description) => server.description = Some(description),
                Err(error) if self.is_split => self.host.notify(Notice::ServerFailed(url, &error)),
                Err(error) => return Err(error),
            }
        }
        if self.servers.iter().all(|server| server.description.is_none()) {
            return Err(error!(Unavailable, "no server answers"));
        }
        self.servers.retain(|server| server.description.is_some());
        Ok(())
    }

    /// The newest trusted authority, and then those before it. There is at least one.
    ///
    /// It fails if the server has replaced an authority that was only pinned, since a key of the new one
    /// would rest on the server's word alone.
    pub fn authorities(&self) -> Result<&[PublicParams]> {
        self.trust.authorities(&self.host)
    }
}

fn mismatch(current: &Fingerprint, pinned: &str) -> Error {
    error!(WrongAuthority, "the server's authority is {current}, but {pinned} is pinned")
        .with_hint(Hint::GetNewAuthority)
}
