//! Detached signatures and their stamps, as on a firmware update.

use super::{IdentityRef, PublicParamsRef};
use crate::{
    Result, Timestamp, VerifyOptions,
    registry::Purpose,
    role::Role,
    signature::{
        borrowed::{SignatureRef, check_authority, stamp_hash, stamp_statement},
        statement::Statement,
    },
    status::StatusRef,
};

/// What a detached signature has proved.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Verified<'a> {
    /// The signer's whole identity.
    pub signer: IdentityRef<'a>,
    /// The time of the stamp, if the signature has one.
    pub stamped_at: Option<Timestamp>,
}

/// Checks the binary form of a detached signature. The signer must have every attribute of `from`. A
/// stamped signature is judged at its stamp's time, also under `status`, and so outlives its key.
///
/// ```
/// # use byname::{embedded::IdentityRef, *};
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let key = authority.extract(&r#"{"id":"releases","epoch":"2027"}"#.parse()?, KeyUse::Sign)?;
/// # let (params, now, image) = (authority.public_params(), "2027-03-01".parse()?, b"image");
/// # let mut signer = Signer::new(&key, b"firmware")?;
/// # signer.update(image);
/// # let request = signer.finish_for_stamp(now, &mut OsRandom)?;
/// # let signature = request.finish(params, authority.stamp(request.hash(), now, &mut OsRandom)?)?.to_bytes();
/// # let params = &params.to_ref();
/// let from = IdentityRef::from_canonical(br#"{"id":"releases"}"#)?;
/// let options = VerifyOptions::during("2037".parse()?).context(b"firmware");
/// let verified = embedded::verify(params, None, from, image, &signature, options)?;
/// assert_eq!((verified.signer.epoch(), verified.stamped_at), (Some("2027".parse()?), Some(now)));
/// # Ok::<(), byname::Error>(())
/// ```
pub fn verify<'a>(
    params: &PublicParamsRef<'_>,
    status: Option<&StatusRef<'_>>,
    from: IdentityRef<'_>,
    message: &[u8],
    signature: &'a [u8],
    options: VerifyOptions<'_>,
) -> Result<Verified<'a>> {
    let signature = SignatureRef::read(signature)?;
    let SignatureRef { signer, signed_at, stamp, .. } = signature;
    check_authority(&signature.authority, signature.scheme_code, params)?;
    ensure!(signature.message_rest.is_none(), WrongObject, "the signature holds its own message");
    let statement =
        Statement::of(options.context, message).detached(signed_at, signature.extensions);
    params.verify(signer, Purpose::DETACHED_SIGNATURE, &statement, signature.value)?;
    if let Some((time, value)) = stamp {
        let stamped = stamp_hash(signature.unstamped, &statement);
        params.verify_role(Role::Stamp, &stamp_statement(&stamped, time), value)?;
    }

    signer.check_is(from)?;
    let stamped_at = stamp.map(|(time, _)| time);
    if let Some(status) = status {
        status.check_authority(params.fingerprint())?;
        status.standing(signer).check_at(signer, stamped_at.unwrap_or(Timestamp::MAX))?;
    }
    let options = stamped_at.map_or(options, |time| options.stamped_at(time));
    options.check_validity(signer, Some(signed_at)).map(|()| Verified { signer, stamped_at })
}
