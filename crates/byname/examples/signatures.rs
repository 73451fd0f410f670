//! Signs a message with a key that expires each month, and verifies the signature.
//!
//! Run it with `cargo run -p byname --example signatures`.

use std::time::{Duration, SystemTime};

use byname::{
    Authority, ErrorKind, Identity, KeyUse, Period, SetupOptions, SignOptions, Signature,
    Timestamp, VerifyOptions,
};

const INVOICE: &[u8] = b"Please pay 100 euros.";
/// Both sides supply the context, so the signature is valid for no other use.
const CONTEXT: &[u8] = b"invoices";
const SIXTY_DAYS: Duration = Duration::from_secs(60 * 24 * 60 * 60);

fn main() -> byname::Result<()> {
    let authority = Authority::generate(SetupOptions::new().period(Period::Month))?;
    let params = authority.public_params();

    // `resolve` adds the epoch of `now` to the identity.
    let now = Timestamp::try_from(SystemTime::now())?;
    let kim = Identity::parse("kim@example.org")?;
    let key = authority.extract(&params.resolve(&kim, now)?, KeyUse::Sign)?;

    // The signer sends this text with the invoice.
    let sent = byname::sign(&key, INVOICE, SignOptions::at(now).context(CONTEXT))?.serialize();

    // The verifier needs only the public parameters and the expected signer.
    let signature = Signature::parse(sent)?;
    let verify = |message, time| {
        let options = VerifyOptions::at(time).context(CONTEXT);
        byname::verify(params, Some(&kim), message, &signature, options)
    };
    let signer = verify(INVOICE, now)?;
    assert_eq!(signer.id(), "kim@example.org");
    println!("signed by {signer}");

    // Verification fails for a changed message, and after the key's month has ended.
    let changed = verify(b"Please pay 900 euros.", now).unwrap_err();
    assert_eq!(changed.kind(), ErrorKind::BadSignature);
    let later = Timestamp::try_from(SystemTime::now() + SIXTY_DAYS)?;
    assert_eq!(verify(INVOICE, later).unwrap_err().kind(), ErrorKind::Expired);
    Ok(())
}
