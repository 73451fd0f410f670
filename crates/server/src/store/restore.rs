//! Finding a store's checkpoints, and making a backup safe to serve from.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{self, Path, PathBuf},
};

use byname::{Identity, Timestamp};
use sqlx::{AnyConnection, Executor};

use super::{
    Digest, Location, Lock, SingleUse, Startup, Store, audit,
    checkpoint::{CheckpointFile, Entry, older_store},
    revocations::set_revoked,
    set, setting,
};
use crate::{Error, Result};

/// Hidden, so that a copy of `byname.db*` leaves it out.
const FOLDER_NAME: &str = ".store-checkpoints";
const OPEN_INVITATIONS: &str =
    "invitations WHERE NOT EXISTS (SELECT 1 FROM spent WHERE spent.digest = invitations.digest)";

impl Store {
    /// A folder beside each of the authority's `files` and beside an `SQLite` store. Each has a twin in
    /// `state`, because a backup often replaces a whole folder, and a key's folder may be read-only.
    fn checkpoint_folders(&self, files: &[PathBuf], state: Option<&Path>) -> BTreeSet<PathBuf> {
        let own = if let Location::File(path) = &self.location { Some(path) } else { None };
        let beside = files.iter().chain(own).filter_map(|file| {
            Some(path::absolute(file).ok()?.parent()?.canonicalize().ok()?.join(FOLDER_NAME))
        });
        let twin = |folder: &Path| {
            let digest = Digest::of("folder", &[folder.as_os_str().as_encoded_bytes()]);
            Some(state?.join("store-checkpoints").join(digest.prefix()))
        };
        beside.flat_map(|folder| twin(&folder).into_iter().chain([folder])).collect()
    }

    /// A store keeps its nonce key through backups and moves, so that names its checkpoints.
    async fn checkpoint_name(&self) -> Result<String> {
        Ok(Digest::of("store", &[self.nonce_key().await?.as_bytes()]).prefix().into())
    }

    /// For an operator's command, which adds only to the checkpoints that a server has made.
    pub(super) async fn join_checkpoints(
        &self,
        public_file: &Path,
        state: Option<&Path>,
    ) -> Result<()> {
        let (folders, name) =
            (self.checkpoint_folders(&[public_file.into()], state), self.checkpoint_name().await?);
        let files =
            folders.iter().filter_map(|it| CheckpointFile::open(&it.join(&name), false).ok());
        self.checkpoint.attach(files.collect());
        Ok(())
    }

    /// For a server. Refuses a store that is older than a checkpoint, unless it `is_restored`.
    pub(super) async fn keep_checkpoints(&self, startup: &Startup<'_>) -> Result<()> {
        let &Startup { files, state_folder, is_restored, now, .. } = startup;
        let (folders, name) =
            (self.checkpoint_folders(files, state_folder), self.checkpoint_name().await?);
        let own: Vec<_> = folders
            .iter()
            .filter_map(|it| CheckpointFile::open(&it.join(&name), true).ok())
            .collect();
        if own.is_empty() {
            return Err(Error::new(
                "cannot write a checkpoint, without which a restored backup would go unnoticed",
            )
            .with_hint(
                "set XDG_STATE_HOME to a folder that the server can write to, and that lasts",
            ));
        }

        let mut transaction = self.begin(Lock::Exclusive).await?;
        let mut ahead = Vec::new();
        for entry in folders.iter().flat_map(fs::read_dir).flatten().flatten() {
            let Ok(file) = CheckpointFile::open(&entry.path(), false) else { continue };
            let head = file.head()?;
            let is_related = entry.file_name() == *name || head.place == self.place();
            if is_related && !head.mark.is_in(&mut transaction).await? {
                ahead.push(file);
            }
        }
        if !is_restored && !ahead.is_empty() {
            return Err(older_store());
        }
        // A flag that was left in a service's command must not cancel invitations at every start.
        let was_restored =
            setting(&mut transaction, "restored").await?.is_some_and(|it| it == "true");
        if is_restored && was_restored && ahead.is_empty() {
            tracing::warn!(
                "--restored did nothing, because the last start had it too; leave it out"
            );
        } else if is_restored {
            restore(&mut transaction, &ahead, now).await?;
        }
        set(&mut transaction, "restored", &is_restored.to_string()).await?;
        transaction.commit().await?;

        ahead.iter().try_for_each(CheckpointFile::clear)?;
        self.checkpoint.attach(own);
        self.save_checkpoint().await
    }
}

/// Does again what the checkpoints have and the store lacks, and cancels the open invitations: any of
/// them may have been used or cancelled since the backup.
async fn restore(
    connection: &mut AnyConnection,
    ahead: &[CheckpointFile],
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
    let mut revoked = BTreeMap::new();
    for record in lost.into_values() {
        let id = Identity::parse(&record.identity)?.id();
        match &*record.event {
            "revoked" => _ = revoked.insert(id, record.time),
            // A revocation that the backup has is not lifted: that is for the operator to repeat.
            "restored" => _ = revoked.remove(&id),
            _ => {
                SingleUse::once(&record.fingerprint, &record.identity)
                    .spend(connection, "", &record)
                    .await?;
                audit::append(connection, &[record]).await?;
            }
        }
    }
    for (id, &time) in &revoked {
        set_revoked(connection, id, true, time).await?;
    }

    let reason = "the store was restored from a backup";
    let cancelled =
        audit::append_for_each(connection, OPEN_INVITATIONS, now, "cancelled", reason).await?;
    connection.execute(&*format!("DELETE FROM {OPEN_INVITATIONS}")).await?;
    tracing::info!(revocations_kept = revoked.len(), invitations_cancelled = cancelled, "restored");
    Ok(())
}
