//! Prints `byname.h`.

use std::{io::stdout, path::Path};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml"))?;
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("../src/lib.rs"));
    builder.generate()?.write(stdout());
    Ok(())
}
