//! RFC 5091's values, and keys, ciphertexts and signatures that CryptID made.

use byname_math::type1::{Curve, CurveError};
use byname_schemes::{
    Error, PointError,
    rfc5091::{
        Ciphertext, Coordinates,
        Dialect::{CryptId, Rfc5091},
        EncodedParameters, Level, Parameters, Remembered, Signature,
    },
};
use byname_test_support::Stuck;
use num_bigint::BigUint;
use serde_json::Value;

use crate::fixture::{Broken, Seeded};

struct Vector(Value);

impl Vector {
    fn of_the_rfc() -> Self {
        Self(serde_json::from_str(include_str!("../vectors/rfc5091.json")).unwrap())
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        hex::decode(self.0[name].as_str().unwrap()).unwrap()
    }

    fn number(&self, name: &str) -> Vec<u8> {
        number(&self.0[name])
    }

    /// With each coordinate as long as p.
    fn point(&self, name: &str) -> Coordinates {
        [0, 1].map(|index| {
            let digits = number(&self.0[name][index]);
            [vec![0; self.number("p").len().saturating_sub(digits.len())], digits].concat().into()
        })
    }

    fn encoded(&self) -> EncodedParameters {
        EncodedParameters {
            level: Level::ALL[usize::try_from(self.0["level"].as_u64().unwrap()).unwrap()],
            p: self.number("p"),
            q: self.number("q"),
            generator: self.point("P"),
            p_pub: self.point("P_pub"),
        }
    }

    fn parameters(&self) -> Parameters {
        Parameters::validate_vartime(&self.encoded()).unwrap()
    }

    fn ciphertext(&self) -> Ciphertext {
        Ciphertext { u: self.point("U"), v: self.bytes("V"), w: self.bytes("W") }
    }
}

fn number(hex: &Value) -> Vec<u8> {
    BigUint::parse_bytes(hex.as_str().unwrap().as_bytes(), 16).unwrap().to_bytes_be()
}

#[test]
fn the_values_of_section_7() {
    let vector = Vector::of_the_rfc();
    let (parameters, id, m) = (vector.parameters(), vector.bytes("id"), vector.bytes("m"));
    let q_id = parameters.hash_to_point(&id).unwrap();
    assert_eq!(parameters.curve().coordinates(&q_id), vector.point("Q_id"));
    assert_eq!(parameters.extract(&vector.number("s"), &id).unwrap(), vector.point("S_id"));
    let ciphertext =
        parameters.encrypt(Rfc5091, &id, &m, &mut Stuck(&vector.bytes("rho"))).unwrap();
    assert_eq!(ciphertext, vector.ciphertext());

    let key = parameters.private_key(&vector.point("S_id")).unwrap();
    assert_eq!(*parameters.decrypt(Rfc5091, &key, &ciphertext).unwrap(), m);
    let as_printed = Ciphertext { u: vector.point("U_as_printed"), ..ciphertext };
    assert_eq!(parameters.decrypt(Rfc5091, &key, &as_printed), Err(PointError::Encoding.into()));
}

#[test]
fn what_cryptid_made() {
    let vectors: Vec<Value> =
        serde_json::from_str(include_str!("../vectors/cryptid.json")).unwrap();
    let (mut sizes, mut signatures) = (Vec::new(), 0);
    for vector in vectors.into_iter().map(Vector) {
        sizes.push(BigUint::from_bytes_be(&vector.number("p")).bits());
        let (parameters, id, m) = (vector.parameters(), vector.bytes("id"), vector.bytes("m"));
        assert_eq!(parameters.encode(), vector.encoded());
        assert_eq!(parameters.extract(&vector.number("s"), &id).unwrap(), vector.point("S_id"));
        let key = parameters.private_key(&vector.point("S_id")).unwrap();
        assert_eq!(*parameters.decrypt(CryptId, &key, &vector.ciphertext()).unwrap(), m);
        assert_eq!(parameters.decrypt(Rfc5091, &key, &vector.ciphertext()), Err(Error::Rejected));

        if vector.0.get("u").is_some() {
            let signature = Signature { u: vector.point("u"), v: vector.number("v") };
            parameters.verify(CryptId, &id, &m, &signature).unwrap();
            assert_eq!(parameters.verify(Rfc5091, &id, &m, &signature), Err(Error::Rejected));
            signatures += 1;
        }
    }
    assert_eq!((&sizes[..], signatures), (&[511, 1025, 1537, 511, 511, 1025, 1532, 3841][..], 5));
}

#[test]
fn new_parameters_validate_and_work_in_both_dialects() {
    for (level, dialect) in
        Level::ALL[..3].iter().flat_map(|&level| [(level, Rfc5091), (level, CryptId)])
    {
        let (made, secret) = Parameters::setup(level, &mut Seeded::new(dialect as u8)).unwrap();
        assert_eq!(BigUint::from_bytes_be(&made.encode().p).bits(), level.field_bits() as u64);
        let parameters = Parameters::validate_vartime(&made.encode()).unwrap();
        let key = parameters.private_key(&made.extract(&secret, b"kim").unwrap()).unwrap();

        for message in [&[][..], b"a\0b", &[7; 1000]] {
            let ciphertext = made.encrypt(dialect, b"kim", message, &mut Seeded::new(0)).unwrap();
            assert_eq!(*parameters.decrypt(dialect, &key, &ciphertext).unwrap(), message);
            let signature =
                parameters.sign(dialect, &key, b"kim", message, &mut Seeded::new(0)).unwrap();
            made.verify(dialect, b"kim", message, &signature).unwrap();
            assert_eq!(made.verify(dialect, b"lee", message, &signature), Err(Error::Rejected));
            assert_eq!(made.verify(dialect, b"kim", b"other", &signature), Err(Error::Rejected));
        }
    }
}

#[test]
fn the_highest_level_uses_sha_512() {
    let vector = Vector::of_the_rfc();
    let parameters = Parameters::validate_vartime(&EncodedParameters {
        level: Level::Bits7680,
        ..vector.encoded()
    });
    let ciphertext = parameters.unwrap().encrypt(Rfc5091, b"", &[0; 64], &mut Stuck(&[1])).unwrap();
    let sha_512 = |bytes: &[u8]| <sha2::Sha512 as sha2::Digest>::digest(bytes).to_vec();
    assert_eq!(ciphertext.w, sha_512(&[sha_512(&[0; 64]), sha_512(&[1; 64])].concat()));
}

/// Each way in which a point can be wrong, starting from a good one.
fn bad_points(vector: &Vector, good: &Coordinates) -> Vec<(Coordinates, Error)> {
    let curve = Curve::validate_vartime(&vector.number("p"), &vector.number("q")).unwrap();
    let small = |x: u8, y: u8| [vec![x].into(), vec![y].into()];
    let shifted = curve.add(&curve.point(&good[0], &good[1]).unwrap(), &curve.lift(&[0])).unwrap();
    let beyond_p = (BigUint::from_bytes_be(&good[0]) + BigUint::from_bytes_be(&vector.number("p")))
        .to_bytes_be();
    vec![
        (small(0, 0), PointError::Neutral.into()),
        (small(1, 1), PointError::NotOnCurve.into()),
        (small(0, 1), PointError::NotInSubgroup.into()),
        (small(2, 3), PointError::NotInSubgroup.into()),
        (curve.coordinates(&curve.lift(&[0])), PointError::NotInSubgroup.into()),
        (curve.coordinates(&shifted), PointError::NotInSubgroup.into()),
        ([beyond_p.into(), good[1].clone()], PointError::Encoding.into()),
    ]
}

#[test]
fn bad_points_are_refused_wherever_they_stand() {
    let vector = Vector::of_the_rfc();
    let (parameters, id) = (vector.parameters(), vector.bytes("id"));
    let key = parameters.private_key(&vector.point("S_id")).unwrap();
    for (point, cause) in bad_points(&vector, &vector.point("P")) {
        assert_eq!(parameters.private_key(&point).err(), Some(cause));
        for encoded in [
            EncodedParameters { generator: point.clone(), ..vector.encoded() },
            EncodedParameters { p_pub: point, ..vector.encoded() },
        ] {
            assert_eq!(Parameters::validate_vartime(&encoded).err(), Some(cause));
        }
    }
    for (u, cause) in bad_points(&vector, &vector.point("U")) {
        assert_eq!(
            parameters.decrypt(Rfc5091, &key, &Ciphertext { u, ..vector.ciphertext() }),
            Err(cause)
        );
    }
    let signature = parameters.sign(Rfc5091, &key, &id, b"", &mut Seeded::new(0)).unwrap();
    for (u, cause) in bad_points(&vector, &signature.u) {
        assert_eq!(
            parameters.verify(Rfc5091, &id, b"", &Signature { u, ..signature.clone() }),
            Err(cause)
        );
    }
    let beyond_q =
        BigUint::from_bytes_be(&signature.v) + BigUint::from_bytes_be(&vector.number("q"));
    let signature = Signature { v: beyond_q.to_bytes_be(), ..signature };
    assert_eq!(parameters.verify(Rfc5091, &id, b"", &signature), Err(Error::Scalar));
}

#[test]
fn a_changed_u_v_or_w_is_refused() {
    let vector = Vector::of_the_rfc();
    let (parameters, good) = (vector.parameters(), vector.ciphertext());
    let key = parameters.private_key(&vector.point("S_id")).unwrap();
    let decrypt = |ciphertext| parameters.decrypt(Rfc5091, &key, &ciphertext);

    let minus_y = BigUint::from_bytes_be(&vector.number("p")) - BigUint::from_bytes_be(&good.u[1]);
    for u in [vector.point("P"), [good.u[0].clone(), minus_y.to_bytes_be().into()]] {
        assert_eq!(decrypt(Ciphertext { u, ..good.clone() }), Err(Error::Rejected));
    }
    for v in crate::fixture::damaged(&good.v) {
        let cause = if v.len() == good.v.len() { Error::Rejected } else { Error::Length };
        assert_eq!(decrypt(Ciphertext { v, ..good.clone() }), Err(cause));
    }
    for w in crate::fixture::damaged(&good.w) {
        assert_eq!(decrypt(Ciphertext { w, ..good.clone() }), Err(Error::Rejected));
    }
}

#[test]
fn composite_numbers_are_refused_even_after_good_parameters() {
    let (vector, mut remembered) = (Vector::of_the_rfc(), Remembered::default());
    let (good, q) = (vector.encoded(), BigUint::from_bytes_be(&vector.number("q")));
    assert_eq!(remembered.validate_vartime(&good).unwrap().parameters().encode(), good);

    let p = (BigUint::from_bytes_be(&good.p) + &q * 12u8).to_bytes_be();
    let refused = remembered.validate_vartime(&EncodedParameters { p, ..good.clone() }).err();
    assert_eq!(refused, Some(Error::Curve(CurveError::CompositeField)));
    let refused = remembered
        .validate_vartime(&EncodedParameters { q: (q * 3u8).to_bytes_be(), ..good.clone() })
        .err();
    assert_eq!(refused, Some(Error::Curve(CurveError::CompositeOrder)));

    for level in Level::ALL.into_iter().chain(Level::ALL.into_iter().rev()) {
        let encoded = EncodedParameters { level, ..good.clone() };
        assert_eq!(remembered.validate_vartime(&encoded).unwrap().parameters().encode(), encoded);
    }
}

#[test]
fn a_wrong_master_secret_or_a_bad_source_is_an_error() {
    let vector = Vector::of_the_rfc();
    let parameters = vector.parameters();
    assert_eq!(parameters.extract(&[5], b"kim"), Err(Error::KeyMismatch));
    assert_eq!(parameters.extract(&[], b"kim"), Err(Error::Scalar));
    assert_eq!(parameters.encrypt(Rfc5091, b"", b"", &mut Broken), Err(Error::Random));
    assert_eq!(Parameters::setup(Level::Bits512, &mut Broken).err(), Some(Error::Random));
    for stuck in [0, 0xff] {
        assert_eq!(
            Parameters::setup(Level::Bits512, &mut Stuck(&[stuck])).err(),
            Some(Error::Random)
        );
    }
}

#[test]
fn the_nonce_depends_on_the_key_the_message_the_dialect_and_the_source() {
    let vector = Vector::of_the_rfc();
    let parameters = vector.parameters();
    let curve = Curve::validate_vartime(&vector.number("p"), &vector.number("q")).unwrap();
    let point = |[x, y]: &Coordinates| curve.point(x, y).unwrap();
    // k·Q = u − v·S.
    let nonce = |key, message: &[u8], dialect, seed| {
        let loaded = parameters.private_key(&vector.point(key)).unwrap();
        let signature =
            parameters.sign(dialect, &loaded, b"Bob", message, &mut Seeded::new(seed)).unwrap();
        let minus_v = curve.negate_scalar(&curve.decode_scalar(&signature.v).unwrap());
        let term = curve.mul(&point(&vector.point(key)), &minus_v).unwrap();
        curve.compress(&curve.add(&point(&signature.u), &term).unwrap())
    };
    let first = nonce("S_id", b"one", Rfc5091, 0);
    assert_eq!(first, nonce("S_id", b"one", Rfc5091, 0));
    assert_ne!(first, nonce("P", b"one", Rfc5091, 0));
    assert_ne!(first, nonce("S_id", b"two", Rfc5091, 0));
    assert_ne!(first, nonce("S_id", b"one", CryptId, 0));
    assert_ne!(first, nonce("S_id", b"one", Rfc5091, 1));
}

#[test]
fn a_key_of_another_curve_is_refused() {
    let vector = Vector::of_the_rfc();
    let key = vector.parameters().private_key(&vector.point("S_id")).unwrap();
    let (other, _) = Parameters::setup(Level::Bits512, &mut Seeded::new(0)).unwrap();
    let ciphertext = other.encrypt(Rfc5091, b"Bob", b"", &mut Seeded::new(0)).unwrap();
    assert_eq!(other.decrypt(Rfc5091, &key, &ciphertext), Err(Error::KeyMismatch));
    assert_eq!(
        other.sign(Rfc5091, &key, b"Bob", b"", &mut Seeded::new(0)),
        Err(Error::KeyMismatch)
    );
}
