//! Commits and tags. An input is what git asks `byname-git` to sign.

#[path = "../../crates/cli/src/git/object.rs"]
mod object;

use crate::{Outcome, Target};

/// The maker is the one whom every reader of the header finds, from either end.
pub const TARGET: Target = Target { name: "git_object", check, seeds };

fn seeds() -> Vec<Vec<u8>> {
    let objects = [
        "tree 0\nauthor Lee <lee@x.org> 1 +0000\ncommitter Kim <kim@x.org> 1 +0000\n\ncommitter\n",
        "object 0\ntype commit\ntag v1\ntagger Kim <kim@x.org> 1 +0000\n\nFirst\n",
    ];
    objects.map(Vec::from).into()
}

fn check(input: &[u8]) -> Outcome {
    let object::Maker { role, address } = object::maker(input).ok()?;
    let text = String::from_utf8_lossy(input);
    let (header, start) = (text.split("\n\n").next().unwrap(), format!("\n{role} "));
    for (_, rest) in [header.split_once(&start).unwrap(), header.rsplit_once(&start).unwrap()] {
        let line = rest.split('\n').next().unwrap();
        assert_eq!(line.split_once('<').unwrap().1.split_once('>').unwrap().0, address);
        assert_eq!(line.rsplit_once('>').unwrap().0.rsplit_once('<').unwrap().1, address);
    }
    Some(())
}
