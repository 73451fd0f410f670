//! What `fetchKey` needs: transport keys, and the parts of a split authority's keys. JavaScript holds
//! every secret between calls.

use alloc::{string::String, vec::Vec};

use byname::{
    PublicParams, Result,
    split::{self, PartialKey, Quorum},
    transport::TransportKey,
};

use crate::{HostRandom, operations, records};

records!(
    struct TransportPair {
        secret: Vec<u8>,
        public_key: Vec<u8>,
    }

    struct Part {
        share: u64,
        identity: String,
        key_use: String,
    }
);

operations!(
    fn generate_transport_key(params: &[u8]) -> Result<TransportPair> {
        let params = PublicParams::from_bytes(params)?;
        let key = TransportKey::generate_with_rng(&params, &mut HostRandom)?;
        Ok(TransportPair { secret: key.secret_bytes().into(), public_key: key.public_key().into() })
    }

    fn unwrap_key(secret: &[u8], wrapped: &[u8]) -> Result<Vec<u8>> {
        Ok(TransportKey::from_bytes(secret)?.unwrap_key(wrapped)?.to_vec())
    }

    fn threshold(params: &[u8]) -> Result<u64> {
        Ok(Quorum::of(&PublicParams::from_bytes(params)?)?.map_or(0, |it| it.threshold.into()))
    }

    fn check_part(params: &[u8], part: &[u8]) -> Result<Part> {
        let part = PartialKey::from_bytes(&PublicParams::from_bytes(params)?, part)?;
        Ok(Part {
            share: part.number().into(),
            identity: part.identity().as_str().into(),
            key_use: part.key_use().name().into(),
        })
    }

    fn combine_parts(params: &[u8], parts: Vec<&[u8]>) -> Result<Vec<u8>> {
        let params = PublicParams::from_bytes(params)?;
        let parts = parts.iter().map(|part| PartialKey::from_bytes(&params, part));
        Ok(split::combine(&parts.collect::<Result<Vec<_>>>()?)?.to_bytes().to_vec())
    }
);
