use std::path::Path;

use byname::{ErrorKind, Signature, Verifier};

use super::{CONTEXT, Cli, GIT_LABEL, OWN_LABEL};
use crate::{
    failure::{About, Failure, Result},
    input::Inputs,
    signers::Signers,
    status::StatusArgs,
    terminal,
    trust::Trust,
    verification::{Proof, Verification},
    when,
};

const TRUST_HINT: &str = "if you trust that authority, add it with `byname trust add`, or set BYNAME_AUTHORITY to its absolute path";

pub fn run(signature_file: &Path, cli: &Cli) -> Result<()> {
    let inputs = Inputs::default();
    let object = super::read_object(&inputs)?;
    let signature = read_signature(&inputs, signature_file)
        .inspect_err(|_| report(cli, "ERRSIG", "unknown"))?;
    // git shows these two as %GK and %GS.
    let (authority, id) = (signature.authority().to_string(), signature.claimed_signer().id());

    let mut verdict = "ERRSIG";
    let outcome = verify(&inputs, &object, signature, &mut verdict);
    report(cli, verdict, &format!("{authority} {id}"));
    outcome
}

/// With no level of trust, git 2.39 aborts on `%GT`.
fn report(cli: &Cli, verdict: &str, signer: &str) {
    let trust = if verdict == "GOODSIG" { "FULLY" } else { "UNDEFINED" };
    cli.tell_git(format_args!("{verdict} {signer}"));
    cli.tell_git(format_args!("TRUST_{trust} 0 shell"));
}

/// Text around the armor would be unsigned, and yet part of the tag.
fn read_signature(inputs: &Inputs, path: &Path) -> Result<Signature> {
    let file = inputs.open(path)?.read_all(1 << 20, "a signature")?;
    let text = String::from_utf8_lossy(&file).replace(GIT_LABEL, OWN_LABEL);
    let signature = Signature::parse(&text).ok().filter(|it| it.serialize() == text);
    signature.ok_or_else(|| Failure::new("the signature is not Byname's, or is damaged"))
}

/// `verdict` is the status word for as far as the checks have come.
fn verify(
    inputs: &Inputs,
    object: &[u8],
    signature: Signature,
    verdict: &mut &'static str,
) -> Result<()> {
    let verification = Verification {
        trust: Trust::in_foreign_folder()?,
        statuses: StatusArgs::from_environment().load(inputs)?,
        signers: Signers::default(),
        at: None,
        now: when::now()?,
        context: CONTEXT,
    };
    verification.trust.preset().about("BYNAME_AUTHORITY")?;
    let needed = signature.authority();
    if verification.trust.find(needed)?.is_none() {
        let cause = format!("the signature is under the unknown authority {needed}");
        return Err(Failure::new(cause).hint(TRUST_HINT));
    }
    let params = verification.issuer_of(&signature)?;

    *verdict = "BADSIG";
    let ((names, maker), signer) = (super::maker_of(object)?, signature.claimed_signer());
    if !names.iter().any(|name| signer.matches(name)) {
        return Err(Failure::new(format!("{maker}, but the signer is {signer}")));
    }
    let mut verifier = Verifier::new(&params, None, &signature, verification.options())?;
    verifier.update(object);
    let outcome = verifier.finish();
    match outcome.as_ref().map_err(byname::Error::kind) {
        Err(ErrorKind::Revoked) => *verdict = "REVKEYSIG",
        Err(ErrorKind::Expired) => *verdict = "EXPKEYSIG",
        _ => {}
    }
    verification.judge(&params, &signature, outcome)?;

    *verdict = "GOODSIG";
    let proof = Proof::named(params, signature);
    terminal::tell(format_args!("{} {}", verification.success_note(&proof), proof.signer));
    Ok(())
}
