//! What x86-64 computed, every processor must.

use byname::{
    Authority, KeyUse, SealOptions, SetupOptions, VerifyOptions,
    embedded::{self, Bundle},
};
use byname_known_answers::{Seeded, Stored, sign};
use sha2::{Digest, Sha256};

/// As a device would.
fn check_reading(set: &Stored) {
    println!("{}", set.name());
    let (flash, message) = (set.read("device.bundle"), set.read("message"));
    let (bundle, mut opened) = (Bundle::load(&flash).unwrap(), vec![0; message.len()]);
    let (params, key) = (bundle.public_params(), bundle.key().unwrap());
    embedded::open(key, &set.read("cham.sealed"), b"example", &mut opened).unwrap();
    assert_eq!(opened, message);
    let options = VerifyOptions::during(key.identity().epoch().unwrap()).context(b"example");
    embedded::verify_compact(params, key.identity(), &message, &set.read("compact.sig"), options)
        .unwrap();
}

/// Gives what the set's key makes from a seed.
fn check_writing(set: &Stored) -> Vec<u8> {
    check_reading(set);
    let (key, message) = (set.key(), set.read("message"));
    let (params, identity) = (key.public_params(), key.identity());
    let authority = Authority::parse(set.read("authority.key")).unwrap();
    assert!(authority.extract(identity, KeyUse::Both).unwrap().to_bytes() == key.to_bytes());
    assert_eq!(byname::open(&key, &set.read("message.sealed"), b"example").unwrap(), message);
    let sealed =
        byname::seal_with_rng(params, identity, &message, SealOptions::new(), &mut Seeded::new(1));
    [sealed.unwrap(), sign(&key, &message, b"", 2)].concat()
}

fn digest(results: impl Iterator<Item = Vec<u8>>) -> String {
    let digest = results.fold(Sha256::new(), Digest::chain_update).finalize();
    format!("{:032x}", u128::from_be_bytes(*digest.first_chunk().unwrap()))
}

fn has_long_curve(set: &Stored) -> bool {
    set.name().ends_with("ss3840") || set.name().ends_with("ss7680")
}

/// Under an emulator, all the rest of the checks would take many minutes.
#[test]
fn known_answers_of_the_two_longest_curves() {
    assert_eq!(
        Stored::all().into_iter().filter(has_long_curve).map(|set| check_reading(&set)).count(),
        2
    );
}

#[test]
fn known_answers_of_the_other_schemes() {
    let sets = Stored::all().into_iter().filter(|set| !has_long_curve(set));
    let (hybrid, classical): (Vec<_>, Vec<_>) =
        sets.partition(|set| set.name().ends_with("+hybrid"));
    assert_eq!(digest(classical.iter().map(check_writing)), "fe05da7c45afc80e57295f957eee6ea3");
    assert_eq!(digest(hybrid.iter().map(check_writing)), "8560d71c24c98e8f4721bc6e8bb2da77");
}

#[test]
fn known_answers_of_setting_up_a_lattice() {
    let authorities = ["lattice-1024", "lattice-legacy-512"].into_iter().map(|scheme| {
        let options = SetupOptions::new().encryption(scheme).allow_weak(true);
        Authority::generate_with_rng(options, &mut Seeded::new(1))
            .unwrap()
            .serialize()
            .as_bytes()
            .to_vec()
    });
    assert_eq!(digest(authorities), "7579c30877925c99f99c87395168e0fe");
}
