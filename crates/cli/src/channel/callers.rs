//! The callers who are connected.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use byname::Identity;

use super::Socket;
use crate::failure::{Failure, Result};

struct Caller {
    id: String,
    peer: Identity,
    socket: Socket,
}

pub struct Callers {
    /// The oldest first.
    connected: Mutex<Vec<Caller>>,
    limit: usize,
}

impl Callers {
    pub fn new(limit: usize) -> Self {
        Self { connected: Mutex::default(), limit }
    }

    /// When all places are taken, the id with the most connections loses its oldest, so that one stolen key
    /// cannot keep the others out.
    pub fn admit(&self, peer: &Identity, socket: &Socket) -> Result<()> {
        let mut connected = self.connected();
        connected.push(Caller { id: peer.id(), peer: peer.clone(), socket: socket.clone() });
        if connected.len() <= self.limit {
            return Ok(());
        }
        let mut counts = HashMap::<&str, usize>::new();
        connected.iter().for_each(|it| *counts.entry(&it.id).or_default() += 1);
        let most = counts.values().copied().max().filter(|&most| most > 1);
        let oldest = connected.iter().position(|it| Some(counts[&*it.id]) == most);
        let full = format!("all {} places of --max-connections are taken", self.limit);
        let Some(oldest) = oldest else {
            connected.pop();
            return Err(Failure::new(format!("rejected: {full}")));
        };
        connected.remove(oldest).socket.end(format_args!("ended for a new caller: {full}"));
        Ok(())
    }

    pub fn end_unless(&self, check: impl Fn(&Identity) -> Result<()>) {
        for Caller { peer, socket, .. } in &*self.connected() {
            if let Err(failure) = check(peer) {
                socket.end(failure.about("ended"));
            }
        }
    }

    fn connected(&self) -> MutexGuard<'_, Vec<Caller>> {
        let mut connected = self.connected.lock().unwrap_or_else(PoisonError::into_inner);
        connected.retain(|it| !it.socket.has_ended());
        connected
    }
}
