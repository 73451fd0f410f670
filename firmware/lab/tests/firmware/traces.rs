//! Other secrets, and the same public inputs, give the same instructions in the same order.

use byname::KeyUse;
use byname_lab::{
    Core,
    fleet::{Fleet, GATEWAY, SENSOR, Seeded, VBNN, bundle_of, identity, in_next_epoch},
    paper::{self, SETS, Trial},
    probe::{Probe, Request},
    trace::Detail,
};

use crate::{DECRYPTION_FAILED, WRONG_KEY_USE, damaged, request};

/// Of the step after the bundle's loading. Gives where the runs part ways, if they do.
fn difference(probe: &Probe, requests: [Request<'_>; 2], status: u32) -> Option<String> {
    let [(one, one_span), (other, other_span)] =
        requests.map(|request| probe.trace(request, Detail::Blocks).remove(1));
    assert_eq!([one.status, other.status], [status; 2]);
    one_span.difference(&other_span)
}

/// These traces have each load's and store's address too.
#[test]
fn slow_traces_of_the_lattice_arithmetic() {
    for core in [Core::M0, Core::M4] {
        for (name, set) in &SETS {
            let probe = paper::probe(core, name, &[]);
            let operations = ["decapsulate", "encapsulate"];
            for operation in &operations[..if *name == "lattice-1024" { 2 } else { 1 }] {
                let [one, other] = [1, 2]
                    .map(|seed| Trial::new(set, seed).run(&probe, operation, Detail::Registers).1);
                assert!(one.accesses > one.instructions / 20);
                assert_eq!(one.difference(&other), None, "{core:?} {name} {operation}");
            }
        }
    }
}

#[test]
fn slow_traces_of_the_library_on_cortex_m0() {
    let probe = check_library(Core::M0);
    let bundle = Fleet::new(["lattice-1024", VBNN[0]], 1).bundle;
    let leaking = [&[0; 8], &[0xff; 8]].map(|words| request("leak", 0, &bundle, "", [words, b""]));
    let place = difference(&probe, leaking, 0).expect("GCC's multiplication branches");
    assert!(place.contains("__muldi3") || place.contains("__aeabi_lmul"), "{place}");
}

/// It has no conditional move, so the compiler makes a branch of any choice that it can see.
#[test]
fn slow_traces_of_the_library_on_risc_v() {
    check_library(Core::Rv32);
}

fn check_library(core: Core) -> Probe {
    let probe = Probe::of_library(core, &[&["lattice-1024", "cham"], &VBNN[..]].concat());
    // Two authorities give two keys of one identity.
    for signature in VBNN {
        let [one, other] = [1, 2].map(|seed| Fleet::new(["lattice-1024", signature], seed).bundle);
        let signing = [(1, &one), (2, &other)]
            .map(|(seed, bundle)| request("sign", seed, bundle, "", [b"21.5", b""]));
        assert_eq!(difference(&probe, signing, 0), None, "{signature}");
    }

    let [one, other] = [1, 2].map(|seed| Fleet::new(["lattice-1024", VBNN[0]], seed));
    let both = |operation, inputs| both(operation, [&one, &other], inputs);
    assert_eq!(difference(&probe, both("seal", [b"21.5", b"-4.0"]), 0), None);
    // These keys only sign, so they renew without ML-KEM, whose time depends on its public key.
    let signers = [&one, &other].map(|it| {
        bundle_of(&it.authority.extract(&identity(SENSOR), KeyUse::Sign).unwrap(), GATEWAY)
    });
    let renewing =
        [0, 1].map(|side| request("renew", side, &signers[usize::from(side)], "", [b"nonce", b""]));
    assert_eq!(difference(&probe, renewing, 0), None);

    let sealed = [one.seal(SENSOR, b"start", b"", 1), other.seal(SENSOR, b"erase", b"", 2)];
    assert_eq!(difference(&probe, both("open", [&sealed[0], &sealed[1]]), 0), None);
    // The encapsulation of the first is rejected, and that of the second is not.
    let wrong = [damaged(&sealed[0], 3000), damaged(&sealed[1], sealed[1].len() - 1)];
    assert_eq!(difference(&probe, both("open", [&wrong[0], &wrong[1]]), DECRYPTION_FAILED), None);

    // The same key is unwrapped under two transport secrets. It cannot sign, so it is refused before
    // the trial signature, which is public, is verified.
    let next = identity(&in_next_epoch(SENSOR));
    let next = one.authority.extract(&next, KeyUse::Decrypt).unwrap();
    let [first, second] = [1, 2].map(|seed| {
        let start = request("renew", seed, &signers[0], "", [b"nonce", b""]);
        let transport_key = probe.run(start).remove(2).output;
        let transport = byname::transport::TransportPublicKey::from_bytes(&transport_key).unwrap();
        let wrapped = transport.wrap_key_with_rng(&next.to_bytes(), &mut Seeded::new(3)).unwrap();
        let (step, span) = probe
            .trace(request("renew", seed, &signers[0], "", [b"nonce", &wrapped]), Detail::Blocks)
            .remove(3);
        assert_eq!(step.status, WRONG_KEY_USE);
        span
    });
    assert_eq!(first.difference(&second), None);
    probe
}

/// The M4 has kernels of its own, and the pairing.
#[test]
fn slow_traces_of_the_curves_on_cortex_m4() {
    check_curves(Core::M4);
}

#[test]
fn slow_traces_of_the_curves_on_cortex_m33() {
    check_curves(Core::M33);
}

#[test]
fn traces_of_the_curves_on_risc_v() {
    check_curves(Core::Rv32);
}

fn check_curves(core: Core) {
    let probe = Probe::of_library(core, &["bf-bls12381", VBNN[0], VBNN[1]]);
    for signature in &VBNN[..2] {
        let [one, other] = [1, 2].map(|seed| Fleet::new(["bf-bls12381", signature], seed));
        let signing = both("sign", [&one, &other], [b"21.5"; 2]);
        assert_eq!(difference(&probe, signing, 0), None, "{signature}");
    }
    // A trace does show a branch: these messages differ in length.
    let fleet = Fleet::new(["bf-bls12381", VBNN[0]], 1);
    assert!(difference(&probe, both("sign", [&fleet; 2], [b"21.5", &[0; 200]]), 0).is_some());
    // The authority's key is public, and decoding it takes its own time. So the messages differ.
    assert_eq!(difference(&probe, both("seal", [&fleet; 2], [b"21.5", b"-4.0"]), 0), None);
    let sealed = [fleet.seal(SENSOR, b"start", b"", 1), fleet.seal(SENSOR, b"erase", b"", 2)];
    assert_eq!(difference(&probe, both("open", [&fleet; 2], [&sealed[0], &sealed[1]]), 0), None);
}

fn both<'a>(operation: &'a str, fleets: [&'a Fleet; 2], inputs: [&'a [u8]; 2]) -> [Request<'a>; 2] {
    [0, 1].map(|side: u8| {
        let (fleet, input) = (fleets[usize::from(side)], inputs[usize::from(side)]);
        request(operation, side, &fleet.bundle, GATEWAY, [input, b""])
    })
}
