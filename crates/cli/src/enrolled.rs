//! The record of the enrolment requests that an authority has answered.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    path::{Path, PathBuf},
};

use byname::{Fingerprint, Identity};
use sha2::{Digest, Sha256};

use crate::{
    failure::{About, Failure, Result},
    input::Inputs,
    output::{Content, Destination},
    staged::folder_of,
};

/// For each id, the hash of the transport key of each of its generations.
type Devices = BTreeMap<String, BTreeMap<u16, String>>;

pub struct Enrolled {
    path: PathBuf,
    _lock: Option<File>,
    /// The other authorities that have used the file, by fingerprint.
    others: BTreeMap<String, Devices>,
    authority: String,
    devices: Devices,
    /// The id that each transport key is of.
    owners: HashMap<String, String>,
}

impl Enrolled {
    pub fn open(path: &Path, authority: &Fingerprint) -> Result<Self> {
        let (lock, mut others) =
            (byname_fs::lock_folder(folder_of(path)), BTreeMap::<_, Devices>::new());
        if path.try_exists().map_err(|error| Failure::reading(path.display(), &error))? {
            let file = Inputs::default().open(path)?.read_all(1 << 30, "a record of enrolments")?;
            let parsed = serde_json::from_str(&byname::text::decode(&file).about(path.display())?);
            others = parsed.map_err(|error| {
                Failure::new(format!(
                    "{} is not a record of enrolments, or is damaged: {error}",
                    path.display()
                ))
            })?;
        }
        let authority = authority.to_string();
        let devices = others.remove(&authority).unwrap_or_default();
        let owners = devices
            .iter()
            .flat_map(|(id, keys)| keys.values().map(|key| (key.clone(), id.clone())));
        Ok(Self {
            path: path.into(),
            _lock: lock,
            owners: owners.collect(),
            others,
            authority,
            devices,
        })
    }

    /// The same request may be answered again.
    pub fn add(&mut self, device: &Identity, transport_key: &[u8]) -> Result<()> {
        let (id, key) =
            (device.spellings()[0].id(), hex::encode(&Sha256::digest(transport_key)[..16]));
        let owner = self.owners.entry(key.clone()).or_insert_with(|| id.clone());
        if *owner != id {
            return Err(Failure::new(format!("{id} has the same transport key as {owner}"))
                .hint("the devices' random numbers repeat, or one device was given both ids"));
        }
        let keys = self.devices.entry(id.clone()).or_default();
        if keys.range(..device.generation()).any(|(_, earlier)| *earlier == key) {
            return Err(Failure::new(format!("{id} was reissued since this request was answered"))
                .hint("whoever stole its key may have this transport key too: let the device make a new request"));
        }
        if *keys.entry(device.generation()).or_insert_with(|| key.clone()) != key {
            return Err(Failure::new(format!(
                "{id} has a second request, with another transport key: one may be a clone's"
            ))
            .hint("to enrol a device again, first end its key with `byname revoke --reissue`"));
        }
        Ok(())
    }

    /// Call this before any answer is written.
    pub fn save(mut self) -> Result<()> {
        self.others.insert(self.authority, self.devices);
        let text = serde_json::to_string_pretty(&self.others).map_err(Failure::new)? + "\n";
        let saved = Destination::new(Some(&self.path), Content::PublicKey, true)
            .and_then(|it| it.write(text));
        saved.map_err(|failure| {
            failure.hint("choose where the record of enrolments is kept with --enrolled FILE")
        })
    }
}
