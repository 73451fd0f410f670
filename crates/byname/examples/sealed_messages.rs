//! A sensor seals and signs a reading, and a gateway verifies and opens it.
//!
//! Run it with `cargo run -p byname --example sealed_messages`.

use std::time::SystemTime;

use byname::{
    Authority, ErrorKind, Identity, KeyUse, SealOptions, SetupOptions, Timestamp, VerifyOptions,
};

const READING: &[u8] = b"21.5";
const CONTEXT: &[u8] = b"readings";

/// Names both sides, so that nobody can sign the packet as their own or forward it to another
/// gateway. The counter stops a replay, provided that the gateway accepts each value only once.
fn associated_data(from: &Identity, to: &Identity, counter: u64) -> Vec<u8> {
    format!("{}{}{counter}", from.as_str(), to.as_str()).into_bytes()
}

fn main() -> byname::Result<()> {
    let authority = Authority::generate(SetupOptions::new())?;
    let params = authority.public_params();
    let (sensor, gateway) = (Identity::parse("sensor-17")?, Identity::parse("gateway")?);
    let sensor_key = authority.extract(&sensor, KeyUse::Sign)?;
    let gateway_key = authority.extract(&gateway, KeyUse::Decrypt)?;

    // Anyone can seal a message to the gateway, so the sensor also signs it.
    let aad = associated_data(&sensor, &gateway, 1);
    let sealed = byname::seal(params, &gateway, READING, SealOptions::new().aad(&aad))?;
    let signature = byname::sign_compact(&sensor_key, &sealed, CONTEXT)?;
    println!("sent {} sealed bytes and a {}-byte signature", sealed.len(), signature.len());

    // Neither part names the sender: the gateway must know which sensor to expect.
    let options = VerifyOptions::at(Timestamp::try_from(SystemTime::now())?).context(CONTEXT);
    byname::verify_compact(params, &sensor, &sealed, &signature, options)?;
    let opened = byname::open(&gateway_key, &sealed, &aad)?;
    assert_eq!(opened, READING);
    println!("{} reports {}", sensor.id(), String::from_utf8_lossy(&opened));

    // The gateway expects counter 2 next, so a replay of the first packet does not open.
    let replayed = byname::open(&gateway_key, &sealed, &associated_data(&sensor, &gateway, 2));
    assert_eq!(replayed.unwrap_err().kind(), ErrorKind::DecryptionFailed);
    Ok(())
}
