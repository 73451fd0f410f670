//! An identity that owns its canonical text.

use alloc::{
    boxed::Box,
    format,
    string::{String, ToString},
    vec::Vec,
};
use core::{fmt, str::FromStr};

use base64ct::{Base64UrlUnpadded, Encoding};
use byname_schemes::random_bytes;

use super::{
    GENERATION,
    borrowed::IdentityRef,
    canonical::{canonicalize, normalize},
    json::Value,
    name::is_address,
    quote::quote,
    typed,
    validity::Validity,
};
use crate::{Epoch, Error, KeyUse, RandomSource, Result, Timestamp};

/// A name: a JSON object with a string `id` and any other attributes.
///
/// Text that does not start with `{` is short for `{"id": text}`. Spellings that mean the same
/// give equal identities.
///
/// ```
/// use byname::Identity;
///
/// let kim = Identity::parse("Kim Lee <Kim@Example.ORG>")?;
/// assert_eq!(kim, Identity::from_id("kim@example.org")?);
///
/// let in_sales = kim.with_attribute("dept", "sales")?;
/// assert_eq!(in_sales.as_str(), r#"{"dept":"sales","id":"kim@example.org"}"#);
/// assert_eq!(in_sales.attributes().next(), Some(("dept".into(), r#""sales""#)));
/// assert!(in_sales.matches(&kim) && !kim.matches(&in_sales));
/// assert_eq!(in_sales.without_attribute("dept")?, kim);
/// # Ok::<(), byname::Error>(())
/// ```
///
/// Some attributes say when its key may be issued and used:
///
/// ```
/// # use byname::{ErrorKind, Identity};
/// let (year, march, may) = ("2027".parse()?, "2027-03-01".parse()?, "2027-05-01".parse()?);
/// let kim = Identity::parse("kim")?.with_epoch(year)?.with_after(march)?.with_until(may)?;
/// assert_eq!((kim.epoch(), kim.after(), kim.until()), (Some(year), Some(march), Some(may)));
/// kim.check_valid_at("2027-04-01".parse()?)?;
/// assert_eq!(kim.check_valid_at("2027-06-01".parse()?).unwrap_err().kind(), ErrorKind::Expired);
/// assert_eq!(kim.check_issuable_at("2027-02-01".parse()?).unwrap_err().kind(), ErrorKind::NotYetValid);
/// kim.check_unexpired_at("2027-02-01".parse()?)?;
/// assert!(kim.with_once()?.is_once());
/// # Ok::<(), byname::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    text: Box<str>,
    validity: Validity,
}

impl Identity {
    /// Reads an identity as a user typed it. Plain text loses the quotes around it and an address's full
    /// stop, an international domain takes its ASCII form, and a mistyped address is refused.
    pub fn parse(typed: &str) -> Result<Self> {
        if typed.trim_start().starts_with('{') {
            Self::from_json(typed)
        } else {
            Self::from_id(&typed::id_of(typed)?)
        }
    }

    /// The identity with just this `id`, which means what it means in JSON.
    pub fn from_id(id: &str) -> Result<Self> {
        Self::from_json(&format!("{{\"id\":{}}}", quote(id)))
    }

    fn from_json(json: &str) -> Result<Self> {
        Self::from_canonical(canonicalize(json)?.as_bytes())
    }

    pub(crate) fn from_canonical(bytes: &[u8]) -> Result<Self> {
        IdentityRef::from_canonical(bytes).map(Self::from)
    }

    /// The canonical text. To show it to someone, use `Display`.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The borrowed form.
    pub fn to_ref(&self) -> IdentityRef<'_> {
        IdentityRef { text: &self.text, validity: self.validity }
    }

    /// The value of `id`.
    pub fn id(&self) -> String {
        self.value("id").into_iter().flat_map(Value::chars).collect()
    }

    /// What follows the `@`, if the `id` is an e-mail address.
    ///
    /// ```
    /// # use byname::Identity;
    /// assert_eq!(Identity::parse("Kim@Example.ORG")?.domain().as_deref(), Some("example.org"));
    /// assert_eq!(Identity::parse("sensor-17")?.domain(), None);
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn domain(&self) -> Option<String> {
        let id = self.id();
        id.split_once('@').filter(|_| is_address(&id)).map(|(_, domain)| domain.into())
    }

    /// This identity with each usual spelling of its domain, which all name one mailbox: in ASCII, in Unicode,
    /// and as it is. Unless the `id` is an address with an international domain, there is just one.
    ///
    /// ```
    /// # use byname::Identity;
    /// let ids: Vec<_> = Identity::parse("kim@BÜCHER.example")?.spellings().iter().map(Identity::id).collect();
    /// assert_eq!(ids, ["kim@xn--bcher-kva.example", "kim@bücher.example"]);
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn spellings(&self) -> Vec<Self> {
        let id = self.id();
        let respell = |local, domain: &str| {
            let others = self.members().filter(|(name, _)| name.text() != "\"id\"");
            let others = others.flat_map(|(name, value)| [",", name.text(), ":", value.text()]);
            let id = quote(&format!("{local}@{domain}"));
            Self::from_json(&format!("{{\"id\":{id}{}}}", others.collect::<String>())).ok()
        };
        let mut all = Vec::new();
        // A domain that merely looks like an ASCII one, as with a full-width letter, is no spelling of it.
        if let Some((local, domain)) = id.split_once('@').filter(|_| is_address(&id))
            && let Some(ascii) = typed::ascii_domain(domain).filter(|it| it.contains("xn--"))
        {
            let (unicode, validity) = idna::domain_to_unicode(&ascii);
            all.extend(respell(local, &ascii));
            all.extend(validity.ok().and_then(|()| respell(local, &unicode)));
        }
        if !all.contains(self) {
            all.push(self.clone());
        }
        all
    }

    /// The validity period, if the identity has one.
    pub fn epoch(&self) -> Option<Epoch> {
        self.validity.epoch
    }

    /// The time before which no key is to be issued.
    pub fn after(&self) -> Option<Timestamp> {
        self.validity.after
    }

    /// The time after which no key is to be issued.
    pub fn until(&self) -> Option<Timestamp> {
        self.validity.until
    }

    /// How often the `id` had been reissued when this identity was made: its `$generation`, or 0.
    pub fn generation(&self) -> u16 {
        self.validity.generation
    }

    /// Whether the identity's key may be issued only once.
    pub fn is_once(&self) -> bool {
        self.value("once").is_some()
    }

    /// What the identity's key should do unless someone chooses. `after` or `once` with no `until` is
    /// the lock of a file, whose key is often published or handed on. That key must not sign as the `id`.
    ///
    /// ```
    /// # use byname::{Identity, KeyUse};
    /// let kim = Identity::parse("kim")?;
    /// assert_eq!((kim.default_use(), kim.with_once()?.default_use()), (KeyUse::Both, KeyUse::Decrypt));
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn default_use(&self) -> KeyUse {
        let is_lock = (self.after().is_some() || self.is_once()) && self.until().is_none();
        if is_lock { KeyUse::Decrypt } else { KeyUse::Both }
    }

    /// The name and the canonical JSON value of each attribute, `id` included.
    pub fn attributes(&self) -> impl Iterator<Item = (String, &str)> {
        self.members().map(|(name, value)| (name.chars().collect(), value.text()))
    }

    /// Whether the identity has every attribute of `pattern`, with the same value.
    pub fn matches(&self, pattern: &Self) -> bool {
        self.to_ref().matches(pattern.to_ref())
    }

    /// Checks that the identity's `epoch`, `after` and `until` include `time`.
    pub fn check_valid_at(&self, time: Timestamp) -> Result<()> {
        self.validity.check(time, time)
    }

    /// Checks that the identity's key may be issued at `time`: not before `after`, nor past `until`.
    pub fn check_issuable_at(&self, time: Timestamp) -> Result<()> {
        if let Some(after) = self.after() {
            ensure!(after <= time, NotYetValid, "this key is time-locked, and unlocks at {after}");
        }
        self.check_deadline(time)
    }

    /// [`check_issuable_at`](Self::check_issuable_at) by the system's clock. Without a clock, no
    /// time lock can be shown to be open.
    pub(crate) fn check_issuable(&self) -> Result<()> {
        if self.after().or(self.until()).is_none() {
            return Ok(());
        }
        let now = crate::clock::now().ok_or_else(|| error!(InvalidTime, "there is no clock"));
        now.and_then(|now| self.check_issuable_at(now)).map_err(|error| {
            let remedy = "to issue the key anyway, call extract_ignoring_time_lock";
            Error::new(error.kind(), format_args!("{error}; {remedy}"))
        })
    }

    pub(crate) fn check_deadline(&self, time: Timestamp) -> Result<()> {
        let Some(until) = self.until() else { return Ok(()) };
        ensure!(time <= until, Expired, "the deadline to fetch this key was {until}");
        Ok(())
    }

    /// Checks that the identity has not expired at `time`. Unlike
    /// [`check_valid_at`](Self::check_valid_at), this lets an identity of the future pass.
    pub fn check_unexpired_at(&self, time: Timestamp) -> Result<()> {
        self.validity.check(time, Timestamp::MAX)
    }

    /// Adds an attribute with a string value. It is an error if the attribute already has another
    /// value.
    pub fn with_attribute(&self, name: &str, value: &str) -> Result<Self> {
        let (name, value) = (normalize(name)?, quote(&normalize(value)?));
        if let Some(existing) = self.value(&name).map(Value::text) {
            ensure!(
                existing == value,
                InvalidIdentity,
                "the identity has \"{name}\":{existing}, so it cannot also have {value}"
            );
            return Ok(self.clone());
        }
        Self::from_json(&format!("{{{}:{value},{}", quote(&name), &self.text[1..]))
    }

    /// Removes an attribute, if the identity has it. `id` cannot be removed.
    pub fn without_attribute(&self, name: &str) -> Result<Self> {
        let name = normalize(name)?;
        let kept = self.members().filter(|(key, _)| key.chars().ne(name.chars()));
        let kept: Vec<_> = kept.map(|(key, value)| [key.text(), value.text()].join(":")).collect();
        Self::from_canonical(format!("{{{}}}", kept.join(",")).as_bytes())
    }

    /// This identity in another generation. Generation 0 has no attribute.
    ///
    /// ```
    /// # use byname::Identity;
    /// let (kim, reissued) = (Identity::parse("kim")?, Identity::parse(r#"{"id":"kim","$generation":2}"#)?);
    /// assert_eq!((kim.with_generation(2)?, reissued.with_generation(0)?), (reissued, kim));
    /// # Ok::<(), byname::Error>(())
    /// ```
    pub fn with_generation(&self, generation: u16) -> Result<Self> {
        let first = self.without_attribute(GENERATION)?;
        match generation {
            0 => Ok(first),
            _ => Self::from_json(&format!("{{\"{GENERATION}\":{generation},{}", &first.text[1..])),
        }
    }

    /// Adds a validity period.
    pub fn with_epoch(&self, epoch: Epoch) -> Result<Self> {
        self.with_attribute("epoch", &epoch.to_string())
    }

    /// Adds a time lock.
    pub fn with_after(&self, time: Timestamp) -> Result<Self> {
        self.with_attribute("after", &time.to_string())
    }

    /// Adds an expiry.
    pub fn with_until(&self, time: Timestamp) -> Result<Self> {
        self.with_attribute("until", &time.to_string())
    }

    /// Adds a fresh `once` value, which makes a new identity whose key is issued one time only.
    #[cfg(feature = "std")]
    pub fn with_once(&self) -> Result<Self> {
        self.with_once_with_rng(&mut crate::OsRandom)
    }

    /// [`with_once`](Self::with_once), with the caller's randomness.
    pub fn with_once_with_rng(&self, rng: &mut dyn RandomSource) -> Result<Self> {
        self.with_attribute("once", &Base64UrlUnpadded::encode_string(&*random_bytes::<16>(rng)?))
    }

    /// Checks the rules that reading canonical bytes leaves out. No key is issued for an identity
    /// that breaks them, so nothing may be encrypted to one either.
    pub(crate) fn check_canonical(&self) -> Result<()> {
        let is_canonical = canonicalize(&self.text)? == *self.text;
        ensure!(is_canonical, InvalidIdentity, "the identity {self} is not in canonical form");
        Ok(())
    }

    fn members(&self) -> impl Iterator<Item = (Value<'_>, Value<'_>)> {
        self.to_ref().members()
    }

    fn value(&self, name: &str) -> Option<Value<'_>> {
        self.members().find(|(key, _)| key.chars().eq(name.chars())).map(|(_, value)| value)
    }
}

impl From<IdentityRef<'_>> for Identity {
    fn from(identity: IdentityRef<'_>) -> Self {
        Self { text: identity.text.into(), validity: identity.validity }
    }
}

impl FromStr for Identity {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        Self::parse(typed)
    }
}

/// The same JSON value, with invisible characters escaped so that it is safe to show.
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_ref().fmt(f)
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Identity({self})")
    }
}
