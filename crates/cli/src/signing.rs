//! Choosing the key to sign with, and getting stamps.

use std::{
    path::PathBuf,
    sync::{
        Once,
        atomic::{AtomicUsize, Ordering},
    },
};

use byname::{
    Identity, IdentityKey, Keyring, PublicParams, Signature, Signer, StampRequest, Timestamp,
    embedded::IdentityKeyRef,
};
use byname_client::{ServerUrl, http::Http};

use crate::{
    failure::{About, Failure, Result},
    input::Inputs,
    keys, names,
    passphrase::PassphraseArgs,
    runtime::Runtime,
    status, terminal,
};

/// After this many failures in a row, a batch stops waiting for the server.
const MAX_FAILURES: usize = 8;

/// Finds the key of `signer` among `paths`, and says if verifiers would refuse its signatures.
pub fn key(
    inputs: &Inputs,
    paths: &[PathBuf],
    passphrase: &PassphraseArgs,
    signer: Option<&str>,
    now: Timestamp,
) -> Result<IdentityKey> {
    let key = unexpired_key(inputs, paths, passphrase, signer, now)?;
    _ = check_standing(&key).map_err(Failure::warn);
    Ok(key)
}

pub fn unexpired_key(
    inputs: &Inputs,
    paths: &[PathBuf],
    passphrase: &PassphraseArgs,
    signer: Option<&str>,
    now: Timestamp,
) -> Result<IdentityKey> {
    let pattern = signer.map(names::parse).transpose()?;
    let fits =
        |identity: &Identity| pattern.as_ref().is_none_or(|pattern| identity.matches(pattern));
    let wanted = |key: &IdentityKeyRef<'_>| fits(&key.identity().into());
    let key = keys::try_each(paths, passphrase, inputs, wanted, |keyring, more_are_locked| {
        let key = choose(keyring, fits, now)?;
        let is_valid = key.identity().check_valid_at(now).is_ok();
        if more_are_locked && !(is_valid && pattern.is_some()) {
            return Err(Failure::new(
                "cannot choose a signing key while another key file is still locked",
            ));
        }
        Ok(key.clone())
    })?;
    key.identity().check_unexpired_at(now).map_err(|error| {
        Failure::new(format!("{error}, so a new signature would never verify"))
            .hint("sign with a current key")
    })?;
    if let Err(error) = key.identity().check_valid_at(now) {
        terminal::tell(format_args!("{error}, so this signature will verify only from then on"));
    }
    Ok(key)
}

/// By the status that was saved last.
pub fn check_standing(key: &IdentityKey) -> Result<()> {
    let Some(params) = status::last_seen(key.public_params()) else { return Ok(()) };
    let checked = params.standing(key.identity()).check(key.identity().to_ref());
    checked
        .map_err(|error| Failure::new(format!("{error}, so verifiers will refuse this signature")))
}

/// The key to sign with. Prefers a key that can sign and is valid today.
fn choose(
    keyring: &Keyring,
    fits: impl Fn(&Identity) -> bool,
    now: Timestamp,
) -> Result<&IdentityKey> {
    let is_superseded = IdentityKey::superseded_among(keyring.identity_keys());
    let rank = |key: &IdentityKey| {
        let identity = key.identity();
        (
            key.key_use().signs(),
            !is_superseded(key),
            identity.check_valid_at(now).is_ok(),
            identity.check_unexpired_at(now).is_ok(),
        )
    };
    let candidates = || keyring.identity_keys().iter().filter(|key| fits(key.identity()));
    let Some(best) = candidates().max_by_key(|key| rank(key)) else {
        return Err(Failure::new("no identity key for the signer was found")
            .hint("check the key file and --as"));
    };
    Signer::new(best, &[])?;
    if is_superseded(best) {
        return Err(Failure::new(format!(
            "the key of {} was replaced, and its successor does not sign",
            best.identity()
        ))
        .hint("get the new signing key with `byname fetch --use both`"));
    }

    let name = |key: &IdentityKey| (*key.public_params().fingerprint(), key.identity().clone());
    let best_rank = rank(best);
    match candidates().find(|key| rank(key) == best_rank && name(key) != name(best)) {
        // The caller says that it has expired.
        _ if best.identity().check_unexpired_at(now).is_err() => Ok(best),
        None => Ok(best),
        Some(other) if other.identity() == best.identity() => Err(Failure::new(format!(
            "the keys of {} are from several authorities",
            best.identity()
        ))
        .hint("give keys from just one authority with -k")),
        Some(other) => Err(Failure::new(format!(
            "several keys could sign, such as the keys of {} and {}",
            other.identity(),
            best.identity()
        ))
        .hint("choose the signer with --as IDENTITY, or give just one key")),
    }
}

/// Gets stamps from one server, over connections that stay open.
pub struct Stamper {
    params: PublicParams,
    server: ServerUrl,
    /// What a missing stamp means for the user. Without this, a missing stamp is a failure.
    consequence: Option<String>,
    http: Http,
    runtime: Runtime,
    failures: AtomicUsize,
    warning: Once,
}

impl Stamper {
    pub fn new(
        params: &PublicParams,
        server: ServerUrl,
        consequence: Option<String>,
    ) -> Result<Self> {
        Ok(Self {
            params: params.clone(),
            server,
            consequence,
            http: Http::default(),
            runtime: Runtime::new()?,
            failures: 0.into(),
            warning: Once::new(),
        })
    }

    /// The signature, with a stamp if one can be had.
    pub fn stamp(&self, request: &StampRequest) -> Result<Signature> {
        if self.failures.load(Ordering::Relaxed) >= MAX_FAILURES {
            return Ok(request.signature().clone());
        }
        let fetch = byname_client::fetch_stamp(&self.http, &self.params, &self.server, request);
        match (self.runtime.block_on(fetch), &self.consequence) {
            (Ok(signature), _) => {
                self.failures.store(0, Ordering::Relaxed);
                Ok(signature)
            }
            (Err(error), Some(consequence)) => {
                self.failures.fetch_add(1, Ordering::Relaxed);
                self.warning
                    .call_once(|| Failure::from(error).about("no stamp").hint(consequence).warn());
                Ok(request.signature().clone())
            }
            (failed, None) => failed.about("no stamp"),
        }
    }
}

pub fn no_stamping_server() -> Failure {
    Failure::usage("--stamp needs a server, and none is known for the key's authority")
        .hint("give its URL with --server, or add it with `byname trust add`")
}

pub fn describe_stamp(signature: &Signature) -> String {
    signature.stamp().map_or("not stamped".into(), |stamp| format!("stamped at {}", stamp.time()))
}
