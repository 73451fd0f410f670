//! The key server on `SQLite`, beside its bare cryptography. The load comes from the same cores.
//! `BYNAME` names the program.

mod load;
mod operator;
mod provider;
mod site;

use std::{env, fs::File, io::Write, thread, time::Instant};

use base64ct::{Base64UrlUnpadded as Base64, Encoding};
use byname::{
    Authority, IdentityKey, KeyUse, SetupOptions,
    transport::{TransportKey, TransportPublicKey},
};
use byname_bench::{
    Target::{AtLeast, AtMost},
    judge, mean_of, show, side_by_side,
};
use load::Latencies;
use provider::Provider;
use serde_json::{Value, json};
use site::Site;

/// Each asks once in each round.
const PEOPLE: usize = 10_000;
const ROUNDS: usize = 5;

struct Person {
    address: String,
    token: String,
    transport: TransportKey,
}

fn main() {
    let (authority, provider) =
        (Authority::generate(SetupOptions::new()).unwrap(), Provider::start());
    stamps(&authority, &Site::start(&authority, &provider.issuer));
    if env::args().any(|word| word == "stamps") {
        return;
    }
    let person = |address: String| {
        let transport = TransportKey::generate(authority.public_params()).unwrap();
        Person { token: provider.token(&address), address, transport }
    };
    let people: Vec<_> = (0..PEOPLE).map(|n| person(format!("user{n}@example.org"))).collect();
    let [new, old] = [(); 2].map(|()| Site::start(&authority, &provider.issuer));
    let fingerprint = authority.public_params().fingerprint().to_string();
    let body = |person: &Person, credential| {
        let key = Base64::encode_string(person.transport.public_key());
        json!({ "credential": credential, "fingerprint": fingerprint, "transport_key": key })
            .to_string()
    };
    // Each invitation is also a row of the audit.
    let mut callers = people.iter().cycle().map(|it| body(it, json!({ "token": it.token })));
    let codes = operator::invite_a_million(
        &old,
        |n| json!({ "id": people[n % PEOPLE].address, "serial": n }).to_string(),
        |seen| _ = load::run(&old.address, "/v1/keys", &[callers.next().unwrap()], seen),
    );
    operator::search_audit(&old, &people[17].address);

    let round = |site: &Site,
                 credentials: &mut dyn Iterator<Item = Value>,
                 seen: &mut Latencies| {
        let bodies: Vec<_> = people.iter().zip(credentials).map(|(it, by)| body(it, by)).collect();
        let (seconds, replies) = load::run(&site.address, "/v1/keys", &bodies, seen);
        people.iter().zip(&replies).step_by(100).for_each(|(person, reply)| check(person, reply));
        seconds
    };
    let tokens = || people.iter().map(|person| json!({ "token": person.token }));
    let mut invitations = codes.iter().map(|code| json!({ "invitation": code }));
    let [mut of_new, mut of_old, mut of_invited] = [(); 3].map(|()| Latencies::default());
    let [bare, with_new, with_old, invited] = side_by_side(
        ROUNDS,
        [
            &mut || bare_cryptography(&authority, &provider, &people),
            &mut || round(&new, &mut tokens(), &mut of_new),
            &mut || round(&old, &mut tokens(), &mut of_old),
            &mut || round(&old, &mut invitations, &mut of_invited),
        ],
    );
    assert_eq!(new.audit_rows(), (ROUNDS + 1) * PEOPLE);

    let rate = |seconds: f64| f64::from(u32::try_from(PEOPLE).unwrap()) / seconds;
    println!("\nThe key server, at {} connections", load::CONNECTIONS);
    show("bare cryptography of a login, on every core", rate(bare), "keys/s");
    show("appending 4 KiB durably to the store's disk", 1e6 * durable_write(&new), "µs");
    for (title, seconds, mut seen, site) in [
        ("Logins, from an empty store", with_new, of_new, &new),
        ("Logins, with a million audit rows", with_old, of_old, &old),
        ("Invitations for both uses, among a million", invited, of_invited, &old),
    ] {
        println!("{title}");
        judge("keys a second", rate(seconds), AtLeast(1000.0));
        judge("share of that bare rate, %", 100.0 * bare / seconds, AtLeast(45.0));
        judge("99th percentile, ms", seen.percentile_ms(99), AtMost(100.0));
        judge("peak MiB", site.peak_mib(), AtMost(100.0));
    }
}

fn stamps(authority: &Authority, site: &Site) {
    const COUNT: u32 = 20_000;
    let key = authority.extract(&"kim".parse().unwrap(), KeyUse::Sign).unwrap();
    let fingerprint = authority.public_params().fingerprint().to_string();
    let hashes = (0..COUNT).map(|n| Base64::encode_string(&n.to_be_bytes().repeat(8)));
    let bodies: Vec<_> = hashes
        .map(|hash| json!({ "fingerprint": fingerprint, "hash": hash }).to_string())
        .collect();
    let mut served = || {
        let before = site.cpu_seconds();
        load::run(&site.address, "/v1/stamps", &bodies, &mut Latencies::default());
        (site.cpu_seconds() - before) / f64::from(COUNT)
    };
    let mut bare = mean_of(COUNT, || byname::sign_compact(&key, &[0; 32], b"").unwrap());
    let [bare, served] = side_by_side(9, [&mut bare, &mut served]);
    println!("\nA stamp, at {} connections", load::CONNECTIONS);
    show("a bare signature", 1e6 * bare, "µs");
    show("the server's processor time, with HTTP and its log", 1e6 * served, "µs");
    judge("times a bare signature", served / bare, AtMost(3.0));
}

/// For each person: verifying the token, extracting the key, and wrapping it.
fn bare_cryptography(authority: &Authority, provider: &Provider, people: &[Person]) -> f64 {
    let serve = |Person { address, token, transport }: &Person| {
        provider.verify(token);
        let key = authority.extract(&address.parse().unwrap(), KeyUse::Decrypt).unwrap();
        TransportPublicKey::from_bytes(transport.public_key())
            .unwrap()
            .wrap_key(&key.to_bytes())
            .unwrap();
    };
    let (cores, start) = (thread::available_parallelism().unwrap().get(), Instant::now());
    thread::scope(|scope| {
        for share in people.chunks(people.len().div_ceil(cores)) {
            scope.spawn(|| share.iter().for_each(serve));
        }
    });
    start.elapsed().as_secs_f64()
}

fn check(person: &Person, reply: &[u8]) {
    let reply: Value = serde_json::from_slice(reply).unwrap();
    let wrapped = Base64::decode_vec(reply["wrapped_key"].as_str().unwrap()).unwrap();
    let key = person.transport.unwrap_key(&wrapped).unwrap();
    assert_eq!(IdentityKey::from_bytes(&key).unwrap().identity().id(), person.address);
}

fn durable_write(site: &Site) -> f64 {
    let mut file = File::create(site.folder.path().join("probe")).unwrap();
    mean_of(200, || file.write_all(&[1; 4096]).and_then(|()| file.sync_all()).unwrap())()
}
