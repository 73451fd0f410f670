//! Compiles Valgrind's requests, which are macros of C.

fn main() {
    println!("cargo::rerun-if-changed=src/memcheck.c");
    cc::Build::new().file("src/memcheck.c").warnings_into_errors(true).compile("memcheck");
}
