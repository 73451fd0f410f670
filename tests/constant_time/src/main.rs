//! Runs one check, by name, or lists them all. `scripts/test-constant-time.sh` has Valgrind run each.
//!
//! All randomness and every plaintext count as undefined, and so does whatever is computed from them.
//! Valgrind then reports each branch and each address that depends on a secret.

mod cryptid;
mod leaks;
mod long_fields;
mod memcheck;
mod primitives;
mod protocols;
mod schemes;

use byname_schemes::rfc5091::Dialect;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

type Check = (&'static str, fn(&str) -> Outcome);

fn checks() -> Vec<Check> {
    let mut checks: Vec<Check> = vec![];
    checks.extend(byname::encryption_schemes().map::<Check, _>(|it| (it.name, schemes::encrypt)));
    // An encryption scheme has this name too.
    let signatures = byname::signature_schemes().filter(|it| it.name != "hybrid");
    checks.extend(signatures.map::<Check, _>(|it| (it.name, schemes::sign)));
    checks.extend::<[Check; _]>([
        ("hybrid-signature", |_| schemes::sign("hybrid")),
        ("rfc5091", |_| cryptid::check(Dialect::Rfc5091).map_err(|error| error.describe().into())),
        ("cryptid", |_| cryptid::check(Dialect::CryptId).map_err(|error| error.describe().into())),
        ("long-fields", |_| long_fields::check()),
        ("key-files", |_| protocols::key_files()),
        ("files", |_| protocols::files()),
        ("channel", |_| protocols::channel()),
        ("transport", |_| protocols::transport()),
        ("renewal", |_| protocols::renewal()),
        ("enrolment", |_| protocols::enrolment()),
        ("packets", |_| protocols::packets()),
        ("ceremony", |_| protocols::ceremony()),
        ("split", |_| protocols::split()),
        ("cham", |_| primitives::cham()),
        ("hashes", |_| primitives::hashes()),
        ("ecdh", |_| primitives::ecdh()),
        ("leak-by-branch", |_| leaks::branch()),
        ("leak-by-address", |_| leaks::address()),
        ("leak-by-search", |_| leaks::search()),
        ("leak-by-atomic-blocks", |_| leaks::atomic_blocks()),
    ]);
    checks
}

fn main() -> Outcome {
    let Some(wanted) = std::env::args().nth(1) else {
        for (name, _) in checks() {
            println!("{name}");
        }
        return Ok(());
    };
    if cfg!(feature = "fastest") {
        memcheck::byname_assume_adx_in_blst();
    }
    let (name, check) =
        checks().into_iter().find(|(name, _)| *name == wanted).ok_or("there is no such check")?;
    check(name)
}
