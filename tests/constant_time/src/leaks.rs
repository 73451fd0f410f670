//! Leaks that Valgrind must report. Each is of a secret that has come through the library.

use std::hint::black_box;

use byname::{KeyUse, SealOptions, SetupOptions, primitives::EcdhP256};
use byname_known_answers::Seeded;

use crate::{
    Outcome,
    memcheck::secret,
    schemes::{authority, key_of},
};

/// On a byte of an identity's key.
pub fn branch() -> Outcome {
    let key = key_of(&authority(SetupOptions::new())?, "kim", KeyUse::Sign)?.to_bytes();
    if key[key.len() - 2] & 1 == 1 {
        black_box(&key);
    }
    Ok(())
}

/// From a byte that only the key makes secret.
pub fn address() -> Outcome {
    let key = key_of(&authority(SetupOptions::new())?, "kim", KeyUse::Decrypt)?;
    let (params, kim) = (key.public_params(), key.identity());
    let sealed = byname::seal_with_rng(params, kim, b"!", SealOptions::new(), &mut Seeded::new(5))?;
    let table = black_box([0u8; 256]);
    // Valgrind drops a load whose value nothing uses.
    println!("{}", black_box(table[usize::from(byname::open(&key, &sealed, b"")?[0])]));
    Ok(())
}

/// As a careless decoder would, with routines that reading a key's text may use.
pub fn search() -> Outcome {
    let text = key_of(&authority(SetupOptions::new())?, "kim", KeyUse::Sign)?.serialize();
    let digit = text.trim_end().chars().next_back().ok_or("a key has no text")?;
    black_box(black_box("QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L").find([digit]));
    Ok(())
}

/// Within the library, where its name warns of it.
pub fn atomic_blocks() -> Outcome {
    let key = EcdhP256::from_bytes(&secret(32))?;
    black_box(key.vartime_atomic_shared_secret(&key.public_key())?);
    Ok(())
}
