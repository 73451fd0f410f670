//! The server as a process: its log, its socket and its signals.

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use byname::text::Printable;
use tracing::{Level, Subscriber};
use tracing_appender::non_blocking::NonBlockingBuilder;
use tracing_subscriber::{filter::Targets, fmt::MakeWriter, prelude::*};

use crate::{Error, Result, ServeOptions, Server, clock::SystemClock, http::Listener};

const DEFAULT_ADDRESS: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 8470);

/// Runs the server until a signal stops it, and logs to standard error. `ready` gets the server's URL.
pub fn serve(options: ServeOptions, ready: impl FnOnce(&str)) -> Result<()> {
    // If nothing reads the log, lines are dropped and the server keeps running.
    let writer = NonBlockingBuilder::default().buffered_lines_limit(16_384);
    let (writer, _flush_at_the_end) = writer.finish(std::io::stderr());
    _ = json_log(writer).try_init();
    tokio::runtime::Runtime::new().map_err(Error::new)?.block_on(run(options, ready))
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

async fn run(options: ServeOptions, ready: impl FnOnce(&str)) -> Result<()> {
    let config = &options.config;
    let address = options.listen.or(config.listen).unwrap_or(DEFAULT_ADDRESS.into());
    if !address.ip().is_loopback() && config.tls.is_none() && config.trusted_proxies.is_empty() {
        return Err(Error::new(format_args!("credentials would reach {address} unencrypted"))
            .with_hint("configure [tls], or set trusted_proxies if a proxy handles TLS"));
    }
    let stop = stop_signal().map_err(Error::new)?;
    let listener = Listener::bind(address, config.tls.as_ref()).await?;
    let server = Server::start(options, Arc::new(SystemClock)).await?;

    let (url, authority) = (&listener.url, server.current_fingerprint());
    tracing::info!(url, authority, store = %Printable(server.store().location()), "listening");
    tokio::spawn(clean_up_every_minute(server.clone()));
    tokio::spawn(save_checkpoint_every_second(server.clone()));
    ready(url);

    listener.serve(server.router(), stop).await;
    _ = server.store().close().await;
    tracing::info!("stopped");
    Ok(())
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
