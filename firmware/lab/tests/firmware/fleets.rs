//! A device's life, from its enrolment through its packets to an update.

use byname::packet;
use byname_lab::{
    Core,
    fleet::{Fleet, GATEWAY, SENSOR, Seeded},
    probe::Probe,
};

use crate::{BAD_SIGNATURE, EXPIRED, REPLAYED, WRONG_SIGNER, damaged, last_step, request};

fn check_enrolment(probe: &Probe, fleet: &Fleet) {
    let shared = fleet.shared_bundle();
    let enrol = |seed, answer: &[u8]| {
        last_step(probe, request("enrol", seed, &shared, r#"{"id":"sensor-17"}"#, [answer, b""]))
    };
    let answer = fleet.answer(enrol(1, b"").succeeded());
    assert!(enrol(1, &answer).succeeded() == fleet.bundle);
    // Another device has another transport key.
    assert_ne!(enrol(2, &answer).status, 0);
}

fn check_packets(probe: &Probe, fleet: &Fleet) {
    for to in [None, Some(fleet.gateway.identity())] {
        let sent = last_step(
            probe,
            request("send", 7, &fleet.bundle, to.map_or("", |it| it.as_str()), [b"21.5", b""]),
        );
        assert!(
            sent.succeeded()
                == packet::send_with_rng(&fleet.sensor, 300, b"21.5", to, &mut Seeded::new(7))
                    .unwrap()
        );
    }
    let reply =
        packet::send(&fleet.gateway, u64::MAX, b"reboot", Some(fleet.sensor.identity())).unwrap();
    let receive =
        |from, packet: &[u8]| probe.run(request("receive", 0, &fleet.bundle, from, [packet, b""]));
    let steps = receive(GATEWAY, &reply);
    assert_eq!((steps[1].succeeded(), steps[2].status), (&b"reboot"[..], REPLAYED));
    assert_eq!(receive(SENSOR, &reply)[1].status, WRONG_SIGNER);
    assert_eq!(receive(GATEWAY, &damaged(&reply, 15))[1].status, BAD_SIGNATURE);
}

fn check_update(probe: &Probe, fleet: &Fleet) {
    let (shared, [unstamped, stamped], releases) =
        (fleet.shared_bundle(), fleet.sign_update(b"image"), r#"{"id":"releases"}"#);
    for (from, image, signature, status) in [
        (releases, b"image", &stamped, 0),
        (releases, b"other", &stamped, BAD_SIGNATURE),
        (releases, b"image", &damaged(&stamped, stamped.len() - 20), BAD_SIGNATURE),
        (releases, b"image", &unstamped, EXPIRED),
        (GATEWAY, b"image", &stamped, WRONG_SIGNER),
    ] {
        assert_eq!(
            last_step(probe, request("update", 0, &shared, from, [image, signature])).status,
            status
        );
    }
}

pub fn check_life(probe: &Probe, fleet: &Fleet) {
    check_enrolment(probe, fleet);
    check_packets(probe, fleet);
    check_update(probe, fleet);
}

#[test]
fn post_quantum_updates_on_cortex_m4() {
    check_update(
        &Probe::of_library(Core::M4, &["hybrid-signature"]),
        &Fleet::new(["hybrid"; 2], 1),
    );
}
