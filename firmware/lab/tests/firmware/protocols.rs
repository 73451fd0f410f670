//! A device renews its key and opens channels, with the host as its other side.

use byname::{
    KeyUse,
    channel::{ChannelOptions, Initiator, Received, Receiver, Responder},
    embedded::IdentityRef,
    renewal::{self, Challenge},
    transport::TransportPublicKey,
};
use byname_lab::{
    Core,
    fleet::{Fleet, GATEWAY, SENSOR, Seeded, bundle_of, identity, in_next_epoch},
    probe::Probe,
};

use crate::{INVALID_KEY, damaged, fleets::check_life, last_step, request};

fn check_renewal(probe: &Probe, fleet: &Fleet, kept: KeyUse) {
    let renew =
        |wrapped: &[u8]| probe.run(request("renew", 7, &fleet.bundle, "", [b"nonce", wrapped]));
    let steps = renew(b"");
    let (signature, transport_key) = (steps[1].succeeded(), steps[2].succeeded());
    let challenge = Challenge::new(b"nonce", transport_key).with_decryption(kept.decrypts());
    renewal::verify(fleet.params(), fleet.sensor.identity(), challenge, signature).unwrap();
    let transport = TransportPublicKey::from_bytes(transport_key).unwrap();
    assert_eq!(transport.is_post_quantum(), fleet.params().encryption_scheme().post_quantum);

    let [sensor, gateway] = [fleet.sensor.identity().as_str(), GATEWAY].map(in_next_epoch);
    let key = fleet.authority.extract(&identity(&sensor), kept).unwrap();
    let finish = |key: &[u8]| {
        let wrapped = if kept.decrypts() {
            fleet.wrap_renewed(transport_key, key)
        } else {
            transport.wrap_key(key).unwrap()
        };
        renew(&wrapped).pop().unwrap()
    };
    let bytes = key.to_bytes();
    assert!(finish(&bytes).succeeded() == bundle_of(&key, &gateway));
    assert_eq!(finish(&damaged(&bytes, bytes.len() - 10)).status, INVALID_KEY);
}

fn check_reading(mut receiver: Receiver, record: &[u8]) {
    let mut data = [0; 4];
    assert_eq!(receiver.receive(record, &mut data).unwrap(), Received::Data(4));
    assert_eq!(&data, b"21.5");
}

fn check_channel(probe: &Probe, fleet: &Fleet) {
    let options = ChannelOptions::at("2027-03-15".parse().unwrap());
    let (mut frame, mut proof, mut rng) = (vec![0; 20_000], [0; 64], Seeded::new(9));
    let ask = |operation, frames: [&[u8]; 2]| {
        probe.run(request(operation, 7, &fleet.bundle, GATEWAY, frames))
    };

    let hello = last_step(probe, request("connect", 7, &fleet.bundle, GATEWAY, [b""; 2]));
    let sensor = fleet.sensor.identity().to_ref();
    let is_sensor = |peer: IdentityRef<'_>| peer == sensor;
    let (responder, len) = Responder::start(
        [&fleet.gateway],
        hello.succeeded(),
        is_sensor,
        options,
        &mut rng,
        &mut frame,
    )
    .unwrap();
    let steps = ask("connect", [&frame[..len], b""]);
    check_reading(responder.finish(steps[2].succeeded()).unwrap().1, steps[3].succeeded());

    let (initiator, len) =
        Initiator::start(&fleet.gateway, sensor, options, &mut rng, &mut frame).unwrap();
    let answer = ask("accept", [&frame[..len], b""]).remove(1);
    let (_, receiver, proof_len) =
        initiator.finish(&fleet.gateway, answer.succeeded(), &mut proof).unwrap();
    check_reading(receiver, ask("accept", [&frame[..len], &proof[..proof_len]])[3].succeeded());
}

fn check(core: Core, schemes: [&str; 2], more: &[&str]) -> Probe {
    let (probe, mut fleet) =
        (Probe::of_library(core, &[&schemes, more].concat()), Fleet::new(schemes, 1));
    for generation in [0, 3] {
        let sensor = identity(SENSOR).with_generation(generation).unwrap();
        fleet.sensor = fleet.authority.extract(&sensor, KeyUse::Both).unwrap();
        fleet.bundle = bundle_of(&fleet.sensor, GATEWAY);
        check_renewal(&probe, &fleet, KeyUse::Both);
        check_channel(&probe, &fleet);
        check_life(&probe, &fleet);
    }
    probe
}

#[test]
fn on_cortex_m0() {
    let probe = check(Core::M0, ["lattice-1024", "vbnn-ristretto255"], &["ml-kem"]);
    // This build lacks that encryption scheme.
    check_renewal(&probe, &Fleet::new(["bf-bls12381", "vbnn-ristretto255"], 1), KeyUse::Sign);
}

#[test]
fn on_cortex_m4() {
    check(Core::M4, ["bf-bls12381", "vbnn-ristretto255"], &[]);
}

#[test]
fn on_risc_v() {
    check(Core::Rv32, ["bf-bls12381", "vbnn-ristretto255"], &[]);
}

#[test]
fn slow_on_the_other_cores() {
    for core in [Core::M4F, Core::M7, Core::M7F, Core::M33, Core::M33F] {
        check(core, ["bf-bls12381", "vbnn-ristretto255"], &[]);
    }
}
