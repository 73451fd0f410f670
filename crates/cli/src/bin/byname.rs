//! Encrypt to a name and sign as a name.

fn main() -> std::process::ExitCode {
    byname_cli::main()
}
