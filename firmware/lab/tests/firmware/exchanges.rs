//! From the same random bytes, a device makes the same bytes as the host, and it accepts the host's.

use byname_lab::{
    Core,
    fleet::{Fleet, GATEWAY, SENSOR, Seeded, sign},
    probe::{Probe, Request},
};

use crate::{
    BAD_SIGNATURE, DECRYPTION_FAILED, INVALID_KEY, RANDOM, UNSUPPORTED, damaged, last_step, request,
};

fn check_sealing(probe: &Probe, fleet: &Fleet) {
    // The bundle has the first name prepared, and not the second.
    for to in [GATEWAY, r#"{"epoch":"2027-03","id":"zoë"}"#] {
        let sealing = request("seal", 7, &fleet.bundle, to, [b"21.5", b"aad"]);
        assert!(last_step(probe, sealing).succeeded() == fleet.seal(to, b"21.5", b"aad", 7));
        assert_eq!(last_step(probe, Request { seed: None, ..sealing }).status, RANDOM);
    }
    let sealed = fleet.seal(SENSOR, b"reboot", b"aad", 8);
    let open =
        |sealed: &[u8]| last_step(probe, request("open", 0, &fleet.bundle, "", [sealed, b"aad"]));
    assert_eq!(open(&sealed).succeeded(), b"reboot");
    assert_eq!(open(&damaged(&sealed, 20)).status, DECRYPTION_FAILED);
}

fn check_signing(probe: &Probe, fleet: &Fleet) {
    let signing = request("sign", 7, &fleet.bundle, "", [b"21.5", b""]);
    assert_eq!(last_step(probe, signing).succeeded(), sign(&fleet.sensor, b"21.5", b"probe", 7));
    assert_eq!(last_step(probe, Request { seed: None, ..signing }).status, RANDOM);

    let signature = sign(&fleet.gateway, b"reboot", b"probe", 8);
    for (message, status) in [(b"reboot", 0), (b"erased", BAD_SIGNATURE)] {
        let verifying = request("verify", 0, &fleet.bundle, GATEWAY, [message, &signature]);
        let step = last_step(probe, verifying);
        assert_eq!(step.status, status);
        // It is the deepest of a signature's operations, and a probe has more RAM than a board.
        assert!(probe.0.core == Core::M4 || step.stack < 14 * 1024, "{}", step.stack);
    }
}

/// One library has all of the schemes that are paired here.
fn check(core: Core, pairs: &[[&str; 2]]) -> Probe {
    let probe = Probe::of_library(core, pairs.as_flattened());
    for &schemes in pairs {
        println!("{schemes:?}");
        let fleet = Fleet::new(schemes, 1);
        check_sealing(&probe, &fleet);
        check_signing(&probe, &fleet);
    }
    probe
}

const ON_BOTH_CORES: [[&str; 2]; 5] = [
    ["lattice-1024", "vbnn-ristretto255"],
    ["lattice-legacy-512", "vbnn-p256"],
    ["lattice-legacy-1024", "vbnn-curve1174"],
    ["lattice-2048", "vbnn-p384"],
    ["lattice-1024", "vbnn-curve383187"],
];

#[test]
fn slow_lattices_and_vbnn_on_cortex_m4() {
    check(Core::M4, &ON_BOTH_CORES);
}

#[test]
fn slow_lattices_and_vbnn_on_cortex_m0() {
    let probe = check(Core::M0, &ON_BOTH_CORES);

    let fleet = Fleet::new(["bf-bls12381", "vbnn-ristretto255"], 1);
    check_signing(&probe, &fleet);
    for (bundle, status) in
        [(&fleet.bundle, UNSUPPORTED), (&damaged(&fleet.bundle, 99), INVALID_KEY)]
    {
        assert_eq!(last_step(&probe, request("seal", 7, bundle, GATEWAY, [b""; 2])).status, status);
    }
}

#[test]
fn slow_pairings_on_cortex_m4() {
    let tso = ["bf-bls12381", "tso-bls12381"];
    let (probe, fleet) = (check(Core::M4, &[tso, ["hybrid", "hess-bls12381"]]), Fleet::new(tso, 1));
    let embed =
        |key| byname::embed_compact_with_rng(key, b"21.5", b"probe", &mut Seeded::new(7)).unwrap();
    let embedding = request("embed", 7, &fleet.bundle, "", [b"21.5", b""]);
    assert_eq!(last_step(&probe, embedding).succeeded(), embed(&fleet.sensor));
    let signed = embed(&fleet.gateway);
    let recovering = request("recover", 0, &fleet.bundle, GATEWAY, [&signed, b""]);
    assert_eq!(last_step(&probe, recovering).succeeded(), b"21.5");
}

#[test]
fn slow_lattices_and_vbnn_on_cortex_m33_and_risc_v() {
    check(Core::M33, &ON_BOTH_CORES);
    check(Core::Rv32, &ON_BOTH_CORES);
}
