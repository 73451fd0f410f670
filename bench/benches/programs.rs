//! The command line beside age, on memory-backed storage. `BYNAME` names the program.

use std::{
    env, fs,
    process::{Command, Stdio},
    time::{Instant, SystemTime},
};

use byname::{
    Authority, OsRandom, Timestamp,
    status::{Change, Head},
};
use byname_bench::{
    Target::{AtLeast, AtMost},
    judge, mean_of, show, side_by_side,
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
    fn at_home<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let folder = self.0.path();
        command.current_dir(folder).env("XDG_STATE_HOME", folder).env("XDG_CONFIG_HOME", folder)
    }

    /// The seconds that a command line takes.
    fn run(&self, line: &str) -> f64 {
        let start = Instant::now();
        let mut bash = Command::new("bash");
        let output = self.at_home(bash.args(["-eo", "pipefail", "-c", line])).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        start.elapsed().as_secs_f64()
    }

    /// Shows the last metered run of ours, which did `count` things in `seconds`. Gives its peak MiB.
    fn show_each(&self, count: u32, things: &str, seconds: f64) -> f64 {
        let (peak, cpu) = self.usage("ours");
        show(&format!("{count} {things}, each"), seconds * 1e6 / f64::from(count), "µs");
        show("  cores busy", cpu / seconds, "");
        show("  peak", peak, "MiB");
        peak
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
    // An argument chooses one part.
    let chosen = env::args().skip(1).find(|word| !word.starts_with('-'));
    let parts = [
        ("files", files as fn(&Scratch)),
        ("signed", signed),
        ("pipes", pipes),
        ("recipients", recipients),
        ("payslips", payslips),
        ("batches", batches),
        ("statuses", statuses),
        ("rekey", rekey),
        ("keys", many_keys),
    ];
    for (name, part) in parts {
        if chosen.as_ref().is_none_or(|chosen| chosen == name) {
            part(&scratch);
        }
    }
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

fn signed(scratch: &Scratch) {
    let (encrypt, decrypt) = (format!("{ENCRYPT} --sign kim.key"), format!("{DECRYPT} --from kim"));
    scratch
        .run("minisign -G -W -p minisign.pub -s minisign.key && head -c 1G /dev/urandom > plain");
    println!("\n1 GiB, signed, from file to file");
    for (work, theirs, ours, outputs) in [
        (
            "sign and encrypt",
            format!(
                "{AGE_ENCRYPT} -o theirs.age plain && minisign -S -s minisign.key -m theirs.age"
            ),
            format!("{encrypt} -o ours.age plain"),
            ["theirs.age", "ours.age"],
        ),
        (
            "verify and decrypt",
            format!("minisign -V -p minisign.pub -m theirs.age && {AGE_DECRYPT} -o out theirs.age"),
            format!("{decrypt} -o out ours.age"),
            ["out"; 2],
        ),
    ] {
        let time = |line: &str, output: &str| {
            scratch.run(&format!("rm -f {output}"));
            scratch.run(line)
        };
        let ours = format!("{METER} ours {ours}");
        let [theirs, ours] =
            side_by_side(7, [&mut || time(&theirs, outputs[0]), &mut || time(&ours, outputs[1])]);
        show(&format!("{work}: byname"), 1024.0 / ours, "MiB/s");
        show(&format!("{work}: age and minisign"), 1024.0 / theirs, "MiB/s");
        judge(&format!("{work}, times their throughput"), theirs / ours, AtLeast(1.5));
        judge(&format!("{work}, peak MiB"), scratch.usage("ours").0, AtMost(32.0));
    }
    scratch.run("cmp plain out && rm plain theirs.age ours.age out");
}

/// Runs `line` after `prepare`, for each count of things. The time for each should not grow.
fn scaling(scratch: &Scratch, counts: [u32; 3], things: &str, prepare: &str, line: &str) {
    let times = counts.map(|count| {
        scratch.run(&format!("count={count} && {prepare}"));
        let mut cores = 0.0;
        let mut run = || {
            scratch.run("rm -rf out");
            let seconds = scratch.run(&format!("{METER} ours $BYNAME {line} -o out > /dev/null"));
            cores = scratch.usage("ours").1 / seconds;
            seconds
        };
        let [seconds] = side_by_side(3, [&mut run]);
        show(&format!("{count} {things}, each"), seconds * 1e6 / f64::from(count), "µs");
        show("  cores busy", cores, "");
        show("  peak", scratch.usage("ours").0, "MiB");
        seconds / f64::from(count)
    });
    scratch.run("rm -rf out");
    judge("time for each of the most, times that of the fewest", times[2] / times[0], AtMost(1.2));
}

fn recipients(scratch: &Scratch) {
    println!("\nencrypt, one small file");
    let prepare = "seq -f 'user%g@example.org' $count > list";
    scaling(
        scratch,
        [256, 512, 1024],
        "recipients",
        prepare,
        "encrypt -a authority.pub --to-file list age.txt",
    );
}

fn payslips(scratch: &Scratch) {
    let prepare = "rm -rf slips && mkdir slips && head -c $((count * 4096)) /dev/urandom | split -b 4096 -a 5 - slips/ \
                   && { echo id,file && ls slips | sed 's|.*|&@example.org,slips/&|'; } > list";
    for flags in ["", " --sign kim.key"] {
        println!("\nencrypt --batch{flags}, files of 4 KiB");
        let line = format!("encrypt -a authority.pub --batch list --file-column file{flags}");
        scaling(scratch, [1000, 3000, 10_000], "files", prepare, &line);
    }
    scratch.run("rm -r slips");
}

fn pipes(scratch: &Scratch) {
    let through = |encrypt: &str, decrypt: &str| {
        let (source, sink) = ("dd if=/dev/zero bs=1M count=10240", "dd of=/dev/null bs=1M");
        scratch.run(&format!(
            "{source} | {METER} encrypting {encrypt} | {METER} decrypting {decrypt} | {sink}"
        ))
    };
    let [age, byname] = side_by_side(
        3,
        [&mut || through(AGE_ENCRYPT, AGE_DECRYPT), &mut || through(ENCRYPT, DECRYPT)],
    );
    println!("\n10 GiB, through pipes, encrypting and decrypting at once");
    show("byname", 10_240.0 / byname, "MiB/s");
    show("age", 10_240.0 / age, "MiB/s");
    judge("times age's throughput", age / byname, AtLeast(1.3));
    judge("encrypt, peak MiB", scratch.usage("encrypting").0, AtMost(32.0));
    judge("decrypt, peak MiB", scratch.usage("decrypting").0, AtMost(32.0));
}

fn batches(scratch: &Scratch) {
    println!("\nextract --batch");
    for count in [10_000, 30_000, 100_000] {
        scratch.run(&format!("rm -rf keys && seq -f 'user%g@example.org' {count} > list"));
        let seconds = scratch.run(&format!(
            "{METER} ours $BYNAME extract -m authority.key --batch list -o keys > issued"
        ));
        scratch.show_each(count, "identities", seconds);
    }
}

fn many_keys(scratch: &Scratch) {
    println!("\nA key file of 3,650 daily keys");
    scratch.run(r#"$BYNAME setup daily --period day && echo hello > note && seq -f '-%g days' 0 3649 | date -uf - '+{"id":"kim","epoch":"%F"}' > days"#);
    let issuing =
        scratch.run("$BYNAME extract -m daily/authority.key --batch days -o daily/keys > issued");
    scratch.run("cat daily/keys/*.key > daily.key && $BYNAME encrypt -a daily/authority.pub --to kim -o note.age note");
    show("issuing them", 1e3 * issuing, "ms");
    for line in ["sign --offline -k daily.key -o - note", "decrypt -k daily.key note.age"] {
        let [seconds] = side_by_side(5, [&mut || scratch.run(&format!("$BYNAME {line}"))]);
        show(line, 1e3 * seconds, "ms");
        judge("  of the time to issue them", seconds / issuing, AtMost(1.0 / 3.0));
    }

    println!("\nopen, with a folder of 10,000 keys");
    scratch.run("seq -f 'user%05g' 10000 > list && $BYNAME extract -m authority.key --batch list -o fleet > issued");
    for (place, name) in [("first", "user00001"), ("last", "user10000")] {
        scratch.run(&format!("$BYNAME seal -a authority.pub --to {name} --force -o sealed note"));
        let seconds = scratch.run(&format!("{METER} ours $BYNAME open -k fleet sealed"));
        show(&format!("to the {place} key"), 1e3 * seconds, "ms");
        show("  cores busy", scratch.usage("ours").1 / seconds, "");
        show("  peak", scratch.usage("ours").0, "MiB");
    }
    scratch.run("rm -r daily fleet sealed");
}

fn statuses(scratch: &Scratch) {
    // The saved status is fresh, so this server is never asked.
    scratch.run("$BYNAME setup listed --server http://127.0.0.1:1 && $BYNAME setup plain && echo hello > note");
    let authority =
        Authority::parse(fs::read(scratch.0.path().join("listed/authority.key")).unwrap()).unwrap();
    let now = Timestamp::try_from(SystemTime::now()).unwrap();
    let changes: Vec<_> =
        (0..100_000).map(|n| Change::revocation(format!("user{n}@example.org"), now)).collect();
    let head = Head::new(now, Timestamp::from_unix(now.to_unix() + 3600).unwrap());
    let status = authority.sign_status(head, &changes, &mut OsRandom).unwrap();
    fs::write(scratch.0.path().join("status"), status.as_bytes()).unwrap();
    scratch.run("for it in listed plain; do $BYNAME extract -m $it/authority.key kim | $BYNAME sign -k - --offline -o $it/sig note; done");
    scratch.run("$BYNAME status -a listed/authority.pub --status status");
    scratch.run("! $BYNAME encrypt -a listed/authority.pub --to user7@example.org -o out note");

    println!("\nA small file, with a saved status of 100,000 entries");
    for line in [
        "encrypt -a @/authority.pub --to kim note",
        "verify -a @/authority.pub --from kim -s @/sig note",
    ] {
        let [mut none, mut saved] = ["plain", "listed"].map(|folder| {
            let mut command = Command::new(env::var("BYNAME").unwrap());
            scratch
                .at_home(command.args(line.replace('@', folder).split(' ')))
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            mean_of(20, move || assert!(command.status().unwrap().success()))
        });
        let ([none, saved], work) =
            (side_by_side(25, [&mut none, &mut saved]), line.split(' ').next().unwrap());
        show(&format!("{work}: with no status"), 1e3 * none, "ms");
        show(&format!("{work}: with the status"), 1e3 * saved, "ms");
        judge(&format!("{work}, times as long"), saved / none, AtMost(2.0));
    }
}

fn rekey(scratch: &Scratch) {
    scratch.run("$BYNAME setup second");
    scratch.run(&format!("head -c 1G /dev/urandom | {ENCRYPT} -o large.age && head -c 1G /dev/urandom | {AGE_ENCRYPT} -o theirs.age"));
    // Each round moves the file to the other authority.
    let mut authorities = [".", "second"];
    let mut rekey = |path: &str| {
        let [from, to] = authorities;
        authorities.reverse();
        scratch.run(&format!(
            "{METER} ours $BYNAME rekey -m {from}/authority.key -a {to}/authority.pub {path}"
        ))
    };
    let mut piped = || {
        scratch
            .run(&format!("{AGE_DECRYPT} theirs.age | {AGE_ENCRYPT} -o out && mv out theirs.age"))
    };
    let [age, byname] = side_by_side(9, [&mut piped, &mut || rekey("large.age")]);
    println!("\nrekey, 1 GiB");
    show("byname", 1024.0 / byname, "MiB/s");
    show("age -d | age", 1024.0 / age, "MiB/s");
    judge("times age's throughput", age / byname, AtLeast(1.0));
    show("peak", scratch.usage("ours").0, "MiB");
    scratch.run("rm large.age theirs.age");

    println!("\nrekey, small files in one folder");
    let small = format!("echo hello | {ENCRYPT} --force -o small.age");
    let mut peaks = Vec::new();
    for count in [1000, 10_000, 100_000] {
        scratch.run(&format!("{small} && rm -rf many && mkdir many"));
        for number in 0..count {
            let folder = scratch.0.path();
            fs::copy(folder.join("small.age"), folder.join(format!("many/{number}.age"))).unwrap();
        }
        let seconds = scratch.run(&format!(
            "{METER} ours $BYNAME rekey -m authority.key -a second/authority.pub many"
        ));
        peaks.push(scratch.show_each(count, "files", seconds));
    }
    judge("peak for 100,000 files, times that for 1,000", peaks[2] / peaks[0], AtMost(1.2));
}
