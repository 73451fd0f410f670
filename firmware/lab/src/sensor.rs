//! The two examples, built as `docs/devices.md` says, for an authority that the command line made.

use std::{
    env, fs,
    path::Path,
    process::{Command, Output, Stdio},
};

use tempfile::TempDir;

use crate::{
    Core,
    build::{Image, Library, target_folder},
    fleet::Seeded,
    in_repository, run,
};

/// A folder with `authority.pub`, `sensor.key` and `gateway.key`, which also holds the board's files.
pub struct Site {
    schemes: [&'static str; 2],
    folder: TempDir,
}

impl Site {
    /// With these two schemes.
    pub fn new(schemes @ [encryption, signature]: [&'static str; 2]) -> Self {
        let site = Self { schemes, folder: TempDir::new().unwrap() };
        site.shell(&format!(
            "byname setup . --period year --allow-weak --encryption {encryption} --signature {signature}
             byname extract -m authority.key sensor-17 -o sensor.key
             byname extract -m authority.key gateway -o gateway.key"
        ));
        fs::write(site.path().join("random"), Seeded::new(1).take(256)).unwrap();
        site
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A script in the folder, with `byname` and `gateway.sh` on its path. `BYNAME_BUILD` has the first.
    pub fn script(&self, text: &str) -> Command {
        let programs =
            env::var_os("BYNAME_BUILD").map_or(target_folder().join("debug"), Into::into);
        assert!(programs.join("byname").is_file(), "the command line is not built: use make");
        let path = env::var_os("PATH").unwrap_or_default();
        let path = [programs, in_repository("firmware")].into_iter().chain(env::split_paths(&path));
        let mut bash = Command::new("bash");
        bash.env("PATH", env::join_paths(path).unwrap()).env("BYNAME_AUTHORITY", "authority.pub");
        bash.envs(["XDG_STATE_HOME", "XDG_CONFIG_HOME"].map(|name| (name, self.path())));
        bash.current_dir(self.path()).stdin(Stdio::null()).args(["-euo", "pipefail", "-c", text]);
        bash
    }

    /// What a script prints, which must succeed.
    pub fn shell(&self, text: &str) -> String {
        String::from_utf8(run(&mut self.script(text))).unwrap()
    }

    fn export(&self, core: Core, format: &str, file: &str) {
        let size = if core == Core::M0 { "--small" } else { "" };
        self.shell(&format!(
            "byname export --format {format} {size} -k sensor.key --to gateway -o {file} --force"
        ));
    }

    /// The link fails if it does not fit the board's flash, and a run if its stack does not fit.
    pub fn sensor_in_c(&self, core: Core) -> Image {
        self.export(core, "c", "bundle.h");
        let library = Library::new(core, &self.schemes);
        let flags = [format!("-I{}", self.path().display())].into_iter().chain(library.flags());
        Image::link(core, &[], &["firmware/sensor-c/sensor.c"], flags)
    }

    /// The same for the M4, built by `CMake`.
    pub fn sensor_by_cmake(&self) -> Image {
        self.export(Core::M4, "c", "bundle.h");
        let library = Library::new(Core::M4, &self.schemes);
        let (source, prefix) = (in_repository("firmware/sensor-c"), library.prefix().display());
        self.shell(&format!(
            "cmake -S '{}' -B build -DCMAKE_PREFIX_PATH='{prefix}' -DBUNDLE_DIR=\"$PWD\"; cmake --build build",
            source.display()
        ));
        Image::copy_of(Core::M4, &self.path().join("build/sensor.elf"))
    }

    /// As [`sensor_in_c`](Self::sensor_in_c). `features` are those of the `byname` crate.
    pub fn sensor_in_rust(&self, core: Core, features: &str) -> Image {
        self.export(core, "raw", "bundle.bin");
        let built = target_folder().join("sensor-rust");
        let mut cargo = Command::new("cargo");
        cargo.current_dir(in_repository("firmware/sensor-rust"));
        cargo.env("BUNDLE", self.path().join("bundle.bin")).env("CARGO_TARGET_DIR", &built);
        run(cargo.args([
            "build",
            "--locked",
            "--release",
            "--target",
            &core.setting("target"),
            "--features",
            features,
        ]));
        Image::copy_of(core, &built.join(core.setting("target")).join("release/sensor"))
    }

    /// Runs a sensor while `radio` reads its packet and writes the reply.
    pub fn exchange(&self, sensor: &Image, radio: &str) -> Output {
        self.shell("rm -f uplink downlink; mkfifo uplink downlink");
        // The pipes are opened whatever `radio` does, so the sensor never waits for ever.
        let radio = format!("exec <uplink >downlink; {radio}");
        let mut radio = self.script(&radio).stderr(Stdio::null()).spawn().unwrap();
        let output = sensor.qemu(self.path()).output().unwrap();
        radio.kill().unwrap();
        radio.wait().unwrap();
        output
    }
}
