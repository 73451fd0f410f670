//! A channel, frame by frame. Only the extended module has this.

use alloc::{boxed::Box, vec, vec::Vec};

use byname::{
    IdentityKey, Result, Timestamp,
    channel::{
        ChannelOptions, Initiator, MAX_RECORD_DATA_LEN, RECORD_OVERHEAD, Received, Receiver,
        Responder, Sender, check_identity, frame_len, handshake_buffer_len,
    },
};

use super::{cache, describe::shown, identity};
use crate::{
    abi::{Global, HostRandom},
    handles::Handles,
    message::{Fields, Message},
};

enum State {
    Calling(Box<Initiator>, IdentityKey),
    Answering(Responder),
    Open(Box<(Sender, Receiver)>),
    Failed,
}

static CHANNELS: Global<Handles<State>> = Global::new(Handles::new());

pub fn run(operation: &str, request: &mut Fields<'_>, reply: &mut Message) -> Result<()> {
    match operation {
        "check-identity" => check_identity(identity(request.bytes())?.to_ref())?,
        "frame-length" => {
            let prefix = request.bytes().try_into().expect("a prefix is sent whole");
            reply.number(frame_len(prefix)? as u64);
        }
        "call" => call(request, reply)?,
        "answer" => answer(request, reply)?,
        "drop" => CHANNELS.get().remove(request.number()),
        "finish" => finish(CHANNELS.get().get(request.number()), request.bytes(), reply)?,
        _ => match CHANNELS.get().get(request.number()) {
            State::Open(ends) => on_records(operation, ends, request.bytes(), reply)?,
            _ => unreachable!(),
        },
    }
    Ok(())
}

fn call(request: &mut Fields<'_>, reply: &mut Message) -> Result<()> {
    let (key, to) = (cache::key(request.number(), request.bytes())?, identity(request.bytes())?);
    let options = ChannelOptions::at(Timestamp::from_unix(request.number())?);
    let options = options.cipher(request.text().parse()?);
    let name_len = key.identity().as_str().len();
    let mut hello = vec![0; handshake_buffer_len(&key.public_params().to_ref(), name_len)?];
    let (state, len) = Initiator::start(&key, to.to_ref(), options, &mut HostRandom, &mut hello)?;
    reply.number(CHANNELS.get().insert(State::Calling(state.into(), key))).put(&hello[..len]);
    Ok(())
}

/// Gives the frame to send, and then a failure's code and message, or else none, a handle and the peer.
fn answer(request: &mut Fields<'_>, reply: &mut Message) -> Result<()> {
    let (hello, now) = (request.bytes(), Timestamp::from_unix(request.number())?);
    let patterns = (0..request.number::<usize>()).map(|_| identity(request.bytes()));
    let patterns = patterns.collect::<Result<Vec<_>>>()?;
    let (mut output, mut peer) = (vec![0; 2 * hello.len() + RECORD_OVERHEAD], None);
    let started = cache::with_keyring(request, |keys| {
        let allows = |claimed: byname::embedded::IdentityRef<'_>| {
            let claimed = peer.insert(byname::Identity::from(claimed));
            patterns.is_empty() || patterns.iter().any(|pattern| claimed.matches(pattern))
        };
        let (keys, options) = (keys.identity_keys(), ChannelOptions::at(now));
        Ok(Responder::start(keys, hello, allows, options, &mut HostRandom, &mut output))
    })?;
    match started {
        Ok((state, len)) => {
            let handle = CHANNELS.get().insert(State::Answering(state));
            let peer = peer.expect("an answer follows a name that was allowed");
            reply.put(&output[..len]).put("").number(handle).put(peer.as_str())
        }
        Err(refusal) => (reply.put(&output[..refusal.reply_len]))
            .put(refusal.error.kind().code())
            .put(shown(&refusal.error)),
    };
    Ok(())
}

fn finish(state: &mut State, frame: &[u8], reply: &mut Message) -> Result<()> {
    let mut proof = [0; RECORD_OVERHEAD];
    let (sender, receiver, len) = match core::mem::replace(state, State::Failed) {
        State::Calling(initiator, key) => initiator.finish(&key, frame, &mut proof)?,
        State::Answering(responder) => responder.finish(frame).map(|ends| (ends.0, ends.1, 0))?,
        _ => unreachable!(),
    };
    *state = State::Open((sender, receiver).into());
    reply.put(&proof[..len]);
    Ok(())
}

fn on_records(
    operation: &str,
    (sender, receiver): &mut (Sender, Receiver),
    input: &[u8],
    reply: &mut Message,
) -> Result<()> {
    let mut output = vec![0; input.len().min(MAX_RECORD_DATA_LEN) + RECORD_OVERHEAD];
    let (len, event) = match operation {
        "send" => (sender.send(input, &mut output)?, ""),
        "close" => (sender.close(&mut output)?, ""),
        "confirm" => (sender.confirm(receiver, &mut output)?, ""),
        "check-ended" => (receiver.check_ended().map(|()| 0)?, ""),
        "receive" => match receiver.receive(input, &mut output)? {
            Received::Data(len) => (len, ""),
            Received::Close => (0, "close"),
            _ => (0, "receipt"),
        },
        _ => unreachable!(),
    };
    reply.put(&output[..len]).put(event);
    Ok(())
}
