use std::{
    fs,
    path::{Path, PathBuf},
};

use byname::{
    Authority, Identity, KeyUse, ObjectKind, PublicParams,
    list::Row,
    transport::{TransportPublicKey, read_enrolment_request},
};
use byname_server::store::Store;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use zeroize::Zeroizing;

use super::batch::{Batch, Kind};
use crate::{
    enrolled::Enrolled,
    failure::{Failure, Result},
    input::Inputs,
    list::{ColumnArgs, List},
    masters,
    names::{self, EpochArgs, EpochResolver},
    output::{Content, Destination},
    passphrase::{PassphraseArgs, ProtectionArgs},
    state,
    status::StatusArgs,
    store::StoreArgs,
    terminal,
    trust::Known,
    when,
};

const KEYS: Kind = Kind {
    name: "keys",
    verb: "issued",
    extension: ".key",
    recognises: |start| ObjectKind::detect(start) == Some(ObjectKind::Key),
};

/// A wrapped key starts with a point of P-256.
const WRAPPED_KEYS: Kind =
    Kind { name: "wrapped keys", extension: ".wrapped", recognises: |start| start[0] == 4, ..KEYS };

/// Issue the key for an identity, or keys for a list of identities
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  byname extract -m authority.key kim@example.org -o kim.key
  byname extract -m authority.key '{\"id\":\"kim@example.org\",\"dept\":\"audit\"}' --use sign -o kim.key
  byname extract -m authority.key --batch devices.csv -o keys
  byname extract -m authority.key --batch requests.csv --wrap-to request -o answers

extract follows the server's store, or else the authority's status: a reissued id gets its new key,
and a revoked id is refused.")]
#[command(mut_arg("statuses", |it| it.help("The authority's status, to follow in place of the store")))]
#[command(mut_arg("offline", |it| it.help("Use no store and no network, and go on with the newest status at hand, if any")))]
pub struct Extract {
    /// The authority's secret file, authority.key. For a split authority, repeat -m for each share
    #[arg(short, long = "master", value_name = "FILE", required = true)]
    masters: Vec<PathBuf>,

    /// Email address, serial number or other name, or a JSON object with an "id"
    #[arg(required_unless_present = "batch", conflicts_with_all = ["batch", "columns", "id_column"])]
    identity: Option<String>,

    /// Issue a key for each line of LIST, or for each row of a CSV file
    #[arg(long, value_name = "LIST", requires = "output")]
    #[arg(conflicts_with_all = ["passphrase", "new_passphrase_file"])]
    batch: Option<PathBuf>,

    #[command(flatten)]
    columns: ColumnArgs,

    /// CSV column with each device's enrolment request. Only that device can unwrap its key, and a second
    /// request for its id is refused
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["identity", "recover", "generation"])]
    wrap_to: Option<String>,

    /// The record of the requests that were answered [default: authority.enrolled, beside the file of -m]
    #[arg(long, value_name = "FILE", requires = "wrap_to", conflicts_with = "identity")]
    enrolled: Option<PathBuf>,

    #[command(flatten)]
    choice: Choice,

    #[command(flatten)]
    epoch: EpochArgs,

    /// Key file to write, or with --batch the folder for the key files [default: standard output]
    #[arg(short, long, value_name = "KEY|DIR")]
    output: Option<PathBuf>,

    /// Overwrite existing files
    #[arg(long)]
    force: bool,

    /// Issue the key even before its "after" time, or past its "until" time
    #[arg(long)]
    ignore_time_lock: bool,

    #[command(flatten)]
    store: StoreArgs,

    #[command(flatten)]
    status: StatusArgs,

    #[command(flatten)]
    master_passphrase: PassphraseArgs,

    #[command(flatten)]
    protection: ProtectionArgs,
}

/// Which of an identity's keys to issue.
#[derive(Clone, Copy, clap::Args)]
struct Choice {
    /// Whether the key can decrypt, sign or both [default: both, but decrypt for a time-locked or one-time
    /// identity with no expiry]
    #[arg(long = "use", value_name = "USE", value_parser = key_use_parser())]
    key_use: Option<KeyUse>,

    /// Issue the decryption keys of a revoked id, for all its generations
    #[arg(long)]
    recover: bool,

    /// Issue the key of this generation, such as 0 for files from before the first reissue [default: the
    /// current one]
    #[arg(long, value_name = "N")]
    generation: Option<u16>,
}

pub fn key_use_parser() -> impl TypedValueParser<Value = KeyUse> {
    let names = [KeyUse::Decrypt, KeyUse::Sign, KeyUse::Both].map(KeyUse::name);
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

impl Extract {
    pub fn run(&self) -> Result<()> {
        let now = when::now()?;
        let mut resolver = EpochResolver::new(&self.epoch, now);
        let resolve = |params: &PublicParams, identity: Identity| {
            if let (Err(error), false) = (identity.check_issuable_at(now), self.ignore_time_lock) {
                return Err(
                    Failure::new(error).hint("add --ignore-time-lock to issue the key anyway")
                );
            }
            let resolved = resolver.resolve(params, identity)?;
            let identity = resolved
                .with_generation(self.choice.generation.unwrap_or(resolved.generation()))?;
            self.choice.key_use(params, &identity).map(|_| identity)
        };
        match &self.batch {
            Some(list) => self.issue_batch(list, resolve),
            None => self.issue_one(resolve),
        }
    }

    fn issue_batch(
        &self,
        list: &Path,
        mut resolve: impl FnMut(&PublicParams, Identity) -> Result<Identity>,
    ) -> Result<()> {
        let (inputs, kind) =
            (Inputs::default(), if self.wrap_to.is_some() { &WRAPPED_KEYS } else { &KEYS });
        let mut batch = Batch::new(kind, self.output.as_deref(), self.force)?;
        let list = List::read(&inputs, list, &self.columns, self.wrap_to.as_deref())?;
        if self.wrap_to.is_none() && list.has_enrolment_requests() {
            return Err(Failure::usage(
                "the list has enrolment requests, but the keys would not be wrapped",
            )
            .hint("name the column of the requests with --wrap-to"));
        }
        let (authority, params) = self.load(&inputs)?;
        self.protection.choose(&inputs, self.master_passphrase.unused_file())?;
        let mut enrolled =
            self.wrap_to.as_ref().map(|_| self.open_enrolled(&params)).transpose()?;
        let mut read = |row: Row| -> Result<_> {
            let identity = resolve(&params, row.identity()?)?;
            let request = self
                .wrap_to
                .as_ref()
                .map(|_| self.choice.transport_key(&params, &identity, &row.extra));
            Ok((identity, request.transpose()?))
        };

        let notes = list.for_each(|row| {
            let (identity, transport_key) = read(row)?;
            enrolled
                .as_mut()
                .zip(transport_key)
                .map(|(all, key)| all.add(&identity, &key))
                .transpose()?;
            batch.plan(&identity)
        });
        notes?.mention();
        enrolled.map(Enrolled::save).transpose()?;

        let choice = self.choice;
        batch.write(
            |add| {
                list.for_each(|row| read(row).map(|(identity, key)| add(identity, key))).map(drop)
            },
            |identity, transport_key| {
                let Some(transport_key) = transport_key else {
                    return Ok(std::mem::take(
                        &mut *choice.key_file(&authority, &params, identity)?,
                    )
                    .into_bytes()
                    .into());
                };
                let key = authority
                    .extract_ignoring_time_lock(identity, choice.key_use(&params, identity)?)?;
                Ok(TransportPublicKey::from_bytes(transport_key)?.wrap_key(&key.to_bytes())?.into())
            },
        )
    }

    fn open_enrolled(&self, params: &PublicParams) -> Result<Enrolled> {
        let master = fs::canonicalize(&self.masters[0])
            .ok()
            .filter(|it| it.is_file() && self.masters.len() == 1);
        let path =
            self.enrolled.clone().or(master.map(|it| it.with_file_name("authority.enrolled")));
        let path = path.ok_or_else(|| {
            Failure::usage("-m is not one file, so the record of enrolments has no usual place")
                .hint("name the same record each time, with --enrolled FILE")
        })?;
        Enrolled::open(&path, params.fingerprint())
    }

    fn issue_one(
        &self,
        resolve: impl FnOnce(&PublicParams, Identity) -> Result<Identity>,
    ) -> Result<()> {
        let identity = names::parse(self.identity.as_deref().unwrap_or_default())?;
        let destination = Destination::new(self.output.as_deref(), Content::SecretKey, self.force)?;
        let inputs = destination.inputs();
        let (authority, params) = self.load(&inputs)?;
        let identity = resolve(&params, identity)?;

        let mut key = self.choice.key_file(&authority, &params, &identity)?;
        if let Some(passphrase) =
            self.protection.choose(&inputs, self.master_passphrase.unused_file())?
        {
            key = passphrase.protect(&key)?.into();
        }
        destination.write(&key)?;
        terminal::note(format_args!("issued the key of {identity}"));
        let is_default = self.choice.generation.is_none() && !self.choice.recover;
        if is_default && identity.generation() > params.standing(&identity).owned_since() {
            let last = identity.generation() - 1;
            terminal::note(format_args!(
                "files from before the last reissue need the key of --generation {last}"
            ));
        }
        Ok(())
    }

    /// The authority, and its parameters with their status.
    fn load(&self, inputs: &Inputs) -> Result<(Authority, PublicParams)> {
        let authority = masters::load_whole(inputs, &self.master_passphrase, &self.masters)?;
        let (params, file) = (authority.public_params(), &self.masters[0]);
        let statuses = self.status.load(inputs)?.always_asking();
        statuses.check_all_are_of(|it| it == params.fingerprint())?;
        // An authority that was set up without a server's URL has it only in its public file.
        let published =
            fs::read(file.with_extension("pub")).ok().and_then(|it| PublicParams::parse(it).ok());
        let published = published
            .filter(|it| it.fingerprint() == params.fingerprint() && it.server().is_some());
        let known = Known::new(
            &state::trust_list()?,
            published.unwrap_or_else(|| params.clone()),
            Some(file),
        )?;
        if self.status.offline {
            terminal::warn("with --offline, the store's revocations and reissues are not seen");
        }
        if let Some(params) = statuses.follow_store(inputs, &authority, &known, &self.store)? {
            return Ok((authority, params));
        }
        let params = statuses.follow(&known).or_else(|failure| {
            // A new authority issues keys before its server runs.
            let unasked = Known { server: None, ..known };
            let params = self.status.follow(inputs, &unasked).map_err(|_| failure.clone())?;
            if params.status().is_none() && Store::has_ever_revoked(file) {
                return Err(failure);
            }
            terminal::warn(format_args!("no revocation is seen but those at hand: {failure}"));
            Ok(params)
        })?;
        Ok((authority, params))
    }
}

impl Choice {
    /// It is an error if the status does not allow the key.
    fn key_use(self, params: &PublicParams, identity: &Identity) -> Result<KeyUse> {
        let (standing, id, generation) =
            (params.standing(identity), identity.id(), identity.generation());
        let obstacle = match standing.revoked_at() {
            Some(since) => Some(format!("{id} is revoked as of {since}")),
            None => (generation < standing.owned_since())
                .then(|| format!("generation {generation} of {id} belonged to its earlier owner")),
        };
        if let (Some(obstacle), false) = (obstacle, self.recover) {
            return Err(Failure::new(obstacle).hint("to open its files, add --recover"));
        }
        if params.status().is_some() && generation > standing.generation() {
            return Err(Failure::new(format!("{id} has no generation {generation} yet")));
        }
        match (self.key_use, self.recover || generation < standing.generation()) {
            (chosen, false) => Ok(chosen.unwrap_or(identity.default_use())),
            (None | Some(KeyUse::Decrypt), true) => Ok(KeyUse::Decrypt),
            _ => Err(Failure::usage(
                "a recovered key, or one of an earlier generation, can only decrypt",
            )),
        }
    }

    fn transport_key(
        self,
        params: &PublicParams,
        identity: &Identity,
        request: &str,
    ) -> Result<Vec<u8>> {
        // The list comes from the factory, which could otherwise enrol each id once in every generation.
        if identity.generation() != params.standing(identity).generation() {
            return Err(Failure::new(format!("{identity} is not in its id's current generation")));
        }
        let key = read_enrolment_request(params, identity, request).map_err(|error| {
            Failure::new(error).hint("the device must spell its id as `byname identity` prints it")
        })?;
        let needs_ml_kem = params.has_post_quantum_key(self.key_use(params, identity)?);
        if needs_ml_kem && !TransportPublicKey::from_bytes(&key)?.is_post_quantum() {
            return Err(Failure::new("a post-quantum key needs a request with ML-KEM")
                .hint("build the firmware with the feature ml-kem, or choose the key's other half with --use"));
        }
        Ok(key)
    }

    fn key_file(
        self,
        authority: &Authority,
        params: &PublicParams,
        identity: &Identity,
    ) -> Result<Zeroizing<String>> {
        let (key_use, newest) = (self.key_use(params, identity)?, identity.generation());
        let oldest = if self.recover && self.generation.is_none() { 0 } else { newest };
        let issue = |generation| {
            Ok(authority
                .extract_ignoring_time_lock(&identity.with_generation(generation)?, key_use)?
                .with_params(params)?
                .serialize())
        };
        let keys = (oldest..=newest).rev().map(issue).collect::<Result<Vec<_>>>()?;
        Ok(keys.iter().map(|text| text.as_str()).collect::<Vec<_>>().concat().into())
    }
}
