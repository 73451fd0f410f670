//! Builds the firmware, runs it under QEMU, and reads its traces, for the tests and the benchmark.

#![allow(clippy::missing_panics_doc, reason = "a test or a benchmark ends at any failure")]

pub mod build;
pub mod cycles;
pub mod fleet;
pub mod linux;
pub mod paper;
pub mod probe;
pub mod sensor;
pub mod trace;

use std::{
    path::{Path, PathBuf},
    process::Command,
};

/// A board's processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Core {
    /// Cortex-M0.
    M0,
    /// Cortex-M4.
    M4,
    /// Cortex-M4, with floats in registers.
    M4F,
    /// Cortex-M7.
    M7,
    /// Likewise with floats in registers.
    M7F,
    /// Cortex-M33.
    M33,
    /// Likewise with floats in registers.
    M33F,
    /// 32-bit RISC-V.
    Rv32,
}

impl Core {
    /// As GCC and the scripts have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::M0 => "cortex-m0",
            Self::M4 => "cortex-m4",
            Self::M4F => "cortex-m4f",
            Self::M7 => "cortex-m7",
            Self::M7F => "cortex-m7f",
            Self::M33 => "cortex-m33",
            Self::M33F => "cortex-m33f",
            Self::Rv32 => "rv32imc",
        }
    }

    /// One of the variables of `cores.sh`.
    pub fn setting(self, variable: &str) -> String {
        let script =
            format!("source firmware/cores.sh; choose_core {}; printf %s ${variable}", self.name());
        String::from_utf8(run(Command::new("bash")
            .args(["-c", &script])
            .current_dir(in_repository(""))))
        .unwrap()
    }
}

/// A path in the repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The standard output of a command that must succeed.
pub fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let said = [&output.stderr, &output.stdout].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}: {}\n{}{}", output.status, said[0], said[1]);
    output.stdout
}
