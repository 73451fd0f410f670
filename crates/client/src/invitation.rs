//! The code that an invited person or device presents.

use alloc::string::String;
use core::fmt;

use byname::RandomSource;
use zeroize::Zeroizing;

use crate::{Result, ServerUrl, code, error::error};

const PREFIX: &str = "byn";
/// A browser sends what follows `#` to no server.
const IN_LINK: &str = "#invite=";
const LEN: usize = 16;

/// 128 random bits, written `byn-` and four groups of eight hexadecimal digits.
#[derive(Clone, PartialEq, Eq)]
pub struct InvitationCode(Zeroizing<[u8; LEN]>);

impl InvitationCode {
    /// A new code, for a server to hand out.
    pub fn generate(rng: &mut dyn RandomSource) -> byname::Result<Self> {
        let mut code = Self(Zeroizing::default());
        rng.fill(&mut *code.0)?;
        Ok(code)
    }

    /// Reads a code or its link. Case, dashes and spaces do not matter.
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.rsplit(IN_LINK).next().unwrap_or(typed);
        let malformed =
            || error!(Unauthenticated, "an invitation is byn- and then 32 hexadecimal digits");
        code::parse(PREFIX, typed).map(Self).ok_or_else(malformed)
    }

    /// The code as it is handed out.
    pub fn text(&self) -> Zeroizing<String> {
        code::format(PREFIX, &*self.0, 8)
    }

    /// A link that opens the browser app at `url` with this code.
    pub fn link(&self, url: &ServerUrl) -> Zeroizing<String> {
        [url.as_str(), "/", IN_LINK, &self.text()].concat().into()
    }

    /// The random bits.
    pub fn as_bytes(&self) -> &[u8] {
        &*self.0
    }
}

impl fmt::Debug for InvitationCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InvitationCode").finish_non_exhaustive()
    }
}
