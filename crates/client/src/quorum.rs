//! Getting the parts of a key from the servers of a split authority.

use alloc::vec::Vec;
use core::time::Duration;

use byname::{
    IdentityKey, PublicParams,
    split::{self, PartialKey, Quorum},
};
use futures_util::{StreamExt, stream};

use crate::{
    Client, Driver, Error, ErrorKind, Hint, Host, Notice, RequestedKey, Result,
    driver::timeout,
    error::{ensure, error},
    routes::no_answer_in_time,
    server::Server,
};

/// How long to wait for the remaining servers once there are enough parts.
const STRAGGLER_PATIENCE: Duration = Duration::from_secs(3);

/// What each server has answered, in the order of the servers. `None` is no answer yet.
type Answers = Vec<Option<Result<PartialKey>>>;

/// Gives whether the authority is split. No server has a say in that: one share's server could pass for
/// a whole one, and so choose whom a login is for.
pub fn check_servers(servers: &[Server], authorities: &[PublicParams]) -> Result<bool> {
    if servers.len() == 1 && authorities.first().map(Quorum::of).transpose()?.flatten().is_none() {
        return Ok(false);
    }
    for (place, Server { url, .. }) in servers.iter().enumerate() {
        let is_new = servers[..place].iter().all(|earlier| earlier.url != *url);
        ensure!(is_new, InvalidArgument, "the server {url} is given twice");
    }
    if authorities.is_empty() {
        let error =
            error!(InvalidArgument, "several servers need the split authority's public file");
        return Err(error.with_hint(Hint::GiveAllShares));
    }
    for params in authorities {
        let threshold = threshold_of(params)?;
        if servers.len() < threshold {
            let error =
                error!(TooFewServers, "this authority is split: a key takes {threshold} servers");
            return Err(error.with_hint(Hint::GiveAllShares));
        }
    }
    for server in servers {
        for other in servers.iter().filter(|other| other.url != server.url) {
            server.credential.check_apart_from(&other.credential)?;
        }
    }
    Ok(true)
}

fn threshold_of(params: &PublicParams) -> Result<usize> {
    let quorum = Quorum::of(params)?.ok_or_else(|| {
        let fingerprint = params.fingerprint();
        error!(
            InvalidArgument,
            "the authority {fingerprint} lists no shares, so it takes one server"
        )
        .with_hint(Hint::GiveAllShares)
    })?;
    Ok(quorum.threshold.into())
}

impl<D: Driver, H: Host> Client<D, H> {
    pub(crate) async fn fetch_parts(
        &mut self,
        params: &PublicParams,
        requested: &RequestedKey,
    ) -> Result<IdentityKey> {
        let threshold = threshold_of(params)?;
        let answers = self.ask_all(params, requested, threshold).await;
        let chosen = largest_fitting_set(&answers);

        let (mut parts, mut errors) = (Vec::new(), Vec::new());
        for (place, answer) in answers.into_iter().enumerate() {
            let error = match answer {
                None => continue,
                Some(Err(error)) => error,
                Some(Ok(part)) if chosen.contains(&place) => {
                    parts.push(part);
                    continue;
                }
                Some(Ok(part)) if parts.iter().any(|earlier| earlier.fits(&part)) => {
                    error!(WrongAnswer, "this server sent the same share as another")
                }
                Some(Ok(part)) => {
                    error!(
                        WrongAnswer,
                        "unlike another, this server answered for {}",
                        part.identity()
                    )
                }
            };
            let url = &self.servers[place].url;
            let error = error.about(url);
            self.host.notify(Notice::ServerFailed(url, &error));
            errors.push(error);
        }
        if parts.len() < threshold {
            return Err(shortfall(parts.len(), threshold, errors));
        }
        Ok(split::combine(&parts)?)
    }

    /// Asks every server at once, so that each has its audit record and a liar is found out. Logins take a
    /// person's time, so they go one by one and stop when there are enough parts.
    async fn ask_all(
        &mut self,
        params: &PublicParams,
        requested: &RequestedKey,
        threshold: usize,
    ) -> Answers {
        let (driver, host) = (&self.driver, &self.host);
        let one_by_one = self.servers.iter().any(Server::needs_login);
        let (mut answers, mut questions): (Answers, _) = (Vec::new(), Vec::new());
        for (place, server) in self.servers.iter_mut().enumerate() {
            answers.push(None);
            questions.push(async move {
                let part =
                    server.ask(driver, host, [params; 2], requested).await.and_then(|answer| {
                        let part = PartialKey::from_bytes(params, &answer.key)
                            .map_err(Error::wrong_answer)?;
                        requested
                            .check(&server.credential, part.identity(), part.key_use())
                            .map(|()| part)
                    });
                (place, part)
            });
        }

        let at_once = if one_by_one { 1 } else { answers.len() };
        let mut arriving = stream::iter(questions).buffer_unordered(at_once);
        while largest_fitting_set(&answers).len() < threshold
            && let Some((place, part)) = arriving.next().await
        {
            answers[place] = Some(part);
        }
        if !one_by_one {
            let stragglers = async {
                while let Some((place, part)) = arriving.next().await {
                    answers[place] = Some(part);
                }
            };
            timeout(driver, STRAGGLER_PATIENCE, stragglers).await;
            for answer in &mut answers {
                answer.get_or_insert_with(|| Err(no_answer_in_time()));
            }
        }
        answers
    }
}

/// The places of the most parts that are of one key and of different shares.
fn largest_fitting_set(answers: &Answers) -> Vec<usize> {
    let parts = || {
        let numbered = answers.iter().enumerate();
        numbered.filter_map(|(place, answer)| Some((place, answer.as_ref()?.as_ref().ok()?)))
    };
    let sets = parts().map(|(_, one)| {
        let mut set: Vec<_> = parts().filter(|(_, part)| part.fits(one)).collect();
        set.sort_by_key(|(_, part)| part.number());
        set.dedup_by_key(|(_, part)| part.number());
        set.into_iter().map(|(place, _)| place).collect::<Vec<_>>()
    });
    sets.max_by_key(Vec::len).unwrap_or_default()
}

fn shortfall(count: usize, threshold: usize, errors: Vec<Error>) -> Error {
    // If every server says the same, such as that the id is revoked, that is the cause.
    let common = errors.first().map(Error::kind);
    let common = common.filter(|&kind| count == 0 && errors.iter().all(|it| it.kind() == kind));
    let error = Error::new(
        common.unwrap_or(ErrorKind::TooFewShares),
        format_args!("a key takes {threshold} shares, but the servers gave {count}"),
    );
    let any_is_wrong = errors.iter().any(|it| it.kind() == ErrorKind::WrongAnswer);
    let error = if any_is_wrong { error.with_hint(Hint::GetNewAuthority) } else { error };
    error.with_causes(errors)
}
