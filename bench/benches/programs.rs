//! The command line beside age, on memory-backed storage. `BYNAME` names the program.

use std::{env, fs, process::Command, time::Instant};

use byname_bench::{
    Target::{AtLeast, AtMost},
    judge, show, side_by_side,
};
use tempfile::TempDir;

/// Runs a program under GNU time, which writes to the file named next.
const METER: &str = "command time -f '%M %U %S' -o";
const ENCRYPT: &str = "$BYNAME encrypt -a authority.pub --to kim";
const DECRYPT: &str = "$BYNAME decrypt -k kim.key";
const AGE_ENCRYPT: &str = "age -R age.txt";
const AGE_DECRYPT: &str = "age -d -i age.key";

struct Scratch(TempDir);

impl Scratch {
    /// The seconds that a command line takes.
    fn run(&self, line: &str) -> f64 {
        let start = Instant::now();
        let mut bash = Command::new("bash");
        let output =
            bash.args(["-eo", "pipefail", "-c", line]).current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        start.elapsed().as_secs_f64()
    }

    /// The peak MiB and the seconds of CPU that the meter recorded.
    fn usage(&self, meter: &str) -> (f64, f64) {
        let text = fs::read_to_string(self.0.path().join(meter)).unwrap();
        let figures: Vec<f64> = text.split_whitespace().map(|word| word.parse().unwrap()).collect();
        (figures[0] / 1024.0, figures[1] + figures[2])
    }
}

fn main() {
    env::var("BYNAME").expect("run this with `make bench`");
    let scratch = Scratch(tempfile::tempdir_in("/dev/shm").unwrap());
    scratch.run("$BYNAME setup . && $BYNAME extract -m authority.key kim -o kim.key");
    scratch.run("age-keygen -o age.key && age-keygen -y age.key > age.txt");
    files(&scratch);
    pipes(&scratch);
    batches(&scratch);
}

fn files(scratch: &Scratch) {
    // One file that both can open, each with its own kind of key.
    scratch.run(&format!(
        "head -c 1G /dev/urandom > plain && {ENCRYPT} --to-file age.txt -o sealed plain"
    ));
    println!("\n1 GiB, from file to file");
    for (work, ours, theirs, input) in
        [("encrypt", ENCRYPT, AGE_ENCRYPT, "plain"), ("decrypt", DECRYPT, AGE_DECRYPT, "sealed")]
    {
        let time = |line: String| {
            scratch.run("rm -f out");
            scratch.run(&line)
        };
        let [copy, age, byname] = side_by_side(
            9,
            [
                &mut || time(format!("dd if={input} of=out bs=256K")),
                &mut || time(format!("{METER} theirs {theirs} -o out {input}")),
                &mut || time(format!("{METER} ours {ours} -o out {input}")),
            ],
        );
        show(&format!("{work}: byname"), 1024.0 / byname, "MiB/s");
        show(&format!("{work}: age"), 1024.0 / age, "MiB/s");
        show("only copying, with dd", 1024.0 / copy, "MiB/s");
        judge(&format!("{work}, times age's throughput"), age / byname, AtLeast(1.3));
        judge(&format!("{work}, peak MiB"), scratch.usage("ours").0, AtMost(32.0));
    }
    scratch.run("cmp plain out && rm plain sealed out");
}

fn pipes(scratch: &Scratch) {
    let through = |encrypt: &str, decrypt: &str| {
        let (source, sink) = ("dd if=/dev/zero bs=1M count=10240", "dd of=/dev/null bs=1M");
        scratch
            .run(&format!("{source} | {METER} first {encrypt} | {METER} second {decrypt} | {sink}"))
    };
    let [age, byname] = side_by_side(
        3,
        [&mut || through(AGE_ENCRYPT, AGE_DECRYPT), &mut || through(ENCRYPT, DECRYPT)],
    );
    println!("\n10 GiB, through pipes, encrypting and decrypting at once");
    show("byname", 10_240.0 / byname, "MiB/s");
    show("age", 10_240.0 / age, "MiB/s");
    judge("times age's throughput", age / byname, AtLeast(1.3));
    judge("encrypt, peak MiB", scratch.usage("first").0, AtMost(32.0));
    judge("decrypt, peak MiB", scratch.usage("second").0, AtMost(32.0));
}

fn batches(scratch: &Scratch) {
    println!("\nextract --batch");
    for count in [10_000, 30_000, 100_000] {
        scratch.run(&format!("rm -rf keys && seq -f 'user%g@example.org' {count} > list"));
        let seconds = scratch.run(&format!(
            "{METER} ours $BYNAME extract -m authority.key --batch list -o keys > issued"
        ));
        let (peak, cpu) = scratch.usage("ours");
        show(&format!("{count} identities, each"), seconds * 1e6 / f64::from(count), "µs");
        show("  cores busy", cpu / seconds, "");
        show("  peak", peak, "MiB");
    }
}
