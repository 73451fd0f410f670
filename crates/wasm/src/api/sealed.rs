//! Sealed messages.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use byname::{Result, SealOptions, SealedHeader};

use super::{cache, identity, records::Keys, status::ParamsInUse};
use crate::{HostRandom, operations, records};

records!(
    struct SealedInfo {
        authority_hint: u64,
        cipher: String,
        epoch: Option<String>,
    }
);

operations!(
    fn seal(
        params: ParamsInUse,
        to: &str,
        message: &[u8],
        aad: Option<&[u8]>,
        cipher: &str,
        armor: bool,
    ) -> Result<Vec<u8>> {
        let to = identity(to)?;
        let params = params.load_for(&to)?;
        let options = SealOptions::new().aad(aad.unwrap_or_default()).cipher(cipher.parse()?);
        let sealed = byname::seal_with_rng(&params, &to, message, options, &mut HostRandom)?;
        Ok(if armor { byname::armor_sealed(&sealed).into() } else { sealed })
    }

    fn open(keys: Keys, file: &[u8], aad: Option<&[u8]>) -> Result<Vec<u8>> {
        let sealed = byname::dearmor_sealed(file)?;
        let header = SealedHeader::parse(&sealed)?;
        let keyring = cache::keyring(&keys, &|key| header.could_be_for(key))?;
        byname::open(&keyring, &sealed, aad.unwrap_or_default())
    }

    fn read_sealed(file: &[u8]) -> Result<SealedInfo> {
        let header = SealedHeader::parse(&byname::dearmor_sealed(file)?)?;
        Ok(SealedInfo {
            authority_hint: u32::from_be_bytes(header.authority_hint()).into(),
            cipher: header.cipher().name().into(),
            epoch: header.epoch().map(|epoch| epoch.to_string()),
        })
    }
);
