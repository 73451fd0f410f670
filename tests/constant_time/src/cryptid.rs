//! RFC 5091's system, in either dialect. Its levels differ only in their lengths and their hashes.

use byname::{RandomError, RandomSource};
use byname_known_answers::Seeded;
use byname_schemes::rfc5091::{Dialect, Level, Parameters, Remembered};

use crate::memcheck::{SecretRandom, assert_same_secret, assert_secret, damaged, secret, sent};

/// Setup makes a public curve, and then draws this much for the master secret.
const MASTER_SECRET_DRAW: usize = 80;

struct SetupRandom(Seeded);

impl RandomSource for SetupRandom {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), RandomError> {
        match bytes.len() {
            MASTER_SECRET_DRAW => SecretRandom::new().fill(bytes),
            _ => self.0.fill(bytes),
        }
    }
}

pub fn check(dialect: Dialect) -> byname_schemes::Result<()> {
    let (made, master_secret) = Parameters::setup(Level::ALL[0], &mut SetupRandom(Seeded::new(4)))?;
    assert_secret(&master_secret);
    let (mut encoded, mut remembered) = (made.encode(), Remembered::default());
    encoded.p_pub = encoded.p_pub.map(|coordinate| sent(&coordinate).into());
    let known = remembered.validate_vartime(&encoded)?;
    let coordinates = known.parameters().extract(&master_secret, b"kim")?;
    // The second time, it is found.
    known.with_key(&coordinates)?;
    let ((params, key), message) = (known.with_key(&coordinates)?, secret(100));

    let rng = &mut SecretRandom::new();
    let mut ciphertext = params.encrypt(dialect, b"kim", &message, rng)?;
    ciphertext.u = ciphertext.u.map(|coordinate| sent(&coordinate).into());
    (ciphertext.v, ciphertext.w) = (sent(&ciphertext.v), sent(&ciphertext.w));
    assert_same_secret(&params.decrypt(dialect, key, &ciphertext)?, &message);
    ciphertext.w = damaged(&ciphertext.w);
    assert!(params.decrypt(dialect, key, &ciphertext).is_err());
    assert_secret(&params.sign(dialect, key, b"kim", b"report", rng)?.u[0]);
    Ok(())
}
