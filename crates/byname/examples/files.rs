//! Encrypts a stream to two identities, and decrypts it with a key that is issued afterwards.
//!
//! Run it with `cargo run -p byname --example files`.

use byname::{
    Authority, EncryptOptions, ErrorKind, Identity, KeyUse, PublicParams, Recipient, SetupOptions,
};

const REPORT: &[u8] = b"Sales rose by 4%.";

fn main() -> byname::Result<()> {
    // The authority publishes this text as `authority.pub`.
    let authority = Authority::generate(SetupOptions::new())?;
    let published = authority.public_params().serialize();

    // The sender needs only the published text and the recipients' addresses.
    let params = PublicParams::parse(published)?;
    let kim = Identity::parse("Kim Lee <kim@example.org>")?;
    let lee = Identity::parse("lee@example.org")?;
    let recipients = [Recipient::new(&params, &kim)?, Recipient::new(&params, &lee)?];

    // Any `Read` and `Write` will do here, such as two `File`s.
    let mut encrypted = Vec::new();
    byname::encrypt_stream(&recipients, REPORT, &mut encrypted, EncryptOptions::new())?;

    // If decryption fails, the output is incomplete: discard it.
    let kims_key = authority.extract(&kim, KeyUse::Decrypt)?;
    let mut decrypted = Vec::new();
    byname::decrypt_stream(&kims_key, encrypted.as_slice(), &mut decrypted)?;
    assert_eq!(decrypted, REPORT);
    println!("{} decrypted: {}", kim.id(), String::from_utf8_lossy(&decrypted));

    // Someone who is not a recipient cannot decrypt the file.
    let sams_key = authority.extract(&Identity::parse("sam@example.org")?, KeyUse::Decrypt)?;
    let error = byname::decrypt(&sams_key, &encrypted).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoMatchingKey);
    println!("sam@example.org cannot decrypt: {error}");
    Ok(())
}
