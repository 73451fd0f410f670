//! Signs and encrypts a stream in one step. The recipient learns who sent it, and to whom.
//!
//! Run it with `cargo run -p byname --example signed_files`.

use std::time::SystemTime;

use byname::{
    Authority, EncryptOptions, ErrorKind, Identity, KeyUse, Recipient, SetupOptions, VerifyOptions,
};

const OFFER: &[u8] = b"We offer 4,000 a month.";

fn main() -> byname::Result<()> {
    let authority = Authority::generate(SetupOptions::new())?;
    let (params, now) = (authority.public_params(), SystemTime::now().try_into()?);
    let (kim, lee) = (Identity::parse("kim@example.org")?, Identity::parse("lee@example.org")?);
    let kims_key = authority.extract(&kim, KeyUse::Sign)?;
    let lees_key = authority.extract(&lee, KeyUse::Decrypt)?;

    // This file has no time stamps. `byname::file::SignedHeader` adds them.
    let (to_lee, mut file) = ([Recipient::new(params, &lee)?], Vec::new());
    byname::encrypt_signed_stream(
        &to_lee,
        &kims_key,
        now,
        OFFER,
        &mut file,
        EncryptOptions::new(),
    )?;

    // `params` are those of the sender's authority. If decryption fails, discard the output.
    let (mut content, options) = (Vec::new(), VerifyOptions::at(now));
    let sender = byname::decrypt_signed_stream(
        &lees_key,
        params,
        Some(&kim),
        &file[..],
        &mut content,
        options,
    )?;
    assert_eq!(content, OFFER);
    println!("{} sent: {}", sender.id(), String::from_utf8_lossy(&content));

    // Plain `decrypt` checks no sender, so it refuses the file.
    assert_eq!(byname::decrypt(&lees_key, &file).unwrap_err().kind(), ErrorKind::SignedFile);
    Ok(())
}
