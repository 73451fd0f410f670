//! Verifies packets on every core, and accepts them in the order in which they came.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError, RwLock, Weak, mpsc},
    time::Duration,
};

use base64ct::{Base64, Encoding};
use byname::{
    Identity, PublicParams, Timestamp,
    packet::{Packet, ReceiveOptions, Verified},
};
use byname_client::TrustList;

use super::{
    Source, Windows,
    source::{Arrival, Origin},
};
use crate::{
    accepted::Listed,
    failure::{About, Failure, Result},
    follower::{Current, Shared},
    output::Output,
    report::Report,
    signals,
    signers::Signers,
    terminal, when, workers,
};

const MAX_KNOWN: usize = 110_000;

/// What makes a sender's later packets cheaper.
#[derive(Clone)]
struct KnownSender {
    params: PublicParams,
    /// The list as it was when the sender was allowed.
    allowed_under: Weak<Listed>,
}

pub struct Receiver {
    /// With no status.
    authority: PublicParams,
    trust: TrustList,
    shared: Shared,
    /// Those of the flags, beside the listed ones.
    senders: Option<Signers>,
    grace: Duration,
    known: RwLock<HashMap<Identity, KnownSender>>,
}

/// The packet and whether it was sealed, or why it is dropped.
type Verdict = Result<(Verified, bool)>;

/// What one batch hands to the next, when it has been accepted.
struct Turn {
    windows: Windows,
    output: Output,
}

impl Receiver {
    pub fn new(
        authority: PublicParams,
        trust: TrustList,
        shared: Shared,
        senders: Option<Signers>,
        grace: Duration,
    ) -> Self {
        Self { authority, trust, shared, senders, grace, known: RwLock::default() }
    }

    /// Sends the outcome to `done`: a failure at once, even while the source is silent.
    pub fn run(
        &self,
        source: Source,
        windows: Windows,
        output: Output,
        done: &mpsc::Sender<Result<()>>,
    ) {
        let (first, turn) = mpsc::channel();
        _ = first.send(Turn { windows, output });
        let queue = Mutex::new((source, turn));
        let work = || loop {
            let (next, next_turn) = mpsc::channel();
            let (batch, turn) = {
                let (source, last) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
                match source.batch() {
                    batch if batch.is_empty() => return Ok(()),
                    batch => (batch, std::mem::replace(last, next_turn)),
                }
            };
            let (current, now) = (self.shared.current(), when::now()?);
            let verify = |arrival: Arrival| (arrival.origin, self.verify(&current, now, arrival));
            let verified: Vec<_> = batch.into_iter().map(|it| it.map(verify)).collect();
            // Without a turn, an earlier batch has failed.
            let Ok(mut turn) = turn.recv() else { return Ok(()) };
            turn = self.accept(turn, verified)?;
            turn.windows =
                turn.windows.compact(now.to_unix().saturating_sub(self.grace.as_secs()))?;
            _ = next.send(turn);
        };
        // While one worker waits for the disk, another has its core.
        let outcome = workers::on_every_core(2, || {
            work().inspect_err(|it: &Failure| _ = done.send(Err(it.clone())))
        });
        _ = done.send(outcome);
    }

    fn verify(&self, current: &Current, now: Timestamp, arrival: Arrival) -> Verdict {
        let (bytes, options) = (arrival.decode()?, ReceiveOptions::at(now).grace(self.grace));
        let packet = Packet::parse(&self.authority.to_ref(), &bytes)?;
        let sender = Identity::from(packet.claimed_sender());
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner).get(&sender).cloned();
        let is_current = known
            .as_ref()
            .is_some_and(|it| it.allowed_under.as_ptr() == Arc::as_ptr(&current.listed));
        if !is_current && !self.allows(&current.listed, &sender) {
            return Err(Failure::new(format!("it claims to be from {sender}, who is not allowed")));
        }
        if !self.trust.authorities().is_empty() {
            self.trust.check_signer(self.authority.fingerprint(), true, &sender, now)?;
        }
        let params =
            known.map_or_else(|| self.authority.lightly_prepared_for(&sender), |it| it.params);
        let verified =
            packet.verify(&params.with_status_of(&current.params)?, &current.keys, options);
        let verified = verified.about(format_args!("it claims to be from {sender}"))?;
        // Forgers cannot fill the table.
        if !is_current {
            let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
            if known.len() >= MAX_KNOWN {
                known.clear();
            }
            known.insert(
                sender,
                KnownSender { params, allowed_under: Arc::downgrade(&current.listed) },
            );
        }
        Ok((verified, packet.is_sealed()))
    }

    fn allows(&self, listed: &Listed, sender: &Identity) -> bool {
        listed.with_id_of(sender).any(|it| sender.matches(it))
            || self.senders.as_ref().is_some_and(|it| it.accept(sender))
    }

    fn accept(&self, turn: Turn, batch: Vec<Result<(Origin, Verdict)>>) -> Result<Turn> {
        let (Turn { mut windows, output }, mut lines, mut read) = (turn, String::new(), Ok(()));
        for (origin, verified) in
            batch.into_iter().filter_map(|it| it.map_err(|it| read = Err(it)).ok())
        {
            let accepted = verified.and_then(|(packet, is_sealed)| {
                let sender = packet.sender().clone();
                let report =
                    Report::default().json("from", &sender).json("counter", packet.counter());
                let payload = windows.accept(self.authority.fingerprint(), packet).about(sender)?;
                let report = report.text("payload", Base64::encode_string(&payload));
                Ok(report.text_if("text", str::from_utf8(&payload).ok()).json("sealed", is_sealed))
            });
            match accepted {
                Ok(report) => lines.extend([&report.to_json(), "\n"]),
                Err(failure) => terminal::warn(format_args!("dropped {origin}: {failure}")),
            }
        }
        // Ctrl-C between the two would lose packets.
        let output = signals::uninterrupted(|| windows.save().and_then(|()| output.with(lines)))?;
        read.map(|()| Turn { windows, output })
    }
}
