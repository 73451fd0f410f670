//! A fleet's packets, connections and bundles, through the command line. `BYNAME` names the program. The files
//! are on the disk, so a saved state has waited for it.

use std::{
    env, fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Instant,
};

use base64ct::{Base64, Encoding};
use byname::{
    Authority, IdentityKey, KeyUse, Period, SetupOptions, Timestamp,
    channel::{self, ChannelOptions},
    packet,
};
use byname_bench::{
    Target::{AtLeast, AtMost},
    judge, mean_of, show, side_by_side,
};
use ed25519_dalek::{Signer, SigningKey, Verifier};

const PACKETS: u32 = 300_000;
const PAYLOAD: &[u8] = b"{\"t\":21.5,\"h\":40}";

fn now() -> Timestamp {
    std::time::SystemTime::now().try_into().unwrap()
}

fn key_of(authority: &Authority, id: &str, key_use: KeyUse) -> IdentityKey {
    authority
        .extract(&authority.public_params().resolve(&id.parse().unwrap(), now()).unwrap(), key_use)
        .unwrap()
}

fn bash(folder: &Path, line: &str) -> Command {
    let mut bash = Command::new("bash");
    bash.current_dir(folder).envs(["XDG_STATE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, folder)));
    bash.args(["-eo", "pipefail", "-c", line]);
    bash
}

/// The seconds that a command line takes.
fn run(folder: &Path, line: &str) -> f64 {
    let start = Instant::now();
    assert!(bash(folder, line).status().unwrap().success(), "{line}");
    start.elapsed().as_secs_f64()
}

fn overhead(authority: &Authority) {
    let longest = authority
        .public_params()
        .resolve(&r#"{"id":"s","$generation":9}"#.parse().unwrap(), now())
        .unwrap();
    let sent = packet::send(
        &authority.extract(&longest, KeyUse::Sign).unwrap(),
        u32::MAX.into(),
        b"",
        None,
    )
    .unwrap();
    let added = sent.len() - 1 - authority.public_params().signature_scheme().output_len;
    judge("bytes that a packet adds, at most", u32::try_from(added).unwrap().into(), AtMost(12.0));
}

fn packets(authority: &Authority, folder: &Path, devices: u32) {
    println!("\n{PACKETS} packets of {devices} listed devices");
    let ids: Vec<_> = (0..devices).map(|number| format!("sensor-{number:06}")).collect();
    let keys: Vec<_> = ids.iter().map(|id| key_of(authority, id, KeyUse::Sign)).collect();
    let line = |(counter, key)| {
        Base64::encode_string(&packet::send(key, counter, PAYLOAD, None).unwrap()) + "\n"
    };
    let rounds = (0..u64::from(PACKETS / devices))
        .flat_map(|counter| keys.iter().map(move |key| (counter, key)));
    fs::write(folder.join("packets"), rounds.map(line).collect::<String>()).unwrap();
    fs::write(folder.join("devices"), ids.join("\n")).unwrap();

    let signer = SigningKey::from_bytes(&[7; 32]);
    let (public, signature) = (signer.verifying_key(), signer.sign(PAYLOAD));
    let verify = || {
        mean_of(PACKETS / 2, || public.verify(std::hint::black_box(PAYLOAD), &signature).unwrap())()
    };
    let receive = format!(
        "rm -f state; cat packets | command time -f %M -o peak $BYNAME packet receive -q -a authority.pub \
         --from-file devices --state state | wc -l | grep -qx {PACKETS}"
    );
    let [ours, bare] = side_by_side(
        3,
        [
            &mut || run(folder, &receive),
            &mut mean_of(1, || thread::scope(|scope| (scope.spawn(verify), verify()).1)),
        ],
    );
    show("packets a second", f64::from(PACKETS) / ours, "");
    show("Ed25519 verifications a second, on two threads", f64::from(PACKETS) / bare, "");
    if devices == 10_000 {
        judge("of that rate", bare / ours, AtLeast(0.7));
    }
    let peak: f64 = fs::read_to_string(folder.join("peak")).unwrap().trim().parse().unwrap();
    judge("MiB at the peak", peak / 1024.0, AtMost(256.0));
}

fn connections(authority: &Authority, folder: &Path) {
    println!("\nlisten --keep --exec cat");
    let gateway = key_of(authority, "gateway", KeyUse::Decrypt);
    fs::write(folder.join("gateway.key"), &*gateway.serialize()).unwrap();
    let listen =
        "exec $BYNAME listen -k gateway.key --allow-prefix sensor- --keep --exec cat 127.0.0.1:0";
    let mut listener = bash(folder, listen).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(listener.stderr.take().unwrap()).lines();
    let address =
        log.find_map(|line| Some(line.ok()?.split_once("listening on ")?.1.to_owned())).unwrap();
    thread::spawn(|| log.count());

    let keys: Vec<_> =
        (0..1000).map(|it| key_of(authority, &format!("sensor-{it}"), KeyUse::Decrypt)).collect();
    // Both halves borrow one descriptor, so that the usual limit of 1,024 will do.
    let (start, mut streams) =
        (Instant::now(), keys.iter().map(|_| std::cell::OnceCell::new()).collect::<Vec<_>>());
    let mut callers = Vec::new();
    for (key, stream) in keys.iter().zip(&mut streams) {
        let stream: &TcpStream = stream.get_or_init(|| TcpStream::connect(&address).unwrap());
        callers.push(
            channel::connect(key, gateway.identity(), ChannelOptions::at(now()), stream, stream)
                .unwrap(),
        );
    }
    show("to connect 1,000, one after another", start.elapsed().as_secs_f64(), "s");
    for caller in &mut callers {
        caller.writer.write_all(b"ping").unwrap();
    }
    let answering =
        callers.iter_mut().filter_map(|it| it.reader.read_exact(&mut [0; 4]).ok()).count();
    judge(
        "connections that answer at once",
        u32::try_from(answering).unwrap().into(),
        AtLeast(1000.0),
    );
    let status = fs::read_to_string(format!("/proc/{}/status", listener.id())).unwrap();
    let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
    show("its own peak", peak.parse::<f64>().unwrap() / 1024.0, "MiB");
    run(folder, &format!("kill {}", listener.id()));
    listener.wait().unwrap();
}

fn bundles(folder: &Path) {
    println!("\nBundles for 1,000 devices");
    run(
        folder,
        "seq -f sensor-%g 1000 | $BYNAME extract -q -m authority.key --batch - -o keys > /dev/null",
    );
    let export = "$BYNAME export -q --format raw --to gateway --force";
    let [batch, each] = side_by_side(
        1,
        [
            &mut || run(folder, &format!("{export} --batch keys -o bundles > /dev/null")),
            &mut || run(folder, &format!("for key in keys/*; do {export} -k $key -o bundle; done")),
        ],
    );
    show("export --batch", batch, "s");
    show("a loop", each, "s");
}

fn main() {
    env::var("BYNAME").expect("run this with `make bench`");
    let authority = Authority::generate(SetupOptions::new().period(Period::Year)).unwrap();
    let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let folder = scratch.path();
    fs::write(folder.join("authority.key"), &*authority.serialize()).unwrap();
    fs::write(folder.join("authority.pub"), authority.public_params().serialize()).unwrap();
    overhead(&authority);
    packets(&authority, folder, 10_000);
    packets(&authority, folder, 100_000);
    connections(&authority, folder);
    bundles(folder);
}
