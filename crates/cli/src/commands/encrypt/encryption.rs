//! Writing one encrypted file, signed or not.

use std::io::Read;

use byname::{EncryptOptions, IdentityKey, Recipient, Signature, StampRequest, file::SignedHeader};

use crate::{
    failure::{Failure, Result},
    output::Output,
    signing::Stamper,
    when,
};

pub struct Encryption {
    pub options: EncryptOptions,
    pub sender: Option<Sender>,
}

pub struct Sender {
    pub key: IdentityKey,
    pub stamper: Option<Stamper>,
}

impl Encryption {
    pub fn has_stamper(&self) -> bool {
        self.sender.as_ref().is_some_and(|sender| sender.stamper.is_some())
    }

    /// Commits `output`. Gives the signature, with the stamp that dates the content.
    pub fn write(
        &self,
        recipients: &[Recipient],
        input_name: &str,
        input: impl Read + Send,
        mut output: Output,
    ) -> Result<Option<Signature>> {
        let output_name = output.name.clone();
        let failed = |error| Failure::streaming(error, input_name, &output_name);
        let Some(Sender { key, stamper }) = &self.sender else {
            byname::encrypt_stream(recipients, input, output.writer(), self.options)
                .map_err(failed)?;
            return output.commit().map(|()| None);
        };
        let stamp = |request: &StampRequest| match stamper {
            Some(stamper) => stamper.stamp(request),
            None => Ok(request.signature().clone()),
        };
        let header = SignedHeader::new(recipients, key, when::now()?)?;
        let first = stamp(header.stamp_request())?;
        let encryptor = header.start(first.stamp(), self.options)?;
        let last = encryptor.stream(input, output.writer()).map_err(failed)?;
        let (signature, mut end) = (last.stamp_request().map_or(Ok(first), stamp)?, Vec::new());
        last.finish(signature.stamp(), &mut end)?;
        output.with(end)?.commit().map(|()| Some(signature))
    }
}
