//! Choosing an authority from a trust list.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use byname::{Signature, Stamp, Timestamp};
use byname_client::{Error, ErrorKind, Result, TrustList, TrustedAuthority};

use crate::{api::identity, operations, records};

records!(
    struct Listed {
        public_file: String,
        server: Option<String>,
    }
);

operations!(
    /// Gives the fingerprints.
    fn read_trust_list(file: &[u8]) -> Result<Vec<String>> {
        Ok(TrustList::parse(file)?.authorities().iter().map(|it| it.fingerprint().into()).collect())
    }

    fn authority_for_recipient(file: &[u8], recipient: &str) -> Result<Listed> {
        let (list, recipient) = (TrustList::parse(file)?, identity(recipient)?);
        let none = || {
            let cause = format_args!("the trust list has no current authority for {recipient}");
            Error::new(ErrorKind::WrongAuthority, cause)
        };
        listed(&list, list.holder(&list.scope_of(&recipient)).ok_or_else(none)?)
    }

    /// This checks the signer and the stamp that the signature claims. Verifying then proves both.
    fn authority_for_signature(file: &[u8], signature: &[u8], now: u64) -> Result<Listed> {
        let (list, signature) = (TrustList::parse(file)?, Signature::parse(signature)?);
        let time = signature.stamp().map_or(Timestamp::from_unix(now)?, Stamp::time);
        list.check_signer(signature.authority(), false, signature.claimed_signer(), time)?;
        listed(&list, list.find(signature.authority()).expect("the check has found it"))
    }
);

fn listed(list: &TrustList, authority: &TrustedAuthority) -> Result<Listed> {
    let params = authority.params()?;
    let server = list.server_of(&params)?.map(|url| url.to_string());
    Ok(Listed { public_file: params.serialize(), server })
}
