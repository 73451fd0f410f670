//! Lets git sign commits and tags as a name.

fn main() -> std::process::ExitCode {
    byname_cli::git::main()
}
