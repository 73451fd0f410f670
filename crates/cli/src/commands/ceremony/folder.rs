//! A holder's folder: the secret state, the messages to send, and at the end the share.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    rc::Rc,
};

use byname::{
    ObjectKind, Passphrase, PublicParams,
    ceremony::{Ceremony, Message},
    split::Share,
};

use crate::{
    commands::setup::{PUBLIC_NAME, share_name},
    failure::{About, Failure, Result},
    input::{Inputs, start_of},
    output::{Content, Destination},
    passphrase::PassphraseArgs,
    staged::folder_of,
    terminal,
};

const STATE_NAME: &str = "ceremony.state";

pub struct Folder<'a> {
    pub path: &'a Path,
    pub inputs: Inputs,
    /// Protects the state, and then the share.
    pub passphrase: Option<Rc<Passphrase>>,
    /// Two steps at once could sign two different messages.
    _lock: Option<File>,
}

impl<'a> Folder<'a> {
    pub fn lock(path: &'a Path) -> Self {
        Self {
            path,
            inputs: Inputs::default(),
            passphrase: None,
            _lock: byname_fs::lock_folder(path),
        }
    }

    pub fn has_state(&self) -> bool {
        self.path.join(STATE_NAME).exists()
    }

    pub fn has_authority(&self) -> bool {
        self.path.join(PUBLIC_NAME).exists()
    }

    pub fn has(&self, params: &PublicParams) -> bool {
        fs::read(self.path.join(PUBLIC_NAME))
            .is_ok_and(|file| file == params.serialize().as_bytes())
    }

    /// The folder of a `setup` has an authority too, but no messages.
    pub fn is_finished(&self) -> bool {
        !self.has_state()
            && self.has_authority()
            && self.messages(&[]).is_ok_and(|it| !it.is_empty())
    }

    pub fn load(&mut self, args: &PassphraseArgs) -> Result<Ceremony> {
        if self.is_finished() {
            return Err(Failure::new(format!(
                "the ceremony in {} is already finished",
                self.path.display()
            )));
        }
        if !self.has_state() {
            return Err(Failure::new(format!(
                "there is no unfinished ceremony in {}",
                self.path.display()
            ))
            .hint("name your own folder first; `byname ceremony join` makes it"));
        }
        let path = self.path.join(STATE_NAME);
        let (name, file) = (path.display().to_string(), self.inputs.read_object(&path)?);
        let is_protected = Passphrase::protects(&file);
        let file = args.unprotect(&self.inputs, &name, file)?;
        self.passphrase = args.last_used().filter(|_| is_protected);
        Ceremony::parse(&file).about(name)
    }

    pub fn save(&self, ceremony: &Ceremony) -> Result<()> {
        self.write_secret(&self.path.join(STATE_NAME), &ceremony.serialize())
    }

    fn write_secret(&self, path: &Path, text: &str) -> Result<()> {
        let protected = self.passphrase.as_ref().map(|it| it.protect(text)).transpose()?;
        Destination::new(Some(path), Content::SecretKey, true)?
            .write(protected.as_deref().unwrap_or(text))
    }

    /// Call this only after [`save`](Self::save).
    pub fn send(&self, message: &Message) -> Result<()> {
        let sender = message.sender();
        let place = sender
            .number
            .map_or_else(|| format!("old-{}", sender.old_number.unwrap_or(0)), |it| it.to_string());
        let path = self.path.join(format!("{}-{place}.txt", message.step()));
        Destination::new(Some(&path), Content::PublicKey, true)?.write(message.serialize())?;
        terminal::tell(format_args!(
            "send {} to all the other holders, by any means; it holds no secret",
            path.display()
        ));
        Ok(())
    }

    /// The messages in these files and folders, or else in the holder's own folder.
    pub fn messages(&self, paths: &[PathBuf]) -> Result<Vec<Message>> {
        let (own, mut files) = ([self.path.to_owned()], Vec::new());
        for path in if paths.is_empty() { &own[..] } else { paths } {
            if !path.is_dir() {
                files.push(path.clone());
                continue;
            }
            let entries = fs::read_dir(path).and_then(|all| all.map(|it| Ok(it?.path())).collect());
            let mut entries: Vec<PathBuf> =
                entries.map_err(|error| Failure::reading(path.display(), &error))?;
            entries.sort();
            for file in entries.into_iter().filter(|it| it.is_file()) {
                if ObjectKind::find(&start_of(&file)?) == Some(ObjectKind::CeremonyMessage) {
                    files.push(file);
                }
            }
        }
        files.iter().map(|path| self.inputs.parse(path, |file| Message::parse(file))).collect()
    }

    /// Writes the result. Only what an interrupted `finish` wrote, or this authority's old public file, is replaced.
    pub fn keep(&self, params: &PublicParams, share: Option<&Share>) -> Result<()> {
        let in_the_way = |path: &Path| {
            Failure::new(format!("{} already exists", path.display()))
                .hint("move it elsewhere, and finish again")
        };
        let public = self.path.join(PUBLIC_NAME);
        let is_own = |it: PublicParams| it.fingerprint() == params.fingerprint();
        if public.exists()
            && !self.inputs.parse(&public, |file| PublicParams::parse(file)).is_ok_and(is_own)
        {
            return Err(in_the_way(&public));
        }
        if let Some(share) = share {
            let (path, text) = (self.path.join(share_name(share.number())), share.serialize());
            if path.exists() {
                let file = self.inputs.read_object(&path)?;
                let file = self
                    .passphrase
                    .as_ref()
                    .and_then(|it| it.unprotect(&file).ok())
                    .unwrap_or(file);
                if **file != *text.as_bytes() {
                    return Err(in_the_way(&path));
                }
            }
            self.write_secret(&path, &text)?;
        }
        Destination::new(Some(&public), Content::PublicKey, true)?.write(params.serialize())
    }

    pub fn erase_state(&self) -> Result<()> {
        erase(&self.path.join(STATE_NAME))
    }
}

/// Removes the file itself, and not only a link to it.
pub fn erase(path: &Path) -> Result<()> {
    let erased = fs::canonicalize(path).and_then(|path| {
        fs::remove_file(&path).and_then(|()| byname_fs::sync_folder(folder_of(&path)))
    });
    erased.map_err(|error| Failure::new(format!("cannot erase {}: {error}", path.display())))
}
