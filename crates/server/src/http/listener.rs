//! Connections: TLS, their limits, and letting them finish.

use std::{fs::File, io::Read, net::SocketAddr, path::Path, pin::pin, sync::Arc, time::Duration};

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
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::aws_lc_rs,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};
use zeroize::Zeroizing;

use crate::{Error, Result, config::Tls, error::ensure};

const MAX_CONNECTIONS: u32 = 4096;
const MAX_HEAD_LEN: usize = 32 * 1024;
const MAX_PEM_LEN: usize = 1 << 20;
/// For a TLS handshake, for a request's head, and between requests.
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
/// Ends a connection whose client never reads.
const LIFETIME: Duration = Duration::from_secs(300);
/// For the request that is under way when a connection is to end.
const GRACE: Duration = Duration::from_secs(30);

pub struct Listener {
    socket: TcpListener,
    tls: Option<TlsAcceptor>,
    /// Where it listens, with the port that the system chose.
    pub url: String,
}

impl Listener {
    pub async fn bind(address: SocketAddr, tls: Option<&Tls>) -> Result<Self> {
        let tls = tls.map(acceptor).transpose()?;
        let failed = |error| Error::new(format_args!("cannot listen on {address}: {error}"));
        let socket = TcpListener::bind(address).await.map_err(failed)?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", socket.local_addr().map_err(failed)?);
        Ok(Self { socket, tls, url })
    }

    /// Serves until `stop`, and then until the requests that are under way have their answers.
    pub async fn serve(self, router: Router, stop: impl Future<Output = ()>) {
        let permits = Arc::new(Semaphore::new(MAX_CONNECTIONS as usize));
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
                _ = stream.set_nodelay(true);
                let (tls, router, is_stopping) =
                    (self.tls.clone(), router.clone(), is_stopping.clone());
                tokio::spawn(async move {
                    if let Some(tls) = tls {
                        if let Ok(Ok(stream)) = timeout(HEAD_TIMEOUT, tls.accept(stream)).await {
                            serve_connection(stream, peer, router, is_stopping).await;
                        }
                    } else {
                        serve_connection(stream, peer, router, is_stopping).await;
                    }
                    drop(permit);
                });
            }
        };
        tokio::select! { () = accept => {}, () = stop => {} }

        drop(self.socket);
        stopping.send_replace(true);
        _ = permits.acquire_many(MAX_CONNECTIONS).await;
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

fn acceptor(Tls { certificate, key }: &Tls) -> Result<TlsAcceptor> {
    let read = |path: &Path| read_pem(path).map_err(|error| error.about(path.display()));
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&read(certificate)?).collect();
    let chain = chain.map_err(|error| Error::new(error).about(certificate.display()))?;
    if chain.is_empty() {
        return Err(Error::new("the file has no PEM certificate").about(certificate.display()));
    }
    // The library's message could quote a line of the key.
    let secret = PrivateKeyDer::from_pem_slice(&read(key)?).map_err(|_| {
        Error::new("the file has no unencrypted PEM private key").about(key.display())
    })?;
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret));
    let mut config = config
        .map_err(|error| Error::new(error).about("cannot use the TLS certificate with its key"))?;
    config.alpn_protocols = vec![b"http/1.1".into()];
    Ok(Arc::new(config).into())
}

fn read_pem(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    // Growing would leave copies of a key behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(MAX_PEM_LEN + 1));
    let file = File::open(path).map_err(Error::new)?;
    file.take(MAX_PEM_LEN as u64 + 1).read_to_end(&mut bytes).map_err(Error::new)?;
    ensure!(bytes.len() <= MAX_PEM_LEN, "a certificate file or key file must be at most 1 MiB");
    Ok(bytes)
}
