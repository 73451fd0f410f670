//! The server as a process: its log, its socket and its signals.

use std::{sync::Arc, time::Duration};

use byname::text::Printable;
use tokio::{runtime::Runtime, sync::watch};
use tracing::{Level, Subscriber};
use tracing_appender::non_blocking::NonBlockingBuilder;
use tracing_subscriber::{filter::Targets, fmt::MakeWriter, prelude::*};

use crate::{
    Config, Error, Result, ServeOptions, Server,
    clock::SystemClock,
    http::{Listener, Terms},
    masters,
    server::Place,
};

/// Runs the server until a signal stops it, and logs to standard error. `ready` gets the server's URL. On SIGHUP,
/// `reread` gives the configuration again.
pub fn serve(
    options: ServeOptions,
    reread: impl Fn() -> Result<Config, String>,
    ready: impl FnOnce(&str),
) -> Result<()> {
    // If nothing reads the log, lines are dropped and the server keeps running.
    let writer = NonBlockingBuilder::default().buffered_lines_limit(16_384);
    let (writer, _flush_at_the_end) = writer.finish(std::io::stderr());
    _ = json_log(writer).try_init();
    Runtime::new().map_err(Error::new)?.block_on(run(options, reread, ready))
}

/// Checks the configuration and the files that it names. Only with `init` is the store touched: opening it
/// migrates it and makes the first authority the current one, which a running server must not meet.
pub fn check(options: ServeOptions) -> Result<()> {
    Terms::new(options.address(), &options.config)?;
    Place::of(&options).check(&options.config)?;
    if !options.init {
        return masters::check_apart(options.masters.iter().map(|(master, _)| master));
    }
    let create =
        async { Server::start(options, Arc::new(SystemClock)).await?.store().close().await };
    Runtime::new().map_err(Error::new)?.block_on(create)
}

/// Writes this crate's events as lines of JSON. A library's events could show a query or a header.
pub fn json_log(
    writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static,
) -> impl Subscriber + Send + Sync {
    let format = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false);
    let format = format.with_writer(writer).log_internal_errors(false);
    let filter = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    tracing_subscriber::registry().with(format).with(filter)
}

async fn run(
    mut options: ServeOptions,
    reread: impl Fn() -> Result<Config, String>,
    ready: impl FnOnce(&str),
) -> Result<()> {
    let terms = watch::Sender::new(Terms::new(options.address(), &options.config)?);
    let (stop, mut hangups) = signals().map_err(Error::new)?;
    let listener = Listener::bind(options.address(), terms.subscribe()).await?;
    let (address, fixed) = (listener.address, fixed_settings(&options.config));
    options.listen = Some(address);
    let server = Server::start(options, Arc::new(SystemClock)).await?;

    let (url, authority) = (&listener.url(), server.current_fingerprint());
    tracing::info!(url, authority, store = %Printable(server.store().location()), "listening");
    tokio::spawn(clean_up_every_minute(server.clone()));
    tokio::spawn(save_checkpoint_every_second(server.clone()));
    ready(url);

    let reload = || -> Result<()> {
        let config = reread().map_err(Error::new)?;
        let (new_terms, needs_restart) =
            (Terms::new(address, &config)?, fixed_settings(&config) != fixed);
        server.reload(config)?;
        terms.send_replace(new_terms);
        tracing::info!("reloaded");
        if needs_restart {
            tracing::warn!("a change of listen, database or the first public_url needs a restart");
        }
        Ok(())
    };
    let reloading = async {
        loop {
            hangups().await;
            if let Err(error) = reload() {
                let (cause, hint) = (Printable(&error), error.hint());
                tracing::error!(%cause, hint, "cannot reload; the earlier configuration stays in use");
            }
        }
    };
    tokio::select! { () = listener.serve(server.router(), stop) => {}, () = reloading => {} }
    _ = server.store().close().await;
    tracing::info!("stopped");
    Ok(())
}

fn fixed_settings(config: &Config) -> impl PartialEq + use<> {
    (
        config.listen,
        config.database.as_ref().map(ToString::to_string),
        config.public_urls.first().cloned(),
    )
}

async fn clean_up_every_minute(server: Server) {
    loop {
        tokio::time::sleep(Duration::from_secs(60)).await;
        // If the store is down, requests and the health check report it.
        _ = server.clean_up().await;
    }
}

/// This is how the server learns of a revocation that was made on another machine.
async fn save_checkpoint_every_second(server: Server) {
    let mut was_failing = false;
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        let saved = server.store().save_checkpoint().await;
        if let (Err(error), false) = (&saved, was_failing) {
            tracing::error!(cause = %Printable(error), hint = error.hint(), "cannot save a checkpoint");
        }
        was_failing = saved.is_err();
    }
}

/// Gives what waits for the signal to stop, and for each SIGHUP. The handlers are set at once, so that no signal
/// after the first log line is missed.
#[cfg(unix)]
fn signals() -> std::io::Result<(impl Future<Output = ()>, impl AsyncFnMut())> {
    use tokio::signal::unix::{SignalKind, signal};

    // Once SIGXFSZ is caught, a write past the size limit fails like one to a full disk.
    drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut hangup = signal(SignalKind::hangup())?;
    let stop = async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        tracing::info!("stopping");
    };
    Ok((stop, async move || _ = hangup.recv().await))
}

#[cfg(windows)]
fn signals() -> std::io::Result<(impl Future<Output = ()>, impl AsyncFnMut())> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok((async move { _ = interrupt.recv().await }, async || std::future::pending().await))
}
