//! The module of `byname/primitives`.

use byname::{
    Result,
    primitives::{Cham, EcdhP256, HmacSha256, Keystream, Sha256},
};

use crate::{
    abi::{Global, HostRandom},
    handles::Handles,
    message::{Fields, Message},
};

/// What takes its input in pieces.
enum Stream {
    Hash(Sha256),
    Hmac(HmacSha256),
    Keystream(Keystream),
}

static STREAMS: Global<Handles<Stream>> = Global::new(Handles::new());

pub fn run(request: &mut Fields<'_>, reply: &mut Message) -> Result<()> {
    match request.bytes() {
        b"whole" => Stream::new(request)?.finish(request, reply)?,
        b"begin" => _ = reply.number(STREAMS.get().insert(Stream::new(request)?)),
        b"update" => STREAMS.get().get(request.number()).update(request.bytes(), reply)?,
        b"finish" => STREAMS.get().get(request.number()).finish(request, reply)?,
        b"drop" => STREAMS.get().remove(request.number()),

        operation @ (b"encrypt-block" | b"decrypt-block") => {
            let change = if operation == b"encrypt-block" {
                Cham::encrypt_block
            } else {
                Cham::decrypt_block
            };
            let cham = cham(request)?;
            put_changed(request.bytes(), reply, |block| change(&cham, block))?;
        }

        b"generate" => {
            let key = EcdhP256::generate_with_rng(&mut HostRandom)?;
            reply.put(key.secret_bytes()).put(key.public_key());
        }
        b"public" => _ = reply.put(EcdhP256::from_bytes(request.bytes())?.public_key()),
        b"fixed-time" => {
            reply.put(EcdhP256::from_bytes(request.bytes())?.shared_secret(request.bytes())?);
        }
        b"atomic" => {
            let key = EcdhP256::from_bytes(request.bytes())?;
            reply.put(key.vartime_atomic_shared_secret(request.bytes())?);
        }
        _ => unreachable!(),
    }
    Ok(())
}

fn cham(request: &mut Fields<'_>) -> Result<Cham> {
    Cham::new(request.text().parse()?, request.bytes())
}

fn put_changed(
    data: &[u8],
    reply: &mut Message,
    change: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<()> {
    reply.append(data.len(), |bytes| {
        let start = bytes.len();
        bytes.extend_from_slice(data);
        change(&mut bytes[start..])
    })
}

impl Stream {
    fn new(request: &mut Fields<'_>) -> Result<Self> {
        Ok(match request.bytes() {
            b"sha256" => Self::Hash(Sha256::new()),
            b"hmac" => Self::Hmac(HmacSha256::new(request.bytes())),
            b"ctr" => Self::Keystream(cham(request)?.ctr(request.bytes())?),
            _ => unreachable!(),
        })
    }

    fn update(&mut self, data: &[u8], reply: &mut Message) -> Result<()> {
        match self {
            Self::Hash(hash) => hash.update(data),
            Self::Hmac(hmac) => hmac.update(data),
            Self::Keystream(keystream) => put_changed(data, reply, |it| keystream.apply(it))?,
        }
        Ok(())
    }

    /// Takes the last piece, and perhaps a tag to check.
    fn finish(&mut self, request: &mut Fields<'_>, reply: &mut Message) -> Result<()> {
        self.update(request.bytes(), reply)?;
        match self {
            Self::Hash(hash) => _ = reply.put(hash.clone().finish()),
            Self::Hmac(hmac) if request.is_empty() => _ = reply.put(hmac.clone().finish()),
            Self::Hmac(hmac) => hmac.clone().verify(request.bytes())?,
            Self::Keystream(_) => {}
        }
        Ok(())
    }
}
