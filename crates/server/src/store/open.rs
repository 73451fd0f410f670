//! Finding and opening the store. An empty one is never used by accident, because it would lift every
//! revocation.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use byname::{PublicParams, Timestamp};
use sqlx::Executor;

use super::{
    Location, Lock, Store, set, setting,
    transfer::{FORGET_MOVE, both_in_use, check_not_moved},
};
use crate::{Error, Master, Result};

const DEFAULT_NAME: &str = "byname.db";
const NAME_THE_STORE: &str =
    "name the server's store with --config, --database or BYNAME_DATABASE_URL";

/// How a server was started.
pub struct Startup<'a> {
    /// The masters' files.
    pub files: &'a [PathBuf],
    pub state_folder: Option<&'a Path>,
    pub may_create: bool,
    pub is_restored: bool,
    pub now: Timestamp,
}

/// The store beside an authority's file.
pub fn beside(file: &Path) -> PathBuf {
    file.with_file_name(DEFAULT_NAME)
}

/// The default store of a server with this configuration `file`: the only one in its folder, or else in an
/// authority's folder right below.
pub fn near_config(file: &Path) -> Result<PathBuf> {
    let own = beside(file);
    if own.exists() {
        return Ok(own);
    }
    let folders = std::fs::read_dir(file.with_file_name(".")).into_iter().flatten().flatten();
    let found: BTreeSet<_> =
        folders.filter_map(|it| it.path().join(DEFAULT_NAME).canonicalize().ok()).collect();
    match <[_; 1]>::try_from(Vec::from_iter(found)) {
        Ok([only]) => Ok(only),
        Err(_) => {
            Err(Error::new("it names no database, and there is not exactly one store near it")
                .with_hint("set database in it, or give the authority.pub beside the store with -a")
                .about(file.display()))
        }
    }
}

impl Store {
    /// For `invite`, `revoke` and `audit`: the one that is named, or else that beside the authority's `file`.
    pub async fn for_operator(
        named: Option<Location>,
        file: &Path,
        params: &PublicParams,
        state_folder: Option<&Path>,
    ) -> Result<Self> {
        let location = named.unwrap_or_else(|| Location::File(beside(file)));
        let open =
            async { Self::join(Self::open(&location).await?, file, params, state_folder).await? };
        open.await.map_err(|error| error.about(&location))
    }

    /// The authority that the server of a store last had as its current one.
    pub async fn authority_at(location: &Location) -> Result<PublicParams> {
        let read = async {
            let store = Self::open_as_it_is(location).await?;
            let store = store
                .ok_or_else(|| Error::new("there is no store here").with_hint(NAME_THE_STORE))?;
            let file = setting(&mut *store.pool.acquire().await?, "public_file").await?;
            store.pool.close().await;
            let unknown = || {
                Error::new("the store does not have its authority yet")
                    .with_hint("give authority.pub with -a")
            };
            Ok(PublicParams::parse(file.ok_or_else(unknown)?)?)
        };
        read.await.map_err(|error: Error| error.about(location))
    }

    /// For the commands that only need its [`status`](Self::status), and so must not migrate it under a
    /// running server. An authority need not have a store beside its `file`.
    pub async fn for_status(
        named: Option<Location>,
        file: &Path,
        params: &PublicParams,
        state_folder: Option<&Path>,
    ) -> Result<Option<Self>> {
        let location = named.clone().unwrap_or_else(|| Location::File(beside(file)));
        let open = async {
            let joined =
                Self::join(Self::open_as_it_is(&location).await?, file, params, state_folder)
                    .await?;
            if named.is_some() { joined.map(Some) } else { Ok(joined.ok()) }
        };
        open.await.map_err(|error| error.about(&location))
    }

    /// The inner error says why there is no store of this authority.
    async fn join(
        store: Option<Self>,
        file: &Path,
        params: &PublicParams,
        state_folder: Option<&Path>,
    ) -> Result<Result<Self>> {
        let absent = |why| Ok(Err(Error::new(why).with_hint(NAME_THE_STORE)));
        let Some(store) = store else {
            return absent("there is no store here; `byname serve --init` creates one");
        };
        check_not_moved(&mut *store.pool.acquire().await?).await?;
        if store.share_of(&params.fingerprint().to_string()).await?.is_none() {
            return absent(
                "no server of this authority has used this store; check -a and BYNAME_AUTHORITY",
            );
        }
        store.join_checkpoints(file, state_folder).await.map(|()| Ok(store))
    }

    /// The one that is named, or else that beside any of the masters' files. `configured` is the
    /// configuration's, which a flag may have overridden.
    pub(crate) async fn for_server(
        named: Option<Location>,
        configured: Option<Location>,
        masters: &[Master],
        startup: &Startup<'_>,
    ) -> Result<Self> {
        let &Startup { files, may_create, is_restored, .. } = startup;
        let configured = configured.filter(|it| matches!(it, Location::File(_)));
        let usual = files.iter().map(|file| Location::File(beside(file)));
        let known = Self::find_used_by(masters, usual.chain(configured).collect()).await?;
        let is_named = named.is_some();
        let location = named
            .or_else(|| Some(known.first()?.location.clone()))
            .unwrap_or_else(|| Location::File(beside(&files[0])));

        let earlier: Vec<_> =
            known.iter().filter(|it| !it.location.is_same_file(&location)).collect();
        let open = async {
            let store = Self::open_or_create(&location, &earlier, may_create).await?;
            // A store that the server has left lacks all that happened since, as a backup does.
            let is_return = is_named && may_create && is_restored;
            if !is_return {
                check_not_moved(&mut *store.pool.acquire().await?).await?;
            }
            for other in &earlier {
                if other.moved_to().await?.is_none() {
                    return Err(both_in_use(&other.location, &location));
                }
            }
            store.check_serves(masters, may_create).await?;
            store.keep_checkpoints(masters, startup).await?;
            store.register(masters).await.map(|()| store)
        };
        let store = open.await.map_err(|error| error.about(&location))?;

        for other in earlier {
            set(&mut *other.pool.acquire().await?, "moved_to", &location.in_full()).await?;
        }
        for other in &known {
            other.close().await?;
        }
        if let (false, Location::File(path)) = (is_named, &location) {
            link(path, &beside(&files[0]));
        }
        Ok(store)
    }

    /// The stores at these places that have served one of the masters.
    async fn find_used_by(masters: &[Master], places: Vec<Location>) -> Result<Vec<Self>> {
        let mut found: Vec<Self> = Vec::new();
        for location in places {
            if found.iter().all(|other| !other.location.is_same_file(&location))
                && let Some(store) = Self::open(&location).await.map_err(|e| e.about(&location))?
                && store.has_served(masters).await?
            {
                found.push(store);
            }
        }
        Ok(found)
    }

    async fn open_or_create(
        location: &Location,
        earlier: &[&Self],
        may_create: bool,
    ) -> Result<Self> {
        match Self::open(location).await? {
            Some(store) => Ok(store),
            None if may_create => {
                Self::create(location, Self::predecessor(earlier, location).await?).await
            }
            None => Err(Error::new("there is no store here").with_hint(
                "on the first start, add --init. If the store was lost, restore a backup; if you have none, add --init --restored",
            )),
        }
    }

    async fn check_serves(&self, masters: &[Master], may_be_new: bool) -> Result<()> {
        for master in masters {
            let served = self.share_of(&master.fingerprint()).await?;
            if served.is_some_and(|share| share != share_column(master)) {
                return Err(Error::new("this store belongs to the server of another share")
                    .with_hint("give each share's server a store of its own, with --database"));
            }
        }
        if !may_be_new && !self.has_served(masters).await? {
            return Err(Error::new("this store has served none of these authorities").with_hint(
                "to rotate, add the old authority with another -m; to use this store anyway, add --init",
            ));
        }
        Ok(())
    }

    /// Records that this store serves these masters.
    async fn register(&self, masters: &[Master]) -> Result<()> {
        let mut transaction = self.begin(Lock::Exclusive).await?;
        transaction.execute(FORGET_MOVE).await?;
        set(&mut transaction, "current_authority", &masters[0].fingerprint()).await?;
        set(&mut transaction, "public_file", &masters[0].public_params().serialize()).await?;
        for master in masters {
            let sql = "INSERT INTO authorities VALUES ($1, $2) ON CONFLICT DO NOTHING";
            let query = sqlx::query(sql).bind(master.fingerprint()).bind(share_column(master));
            query.execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Opens the store, if there is one, and migrates it.
    async fn open(location: &Location) -> Result<Option<Self>> {
        let Some(store) = Self::open_as_it_is(location).await? else { return Ok(None) };
        if let Some(migration) = store.begin_migration().await? {
            migration.commit().await?;
        }
        Ok(Some(store))
    }

    async fn open_as_it_is(location: &Location) -> Result<Option<Self>> {
        if matches!(location, Location::File(path) if path.try_exists().is_ok_and(|it| !it)) {
            return Ok(None);
        }
        let store = Self::connect(location.clone()).await?;
        // The lock waits for an instance that is creating the store.
        let mut transaction = store.begin(Lock::Exclusive).await?;
        let version = store.version(&mut transaction).await?;
        transaction.commit().await?;
        Ok(version.map(|_| store))
    }

    async fn create(location: &Location, predecessor: Option<&Self>) -> Result<Self> {
        if let Location::File(path) = location {
            byname_fs::touch_private(path).map_err(Error::new)?;
        }
        let store = Self::connect(location.clone()).await?;
        let mut transaction = store.begin(Lock::Exclusive).await?;
        // Another instance may have been quicker.
        if store.version(&mut transaction).await?.is_none() {
            store.migrate(&mut transaction).await?;
            let nonce_key = if let Some(predecessor) = predecessor {
                predecessor.move_to(location, &mut transaction).await?;
                predecessor.nonce_key().await?
            } else {
                let mut key = [0; 32];
                getrandom::fill(&mut key)?;
                base16ct::lower::encode_string(&key)
            };
            set(&mut transaction, "nonce_key", &nonce_key).await?;
        }
        transaction.commit().await?;
        Ok(store)
    }

    async fn share_of(&self, fingerprint: &str) -> Result<Option<i64>> {
        let query = sqlx::query_scalar("SELECT share FROM authorities WHERE fingerprint = $1");
        Ok(query.bind(fingerprint).fetch_optional(&self.pool).await?)
    }

    async fn has_served(&self, masters: &[Master]) -> Result<bool> {
        for master in masters {
            if self.share_of(&master.fingerprint()).await? == Some(share_column(master)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn share_column(master: &Master) -> i64 {
    master.share_number().unwrap_or(0).into()
}

/// After a rotation the store lies beside the old authority, and the operator looks beside the new one.
/// Without the link, they are asked to name it.
#[cfg_attr(not(unix), expect(unused_variables))]
fn link(store: &Path, usual: &Path) {
    #[cfg(unix)]
    if let Ok(store) = store.canonicalize()
        && std::os::unix::fs::symlink(store, usual).is_ok()
    {
        tracing::info!(link = %byname::text::Printable(usual.display()), "linked to the earlier authority's store");
    }
}
