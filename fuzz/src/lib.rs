//! A property of each of Byname's parsers. `docs/testing.md` says how to run them.

#![allow(clippy::missing_panics_doc, reason = "a panic is how a property fails")]

pub mod age_header;
pub mod armor;
pub mod ceremony;
pub mod channel;
pub mod fleet;
pub mod git_object;
pub mod identity;
pub mod keys;
pub mod list;
mod reference;
pub mod sealed;
pub mod server_reply;
pub mod server_request;
pub mod signature;
pub mod signed_file;
pub mod status;
mod stored;
pub mod trust_list;

use std::{fs, path::Path};

/// One parser, or a family of them.
pub struct Target {
    /// That of its binary, and of its folders in `corpus/` and `findings/`.
    pub name: &'static str,
    /// Panics unless the property holds for this input.
    pub check: fn(&[u8]) -> Outcome,
    /// Inputs that are all accepted.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// `Some` if a parser took the input, so that the property had something to check.
pub type Outcome = Option<()>;

impl Target {
    /// Writes the seeds and the findings where cargo-fuzz looks for its corpus.
    pub fn fill_corpus(&self) {
        let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(self.name);
        fs::create_dir_all(&corpus).unwrap();
        let seeds = (0..).map(|index| format!("seed-{index}")).zip((self.seeds)());
        for (name, input) in seeds.chain(self.findings()) {
            fs::write(corpus.join(name), input).unwrap();
        }
    }

    /// The name and the bytes of each input that once broke the property.
    pub fn findings(&self) -> Vec<(String, Vec<u8>)> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("findings").join(self.name);
        if !folder.exists() {
            return Vec::new();
        }
        let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
        entries
            .map(|it| (it.file_name().display().to_string(), fs::read(it.path()).unwrap()))
            .collect()
    }
}
