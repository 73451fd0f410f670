//! The probe of a lattice scheme's inner operations, and the host's answers to it.

use std::process::Command;

use byname_paper::{CONTEXT, Given, encrypt_cpa};
use byname_schemes::{DynKem, Public, Scheme, lattice::Dlp};

use crate::{
    Core,
    build::target_folder,
    fleet::Seeded,
    in_repository,
    probe::{Probe, Request, Step},
    run,
    trace::{Detail, Span},
};

/// Each set, by its name.
pub static SETS: [(&str, &&Dlp); 4] = [
    ("lattice-legacy-512", &byname_paper::LATTICE_LEGACY_512),
    ("lattice-legacy-1024", &byname_paper::LATTICE_LEGACY_1024),
    ("lattice-1024", &byname_paper::LATTICE_1024),
    ("lattice-2048", &byname_paper::LATTICE_2048),
];

/// The probe for one set. `flags` go to the C compiler.
pub fn probe(core: Core, set: &str, flags: &[&str]) -> Probe {
    let set = format!("-DSET={}", set.to_uppercase().replace('-', "_"));
    link(core, "firmware/probe/paper.c", &[&[&*set], flags].concat())
}

/// The cycles that the `p256-cm4` crate takes to sign and to verify.
pub fn ecdsa_cycles() -> [u64; 2] {
    let request = Request { seed: None, operation: "ecdsa", fields: [&[]; 4] };
    let probe = link(Core::M4, "firmware/probe/ecdsa.c", &[]);
    // QEMU refuses its `ldm.w r4, {r6}`, which Arm leaves unpredictable. `ldr.w r6, [r4]` costs no more.
    let mut image = std::fs::read(probe.0.path()).unwrap();
    while let Some(place) = image.windows(4).position(|it| it == [0x94, 0xe8, 0x40, 0x00]) {
        image[place..][..4].copy_from_slice(&[0xd4, 0xf8, 0x00, 0x60]);
    }
    std::fs::write(probe.0.path(), image).unwrap();
    let steps = probe.trace(request, Detail::Blocks);
    [&steps[1], &steps[2]].map(|(step, span)| {
        step.succeeded();
        span.cycles
    })
}

fn link(core: Core, source: &str, flags: &[&str]) -> Probe {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(in_repository("firmware")).args([
        "rustc",
        "--quiet",
        "--locked",
        "-p",
        "byname-paper",
    ]);
    run(cargo.args([
        "--profile",
        &core.setting("profile"),
        "--crate-type",
        "staticlib",
        "--target",
        &core.setting("target"),
    ]));
    let library = target_folder()
        .join(core.setting("target"))
        .join(core.setting("profile"))
        .join("libbyname_paper.a");
    let own = [
        format!("-I{}", in_repository("crates/ffi/include").display()),
        library.display().to_string(),
    ];
    Probe::link(core, source, own.iter().map(String::as_str).chain(flags.iter().copied()))
}

/// Seeded keys and inputs.
pub struct Trial {
    scheme: &'static Dlp,
    h: Vec<u8>,
    t: Vec<u8>,
    key: Vec<u8>,
    message: [u8; 32],
    coins: [u8; 32],
}

impl Trial {
    /// Another seed gives other secrets.
    pub fn new(scheme: &'static Dlp, seed: u8) -> Self {
        let (mut rng, mut t) = (Seeded::new(seed), vec![0; scheme.prepared_len()]);
        let master = scheme.setup(&mut rng).unwrap();
        let key = scheme.issuer(&master.secret, &master.public).unwrap()(&CONTEXT.binding);
        scheme.write_prepared(&CONTEXT.binding, &mut t).unwrap();
        let [message, coins] = [(); 2].map(|()| rng.take(32).try_into().unwrap());
        Self { scheme, h: master.public, t, key: key.unwrap().to_vec(), message, coins }
    }

    /// The recipient's name is then hashed on the device.
    #[must_use]
    pub fn unprepared(self) -> Self {
        Self { t: Vec::new(), ..self }
    }

    /// Runs `encrypt`, `decrypt`, `encapsulate` or `decapsulate`, and checks that it gives the host's answer.
    pub fn run(&self, probe: &Probe, operation: &str, detail: Detail) -> (Step, Span) {
        let Self { scheme, message, coins, .. } = self;
        let public = Public { master: &self.h, prepared: &self.t };
        let (mut ciphertext, drawn) = (vec![0; scheme.sizes().output], [*message, *coins].concat());
        let carried = if operation.ends_with("crypt") {
            encrypt_cpa(scheme, public, message, coins, &mut ciphertext).map(|()| *message)
        } else {
            scheme.encapsulate(public, &CONTEXT, &mut Given(message), &mut ciphertext).map(|it| *it)
        };
        let (input, answer) = if operation.starts_with("en") {
            (drawn, ciphertext)
        } else {
            (ciphertext, carried.unwrap().into())
        };
        let request =
            Request { seed: None, operation, fields: [&self.h, &self.t, &self.key, &input] };
        let (step, span) = probe.trace(request, detail).remove(0);
        assert!(step.succeeded() == answer, "{operation} gives another answer than on the host");
        (step, span)
    }
}
