//! How a message is shared between a signature and the bytes that follow it.

use crate::{Result, registry::SignatureEntry};

/// The most bytes of a message that is embedded in its signature. With this limit, the signature
/// fits in a signature file even when it is saved as UTF-16.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new().signature("tso-bls12381"))?;
/// # let key = authority.extract(&"kim".parse()?, KeyUse::Sign)?;
/// let too_long = vec![0; byname::MAX_EMBEDDED_LEN + 1];
/// assert_eq!(byname::embed_compact(&key, &too_long, b"").unwrap_err().kind(), ErrorKind::TooLarge);
/// # Ok::<(), byname::Error>(())
/// ```
pub const MAX_EMBEDDED_LEN: usize = 4 * 1024 * 1024;

/// The most bytes that any scheme carries.
pub(crate) const MAX_CARRIED_LEN: usize = 15;

pub(crate) fn check_scheme(entry: &SignatureEntry) -> Result<()> {
    ensure!(
        entry.scheme.capacity() > 0,
        Unsupported,
        "{} has no message recovery; only the tso-* schemes can embed a message",
        entry.name
    );
    Ok(())
}

/// The part that the signature carries, and the rest.
pub(crate) fn split_message<'a>(
    entry: &SignatureEntry,
    message: &'a [u8],
) -> Result<(&'a [u8], &'a [u8])> {
    check_scheme(entry)?;
    ensure!(message.len() <= MAX_EMBEDDED_LEN, TooLarge, "an embedded message has at most 4 MiB");
    Ok(message.split_at(message.len().min(entry.scheme.capacity())))
}

/// Passes on how many bytes a signature carried, if that is where [`split_message`] cuts.
pub(crate) fn check_split(
    entry: &SignatureEntry,
    carried_len: usize,
    rest: &[u8],
) -> Result<usize> {
    let is_canonical = rest.is_empty() || carried_len == entry.scheme.capacity();
    ensure!(is_canonical, BadSignature, "the signature carries too little of its message");
    Ok(carried_len)
}

/// The scheme's output, and the rest of the message. What is too short is left to the scheme to refuse.
pub(crate) fn split_compact<'a>(entry: &SignatureEntry, signed: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    signed.split_at(signed.len().min(entry.scheme.sizes().output))
}

#[cfg(all(test, feature = "std", feature = "all-schemes"))]
mod tests {
    use crate::{
        Authority, ErrorKind, KeyUse, SetupOptions, Timestamp, VerifyOptions, embedded,
        os_random::OsRandom, registry::Purpose, signature::statement::Statement,
    };

    #[test]
    fn not_even_the_signer_can_cut_a_message_elsewhere() {
        let authority = Authority::generate(SetupOptions::new().signature("tso-bls12381")).unwrap();
        let (params, kim) = (authority.public_params(), "kim".parse().unwrap());
        let key = authority.extract(&kim, KeyUse::Sign).unwrap();
        let context = params.signature_context(&kim, Purpose::COMPACT_EMBEDDED_SIGNATURE);
        let options = VerifyOptions::at(Timestamp::from_unix(0).unwrap());

        for (cut, refusal) in [(15, None), (14, Some(ErrorKind::BadSignature))] {
            let ((carried, rest), mut value) = ([7; 20].split_at(cut), [0; 80]);
            let (signer, statement) = (key.signer().unwrap(), Statement::of(&[], rest).compact());
            signer(&context, [carried, &*statement], &mut OsRandom, &mut value).unwrap();
            let signed = [&value, rest].concat();
            let owned = crate::recover_compact(params, &kim, &signed, options).err();
            let (params, kim) = (params.to_ref(), kim.to_ref());
            let borrowed = embedded::recover_compact(&params, kim, &signed, options, &mut [0; 20]);
            assert_eq!([owned, borrowed.err()].map(|it| Some(it?.kind())), [refusal; 2]);
        }
    }
}
