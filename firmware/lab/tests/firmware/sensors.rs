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
    assert_eq!(
        site.shell("cat readings"),
        "{\"id\":\"sensor-17\",\"counter\":1,\"text\":\"215\"}\n"
    );
}

/// The sensor names a replay, a wrong sender and a failed random source in these words.
fn check_refusals(site: &Site, sensor: &Image, [replay, stranger, random]: [&str; 3]) {
    for (change, cause) in [("cat", "is a replay"), ("sed s/sensor-17/sensor-18/", "is not valid")]
    {
        let refusal =
            site.shell(&format!("! {change} packet | gateway.sh gateway.key reboot 2>&1"));
        assert!(refusal.contains(cause), "{refusal}");
    }

    assert_logged(&site.exchange(sensor, "cat >packet; cat reply"), false, replay);
    let impostor =
        "cat >packet; printf erase | byname packet send -k sensor.key --counter 9 --to sensor-17";
    assert_logged(&site.exchange(sensor, impostor), false, stranger);
    assert_logged(&site.exchange(sensor, GATEWAY), true, "reboot\n");
    assert!(site.shell("tail -n 1 readings").contains("\"counter\":4,"));

    fs::write(site.path().join("random"), [7; 4]).unwrap();
    assert_logged(&site.exchange(sensor, "cat >packet"), false, random);
}

#[test]
fn in_c_on_cortex_m0() {
    let site = Site::new(["lattice-1024", "vbnn-ristretto255"]);
    check_exchange(&site, &site.sensor_in_c(Core::M0));
}

#[test]
fn slow_in_c_on_cortex_m0_with_a_legacy_lattice() {
    let site = Site::new(["lattice-legacy-512", "vbnn-ristretto255"]);
    check_exchange(&site, &site.sensor_in_c(Core::M0));
}

#[test]
fn in_c_on_cortex_m4() {
    let site = Site::new(["bf-bls12381", "vbnn-ristretto255"]);
    let sensor = site.sensor_in_c(Core::M4);
    check_exchange(&site, &sensor);
    check_refusals(&site, &sensor, ["status 29", "status 30", "status 06"]);
}

#[test]
fn in_c_on_the_other_cores() {
    for core in [Core::M4F, Core::M7, Core::M33, Core::Rv32] {
        let site = Site::new(["bf-bls12381", "vbnn-ristretto255"]);
        check_exchange(&site, &site.sensor_in_c(core));
    }
}

#[test]
fn in_c_by_cmake() {
    let site = Site::new(["bf-bls12381", "vbnn-ristretto255"]);
    check_exchange(&site, &site.sensor_by_cmake());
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
        check_refusals(&site, &sensor, ["replayed", "not the gateway's", "random"]);
    }
}
