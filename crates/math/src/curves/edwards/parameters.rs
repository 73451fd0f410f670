//! The numbers of the two curves.

use crypto_bigint::{U256, U384, Uint, const_monty_params, modular::ConstMontyParams};

use super::Edwards;
use crate::group::CombCache;

/// A curve x² + y² = 1 + d·x²y² whose numbers have `L` limbs. Its prime leaves the top bit free.
pub trait Parameters<const L: usize>: ConstMontyParams<L> {
    /// The prime order of the subgroup.
    type Order: ConstMontyParams<L>;

    /// The order of the curve over that of the subgroup: 4 or a higher power of 2.
    const COFACTOR: u32;
    /// d, which is no square.
    const D: Uint<L>;
    /// The generator's x and y.
    const GENERATOR: [Uint<L>; 2];
    /// √−1 if the prime is 5 modulo 8. Otherwise the prime must be 3 modulo 4.
    const SQRT_MINUS_ONE: Option<Uint<L>>;

    /// See [`Curve::generator_cache`](crate::curves::Curve::generator_cache).
    fn generator_cache() -> &'static CombCache<Edwards<Self, L>>;
}

/// From Bernstein, Hamburg, Krasnova and Lange, "Elligator": d = −1174.
pub type Curve1174 = Edwards<Prime251, { U256::LIMBS }>;

const_monty_params!(
    Prime251,
    U256,
    "07fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7",
    "2²⁵¹ − 9."
);
const_monty_params!(
    Order249,
    U256,
    "01fffffffffffffffffffffffffffffff77965c4dfd307348944d45fd166c971"
);

impl Parameters<{ U256::LIMBS }> for Prime251 {
    type Order = Order249;

    const COFACTOR: u32 = 4;
    const D: U256 = Self::PARAMS.modulus().as_ref().wrapping_sub(&U256::from_u16(1174));
    const GENERATOR: [U256; 2] = [
        U256::from_be_hex("037fbb0cea308c479343aee7c029a190c021d96a492ecd6516123f27bce29eda"),
        U256::from_be_hex("06b72f82d47fb7cc6656841169840e0c4fe2dee2af3f976ba4ccb1bf9b46360e"),
    ];
    const SQRT_MINUS_ONE: Option<U256> = None;

    fn generator_cache() -> &'static CombCache<Curve1174> {
        static CACHE: CombCache<Curve1174> = CombCache::new();
        &CACHE
    }
}

/// From Aranha, Barreto, Pereira and Ricardini, "A note on high-security general-purpose elliptic
/// curves": v² = u³ + A·u² + u with A = 229969.
///
/// This is its Edwards form: x = √(A + 2)·u/v, y = (u − 1)/(u + 1) and d = (A − 2)/(A + 2). The
/// generator has u = 5 and an even x.
pub type Curve383187 = Edwards<Prime383, { U384::LIMBS }>;

const_monty_params!(
    Prime383,
    U384,
    "7fffffffffffffffffffffffffffffffffffffffffffffff\
     ffffffffffffffffffffffffffffffffffffffffffffff45",
    "2³⁸³ − 187."
);
const_monty_params!(
    Order381,
    U384,
    "100000000000000000000000000000000000000000000000\
     0e85a85287a1488acd41ae84b2b7030446f72088b00a0e21"
);

impl Parameters<{ U384::LIMBS }> for Prime383 {
    type Order = Order381;

    const COFACTOR: u32 = 8;
    const D: U384 = U384::from_be_hex(
        "741e5194aeb1b4d9556426ebde39db4b3b783905900537f6\
         8d21b554715a70cc85e5f0bbda1c96bac367f3d38341b125",
    );
    const GENERATOR: [U384; 2] = [
        U384::from_be_hex(
            "647a8de896735904c1e3cabdf3432fd79accace2d4e4f7bd\
             98741c27ff65dd8646cbc5da5cdef2cc5429e9e89929fb76",
        ),
        U384::from_be_hex(
            "2aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\
             aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa6d",
        ),
    ];
    const SQRT_MINUS_ONE: Option<U384> = Some(U384::from_be_hex(
        "24617df95ff4730f48097cfdb015c9a42247112994425c26\
         0e338b12dde4b0a4da30b000cb8732e0d43bd5336eddd6da",
    ));

    fn generator_cache() -> &'static CombCache<Curve383187> {
        static CACHE: CombCache<Curve383187> = CombCache::new();
        &CACHE
    }
}
