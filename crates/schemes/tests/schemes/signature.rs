use byname_schemes::{
    Error, PointError, SignatureScheme,
    hess::Hess,
    pairing::Bls12381,
    type1,
    vbnn::{Group, Ristretto255, Vbnn},
};

use crate::fixture::{Broken, KIM, OTHERS, Seeded, check_issuing, damaged, issue, seeds};

const VBNN: &dyn SignatureScheme = &Vbnn::<Ristretto255>::SCHEME;
static SCHEMES: &[&dyn SignatureScheme] = &[
    VBNN,
    &Hess(Bls12381),
    &Hess(&type1::SS512),
    &Hess(&type1::SS1024),
    &Hess(&type1::SS1536),
    &Hess(&type1::SS3840),
    &Hess(&type1::SS7680),
];

fn sign(scheme: &dyn SignatureScheme, message: &[u8], seed: u64) -> Vec<u8> {
    let (master, key) = issue(scheme, 1);
    let mut signature = vec![0; scheme.sizes().output];
    scheme.sign(&master.public, &key, &KIM, message, &mut Seeded(seed), &mut signature).unwrap();
    signature
}

#[test]
fn keys_belong_to_one_authority_and_identity() {
    for &scheme in SCHEMES {
        check_issuing(scheme, &*scheme.verifier(&issue(scheme, 1).0.public).unwrap());
    }
}

#[test]
fn the_plain_and_the_loaded_forms_agree() {
    for &scheme in SCHEMES {
        let (master, key) = issue(scheme, 1);
        let signer = scheme.signer(&master.public, &key).unwrap();
        let verifier = scheme.verifier(&master.public).unwrap();
        for seed in seeds(scheme) {
            let mut signature = vec![0; scheme.sizes().output];
            signer.sign(&KIM, b"message", &mut Seeded(seed), &mut signature).unwrap();
            assert_eq!(signature, sign(scheme, b"message", seed));
            verifier.verify(&KIM, b"message", &signature).unwrap();
            scheme.verify(&master.public, &KIM, b"message", &signature).unwrap();
        }
    }
}

#[test]
fn any_change_fails() {
    for &scheme in SCHEMES {
        let public = issue(scheme, 1).0.public;
        let verifier = scheme.verifier(&public).unwrap();
        let signature = sign(scheme, b"message", 0);
        for changed in damaged(&signature) {
            assert!(verifier.verify(&KIM, b"message", &changed).is_err());
        }
        for other in &OTHERS {
            assert_eq!(verifier.verify(other, b"message", &signature), Err(Error::Rejected));
        }
        assert_eq!(scheme.verify(&public, &KIM, b"massage", &signature), Err(Error::Rejected));
        assert!(scheme.verify(&issue(scheme, 2).0.public, &KIM, b"message", &signature).is_err());
    }
}

#[test]
fn a_failing_source_is_an_error() {
    for &scheme in SCHEMES {
        let (master, key) = issue(scheme, 1);
        let mut signature = vec![0; scheme.sizes().output];
        let result = scheme.sign(&master.public, &key, &KIM, b"", &mut Broken, &mut signature);
        assert_eq!(result, Err(Error::Random));
    }
}

#[test]
fn vbnn_nonces_depend_on_the_message_and_on_the_source() {
    let scalar = |bytes: &[u8]| Ristretto255::decode_scalar(bytes).unwrap();
    let s = scalar(&issue(VBNN, 1).1[32..]);
    let nonce = |message, seed| {
        let signature = sign(VBNN, message, seed);
        scalar(&signature[64..]) - scalar(&signature[32..64]) * s
    };
    assert_ne!(nonce(b"one", 0), nonce(b"two", 0));
    assert_ne!(nonce(b"one", 0), nonce(b"one", 1));
}

#[test]
fn hess_nonces_depend_on_the_key_the_message_and_the_source() {
    let (scheme, curve) = (Hess(&type1::SS512), type1::SS512.curve());
    let d = curve.decompress(&issue(&scheme, 1).1).unwrap();
    let twice_d = curve.add(&d, &d).unwrap();
    // k·key = u − v·key.
    let nonce = |key, message: &[u8], seed| {
        let mut signature = [0; 84];
        scheme
            .sign(&[], &curve.compress(key), &KIM, message, &mut Seeded(seed), &mut signature)
            .unwrap();
        let minus_v = curve.negate_scalar(&curve.decode_scalar(&signature[64..]).unwrap());
        let u = curve.decompress(&signature[..64]).unwrap();
        curve.add(&u, &curve.mul(key, &minus_v).unwrap()).unwrap()
    };
    let first = nonce(&d, b"one", 0);
    assert_ne!(curve.compress(&first), curve.compress(&nonce(&d, b"two", 0)));
    assert_ne!(curve.compress(&first), curve.compress(&nonce(&d, b"one", 1)));
    let with_the_same_k = curve.add(&first, &first).unwrap();
    assert_ne!(curve.compress(&with_the_same_k), curve.compress(&nonce(&twice_d, b"one", 0)));
}

#[test]
fn vbnn_key_nonces_depend_on_the_whole_binding() {
    let (master, key) = issue(VBNN, 1);
    let issuer = VBNN.issuer(&master.secret, &master.public).unwrap();
    for other in &OTHERS[..3] {
        assert_ne!(issuer.extract(&other.binding).unwrap()[..32], key[..32]);
    }
}

#[test]
fn vbnn_refuses_degenerate_values() {
    let order = hex::decode("edd3f55c1a631258d69cf7a2def9de1400000000000000000000000000000010");
    let order = order.unwrap();
    let public = issue(VBNN, 1).0.public;
    for (offset, value, cause) in [
        (0, &[0; 32][..], PointError::Neutral.into()),
        (0, &[0xff; 32], PointError::Encoding.into()),
        (32, &[0; 32], Error::Scalar),
        (32, &order, Error::Scalar),
        (64, &[0; 32], Error::Scalar),
        (64, &[0xff; 32], Error::Scalar),
    ] {
        let mut signature = sign(VBNN, b"", 0);
        signature[offset..][..32].copy_from_slice(value);
        assert_eq!(VBNN.verify(&public, &KIM, b"", &signature), Err(cause));
    }
    assert_eq!(VBNN.verifier(&[0; 32]).err(), Some(PointError::Neutral.into()));
}
