use proptest::{prelude::*, test_runner::RngSeed};

use super::object::{Maker, maker};

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn only_the_header_names_the_maker(
        name in "[^<>\n\0]*", address in "[^<>\n\0]*", message in "(committer L <l> 1 +0000\n|.)*"
    ) {
        let commit = format!(
            "tree 0\nauthor A <a> 1 +0000\ncommitter {name} <{address}> 1 +0000\n\
             mergetag object 0\n committer M <m> 1 +0000\n\n{message}"
        );
        prop_assert_eq!(maker(commit.as_bytes()), Ok(Maker { role: "committer", address: &address }));
    }
}

#[test]
fn two_readings_are_refused() {
    for object in [
        "tree 0\ncommitter A <a> 1\ncommitter B <b> 1\n",
        "tree 0\ncommitter A <a> <b> 1\n",
        "tree 0\ncommitter A >a< 1\n",
        "tree 0\nauthor \0\ncommitter A <a> 1\n",
        "tree 0\ntagger A <a> 1\n",
        "object 0\n\ntagger A <a> 1\n",
        "certificate version 0.1\npusher A <a> 1\n",
    ] {
        assert!(maker(object.as_bytes()).is_err(), "{object}");
    }
}
