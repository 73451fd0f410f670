//! Sealed messages.

use super::{IdentityKeyRef, IdentityRef, PublicParamsRef, start_of};
use crate::{
    RandomSource, Result, SealOptions,
    sealed::{self, Received},
};

/// The length of a sealed message with `plaintext_len` bytes in it.
pub fn sealed_len(params: &PublicParamsRef<'_>, plaintext_len: usize) -> Result<usize> {
    sealed::len(params.encryption()?, plaintext_len)
}

/// Writes a sealed message to the start of `output`, and returns its length.
pub fn seal(
    params: &PublicParamsRef<'_>,
    to: IdentityRef<'_>,
    plaintext: &[u8],
    options: SealOptions<'_>,
    rng: &mut dyn RandomSource,
    output: &mut [u8],
) -> Result<usize> {
    let scheme = params.encryption()?.scheme;
    let output = start_of(output, sealed_len(params, plaintext.len())?)?;
    sealed::write(params, to, plaintext, options, output, |context, encapsulation| {
        scheme.encapsulate(params.public_for(context), context, rng, encapsulation)
    })?;
    Ok(output.len())
}

/// Writes the plaintext of a sealed message to the start of `output`, and returns its length. On
/// failure `output` holds no plaintext.
pub fn open(
    key: &IdentityKeyRef<'_>,
    sealed: &[u8],
    aad: &[u8],
    output: &mut [u8],
) -> Result<usize> {
    key.open(&Received::parse(sealed)?, SealOptions::new().aad(aad), output)
}

impl IdentityKeyRef<'_> {
    pub(crate) fn open(
        &self,
        message: &Received<'_>,
        options: SealOptions<'_>,
        output: &mut [u8],
    ) -> Result<usize> {
        let params = self.public_params();
        let (scheme, secret) = (params.encryption()?.scheme, self.decryption_key()?);
        let output = start_of(output, message.plaintext_len())?;
        message.open(params, self.identity(), options, output, |context, encapsulation| {
            scheme.decapsulate(params.public_for(context), secret, context, encapsulation)
        })?;
        Ok(output.len())
    }
}
