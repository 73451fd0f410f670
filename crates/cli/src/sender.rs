//! Decrypting a signed file, and judging its sender.

use std::io::Read;

use byname::file::{FileKey, FileReader, Unverified};

use crate::{
    failure::{About, Failure, Result},
    output::Output,
    verification::{Proof, Verification},
};

const PARTNER_HINT: &str = "if you trust that authority, add it for its own names with `byname trust add FILE --domain DOMAIN`";
const UNVERIFIED_HINT: &str = "to read the file with no proof of its sender, use --unverified";

/// With no `verification`, no sender is proved.
pub fn decrypt_signed(
    reader: FileReader<impl Read + Send>,
    file_key: &FileKey,
    verification: Option<&Verification<'_>>,
    name: &str,
    output: &mut Output,
) -> Result<Option<Proof>> {
    let (locked, rest) = reader.into_parts();
    let (decryptor, _) =
        accept(locked.unlock_signed(file_key).about(name)?, verification).about(name)?;
    let last = decryptor.stream(rest, output.writer());
    let last = last.map_err(|error| Failure::streaming(error, name, &output.name))?;
    let (content, proof) = accept(last, verification).about(name)?;
    output.writer().write_all(&content).map_err(|error| Failure::writing(&output.name, &error))?;
    Ok(proof)
}

fn accept<T>(
    step: Unverified<T>,
    verification: Option<&Verification<'_>>,
) -> Result<(T, Option<Proof>)> {
    let Some(verification) = verification else { return Ok((step.skip_verification(), None)) };
    let signature = step.signature().clone();
    let judged = verification.issuer_of(&signature).and_then(|params| {
        if params.fingerprint() != signature.authority() {
            return Err(Failure::new(format!(
                "the sender is under the authority {}, which you have not chosen to trust",
                signature.authority()
            ))
            .hint(PARTNER_HINT));
        }
        let outcome = step.verify(&params, None, verification.options());
        Ok((verification.judge(&params, &signature, outcome)?, params))
    });
    match (judged, verification.signers.check(signature.claimed_signer())) {
        (Ok((next, params)), _) => Ok((next, Some(Proof::named(params, signature)))),
        (Err(failure), Ok(())) => Err(failure.hint(UNVERIFIED_HINT)),
        (Err(failure), Err(_)) => Err(failure),
    }
}
