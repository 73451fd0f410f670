//! What the instances of one deployment share: a folder with authorities, a clock and a log.

use std::{fs, path::PathBuf, sync::Arc, thread};

use byname::{Authority, Identity, IdentityKey, KeyUse, Period, SetupOptions};
use byname_server::{
    Config, Master, Result, ServeOptions, Server, json_log,
    store::{Location, Store},
};
use serde_json::Value;
use sqlx::{AnyConnection, Connection};
use tempfile::TempDir;
use tracing::subscriber::DefaultGuard;

use super::{Instance, call::identity_text, clock::ManualClock};

pub struct Site {
    pub clock: Arc<ManualClock>,
    /// The store of every instance whose flags name no other. `None` is `acme/byname.db`.
    pub database: Option<Location>,
    folder: TempDir,
    _logging: DefaultGuard,
}

/// The flags of `byname serve`.
#[derive(Default)]
pub struct Flags<'a> {
    /// The authorities' folders. The default is `acme`.
    pub masters: &'a [&'a str],
    pub config: &'a str,
    pub database: Option<Location>,
    pub init: bool,
    pub restored: bool,
}

impl Site {
    /// Its authority, `acme`, has no period.
    pub fn new() -> Self {
        Self::with(SetupOptions::new())
    }

    pub fn monthly() -> Self {
        Self::with(SetupOptions::new().period(Period::Month))
    }

    pub fn with(options: SetupOptions<'_>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = Arc::new(fs::File::create(folder.path().join("log")).unwrap());
        // A `#[tokio::test]` runs all its tasks on one thread, so this gets the events of one test.
        let logging = tracing::subscriber::set_default(json_log(log));
        let site =
            Self { clock: ManualClock::new().into(), database: None, folder, _logging: logging };
        site.setup("acme", options);
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn file(&self, name: &str) -> Location {
        Location::File(self.path(name))
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap()
    }

    pub fn setup(&self, name: &str, options: SetupOptions<'_>) {
        fs::create_dir(self.path(name)).unwrap();
        let secret = Authority::generate(options).unwrap().serialize();
        fs::write(self.path(name).join("authority.key"), secret).unwrap();
    }

    pub fn authority(&self, name: &str) -> Authority {
        Authority::parse(fs::read(self.path(name).join("authority.key")).unwrap()).unwrap()
    }

    /// A key of `acme` that no server issued.
    pub fn extract(&self, identity: impl Into<Value>) -> IdentityKey {
        self.extract_for(identity, KeyUse::Both)
    }

    pub fn extract_for(&self, identity: impl Into<Value>, key_use: KeyUse) -> IdentityKey {
        let identity = Identity::parse(&identity_text(identity).unwrap()).unwrap();
        self.authority("acme").extract_ignoring_time_lock(&identity, key_use).unwrap()
    }

    /// Serves `acme`, and creates the store if there is none.
    pub async fn start(&self, config: &str) -> Instance {
        self.try_start(Flags { config, init: true, ..Flags::default() }).await.unwrap()
    }

    pub async fn try_start(&self, flags: Flags<'_>) -> Result<Instance> {
        let names = if flags.masters.is_empty() { &["acme"] } else { flags.masters };
        let master = |name: &&str| {
            (Master::Whole(self.authority(name)), self.path(name).join("authority.key"))
        };
        let config = Config::parse(flags.config.as_bytes(), self.folder.path())?;
        let options = ServeOptions {
            masters: names.iter().map(master).collect(),
            database: flags.database.or(config.database.clone()).or(self.database.clone()),
            config,
            listen: None,
            init: flags.init,
            restored: flags.restored,
            state_folder: Some(self.path("state")),
        };
        let server = Server::start(options, self.clock.clone()).await?;
        Ok(Instance::new(server, self.authority(names[0]), Arc::clone(&self.clock)))
    }

    /// Opens a store as `byname invite`, `revoke` and `audit` do.
    pub async fn operator(&self, name: &str, database: Option<Location>) -> Result<Store> {
        let (public_file, authority) =
            (self.path(name).join("authority.pub"), self.authority(name));
        let database = database.or(self.database.clone());
        Store::for_operator(
            database,
            &public_file,
            authority.public_params(),
            Some(&self.path("state")),
        )
        .await
    }

    /// A connection to the store that bypasses the server.
    pub async fn connect(&self) -> AnyConnection {
        sqlx::any::install_default_drivers();
        let url = match &self.database {
            Some(Location::Postgres(url)) => url.to_string(),
            _ => format!("sqlite://{}", self.path("acme/byname.db").display()),
        };
        AnyConnection::connect(&url).await.unwrap()
    }

    pub async fn sql(&self, statement: &str) {
        sqlx::raw_sql(statement).execute(&mut self.connect().await).await.unwrap();
    }
}

/// Every test also checks that the log is JSON without a name, a code or a password.
impl Drop for Site {
    fn drop(&mut self) {
        if thread::panicking() {
            return eprint!("{}", self.log());
        }
        for line in self.log().lines() {
            serde_json::from_str::<Value>(line).unwrap();
            // The last is how every token starts.
            for secret in ["example.org", "sensor-", "byn-", "password-of-the-test", "eyJ"] {
                assert!(!line.contains(secret), "the log has {secret}: {line}");
            }
        }
    }
}
