//! A sensor that reports one reading to its gateway, and takes a command in reply. Both are sealed packets.

#![no_std]
#![no_main]

mod board;

use byname::{
    embedded::{Bundle, IdentityKeyRef, IdentityRef},
    packet::{self, Packet, ReceiveOptions},
};

static FLASH: &[u8] = include_bytes!(env!("BUNDLE"));

const MAX_DIGITS: usize = 10;
const MAX_COMMAND_LEN: usize = 32;
/// A quarter of the smaller board's RAM, and enough for `lattice-1024`. `embedded::sealed_len` tells what
/// another scheme needs.
const MAX_PACKET_LEN: usize = 4096;

struct Failure(&'static str);

impl From<byname::Error> for Failure {
    fn from(error: byname::Error) -> Self {
        Self(error.kind().code())
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let outcome = run().map_err(|Failure(cause)| board::log(cause.as_bytes()));
    board::exit(outcome.is_ok())
}

fn run() -> Result<(), Failure> {
    let (bundle, mut room) = (Bundle::load(FLASH)?, [0; MAX_PACKET_LEN]);
    let gateway = bundle.recipients().next().ok_or(Failure("the bundle needs a recipient"))?;
    send_reading(bundle.key()?, gateway, &mut room)?;
    board::receive(&mut room).map_or(Ok(()), |reply| take_command(bundle.key()?, gateway, reply))
}

#[inline(never)]
fn send_reading(
    key: &IdentityKeyRef<'_>,
    gateway: IdentityRef<'_>,
    room: &mut [u8],
) -> Result<(), Failure> {
    let counter = board::next_counter().ok_or(Failure("the counter cannot be stored"))?;
    let (mut rng, mut digits) = (board::random_source().map_err(byname::Error::from)?, [0; _]);
    let reading = decimal(board::TEMPERATURE, &mut digits);
    let len = packet::write(key, counter.into(), reading, Some(gateway), &mut rng, room)?;
    board::send(&room[..len]).ok_or(Failure("the reading was not sent"))
}

/// The sensor has no clock, so it goes by the epoch of its own key.
#[inline(never)]
fn take_command(
    key: &IdentityKeyRef<'_>,
    gateway: IdentityRef<'_>,
    reply: &[u8],
) -> Result<(), Failure> {
    let epoch = key.identity().epoch().ok_or(Failure("the key needs an epoch"))?;
    let packet = Packet::parse(key.public_params(), reply)?;
    if packet.claimed_sender() != gateway {
        return Err(Failure("the packet is not the gateway's"));
    }
    let (mut window, mut command) = (board::load_window(), [0; MAX_COMMAND_LEN]);
    let len = packet.receive(
        key.public_params(),
        Some(key),
        ReceiveOptions::during(epoch),
        &mut window,
        &mut command,
    )?;
    board::store_window(window).ok_or(Failure("the window cannot be stored"))?;
    board::log(&command[..len]);
    Ok(())
}

fn decimal(mut number: u32, digits: &mut [u8; MAX_DIGITS]) -> &[u8] {
    let len = number.checked_ilog10().unwrap_or(0) as usize + 1;
    for digit in digits[..len].iter_mut().rev() {
        (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
    }
    &digits[..len]
}
