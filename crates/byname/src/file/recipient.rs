//! Someone to encrypt a file to, and the string that stands for them.

use alloc::{boxed::Box, string::String};

use x25519_dalek::PublicKey;

use super::{FileKey, Stanza, byname_stanza, mlkem768x25519, x25519};
use crate::{
    Identity, ObjectKind, PublicParams, RandomSource, Result, Timestamp,
    encoding::{
        bech32::Prefix,
        object::Format,
        pasted,
        wire::{self, NO_EXTENSIONS, Reader},
    },
};

const HIDDEN: u8 = 1;
const ALLOWS_MIXING: u8 = 2;

/// An identity under an authority, or an ordinary age recipient.
///
/// ```
/// # use byname::*;
/// # let authority = Authority::generate(SetupOptions::new().period(Period::Year))?;
/// let text = Recipient::new(authority.public_params(), &"kim".parse()?)?.hidden(true).serialize();
/// assert!(text.starts_with("age1byname1"));
/// let kim = Recipient::parse(text)?.resolve("2027-03-01".parse()?)?;
/// assert_eq!(kim.identity().unwrap().1.as_str(), r#"{"epoch":"2027","id":"kim"}"#);
/// assert!(kim.is_hidden() && !kim.is_post_quantum());
/// assert!(!kim.clone().allow_mixing(true).allows_mixing());
///
/// let backup = Recipient::parse("age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj")?;
/// assert!(backup.identity().is_none());
/// Recipient::check_together(&[kim, backup])?;
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recipient(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Identity(Named),
    X25519(PublicKey),
    MlKem768X25519(Box<mlkem768x25519::PublicBytes>),
}

#[derive(Clone, Debug)]
struct Named {
    params: PublicParams,
    identity: Identity,
    hidden: bool,
    allows_mixing: bool,
    extensions: alloc::vec::Vec<u8>,
}

impl Recipient {
    /// A recipient for an identity. Under an authority with a period, the identity may lack its
    /// epoch: call [`resolve`](Self::resolve) to add the epoch before you encrypt. Parameters that have a
    /// [status](PublicParams::with_status) add the generation at once.
    pub fn new(params: &PublicParams, identity: &Identity) -> Result<Self> {
        if identity.epoch().is_some() {
            params.to_ref().check_period(identity.to_ref())?;
        }
        let (params, identity) = (params.clone(), params.addressee(identity)?);
        let extensions = NO_EXTENSIONS.to_vec();
        let (hidden, allows_mixing) = (false, false);
        Ok(Self(Kind::Identity(Named { params, identity, hidden, allows_mixing, extensions })))
    }

    /// Reads one recipient string, `age1byname1…` or age's own `age1…` or `age1pq1…`, alone or as a saved file.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Self> {
        let text = ObjectKind::Recipient.read_text(text.as_ref())?;
        let mut lines = pasted::entries(&text).into_iter();
        let line = lines.next().unwrap_or_default();
        ensure!(lines.next().is_none(), InvalidRecipient, "more text follows the recipient string");

        let damaged = || error!(InvalidRecipient, "the recipient string is damaged or cut short");
        if Prefix::RECIPIENT.begins(line) {
            return Self::from_bytes(&Prefix::RECIPIENT.decode(line).ok_or_else(damaged)?);
        }
        if Prefix::POST_QUANTUM_RECIPIENT.begins(line) {
            let key = Prefix::POST_QUANTUM_RECIPIENT
                .decode(line)
                .and_then(|key| key.to_vec().try_into().ok());
            return Ok(Self(Kind::MlKem768X25519(key.ok_or_else(damaged)?)));
        }
        // Bech32's data has no 1, so a second one ends the name of a plugin.
        if let Some((plugin, _)) = line.split_once('1').and_then(|(_, rest)| rest.rsplit_once('1'))
        {
            let is_name = (1..32).contains(&plugin.len()) && !plugin.contains(char::is_whitespace);
            return Err(if is_name {
                error!(
                    Unsupported,
                    "this recipient is damaged, or is for another age plugin ({plugin}); to encrypt to it and to a name, \
                     run: age -r \"$(byname recipient NAME)\" -r age1{plugin}1..."
                )
            } else {
                damaged()
            });
        }
        let key = Prefix::X25519_RECIPIENT
            .decode(line)
            .and_then(|key| <[u8; 32]>::try_from(&key[..]).ok());
        Ok(Self(Kind::X25519(key.ok_or_else(damaged)?.into())))
    }

    /// Reads the data of an `age1byname1…` string, as an age plugin receives it.
    ///
    /// ```
    /// # use byname::*;
    /// # let authority = Authority::generate(SetupOptions::new())?;
    /// # let text = Recipient::new(authority.public_params(), &"kim".parse()?)?.serialize();
    /// let (_, data) = bech32::decode(&text).unwrap();
    /// assert_eq!(Recipient::from_bytes(&data)?.serialize(), text);
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(Format::RECIPIENT, bytes)?;
        let [flags] = *reader.array()?;
        let are_known = flags & !(HIDDEN | ALLOWS_MIXING) == 0;
        ensure!(are_known, Unsupported, "the recipient's options need a newer Byname");
        Ok(Self(Kind::Identity(Named {
            // Anyone can make a recipient string, so it must lead to no server.
            params: PublicParams::from_bytes(reader.field()?)?.without_server(),
            identity: Identity::from_canonical(reader.field()?)?,
            hidden: flags & HIDDEN != 0,
            allows_mixing: flags & ALLOWS_MIXING != 0,
            extensions: reader.finish()?.to_vec(),
        })))
    }

    /// The string for age, rage and sops.
    pub fn serialize(&self) -> String {
        let text = match &self.0 {
            Kind::Identity(Named { params, identity, hidden, allows_mixing, extensions }) => {
                let params = params.without_server();
                let fields = [params.as_bytes(), identity.as_str().as_bytes()];
                let flags =
                    (u8::from(*hidden) * HIDDEN) | (u8::from(*allows_mixing) * ALLOWS_MIXING);
                let bytes = wire::encode(Format::RECIPIENT, &[flags], &fields, extensions);
                Prefix::RECIPIENT.encode(&bytes)
            }
            Kind::X25519(key) => Prefix::X25519_RECIPIENT.encode(key.as_bytes()),
            Kind::MlKem768X25519(key) => Prefix::POST_QUANTUM_RECIPIENT.encode(&**key),
        };
        String::clone(&text)
    }

    /// This recipient under other parameters of its own authority, which follow a
    /// [status](PublicParams::with_status). A string is kept for long, so a generation that has since ended
    /// gives way to the current one. But a string from before the id passed to a new owner is refused.
    pub fn with_params(mut self, params: &PublicParams) -> Result<Self> {
        if let Kind::Identity(named) = &mut self.0 {
            named.params.check_same_authority(params)?;
            let standing = params.standing(&named.identity);
            ensure!(
                named.identity.generation() >= standing.owned_since(),
                Revoked,
                "this recipient was made for an earlier owner of {}; for the new owner, make it again",
                named.identity.id()
            );
            let current = standing.generation();
            if named.identity.generation() < current {
                named.identity = named.identity.with_generation(current)?;
            }
            params.check_addressee(named.identity.to_ref())?;
            named.params = params.clone();
        }
        Ok(self)
    }

    /// Sets whether files omit the recipient's identity and authority. The recipient must then try
    /// each of their keys. An age key is always hidden.
    #[must_use]
    pub fn hidden(mut self, hidden: bool) -> Self {
        if let Kind::Identity(named) = &mut self.0 {
            named.hidden = hidden;
        }
        self
    }

    /// Sets whether the plugin accepts this post-quantum recipient from an age client that would
    /// not refuse a classical recipient beside it. This does nothing to a classical recipient.
    #[must_use]
    pub fn allow_mixing(mut self, allow: bool) -> Self {
        let is_post_quantum = self.is_post_quantum();
        if let Kind::Identity(named) = &mut self.0 {
            named.allows_mixing = allow && is_post_quantum;
        }
        self
    }

    /// What [`allow_mixing`](Self::allow_mixing) has set.
    pub fn allows_mixing(&self) -> bool {
        matches!(self.0, Kind::Identity(Named { allows_mixing: true, .. }))
    }

    /// Applies [`PublicParams::resolve`] and [`PublicParams::check_obtainable`] to the recipient's
    /// identity.
    pub fn resolve(mut self, now: Timestamp) -> Result<Self> {
        if let Kind::Identity(named) = &mut self.0 {
            named.identity = named.params.resolve(&named.identity, now)?;
            named.params.check_obtainable(&named.identity, now)?;
        }
        Ok(self)
    }

    /// The recipient's authority and identity, or `None` for an age key.
    pub fn identity(&self) -> Option<(&PublicParams, &Identity)> {
        match &self.0 {
            Kind::Identity(named) => Some((&named.params, &named.identity)),
            Kind::X25519(_) | Kind::MlKem768X25519(_) => None,
        }
    }

    /// Whether files omit who the recipient is.
    pub fn is_hidden(&self) -> bool {
        !matches!(self.0, Kind::Identity(Named { hidden: false, .. }))
    }

    /// Whether the recipient's scheme is post-quantum.
    pub fn is_post_quantum(&self) -> bool {
        matches!(self.0, Kind::MlKem768X25519(_))
            || self.identity().is_some_and(|(params, _)| params.encryption().post_quantum)
    }

    /// Whether a file to these recipients would seem locked, since each identity has `after`, `until` or
    /// `once`, while an age key among them opens it at any time.
    pub fn bypasses_locks(recipients: &[Self]) -> bool {
        let mut names = recipients.iter().filter_map(|it| Some(it.identity()?.1));
        (1..recipients.len()).contains(&names.clone().count())
            && names.all(|name| name.after().or(name.until()).is_some() || name.is_once())
    }

    /// Checks that the recipients may share a file: either all are post-quantum, or none is.
    pub fn check_together(recipients: &[Self]) -> Result<()> {
        let classical = recipients.iter().find(|recipient| !recipient.is_post_quantum());
        let Some(classical) = classical.filter(|_| recipients.iter().any(Self::is_post_quantum))
        else {
            return Ok(());
        };
        let scheme = classical.identity().map_or("X25519", |(params, _)| params.encryption().name);
        Err(error!(
            InvalidRecipient,
            "a post-quantum file cannot also have a recipient of {scheme}: a quantum computer \
             could open it through that recipient"
        ))
    }

    /// Wraps a file key for the recipient. An age plugin needs this.
    #[cfg(feature = "std")]
    pub fn wrap(&self, file_key: &FileKey) -> Result<Stanza> {
        self.identity().map_or(Ok(()), |(params, name)| params.check_obtainable_now(name))?;
        self.wrap_with_rng(file_key, &mut crate::OsRandom)
    }

    /// Wraps a file key with the caller's randomness.
    pub fn wrap_with_rng(&self, file_key: &FileKey, rng: &mut dyn RandomSource) -> Result<Stanza> {
        match &self.0 {
            Kind::Identity(Named { params, identity, hidden, .. }) => {
                byname_stanza::wrap(params, identity, *hidden, file_key, rng)
            }
            Kind::X25519(key) => x25519::wrap(key, file_key, rng),
            Kind::MlKem768X25519(key) => mlkem768x25519::wrap(key, file_key, rng),
        }
    }
}
