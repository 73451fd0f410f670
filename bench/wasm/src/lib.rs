//! What the benchmarks run in WebAssembly besides the package: bare schemes and arithmetic, and the
//! methods that Byname's are compared with. `js/bench/comparisons.js` builds it.

#![cfg_attr(target_arch = "wasm32", no_std)]
#![cfg(target_arch = "wasm32")]
// The bindings pass every argument by value.
#![allow(clippy::needless_pass_by_value)]

extern crate alloc;

mod cham;
mod kem;
mod multiples;

use alloc::vec::Vec;

use byname_math::{
    bls12_381::{G1, G2, MillerValue},
    curves::{
        P256,
        atomic::{WholeDoubling, vartime_multiple, x_by},
    },
    group::PrimeOrder,
};
use byname_wasm::operations;
use multiples::Negating;

operations!(
    /// Pairs the same two points `count` times.
    fn pairings(count: usize) {
        let (p, q) = (G1::hash(b"benchmark", b""), G2::generator());
        for _ in 0..count {
            core::hint::black_box(MillerValue::new(&p, &q).final_exponentiation().to_bytes());
        }
    }

    fn plain_cham(with_tables: bool, key: &[u8], nonce: &[u8], data: Vec<u8>) -> Vec<u8> {
        let mut data = data;
        cham::counter_mode(with_tables, key, nonce, &mut data);
        data
    }

    /// ECDH on P-256 by one of four kinds of wNAF.
    fn multiply(method: &str, secret: &[u8], public_key: &[u8]) -> Vec<u8> {
        let multiple = match method {
            "plain" => multiples::plain,
            "whole" => vartime_multiple::<_, WholeDoubling>,
            "negating" => vartime_multiple::<_, Negating<false>>,
            "older" => vartime_multiple::<_, Negating<true>>,
            _ => unreachable!(),
        };
        let k = P256::decode_scalar(secret).expect("the secret key is valid");
        let point = P256::decode_uncompressed_vartime(public_key).expect("the point is valid");
        x_by(multiple, &point, &k).to_vec()
    }
);
