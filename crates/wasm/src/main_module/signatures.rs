//! Signing and verifying: a message that arrives over several requests, or one in its signature.

use alloc::vec::Vec;

use byname::{
    Identity, IdentityKey, PublicParams, Result, SignOptions, Signature, Signer, Verifier,
    VerifyOptions, renewal,
};
use self_cell::self_cell;

use super::{cache, describe::shown, identity};
use crate::{
    abi::HostRandom,
    message::{Fields, Message},
};

type Unfinished<'a> = Option<Signer<'a>>;

self_cell!(
    /// A signer, with the key and the context that it borrows.
    pub struct Signing {
        owner: (IdentityKey, Vec<u8>),
        #[covariant]
        dependent: Unfinished,
    }
);

impl Signing {
    pub fn start(request: &mut Fields<'_>) -> Result<Self> {
        let owner = (cache::key(request.number(), request.bytes())?, request.bytes().to_vec());
        Self::try_new(owner, |(key, context)| Signer::new(key, context).map(Some))
    }

    pub fn update(&mut self, piece: &[u8]) {
        self.with_dependent_mut(|_, signer| signer.as_mut().map(|signer| signer.update(piece)));
    }

    /// Reads the time to claim. A compact signature has none.
    pub fn finish(mut self, request: &mut Fields<'_>, reply: &mut Message) -> Result<()> {
        self.with_dependent_mut(|_, signer| {
            let signer = signer.take().expect("finishing consumes it");
            match request.optional_text() {
                Some(time) => {
                    reply.put(signer.finish_with_rng(time.parse()?, &mut HostRandom)?.serialize())
                }
                None => reply.put(signer.finish_compact_with_rng(&mut HostRandom)?),
            };
            Ok(())
        })
    }
}

enum Claim {
    Detached { signature: Signature, from: Option<Identity> },
    Compact { value: Vec<u8>, signer: Identity },
}

impl Claim {
    fn signer(&self) -> &Identity {
        match self {
            Self::Detached { signature, .. } => signature.claimed_signer(),
            Self::Compact { signer, .. } => signer,
        }
    }
}

type Undecided<'a> = Option<Verifier<'a>>;

self_cell!(
    /// A verifier, with the authority, the claim and the context that it borrows.
    pub struct Verifying {
        owner: (PublicParams, Claim, Vec<u8>),
        #[covariant]
        dependent: Undecided,
    }
);

/// Reads an authority, a signature and who must have made it.
fn claim(request: &mut Fields<'_>) -> Result<(PublicParams, Claim)> {
    let (params, file) = (cache::params(request.bytes())?, request.bytes());
    let claim = match (request.flag(), request.optional().map(identity).transpose()?) {
        (true, Some(signer)) => Claim::Compact { value: file.to_vec(), signer },
        (_, from) => Claim::Detached { signature: Signature::parse(file)?, from },
    };
    Ok((cache::params_for(params, claim.signer()), claim))
}

/// Reads when the signer must be valid.
fn options<'a>(context: &'a [u8], request: &mut Fields<'_>) -> Result<VerifyOptions<'a>> {
    let options = match request.text() {
        "signed" => VerifyOptions::at_signing_time(),
        time => VerifyOptions::at(time.parse()?),
    };
    Ok(options.context(context))
}

impl Verifying {
    pub fn start(request: &mut Fields<'_>) -> Result<Self> {
        let (params, claim) = claim(request)?;
        Self::try_new((params, claim, request.bytes().to_vec()), |(params, claim, context)| {
            let options = options(context, request)?;
            Ok(Some(match claim {
                Claim::Detached { signature, from } => {
                    Verifier::new(params, from.as_ref(), signature, options)?
                }
                Claim::Compact { value, signer } => {
                    Verifier::compact(params, signer, value, options)
                }
            }))
        })
    }

    pub fn update(&mut self, piece: &[u8]) {
        self.with_dependent_mut(|_, verifier| verifier.as_mut().map(|v| v.update(piece)));
    }

    pub fn finish(mut self, reply: &mut Message) -> Result<()> {
        self.with_dependent_mut(|(params, ..), verifier| {
            let signer = verifier.take().expect("finishing consumes it").finish()?;
            cache::keep_signer(params, signer);
            reply.put(signer.as_str());
            Ok(())
        })
    }
}

/// The request ends with the time to claim. A compact signature has none.
pub fn embed(request: &mut Fields<'_>, reply: &mut Message) -> Result<()> {
    let key = cache::key(request.number(), request.bytes())?;
    let (context, message) = (request.bytes(), request.bytes());
    match request.optional_text() {
        Some(time) => {
            let options = SignOptions::at(time.parse()?).context(context);
            reply.put(byname::embed_with_rng(&key, message, options, &mut HostRandom)?.serialize())
        }
        None => reply.put(byname::embed_compact_with_rng(&key, message, context, &mut HostRandom)?),
    };
    Ok(())
}

/// Replies with the signer and the message.
pub fn recover(request: &mut Fields<'_>, reply: &mut Message) -> Result<()> {
    let ((params, claim), options) = (claim(request)?, options(request.bytes(), request)?);
    let message = match &claim {
        Claim::Detached { signature, from } => {
            byname::recover(&params, from.as_ref(), signature, options)?.message
        }
        Claim::Compact { value, signer } => {
            byname::recover_compact(&params, signer, value, options)?
        }
    };
    cache::keep_signer(&params, claim.signer());
    reply.put(claim.signer().as_str()).put(message);
    Ok(())
}

pub fn read(request: &mut Fields<'_>, reply: &mut Message) -> Result<()> {
    let signature = Signature::parse(request.bytes())?;
    reply.put(signature.claimed_signer().as_str()).put(shown(&signature.claimed_time()));
    reply.put(shown(signature.authority()));
    reply.put(signature.scheme().map_or("unknown", |scheme| scheme.name));
    reply.flag(signature.holds_message());
    Ok(())
}

pub fn renewal(request: &mut Fields<'_>, reply: &mut Message) -> Result<()> {
    let key = cache::key(request.number(), request.bytes())?;
    let challenge = renewal::Challenge::new(request.bytes(), request.bytes());
    reply.put(renewal::sign_with_rng(&key, challenge, &mut HostRandom)?);
    Ok(())
}
