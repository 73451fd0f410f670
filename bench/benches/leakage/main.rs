//! Whether the time of a decapsulation tells a damaged ciphertext from a valid one, natively and in
//! WebAssembly. The last row of each has a planted leak, which the test must find.

mod welch;

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use byname::OsRandom;
use byname_bench::{Script, Target, judge};
use byname_schemes::{
    Binding, Context, Decapsulator, DynKem, Encapsulator, Error,
    boneh_franklin::BonehFranklin,
    lattice::{LATTICE_1024, LATTICE_2048},
    pairing::Bls12381,
    random_bytes,
    type1::SS1536,
};
use welch::MAX_T;

const BATCH_LEN: usize = 100;
const TIME_FOR_EACH: Duration = Duration::from_secs(30);

const SCHEMES: [(&str, &dyn DynKem); 4] = [
    ("bf-bls12381", &BonehFranklin(Bls12381)),
    ("bf-ss1536", &BonehFranklin(&SS1536)),
    ("lattice-2048", &LATTICE_2048),
    ("lattice-1024", &LATTICE_1024),
];

struct Sample {
    is_damaged: bool,
    ciphertext: Vec<u8>,
    /// What the planted leak compares it with.
    original: Vec<u8>,
}

struct Subject {
    context: Context<'static>,
    ciphertext_len: usize,
    public: Box<dyn Encapsulator>,
    key: Decapsulator,
    wasm: Script,
}

impl Subject {
    fn new((name, scheme): (&'static str, &dyn DynKem)) -> Self {
        let binding = Binding { scheme: name, authority: &[0; 32], identity: b"kim" };
        let master = scheme.setup(&mut OsRandom).unwrap();
        let key = scheme.issuer(&master.secret, &master.public).unwrap()(&binding).unwrap();
        let context = Context { binding, purpose: b"file" };
        let public = scheme.encapsulator(&master.public).unwrap();
        let loaded = scheme.decapsulator(&master.public, &key).unwrap();

        // A lattice key refuses nothing, so only the secret shows that the valid class is valid.
        let mut trial = vec![0; scheme.sizes().output];
        let secret = public.encapsulate(&context, &mut OsRandom, &mut trial).unwrap();
        assert_eq!(loaded(&context, &trial).unwrap(), secret);
        let [master, key, ciphertext, secret] =
            [&master.public[..], &key, &trial, &*secret].map(hex::encode);
        let arguments = [name, &master, &key, &ciphertext, &secret];
        let wasm = Script::start("node", "js/bench/leakage.js", &arguments);
        Self { context, ciphertext_len: trial.len(), public, key: loaded, wasm }
    }

    /// A fresh ciphertext, of a class that a coin chooses.
    fn sample(&self) -> Sample {
        let mut original = vec![0; self.ciphertext_len];
        self.public.encapsulate(&self.context, &mut OsRandom, &mut original).unwrap();
        // Made for both classes, so that they leave the same traces in the caches and the heap.
        let (damaged, is_damaged) = (self.damage(&original), random_below(2) == 1);
        let ciphertext = if is_damaged { &damaged } else { &original }.clone();
        Sample { is_damaged, ciphertext, original }
    }

    /// Turns one bit. Anyone can see that a ciphertext is malformed, so it must stay well formed.
    fn damage(&self, original: &[u8]) -> Vec<u8> {
        loop {
            let (mut damaged, bit) = (original.to_vec(), random_below(8 * original.len()));
            damaged[bit / 8] ^= 1 << (bit % 8);
            if let Ok(_) | Err(Error::Rejected) = (self.key)(&self.context, &damaged) {
                return damaged;
            }
        }
    }

    fn time_natively(&self, batch: &[Sample], leaks: bool) -> Vec<f64> {
        let time = |Sample { ciphertext, original, .. }: &Sample| {
            let start = Instant::now();
            let outcome = black_box((self.key)(&self.context, black_box(ciphertext)));
            black_box(leaks && ciphertext.iter().zip(original).all(|(a, b)| black_box(a) == b));
            (start.elapsed().as_secs_f64(), outcome).0
        };
        batch.iter().map(time).collect()
    }

    fn time_in_wasm(&self, batch: &[Sample], leaks: bool) -> Vec<f64> {
        let encode = |Sample { ciphertext, original, .. }: &Sample| {
            format!(
                "{}:{}",
                hex::encode(ciphertext),
                hex::encode(&original[..if leaks { original.len() } else { 0 }])
            )
        };
        self.wasm.ask(&batch.iter().map(encode).collect::<Vec<_>>().join(" "))
    }

    fn test(&self, leaks: bool, time: fn(&Self, &[Sample], bool) -> Vec<f64>) {
        let (mut classes, start) = ([vec![], vec![]], Instant::now());
        while start.elapsed() < TIME_FOR_EACH {
            let batch: Vec<_> = (0..BATCH_LEN).map(|_| self.sample()).collect();
            let times = time(self, &batch, leaks);
            // The start warms the caches and the compiler.
            if start.elapsed() > TIME_FOR_EACH / 10 {
                for (sample, seconds) in batch.iter().zip(times) {
                    classes[usize::from(sample.is_damaged)].push(seconds);
                }
            }
        }
        let (name, t) = (self.context.binding.scheme, welch::largest_t(&classes));
        if leaks {
            judge(&format!("{name}, with a comparison that ends early"), t, Target::AtLeast(MAX_T));
        } else {
            let count = classes[0].len() + classes[1].len();
            let seen = welch::least_visible_delay(&classes) * 1e9;
            judge(
                &format!("{name}: {count} calls, would show {seen:.0} ns"),
                t,
                Target::AtMost(MAX_T),
            );
        }
    }
}

fn random_below(limit: usize) -> usize {
    usize::from_le_bytes(*random_bytes(&mut OsRandom).unwrap()) % limit
}

fn main() {
    let subjects = SCHEMES.map(Subject::new);
    let [.., last] = &subjects;
    for (place, time) in
        [("natively", Subject::time_natively as _), ("in WebAssembly", Subject::time_in_wasm as _)]
    {
        println!("\nThe largest |t| between valid and damaged ciphertexts, {place}");
        for subject in &subjects {
            subject.test(false, time);
        }
        last.test(true, time);
    }
}
