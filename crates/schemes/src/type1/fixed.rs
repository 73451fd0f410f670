//! The one group of each level that the `*-ss*` schemes use.
//!
//! Each comes from a search that leaves no choice, and that the tests run again. Loading one thus
//! takes no primality test.

use alloc::{boxed::Box, vec::Vec};

use byname_math::type1::Curve;
use once_cell::race::OnceBox;

use super::{Group, Level};

/// The curve of `bf-ss512` and `hess-ss512`.
pub static SS512: FixedCurve = FixedCurve::new(Level::Bits512, include_str!("curves/ss512.txt"));
/// The curve of `bf-ss1024` and `hess-ss1024`.
pub static SS1024: FixedCurve = FixedCurve::new(Level::Bits1024, include_str!("curves/ss1024.txt"));
/// The curve of the `*-ss1536` schemes.
pub static SS1536: FixedCurve = FixedCurve::new(Level::Bits1536, include_str!("curves/ss1536.txt"));
/// The curve of `bf-ss3840` and `hess-ss3840`.
pub static SS3840: FixedCurve = FixedCurve::new(Level::Bits3840, include_str!("curves/ss3840.txt"));
/// The curve of `bf-ss7680` and `hess-ss7680`.
pub static SS7680: FixedCurve = FixedCurve::new(Level::Bits7680, include_str!("curves/ss7680.txt"));

/// A group that is part of the formats. It is loaded on first use.
pub struct FixedCurve {
    /// Its level.
    pub level: Level,
    /// Its numbers, each as `name = hexadecimal` on a line.
    pub text: &'static str,
    group: OnceBox<Group>,
}

impl FixedCurve {
    const fn new(level: Level, text: &'static str) -> Self {
        Self { level, text, group: OnceBox::new() }
    }

    /// The curve with its generator.
    #[expect(clippy::missing_panics_doc, reason = "the tests load every stored curve")]
    pub fn group(&self) -> &Group {
        self.group.get_or_init(|| Box::new(self.load().expect("a stored curve is valid")))
    }

    /// The curve alone.
    pub fn curve(&self) -> &Curve {
        &self.group().curve
    }

    fn load(&self) -> Option<Group> {
        let numbers = self.text.lines().map(|line| hex::decode(line.rsplit(' ').next()?).ok());
        let [p, q, sqrt_3, x, y] = numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let curve = Curve::from_primes(&p, &q, Some(&sqrt_3)).ok()?;
        let generator = curve.point(&x, &y).ok()?;
        Some(Group::new(curve, generator))
    }
}
