//! Finding out which key a file needs.

use byname::{
    Identity, IdentityKey, KeyUse, PublicParams,
    file::{FileKey, Header, RecipientInfo},
};

use super::{
    credential::Credential,
    session::{Peer, Session, Wish},
};
use crate::{
    authority::warn_if_weak,
    failure::{Failure, Result},
};

/// Each refusal is audited, so only a few recipients are tried blindly.
const MAX_GUESSES: usize = 8;
const SAY_WHO: &str = "say which is yours with --as IDENTITY; `byname inspect` lists them";

type Candidate = (PublicParams, Identity);

impl Session {
    /// The key is checked against the fingerprint in the file, so any authority that is served will do.
    pub async fn fetch_for(
        &mut self,
        header: &Header,
        pattern: Option<&Identity>,
    ) -> Result<(IdentityKey, FileKey)> {
        let mut candidates = self.candidates(header.recipients(), pattern)?;
        if candidates.iter().any(|(_, other)| other.id() != candidates[0].1.id()) {
            self.keep_own(&mut candidates).await?;
        }
        if candidates.is_empty() || candidates.len() > MAX_GUESSES {
            return Err(Failure::new("the file has several recipients").hint(SAY_WHO));
        }

        let mut failures = Vec::new();
        for (params, identity) in candidates {
            let wish = Wish { identity: Some(identity), key_use: Some(KeyUse::Decrypt) };
            let key = self.fetch(&params, &wish).await;
            match key.and_then(|key| Ok((header.file_key(&key)?, key))) {
                Ok((file_key, key)) => {
                    return Ok((key, file_key)).inspect(|_| warn_if_weak(&params));
                }
                Err(failure) => failures.push(failure),
            }
        }
        let last = failures.pop().unwrap_or_else(|| Failure::new("the file names nobody"));
        failures.into_iter().for_each(Failure::warn);
        Err(last)
    }

    fn candidates(
        &self,
        addressees: &[RecipientInfo],
        pattern: Option<&Identity>,
    ) -> Result<Vec<Candidate>> {
        let (mut found, mut foreign) = (Vec::new(), None);
        for addressee in addressees {
            let RecipientInfo::Identity { authority, identity, .. } = addressee else { continue };
            if pattern.is_none_or(|pattern| identity.matches(pattern)) {
                match self.trust.served.iter().find(|params| params.fingerprint() == authority) {
                    Some(params) => found.push((params.clone(), identity.clone())),
                    None => foreign = Some(authority),
                }
            }
        }
        let has_hidden = addressees.iter().any(|it| matches!(it, RecipientInfo::Hidden { .. }));
        Err(match (pattern, foreign) {
            _ if !found.is_empty() => return Ok(found),
            (Some(whole), _) if has_hidden => {
                // A key that is issued only once leaves no second try.
                let served = self.trust.served.iter();
                let tried = served.take(if whole.is_once() { 1 } else { MAX_GUESSES });
                return Ok(tried.map(|params| (params.clone(), whole.clone())).collect());
            }
            (_, Some(authority)) => Failure::new(format!(
                "the file needs a key of the authority {authority}"
            ))
            .hint("that is not among this server's, nor among those of -a for several servers"),
            (Some(pattern), None) => {
                Failure::new(format!("the file is not for {pattern}")).hint(SAY_WHO)
            }
            (None, None) if has_hidden => Failure::new("the file hides its recipients").hint(
                "give your whole identity with --as, and its epoch unless that is the current one",
            ),
            (None, None) => Failure::new("the file is for no identity, so no server has its key"),
        })
    }

    /// An invitation does not say whom it is for.
    async fn keep_own(&mut self, candidates: &mut Vec<Candidate>) -> Result<()> {
        let Peer { server, description, credential, .. } = &mut self.peers[0];
        if let Credential::Renewal(key) = credential {
            candidates.retain(|(_, identity)| identity.id() == key.identity().id());
        } else if let Some(token) = credential.token(server, description).await? {
            candidates.retain(|(_, identity)| token.mentions(&identity.id()));
        }
        Ok(())
    }
}
