//! Type-1 arithmetic beside GMP and PARI, and where the time of an RFC 5091 encryption goes.

mod gmp;
mod pari;

use std::{cell::RefCell, hint::black_box};

use byname::OsRandom;
use byname_bench::{
    Target::{AtLeast, AtMost},
    judge, mean_of, show, show_each, side_by_side,
};
use byname_math::type1::{Curve, Gt, Lines, Point, Scalar};
use byname_schemes::{
    rfc5091::{Dialect, EncodedParameters, Parameters},
    type1::{FixedCurve, Level, SS512, SS1024, SS1536, SS3840},
};
use gmp::Gmp;
use pari::Pari;

const ROUNDS: usize = 31;

struct Case {
    level: Level,
    curve: &'static Curve,
    a: &'static Point,
    b: Point,
    k: Scalar,
    parameters: Parameters,
}

fn main() {
    for fixed in [&SS512, &SS1024, &SS1536, &SS3840] {
        println!("\nType-1, {} bits", fixed.level.field_bits());
        let case = Case::new(fixed);
        case.field();
        case.curve();
        if fixed.level == Level::Bits1536 {
            case.parts_of_an_encryption();
        }
    }
}

fn pairing_from_lines(curve: &Curve, lines: &Lines, b: &Point) -> Gt {
    curve.final_exponentiation(&curve.miller_loop_from_lines(lines, b))
}

impl Case {
    fn new(fixed: &'static FixedCurve) -> Self {
        let (curve, a) = (fixed.curve(), fixed.group().generator().point());
        let k = curve.reduce_scalar(
            b"any scalar that is long enough to fill every bit of the longest order",
        );
        let b = curve.mul(a, &k).unwrap();
        let parameters = Parameters::validate_vartime(&EncodedParameters {
            level: fixed.level,
            p: curve.field().modulus(),
            q: curve.order(),
            generator: curve.coordinates(a),
            p_pub: curve.coordinates(&b),
        });
        Self { level: fixed.level, curve, a, b, k, parameters: parameters.unwrap() }
    }

    /// The targets are set for 1536 bits.
    fn ratio(&self, what: &str, figure: f64, target: byname_bench::Target) {
        if self.level == Level::Bits1536 {
            judge(what, figure, target);
        } else {
            show(what, figure, "");
        }
    }

    fn field(&self) {
        let (field, [x, y]) = (self.curve.field(), self.curve.coordinates(self.a));
        let [mut dividing, mut montgomery] = [(); 2].map(|()| Gmp::new(&field.modulus(), &x, &y));
        let [mut product, mut square, factor] =
            [&x, &x, &y].map(|bytes| field.decode(bytes).unwrap());
        let times = side_by_side(
            3 * ROUNDS,
            [
                &mut mean_of(2000, || product = field.mul(&product, &factor)),
                &mut mean_of(2000, || dividing.multiply_and_divide()),
                &mut mean_of(2000, || montgomery.multiply_by_montgomery()),
                &mut mean_of(2000, || square = field.square(&square)),
                &mut mean_of(10, || field.invert(black_box(&factor))),
            ],
        );
        show_each(
            [
                "multiply",
                "GMP multiply and divide",
                "GMP multiply by Montgomery",
                "square",
                "invert",
            ],
            times,
        );
        self.ratio("multiply, in GMP's time", times[0] / times[1], AtMost(0.8));
        show("multiply, in the time of GMP's Montgomery", times[0] / times[2], "");
    }

    fn curve(&self) {
        let Self { curve, a, b, k, parameters, .. } = self;
        let (lines, table) = (curve.lines(a), curve.fixed_base(a));
        let pari = RefCell::new(Pari::new(curve, a, b, &curve.encode_scalar(k)));
        let ours = hex::encode(
            &curve.encode_gt(&pairing_from_lines(curve, &lines, b))[..curve.field().byte_len()],
        );
        assert_eq!(
            pari.borrow_mut().ask(&format!("print(polcoef(pair().pol, 0) == 0x{ours})")),
            "1"
        );

        let calls = u32::try_from((3840 / self.level.field_bits()).pow(2)).unwrap();
        let mut names = (0u32..).map(|count| format!("user{count}@example.org"));
        let mut encrypt = || {
            parameters.encrypt(
                Dialect::Rfc5091,
                names.next().unwrap().as_bytes(),
                &[0; 32],
                &mut OsRandom,
            )
        };
        let times = side_by_side(
            ROUNDS,
            [
                &mut || pari.borrow_mut().time(calls, "pair"),
                &mut mean_of(calls, || curve.pairing(a, b)),
                &mut mean_of(calls, || pairing_from_lines(curve, &lines, b)),
                &mut mean_of(calls, || encrypt().unwrap()),
                &mut || pari.borrow_mut().time(4 * calls, "multiply"),
                &mut mean_of(calls, || curve.mul(a, k)),
                &mut mean_of(calls, || curve.mul_fixed(&table, k)),
            ],
        );
        let names = [
            "PARI pairing",
            "pairing",
            "pairing, prepared",
            "encrypt to a new identity",
            "PARI multiple",
            "multiple",
            "multiple, fixed base",
        ];
        show_each(names, times);
        self.ratio("pairing, times as fast as PARI", times[0] / times[1], AtLeast(2.5));
        self.ratio("prepared pairing, times as fast", times[0] / times[2], AtLeast(6.0));
        self.ratio(
            "encryption, times as fast as PARI's pairing",
            times[0] / times[3],
            AtLeast(3.0),
        );
        self.ratio("multiple, times as fast as PARI", times[4] / times[5], AtLeast(1.5));
        self.ratio("fixed-base multiple, times as fast", times[4] / times[6], AtLeast(6.0));
    }

    fn parts_of_an_encryption(&self) {
        let Self { curve, a, b, k, parameters, .. } = self;
        let (lines, table) = (curve.lines(a), curve.fixed_base(a));
        let (value, pairing) =
            (curve.miller_loop_from_lines(&lines, b), pairing_from_lines(curve, &lines, b));
        let [whole, parts @ ..] = side_by_side(
            ROUNDS,
            [
                &mut mean_of(4, || {
                    parameters.encrypt(Dialect::Rfc5091, b"kim", &[0; 32], &mut OsRandom)
                }),
                &mut mean_of(4, || curve.lift(&[7; 64])),
                &mut mean_of(4, || curve.miller_loop_from_lines(&lines, b)),
                &mut mean_of(4, || curve.final_exponentiation(&value)),
                &mut mean_of(4, || curve.pow(&pairing, k)),
                &mut mean_of(4, || curve.mul_fixed(&table, k)),
            ],
        );
        for (name, part) in
            ["the cube root", "the Miller loop", "the final exponentiation", "the power l", "U"]
                .iter()
                .zip(parts)
        {
            show(&format!("of an encryption, {name}"), 100.0 * part / whole, "%");
        }
    }
}
