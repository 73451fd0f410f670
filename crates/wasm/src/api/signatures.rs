//! Signing and verifying: a message that arrives in pieces, or one inside its signature.

use alloc::{
    string::{String, ToString},
    vec::Vec,
};

use byname::{
    Identity, IdentityKey, PublicParams, Result, SignOptions, Signature, Signer, Timestamp,
    Verifier, VerifyOptions,
};
use self_cell::self_cell;

use super::{cache, identity, records::Secret, status::ParamsInUse};
use crate::{Handle, HostRandom, operations, records};

records!(
    /// A signature, and what it must satisfy.
    pub struct Claim {
        params: ParamsInUse,
        signature: Vec<u8>,
        compact: bool,
        /// Attributes that the signer must have. A compact signature needs them all.
        from: Option<String>,
        context: Option<Vec<u8>>,
        /// A time at which the signer must be valid, or "signed" for the one that the signature claims.
        at: Option<String>,
    }

    pub struct Verified {
        signer: String,
        stamped_at: Option<String>,
    }

    struct Recovered {
        verified: Verified,
        message: Vec<u8>,
    }

    struct SignatureInfo {
        claimed_signer: String,
        claimed_time: String,
        stamped_at: Option<String>,
        authority: String,
        holds_message: bool,
    }
);

operations!(
    fn start_signing(key: Secret, context: Option<Vec<u8>>, now: u64) -> Result<Handle<Signing>> {
        let owner = (unexpired(&key, now)?, context.unwrap_or_default());
        Signing::try_new(owner, |(key, context)| Signer::new(key, context).map(Some))
            .map(Handle::new)
    }

    fn update_signing(handle: Handle<Signing>, piece: &[u8]) {
        handle.get().with_dependent_mut(|_, signer| signer.as_mut().map(|it| it.update(piece)));
    }

    /// Gives a signature file that claims `time`, or without a time a compact signature.
    fn finish_signing(handle: Handle<Signing>, time: Option<&str>) -> Result<Vec<u8>> {
        handle.take().with_dependent_mut(|_, signer| {
            let signer = signer.take().expect("only finishing takes the signer");
            Ok(match time {
                Some(time) => {
                    signer.finish_with_rng(time.parse()?, &mut HostRandom)?.serialize().into()
                }
                None => signer.finish_compact_with_rng(&mut HostRandom)?,
            })
        })
    }

    /// Gives a signature that holds `message`, in the same two forms as `finish_signing`.
    fn embed(
        key: Secret,
        context: Option<&[u8]>,
        message: &[u8],
        time: Option<&str>,
        now: u64,
    ) -> Result<Vec<u8>> {
        let (key, context) = (unexpired(&key, now)?, context.unwrap_or_default());
        let Some(time) = time else {
            return byname::embed_compact_with_rng(&key, message, context, &mut HostRandom);
        };
        let options = SignOptions::at(time.parse()?).context(context);
        Ok(byname::embed_with_rng(&key, message, options, &mut HostRandom)?.serialize().into())
    }

    fn start_verifying(claim: Claim) -> Result<Handle<Verifying>> {
        let verifying = Verifying::try_new(LoadedClaim::new(claim)?, |claim| {
            let (params, options) = (&claim.params, claim.options());
            Ok::<_, byname::Error>(Some(match &claim.form {
                Form::File { signature, from } => {
                    Verifier::new(params, from.as_ref(), signature, options)?
                }
                Form::Compact { value, signer } => {
                    Verifier::compact(params, signer, value, options)
                }
            }))
        });
        verifying.map(Handle::new)
    }

    fn update_verifying(handle: Handle<Verifying>, piece: &[u8]) {
        handle.get().with_dependent_mut(|_, verifier| verifier.as_mut().map(|it| it.update(piece)));
    }

    fn finish_verifying(handle: Handle<Verifying>) -> Result<Verified> {
        handle.take().with_dependent_mut(|claim, verifier| {
            verifier.take().expect("only finishing takes the verifier").finish()?;
            claim.accept()
        })
    }

    fn recover(claim: Claim) -> Result<Recovered> {
        let claim = LoadedClaim::new(claim)?;
        let (params, options) = (&claim.params, claim.options());
        let message = match &claim.form {
            Form::File { signature, from } => {
                byname::recover(params, from.as_ref(), signature, options)?.message
            }
            Form::Compact { value, signer } => {
                byname::recover_compact(params, signer, value, options)?
            }
        };
        Ok(Recovered { verified: claim.accept()?, message })
    }

    fn read_signature(file: &[u8]) -> Result<SignatureInfo> {
        let signature = Signature::parse(file)?;
        Ok(SignatureInfo {
            claimed_signer: signature.claimed_signer().as_str().into(),
            claimed_time: signature.claimed_time().to_string(),
            stamped_at: stamp_time(&signature),
            authority: signature.authority().to_string(),
            holds_message: signature.holds_message(),
        })
    }
);

/// A compact signature claims no time, so the library cannot see that its key has expired.
pub fn unexpired(key: &Secret, now: u64) -> Result<IdentityKey> {
    let key = cache::key(key)?;
    key.identity().check_unexpired_at(Timestamp::from_unix(now)?).map(|()| key)
}

/// `claim` holds the signature of `step`.
#[cfg(feature = "post-quantum")]
pub fn verify_sender<T>(step: byname::file::Unverified<T>, claim: Claim) -> Result<(T, Verified)> {
    let claim = LoadedClaim::new(claim)?;
    let Form::File { from, .. } = &claim.form else { unreachable!() };
    Ok((step.verify(&claim.params, from.as_ref(), claim.options())?, claim.accept()?))
}

fn stamp_time(signature: &Signature) -> Option<String> {
    signature.stamp().map(|stamp| stamp.time().to_string())
}

type OpenSigner<'a> = Option<Signer<'a>>;
type OpenVerifier<'a> = Option<Verifier<'a>>;

self_cell!(
    /// A signer, with the key and the context that it borrows.
    pub struct Signing {
        owner: (IdentityKey, Vec<u8>),
        #[covariant]
        dependent: OpenSigner,
    }
);

self_cell!(
    /// A verifier, with the claim that it borrows.
    pub struct Verifying {
        owner: LoadedClaim,
        #[covariant]
        dependent: OpenVerifier,
    }
);

#[cfg(feature = "client")]
impl Signing {
    pub fn finish_for_stamp(
        mut self,
        now: Timestamp,
    ) -> Result<(PublicParams, byname::StampRequest)> {
        self.with_dependent_mut(|(key, _), signer| {
            let signer = signer.take().expect("only finishing takes the signer");
            Ok((key.public_params().clone(), signer.finish_for_stamp(now, &mut HostRandom)?))
        })
    }
}

#[cfg(feature = "client")]
impl Verifying {
    pub fn finish_for_stamp(mut self) -> Result<(PublicParams, byname::StampRequest)> {
        self.with_dependent_mut(|claim, verifier| {
            let verifier = verifier.take().expect("only finishing takes the verifier");
            Ok((claim.params.clone(), verifier.finish_for_stamp()?))
        })
    }
}

pub struct LoadedClaim {
    params: PublicParams,
    form: Form,
    context: Vec<u8>,
    at: At,
}

/// When a signer with no stamp is judged.
enum At {
    Now(Timestamp),
    /// Even a stamped signer must be valid then.
    Chosen(Timestamp),
    Signed,
}

enum Form {
    File { signature: Signature, from: Option<Identity> },
    Compact { value: Vec<u8>, signer: Identity },
}

impl Form {
    fn signer(&self) -> &Identity {
        match self {
            Self::File { signature, .. } => signature.claimed_signer(),
            Self::Compact { signer, .. } => signer,
        }
    }
}

impl LoadedClaim {
    fn new(claim: Claim) -> Result<Self> {
        let form = match (claim.compact, claim.from.as_deref().map(identity).transpose()?) {
            (true, Some(signer)) => Form::Compact { value: claim.signature, signer },
            (_, from) => Form::File { signature: Signature::parse(&claim.signature[..])?, from },
        };
        Ok(Self {
            params: cache::SIGNERS.get().params_for(&claim.params.load()?, form.signer()),
            form,
            context: claim.context.unwrap_or_default(),
            at: match claim.at.as_deref() {
                None => At::Now(claim.params.now()?),
                Some("signed") => At::Signed,
                Some(time) => At::Chosen(time.parse()?),
            },
        })
    }

    fn options(&self) -> VerifyOptions<'_> {
        let options = match self.at {
            At::Now(time) | At::Chosen(time) => VerifyOptions::at(time),
            At::Signed => VerifyOptions::at_signing_time(),
        };
        options.context(&self.context)
    }

    /// Call this once the library has accepted the signature.
    fn accept(&self) -> Result<Verified> {
        let signer = self.form.signer();
        if let At::Chosen(time) = self.at {
            signer.check_valid_at(time)?;
        }
        cache::SIGNERS.get().keep(&self.params, signer);
        let stamped_at = match &self.form {
            Form::File { signature, .. } => stamp_time(signature),
            Form::Compact { .. } => None,
        };
        Ok(Verified { signer: signer.as_str().into(), stamped_at })
    }
}
