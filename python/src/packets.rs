use std::{sync::Mutex, time::Duration};

use byname::packet::{self, ReceiveOptions, Window};
use pyo3::{exceptions::PyKeyError, prelude::*, sync::MutexExt};

use crate::{
    arguments::{Bytes, Several, Text, now},
    error::{Error, Result, invalid_argument},
    identity::{Identity, Name},
    keys::{IdentityKey, Keys},
    params::PublicParams,
};

/// A packet that has passed every check.
#[pyclass(module = "byname", frozen, get_all)]
pub struct Packet {
    sender: Identity,
    counter: u64,
    payload: Vec<u8>,
    sealed: bool,
}

#[pymethods]
impl Packet {
    #[new]
    fn new(sender: Name, counter: u64, payload: Bytes, sealed: bool) -> Self {
        Self { sender: Identity(sender.0), counter, payload: payload.to_vec(), sealed }
    }

    fn __getnewargs__(&self) -> (Identity, u64, &[u8], bool) {
        (self.sender.clone(), self.counter, &self.payload, self.sealed)
    }

    fn __repr__(&self) -> String {
        format!("<Packet {} from {}>", self.counter, self.sender.0)
    }
}

/// Makes a signed packet. Never use a counter twice with one key. With `to`, the payload is encrypted to that
/// receiver, whose generation comes from the status of `params`.
#[pyfunction]
#[pyo3(signature = (key, counter, payload, *, to = None, params = None))]
pub fn send_packet(
    py: Python<'_>,
    key: &IdentityKey,
    counter: i128,
    payload: Bytes,
    to: Option<Name>,
    params: Option<&PublicParams>,
) -> Result<Vec<u8>> {
    let counter = counter
        .try_into()
        .map_err(|_| invalid_argument("the counter must be from 0 to 2**64 - 1"))?;
    py.detach(|| {
        let key =
            params.map_or_else(|| Ok(key.key.clone()), |it| key.key.with_params(&it.params))?;
        let now = now()?;
        key.identity().check_unexpired_at(now)?;
        let to = to.map(|Name(to)| key.public_params().resolve(&to, now)).transpose()?;
        Ok(packet::send(&key, counter, &payload, to.as_ref())?)
    })
}

/// Checks a packet, records its counter in the mapping `windows`, and only then returns it. `sender` is one name or
/// several, a function that says whether a name is allowed, or None for anyone.
#[pyfunction]
#[pyo3(signature = (params, sender, packet, windows, *, keys = None, grace = None))]
pub fn receive_packet(
    py: Python<'_>,
    params: &PublicParams,
    sender: &Bound<'_, PyAny>,
    packet: Bytes,
    windows: &Bound<'_, PyAny>,
    keys: Option<Keys>,
    grace: Option<Duration>,
) -> Result<Packet> {
    /// Two copies of a packet must not both read the window before either has written it.
    static TURN: Mutex<()> = Mutex::new(());

    let packet = packet::Packet::parse(&params.params.to_ref(), &packet)?;
    let claimed = byname::Identity::from(packet.claimed_sender());
    if !is_allowed(sender, &claimed)? {
        let message = format!("the packet claims to be from {claimed}, who is not allowed");
        return Err(Error::Own { code: byname::ErrorKind::WrongSigner.code(), message });
    }
    let options = grace.into_iter().fold(ReceiveOptions::at(now()?), ReceiveOptions::grace);
    let keys = keys.as_ref().map(byname::Keys::from).unwrap_or_default();
    let verified = py.detach(|| packet.verify(&params.params, keys, options))?;

    let (name, _turn) = (
        format!("{} {}", params.params.fingerprint(), claimed.as_str()),
        TURN.lock_py_attached(py),
    );
    let mut window = match windows.get_item(&name) {
        Err(error) if error.is_instance_of::<PyKeyError>(py) => Window::default(),
        stored => read_window(&stored?)?,
    };
    let (counter, payload) = (verified.counter(), verified.accept(&mut window)?);
    windows.set_item(name, format!("{:032x}", u128::from_be_bytes(window.to_bytes())))?;
    // A shelf writes its file only now.
    windows.getattr_opt("sync")?.map(|sync| sync.call0()).transpose()?;
    Ok(Packet { sender: Identity(claimed), counter, payload, sealed: packet.is_sealed() })
}

fn is_allowed(sender: &Bound<'_, PyAny>, claimed: &byname::Identity) -> PyResult<bool> {
    if sender.is_callable() {
        // A coroutine or a match is not an answer.
        return sender.call1((Identity(claimed.clone()),))?.extract();
    }
    Ok(sender.is_none()
        || sender.extract::<Several<Name>>()?.0.iter().any(|it| claimed.matches(&it.0)))
}

/// `dbm` gives back bytes for text.
fn read_window(stored: &Bound<'_, PyAny>) -> Result<Window> {
    let text = stored.extract::<Text>().ok().filter(|it| it.len() == 32);
    let number = text.and_then(|it| u128::from_str_radix(str::from_utf8(&it).ok()?, 16).ok());
    let number = number
        .ok_or_else(|| invalid_argument("windows has a value that receive_packet did not store"))?;
    Ok(Window::from_bytes(number.to_be_bytes()))
}
