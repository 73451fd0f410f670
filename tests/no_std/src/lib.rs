//! With `standalone`, this is a program with no runtime. It links only if nothing brings in `std`,
//! whose panic handler would clash with its own, and nothing that it reaches allocates.

#![no_std]

#[cfg(feature = "standalone")]
mod standalone;

use byname::{
    Epoch, RandomSource, Result, SealOptions, VerifyOptions,
    channel::{ChannelOptions, Initiator, Responder},
    embedded::{self, IdentityKeyRef},
    primitives::{Cham, ChamVariant, EcdhP256, hmac_sha256},
    status::StatusRef,
};

/// Uses each operation that a device has.
pub fn exercise(key: &[u8], epoch: Epoch, rng: &mut dyn RandomSource) -> Result<()> {
    let key = IdentityKeyRef::from_bytes(key)?;
    let (params, identity) = (key.public_params(), key.identity());
    let (mut packet, mut reading) = ([0; 256], [0; 4]);

    let len = embedded::seal(params, identity, b"21.5", SealOptions::new(), rng, &mut packet)?;
    embedded::open(&key, &packet[..len], b"", &mut reading)?;
    let len = embedded::sign_compact(&key, &reading, b"", rng, &mut packet)?;
    let options = VerifyOptions::during(epoch);
    embedded::verify_compact(params, identity, &reading, &packet[..len], options)?;
    let len = embedded::embed_compact(&key, &reading, b"", rng, &mut packet)?;
    embedded::recover_compact(params, identity, &packet[..len], options, &mut reading)?;

    let status = StatusRef::verify(params, &packet)?;
    status.head().check_at(epoch.first_second())?;
    let standing = status.standing(identity);
    standing.check(identity.with_generation(standing.generation(), &mut [0; 64])?)?;

    let (own, options) = (EcdhP256::generate_with_rng(rng)?, ChannelOptions::since(epoch));
    let secret = hmac_sha256(&*own.vartime_atomic_shared_secret(&own.public_key())?, b"");
    Cham::new(ChamVariant::Cham128_256, &secret)?.ctr(&[0; 16])?.apply(&mut reading)?;

    let (mut there, mut back) = ([0; 512], [0; 512]);
    let (initiator, len) = Initiator::start(&key, identity, options, rng, &mut there)?;
    let answered = Responder::start([&key], &there[..len], |_| true, options, rng, &mut back);
    let (responder, len) = answered.map_err(|refusal| refusal.error)?;
    let (mut sender, _, len) = initiator.finish(&key, &back[..len], &mut there)?;
    let (_, mut receiver) = responder.finish(&there[..len])?;
    let len = sender.send(&reading, &mut there)?;
    receiver.receive(&there[..len], &mut reading).map(drop)
}
