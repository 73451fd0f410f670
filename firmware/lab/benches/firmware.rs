//! Modelled cycles, and measured stack and flash, on Cortex-M0 and M4. An argument names one section, and
//! a second the start of the schemes' names. With `PROFILE` set, it lists the busiest functions.

#![allow(clippy::cast_precision_loss, reason = "the counts are far below 2⁵³")]

use byname_bench::{Target, judge};
use byname_lab::{
    Core,
    build::Library,
    fleet::{Fleet, GATEWAY, SENSOR, VBNN, bundle_of, sign},
    linux,
    paper::{self, SETS, Trial},
    probe::{Probe, Request, Step},
    sensor::Site,
    trace::Detail,
};
use byname_schemes::Scheme;

const CORES: [Core; 2] = [Core::M0, Core::M4];

/// Güneysu and Oder's cycles and kB of ROM: by core, by set, and then to encrypt and to decrypt.
const PAPER: [[[(u32, f64); 2]; 2]; 2] = [
    [[(3_297_380, 10.6), (1_155_000, 6.4)], [(6_202_910, 18.7), (2_171_000, 10.5)]],
    [[(972_744, 11.5), (318_539, 7.2)], [(1_719_444, 18.1), (557_015, 9.9)]],
];

fn beside_the_paper() {
    println!("The paper's operations, in modelled cycles");
    for (core, theirs) in CORES.into_iter().zip(PAPER) {
        for ((name, set), theirs) in SETS.iter().zip(theirs) {
            let (trial, empty) = (
                Trial::new(set, 1),
                paper::probe(core, name, &["-DONLY_ENCRYPT", "-DONLY_DECRYPT"]),
            );
            for (operation, (cycles, rom)) in ["encrypt", "decrypt"].into_iter().zip(theirs) {
                let probe =
                    paper::probe(core, name, &[&format!("-DONLY_{}", operation.to_uppercase())]);
                let (step, span) = trial.run(&probe, operation, Detail::Registers);
                // The paper counts its keys too.
                let keys = set.sizes().public * if operation == "encrypt" { 2 } else { 1 };
                let code = probe.0.sizes()[0] - empty.0.sizes()[0] + keys;
                println!(
                    "{core:?} {name} {operation}: {} cycles, {} B of stack, {code} B of flash with keys beside {rom} kB",
                    span.cycles, step.stack
                );
                judge(
                    "of the paper's cycles",
                    span.cycles as f64 / f64::from(cycles),
                    Target::AtMost(0.25),
                );
            }
        }
    }
}

fn encapsulations() {
    println!(
        "\nWith the CCA transform, in modelled cycles: encapsulate, the same to a new name, decapsulate"
    );
    for core in CORES {
        for (name, set) in &SETS {
            let (probe, trial) = (paper::probe(core, name, &[]), Trial::new(set, 1));
            let cycles =
                |trial: &Trial, operation| trial.run(&probe, operation, Detail::Registers).1.cycles;
            let (there, back) = (cycles(&trial, "encapsulate"), cycles(&trial, "decapsulate"));
            println!(
                "{core:?} {name}: {there}, {}, {back}",
                cycles(&trial.unprepared(), "encapsulate")
            );
            if (core, *name) == (Core::M4, "lattice-1024") {
                judge(
                    "thousands of cycles to encapsulate",
                    there as f64 / 1e3,
                    Target::AtMost(700.0),
                );
            }
        }
    }
}

/// A library with that one scheme, of which the image takes two operations.
fn measure(
    core: Core,
    scheme: &str,
    bundle: &[u8],
    operations: [(&str, &str, [&[u8]; 2]); 2],
) -> [u64; 2] {
    let library = Library::new(core, &[scheme]);
    let flash = library.flash_for(&["byname_bundle_load", operations[0].1, operations[1].1]);
    let probe = Probe::with(core, &library);
    print!("{core:?} {scheme}: {flash} B of flash, a bundle of {} B", bundle.len());
    let cycles = operations.map(|(operation, _, [first, second])| {
        let request = Request {
            seed: Some(1),
            operation,
            fields: [bundle, GATEWAY.as_bytes(), first, second],
        };
        // Only the lattices read words that are not aligned, which costs an M4 more.
        let is_unaligned = core == Core::M4 && scheme.starts_with("lattice");
        let detail = if is_unaligned { Detail::Registers } else { Detail::Blocks };
        let (step, span) = probe.trace(request, detail).remove(1);
        step.succeeded();
        print!(
            "; {operation} {} cycles, {} instructions, {} B of stack",
            span.cycles, span.instructions, step.stack
        );
        if std::env::var_os("PROFILE").is_some() {
            let hot = span.profile.iter().filter(|&(_, &cycles)| 100 * cycles > span.cycles);
            hot.for_each(|(function, cycles)| print!("\n{cycles:>12} {function}"));
        }
        span.cycles
    });
    println!();
    cycles
}

fn encryption() {
    println!("\nEncryption in the C library, in modelled cycles");
    for core in CORES {
        let small = ["lattice-1024", "lattice-legacy-512", "lattice-legacy-1024"];
        for scheme in chosen(core, &small, &["lattice-2048", "bf-bls12381", "hybrid"]) {
            let fleet = Fleet::new([scheme, VBNN[0]], 1);
            let sealed = fleet.seal(SENSOR, b"21.5", b"", 1);
            let operations = [
                ("seal", "byname_seal", [&b"21.5"[..], b""]),
                ("open", "byname_open", [&sealed, b""]),
            ];
            measure(core, scheme, &fleet.bundle, operations);
        }
    }
}

fn signatures() {
    let peer = paper::ecdsa_cycles();
    println!("\nSignatures in the C library, in modelled cycles. M4 p256-cm4's ECDSA: {peer:?}");
    for core in CORES {
        for scheme in chosen(core, &VBNN, &["tso-bls12381", "hess-bls12381", "hybrid-signature"]) {
            let fleet = Fleet::new(["bf-bls12381", scheme.trim_end_matches("-signature")], 1);
            let signature = sign(&fleet.gateway, b"21.5", b"probe", 1);
            let signing = ("sign", "byname_sign_compact", [&b"21.5"[..], b""]);
            let verifying = ("verify", "byname_verify_compact", [&b"21.5"[..], &signature]);
            let cycles = measure(core, scheme, &fleet.bundle, [signing, verifying]);
            if (core, scheme) == (Core::M4, "vbnn-ristretto255") {
                for ((ours, theirs), limit) in cycles.into_iter().zip(peer).zip([1.6, 1.7]) {
                    judge("of ECDSA's cycles", ours as f64 / theirs as f64, Target::AtMost(limit));
                }
            }
        }
    }
}

fn argument(place: usize) -> Option<String> {
    std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).nth(place)
}

fn chosen<'a>(core: Core, on_both: &[&'a str], on_m4: &[&'a str]) -> Vec<&'a str> {
    let all = on_both.iter().chain(on_m4.iter().filter(|_| core == Core::M4));
    all.copied().filter(|it| it.starts_with(&argument(1).unwrap_or_default())).collect()
}

fn sensors() {
    println!("\nThe sensor in C, with vbnn-ristretto255 and its bundle");
    for (core, scheme) in [
        (Core::M0, "lattice-1024"),
        (Core::M0, "lattice-legacy-512"),
        (Core::M4, "lattice-1024"),
        (Core::M4, "bf-bls12381"),
    ] {
        let [flash, variables] = Site::new([scheme, VBNN[0]]).sensor_in_c(core).sizes();
        println!("{core:?} {scheme}: {flash} B of flash, {variables} B of variables");
    }
}

/// The deepest step of each protocol, with the host's messages made from the device's own first step.
fn stacks() {
    println!("\nBytes of stack on the M4, with vbnn-ristretto255");
    for features in [&["bf-bls12381"][..], &["lattice-1024", "ml-kem"], &["hybrid", "ml-kem"]] {
        let (probe, fleet) = (
            Probe::of_library(Core::M4, &[features, &VBNN[..1]].concat()),
            Fleet::new([features[0], VBNN[0]], 1),
        );
        let run = |operation, bundle: &[u8], peer: &str, [first, second]: [&[u8]; 2]| {
            probe.run(Request {
                seed: Some(1),
                operation,
                fields: [bundle, peer.as_bytes(), first, second],
            })
        };
        let deepest = |steps: &[Step]| {
            steps.iter().inspect(|it| _ = it.succeeded()).map(|it| it.stack).max().unwrap()
        };
        let (gateway, shared) = (bundle_of(&fleet.gateway, SENSOR), fleet.shared_bundle());

        let hello = run("connect", &fleet.bundle, GATEWAY, [b""; 2]).remove(1).output;
        let answer = run("accept", &gateway, SENSOR, [&hello, b""]).remove(1).output;
        let calling = run("connect", &fleet.bundle, GATEWAY, [&answer, b""]);
        let listening = run("accept", &gateway, SENSOR, [&hello, &calling[2].output]);
        let transport_key = run("renew", &fleet.bundle, "", [b"nonce", b""]).remove(2).output;
        let wrapped = fleet.wrap_renewed(&transport_key, &fleet.sensor.to_bytes());
        let answer = fleet.answer(&run("enrol", &shared, SENSOR, [b""; 2])[2].output);
        let sending = run("send", &fleet.bundle, GATEWAY, [b"21.5", b""]);
        println!(
            "{}: connect {}, accept {}, renew {}, enrol {}, send a packet {}, receive one {}",
            features[0],
            deepest(&calling),
            deepest(&listening),
            deepest(&run("renew", &fleet.bundle, "", [b"nonce", &wrapped])),
            deepest(&run("enrol", &shared, SENSOR, [&answer, b""])),
            deepest(&sending),
            deepest(&run("receive", &gateway, SENSOR, [&sending[1].output, b""])[..2]),
        );
    }
}

fn on_linux() {
    println!("\nInstructions on 32-bit Arm Linux: sign, verify");
    for scheme in VBNN.iter().chain(&["tso-bls12381", "shamir-1024", "shamir-2048", "shamir-3072"])
    {
        println!("{scheme}: {:?}", linux::instructions_of_signature(scheme));
    }
}

fn main() {
    let only = argument(0);
    for (name, section) in [
        ("paper", beside_the_paper as fn()),
        ("cca", encapsulations),
        ("encryption", encryption),
        ("signatures", signatures),
        ("sensors", sensors),
        ("stacks", stacks),
        ("linux", on_linux),
    ] {
        if only.as_ref().is_none_or(|only| only == name) {
            section();
        }
    }
}
