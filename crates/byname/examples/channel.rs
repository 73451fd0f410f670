//! A sensor sends a reading to a gateway over TCP, and each side proves its identity.
//!
//! Run it with `cargo run -p byname --example channel`.

use std::{
    error::Error,
    io::{Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    thread,
    time::{Duration, SystemTime},
};

use byname::{
    Authority, Identity, IdentityKey, KeyUse, SetupOptions, Timestamp,
    channel::{self, ChannelOptions, Connection},
};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const READING: &str = "21.5";
/// The library sets no timeouts. Without one, a silent peer would block a read for ever.
const TIMEOUT: Option<Duration> = Some(Duration::from_secs(60));

fn main() -> Result<()> {
    // A channel uses decryption keys on both sides.
    let authority = Authority::generate(SetupOptions::new())?;
    let (sensor, gateway) = (Identity::parse("sensor-17")?, Identity::parse("gateway")?);
    let sensor_key = authority.extract(&sensor, KeyUse::Decrypt)?;
    let gateway_key = authority.extract(&gateway, KeyUse::Decrypt)?;

    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    let receiving = thread::spawn(move || receive(&listener, &gateway_key, &sensor));
    send(address, &sensor_key, &gateway)?;

    let (peer, reading) = receiving.join().expect("the gateway's thread panicked")?;
    assert_eq!(peer.id(), "sensor-17");
    assert_eq!(reading, READING);
    println!("{} reports {reading}", peer.id());
    Ok(())
}

/// Succeeds only when the gateway has confirmed that the whole reading arrived.
fn send(address: SocketAddr, key: &IdentityKey, gateway: &Identity) -> Result<()> {
    let socket = TcpStream::connect(address)?;
    socket.set_read_timeout(TIMEOUT)?;
    let Connection { reader, mut writer, .. } =
        channel::connect(key, gateway, options()?, &socket, &socket)?;
    writer.write_all(READING.as_bytes())?;
    Ok(writer.finish(reader)?)
}

/// Accepts one connection from `allowed`, and returns the caller's identity and data.
fn receive(
    listener: &TcpListener,
    key: &IdentityKey,
    allowed: &Identity,
) -> Result<(Identity, String)> {
    let (socket, _) = listener.accept()?;
    socket.set_read_timeout(TIMEOUT)?;
    let Connection { peer, mut reader, writer, .. } =
        channel::accept(key, |caller| caller.matches(allowed), options()?, &socket, &socket)?;
    let mut reading = String::new();
    reader.read_to_string(&mut reading)?;
    writer.finish(reader)?;
    Ok((peer, reading))
}

/// Each side checks that the other's identity is valid at the current time.
fn options() -> Result<ChannelOptions> {
    Ok(ChannelOptions::at(Timestamp::try_from(SystemTime::now())?))
}
