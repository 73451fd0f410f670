//! A script of `js/bench` that times the npm package's modules when it is asked to.

#![expect(clippy::missing_panics_doc, reason = "a benchmark ends at any failure")]

use std::{
    cell::RefCell,
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
};

/// It answers each line with a line, and ends with its input.
pub struct NodeScript(RefCell<Child>);

impl NodeScript {
    /// Starts it.
    pub fn start(script: &str, arguments: &[&str]) -> Self {
        let mut node = Command::new("node");
        node.arg(format!("{}/../js/bench/{script}", env!("CARGO_MANIFEST_DIR"))).args(arguments);
        Self(node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap().into())
    }

    /// The numbers that it answers with.
    pub fn ask(&self, request: &str) -> Vec<f64> {
        let (node, mut line) = (&mut *self.0.borrow_mut(), String::new());
        writeln!(node.stdin.as_mut().unwrap(), "{request}").unwrap();
        BufReader::new(node.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.ends_with('\n'), "the script ended");
        line.split_whitespace().map(|number| number.parse().unwrap()).collect()
    }
}
