use alloc::vec::Vec;

use sha2::{Digest, Sha512};

use super::*;

const ORDER: &str = "73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001";

fn bytes<const N: usize>(text: &str) -> [u8; N] {
    hex::decode(text).unwrap().try_into().unwrap()
}

fn seeded(seed: u32) -> Scalar {
    Scalar::from_wide(&Sha512::digest(seed.to_be_bytes()).into())
}

/// A compressed point with a small x.
fn with_x<const N: usize>(flags: u8, x: u8) -> [u8; N] {
    let mut encoding = [0; N];
    (encoding[0], encoding[N - 1]) = (flags, x);
    encoding
}

#[test]
fn hashing_matches_rfc_9380() {
    let point = G1::hash(b"QUUX-V01-CS02-with-BLS12381G1_XMD:SHA-256_SSWU_RO_", b"abc");
    let mut x = *point.to_bytes();
    x[0] &= 0x1f;
    assert_eq!(
        hex::encode(x),
        "03567bc5ef9c690c2ab2ecdf6a96ef1c139cc0b2f284dca0\
         a9a7943388a49a3aee664ba5379a7655d3c68900be2f6903"
    );
}

#[test]
fn scalars_are_nonzero_and_below_the_order() {
    let mut value = bytes(ORDER);
    assert!(Scalar::from_bytes(&value).is_none());
    assert!(Scalar::from_bytes(&[0; 32]).is_none());
    value[31] -= 1;
    assert_eq!(*Scalar::from_bytes(&value).unwrap().to_bytes(), value);
}

#[test]
fn the_comb_agrees_with_plain_multiplication() {
    let mut scalars: Vec<_> = (0..200).map(seeded).collect();
    for bit in 0..512 {
        let mut power = [0; 64];
        power[bit / 8] = 1 << (bit % 8);
        scalars.push(Scalar::from_wide(&power));
    }
    let mut largest = bytes(ORDER);
    largest[31] -= 1;
    scalars.extend([Scalar::from_bytes(&largest).unwrap(), Scalar::from_wide(&[0; 64])]);

    for scalar in &scalars {
        let plain = G2::mul_generator_without_table(scalar);
        assert_eq!(G2::mul_generator(scalar).to_bytes(), plain.to_bytes());
    }
}

#[test]
fn the_pairing_is_bilinear_with_and_without_lines() {
    let p = G1::hash(b"test", b"point");
    let left = MillerValue::new(&p.mul(&seeded(1)), &G2::generator());
    let right = G2Lines::new(&G2::mul_generator(&seeded(1))).miller_loop(&p);
    assert!(left.same_pairing(&right));
    assert_eq!(left.final_exponentiation().to_bytes(), right.final_exponentiation().to_bytes());
    assert!(!left.same_pairing(&MillerValue::new(&p, &G2::generator())));
}

#[test]
fn the_pairing_of_the_generators_is_the_documented_one() {
    let generator = G1::from_bytes(&bytes(
        "97f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905\
         a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb",
    ));
    let value = MillerValue::new(&generator.unwrap(), &G2::generator()).final_exponentiation();
    assert_eq!(hex::encode(&value.to_bytes()[..16]), "1250ebd871fc0a92a7b2d83168d0d727");
}

#[test]
fn bad_points_are_refused_with_their_cause() {
    assert_eq!(G1::from_bytes(&with_x(0xc0, 0)).err(), Some(PointError::Neutral));
    assert_eq!(G1::from_bytes(&with_x(0xc0, 1)).err(), Some(PointError::Encoding));
    assert_eq!(G1::from_bytes(&with_x(0x00, 4)).err(), Some(PointError::Encoding));
    assert_eq!(G1::from_bytes(&[0x9f; 48]).err(), Some(PointError::Encoding));
    assert_eq!(G1::from_bytes(&with_x(0x80, 1)).err(), Some(PointError::NotOnCurve));
    assert_eq!(G1::from_bytes(&with_x(0x80, 0)).err(), Some(PointError::NotInSubgroup));
    assert_eq!(G1::from_bytes(&with_x(0x80, 4)).err(), Some(PointError::NotInSubgroup));

    assert_eq!(G2::from_bytes(&with_x(0xc0, 0)).err(), Some(PointError::Neutral));
    assert_eq!(G2::from_bytes(&[0x9f; 96]).err(), Some(PointError::Encoding));
    assert_eq!(G2::from_bytes(&with_x(0x80, 1)).err(), Some(PointError::NotOnCurve));
    assert_eq!(G2::from_bytes(&with_x(0x80, 2)).err(), Some(PointError::NotInSubgroup));
}

#[test]
fn the_table_gives_the_powers_of_the_generators_pairing() {
    let small = |value: u8| Scalar::from_wide(&core::array::from_fn(|i| value * u8::from(i == 63)));
    let edges = [small(1), small(2), small(1).negate(), small(2).negate(), small(2).invert()];
    for k in edges.into_iter().chain((1..20).map(|byte| Scalar::from_wide(&[byte; 64]))) {
        let expected =
            MillerValue::new(&G1::generator().mul(&k), &G2::generator()).final_exponentiation();
        assert_eq!(Gt::pow_generator(&k).to_bytes(), expected.to_bytes());
    }
}

/// All that a back end gives for one seed, as bytes.
#[cfg(target_pointer_width = "64")]
macro_rules! transcript {
    ($back_end:ident, $seed:expr) => {{
        use super::$back_end::{G1, G2, G2Lines, GtPowers, MillerValue, Scalar};

        let seed: u8 = $seed;
        let random = Scalar::from_wide(&Sha512::digest([seed]).into());
        // The curve's parameter, whose powers are the edges of a scalar's digits.
        let z = Scalar::from_wide(&bytes(&alloc::format!("{:0128x}", 0xd201_0000_0001_0000_u64)));
        let k = match seed {
            0..=3 => Scalar::small(seed),
            4..=6 => Scalar::small(seed - 3).negate(),
            7..=12 => (0..=(seed - 7) / 2).fold(Scalar::small(1), |power, _| power.mul(&z)).add(&Scalar::small(seed % 2).negate()),
            _ => random.invert().add(&random),
        };
        let (p, q) = (G1::hash(b"tag", &[seed; 200][..seed.into()]), G2::mul_generator(&random));
        let (kp, kq) = (p.mul(&k), G2::mul_generator_without_table(&k));
        let pairing = MillerValue::new(&p, &q).final_exponentiation();
        let mut all = alloc::vec![
            k.to_bytes().to_vec(),
            kp.to_bytes().to_vec(),
            kp.add(&p).to_bytes().to_vec(),
            kq.to_bytes().to_vec(),
            G2::mul_generator(&k).to_bytes().to_vec(),
            kq.add(&G2::generator()).map_or(Vec::new(), |it| it.to_bytes().to_vec()),
            GtPowers::new(&pairing).pow(&k).times(&pairing).to_bytes().to_vec(),
            G2Lines::new(&q).miller_loop(&kp).divided_by(MillerValue::new(&p, &q)).final_exponentiation().to_bytes().to_vec(),
        ];
        // Changed encodings are mostly off the curve or outside the group, and some have other flags.
        for (place, change) in [(0, 0), (0, 0x20), (0, 0x40), (0, 0x80), (0, 0x1f), (47, 1), (47, 2), (47, 3)] {
            let (mut one, mut two) = (*kp.to_bytes(), kq.to_bytes());
            (one[place], two[place]) = (one[place] ^ change, two[place] ^ change);
            let read = (G1::from_bytes(&one).map(|it| *it.to_bytes()), G2::from_bytes(&two).map(|it| it.to_bytes()));
            all.push(alloc::format!("{read:?}").into());
        }
        all
    }};
}

#[test]
#[cfg(target_pointer_width = "64")]
fn the_narrow_back_end_agrees_with_blst() {
    for seed in 0..40 {
        for (step, (own, expected)) in
            transcript!(narrow, seed).into_iter().zip(transcript!(blst, seed)).enumerate()
        {
            assert_eq!(own, expected, "seed {seed}, step {step}");
        }
    }
}
