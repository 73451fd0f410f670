//! The lattice schemes and the hybrid, beyond what every encapsulation must do.

use std::collections::HashSet;

use byname_schemes::{
    DynKem, Error, Public, Scheme,
    lattice::{LATTICE_1024, LATTICE_2048, LEGACY_512, LEGACY_1024},
};

use crate::{
    encapsulation::HYBRID,
    fixture::{KIM, OTHERS, Seeded, issue},
};

static SETS: [&dyn DynKem; 4] = [&LATTICE_2048, &LATTICE_1024, &LEGACY_512, &LEGACY_1024];

fn encapsulate(scheme: &dyn DynKem, public: &[u8]) -> (Vec<u8>, [u8; 32]) {
    let mut ciphertext = vec![0; scheme.sizes().output];
    let secret =
        scheme.encapsulate(Public::of(public), &KIM, &mut Seeded::new(0), &mut ciphertext).unwrap();
    (ciphertext, *secret)
}

#[test]
fn ciphertexts_have_their_documented_lengths() {
    assert_eq!(SETS.map(|scheme| scheme.sizes().output), [6272, 3584, 3200, 7168]);
}

#[test]
fn every_changed_bit_gives_an_unrelated_secret_or_is_out_of_range() {
    for scheme in SETS {
        let (master, key) = issue(scheme, 1);
        let (mut ciphertext, secret) = encapsulate(scheme, &master.public);
        let decapsulator = scheme.decapsulator(&master.public, &key).unwrap();
        let (mut seen, mut differing_bits) = (HashSet::from([secret]), 0);
        for bit in 0..8 * ciphertext.len() {
            ciphertext[bit / 8] ^= 1 << (bit % 8);
            match decapsulator(&KIM, &ciphertext) {
                Ok(other) => {
                    assert!(seen.insert(*other));
                    differing_bits +=
                        other.iter().zip(secret).map(|(a, b)| (a ^ b).count_ones()).sum::<u32>();
                }
                Err(error) => assert_eq!(error, Error::Coefficient),
            }
            ciphertext[bit / 8] ^= 1 << (bit % 8);
        }
        assert!(seen.len() > 7 * ciphertext.len());
        assert!(
            (f64::from(differing_bits) / f64::from(u32::try_from(seen.len()).unwrap()) - 128.0)
                .abs()
                < 0.5
        );
    }
}

#[test]
fn only_a_rejected_ciphertext_depends_on_the_rejection_key() {
    let (master, key) = issue(&LATTICE_1024, 1);
    let (mut ciphertext, _) = encapsulate(&LATTICE_1024, &master.public);
    let mut other_key = key.to_vec();
    *other_key.last_mut().unwrap() ^= 1;
    let open = |key: &[u8], ciphertext: &[u8]| {
        LATTICE_1024.decapsulate(Public::of(&master.public), key, &KIM, ciphertext).unwrap()
    };
    assert_eq!(open(&key, &ciphertext), open(&other_key, &ciphertext));
    // Too small a change to alter the message.
    ciphertext[LATTICE_1024.sizes().public] ^= 1;
    assert_ne!(open(&key, &ciphertext), open(&other_key, &ciphertext));
}

#[test]
fn a_coefficient_out_of_range_is_refused_wherever_it_is() {
    for scheme in SETS {
        let (master, key) = issue(scheme, 1);
        let ((ciphertext, _), public) = (encapsulate(scheme, &master.public), &master.public);
        for start in [0, public.len() - 4] {
            let spoil = |bytes: &[u8]| [&bytes[..start], &[0xff; 4], &bytes[start + 4..]].concat();
            let outcomes = [
                scheme.encapsulator(&spoil(public)).err(),
                scheme
                    .encapsulate(
                        Public::of(&spoil(public)),
                        &KIM,
                        &mut Seeded::new(0),
                        &mut ciphertext.clone(),
                    )
                    .err(),
                scheme.encapsulator(public).unwrap().check_key(&KIM.binding, &spoil(&key)).err(),
                scheme.decapsulator(public, &spoil(&key)).err(),
                scheme.decapsulate(Public::of(public), &spoil(&key), &KIM, &ciphertext).err(),
                scheme.decapsulate(Public::of(public), &key, &KIM, &spoil(&ciphertext)).err(),
            ];
            assert_eq!(outcomes, [Some(Error::Coefficient); 6]);
        }
    }
}

#[test]
fn a_damaged_master_key_is_refused_with_its_cause() {
    for scheme in SETS {
        let master = issue(scheme, 1).0;
        let basis_len = master.secret.len() - 64;
        let in_basis =
            (0..basis_len).step_by(basis_len / 16 - 1).map(|place| (place, Error::Basis));
        for (place, cause) in
            in_basis.chain([(basis_len, Error::Arithmetic), (basis_len + 63, Error::Arithmetic)])
        {
            let mut secret = master.secret.clone();
            secret[place] ^= 1;
            assert_eq!(scheme.issuer(&secret, &master.public).err(), Some(cause));
        }
        for secret in [&master.secret[1..], &[&master.secret[..], &[0]].concat(), &[]] {
            assert_eq!(scheme.issuer(secret, &master.public).err(), Some(Error::Length));
        }
    }
}

#[test]
fn preparing_an_identity_changes_no_result() {
    for scheme in [&LATTICE_1024 as &dyn DynKem, &HYBRID] {
        let plain = scheme.encapsulator(&issue(scheme, 1).0.public).unwrap();
        let prepared = plain.prepare(&KIM.binding).unwrap();
        for context in OTHERS.iter().chain([&KIM]) {
            let [first, second] = [&plain, &prepared].map(|encapsulator| {
                let mut ciphertext = vec![0; scheme.sizes().output];
                (
                    encapsulator
                        .encapsulate(context, &mut Seeded::new(0), &mut ciphertext)
                        .unwrap(),
                    ciphertext,
                )
            });
            assert_eq!(first, second);
        }
    }
}

#[test]
fn the_hybrid_needs_both_keys_and_hashes_both_ciphertexts() {
    let ((master, key), (_, foreign_key)) = (issue(&HYBRID, 1), issue(&HYBRID, 2));
    let (ciphertext, secret) = encapsulate(&HYBRID, &master.public);
    for mixed in [[&key[..48], &foreign_key[48..]], [&foreign_key[..48], &key[48..]]] {
        assert_ne!(
            HYBRID
                .decapsulate(Public::of(&master.public), &mixed.concat(), &KIM, &ciphertext)
                .ok()
                .as_deref(),
            Some(&secret)
        );
    }
    let first = HYBRID
        .0
        .decapsulate(Public::of(&master.public[..96]), &key[..48], &KIM, &ciphertext[..128])
        .unwrap();
    let second = LATTICE_2048
        .decapsulate(Public::of(&master.public[96..]), &key[48..], &KIM, &ciphertext[128..])
        .unwrap();
    assert_eq!(
        *KIM.binding
            .hash("byname/v1/hybrid/secret", &[KIM.purpose, &*first, &*second, &ciphertext]),
        secret
    );
}
