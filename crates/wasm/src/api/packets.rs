//! Packets. Counters and windows cross as big-endian bytes, since a number of JavaScript has only 53 bits.

use alloc::{string::String, vec::Vec};
use core::time::Duration;

use byname::{
    Identity, Result,
    packet::{self, Packet, ReceiveOptions, Window},
};

use super::{
    cache,
    channel::{following, is_listed},
    records::{Keys, Secret},
    status::ParamsInUse,
};
use crate::{HostRandom, operations, records};

records!(
    struct Claimed {
        sender: String,
        is_listed: bool,
    }

    struct Accepted {
        counter: Vec<u8>,
        payload: Vec<u8>,
        sealed: bool,
        window: Vec<u8>,
    }
);

operations!(
    fn send_packet(
        key: Secret,
        params: ParamsInUse,
        counter: &[u8],
        payload: &[u8],
        to: Option<&str>,
    ) -> Result<Vec<u8>> {
        let (key, to) =
            (following(&cache::key(&key)?, &params.load()?)?, to.map(super::identity).transpose()?);
        let counter = u64::from_be_bytes(counter.try_into().expect("JavaScript sends eight bytes"));
        packet::send_with_rng(&key, counter, payload, to.as_ref(), &mut HostRandom)
    }

    /// `allowed` has an identity on each line.
    fn claimed_sender(params: ParamsInUse, allowed: &str, packet: &[u8]) -> Result<Claimed> {
        let sender =
            Identity::from(Packet::parse(&params.load()?.to_ref(), packet)?.claimed_sender());
        Ok(Claimed { is_listed: is_listed(&sender, allowed), sender: sender.as_str().into() })
    }

    fn receive_packet(
        params: ParamsInUse,
        keys: Keys,
        packet: &[u8],
        grace: Option<u64>,
        window: &[u8],
    ) -> Result<Accepted> {
        let (options, loaded) = (ReceiveOptions::at(params.now()?), params.load()?);
        let options =
            grace.map(Duration::from_secs).into_iter().fold(options, ReceiveOptions::grace);
        let packet = Packet::parse(&loaded.to_ref(), packet)?;
        let verified =
            packet.verify(&loaded, &cache::keyring(&keys, &|_| packet.is_sealed())?, options)?;
        let mut window =
            Window::from_bytes(window.try_into().expect("JavaScript sends a whole window"));
        Ok(Accepted {
            counter: verified.counter().to_be_bytes().into(),
            payload: verified.accept(&mut window)?,
            sealed: packet.is_sealed(),
            window: window.to_bytes().into(),
        })
    }
);
