//! The curve and its pairing, against RFC 5091's values and against PARI/GP.

extern crate std;

use alloc::{format, string::String, vec::Vec};
use std::{
    io::Write,
    process::{Command, Stdio},
};

use num_bigint::BigUint;
use subtle::ConstantTimeEq;

use super::*;
use crate::{PointError, fixture::seeded};

/// The curve of RFC 5091, §7.1 and §7.3.
const P: &str = "bffffffffffffffffffffffffffcffff3";
const Q: &str = "fffffffffffffffffffffffffffbffff";

fn int(hex: &str) -> Vec<u8> {
    BigUint::parse_bytes(hex.as_bytes(), 16).unwrap().to_bytes_be()
}

fn hex(bytes: &[u8]) -> String {
    BigUint::from_bytes_be(bytes).to_str_radix(16)
}

fn rfc_curve() -> (Curve, Point) {
    let curve = Curve::validate_vartime(&int(P), &int(Q)).unwrap();
    let a = curve.point(
        &int("489a03c58dcf7fcfc97e99ffef0bb4634"),
        &int("510c6972d795ec0c2b081b81de767f808"),
    );
    (curve, a.unwrap())
}

fn show_point(curve: &Curve, point: &Point) -> [String; 2] {
    curve.coordinates(point).map(|coordinate| hex(&coordinate))
}

fn show_gt(curve: &Curve, value: &Gt) -> [String; 2] {
    let bytes = curve.encode_gt(value);
    <[_; 2]>::from(bytes.split_at(bytes.len() / 2)).map(hex)
}

/// A curve whose q is the first prime from `order` up.
fn generated(bits: usize, mut order: BigUint) -> Curve {
    while !is_prime_vartime(&order.to_bytes_be()) {
        order += 1u8;
    }
    let start = seeded(bits, bits - 2) + (BigUint::from(1u8) << (bits - 1));
    let p = find_field_prime_vartime(&order.to_bytes_be(), &start.to_bytes_be()).unwrap();
    let curve = Curve::validate_vartime(&p, &order.to_bytes_be()).unwrap();
    assert_eq!(curve.field().bits(), bits);
    curve
}

fn both_pairings(curve: &Curve, a: &Point, b: &Point) -> Gt {
    let value = curve.pairing(a, b);
    assert_eq!(
        curve.encode_gt(
            &curve.final_exponentiation(&curve.miller_loop_from_lines(&curve.lines(a), b))
        ),
        curve.encode_gt(&value)
    );
    value
}

fn subgroup_point(curve: &Curve, seed: u8) -> Point {
    curve.in_subgroup(curve.clear_cofactor(&curve.lift(&[seed, 1])).unwrap()).unwrap()
}

#[test]
fn rfc_5091_point_multiply() {
    let (curve, a) = rfc_curve();
    let l = curve.reduce_scalar(&int("b8bbbc0089098f2769b32373ade8f0daf"));
    let expected = ["73734b32a882cc97956b9f7e54a2d326", "9c4b891aab199741a44a5b6b632b949f7"];
    assert_eq!(show_point(&curve, &curve.mul(&a, &l).unwrap()), expected);
    assert_eq!(show_point(&curve, &curve.mul_fixed(&curve.fixed_base(&a), &l).unwrap()), expected);
}

#[test]
fn rfc_5091_pairing() {
    let (curve, a) = rfc_curve();
    let b = curve.point(
        &int("40e98b9382e0b1fa6747dcb1655f54f75"),
        &int("b497a6a02e7611511d0db2ff133b32a3f"),
    );
    assert_eq!(
        show_gt(&curve, &both_pairings(&curve, &a, &b.unwrap())),
        ["8b2cac13cbd422658f9e5757b85493818", "bc6af59f54d0a5d83c8efd8f5214fad3c"]
    );
}

#[test]
fn multiples_agree_with_repeated_addition_and_with_each_other() {
    let (curve, a) = rfc_curve();
    let (table, mut sum) = (curve.fixed_base(&a), a.clone());
    let both = |scalar: &Scalar| {
        let product = curve.mul(&a, scalar).unwrap();
        assert!(bool::from(product.ct_eq(&curve.mul_fixed(&table, scalar).unwrap())));
        product
    };
    for count in 1..=1100u16 {
        let scalar = curve.reduce_scalar(&count.to_be_bytes());
        assert!(bool::from(both(&scalar).ct_eq(&sum)));
        assert_eq!(
            curve.add(&both(&curve.negate_scalar(&scalar)), &sum).err(),
            Some(PointError::Neutral)
        );
        both(&curve.reduce_scalar(&seeded(count.into(), 256).to_bytes_be()));
        sum = curve.add(&sum, &a).unwrap();
    }
    let zero = curve.reduce_scalar(&int(Q));
    assert_eq!(curve.mul(&a, &zero).err(), Some(PointError::Neutral));
    assert_eq!(curve.mul_fixed(&table, &zero).err(), Some(PointError::Neutral));
}

#[test]
fn the_pairing_is_bilinear_symmetric_and_blind_to_the_cofactor() {
    let curve = generated(512, seeded(0, 160));
    let pair = |a: &Point, b: &Point| both_pairings(&curve, a, b);
    let same = |left: &Gt, right: &Gt| assert_eq!(curve.encode_gt(left), curve.encode_gt(right));
    let (a, outside) = (subgroup_point(&curve, 1), curve.lift(b"outside"));
    let (b, k) = (curve.clear_cofactor(&outside).unwrap(), curve.reduce_scalar(&[0xa7; 40]));

    let power = curve.pow(&pair(&a, &b), &k);
    assert!(!bool::from(curve.is_one(&power)));
    same(&pair(&a, &b), &pair(&b, &a));
    same(&power, &pair(&curve.mul(&a, &k).unwrap(), &b));
    same(&power, &pair(&a, &curve.mul(&b, &k).unwrap()));
    let with_outside = curve.miller_loop(&a, &outside);
    same(&power, &curve.pow(&pair(&a, &outside), &curve.times_cofactor(&k)));

    // Half of all values need their sign turned, and the wrong sign would show in an even power.
    let (lines, base) = (curve.lines(&a), pair(&a, &b));
    for count in 1..40 {
        let scalar = curve.reduce_scalar(&[count]);
        same(
            &curve.final_exponentiation(
                &curve.miller_loop_from_lines(&lines, &curve.mul(&b, &scalar).unwrap()),
            ),
            &curve.pow(&base, &scalar),
        );
    }

    let with_multiple = curve.miller_loop(&a, &curve.mul(&b, &k).unwrap());
    let quotient = curve.times_power(
        &with_multiple,
        &with_outside,
        &curve.negate_scalar(&curve.times_cofactor(&k)),
    );
    assert!(bool::from(curve.is_one(&curve.final_exponentiation(&quotient))));
}

/// The lines that a script prints.
fn gp(script: &str) -> Vec<String> {
    let mut gp = Command::new("gp");
    let gp = gp.args(["-q", "-f", "-s", "64M"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut gp = gp.spawn().expect("PARI/GP is missing; `make test` installs it");
    gp.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    String::from_utf8(gp.wait_with_output().unwrap().stdout)
        .unwrap()
        .lines()
        .map(String::from)
        .collect()
}

#[test]
fn multiples_and_pairings_agree_with_pari() {
    let near = |bit: usize| BigUint::from(1u8) << bit;
    // Orders with few and with many digits, and fields of odd sizes.
    for curve in [
        generated(511, seeded(1, 160)),
        generated(513, near(159)),
        generated(1025, near(224) - near(100)),
        generated(1536, seeded(2, 256)),
    ] {
        let (a, b, k) =
            (subgroup_point(&curve, 1), curve.lift(&[2; 99]), seeded(3, 600).to_bytes_be());
        let ([ax, ay], [bx, by]) = (show_point(&curve, &a), show_point(&curve, &b));
        let (p, q) = (hex(&curve.field().modulus()), hex(&curve.order()));
        let expected = gp(&format!(
            "p = 0x{p}; q = 0x{q}; A = [0x{ax}, 0x{ay}]; B = [0x{bx}, 0x{by}];
             show = v -> for(j = 1, 2, printf(\"%x\\n\", lift(v[j])));
             E = ellinit([0, 1], p); show(ellmul(E, A, 0x{})); show(ellmul(E, B, (p + 1) / q));
             i = ffgen(Mod(1, p) * (x^2 + 1)); z = (p - 1) / 2 * (1 + lift(Mod(3, p)^((p + 1) / 4)) * i);
             e = elltatepairing(ellinit([0, 1], i), A * i^0, [z * B[1], B[2] * i^0], q)^((p^2 - 1) / q);
             show(Vecrev(e.pol, 2));\n",
            hex(&k)
        ));
        let found = [
            show_point(&curve, &curve.mul(&a, &curve.reduce_scalar(&k)).unwrap()),
            show_point(&curve, &curve.clear_cofactor(&b).unwrap()),
            show_gt(&curve, &both_pairings(&curve, &a, &b)),
        ];
        assert_eq!(found.concat(), expected);
    }
}

#[test]
fn bad_points_are_refused_with_their_cause() {
    let (curve, a) = rfc_curve();
    let minus = |n: u8| (BigUint::from_bytes_be(&int(P)) - n).to_bytes_be();
    assert_eq!(curve.point(&[0], &[0]).err(), Some(PointError::Neutral));
    assert_eq!(curve.point(&[2], &[4]).err(), Some(PointError::NotOnCurve));
    assert_eq!(curve.point(&int(P), &[1]).err(), Some(PointError::Encoding));
    assert_eq!(curve.decompress(&int(P)).err(), Some(PointError::Encoding));
    assert_eq!(curve.decompress(&[5]).err(), Some(PointError::Encoding));
    assert!(bool::from(curve.decompress(&curve.compress(&a)).unwrap().ct_eq(&a)));

    // The orders are 2, 3, 3 and 6. Each sum with A is outside the subgroup too.
    for (x, y) in [(&minus(1)[..], &[0][..]), (&[0], &[1]), (&[0], &minus(1)), (&[2], &[3])] {
        let small = curve.point(x, y).unwrap();
        assert!(bool::from(curve.is_one(&both_pairings(&curve, &a, &small))));
        assert!(curve.clear_cofactor(&small).is_err());
        assert_eq!(
            curve.in_subgroup(curve.add(&a, &small).unwrap()).err(),
            Some(PointError::NotInSubgroup)
        );
        assert_eq!(curve.in_subgroup(small).err(), Some(PointError::NotInSubgroup));
    }
}

#[test]
fn of_all_the_points_of_a_small_curve_just_those_of_order_q_have_it() {
    // Sparse orders and dense ones, whose last digit has either sign.
    for (q, cofactor) in [(5u16, 84), (257, 12), (263, 24), (347, 36), (683, 48)] {
        let p = cofactor * q - 1;
        let f: Field = Field::new(&p.to_be_bytes()).unwrap();
        let third = (2 * u32::from(p) - 1) / 3;
        let points = (0..p).map(|y| f.reduce(&y.to_be_bytes())).map(|y| Point {
            x: f.pow_vartime(&f.sub(f.square(&y), f.one()), &third.to_be_bytes()),
            y,
        });
        let passed: Vec<_> =
            points.filter(|it| variable_base::has_order(&f, it, &q.to_be_bytes()).into()).collect();
        assert_eq!(passed.len(), usize::from(q) - 1);
        for point in passed {
            let first = projective::Projective::from_affine(&f, &point);
            let multiple = (1..q).fold(first, |sum, _| sum.add_affine(&f, &point));
            assert_eq!(multiple.to_affine(&f).err(), Some(PointError::Neutral));
        }
    }
}

#[test]
fn the_limits_on_size_are_exact() {
    let fits = |p_bits: u32, q_bits: u32| {
        let [p, q] = [p_bits, q_bits].map(|bits| BigUint::from(1u8) << (bits - 1));
        Curve::validate_vartime(&p.to_bytes_be(), &q.to_bytes_be()).err() != Some(CurveError::Size)
    };
    assert!(fits(7681, 128) && fits(7681, 513));
    assert!(!fits(7682, 128) && !fits(7681, 127) && !fits(7681, 514) && !fits(1 << 24, 128));
}

#[test]
fn bad_curves_are_refused_with_their_cause() {
    let refuse = |p: &[u8], q: &[u8]| Curve::validate_vartime(p, q).err().unwrap();
    let (p, q) = (BigUint::from_bytes_be(&int(P)), BigUint::from_bytes_be(&int(Q)));
    assert_eq!(refuse(&int(P), &[3]), CurveError::Size);
    assert_eq!(refuse(&[0xff; 2000], &int(Q)), CurveError::Size);
    assert_eq!(refuse(&[], &int(Q)), CurveError::Congruence);
    assert_eq!(refuse(&(&p + 2u8).to_bytes_be(), &int(Q)), CurveError::Congruence);
    assert_eq!(refuse(&(&p + 12u8).to_bytes_be(), &int(Q)), CurveError::Order);
    assert_eq!(refuse(&(&q * &q * 12u8 - 1u8).to_bytes_be(), &int(Q)), CurveError::Order);
    assert_eq!(refuse(&(&q * 24u8 - 1u8).to_bytes_be(), &int(Q)), CurveError::CompositeField);
    // A product of two primes that passes every check but the primality test.
    let (composite, order) = (
        int("360000000000000000000000000608c96d000000000000000000002b27fe0189e3"),
        int("2000000000000000000000000001c9b6f"),
    );
    assert!(Curve::from_primes(&composite, &order, None).is_ok());
    assert_eq!(refuse(&composite, &order), CurveError::CompositeField);
    for factor in [2u8, 3] {
        assert_eq!(refuse(&int(P), &(&q * factor).to_bytes_be()), CurveError::CompositeOrder);
    }
    // A strong pseudoprime to every prime base up to 41.
    assert!(!is_prime_vartime(&3_317_044_064_679_887_385_961_981u128.to_be_bytes()));
}
