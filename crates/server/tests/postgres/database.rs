//! A `PostgreSQL` of the test's own, on a socket in a temporary folder.

use std::{
    env, fs,
    os::unix::{fs::chown, process::CommandExt},
    path::PathBuf,
    process::Command,
};

use tempfile::TempDir;

use crate::support::{RELEASE_1, Site};

pub struct Database {
    folder: TempDir,
    /// The user and group to run as, since `PostgreSQL` refuses to run as root.
    account: Option<[u32; 2]>,
}

impl Database {
    /// Starts an empty database, and makes it the site's store.
    pub fn attach(site: &mut Site) -> Self {
        let account = (id(&["-u"]) == 0).then(|| ["-u", "-g"].map(|flag| id(&[flag, "postgres"])));
        let database = Self { folder: tempfile::tempdir().unwrap(), account };
        if let Some([user, group]) = account {
            chown(&database.folder, Some(user), Some(group)).unwrap();
        }
        let flags = ["--username=byname", "--auth=trust", "--encoding=UTF8", "--no-sync"];
        run(database.command("initdb").args(flags));
        database.start();

        let socket = database.folder.path().display();
        let url =
            format!("postgres://byname:password-of-the-test@localhost/postgres?host={socket}");
        site.database = Some(url.parse().unwrap());
        database
    }

    pub fn with_release_1(site: &mut Site) -> Self {
        let database = Self::attach(site);
        database.sql(&fs::read_to_string(format!("{RELEASE_1}/postgres.sql")).unwrap());
        database
    }

    pub fn start(&self) {
        let options = format!("-k {} -h ''", self.folder.path().display());
        run(self.command("pg_ctl").args(["start", "-l", "log", "-o", &options]));
    }

    pub fn crash(&self) {
        run(self.command("pg_ctl").args(STOP));
    }

    pub fn sql(&self, statement: &str) {
        run(self.command("psql").args(["postgres", "-c", statement]));
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(programs().join(program));
        command.current_dir(&self.folder).env_clear().env("PGHOST", self.folder.path());
        command.env("PGDATA", "data").env("PGUSER", "byname");
        if let Some([user, group]) = self.account {
            command.uid(user).gid(group);
        }
        command
    }
}

const STOP: [&str; 3] = ["stop", "-m", "immediate"];

impl Drop for Database {
    fn drop(&mut self) {
        // A test that failed may have left it stopped.
        _ = self.command("pg_ctl").args(STOP).output();
    }
}

/// Debian keeps the server's programs off the `PATH`, in a folder for each version.
fn programs() -> PathBuf {
    let newest = || {
        let folders = fs::read_dir("/usr/lib/postgresql").ok()?.flatten();
        let versions = folders.filter_map(|it| it.file_name().to_str()?.parse::<u32>().ok());
        Some(format!("/usr/lib/postgresql/{}/bin", versions.max()?).into())
    };
    let found = env::var_os("POSTGRES_BIN").map(PathBuf::from).or_else(newest);
    found.expect("install PostgreSQL, or set POSTGRES_BIN to the folder of its programs")
}

fn id(arguments: &[&str]) -> u32 {
    run(Command::new("id").args(arguments)).trim().parse().unwrap()
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
