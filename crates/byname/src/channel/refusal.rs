//! A responder's word on why it will not go on.

use core::fmt;

use super::{
    frame::{FRAME_PREFIX_LEN, Kind},
    secrets::AfterHello,
};
use crate::{Error, ErrorKind, aead::TAG_LEN};

/// Why [`Responder::start`](super::Responder::start) fails, and what to tell the initiator.
///
/// ```
/// # use byname::channel::{ChannelKey, ChannelOptions, Initiator, Refusal, Responder};
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new())?;
/// # let sensor = authority.extract(&"sensor".parse()?, KeyUse::Decrypt)?;
/// # let gateway = authority.extract(&"gateway".parse()?, KeyUse::Decrypt)?;
/// # let (params, to, rng) = (sensor.public_params().to_ref(), gateway.identity().to_ref(), &mut OsRandom);
/// # let (options, mut up, mut down) = (ChannelOptions::since("2027".parse()?), [0; 1024], [0; 1024]);
/// let (initiator, len) = Initiator::start(&sensor, to, options, rng, &mut up)?;
/// let (keys, nobody) = ([ChannelKey::from(&gateway)], |_: embedded::IdentityRef| false);
/// let Refusal { error, reply_len, .. } =
///     Responder::start(keys, &up[..len], nobody, options, rng, &mut down).unwrap_err();
///
/// let told = initiator.finish(&sensor, &down[..reply_len], &mut up).unwrap_err();
/// assert_eq!([error.kind(), told.kind()], [ErrorKind::WrongPeer; 2]);
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// The cause.
    pub error: Error,
    /// The length of a frame, at the start of the output, to send before closing the connection.
    /// The length is 0 if the hello did not open, because no reply could be authenticated.
    pub reply_len: usize,
}

const NOT_ALLOWED: u8 = 1;
const EXPIRED: u8 = 2;
const NOT_YET_VALID: u8 = 3;
const REVOKED: u8 = 4;

impl Refusal {
    pub(super) fn told(error: Error, state: &AfterHello, output: &mut [u8]) -> Self {
        let reason = match error.kind() {
            ErrorKind::Expired => EXPIRED,
            ErrorKind::NotYetValid => NOT_YET_VALID,
            ErrorKind::Revoked => REVOKED,
            _ => NOT_ALLOWED,
        };
        let written = Kind::Refusal.begin(output, 1 + TAG_LEN).map(|frame| {
            frame[FRAME_PREFIX_LEN] = reason;
            frame[FRAME_PREFIX_LEN + 1..].copy_from_slice(state.refusal_tag(reason).bytes());
            frame.len()
        });
        Self { error, reply_len: written.unwrap_or(0) }
    }
}

/// What the body of a refusal says, if it is authentic.
pub(super) fn read(body: &[u8], state: &AfterHello) -> Option<Error> {
    let (&reason, tag) = body.split_first()?;
    state.refusal_tag(reason).is(tag).then(|| match reason {
        EXPIRED => {
            error!(Expired, "the peer refuses this key: by the peer's clock, the key has expired")
        }
        NOT_YET_VALID => {
            error!(
                NotYetValid,
                "the peer refuses this key: by the peer's clock, the key is not valid yet"
            )
        }
        REVOKED => error!(Revoked, "the peer refuses this key: the key is revoked or was replaced"),
        _ => error!(WrongPeer, "the peer does not allow this key's identity"),
    })
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, reply_len: 0 }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl core::error::Error for Refusal {}
