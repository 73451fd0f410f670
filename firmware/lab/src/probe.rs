//! Requests to a probe, and its replies. `probe/probe.h` has the format.

use std::{
    ffi::OsStr,
    fs,
    process::{Command, Stdio},
};

use tempfile::TempDir;

use crate::{
    Core,
    build::{Image, Library},
    fleet::Seeded,
    run,
    trace::{self, Detail, Span},
};

/// The probe has so much of the flash, and the request the rest. The M0's board has only 256 KiB.
fn flash_len(core: Core) -> u32 {
    if core == Core::M0 { 0x3_0000 } else { 0x8_0000 }
}

fn request_address(core: Core) -> u32 {
    u32::from_str_radix(core.setting("flash_start").trim_start_matches("0x"), 16).unwrap()
        + flash_len(core)
}

/// A probe also keeps its reply, so it has more than a sensor, whose own image shows what fits a board.
/// The M4's has room to sign with ML-DSA.
fn ram_len(core: Core) -> &'static str {
    if core == Core::M4 { "458752" } else { "262144" }
}

/// Unless its log is a named file, QEMU writes each field of a line by itself.
const BUFFERED_LOG: [&str; 2] = ["-D", "/dev/stderr"];

/// An image that serves requests.
pub struct Probe(pub Image);

/// One call that a probe made.
#[derive(Debug)]
pub struct Step {
    /// A `byname_status`.
    pub status: u32,
    /// The bytes of stack that the call used.
    pub stack: usize,
    /// What it wrote.
    pub output: Vec<u8>,
}

impl Step {
    /// The output of a call that must have succeeded.
    #[track_caller]
    pub fn succeeded(&self) -> &[u8] {
        assert_eq!(self.status, 0);
        &self.output
    }
}

/// What a probe is to do.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// That of its random source, or none for one that fails.
    pub seed: Option<u8>,
    /// Its name in the probe.
    pub operation: &'a str,
    /// What the probe's source says.
    pub fields: [&'a [u8]; 4],
}

impl Request<'_> {
    fn encode(&self) -> Vec<u8> {
        let random = self.seed.map_or(Vec::new(), |seed| Seeded::new(seed).take(512));
        let operation = format!("{}\0", self.operation);
        let mut bytes = Vec::new();
        for field in [&random[..], operation.as_bytes()].iter().chain(&self.fields) {
            bytes.extend(u32::try_from(field.len()).unwrap().to_le_bytes());
            bytes.extend(*field);
            bytes.resize(bytes.len().next_multiple_of(4), 0);
        }
        bytes
    }
}

impl Probe {
    /// With the C library, which has these schemes. The first step of each reply loads the bundle.
    pub fn of_library(core: Core, features: &[&str]) -> Self {
        Self::with(core, &Library::new(core, features))
    }

    /// The same, for one that is built.
    pub fn with(core: Core, library: &Library) -> Self {
        Self::link(core, "firmware/probe/library.c", library.flags())
    }

    pub(crate) fn link<A: AsRef<OsStr>>(
        core: Core,
        source: &str,
        flags: impl IntoIterator<Item = A>,
    ) -> Self {
        let (address, flash_len) = (request_address(core), flash_len(core).to_string());
        let mut flags: Vec<_> = flags.into_iter().map(|flag| flag.as_ref().to_owned()).collect();
        flags.push(format!("-Wl,--defsym=request={address}").into());
        let sizes = [("FLASH_LEN", &*flash_len), ("RAM_LEN", ram_len(core))];
        Self(Image::link(core, &sizes, &["firmware/probe/probe.c", source], flags))
    }

    /// Its steps.
    pub fn run(&self, request: Request<'_>) -> Vec<Step> {
        self.serve(request, |mut qemu| drop(run(&mut qemu)))
    }

    /// Its steps, each with its trace.
    pub fn trace(&self, request: Request<'_>, detail: Detail) -> Vec<(Step, Span)> {
        let mut spans = Vec::new();
        let steps = self.serve(request, |mut qemu| {
            let mut qemu = qemu
                .args(detail.flags())
                .args(BUFFERED_LOG)
                .stderr(Stdio::piped())
                .spawn()
                .unwrap();
            spans = trace::read(self.0.core, trace::in_batches(qemu.stderr.take().unwrap()));
            assert!(qemu.wait().unwrap().success());
        });
        assert_eq!(steps.len(), spans.len());
        steps.into_iter().zip(spans).collect()
    }

    fn serve(&self, request: Request<'_>, start: impl FnOnce(Command)) -> Vec<Step> {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("request"), request.encode()).unwrap();
        let mut qemu = self.0.qemu(folder.path());
        let address = request_address(self.0.core);
        qemu.args(["-device", &format!("loader,file=request,addr={address},force-raw=on")]);
        if self.0.core == Core::M0 {
            qemu.args(["-global", &format!("nrf51-soc.sram-size={}", ram_len(Core::M0))]);
        }
        start(qemu);
        steps(&fs::read(folder.path().join("uplink")).unwrap())
    }
}

fn steps(mut reply: &[u8]) -> Vec<Step> {
    let mut steps = Vec::new();
    while let Some(heading) = reply.split_off(..12) {
        let [status, stack, len] =
            [0, 1, 2].map(|word| u32::from_le_bytes(heading.as_chunks().0[word]));
        let output = reply.split_off(..len.next_multiple_of(4) as usize).unwrap();
        steps.push(Step { status, stack: stack as usize, output: output[..len as usize].to_vec() });
    }
    steps
}
