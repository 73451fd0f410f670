//! Group commit: the requests that arrive during one commit share the next, so a busy server waits for
//! its disk hardly more often than an idle one.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::sync::{mpsc, oneshot, watch};

use super::{Decision, Lock, PendingRequest, Store, audit, standings::standings_of};
use crate::{
    Clock, Result,
    refusal::{Code, Refusal},
};

const MAX_GROUP: usize = 256;
const MAX_WAITING: usize = 4096;
/// A database can stop answering without closing its connections.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a failed commit makes the server unhealthy. This must end by itself, because a load balancer
/// sends an unhealthy server no request that could succeed.
const UNHEALTHY_FOR: Duration = Duration::from_secs(3);

type Outcome = Result<Decision, Refusal>;
type Entry = (PendingRequest, oneshot::Sender<Outcome>);

#[derive(Clone)]
pub struct GroupCommit {
    queue: mpsc::Sender<Entry>,
    /// When the latest commit failed, if it did.
    failed_at: watch::Receiver<Option<Instant>>,
}

impl GroupCommit {
    pub fn start(store: Store, clock: Arc<dyn Clock>) -> Self {
        let (queue, mut receiver) = mpsc::channel::<Entry>(MAX_WAITING);
        let (report, failed_at) = watch::channel(None);
        tokio::spawn(async move {
            let mut group = Vec::new();
            while receiver.recv_many(&mut group, MAX_GROUP).await > 0 {
                // Nothing is spent for a client that has already given up.
                let waiting = group.drain(..).filter(|(_, reply)| !reply.is_closed());
                let (requests, replies): (Vec<_>, Vec<_>) = waiting.unzip();
                let result = tokio::time::timeout(COMMIT_TIMEOUT, commit(&store, &requests)).await;
                let result = result.unwrap_or_else(|_| Err(sqlx::Error::PoolTimedOut.into()));
                report.send_replace(result.is_err().then(|| clock.instant()));
                let outcomes =
                    result.unwrap_or_else(|error| vec![Err(Refusal::from(error)); requests.len()]);
                for (reply, outcome) in replies.into_iter().zip(outcomes) {
                    _ = reply.send(outcome);
                }
            }
        });
        Self { queue, failed_at }
    }

    pub fn has_just_failed(&self, now: Instant) -> bool {
        self.failed_at.borrow().is_some_and(|at| now - at < UNHEALTHY_FOR)
    }

    /// Returns when the outcome is on the disk.
    pub async fn submit(&self, request: PendingRequest) -> Outcome {
        let busy = || Code::Unavailable.because("the server is too busy; try again later");
        let (sender, receiver) = oneshot::channel();
        self.queue.try_send((request, sender)).map_err(|_| busy())?;
        receiver.await.map_err(|_| busy())?
    }
}

async fn commit(store: &Store, requests: &[PendingRequest]) -> Result<Vec<Outcome>> {
    let spends = requests.iter().any(PendingRequest::spends);
    store.wait_for_turn().await?;
    let mut transaction = store.begin(if spends { Lock::Exclusive } else { Lock::Shared }).await?;
    store.check_current(&mut transaction).await?;
    let ids = requests.iter().flat_map(PendingRequest::ids).collect();
    let standings = standings_of(&mut transaction, ids).await?;

    let (mut outcomes, mut records) = (Vec::new(), Vec::new());
    for request in requests {
        let outcome = request.decide(&mut transaction, &standings).await?;
        records.extend(request.records_of(&outcome));
        outcomes.push(outcome);
    }
    audit::append(&mut transaction, &records).await?;
    transaction.commit().await?;
    // A backup must not bring back what is spent. If this fails, the server's timer reports it.
    if spends {
        _ = store.save_checkpoint().await;
    }
    Ok(outcomes)
}
