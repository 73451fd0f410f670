//! sqlx trusts every root in `webpki-roots` besides those of `sslrootcert`, and has no setting to stop
//! that. With this list in its place, sqlx trusts only the file that it is given.

#![no_std]

/// No root at all.
pub const TLS_SERVER_ROOTS: &[rustls_pki_types::TrustAnchor<'static>] = &[];
