//! The two tables that map a scheme's name and wire code to its implementation.

mod encryption;
mod signature;

use byname_schemes::{Binding, Context, Scheme};
pub(crate) use encryption::{ENCRYPTION, EncryptionEntry};
pub(crate) use signature::{SIGNATURE, SignatureEntry};

use crate::{Fingerprint, Result, identity::borrowed::IdentityRef};

/// The encryption schemes of this build.
pub fn encryption_schemes() -> impl Iterator<Item = SchemeInfo> {
    ENCRYPTION.all().map(|entry| ENCRYPTION.describe(entry))
}

/// The signature schemes of this build.
pub fn signature_schemes() -> impl Iterator<Item = SchemeInfo> {
    SIGNATURE.all().map(|entry| SIGNATURE.describe(entry))
}

/// The facts about a scheme that help to choose it.
///
/// ```
/// use byname::SchemeInfo;
///
/// let default: SchemeInfo = byname::encryption_schemes().find(|scheme| scheme.default).unwrap();
/// assert_eq!((default.name, default.post_quantum), ("bf-bls12381", false));
///
/// let mut recovering = byname::signature_schemes().filter(|scheme| scheme.recoverable_len > 0);
/// assert_eq!(recovering.next().unwrap().name, "tso-bls12381");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SchemeInfo {
    /// The scheme's name, such as `bf-bls12381`.
    pub name: &'static str,
    /// The scheme's number in files. Encryption and signature schemes are numbered separately.
    pub code: u8,
    /// Whether this is the default scheme of its kind.
    pub default: bool,
    /// The estimated strength against classical attacks, in bits.
    pub security_bits: u16,
    /// Whether the scheme is believed to resist a quantum computer.
    pub post_quantum: bool,
    /// Whether the scheme is weak, and fit only for comparisons and old data.
    pub weak: bool,
    /// The length of a master public key, in bytes.
    pub public_key_len: usize,
    /// The length of an identity's key, in bytes.
    pub identity_key_len: usize,
    /// The length of an encapsulation or of a compact signature, in bytes.
    pub output_len: usize,
    /// How many bytes of a message a signature can carry inside itself. It is 0 for a scheme without
    /// message recovery.
    pub recoverable_len: usize,
}

/// What an encapsulation or a signature is for. No public call chooses it, so none is an oracle
/// for another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Purpose(&'static str);

impl Purpose {
    pub(crate) const FILE: Self = Self("file");
    pub(crate) const SEALED_MESSAGE: Self = Self("sealed-message");
    pub(crate) const DETACHED_SIGNATURE: Self = Self("detached-signature");
    pub(crate) const COMPACT_SIGNATURE: Self = Self("compact-signature");
    pub(crate) const EMBEDDED_SIGNATURE: Self = Self("embedded-signature");
    pub(crate) const COMPACT_EMBEDDED_SIGNATURE: Self = Self("compact-embedded-signature");
    pub(crate) const SIGNED_FILE: Self = Self("signed-file");
    pub(crate) const PACKET: Self = Self("packet");
    pub(crate) const SEALED_PACKET: Self = Self("sealed-packet");
    pub(crate) const STATUS: Self = Self("status");
    pub(crate) const SERVER_URL: Self = Self("server-url");
    pub(crate) const STAMP: Self = Self("stamp");
    pub(crate) const RENEWAL: Self = Self("renewal");
    pub(crate) const RENEWED_KEY: Self = Self("renewed-key");
    /// Its results never leave the device.
    pub(crate) const KEY_TRIAL: Self = Self("key-trial");
    pub(crate) const CHANNEL_HELLO: Self = Self("channel-hello");
    pub(crate) const CHANNEL_ANSWER: Self = Self("channel-answer");
}

/// One scheme. Its name and its code are part of the formats. [`SchemeInfo`] explains the rest.
pub(crate) struct Entry<S: ?Sized + 'static> {
    pub(crate) code: u8,
    pub(crate) name: &'static str,
    security_bits: u16,
    pub(crate) post_quantum: bool,
    pub(crate) scheme: &'static S,
}

impl<S: ?Sized> Entry<S> {
    const fn new(code: u8, name: &'static str, security_bits: u16, scheme: &'static S) -> Self {
        Self { code, name, security_bits, post_quantum: false, scheme }
    }

    const fn post_quantum(self) -> Self {
        Self { post_quantum: true, ..self }
    }

    pub(crate) fn is_weak(&self) -> bool {
        self.security_bits < 112
    }

    pub(crate) fn binding<'a>(
        &self,
        authority: &'a Fingerprint,
        identity: IdentityRef<'a>,
    ) -> Binding<'a> {
        let identity = identity.as_str().as_bytes();
        Binding { scheme: self.name, authority: authority.as_bytes(), identity }
    }

    pub(crate) fn context<'a>(
        &self,
        authority: &'a Fingerprint,
        identity: IdentityRef<'a>,
        purpose: Purpose,
    ) -> Context<'a> {
        Context { binding: self.binding(authority, identity), purpose: purpose.0.as_bytes() }
    }
}

pub(crate) struct Registry<S: ?Sized + 'static> {
    kind: &'static str,
    pub(crate) default: &'static str,
    entries: &'static [Entry<S>],
}

impl<S: Scheme + ?Sized> Registry<S> {
    pub(crate) fn all(&self) -> impl Iterator<Item = &'static Entry<S>> {
        self.entries.iter()
    }

    pub(crate) fn by_code(&self, code: u8) -> Result<&'static Entry<S>> {
        self.all().find(|entry| entry.code == code).ok_or_else(|| {
            error!(Unsupported, "this build of Byname has no {} scheme {code}", self.kind)
        })
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn by_name(&self, name: &str) -> Result<&'static Entry<S>> {
        self.all().find(|entry| entry.name == name).ok_or_else(|| {
            let known: alloc::vec::Vec<_> = self.all().map(|entry| entry.name).collect();
            let (kind, known) = (self.kind, known.join(", "));
            error!(Unsupported, "there is no {kind} scheme \"{name}\"; this build has {known}")
        })
    }

    pub(crate) fn describe(&self, entry: &Entry<S>) -> SchemeInfo {
        let sizes = entry.scheme.sizes();
        SchemeInfo {
            name: entry.name,
            code: entry.code,
            default: entry.name == self.default,
            security_bits: entry.security_bits,
            post_quantum: entry.post_quantum,
            weak: entry.is_weak(),
            public_key_len: sizes.public,
            identity_key_len: sizes.key,
            output_len: sizes.output,
            recoverable_len: entry.scheme.capacity(),
        }
    }
}
