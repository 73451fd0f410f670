//! The library for this machine, from C.

use std::{fs, process::Command};

use byname::{
    KeyUse, RandomError, RandomSource, embedded::Bundle, embedded::Renewal,
    transport::TransportPublicKey,
};
use byname_lab::{
    build::Library,
    fleet::{Fleet, GATEWAY, SENSOR, bundle_of, identity, in_next_epoch},
    in_repository, run,
};
use tempfile::TempDir;

/// As `fill` in `harness.c`.
struct Steady;

impl RandomSource for Steady {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        bytes.fill(7);
        Ok(())
    }
}

fn files_for(schemes: [&str; 2]) -> TempDir {
    let (fleet, folder) = (Fleet::new(schemes, 1), TempDir::new().unwrap());
    let bundle = Bundle::load(&fleet.bundle).unwrap();
    let (renewal, _) =
        Renewal::start(bundle.key().unwrap(), b"nonce", &mut Steady, &mut [0; 200]).unwrap();
    let [sensor, gateway] = [SENSOR, GATEWAY].map(in_next_epoch);
    let next = fleet.authority.extract(&identity(&sensor), KeyUse::Both).unwrap();
    let transport = TransportPublicKey::from_bytes(renewal.transport_key()).unwrap();
    for (name, bytes) in [
        ("sensor", fleet.bundle.clone()),
        ("gateway", bundle_of(&fleet.gateway, SENSOR)),
        ("wrapped", transport.wrap_key(&next.to_bytes()).unwrap()),
        ("successor", bundle_of(&next, &gateway)),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

#[test]
fn misuse_gives_a_status_and_touches_nothing_else() {
    let (library, sources) = (Library::for_host(), in_repository("firmware/lab/tests/host"));
    let (program, libraries) = (library.prefix().join("misuse"), library.prefix().join("lib"));
    let check = |schemes, arguments: &[&str]| {
        let mut cc = Command::new("cc");
        cc.args(["-std=c11", "-g", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]);
        // Some kernels put a relocatable program where older sanitizers keep their own memory.
        cc.args(["-no-pie", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-o"])
            .arg(&program);
        run(cc.args(["misuse.c", "harness.c"]).current_dir(&sources).args(library.flags()));
        let folder = files_for(schemes);
        let mut misuse = Command::new(&program);
        run(misuse.args(arguments).current_dir(&folder).env("LD_LIBRARY_PATH", &libraries));
    };
    check(["bf-bls12381", "tso-bls12381"], &["embeds"]);
    // The linker then takes the archive.
    fs::remove_file(libraries.join("libbyname.so")).unwrap();
    fs::remove_file(libraries.join("libbyname.so.0")).unwrap();
    check(["lattice-1024", "vbnn-ristretto255"], &[]);
}

#[test]
fn the_header_is_also_c_plus_plus() {
    let mut compiler = Command::new("c++");
    compiler.args([
        "-std=c++11",
        "-Wall",
        "-Wextra",
        "-Wpedantic",
        "-Werror",
        "-fsyntax-only",
        "-x",
        "c++",
    ]);
    run(compiler.arg(in_repository("crates/ffi/include/byname.h")));
}
