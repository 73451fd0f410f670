//! The examples, within their boards' flash and RAM, with the command line as their gateway.

use std::{fs, process::Output};

use byname_lab::{Core, build::Image, sensor::Site};

const GATEWAY: &str = "tee packet | gateway.sh gateway.key reboot | tee reply";

#[track_caller]
fn assert_logged(output: &Output, has_succeeded: bool, part: &str) {
    let log = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() == has_succeeded && log.contains(part), "{output:?}");
}

fn check_exchange(site: &Site, sensor: &Image) {
    assert_logged(&site.exchange(sensor, GATEWAY), true, "reboot\n");
    assert_eq!(site.shell("cat readings"), "sensor-17 1 215\n");
}

fn check_refusals(site: &Site, sensor: &Image) {
    for (change, cause) in [("cat", "is a replay"), ("sed '1s/ 1$/ 9/'", "is not valid")] {
        let refusal =
            site.shell(&format!("! {change} packet | gateway.sh gateway.key reboot 2>&1"));
        assert!(refusal.contains(cause), "{refusal}");
    }

    fs::write(site.path().join("random"), [7; 256]).unwrap();
    let replayed = site.exchange(sensor, "cat >packet; cat reply");
    assert_logged(&replayed, false, "not the gateway's reply to this reading");
    assert!(site.shell("head -n 1 packet").ends_with("\"id\":\"sensor-17\"} 2\n"));

    // That is enough for the token alone.
    fs::write(site.path().join("random"), [7; 20]).unwrap();
    assert_logged(&site.exchange(sensor, "cat >packet"), false, "random");
}

#[test]
fn in_c_on_cortex_m0() {
    let site = Site::new(["lattice-1024", "vbnn-ristretto255"]);
    check_exchange(&site, &site.sensor_in_c(Core::M0));
}

#[test]
fn slow_in_c_on_cortex_m0_with_the_legacy_lattices() {
    for encryption in ["lattice-legacy-512", "lattice-legacy-1024"] {
        let site = Site::new([encryption, "vbnn-ristretto255"]);
        check_exchange(&site, &site.sensor_in_c(Core::M0));
    }
}

#[test]
fn in_c_on_cortex_m4() {
    let site = Site::new(["bf-bls12381", "vbnn-ristretto255"]);
    let sensor = site.sensor_in_c(Core::M4);
    check_exchange(&site, &sensor);
    check_refusals(&site, &sensor);
}

#[test]
fn in_c_with_a_reissued_key() {
    let site = Site::new(["lattice-1024", "vbnn-ristretto255"]);
    site.shell("byname extract -m authority.key sensor-17 --generation 2 -o sensor.key --force");
    check_exchange(&site, &site.sensor_in_c(Core::M0));
}

#[test]
fn slow_in_rust_on_both_cores() {
    for core in [Core::M0, Core::M4] {
        let site = Site::new(["lattice-1024", "vbnn-ristretto255"]);
        let sensor = site.sensor_in_rust(core, "byname/lattice-1024,byname/ristretto255");
        check_exchange(&site, &sensor);
        check_refusals(&site, &sensor);
    }
}
