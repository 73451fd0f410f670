use byname_schemes::{
    DynKem, Error, PointError, Public, boneh_franklin::BonehFranklin, hybrid::Hybrid, lattice,
    pairing::Bls12381, type1,
};

use crate::fixture::{Broken, KIM, OTHERS, Seeded, check_issuing, damaged, issue, seeds};

const BLS: &dyn DynKem = &BonehFranklin(Bls12381);
pub static HYBRID: Hybrid<BonehFranklin<Bls12381>, lattice::Dlp> =
    Hybrid(BonehFranklin(Bls12381), lattice::LATTICE_2048);
static SCHEMES: &[&dyn DynKem] = &[
    BLS,
    &BonehFranklin(&type1::SS512),
    &BonehFranklin(&type1::SS1024),
    &BonehFranklin(&type1::SS1536),
    &lattice::LATTICE_2048,
    &lattice::LATTICE_1024,
    &lattice::LEGACY_512,
    &lattice::LEGACY_1024,
    &HYBRID,
];
static SLOW_SCHEMES: &[&dyn DynKem] =
    &[&BonehFranklin(&type1::SS3840), &BonehFranklin(&type1::SS7680)];

macro_rules! suite {
    ($($check:ident)*) => {$(
        mod $check {
            #[test]
            fn usual_schemes() {
                super::$check(super::SCHEMES);
            }

            #[test]
            fn slow_schemes() {
                super::$check(super::SLOW_SCHEMES);
            }
        }
    )*};
}

suite! {
    keys_belong_to_one_authority_and_identity
    the_plain_and_the_loaded_forms_agree
    any_change_loses_the_secret
    a_failing_source_or_a_wrong_buffer_is_an_error
}

fn keys_belong_to_one_authority_and_identity(schemes: &[&dyn DynKem]) {
    for &scheme in schemes {
        let public = scheme.encapsulator(&issue(scheme, 1).0.public).unwrap();
        check_issuing(scheme, |binding, key| public.check_key(binding, key));
    }
}

fn the_plain_and_the_loaded_forms_agree(schemes: &[&dyn DynKem]) {
    for &scheme in schemes {
        let (master, key) = issue(scheme, 1);
        let encapsulator = scheme.encapsulator(&master.public).unwrap();
        let decapsulator = scheme.decapsulator(&master.public, &key).unwrap();
        for seed in seeds(scheme) {
            let mut plain = vec![0; scheme.sizes().output];
            let mut loaded = plain.clone();
            let secret = scheme.encapsulate(
                Public::of(&master.public),
                &KIM,
                &mut Seeded::new(seed),
                &mut plain,
            );
            assert!(secret.is_ok());
            assert_eq!(encapsulator.encapsulate(&KIM, &mut Seeded::new(seed), &mut loaded), secret);
            assert_eq!(plain, loaded);
            assert_eq!(scheme.decapsulate(Public::of(&master.public), &key, &KIM, &plain), secret);
            assert_eq!(decapsulator(&KIM, &plain), secret);

            let mut prepared = vec![0; scheme.prepared_len()];
            scheme.write_prepared(&KIM.binding, &mut prepared).unwrap();
            let public = Public { master: &master.public, prepared: &prepared };
            assert_eq!(
                scheme.encapsulate(public, &KIM, &mut Seeded::new(seed), &mut loaded),
                secret
            );
            assert_eq!(plain, loaded);
            assert_eq!(scheme.decapsulate(public, &key, &KIM, &plain), secret);
        }
    }
}

fn any_change_loses_the_secret(schemes: &[&dyn DynKem]) {
    for &scheme in schemes {
        let (master, key) = issue(scheme, 1);
        let mut ciphertext = vec![0; scheme.sizes().output];
        let secret = scheme.encapsulate(
            Public::of(&master.public),
            &KIM,
            &mut Seeded::new(0),
            &mut ciphertext,
        );
        let decapsulator = scheme.decapsulator(&master.public, &key).unwrap();
        for changed in damaged(&ciphertext) {
            assert_ne!(decapsulator(&KIM, &changed), secret);
        }
        for other in &OTHERS {
            assert_ne!(decapsulator(other, &ciphertext), secret);
        }
        let foreign_key = issue(scheme, 2).1;
        assert_ne!(
            scheme.decapsulate(Public::of(&master.public), &foreign_key, &KIM, &ciphertext),
            secret
        );
    }
}

fn a_failing_source_or_a_wrong_buffer_is_an_error(schemes: &[&dyn DynKem]) {
    for &scheme in schemes {
        let public = issue(scheme, 1).0.public;
        let mut buffer = vec![0; scheme.sizes().output];
        assert_eq!(
            scheme.encapsulate(Public::of(&public), &KIM, &mut Broken, &mut buffer),
            Err(Error::Random)
        );
        let short =
            scheme.encapsulate(Public::of(&public), &KIM, &mut Seeded::new(0), &mut buffer[1..]);
        assert_eq!(short, Err(Error::Length));
    }
}

#[test]
fn boneh_franklin_checks_u_and_recomputes_it() {
    let (master, key) = issue(BLS, 1);
    let open =
        |ciphertext: &[u8]| BLS.decapsulate(Public::of(&master.public), &key, &KIM, ciphertext);
    let mut ciphertext = [0; 128];
    ciphertext[0] = 0xc0;
    assert_eq!(open(&ciphertext), Err(PointError::Neutral.into()));
    (ciphertext[0], ciphertext[95]) = (0x80, 2);
    assert_eq!(open(&ciphertext), Err(PointError::NotInSubgroup.into()));

    BLS.encapsulate(Public::of(&master.public), &KIM, &mut Seeded::new(0), &mut ciphertext)
        .unwrap();
    ciphertext[127] ^= 1;
    assert_eq!(open(&ciphertext), Err(Error::Rejected));
}
