//! A channel, frame by frame.

use alloc::{boxed::Box, string::String, vec, vec::Vec};

use byname::{
    Error, Identity, IdentityKey, PublicParams, Result,
    channel::{
        self, ChannelOptions, Initiator, MAX_RECORD_DATA_LEN, RECORD_OVERHEAD, Received, Receiver,
        Responder, Sender,
    },
    embedded::IdentityRef,
};

use super::{
    cache,
    records::{Keys, Secret},
    status::ParamsInUse,
};
use crate::{Handle, HostRandom, operations, records};

enum Channel {
    Calling(Box<Initiator>, IdentityKey),
    Answering(Responder, Identity),
    Refused(Error),
    Open(Box<(Sender, Receiver)>),
}

records!(
    /// A channel in its handshake, and the frame to send.
    struct Handshake {
        handle: Handle<Channel>,
        output: Vec<u8>,
    }

    struct Record {
        data: Vec<u8>,
        is_close: bool,
        is_receipt: bool,
    }
);

operations!(
    fn check_channel_identity(identity: &str) -> Result<()> {
        channel::check_identity(super::identity(identity)?.to_ref())
    }

    fn frame_length(prefix: &[u8]) -> Result<usize> {
        channel::frame_len(prefix.try_into().expect("JavaScript sends a whole prefix"))
    }

    fn call_peer(key: Secret, params: ParamsInUse, to: &str, cipher: &str) -> Result<Handshake> {
        let (key, to) = (following(&cache::key(&key)?, &params.load()?)?, super::identity(to)?);
        let options = ChannelOptions::at(params.now()?).cipher(cipher.parse()?);
        let (params, name_len) = (key.public_params().to_ref(), key.identity().as_str().len());
        let mut output = vec![0; channel::handshake_buffer_len(&params, name_len)?];
        let (state, len) =
            Initiator::start(&key, to.to_ref(), options, &mut HostRandom, &mut output)?;
        output.truncate(len);
        Ok(Handshake { handle: Handle::new(Channel::Calling(state.into(), key)), output })
    }

    /// `allowed` has an identity on each line. If it is empty, it lets in anyone who has no time lock. A refusal also has output to send, so it is reported later,
    /// by `claimed_caller`.
    fn answer_peer(
        keys: Keys,
        params: ParamsInUse,
        allowed: &str,
        hello: &[u8],
    ) -> Result<Handshake> {
        let (keyring, now, params) =
            (cache::keyring(&keys, &|_| true)?, params.now()?, params.load()?);
        let keys = keyring.identity_keys().iter().filter(|key| key.key_use().decrypts());
        let keys = keys.map(|key| following(key, &params)).collect::<Result<Vec<_>>>()?;
        let (mut output, mut caller) = (vec![0; 2 * hello.len() + RECORD_OVERHEAD], None);
        let allows = |claimed: IdentityRef<'_>| {
            let claimed = caller.insert(Identity::from(claimed));
            allowed.is_empty() || is_listed(claimed, allowed)
        };
        let options = ChannelOptions::at(now).allow_time_locks(!allowed.is_empty());
        let (state, len) =
            match Responder::start(&keys, hello, allows, options, &mut HostRandom, &mut output) {
                Ok((state, len)) => {
                    (Channel::Answering(state, caller.expect("one was allowed")), len)
                }
                Err(refusal) => (Channel::Refused(refusal.error), refusal.reply_len),
            };
        output.truncate(len);
        Ok(Handshake { handle: Handle::new(state), output })
    }

    /// The name that the caller has yet to prove, or why the call was refused.
    fn claimed_caller(handle: Handle<Channel>) -> Result<String> {
        if let Channel::Answering(_, caller) = &*handle.get() {
            return Ok(caller.as_str().into());
        }
        let Channel::Refused(error) = handle.take() else { unreachable!() };
        Err(error)
    }

    /// Takes the peer's last frame of the handshake, and gives what to send.
    fn finish_handshake(handle: Handle<Channel>, frame: &[u8]) -> Result<Vec<u8>> {
        let mut proof = [0; RECORD_OVERHEAD];
        let (sender, receiver, len) = match handle.take() {
            Channel::Calling(initiator, key) => initiator.finish(&key, frame, &mut proof)?,
            Channel::Answering(responder, _) => {
                responder.finish(frame).map(|it| (it.0, it.1, 0))?
            }
            _ => unreachable!(),
        };
        handle.put(Channel::Open((sender, receiver).into()));
        Ok(proof[..len].into())
    }

    fn send_data(handle: Handle<Channel>, data: &[u8]) -> Result<Vec<u8>> {
        with_output(&handle, data.len(), |(sender, _), output| sender.send(data, output))
    }

    fn send_close(handle: Handle<Channel>) -> Result<Vec<u8>> {
        with_output(&handle, 0, |(sender, _), output| sender.close(output))
    }

    fn send_receipt(handle: Handle<Channel>) -> Result<Vec<u8>> {
        with_output(&handle, 0, |(sender, receiver), output| sender.confirm(receiver, output))
    }

    fn receive_record(handle: Handle<Channel>, frame: &[u8]) -> Result<Record> {
        let (mut is_close, mut is_receipt) = (false, false);
        let data = with_output(&handle, frame.len(), |(_, receiver), output| {
            match receiver.receive(frame, output)? {
                Received::Data(len) => return Ok(len),
                Received::Close => is_close = true,
                _ => is_receipt = true,
            }
            Ok(0)
        })?;
        Ok(Record { data, is_close, is_receipt })
    }

    fn check_channel_ended(handle: Handle<Channel>) -> Result<()> {
        let Channel::Open(ends) = &*handle.get() else { unreachable!() };
        ends.1.check_ended()
    }
);

/// Parses only the lines that hold the caller's id, so that a long list costs next to nothing.
pub fn is_listed(caller: &Identity, lines: &str) -> bool {
    let id = Identity::from_id(&caller.id());
    let member = id.as_ref().map_or("", |id| id.as_str().trim_matches(['{', '}']));
    let candidates = lines.split('\n').filter(|line| line.contains(member));
    candidates.flat_map(super::identity).any(|pattern| channel::admits(&pattern, caller))
}

/// A channel follows the status of its key. With no status, the cached key and its tables serve.
pub fn following(key: &IdentityKey, params: &PublicParams) -> Result<IdentityKey> {
    params.status().map_or_else(|| Ok(key.clone()), |_| key.with_params(params))
}

/// Gives what `step` writes for an input of `input_len` bytes. The channel must be open.
fn with_output(
    handle: &Handle<Channel>,
    input_len: usize,
    step: impl FnOnce(&mut (Sender, Receiver), &mut [u8]) -> Result<usize>,
) -> Result<Vec<u8>> {
    let Channel::Open(ends) = &mut *handle.get() else { unreachable!() };
    let mut output = vec![0; input_len.min(MAX_RECORD_DATA_LEN) + RECORD_OVERHEAD];
    let len = step(ends, &mut output)?;
    output.truncate(len);
    Ok(output)
}
