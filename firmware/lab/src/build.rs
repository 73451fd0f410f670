//! Libraries and images, made by the scripts that users have.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use crate::{Core, in_repository, run};

/// The C library, laid out in a folder of its own.
pub struct Library {
    prefix: TempDir,
}

impl Library {
    /// For this machine.
    pub fn for_host() -> Self {
        Self::build(&[])
    }

    /// For a device, with these schemes.
    pub fn new(core: Core, features: &[&str]) -> Self {
        Self::build(&[&[core.name()], features].concat())
    }

    fn build(arguments: &[&str]) -> Self {
        let prefix = TempDir::new().unwrap();
        run(Command::new(in_repository("scripts/build-c.sh")).arg(prefix.path()).args(arguments));
        Self { prefix }
    }

    /// Where its `include` and `lib` are.
    pub fn prefix(&self) -> &Path {
        self.prefix.path()
    }

    /// The bytes that these functions take, with all that they call.
    pub fn flash_for(&self, functions: &[&str]) -> usize {
        let (mut link, linked) = (Command::new("arm-none-eabi-ld"), self.prefix().join("linked"));
        link.args(["--gc-sections", "--entry=0", "--defsym=FLASH_LEN=1M", "--defsym=RAM_LEN=0"]);
        link.args(["--defsym=FLASH_START=0", "--defsym=RAM_START=0x20000000"]);
        link.args(functions.iter().map(|function| format!("--require-defined={function}")));
        link.arg("-T").arg(in_repository("firmware/board/image.ld"));
        run(link.arg("-o").arg(&linked).arg(self.prefix().join("lib/libbyname.a")));
        sizes(&linked)[0]
    }

    /// What pkg-config tells a compiler.
    pub fn flags(&self) -> Vec<String> {
        let mut command = Command::new("pkg-config");
        command.env("PKG_CONFIG_PATH", self.prefix().join("lib/pkgconfig"));
        let flags = run(command.args(["--static", "--cflags", "--libs", "byname"]));
        String::from_utf8(flags).unwrap().split_whitespace().map(Into::into).collect()
    }
}

/// A linked program.
pub struct Image {
    /// What it runs on.
    pub core: Core,
    folder: TempDir,
}

impl Image {
    /// Links C for a board. `sizes` are variables of `link.sh`.
    pub fn link<A: AsRef<OsStr>>(
        core: Core,
        sizes: &[(&str, &str)],
        sources: &[&str],
        arguments: impl IntoIterator<Item = A>,
    ) -> Self {
        let image = Self { core, folder: TempDir::new().unwrap() };
        let mut link = Command::new(in_repository("firmware/link.sh"));
        link.envs(sizes.iter().copied()).arg(core.name()).arg(image.path());
        run(link.args(sources.iter().map(|source| in_repository(source))).args(arguments));
        image
    }

    /// Keeps a copy of one that was built in another way.
    pub fn copy_of(core: Core, path: &Path) -> Self {
        let image = Self { core, folder: TempDir::new().unwrap() };
        std::fs::copy(path, image.path()).unwrap();
        image
    }

    /// The ELF file.
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("image.elf")
    }

    /// The bytes of its flash, and those of its variables.
    pub fn sizes(&self) -> [usize; 2] {
        sizes(&self.path())
    }

    /// The command that runs it, with its board's files in `folder`.
    pub fn qemu(&self, folder: &Path) -> Command {
        let mut command = Command::new(in_repository("firmware/run.sh"));
        command.current_dir(folder).arg(self.core.name()).arg(self.path());
        command
    }
}

fn sizes(elf: &Path) -> [usize; 2] {
    let table = String::from_utf8(run(Command::new("arm-none-eabi-size").arg(elf))).unwrap();
    let numbers: Vec<usize> = table.split_whitespace().filter_map(|it| it.parse().ok()).collect();
    let [text, data, bss] = *numbers.first_chunk().unwrap();
    [text + data, data + bss]
}

/// Where cargo puts what it builds.
pub fn target_folder() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| in_repository("target"), Into::into)
}
