//! Every property, on its seeds and on each input that once broke it.

use byname_fuzz::Target;

fn run(target: &Target) {
    let seeds = (target.seeds)();
    assert!(!seeds.is_empty());
    for (index, seed) in seeds.iter().enumerate() {
        println!("seed {index}");
        assert!((target.check)(seed).is_some(), "a seed was refused");
    }
    for (name, input) in target.findings() {
        println!("{name}");
        (target.check)(&input);
    }
}

macro_rules! tests {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run(&byname_fuzz::$name::TARGET);
        }
    )*};
}

tests!(
    age_header,
    armor,
    ceremony,
    channel,
    fleet,
    git_object,
    identity,
    keys,
    list,
    sealed,
    server_reply,
    server_request,
    signature,
    signed_file,
    status,
    trust_list
);
