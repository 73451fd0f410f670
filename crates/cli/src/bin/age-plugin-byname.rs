//! Lets age, rage and sops encrypt to names.

fn main() -> std::process::ExitCode {
    byname_cli::plugin::main()
}
