//! The server's certificate and its key.

use std::{path::Path, sync::Arc};

use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::aws_lc_rs,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

use crate::{
    Error, Result,
    config::{Tls, read_small},
};

pub fn acceptor(Tls { certificate, key }: &Tls) -> Result<TlsAcceptor> {
    let read = |path: &Path| read_small(path).map_err(|error| error.about(path.display()));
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
