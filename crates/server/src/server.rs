//! A key server without its sockets: `serve` gives it connections, and tests call it directly.

use std::{net::SocketAddr, path::PathBuf, sync::Arc};

use axum::Router;
use byname_client::{
    ServerUrl,
    protocol::{AuthorityDescription, Description},
};

use crate::{
    Clock, Config, Master, Result,
    http::{self, App, WebApp},
    masters,
    metrics::Metrics,
    oidc::{ProviderConfig, Providers},
    policy::Policy,
    rate_limit::RateLimit,
    service::{KeyService, Nonces},
    store::{GroupCommit, Location, Startup, Store},
};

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

/// One instance of the key server.
#[derive(Clone)]
pub struct Server(Arc<App>);

impl Server {
    /// Opens the store, and starts to fetch the providers' signing keys.
    pub async fn start(options: ServeOptions, clock: Arc<dyn Clock>) -> Result<Self> {
        let ServeOptions { masters, config, database, init, restored, state_folder, .. } = options;
        let (masters, files): (Vec<_>, Vec<_>) = masters.into_iter().unzip();
        masters::check(&masters)?;
        if matches!(&masters[0], Master::Whole(it) if it.public_params().server().is_none()) {
            explain_publishing(config.public_url.as_ref());
        }
        let with_url = |master: Master| master.with_server(config.public_url.as_ref());
        let masters = masters.into_iter().map(with_url).collect::<Result<Vec<_>>>()?;
        let description = describe(&masters, &config);
        let startup = Startup {
            files: &files,
            state_folder: state_folder.as_deref(),
            may_create: init,
            is_restored: restored,
            now: clock.now()?,
        };
        let store = Store::for_server(database, config.database, &masters, &startup).await?;

        let (limits, metrics) = (config.limits, Metrics::new());
        Ok(Self(Arc::new(App {
            description,
            pages: WebApp::built_in(masters.iter().any(|master| master.share_number().is_some())),
            allowed_origins: config.allowed_origins,
            trusted_proxies: config.trusted_proxies,
            metrics_clients: config.metrics_clients,
            client_limit: RateLimit::new(limits.client_per_minute, "address", &clock),
            health: None.into(),
            service: KeyService {
                statuses: masters.iter().map(|_| None.into()).collect(),
                masters: masters.into_iter().map(Arc::new).collect(),
                providers: Providers::start(config.providers, &metrics, &clock),
                policy: Policy {
                    allow: config.allow,
                    recover: config.recover,
                    renew: config.renew,
                },
                nonces: Nonces::new(&store.nonce_key().await?)?,
                commits: GroupCommit::start(store.clone(), Arc::clone(&clock)),
                store,
                requester_limit: RateLimit::new(limits.identity_per_minute, "identity", &clock),
                unknown_limit: RateLimit::new(
                    limits.audited_strangers_per_minute,
                    "caller",
                    &clock,
                ),
                metrics,
                clock,
            },
        })))
    }

    /// All routes. Each request needs its peer's [`SocketAddr`] as an extension.
    pub fn router(&self) -> Router {
        http::router(&self.0)
    }

    /// The open store.
    pub fn store(&self) -> &Store {
        &self.0.service.store
    }

    /// Forgets idle clients and old nonces. Call it about once a minute.
    pub async fn clean_up(&self) -> Result<()> {
        let App { client_limit, service, .. } = &*self.0;
        client_limit.forget_idle();
        service.requester_limit.forget_idle();
        service.store.forget_old_nonces(service.clock.now()?).await
    }

    pub(crate) fn current_fingerprint(&self) -> String {
        self.0.service.masters[0].fingerprint()
    }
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

fn describe(masters: &[Master], config: &Config) -> Description {
    let authority = |master: &Master| AuthorityDescription {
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
    }
}
