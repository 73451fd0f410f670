//! Which authorities vouch for a signer, and at what time the signer is judged.

use std::str::FromStr;

use byname::{
    ErrorKind, Identity, PublicParams, SchemeInfo, Signature, Stamp, Timestamp, VerifyOptions,
};

use crate::{
    authority::{self, warn_if_weak},
    failure::{Failure, Result},
    input::name_of,
    report::Report,
    signers::Signers,
    status::Statuses,
    terminal,
    trust::{Known, Trust},
};

/// A compact signature is tried as at most this many generations of its signer.
const MAX_GENERATIONS: usize = 8;

/// The value of `--at`.
#[derive(Clone, Copy)]
pub enum At {
    Time(Timestamp),
    Signed,
}

impl FromStr for At {
    type Err = byname::Error;

    fn from_str(text: &str) -> byname::Result<Self> {
        if text == "signed" { Ok(Self::Signed) } else { text.trim().parse().map(Self::Time) }
    }
}

pub struct Verification<'a> {
    pub trust: Trust,
    pub statuses: Statuses,
    pub signers: Signers,
    pub at: Option<At>,
    pub now: Timestamp,
    pub context: &'a [u8],
}

/// An authority with its status, and a signer.
pub type Claim = (PublicParams, Identity);

/// A signature that has passed every check.
pub struct Proof {
    pub params: PublicParams,
    pub signer: Identity,
    /// A compact signature has none.
    pub signature: Option<Signature>,
}

impl Proof {
    pub fn named(params: PublicParams, signature: Signature) -> Self {
        Self { params, signer: signature.claimed_signer().clone(), signature: Some(signature) }
    }

    pub fn compact((params, signer): &Claim) -> Self {
        Self { params: params.clone(), signer: signer.clone(), signature: None }
    }
}

/// What `--json` prints. Every field is always there, so that no script takes a missing one for a yes.
pub fn report(is_signed: bool, proof: Option<&Proof>) -> Report {
    let signature = proof.and_then(|it| it.signature.as_ref());
    Report::default()
        .json("signed", is_signed)
        .json("verified", proof.is_some())
        .json("signer", proof.map_or("null".into(), |it| it.signer.to_string()))
        .text_or_null("id", proof.map(|it| it.signer.id()))
        .text_or_null("authority", proof.map(|it| it.params.fingerprint()))
        .text_or_null("claimed_time", signature.map(Signature::claimed_time))
        .text_or_null("stamped_at", signature.and_then(Signature::stamp).map(Stamp::time))
}

impl Verification<'_> {
    pub fn options(&self) -> VerifyOptions<'_> {
        let options = match self.at {
            Some(At::Signed) => VerifyOptions::at_signing_time(),
            _ => VerifyOptions::at(self.time()),
        };
        options.context(self.context)
    }

    /// The time for a signature with no stamp.
    fn time(&self) -> Timestamp {
        if let Some(At::Time(time)) = self.at { time } else { self.now }
    }

    /// Those of `-a`, or else that of the environment.
    fn named(&self) -> Result<Vec<Known>> {
        let chosen = self.trust.chosen.clone();
        Ok(if chosen.is_empty() { self.trust.preset()?.into_iter().collect() } else { chosen })
    }

    /// Those that were named, and without `-a` those of the trust list.
    fn authorities(&self) -> Result<Vec<Known>> {
        let mut all = self.named()?;
        for listed in self.trust.list.authorities().iter().filter(|_| self.trust.chosen.is_empty())
        {
            if all.iter().all(|it| it.params.fingerprint().to_string() != listed.fingerprint()) {
                all.push(self.trust.load(listed)?);
            }
        }
        if all.is_empty() { Err(authority::none_given()) } else { Ok(all) }
    }

    pub fn authorities_where(&self, fits: impl Fn(SchemeInfo) -> bool) -> Result<Vec<Known>> {
        Ok(self
            .authorities()?
            .into_iter()
            .filter(|it| fits(it.params.signature_scheme()))
            .collect())
    }

    fn follow(&self, known: &Known) -> Result<PublicParams> {
        let is_trusted = |it: &_| self.trust.find(it).is_ok_and(|found| found.is_some());
        self.statuses.check_all_are_of(is_trusted)?;
        warn_if_weak(&known.params);
        self.statuses.follow(known)
    }

    /// The signature's authority, with its status.
    pub fn issuer_of(&self, signature: &Signature) -> Result<PublicParams> {
        let (needed, named) = (signature.authority(), self.named()?);
        let listed = self.trust.list.find(needed).filter(|_| self.trust.chosen.is_empty());
        match (named.iter().find(|it| it.params.fingerprint() == needed), listed, named.first()) {
            (Some(known), ..) => self.follow(known),
            (None, Some(listed), _) => self.follow(&self.trust.load(listed)?),
            // Verifying reports the mismatch.
            (None, None, Some(other)) => Ok(other.params.clone()),
            _ if self.trust.list.authorities().is_empty() => Err(authority::none_given()),
            _ => Err(Failure::new(format!(
                "the signature is under the authority {needed}, which is not in the trust list"
            ))),
        }
    }

    /// A compact signature names no authority, signer or generation, so each combination is tried.
    pub fn compact_claims(&self, authorities: &[Known]) -> Result<Vec<Claim>> {
        if self.signers.identities.is_empty() {
            return Err(Failure::usage("a compact signature does not name its signer: add --from"));
        }
        let (mut claims, mut refusal) = (Vec::new(), None);
        for (known, signer) in authorities
            .iter()
            .flat_map(|known| self.signers.identities.iter().map(move |it| (known, it)))
        {
            if let Err(failure) = self.check_vouches(&known.params, signer, self.time()) {
                refusal.get_or_insert(failure);
                continue;
            }
            let params = self.follow(known)?;
            let generations = match signer.generation() {
                0 => 0..=params.standing(signer).generation(),
                typed => typed..=typed,
            };
            for generation in generations.rev().take(MAX_GENERATIONS) {
                claims.push((params.clone(), signer.with_generation(generation)?));
            }
        }
        refusal.filter(|_| claims.is_empty()).map_or(Ok(claims), Err)
    }

    fn check_vouches(
        &self,
        params: &PublicParams,
        signer: &Identity,
        time: Timestamp,
    ) -> Result<()> {
        let is_named =
            self.named()?.iter().any(|it| it.params.fingerprint() == params.fingerprint());
        self.trust.list.check_signer(params.fingerprint(), is_named, signer, time).map_err(|error| {
            let is_late = error.kind() == byname_client::ErrorKind::CutOff;
            let hint = is_late.then_some("if the signature has no stamp, and you know that it existed earlier, give that time with --at");
            hint.into_iter().fold(error.into(), Failure::hint)
        })
    }

    /// Checks what the library leaves to its caller. `outcome` is that of verifying `signature`.
    pub fn judge<T>(
        &self,
        params: &PublicParams,
        signature: &Signature,
        outcome: byname::Result<T>,
    ) -> Result<T> {
        let (signer, stamped_at) = (signature.claimed_signer(), signature.stamp().map(Stamp::time));
        let value = outcome.map_err(|error| self.explain(error, signature))?;
        self.signers.check(signer)?;
        self.check_vouches(params, signer, stamped_at.unwrap_or(self.time()))?;
        if let Some(At::Time(time)) = self.at {
            signer.check_valid_at(time)?;
        }
        Ok(value)
    }

    /// These errors are found only in a signature that is otherwise valid. No time helps a wrong signer.
    fn explain(&self, error: byname::Error, signature: &Signature) -> Failure {
        let (claimed, signer) = (signature.claimed_time(), signature.claimed_signer());
        match (error.kind(), self.signers.check(signer), signature.stamp()) {
            (ErrorKind::Expired | ErrorKind::NotYetValid | ErrorKind::Revoked, Err(wrong_signer), _) => wrong_signer,
            (ErrorKind::Revoked, _, None) => Failure::new(format!("{error}, and no stamp shows that the signature is older")),
            (ErrorKind::Revoked, _, Some(stamp)) => Failure::new(format!("{error}, and the signature was stamped only at {}", stamp.time())),
            (ErrorKind::Expired, ..) if signer.check_valid_at(claimed).is_ok() => Failure::from(error).hint(format_args!(
                "the signature claims that it was made at {claimed}; add --at signed to trust that time"
            )),
            _ => error.into(),
        }
    }

    /// The start of a line, which the signer's identity ends.
    pub fn success_note(&self, Proof { params, signature, .. }: &Proof) -> String {
        let time = signature.as_ref().map(|it| match it.stamp() {
            Some(stamp) => format!(" (stamped at {})", stamp.time()),
            None => format!(" (claimed signing time {})", it.claimed_time()),
        });
        let (fingerprint, chosen) = (params.fingerprint(), &self.trust.chosen);
        if params.status().is_some_and(|status| status.head().is_retired) {
            terminal::tell(format_args!("the authority {fingerprint} is retired"));
        }
        let voucher = match chosen.iter().find(|it| it.params.fingerprint() == fingerprint) {
            Some(Known { file: Some(file), .. }) if chosen.len() > 1 => {
                format!(", vouched for by {} ({fingerprint})", name_of(file))
            }
            None if self.trust.list.authorities().len() > 1 => {
                format!(", vouched for by {fingerprint}")
            }
            _ => String::new(),
        };
        format!("good signature{}{voucher}, from:", time.unwrap_or_default())
    }
}
