//! Runs the files in `scripts/`, which read like a terminal:
//!
//! | Line | Meaning |
//! | --- | --- |
//! | `$ COMMAND` | bash runs it in the script's own folder, and it succeeds |
//! | `!N COMMAND` | it exits with status N |
//! | `= TEXT` | that was its whole standard output |
//! | `> TEXT` | its standard output has this |
//! | `2> TEXT` | its standard error has this |
//!
//! No command may panic, put an escape character on standard error, or leave a temporary file.

use std::{
    env, fs,
    path::Path,
    process::{Command, Output, Stdio},
};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

macro_rules! scripts {
    ($($name:ident),+ $(,)?) => {
        const NAMES: &[&str] = &[$(stringify!($name)),+];
        $(#[test] fn $name() { run_script(stringify!($name)); })+
    };
}

scripts![
    age,
    batch,
    ceremony,
    channel,
    compat,
    damage,
    encrypt_batch,
    epochs,
    everyday,
    export,
    folders,
    gateway,
    git,
    identities,
    inspect,
    keys,
    large,
    lists,
    output,
    packets,
    passphrases,
    post_quantum,
    recovery,
    rekey,
    saved_files,
    schemes,
    sealed,
    server,
    setup,
    shares,
    signatures,
    signed,
    slow_compat,
    slow_five_gib,
    status,
    terminal,
    times,
    trust,
    usage,
];

#[test]
fn every_script_is_listed() {
    for entry in fs::read_dir(Path::new(CRATE).join("tests/scripts")).unwrap() {
        let path = entry.unwrap().path();
        assert!(
            NAMES.iter().any(|name| path.ends_with(format!("{name}.txt"))),
            "{}",
            path.display()
        );
    }
}

fn run_script(name: &str) {
    let script = fs::read_to_string(format!("{CRATE}/tests/scripts/{name}.txt")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let mut last = bash(folder.path(), "first_steps");
    assert!(last.status.success(), "{last:?}");

    for (number, line) in (1..).zip(script.lines()) {
        let (mark, text) = line.split_once(' ').unwrap_or((line, ""));
        let status =
            if mark == "$" { Some(0) } else { mark.strip_prefix('!').map(|n| n.parse().unwrap()) };
        if status.is_some() {
            last = bash(folder.path(), text);
        }
        let (stdout, stderr) =
            (String::from_utf8_lossy(&last.stdout), String::from_utf8_lossy(&last.stderr));
        let holds = match mark {
            "" | "#" => true,
            "=" => stdout.trim_end_matches('\n') == text,
            ">" => stdout.contains(text),
            "2>" => stderr.contains(text),
            _ => {
                let is_clean = !stderr.contains("panicked") && !stderr.contains('\x1b');
                status.is_some()
                    && last.status.code() == status
                    && is_clean
                    && !has_temporary_file(folder.path())
            }
        };
        assert!(
            holds,
            "{name}.txt:{number}: {line}\n{}\nstdout: {stdout}\nstderr: {stderr}",
            last.status
        );
    }
}

fn bash(folder: &Path, command: &str) -> Output {
    let programs = Path::new(env!("CARGO_BIN_EXE_byname")).parent().unwrap();
    // In a session of its own, nothing can ask for a passphrase on the developer's terminal.
    // Signals that this process ignores, as under nohup, must work there.
    Command::new("setsid")
        .args([
            "--wait",
            "timeout",
            "600",
            "env",
            "--default-signal",
            "bash",
            "-c",
            &format!("source \"$PRELUDE\"; {command}"),
        ])
        .current_dir(folder)
        .env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()))
        .env("PRELUDE", format!("{CRATE}/tests/prelude.sh"))
        .env("PROJECT", format!("{CRATE}/../.."))
        .stdin(Stdio::null())
        .output()
        .expect("setsid is missing; `make test` installs it")
}

fn has_temporary_file(folder: &Path) -> bool {
    fs::read_dir(folder).unwrap().map(Result::unwrap).any(|entry| {
        entry.file_name().to_string_lossy().starts_with(".byname-")
            || (entry.file_type().unwrap().is_dir() && has_temporary_file(&entry.path()))
    })
}
