//! A script that times the npm package or the Python package when it is asked to.

#![expect(clippy::missing_panics_doc, reason = "a benchmark ends at any failure")]

use std::{
    cell::RefCell,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
};

/// It answers each line with a line, and ends with its input.
pub struct Script(RefCell<Child>);

impl Script {
    /// Starts the script at this path in the repository.
    pub fn start(interpreter: &str, path: &str, arguments: &[&str]) -> Self {
        let mut command = Command::new(interpreter);
        command.arg(format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"))).args(arguments);
        Self(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap().into())
    }

    /// The numbers that it answers with.
    pub fn ask(&self, request: &str) -> Vec<f64> {
        let (child, mut line) = (&mut *self.0.borrow_mut(), String::new());
        writeln!(child.stdin.as_mut().unwrap(), "{request}").unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.ends_with('\n'), "the script ended");
        line.split_whitespace().map(|number| number.parse().unwrap()).collect()
    }
}
