//! The client's address, behind any proxies.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::{HeaderMap, HeaderValue, Version, request::Parts};

use crate::config::Network;

/// Each proxy appends the address that it saw. The client is the last address that is not a trusted proxy:
/// the client may have forged any before it.
pub fn client_address(peer: IpAddr, headers: &HeaderMap, trusted: &[Network]) -> IpAddr {
    let lines = headers.get_all("x-forwarded-for").iter().map(HeaderValue::as_bytes);
    let mut hops = lines.flat_map(|line| line.split(|&byte| byte == b',')).rev().map(|hop| {
        let hop = str::from_utf8(hop).ok()?.trim();
        hop.parse().or_else(|_| hop.parse().map(|socket: SocketAddr| socket.ip())).ok()
    });
    let mut client = peer.to_canonical();
    while trusted.iter().any(|network| network.0.contains(&client))
        && let Some(Some(hop)) = hops.next()
    {
        client = IpAddr::to_canonical(&hop);
    }
    client
}

/// Whether a request is from one of the `allowed` clients, or from loopback with no proxy in between.
pub fn is_insider(
    peer: IpAddr,
    Parts { headers, version, .. }: &Parts,
    trusted: &[Network],
    allowed: &[Network],
) -> bool {
    let client = client_address(peer, headers, trusted);
    let marks = [
        "forwarded",
        "via",
        "x-forwarded-for",
        "x-forwarded-host",
        "x-forwarded-proto",
        "x-real-ip",
    ];
    // Left to its defaults, nginx adds no header, but speaks HTTP/1.0.
    let is_direct =
        *version != Version::HTTP_10 && !marks.into_iter().any(|name| headers.contains_key(name));
    // Otherwise a proxy speaks for unknown callers.
    let is_known = is_direct || client != peer.to_canonical();
    (is_direct && client.is_loopback())
        || (is_known && allowed.iter().any(|it| it.0.contains(&client)))
}

/// An IPv6 client usually has a whole /64 network, so that counts as one client.
pub fn rate_limit_key(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}
