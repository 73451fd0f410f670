//! Starting and stopping.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use byname::text::Printable;
use byname_client::protocol::{AuthorityDescription, Description};
use tracing::Level;
use tracing_appender::non_blocking::NonBlockingBuilder;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::{
    Config, Error, Master, Result,
    desk::{self, Desk, Nonces},
    error::ensure,
    http::{self, App, Listener, WebApp},
    masters::check_distinct,
    metrics::Metrics,
    oidc::{ProviderConfig, Providers},
    policy::Policy,
    rate_limit::RateLimit,
    store::{Ledger, Location, Store},
};

const DEFAULT_ADDRESS: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 8470);

/// What `byname serve` was given.
pub struct ServeOptions {
    /// Each with the file that it came from. The current one comes first.
    pub masters: Vec<(Master, PathBuf)>,
    /// The configuration.
    pub config: Config,
    /// In place of the configuration's.
    pub listen: Option<SocketAddr>,
    /// In place of the store beside the masters' files.
    pub database: Option<Location>,
    /// Whether a store may be created.
    pub init: bool,
}

/// Runs the server until it is told to stop. `ready` gets its URL. It logs JSON to standard error.
pub fn serve(options: ServeOptions, ready: impl FnOnce(&str)) -> Result<()> {
    // Lines are dropped rather than let a log that nobody reads stop the server.
    let writer = NonBlockingBuilder::default().buffered_lines_limit(16_384);
    let (writer, _flush_at_the_end) = writer.finish(std::io::stderr());
    // Only this crate's events: a library's could show a query or a header.
    let format = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false);
    let format = format.with_writer(writer).log_internal_errors(false);
    let filter = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    _ = tracing_subscriber::registry().with(format).with(filter).try_init();
    tokio::runtime::Runtime::new().map_err(Error::new)?.block_on(run(options, ready))
}

async fn run(options: ServeOptions, ready: impl FnOnce(&str)) -> Result<()> {
    let ServeOptions { masters, mut config, listen, database, init } = options;
    let (masters, files): (Vec<_>, Vec<_>) = masters.into_iter().unzip();
    ensure!(!masters.is_empty(), "a server needs an authority");
    check_distinct(&masters)?;

    let address = listen.or(config.listen).unwrap_or(DEFAULT_ADDRESS.into());
    if !address.ip().is_loopback() && config.tls.is_none() && config.trusted_proxies.is_empty() {
        return Err(Error::new(format_args!("credentials would reach {address} unencrypted"))
            .with_hint("configure [tls], or trusted_proxies if a proxy ends TLS"));
    }
    let stop = stop_signal().map_err(Error::new)?;
    let listener = Listener::bind(address, config.tls.as_ref()).await?;
    let store =
        Store::for_server(database, config.database.take(), (&masters, &files), init).await?;

    let (url, authority) = (&listener.url, masters[0].fingerprint());
    tracing::info!(url, authority, store = %Printable(store.location()), "listening");
    let allowed_origins = std::mem::take(&mut config.allowed_origins);
    let app = Arc::new(assemble(masters, config, &store).await?);
    tokio::spawn(tidy_up(Arc::clone(&app)));
    ready(url);

    listener.serve(http::router(&app, &allowed_origins), stop).await;
    store.close().await;
    tracing::info!("stopped");
    Ok(())
}

async fn assemble(masters: Vec<Master>, config: Config, store: &Store) -> Result<App> {
    let Config { providers, allow, recover, renew, limits, trusted_proxies, .. } = config;
    let describe = |master: &Master| AuthorityDescription {
        fingerprint: master.fingerprint(),
        public_file: master.public_params().serialize(),
        share: master.share_number(),
    };
    let logins = |is_offered: fn(&ProviderConfig) -> bool| {
        providers.iter().filter(|it| is_offered(it)).map(ProviderConfig::describe).collect()
    };
    let pages = WebApp::built_in(masters.iter().any(|master| master.share_number().is_some()));
    let description = Description {
        authorities: masters.iter().map(describe).collect(),
        logins: logins(|provider| provider.login),
        app_logins: logins(ProviderConfig::is_for_app),
        renewal: !renew.is_empty(),
    };
    let metrics = Metrics::new();
    let desk = Desk {
        masters: masters.into_iter().map(Arc::new).collect(),
        providers: Providers::start(providers, &metrics),
        policy: Policy { allow, recover, renew },
        nonces: Nonces::new(&store.nonce_key().await?)?,
        store: store.clone(),
        ledger: Ledger::start(store.clone()),
        requester_limit: RateLimit::new(limits.identity_per_minute, "identity"),
        stranger_limit: RateLimit::new(limits.audited_strangers_per_minute, "stranger"),
        cores: desk::one_for_each_core(),
        metrics,
    };
    let client_limit = RateLimit::new(limits.client_per_minute, "address");
    Ok(App { desk, description, pages, trusted_proxies, client_limit, health: None.into() })
}

async fn tidy_up(app: Arc<App>) {
    loop {
        tokio::time::sleep(Duration::from_secs(60)).await;
        app.client_limit.forget_idle();
        app.desk.requester_limit.forget_idle();
        if let Ok(now) = desk::now() {
            // If the store is down, requests and the health check say so.
            _ = app.desk.store.forget_old_nonces(now).await;
        }
    }
}

/// The handlers are set at once, so that no signal after the first log line is missed.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    // Once SIGXFSZ is caught, a write past the size limit fails like one to a full disk.
    drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        tracing::info!("stopping");
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
