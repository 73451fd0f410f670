use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use byname::{
    Identity, IdentityKey, KeyUse, Keyring, Keys, PublicParams,
    embedded::IdentityKeyRef,
    file::{FileKey, FileReader, Header, RecipientInfo},
    split::Quorum,
};
use byname_client::RequestedKey;

use crate::{
    authority::{self, warn_if_weak},
    client::{self, Client, ClientArgs, PinnedArgs},
    failure::{About, Failure, Result},
    input::{Inputs, STANDARD_STREAM, mention_text_around},
    keys::{self, KeyArgs},
    names,
    output::{self, Content, OutputArgs},
    runtime,
    sender::decrypt_signed,
    signers::{SignerArgs, Signers},
    status::{self, StatusArgs, Statuses},
    terminal,
    trust::{Known, Trust},
    verification::{self, At, Proof, Verification},
    when,
};

/// Decrypt a file, binary or armored, and verify its sender if it is signed
#[derive(clap::Args)]
#[command(mut_arg("keys", |keys| {
    keys.conflicts_with_all(["servers", "recipient", "credential", "login_choices"])
}))]
#[command(after_help = "\
Examples:
  byname decrypt -k kim.key -o report.pdf report.age
  byname decrypt -k keys --from lee@example.org -o photos.zip photos.zip.age
  byname decrypt --server https://keys.example.org --login -o report.pdf report.age

Anyone can send a file that is not signed. To refuse such a file, give --from, --from-domain,
--from-prefix or --anyone.")]
#[command(mut_arg("authorities", |it| it.help(format!(
    "Public file of an authority to trust, for the sender and for --server; may be repeated [default: the trust \
     list and {}; else the one authority of your keys, or the server's on first use]", authority::VARIABLE
))))]
#[command(mut_arg("from", |it| it.help("Accept only this sender, who may have further attributes; may be repeated")))]
pub struct Decrypt {
    #[command(flatten)]
    keys: KeyArgs,

    #[command(flatten)]
    client: ClientArgs,

    #[command(flatten)]
    pinned: PinnedArgs,

    /// With a credential: the recipient whose key to fetch, if the file has several or hides them,
    /// or if you recover someone else's key
    #[arg(long = "as", value_name = "IDENTITY", requires = "credential")]
    recipient: Option<String>,

    #[command(flatten)]
    signers: SignerArgs,

    /// Time at which the sender's key must be valid, as for verify [default: the time of the file's stamp, or
    /// else now]
    #[arg(long, value_name = "TIME|signed")]
    at: Option<At>,

    #[command(flatten)]
    status: StatusArgs,

    /// Read a signed file without checking who sent it, or whether their key is valid
    #[arg(long, conflicts_with_all = ["from", "from_domain", "from_prefix", "anyone", "at", "statuses"])]
    unverified: bool,

    /// Describe the sender in JSON; the content then needs -o
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    output: OutputArgs,

    /// File to decrypt
    #[arg(default_value = STANDARD_STREAM)]
    file: PathBuf,
}

impl Decrypt {
    pub fn run(&self) -> Result<()> {
        self.json.then(|| self.output.check_leaves_stdout()).transpose()?;
        let (signers, destination) =
            (self.signers.parse()?, self.output.destination(Content::Plaintext)?);
        let inputs = destination.inputs();
        let statuses = self.status.load(&inputs)?;
        let input = inputs.open_data(&self.file)?;
        let name = input.name.clone();
        let reader =
            FileReader::pasted(input).map_err(|error| Failure::streaming(error, &name, ""))?;
        let (header, is_signed) = (reader.header(), reader.header().is_signed());
        let text_around = reader.text_around();
        if signers.is_some() && !is_signed {
            return Err(
                Failure::new("the file is not signed, so anyone may have sent it").about(name)
            );
        }
        let verifies = is_signed && !self.unverified;
        let trust = (verifies || self.client.is_used())
            .then(|| Trust::new(&inputs, &self.pinned.authorities))
            .transpose()?;
        let fetched = trust
            .as_ref()
            .filter(|_| self.client.is_used())
            .map(|it| self.fetch(&inputs, it, header));
        let fetched = fetched.transpose()?;
        let opened = match &fetched {
            Some((client, key)) => {
                // A server also keeps earlier authorities, which may have leaked.
                let own = client.served().1.first().cloned();
                header.file_key(key).about(&name).map(|it| (it, own))
            }
            None => self.file_key(&inputs, &name, header),
        };
        let client = fetched.as_ref().map(|(client, _)| client);
        let written = opened.and_then(|(file_key, own)| {
            let verification = trust
                .filter(|_| verifies)
                .map(|it| self.verification(statuses, it, signers, own, client));
            let (verification, mut output) = (verification.transpose()?, destination.open()?);
            let proof = if is_signed {
                decrypt_signed(reader, &file_key, verification.as_ref(), &name, &mut output)?
            } else {
                let written = reader.decrypt(&file_key, output.writer());
                written
                    .map(|()| None)
                    .map_err(|error| Failure::streaming(error, &name, &output.name))?
            };
            let is_stored = output.commit_lasting_if(client.is_some_and(Client::has_spent))?;
            text_around.is_found().then(|| mention_text_around(&name));
            self.announce(is_signed, verification.zip(proof).as_ref()).map(|()| is_stored)
        });
        let Some((client, key)) = fetched else { return written.map(drop) };
        let written = written.map_err(|failure| client::with_repeat_hint(&client, failure));
        if client.is_single_use() && !key.identity().is_once() {
            terminal::warn(format_args!(
                "the invitation is spent, and its key is not stored. To keep the key, run `byname fetch \
                 --use decrypt -o KEY` on this machine within 24 hours, with the same --server and \
                 invitation, the file's authority as -a, and the identity {}",
                key.identity()
            ));
            return written.map(drop);
        }
        client::finish(client, written?)
    }

    /// `own` is the reader's own authority.
    fn verification(
        &self,
        statuses: Statuses,
        mut trust: Trust,
        signers: Option<Signers>,
        own: Option<PublicParams>,
        client: Option<&Client>,
    ) -> Result<Verification<'static>> {
        if let Some(params) = own {
            let known = trust.of_key(&params)?;
            // The server that gave the key has the status too, unless it holds only a share.
            let is_whole = Quorum::of(&params)?.is_none();
            let asked = client.filter(|_| is_whole).map(|it| it.served().0.clone());
            trust.fall_back_on(Known { server: known.server.clone().or(asked), ..known })?;
        }
        let signers = signers.unwrap_or_default();
        Ok(Verification { trust, statuses, signers, at: self.at, now: when::now()?, context: &[] })
    }

    fn announce(
        &self,
        is_signed: bool,
        verified: Option<&(Verification<'_>, Proof)>,
    ) -> Result<()> {
        match verified {
            Some((verification, proof)) => {
                terminal::note(format_args!(
                    "{} {}",
                    verification.success_note(proof),
                    proof.signer
                ));
            }
            None if is_signed => {
                terminal::warn("the sender was not verified, so anyone may have sent the file");
            }
            None => {}
        }
        let report = verification::report(is_signed, verified.map(|(_, proof)| proof));
        if self.json { output::print(report.to_json()) } else { Ok(()) }
    }

    fn fetch(
        &self,
        inputs: &Inputs,
        trust: &Trust,
        header: &Header,
    ) -> Result<(Client, IdentityKey)> {
        let pattern = self.recipient.as_deref().map(names::parse).transpose()?;
        let mut client =
            self.client.client(inputs, trust, &self.keys.passphrase, pattern.as_ref())?;
        let key = runtime::block_on(async {
            client.discover().await?;
            let requested = RequestedKey::new(pattern, Some(KeyUse::Decrypt));
            Ok(client.fetch_for_file(header, &requested).await?)
        })?;
        warn_if_weak(key.public_params());
        Ok((client, key))
    }

    /// Also gives the keys' authority, if they have only one. Among several, a sender could choose the one
    /// that vouches.
    fn file_key(
        &self,
        inputs: &Inputs,
        name: &str,
        header: &Header,
    ) -> Result<(FileKey, Option<PublicParams>)> {
        let recipients = header.recipients();
        if recipients == [RecipientInfo::Passphrase] {
            return self
                .keys
                .passphrase
                .unlock(inputs, name, |passphrase| Ok((header.file_key(passphrase)?, None)));
        }
        let named = || {
            recipients.iter().filter_map(|recipient| match recipient {
                RecipientInfo::Identity { identity, .. } => Some(identity),
                _ => None,
            })
        };
        let now = when::now()?;
        let time_locks = named().filter_map(|identity| Some((identity.after()?, identity.id())));
        let unlocks_at = time_locks.filter(|&(after, _)| now < after).min();
        let attempt = |keys: Keys<'_>| {
            header.file_key(keys).about(name).map_err(|failure| match &unlocks_at {
                Some((time, identity)) => failure.hint(format_args!(
                    "the key of {identity} is time-locked, and unlocks at {time}"
                )),
                None if named().any(Identity::is_once) => {
                    failure.hint("the file has a one-time key of its own: get it with --server")
                }
                None => failure,
            })
        };
        if self.keys.paths().is_empty() {
            return attempt(Keys::default()).map(|it| (it, None)).map_err(|failure| {
                failure.hint("give the key with -k, or get it with --server").into_usage()
            });
        }

        // Keys of the right id but another epoch or authority are loaded too, so that the error can name them.
        let ids: HashSet<String> = named().map(Identity::id).collect();
        let any_is_hidden = recipients.iter().any(|to| matches!(to, RecipientInfo::Hidden { .. }));
        let authorities = RefCell::new(HashSet::new());
        let wanted = |key: &IdentityKeyRef<'_>| {
            authorities.borrow_mut().insert(*key.public_params().fingerprint());
            any_is_hidden || ids.contains(&Identity::from(key.identity()).id())
        };
        self.keys.try_each(inputs, wanted, |keyring, more_are_locked| {
            let file_key = explain_generations(attempt(keyring.into()), header, keyring)?;
            let all = keyring.identity_keys();
            let mut authorities = authorities.borrow_mut();
            authorities.extend(all.iter().map(|key| key.public_params().fingerprint()));
            let own = all.first().filter(|_| authorities.len() == 1 && !more_are_locked);
            Ok((file_key, own.map(|key| key.public_params().clone())))
        })
    }
}

/// Tells the user if the file and the keys are from different sides of a reissue.
fn explain_generations(
    found: Result<FileKey>,
    header: &Header,
    keyring: &Keyring,
) -> Result<FileKey> {
    let all = keyring.identity_keys();
    let failure = match found {
        Ok(file_key) => {
            let (mut seen, is_superseded) = (HashMap::new(), IdentityKey::superseded_among(all));
            let mut ended = all.iter().filter(|key| {
                let (params, identity) = (key.public_params(), key.identity());
                let seen =
                    seen.entry(*params.fingerprint()).or_insert_with(|| status::last_seen(params));
                is_superseded(key)
                    || seen.as_ref().is_some_and(|it| {
                        it.standing(identity).ended_at(identity.generation()).is_some()
                    })
            });
            let may_guess = Keys::from(keyring).check_guesses(header.recipients()).is_ok();
            let is_named = |key: &IdentityKey| {
                header.recipients().iter().any(|to| matches!(to, RecipientInfo::Identity { identity, .. } if identity == key.identity()))
            };
            if let Some(key) =
                ended.find(|&key| (may_guess || is_named(key)) && header.file_key(key).is_ok())
            {
                keys::warn_of_ended_generation(key.identity());
            }
            return Ok(file_key);
        }
        Err(failure) => failure,
    };
    for recipient in header.recipients() {
        let RecipientInfo::Identity { identity, .. } = recipient else { continue };
        let held = all.iter().map(IdentityKey::identity).filter(|it| it.id() == identity.id());
        let held: Vec<_> = held.map(Identity::generation).collect();
        if held.is_empty() || held.contains(&identity.generation()) {
            continue;
        }
        return Err(failure.hint(if held.iter().all(|&it| it < identity.generation()) {
            "this id was reissued, and the file needs the new key: get it with `byname fetch`"
        } else {
            "the file is encrypted to a key that has been replaced: it is old, or its sender has no current \
             status; `byname fetch` also gets the earlier keys that you may have"
        }));
    }
    Err(failure)
}
