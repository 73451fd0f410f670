//! Finding a store's checkpoints, and making a backup safe to serve from.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{self, Path, PathBuf},
};

use byname::{Identity, Timestamp};
use sqlx::{AnyConnection, Executor};

use super::{
    AuditRecord, Digest, Location, Lock, SingleUse, Startup, Store, audit,
    checkpoint::{CheckpointFile, Entry, Mark, older_store},
    reissues,
    revocations::set_spelling_revoked,
    set, setting,
};
use crate::{Error, Master, Result};

/// Hidden, so that a copy of `byname.db*` leaves it out.
const FOLDER_NAME: &str = ".store-checkpoints";
const OPEN_INVITATIONS: &str = "invitations WHERE span > 0 OR NOT EXISTS (SELECT 1 FROM spent WHERE spent.digest = invitations.digest)";

impl Store {
    /// A folder beside each of the authority's `files` and beside an `SQLite` store. Each has a twin in
    /// `state`, because a backup often replaces a whole folder, and a key's folder may be read-only.
    fn checkpoint_folders(&self, files: &[PathBuf], state: Option<&Path>) -> BTreeSet<PathBuf> {
        let own =
            if let Location::File(path) = &self.location { path.canonicalize().ok() } else { None };
        let beside = files.iter().chain(&own).filter_map(|file| {
            Some(path::absolute(file).ok()?.parent()?.canonicalize().ok()?.join(FOLDER_NAME))
        });
        let twin = |folder: &Path| {
            let digest = Digest::of("folder", &[folder.as_os_str().as_encoded_bytes()]);
            Some(state?.join("store-checkpoints").join(digest.prefix()))
        };
        beside.flat_map(|folder| twin(&folder).into_iter().chain([folder])).collect()
    }

    fn place(&self) -> Result<String> {
        let place = match &self.location {
            Location::File(path) => path.canonicalize().map_err(Error::new)?.display().to_string(),
            Location::Postgres(_) => self.location.to_string(),
        };
        Ok(Digest::of("location", &[place.as_bytes()]).prefix().into())
    }

    /// A store keeps its nonce key through backups and moves.
    async fn lineage(&self) -> Result<String> {
        Ok(Digest::of("store", &[self.nonce_key().await?.as_bytes()]).prefix().into())
    }

    /// Whether a store of the authority in `file`, wherever it is, has revoked or reissued an id.
    pub fn has_ever_revoked(file: &Path) -> bool {
        let folders = [file.with_file_name(FOLDER_NAME)].into();
        let mut entries = checkpoints_in(&folders).flat_map(|(_, file)| file.entries()).flatten();
        entries.any(|it| matches!(&*it.record.event, "revoked" | "reissued" | "reassigned"))
    }

    /// For an operator's command, which adds only to the checkpoints that a server has made.
    pub(super) async fn join_checkpoints(
        &self,
        public_file: &Path,
        state: Option<&Path>,
    ) -> Result<()> {
        let (folders, lineage) =
            (self.checkpoint_folders(&[public_file.into()], state), self.lineage().await?);
        let own = checkpoints_in(&folders).filter(|(name, _)| name.store == lineage);
        self.checkpoint.attach(own.map(|(_, file)| file).collect());
        Ok(())
    }

    /// By how much each table differs from what the audit says. No transaction changes this. But a
    /// write-ahead log that was left beside a backup does: it brings some tables up to date, and not others.
    async fn imbalance(&self, connection: &mut AnyConnection) -> Result<String> {
        const SQL: &str = "SELECT
            (TOTAL(event = 'invited') - TOTAL(event = 'cancelled') - (SELECT COUNT(*) FROM invitations))
            || ' ' || (TOTAL(event = 'revoked') - TOTAL(event = 'restored') - (SELECT COUNT(*) FROM revocations))
            || ' ' || (TOTAL(event = 'issued' AND credential = 'invitation')
                - (SELECT COUNT(*) FROM spent WHERE kind = 'invitation'))
            FROM audit";
        const LOST_REISSUES: &str =
            "SELECT COUNT(DISTINCT identity) - (SELECT COUNT(*) FROM reissues)
            FROM audit WHERE event IN ('reissued', 'reassigned')";
        if matches!(self.location, Location::Postgres(_)) {
            return Ok(String::new());
        }
        let lost: i64 = sqlx::query_scalar(LOST_REISSUES).fetch_one(&mut *connection).await?;
        let others: String = sqlx::query_scalar(SQL).fetch_one(connection).await?;
        Ok(if lost == 0 { others } else { format!("{others} {lost}") })
    }

    /// For a server. Refuses a store that is older than a checkpoint, unless it `is_restored`.
    pub(super) async fn keep_checkpoints(
        &self,
        masters: &[Master],
        startup: &Startup<'_>,
    ) -> Result<()> {
        let &Startup { files, state_folder, is_restored, now, .. } = startup;
        let folders = self.checkpoint_folders(files, state_folder);
        let (store, place) = (self.lineage().await?, self.place()?);
        let authorities: Vec<_> = masters.iter().map(authority_of).collect();

        let mut transaction = self.begin(Lock::Exclusive).await?;
        let (mut ahead, mut elsewhere, mut is_vouched_for) = (Vec::new(), Vec::new(), false);
        for (name, file) in checkpoints_in(&folders) {
            if name.store != store && !authorities.contains(&name.authority) {
                continue;
            }
            let mark = file.mark()?;
            if mark.is_in(&mut transaction).await? {
                is_vouched_for |= mark != Mark::default();
            } else if name.store == store || name.place == place {
                ahead.push(file);
            } else {
                // Another store of this authority. It may be lost, or still in use.
                elsewhere.push(file);
            }
        }
        let known = setting(&mut transaction, "imbalance").await?;
        let mut imbalance = self.imbalance(&mut transaction).await?;
        let is_older = !ahead.is_empty() || known.is_some_and(|known| known != imbalance);
        if is_older && !is_restored {
            return Err(older_store());
        }
        // A flag that was left in a service's command must not cancel invitations at every start.
        let was_restored =
            setting(&mut transaction, "restored").await?.is_some_and(|it| it == "true");
        if is_restored && was_restored && is_vouched_for && !is_older {
            tracing::warn!(
                "--restored did nothing, because the last start had it too; leave it out"
            );
        } else if is_restored {
            restore(&mut transaction, ahead.iter().chain(&elsewhere), now).await?;
            imbalance = self.imbalance(&mut transaction).await?;
        }
        set(&mut transaction, "imbalance", &imbalance).await?;
        set(&mut transaction, "restored", &is_restored.to_string()).await?;
        transaction.commit().await?;
        ahead.iter().try_for_each(CheckpointFile::clear)?;

        let name = format!("{store}-{}-{place}", authorities[0]);
        let paths = folders.iter().map(|folder| folder.join(&name));
        let own: Vec<_> = paths.filter_map(|path| CheckpointFile::open(&path, true).ok()).collect();
        if own.is_empty() {
            return Err(Error::new(
                "cannot write a checkpoint, without which a restored backup would go unnoticed",
            )
            .with_hint(
                "set XDG_STATE_HOME to a folder that the server can write to, and that lasts",
            ));
        }
        self.checkpoint.attach(own);
        self.save_checkpoint().await
    }
}

/// The three digests in the name of a checkpoint file.
struct Name {
    store: String,
    /// With its share's number.
    authority: String,
    /// The store's location, by which a new store in place of a lost one is noticed.
    place: String,
}

fn authority_of(master: &Master) -> String {
    let share = [master.share_number().unwrap_or(0)];
    Digest::of("authority", &[master.fingerprint().as_bytes(), &share]).prefix().into()
}

fn checkpoints_in(folders: &BTreeSet<PathBuf>) -> impl Iterator<Item = (Name, CheckpointFile)> {
    folders.iter().flat_map(fs::read_dir).flatten().flatten().filter_map(|entry| {
        let parts: Vec<_> = entry.file_name().to_str()?.split('-').map(String::from).collect();
        let [store, authority, place] = parts.try_into().ok()?;
        Some((Name { store, authority, place }, CheckpointFile::open(&entry.path(), false).ok()?))
    })
}

/// Does again what the checkpoints have and the store lacks, and cancels the open invitations and the enrolments: any of
/// them may have been used or cancelled since the backup.
async fn restore(
    connection: &mut AnyConnection,
    ahead: impl Iterator<Item = &CheckpointFile>,
    now: Timestamp,
) -> Result<()> {
    let mut lost = BTreeMap::new();
    for file in ahead {
        for Entry { mark, record } in file.entries()? {
            if !mark.is_in(connection).await? {
                lost.insert(mark, record);
            }
        }
    }
    // The store's own entries come first. They change nothing, unless its tables are older than its audit.
    let newest = Mark::newest(connection).await?;
    let own = Entry::between(connection, &Mark::default(), &newest).await?;
    let (own, lost) =
        (own.into_iter().map(|it| (it.record, false)), lost.into_values().map(|it| (it, true)));
    let mut revoked = BTreeMap::new();
    for (record, is_lost) in own.chain(lost) {
        let identity = Identity::parse(&record.identity)?;
        let id = identity.id();
        match &*record.event {
            "revoked" => _ = revoked.insert(id, (record.since(), record.time)),
            // A revocation that the backup has is not lifted: that is for the operator to repeat.
            "restored" => _ = revoked.remove(&id),
            "reissued" | "reassigned" => reissues::apply(connection, &record, is_lost).await?,
            _ if !identity.is_once() => {}
            _ => {
                SingleUse::once(&record.fingerprint, &record.identity)
                    .spend(connection, "", &record)
                    .await?;
                audit::append(connection, is_lost.then_some(record).as_slice()).await?;
            }
        }
    }
    for (id, &(since, time)) in &revoked {
        set_spelling_revoked(connection, id, Some(since), &AuditRecord::new(time, "")).await?;
    }

    let like = AuditRecord {
        reason: "the store was restored from a backup".into(),
        ..AuditRecord::new(now, "cancelled")
    };
    let cancelled = audit::append_for_each(connection, OPEN_INVITATIONS, &like).await?;
    connection
        .execute(&*format!("DELETE FROM {OPEN_INVITATIONS}; DELETE FROM mail_logins"))
        .await?;
    tracing::info!(revocations_kept = revoked.len(), invitations_cancelled = cancelled, "restored");
    Ok(())
}
