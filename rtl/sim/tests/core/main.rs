//! The simulated core, beside the Rust code.

mod faults;
mod library;
mod secrets;
mod synthesis;
mod vectors;

use byname::fpga::Port;
use byname_known_answers::Seeded;
use byname_paper::{decrypt_cpa, encrypt_cpa};
use byname_rtl::{Set, simulator::Simulator};
use byname_schemes::{
    Public, Scheme,
    lattice::{Values, fpga::Offloaded},
};

/// Numbers below a bound.
struct Dice(u64);

impl Dice {
    /// Knuth's linear congruence is quick, and its high bits are good enough.
    fn below(&mut self, bound: u32) -> u32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 32) as u32 % bound
    }

    fn many(&mut self, count: usize, bound: u32) -> Vec<u32> {
        (0..count).map(|_| self.below(bound)).collect()
    }
}

fn pack(numbers: &[u32], bits: usize) -> Vec<u8> {
    let mut bytes = vec![0; numbers.len() * bits / 8];
    for place in 0..8 * bytes.len() {
        bytes[place / 8] |=
            u8::from(numbers[place / bits] >> (place % bits) & 1 == 1) << (place % 8);
    }
    bytes
}

fn frame(command: u32, words: &[u32]) -> Vec<u32> {
    [&[command], words].concat()
}

/// Of an encryption and of a decryption. They need not belong together: the two sides must agree on any.
#[derive(Clone)]
struct Inputs {
    h: Vec<u32>,
    t: Vec<u32>,
    s: Vec<u32>,
    u: Vec<u32>,
    v: Vec<u32>,
    message: [u8; 32],
    coins: [u8; 32],
}

fn v_bound(set: Set) -> u32 {
    set.q.min(1 << set.v_bits)
}

impl Inputs {
    fn seeded(set: Set, seed: u8) -> Self {
        let (mut dice, mut rng) = (Dice(seed.into()), Seeded::new(seed));
        let [h, t, s, u] = [(); 4].map(|()| dice.many(set.n, set.q));
        let [message, coins] = [(); 2].map(|()| rng.take(32).try_into().unwrap());
        Self { h, t, s, u, v: dice.many(set.v_count, v_bound(set)), message, coins }
    }

    #[track_caller]
    fn check(&self, set: Set, core: &mut Simulator) {
        let (scheme, bits) = (set.scheme, set.q.ilog2() as usize + 1);
        let mut core = Offloaded {
            scheme,
            code: set.code,
            exchange: &mut |frame, random, reply| Ok(core.exchange(frame, random, reply).unwrap()),
        };
        let [h, t, s, u] = [&self.h, &self.t, &self.s, &self.u].map(|numbers| pack(numbers, bits));

        let (public, mut expected) =
            (Public { master: &h, prepared: &t }, vec![0; scheme.sizes().output]);
        let mut found = expected.clone();
        encrypt_cpa(scheme, public, &self.message, &self.coins, &mut expected).unwrap();
        core.encrypt(&h, Values::Packed(&t), &self.message, &self.coins, &mut found).unwrap();
        let place = found.iter().zip(&expected).position(|(a, b)| a != b);
        assert_eq!(place, None, "{}: the ciphertexts differ", set.name);

        let (key, ciphertext) =
            ([s, vec![0; 32]].concat(), [u, pack(&self.v, set.v_bits)].concat());
        let expected = decrypt_cpa(scheme, &key, &ciphertext).unwrap();
        assert_eq!(core.decrypt(&key, &ciphertext).unwrap(), expected, "{}", set.name);
    }
}
