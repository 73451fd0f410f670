//! What a fleet sends and stores. An input is a packet, an enrolment request, or a receiver's state.

#[path = "../../crates/cli/src/packets/log.rs"]
#[allow(dead_code, reason = "only the command line reports faults")]
mod log;

use std::sync::LazyLock;

use base64ct::{Base64, Encoding};
use byname::{
    packet::{Packet, ReceiveOptions, Window},
    transport::read_enrolment_request,
};
use log::Log;

use crate::{
    Outcome, Target,
    stored::{Set, now, read},
};

/// Only a stored packet or request is accepted, and a state means the same after it is rewritten.
pub const TARGET: Target = Target { name: "fleet", check, seeds };

static PACKETS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let lines = String::from_utf8(read("fleet-v1/packets.txt")).unwrap();
    lines.lines().map(|line| Base64::decode_vec(line).unwrap()).collect()
});
static REQUESTS: LazyLock<[String; 2]> = LazyLock::new(|| {
    ["requests", "clone"].map(|name| {
        let list = String::from_utf8(read(&format!("fleet-v1/{name}.csv"))).unwrap();
        list.trim().rsplit(',').next().unwrap().into()
    })
});

fn seeds() -> Vec<Vec<u8>> {
    [&PACKETS[..], &[REQUESTS[0].clone().into(), read("fleet-v1/gateway.state")]].concat()
}

fn check(input: &[u8]) -> Outcome {
    check_packet(input).or(check_request(input)).or(check_state(input))
}

fn check_packet(bytes: &[u8]) -> Outcome {
    let (Set { key, bundle, .. }, options) = (Set::get(0), ReceiveOptions::at(now()));
    let packet = Packet::parse(bundle.public_params(), bytes).ok()?;
    let sender = packet.claimed_sender();
    assert_eq!(
        byname::embedded::IdentityRef::from_canonical(sender.as_str().as_bytes()).unwrap(),
        sender
    );
    let (is_stored, mut window) = (PACKETS.iter().any(|it| it == bytes), Window::default());
    assert_eq!(packet.verify(key.public_params(), key, options).is_ok(), is_stored);
    let received = packet.receive(
        bundle.public_params(),
        bundle.key().ok(),
        options,
        &mut window,
        &mut [0; 64],
    );
    assert_eq!((received.is_ok(), window != Window::default()), (is_stored, is_stored));
    Some(())
}

fn check_request(bytes: &[u8]) -> Outcome {
    let text = str::from_utf8(bytes).ok()?;
    read_enrolment_request(Set::get(0).key.public_params(), &"sensor-17".parse().unwrap(), text)
        .ok()?;
    assert!(REQUESTS.contains(&text.replace(char::is_whitespace, "").to_lowercase()));
    Some(())
}

fn check_state(bytes: &[u8]) -> Outcome {
    let log = Log::read(bytes).ok()?;
    assert_eq!(Log::read(&log.to_bytes()[..]).ok(), Some(log));
    Some(())
}
