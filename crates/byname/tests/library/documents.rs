//! The Rust and C in the README and under `docs/` is quoted from examples that other tests run.

use std::{
    fs,
    path::{Path, PathBuf},
};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The text of each file with this extension, at or under `path`.
fn texts(path: &Path, extension: &str) -> Vec<String> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        entries.flat_map(|entry| texts(&entry.unwrap().path(), extension)).collect()
    } else if path.extension().is_some_and(|it| it == extension) {
        vec![fs::read_to_string(path).unwrap()]
    } else {
        Vec::new()
    }
}

/// Each fenced block that begins with this word.
fn blocks<'a>(text: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// Whether `example` has these lines, in their order.
fn quotes(block: &str, example: &str) -> bool {
    let mut lines = example.lines().map(|line| line.trim_start_matches([' ', '/', '!']));
    let mut quoted = block.lines().map(|line| line.trim_start_matches([' ', '/']));
    quoted.all(|wanted| lines.any(|line| line == wanted))
}

#[test]
fn each_block_is_quoted_from_an_example() {
    let sources = texts(&in_repository("crates/byname/src"), "rs");
    let doctests: Vec<_> = sources.iter().flat_map(|source| blocks(source, "")).collect();
    let programs = texts(&in_repository("crates/ffi/examples"), "c");
    let pages = ["README.md", "docs"].map(|path| texts(&in_repository(path), "md")).concat();

    for (language, examples) in
        [("rust", doctests), ("c", programs.iter().map(String::as_str).collect())]
    {
        let quoted: Vec<_> = pages.iter().flat_map(|page| blocks(page, language)).collect();
        assert!(!quoted.is_empty(), "no {language} was found");
        for block in quoted {
            assert!(
                examples.iter().any(|example| quotes(block, example)),
                "no test runs:\n{block}"
            );
        }
    }
}
