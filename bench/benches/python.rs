//! The Python package, beside the Rust library and pyrage. `python/bench.py` is the other side.

use std::time::SystemTime;

use byname::{
    Authority, Identity, KeyUse, Recipient, SealOptions, SetupOptions, SignOptions, Signature,
    Timestamp, VerifyOptions,
};
use byname_bench::{
    Script,
    Target::{AtLeast, AtMost},
    judge, mean_of, show, show_each, side_by_side,
};

const MESSAGE: &[u8] = &[0; 16];
const CALLS: u32 = 5;

fn main() {
    let python = Script::start("python", "python/bench.py", &[]);
    let time = |work: &str, calls: u32| python.ask(&format!("{work} {calls}"))[0];

    let authority = Authority::generate(SetupOptions::new()).unwrap();
    let (params, kim) = (authority.public_params(), "kim@example.org".parse().unwrap());
    let key = authority.extract(&kim, KeyUse::Both).unwrap();
    let now = || Timestamp::try_from(SystemTime::now()).unwrap();
    let mut names = (0..).map(|n| format!("user{n}@example.org"));
    let mut new_name = || names.next().unwrap().parse::<Identity>().unwrap();
    let encrypt = |to: &Identity| byname::encrypt(&[Recipient::new(params, to)?], MESSAGE);
    let seal = |to: &Identity| byname::seal(params, to, MESSAGE, SealOptions::new());
    let sign = || byname::sign(&key, MESSAGE, SignOptions::at(now())).unwrap().serialize();
    let (file, sealed, signature) = (encrypt(&kim).unwrap(), seal(&kim).unwrap(), sign());

    println!("One call, on 16 bytes");
    let compare = |work: &str, call: &mut dyn FnMut()| {
        let [ours, rust] =
            side_by_side(401, [&mut || time(work, CALLS), &mut mean_of(CALLS, call)]);
        show_each([work, "  in Rust"], [ours, rust]);
        judge("  less 5 µs, divided by Rust's time", (ours - 5e-6) / rust, AtMost(1.1));
    };
    compare("encrypt", &mut || drop(encrypt(&new_name()).unwrap()));
    compare("decrypt", &mut || drop(byname::decrypt(&key, &file).unwrap()));
    compare("seal", &mut || drop(seal(&new_name()).unwrap()));
    compare("open", &mut || drop(byname::open(&key, &sealed, b"").unwrap()));
    compare("sign", &mut || drop(sign()));
    compare("verify", &mut || {
        let (from, signature) =
            ("kim@example.org".parse().unwrap(), Signature::parse(&signature).unwrap());
        byname::verify(params, Some(&from), MESSAGE, &signature, VerifyOptions::at(now())).unwrap();
    });

    println!("\n256 MiB, beside pyrage with an X25519 key");
    for work in ["encrypt_bytes", "decrypt_bytes", "encrypt_file", "decrypt_file"] {
        let [ours, theirs] =
            side_by_side(7, [&mut || time(work, 1), &mut || time(&format!("pyrage_{work}"), 1)]);
        show(work, 256.0 / ours, "MiB/s");
        show("  pyrage", 256.0 / theirs, "MiB/s");
        judge("  times as fast", theirs / ours, AtLeast(1.3));
    }

    println!("\n100,000 rows, each to a new name");
    // Half of the loop runs before and half after, in case the machine's speed drifts.
    let (first, many, second) = (time("seal", 50_000), time("seal_many", 1), time("seal", 50_000));
    show("seal_many", many, "s");
    judge("  times as fast as a loop", 50_000.0 * (first + second) / many, AtLeast(1.8));
    // Two virtual cores may share one real core.
    let run = || mean_of(100, || seal(&kim).unwrap())();
    let mut both = || std::thread::scope(|scope| (scope.spawn(run), run()).1);
    let [alone, together] = side_by_side(21, [&mut { run }, &mut both]);
    show("  the gain of two independent threads, in Rust", 2.0 * alone / together, "");
}
