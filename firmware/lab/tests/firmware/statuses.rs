//! A device checks a status in its flash. Its image has no heap: `malloc` would not link.

use byname_lab::{
    Core,
    fleet::{Fleet, SENSOR, between},
    probe::Probe,
};

use crate::{INVALID_LIST, RETIRED, REVOKED, STALE_LIST, WRONG_AUTHORITY, damaged, request};

fn check(core: Core, schemes: [&str; 2], more: &[&str]) {
    let (probe, fleet) =
        (Probe::of_library(core, &[&schemes, more].concat()), Fleet::new(schemes, 1));
    // The probe has no clock, and its epoch is March 2027.
    let ask = |name: &str, list: &[u8], newest: [u64; 2]| {
        let newest = newest.map(u64::to_le_bytes);
        probe.run(request("status", 0, &fleet.bundle, name, [list, newest.as_flattened()]))
    };
    let head = between("2027-03-10", "2027-03-17");
    let (list, issued_at) = (fleet.status(head), head.issued_at.to_unix());

    let of_14 = |generation| format!(r#"{{"$generation":{generation},"id":"sensor-14"}}"#);
    for (name, as_sender, as_recipient) in [
        (SENSOR.into(), 0, Ok(SENSOR.into())),
        (r#"{"id":"sensor-13"}"#.into(), REVOKED, Err(REVOKED)),
        (r#"{"id":"sensor-14"}"#.into(), REVOKED, Ok(of_14(12))),
        (of_14(11), REVOKED, Ok(of_14(12))),
        (of_14(12), 0, Ok(of_14(12))),
        (of_14(13), 0, Ok(of_14(13))),
    ] {
        let [_, load, check, recipient] = &ask(&name, &list, [issued_at, 0])[..] else { panic!() };
        let written = String::from_utf8(recipient.output.clone()).unwrap();
        let written = if recipient.status == 0 { Ok(written) } else { Err(recipient.status) };
        assert_eq!((check.status, written), (as_sender, as_recipient), "{name}");
        assert!(load.stack < 8 * 1024, "{}", load.stack);
    }

    let mut retired = head;
    retired.is_retired = true;
    let steps = ask(SENSOR, &fleet.status(retired), [0; 2]);
    assert_eq!([steps[2].status, steps[3].status], [0, RETIRED]);

    for (list, newest, status) in [
        (fleet.status(between("2027-02-22", "2027-03-01")), [0; 2], 0),
        (fleet.status(between("2027-03-31", "2027-04-07")), [0; 2], 0),
        (fleet.status(between("2027-02-21", "2027-02-28")), [0; 2], STALE_LIST),
        (fleet.status(between("2027-04-02", "2027-04-09")), [0; 2], INVALID_LIST),
        (list.clone(), [issued_at - 1, 9], 0),
        (list.clone(), [issued_at, 1], STALE_LIST),
        (list.clone(), [issued_at + 1, 0], STALE_LIST),
        (damaged(&list, 70), [0; 2], INVALID_LIST),
        (Fleet::new(schemes, 2).status(head), [0; 2], WRONG_AUTHORITY),
    ] {
        assert_eq!(ask(SENSOR, &list, newest)[1].status, status);
    }
}

/// These are the builds of `protocols.rs`.
#[test]
fn on_cortex_m0() {
    check(Core::M0, ["lattice-1024", "vbnn-ristretto255"], &["ml-kem"]);
}

#[test]
fn on_cortex_m4() {
    check(Core::M4, ["bf-bls12381", "vbnn-ristretto255"], &[]);
}
