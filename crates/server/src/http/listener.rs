//! Connections: their limits, and letting them finish.

use std::{
    collections::HashMap,
    net::{IpAddr, SocketAddr},
    pin::pin,
    sync::Arc,
    time::Duration,
};

use axum::Router;
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    sync::{Semaphore, watch},
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;

use super::{clients::rate_limit_key, tls};
use crate::{Config, Error, Result, config::Network};

const MAX_CONNECTIONS: u32 = 4096;
/// For the store, the log, the providers and the mail server.
const OTHER_FILES: u32 = 128;
const MAX_HEAD_LEN: usize = 32 * 1024;
/// For a TLS handshake, for a request's head, and between requests.
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
/// Ends a connection whose client never reads.
const LIFETIME: Duration = Duration::from_secs(300);
/// For the request that is under way when a connection is to end.
const GRACE: Duration = Duration::from_secs(30);

/// What the configuration says about connections.
pub struct Terms {
    tls: Option<TlsAcceptor>,
    /// Each stands for many clients, and so has no limit of its own.
    proxies: Vec<Network>,
    per_client: usize,
}

impl Terms {
    pub fn new(address: SocketAddr, config: &Config) -> Result<Self> {
        if !address.ip().is_loopback() && config.tls.is_none() && config.trusted_proxies.is_empty()
        {
            return Err(Error::new(format_args!("credentials would reach {address} unencrypted"))
                .with_hint("configure [tls], or set trusted_proxies if a proxy handles TLS"));
        }
        Ok(Self {
            tls: config.tls.as_ref().map(tls::acceptor).transpose()?,
            proxies: config.trusted_proxies.clone(),
            per_client: config.limits.connections_per_client.get() as usize,
        })
    }
}

/// Each open connection holds a clone of its client's `Arc`.
#[derive(Default)]
struct Clients(HashMap<IpAddr, Arc<()>>);

impl Clients {
    fn admit(&mut self, peer: IpAddr, terms: &Terms) -> Option<Arc<()>> {
        if self.0.len() >= 2 * MAX_CONNECTIONS as usize {
            self.0.retain(|_, held| Arc::strong_count(held) > 1);
        }
        let held = self.0.entry(rate_limit_key(peer)).or_default();
        let is_proxy = terms.proxies.iter().any(|network| network.0.contains(&peer));
        (is_proxy || Arc::strong_count(held) <= terms.per_client).then(|| Arc::clone(held))
    }
}

pub struct Listener {
    socket: TcpListener,
    terms: watch::Receiver<Terms>,
    /// With the port that the system chose.
    pub address: SocketAddr,
}

impl Listener {
    pub async fn bind(address: SocketAddr, terms: watch::Receiver<Terms>) -> Result<Self> {
        let failed = |error| Error::new(format_args!("cannot listen on {address}: {error}"));
        let socket = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self { address: socket.local_addr().map_err(failed)?, socket, terms })
    }

    pub fn url(&self) -> String {
        format!(
            "{}://{}",
            if self.terms.borrow().tls.is_some() { "https" } else { "http" },
            self.address
        )
    }

    /// Serves until `stop`, and then until the requests that are under way have their answers.
    pub async fn serve(self, router: Router, stop: impl Future<Output = ()>) {
        let max_connections = byname_fs::raise_file_limit(2 * MAX_CONNECTIONS)
            .saturating_sub(OTHER_FILES)
            .clamp(16, MAX_CONNECTIONS);
        let (permits, mut clients) =
            (Arc::new(Semaphore::new(max_connections as usize)), Clients::default());
        let (stopping, is_stopping) = watch::channel(false);
        let accept = async {
            while let Ok(permit) = Arc::clone(&permits).acquire_owned().await {
                let (stream, peer) = match self.socket.accept().await {
                    Ok(accepted) => accepted,
                    Err(error) => {
                        // Usually file descriptors have run out. They come back as connections end.
                        tracing::warn!(cause = %error, "cannot accept a connection");
                        sleep(Duration::from_millis(100)).await;
                        continue;
                    }
                };
                let terms = self.terms.borrow();
                let Some(share) = clients.admit(peer.ip().to_canonical(), &terms) else { continue };
                _ = stream.set_nodelay(true);
                let (tls, router, is_stopping) =
                    (terms.tls.clone(), router.clone(), is_stopping.clone());
                tokio::spawn(async move {
                    if let Some(tls) = tls {
                        if let Ok(Ok(stream)) = timeout(HEAD_TIMEOUT, tls.accept(stream)).await {
                            serve_connection(stream, peer, router, is_stopping).await;
                        }
                    } else {
                        serve_connection(stream, peer, router, is_stopping).await;
                    }
                    drop((permit, share));
                });
            }
        };
        tokio::select! { () = accept => {}, () = stop => {} }

        drop(self.socket);
        stopping.send_replace(true);
        _ = permits.acquire_many(max_connections).await;
    }
}

async fn serve_connection(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    peer: SocketAddr,
    router: Router,
    mut is_stopping: watch::Receiver<bool>,
) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request| {
        hyper::Request::extensions_mut(&mut request).insert(peer);
        router.call(request)
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT);
    // One read can overshoot the buffer's limit, so that alone is not exact.
    builder.max_buf_size(MAX_HEAD_LEN).max_header_size(MAX_HEAD_LEN);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        _ = &mut connection => return,
        _ = is_stopping.wait_for(|&is_stopping| is_stopping) => {}
        () = sleep(LIFETIME) => {}
    }
    connection.as_mut().graceful_shutdown();
    _ = timeout(GRACE, connection).await;
}
