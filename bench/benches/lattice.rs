//! The lattice schemes beside ML-KEM-1024, and their WebAssembly beside them.
//!
//! Both sides take their random bytes from the caller, so neither is timed with a system call.

use std::hint::black_box;

use byname_bench::{Script, Target::AtMost, judge, mean_of, show, show_each, side_by_side};
use byname_schemes::{
    Binding, Context, DynKem,
    lattice::{LATTICE_1024, LATTICE_2048},
};
use byname_test_support::{Seeded, Stuck};
use libcrux_ml_kem::mlkem1024;

const KIM: Context<'static> = Context {
    binding: Binding { scheme: "lattice", authority: &[1; 32], identity: b"kim@example.org" },
    purpose: b"file",
};

const WORKS: [&str; 4] =
    ["encapsulate, prepared", "encapsulate, new identity", "decapsulate", "extract"];

/// Node, which times the package's module.
struct Wasm(Script);

impl Wasm {
    fn start(scheme: &str) -> Self {
        Self(Script::start("node", "js/bench/lattice.js", &[scheme]))
    }

    fn mean_of(&self, calls: u32, work: &'static str) -> impl FnMut() -> f64 {
        move || self.0.ask(&format!("{calls} {work}"))[0]
    }
}

fn main() {
    measure("lattice-2048", &LATTICE_2048, true);
    measure("lattice-1024", &LATTICE_1024, false);
}

fn measure(name: &str, scheme: &dyn DynKem, has_targets: bool) {
    let master = scheme.setup(&mut Seeded::new(0)).unwrap();
    let issuer = scheme.issuer(&master.secret, &master.public).unwrap();
    let public = scheme.encapsulator(&master.public).unwrap();
    let prepared = public.prepare(&KIM.binding).unwrap();
    let key = scheme.decapsulator(&master.public, &issuer(&KIM.binding).unwrap()).unwrap();
    let [mut ciphertext, mut first, mut second] = [(); 3].map(|()| vec![0; scheme.sizes().output]);
    public.encapsulate(&KIM, &mut Stuck(&[2]), &mut ciphertext).unwrap();

    let peer = mlkem1024::generate_key_pair([1; 64]);
    let peer_encapsulate = || mlkem1024::encapsulate(peer.public_key(), black_box([2; 32]));
    let (peer_ciphertext, wasm, mut names) = (peer_encapsulate().0, Wasm::start(name), 0u64..);
    let [peer_encapsulates, peer_decapsulates, times @ ..] = side_by_side(
        101,
        [
            &mut mean_of(200, peer_encapsulate),
            &mut mean_of(200, || {
                mlkem1024::decapsulate(peer.private_key(), black_box(&peer_ciphertext))
            }),
            &mut mean_of(200, || prepared.encapsulate(&KIM, &mut Stuck(&[2]), &mut first).unwrap()),
            &mut mean_of(200, || public.encapsulate(&KIM, &mut Stuck(&[2]), &mut second).unwrap()),
            &mut mean_of(200, || key(&KIM, &ciphertext).unwrap()),
            &mut mean_of(10, || {
                let identity = &names.next().unwrap().to_le_bytes();
                issuer(&Binding { identity, ..KIM.binding }).unwrap()
            }),
            &mut wasm.mean_of(100, WORKS[0]),
            &mut wasm.mean_of(100, WORKS[1]),
            &mut wasm.mean_of(100, WORKS[2]),
            &mut wasm.mean_of(10, WORKS[3]),
        ],
    );
    let mut seeds = Seeded::new(1);
    let [unit, setup, wasm_setup] = side_by_side(
        21,
        [
            &mut mean_of(2000, peer_encapsulate),
            &mut mean_of(1, || scheme.setup(&mut seeds).unwrap()),
            &mut wasm.mean_of(1, "setup"),
        ],
    );

    let report = |what: &str, figure, limit: Option<f64>| match limit.filter(|_| has_targets) {
        Some(limit) => judge(what, figure, AtMost(limit)),
        None => show(what, figure, ""),
    };
    println!("\n{name}");
    show_each(
        ["ML-KEM-1024: encapsulate", "ML-KEM-1024: decapsulate"],
        [peer_encapsulates, peer_decapsulates],
    );
    let units = [peer_encapsulates, peer_encapsulates, peer_decapsulates, peer_encapsulates, unit];
    let limits = [Some(2.0), None, Some(3.0), Some(35.0), Some(100_000.0)];
    let rows = (0..4)
        .map(|row| (WORKS[row], times[row], times[row + 4]))
        .chain([("setup", setup, wasm_setup)]);
    for ((work, native, in_wasm), (unit, limit)) in rows.zip(units.into_iter().zip(limits)) {
        show_each([work], [native]);
        report("  in ML-KEM-1024's time", native / unit, limit);
        report("  in wasm, in its native time", in_wasm / native, Some(4.0));
    }
}
