//! Sealed messages.

use byname::{
    Cipher, SealOptions, SealedHeader,
    embedded::{self, IdentityRef},
};

use crate::{
    Buffer, Bytes, Random,
    bundle::BundleSlot,
    memory::{Output, store},
    status::{Result, Status},
    time::Date,
};

/// The cipher of a sealed message or of a channel. The receiver detects it.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum CipherChoice {
    /// The recommended cipher.
    Chacha20Poly1305 = 1,
    /// Needs the feature cham.
    ChamHmacSha256 = 2,
}

/// C can pass any number for an enumeration, so it comes as one.
pub(crate) fn cipher_of(number: u8) -> Result<Cipher> {
    let found = [Cipher::ChaCha20Poly1305, Cipher::ChamHmacSha256]
        .into_iter()
        .find(|&it| it as u8 == number);
    found.ok_or(Status::InvalidArgument)
}

/// Says which key opens a sealed message. The header is not authenticated until the message is
/// opened.
#[repr(C)]
pub struct Header {
    /// The first bytes of the authority's fingerprint.
    pub authority_hint: [u8; 4],
    /// The recipient's epoch.
    pub epoch: Date,
    /// A byname_cipher.
    pub cipher: u8,
}

/// Encrypts to any identity of the bundle's authority. Sealing is fastest to one of the bundle's
/// recipients. The output needs sealed_overhead bytes more than the plaintext. The message opens
/// only with the same aad, which is not sent. A sealed message does not show who sent it: to prove
/// the sender, sign the message too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_seal(
    bundle: *const BundleSlot,
    to: Bytes,
    plaintext: Bytes,
    aad: Bytes,
    cipher: u8,
    random: Random,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let params = BundleSlot::beside(bundle, &output)?.public_params();
        let ([to, plaintext, aad], mut rng) =
            (output.inputs([to, plaintext, aad])?, random.source()?);
        let options = SealOptions::new().aad(aad).cipher(cipher_of(cipher)?);
        let to = IdentityRef::from_canonical(to)?;
        output.fill(|output| Ok(embedded::seal(params, to, plaintext, options, &mut rng, output)?))
    })
}

/// Decrypts a sealed message with the bundle's key. On failure the output holds no plaintext.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_open(
    bundle: *const BundleSlot,
    sealed: Bytes,
    aad: Bytes,
    output: *mut Buffer,
) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let output = Output::new(output)?;
        let (bundle, [sealed, aad]) =
            (BundleSlot::beside(bundle, &output)?, output.inputs([sealed, aad])?);
        output.fill(|output| Ok(embedded::open(bundle.key()?, sealed, aad, output)?))
    })
}

/// Reads the first 12 bytes of a sealed message, to choose among the bundles of several epochs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn byname_sealed_header_parse(sealed: Bytes, header: *mut Header) -> Status {
    // SAFETY: the header's rules.
    Status::of(|| unsafe {
        let parsed = SealedHeader::parse(sealed.read()?)?;
        let (authority_hint, epoch) = (parsed.authority_hint(), parsed.epoch().into());
        store(header, Header { authority_hint, epoch, cipher: parsed.cipher() as u8 })
    })
}
