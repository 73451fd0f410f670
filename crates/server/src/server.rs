//! A key server without its sockets: `serve` gives it connections, and tests call it directly.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::Arc,
};

use axum::{Router, extract::Request};
use byname_client::{
    ServerUrl,
    protocol::{AuthorityDescription, Description},
};
use tokio::sync::watch;
use tower::{ServiceExt, service_fn};

use crate::{
    Clock, Config, Error, Master, Result,
    error::ensure,
    http::{self, App, WebApp},
    mail::Mailer,
    masters,
    metrics::Metrics,
    oidc::{ProviderConfig, Providers},
    rules::Rules,
    service::{KeyService, Nonces},
    store::{GroupCommit, Location, Startup, Store},
};

const DEFAULT_ADDRESS: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 8470);

/// The arguments of `byname serve`.
pub struct ServeOptions {
    /// Each with the file that it came from. The current one comes first.
    pub masters: Vec<(Master, PathBuf)>,
    /// The configuration.
    pub config: Config,
    /// Overrides the configuration's address.
    pub listen: Option<SocketAddr>,
    /// The store to use in place of the one beside the masters' files.
    pub database: Option<Location>,
    /// Whether a store may be created.
    pub init: bool,
    /// Whether a backup has replaced the store.
    pub restored: bool,
    /// The user's folder for Byname's state, which gets a copy of the store's checkpoint.
    pub state_folder: Option<PathBuf>,
}

impl ServeOptions {
    pub(crate) fn address(&self) -> SocketAddr {
        self.listen.or(self.config.listen).unwrap_or(DEFAULT_ADDRESS.into())
    }
}

/// Where the server is, apart from what its configuration says.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) address: SocketAddr,
    /// The URL that was given to `setup --server`.
    set_up_url: Option<String>,
}

impl Place {
    pub(crate) fn of(options: &ServeOptions) -> Self {
        let set_up_url =
            options.masters.first().and_then(|(it, _)| it.public_params().server().map(Into::into));
        Self { address: options.address(), set_up_url }
    }

    /// Checks what parsing a configuration cannot, and gives the URLs to which logins are bound.
    pub(crate) fn check(&self, config: &Config) -> Result<Vec<ServerUrl>> {
        Providers::check(&config.providers)?;
        config.mail.as_ref().map(Mailer::new).transpose()?;
        if !config.public_urls.is_empty() {
            return Ok(config.public_urls.clone());
        }
        let (address, scheme) = (self.address, if config.tls.is_some() { "https" } else { "http" });
        let on_loopback =
            [format!("{scheme}://{address}"), format!("{scheme}://localhost:{}", address.port())];
        let urls =
            self.set_up_url.iter().chain(on_loopback.iter().filter(|_| address.ip().is_loopback()));
        let urls = urls.map(|url| url.parse()).collect::<Result<Vec<_>, _>>()?;
        if urls.is_empty()
            && (config.mail.is_some() || config.providers.iter().any(ProviderConfig::is_for_people))
        {
            return Err(Error::new(
                "a server with logins must know its own URL, because logins are bound to it",
            )
            .with_hint("set public_url, or add --public-url"));
        }
        Ok(urls)
    }
}

/// One instance of the key server.
#[derive(Clone)]
pub struct Server {
    current: watch::Sender<(Arc<App>, Router)>,
    place: Place,
    store: Store,
}

impl Server {
    /// Opens the store, and starts to fetch the providers' signing keys.
    pub async fn start(options: ServeOptions, clock: Arc<dyn Clock>) -> Result<Self> {
        let place = Place::of(&options);
        let ServeOptions { masters, mut config, database, init, restored, state_folder, .. } =
            options;
        let (own_urls, public_url) = (place.check(&config)?, config.public_urls.first());
        let (masters, files): (Vec<_>, Vec<_>) = masters.into_iter().unzip();
        ensure!(!masters.is_empty(), "a server needs an authority");
        masters::check_apart(&masters)?;
        if matches!(&masters[0], Master::Whole(it) if it.public_params().server().is_none()) {
            explain_publishing(public_url);
        }
        let masters =
            masters.into_iter().map(|it| it.with_server(public_url)).collect::<Result<Vec<_>>>()?;
        let startup = Startup {
            files: &files,
            state_folder: state_folder.as_deref(),
            may_create: init,
            is_restored: restored,
            now: clock.now()?,
        };
        let store = Store::for_server(database, config.database.take(), &masters, &startup).await?;

        let metrics = Arc::new(Metrics::new());
        let unconfigured = KeyService {
            statuses: masters.iter().map(|_| None.into()).collect(),
            masters: masters.into_iter().map(Arc::new).collect(),
            rules: Rules::new(
                Config::default(),
                Vec::new(),
                &Providers::default(),
                &metrics,
                &clock,
            )?
            .into(),
            nonces: Nonces::new(&store.nonce_key().await?)?,
            commits: GroupCommit::start(store.clone(), Arc::clone(&clock)),
            store: store.clone(),
            metrics,
            clock,
        };
        Ok(Self {
            current: watch::Sender::new(configured(&unconfigured, config, own_urls)?),
            place,
            store,
        })
    }

    /// Follows another configuration from the next request on. On failure nothing changes.
    pub fn reload(&self, config: Config) -> Result<()> {
        let own_urls = self.place.check(&config)?;
        _ = self.current.send_replace(configured(&self.app().service, config, own_urls)?);
        Ok(())
    }

    /// All routes. Each request needs its peer's [`SocketAddr`] as an extension.
    pub fn router(&self) -> Router {
        let current = self.current.subscribe();
        Router::new().fallback_service(service_fn(move |request: Request| {
            current.borrow().1.clone().oneshot(request)
        }))
    }

    /// The open store.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Forgets idle clients, old nonces and old logins by e-mail. Call it about once a minute.
    pub async fn clean_up(&self) -> Result<()> {
        let KeyService { rules, clock, .. } = &self.app().service;
        rules.forget_idle_clients();
        self.store.forget_old_nonces(clock.now()?).await?;
        self.store.forget_old_mail_logins(clock.now()?).await
    }

    pub(crate) fn current_fingerprint(&self) -> String {
        self.app().service.masters[0].fingerprint()
    }

    fn app(&self) -> Arc<App> {
        Arc::clone(&self.current.borrow().0)
    }
}

fn configured(
    earlier: &KeyService,
    config: Config,
    own_urls: Vec<ServerUrl>,
) -> Result<(Arc<App>, Router)> {
    let KeyService { masters, rules, metrics, clock, .. } = earlier;
    let app = Arc::new(App {
        description: describe(masters, &config),
        pages: WebApp::built_in(masters.iter().any(|master| master.share_number().is_some())),
        allowed_origins: config.allowed_origins.clone(),
        trusted_proxies: config.trusted_proxies.clone(),
        metrics_clients: config.metrics_clients.clone(),
        health: None.into(),
        service: KeyService {
            rules: Rules::new(config, own_urls, &rules.providers, metrics, clock)?.into(),
            ..earlier.clone()
        },
    });
    let router = http::router(&app);
    Ok((app, router))
}

fn explain_publishing(public_url: Option<&ServerUrl>) {
    let steps = match public_url {
        Some(url) => format!("give them the file at {url}/authority.pub"),
        None => "set public_url or --public-url, and give them the server's /authority.pub".into(),
    };
    tracing::warn!(
        "this authority was set up without a server's URL, so senders who have its first authority.pub see no revocation; {steps}"
    );
}

fn describe(masters: &[Arc<Master>], config: &Config) -> Description {
    let authority = |master: &Arc<Master>| AuthorityDescription {
        fingerprint: master.fingerprint(),
        public_file: master.public_params().serialize(),
        share: master.share_number(),
    };
    let logins = |is_offered: fn(&ProviderConfig) -> bool| {
        config.providers.iter().filter(|it| is_offered(it)).map(ProviderConfig::describe).collect()
    };
    Description {
        authorities: masters.iter().map(authority).collect(),
        logins: logins(|provider| provider.login),
        app_logins: logins(ProviderConfig::is_for_app),
        renewal: !config.renew.is_empty(),
        mail: config.mail.is_some() && config.allow.iter().any(|rule| rule.provider == "mail"),
    }
}
