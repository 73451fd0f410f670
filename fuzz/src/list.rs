//! Lists of identities. An input is a list's file.

use byname::list::{Columns, List};

use crate::{Outcome, Target, reference::text};

/// A list that is read has entries in the order of its lines, and means the same however it is saved.
pub const TARGET: Target = Target { name: "list", check, seeds };

fn seeds() -> Vec<Vec<u8>> {
    let lists = [
        "# staff\nkim@x.org\n\"Lee <lee@x.org>\"\n{\"id\":\"max\"}\n",
        "Devices 2027;;\nSerial;Site;Note\n=\"0017\";north;\"a\nb\"\n8901260123456780017;south;\n",
        "Name,E-Mail,UPN\n\"Park, Kim\",kim@bücher.example,kim@bücher.example\n",
        "To: \"Park, Kim\" <kim@x.org>; Rao, Lee\n <lee@x.org>, max@x.org (Max)\n",
    ];
    lists.map(Vec::from).into()
}

fn check(file: &[u8]) -> Outcome {
    let entries = read(file)?;
    assert!(!entries.is_empty() && entries.is_sorted_by_key(|(line, _)| *line));
    if str::from_utf8(file).is_ok_and(|it| !it.contains(['\r', '\u{feff}'])) {
        for saved in text::spellings(file) {
            assert_eq!(read(&saved).as_ref(), Some(&entries));
        }
    }
    Some(())
}

fn read(file: &[u8]) -> Option<Vec<(usize, String)>> {
    let mut entries = Vec::new();
    let notes = List::parse(file, &Columns::default())
        .and_then(|list| list.for_each(|line, row| row.map(|it| entries.push((line, it.text)))));
    let said = notes.as_ref().map_or_else(ToString::to_string, |notes| notes.concat());
    assert!(!said.contains(char::is_control));
    notes.ok().map(|_| entries)
}
