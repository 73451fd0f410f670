//! The name of an authority.

use core::fmt;

/// The hash of an authority's schemes, period and master public keys. It is shown as 64
/// hexadecimal digits.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let params = authority.public_params();
/// let fingerprint: &Fingerprint = params.fingerprint();
/// assert!(fingerprint.to_string().starts_with(&format!("{:02x}", fingerprint.as_bytes()[0])));
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub(crate) [u8; 32]);

impl Fingerprint {
    /// The 32 bytes of the hash.
    pub fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The start of it, which a sealed message carries.
    pub(crate) fn hint(&self) -> [u8; 4] {
        let [a, b, c, d, ..] = self.0;
        [a, b, c, d]
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}
