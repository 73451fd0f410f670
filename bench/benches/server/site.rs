//! A running server, with its store and its log on a real disk.

use std::{
    env,
    fs::{self, File},
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use byname::Authority;
use tempfile::TempDir;

pub struct Site {
    pub address: String,
    pub folder: TempDir,
    server: Child,
}

fn byname(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env::var("BYNAME").expect("run this with `make bench`"));
    command.args(arguments.split(' ')).current_dir(folder).env_clear();
    command
}

impl Site {
    pub fn start(authority: &Authority, issuer: &str) -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let config = format!(
            r#"listen = "127.0.0.1:0"
            limits.client_per_minute = 100_000_000
            provider = [{{ name = "staff", issuer = "{issuer}", audience = "keys" }}]
            allow = [{{ provider = "staff", claim = "email", ids.domain = "example.org", use = "both" }}]"#
        );
        fs::write(folder.path().join("server.toml"), config).unwrap();
        fs::write(folder.path().join("authority.key"), authority.serialize()).unwrap();
        fs::write(folder.path().join("authority.pub"), authority.public_params().serialize())
            .unwrap();

        let mut server = byname(&folder, "serve -m authority.key --config server.toml --init")
            .stdout(Stdio::piped())
            .stderr(File::create(folder.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { address: url.replace("http://", ""), folder, server }
    }

    pub fn output_of(&self, arguments: &str) -> String {
        let output = byname(&self.folder, arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn invite(&self, identities: impl Iterator<Item = String>) -> Vec<String> {
        let list: Vec<_> = identities.collect();
        fs::write(self.folder.path().join("list"), list.join("\n")).unwrap();
        let lines = self.output_of("invite -a authority.pub --batch list");
        lines.lines().map(|line| line.split_once('\t').unwrap().0.into()).collect()
    }

    pub fn audit_rows(&self) -> usize {
        self.output_of("audit -a authority.pub").lines().count()
    }

    /// What the `sqlite3` program prints for a query of the store.
    pub fn sql(&self, query: &str) -> String {
        let mut command = Command::new("sqlite3");
        let output = command.args(["byname.db", query]).current_dir(&self.folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The processor time of all the server's threads so far, in the kernel too.
    pub fn cpu_seconds(&self) -> f64 {
        let threads = fs::read_dir(format!("/proc/{}/task", self.server.id())).unwrap();
        let stats =
            threads.filter_map(|it| fs::read_to_string(it.unwrap().path().join("schedstat")).ok());
        stats.map(|it| it.split(' ').next().unwrap().parse::<f64>().unwrap()).sum::<f64>() / 1e9
    }

    pub fn peak_mib(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.server.id())).unwrap();
        let kib = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
        kib.unwrap().parse::<f64>().unwrap() / 1024.0
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
