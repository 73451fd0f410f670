//! The library for this machine, from C.

use std::{
    fs,
    io::{Read, Write},
    path::PathBuf,
    process::{Command, Stdio},
};

use byname::{
    KeyUse,
    embedded::Bundle,
    embedded::{Enrolment, Renewal},
    renewal::{self, Challenge},
};
use byname_lab::{
    build::Library,
    fleet::{Fleet, GATEWAY, SENSOR, between, bundle_of, identity, in_next_epoch},
    in_repository, run,
    sensor::Site,
};
use byname_test_support::Stuck;
use tempfile::TempDir;

fn files_for(schemes: [&str; 2]) -> TempDir {
    let (fleet, folder) = (Fleet::new(schemes, 1), TempDir::new().unwrap());
    let bundle = Bundle::load(&fleet.bundle).unwrap();
    let (renewal, _) =
        Renewal::start(bundle.key().unwrap(), b"nonce", &mut Stuck(&[7]), &mut [0; 8192]).unwrap();
    let [sensor, gateway] = [SENSOR, GATEWAY].map(in_next_epoch);
    let next = fleet.authority.extract(&identity(&sensor), KeyUse::Both).unwrap();
    let (enrolment, mut request) =
        (Enrolment::start(&bundle, &mut Stuck(&[7])).unwrap(), [0; 4096]);
    let len =
        enrolment.write_request(&bundle, fleet.sensor.identity().to_ref(), &mut request).unwrap();
    let [_, update] = fleet.sign_update(b"21.5");
    for (name, bytes) in [
        ("shared", fleet.shared_bundle()),
        ("answer", fleet.answer(&request[..len])),
        ("update", update),
        ("sensor", fleet.bundle.clone()),
        ("gateway", bundle_of(&fleet.gateway, SENSOR)),
        ("wrapped", fleet.wrap_renewed(renewal.transport_key(), &next.to_bytes())),
        ("successor", bundle_of(&next, &gateway)),
        ("status", fleet.status(between("2027-03-10", "2027-03-17"))),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

/// Links sources of the repository into a program, under the sanitizers.
fn compile(library: &Library, sources: &[&str]) -> PathBuf {
    let (mut cc, program) = (Command::new("cc"), library.prefix().join("program"));
    cc.args(["-std=c11", "-g", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"]);
    // Some kernels put a relocatable program where older sanitizers keep their own memory.
    cc.args(["-no-pie", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-o"])
        .arg(&program);
    run(cc.args(sources.iter().map(|source| in_repository(source))).args(library.flags()));
    program
}

#[test]
fn misuse_gives_a_status_and_touches_nothing_else() {
    let library = Library::for_host();
    let libraries = library.prefix().join("lib");
    let check = |schemes, arguments: &[&str]| {
        let sources = ["firmware/lab/tests/host/misuse.c", "firmware/lab/tests/host/harness.c"];
        let program = compile(&library, &sources);
        let folder = files_for(schemes);
        let mut misuse = Command::new(&program);
        run(misuse.args(arguments).current_dir(&folder).env("LD_LIBRARY_PATH", &libraries));
    };
    check(["bf-bls12381", "tso-bls12381"], &["embeds"]);
    // The linker then takes the archive.
    fs::remove_file(libraries.join("libbyname.so")).unwrap();
    fs::remove_file(libraries.join("libbyname.so.1")).unwrap();
    check(["lattice-1024", "vbnn-ristretto255"], &[]);
}

const TOUR: &str = "crates/ffi/examples/tour.c";
const ENROL: &str = "crates/ffi/examples/enrol.c";
const UPDATE: &str = "crates/ffi/examples/update.c";

#[test]
fn the_examples_call_every_function() {
    let read = |path| fs::read_to_string(in_repository(path)).unwrap();
    let (header, tour) = (
        read("crates/ffi/include/byname.h"),
        [TOUR, ENROL, UPDATE, "crates/ffi/examples/example.h"].map(read).concat(),
    );
    let words = header.split_inclusive([' ', '*', '(', '\n']);
    let calls: Vec<_> = words.filter(|it| it.starts_with("byname_") && it.ends_with('(')).collect();
    assert!(calls.contains(&"byname_status_message("));
    for call in calls {
        assert!(tour.contains(call), "the examples lack {call})");
    }
}

#[test]
fn the_tour_runs() {
    let (library, fleet) = (Library::for_host(), Fleet::new(["bf-bls12381", "tso-bls12381"], 1));
    let folder = library.prefix();
    fs::write(folder.join("sensor"), &fleet.bundle).unwrap();
    fs::write(folder.join("gateway"), bundle_of(&fleet.gateway, SENSOR)).unwrap();
    fs::write(folder.join("status"), fleet.status(between("2027-03-10", "2027-03-17"))).unwrap();
    let mut tour = Command::new(compile(&library, &[TOUR]));
    tour.args(["sensor", "gateway", "status", "renew"]).current_dir(folder);
    tour.env("LD_LIBRARY_PATH", folder.join("lib")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut tour = tour.spawn().unwrap();

    // From here on, this is the key server.
    let (nonce, signature_len) = ([7; 16], fleet.params().signature_scheme().output_len);
    let mut request = vec![0; 65 + signature_len];
    tour.stdin.as_ref().unwrap().write_all(&nonce).unwrap();
    tour.stdout.as_mut().unwrap().read_exact(&mut request).unwrap();
    let (transport_key, signature) = request.split_at(65);
    let challenge = Challenge::new(&nonce, transport_key).with_decryption(true);
    renewal::verify(fleet.params(), &identity(SENSOR), challenge, signature).unwrap();

    let in_april = SENSOR.replace("-03", "-04");
    let next = fleet.authority.extract(&identity(&in_april), KeyUse::Both).unwrap();
    let wrapped = fleet.wrap_renewed(transport_key, &next.to_bytes());
    tour.stdin.as_ref().unwrap().write_all(&wrapped).unwrap();
    let output = tour.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8(output.stdout).unwrap(), in_april + "\n");
}

/// The commands of `docs/fleet.md`, with the examples as the device.
#[test]
fn a_device_enrols_and_takes_an_update() {
    let library = Library::for_host();
    for schemes in [["bf-bls12381", "vbnn-ristretto255"], ["hybrid"; 2]] {
        let site = Site::new(schemes);
        for (name, source) in [("enrol", ENROL), ("update", UPDATE)] {
            fs::rename(compile(&library, &[source]), site.path().join(name)).unwrap();
        }
        let script =
            fs::read_to_string(in_repository("firmware/lab/tests/host/factory.sh")).unwrap();
        run(site.script(&script).env("LD_LIBRARY_PATH", library.prefix().join("lib")));
    }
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
