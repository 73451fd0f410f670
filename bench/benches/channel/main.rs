//! The channel's handshake beside the same protocol over RSA, and its records beside TLS.

mod over_rsa;
mod throughput;

use std::time::Instant;

use byname::{
    Authority, Identity, IdentityKey, KeyUse, OsRandom, SetupOptions,
    channel::{ChannelOptions, Initiator, Responder},
    primitives::{Cham, ChamVariant},
};
use byname_bench::{Target, judge, mean_of, show, show_each, side_by_side};
use over_rsa::Pki;

fn options() -> ChannelOptions {
    ChannelOptions::at("2027-01-01".parse().unwrap())
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

fn set_up(scheme: &str) -> [IdentityKey; 2] {
    let (authority, setup) =
        timed(|| Authority::generate(SetupOptions::new().encryption(scheme)).unwrap());
    let issue = |name: &str| authority.extract(&name.parse().unwrap(), KeyUse::Decrypt).unwrap();
    let (keys, issuing) = timed(|| ["a", "b"].map(issue));
    let (keys, loading) =
        timed(|| keys.map(|key| IdentityKey::from_bytes(&key.to_bytes()).unwrap()));
    println!(
        "  {scheme}: an authority {setup:.1}, a key {:.1}, loading and checking it {:.1}",
        issuing / 2.0,
        loading / 2.0
    );
    keys
}

/// Nothing is prepared for the peer.
fn handshakes([a, b]: &[IdentityKey; 2]) -> impl FnMut() -> f64 {
    let (mut there, mut back) = (vec![0; 16_384], vec![0; 16_384]);
    let to: Identity = b.identity().clone();
    mean_of(10, move || {
        let (initiator, len) =
            Initiator::start(a, to.to_ref(), options(), &mut OsRandom, &mut there).unwrap();
        let (responder, len) =
            Responder::start([b], &there[..len], |_| true, options(), &mut OsRandom, &mut back)
                .unwrap();
        let (.., len) = initiator.finish(a, &back[..len], &mut there).unwrap();
        responder.finish(&there[..len]).unwrap()
    })
}

fn main() {
    println!("\nSetting up, in ms, timed once");
    let [lattice, pairing, type1] = ["lattice-2048", "bf-bls12381", "bf-ss1536"].map(set_up);
    let (pki, all) = timed(Pki::new);
    println!("  RSA-3072: a key with its certificate {:.1}", all / 3.0);

    println!("\nA whole handshake, both sides, without a network");
    let times @ [lattice, pairing_time, type1, bare, certified] = side_by_side(
        41,
        [
            &mut handshakes(&lattice),
            &mut handshakes(&pairing),
            &mut handshakes(&type1),
            &mut mean_of(10, || pki.handshake(false)),
            &mut mean_of(10, || pki.handshake(true)),
        ],
    );
    show_each(
        ["lattice-2048", "bf-bls12381", "bf-ss1536", "OpenSSL RSA-3072", "… checking certificates"],
        times,
    );
    judge("RSA's time over lattice-2048's", bare / lattice, Target::AtLeast(5.0));
    show("… with certificates", certified / lattice, "");
    judge("bf-bls12381's time over RSA's", pairing_time / bare, Target::AtMost(1.2));
    show("… with certificates", pairing_time / certified, "");
    show("bf-ss1536's time over RSA's", type1 / bare, "");
    show("… with certificates", type1 / certified, "");

    throughput::compare(&pairing, &pki);
    let (cham, mut data) =
        (Cham::new(ChamVariant::Cham128_256, &[1; 32]).unwrap(), vec![0; 1 << 20]);
    let [seconds] =
        side_by_side(21, [&mut mean_of(8, || cham.ctr(&[0; 16]).unwrap().apply(&mut data))]);
    show("CHAM-128/256's counter mode alone", 1.0 / seconds, "MiB/s");
}
