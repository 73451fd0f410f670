//! The addresses of a mail's To line, as mail programs show and wrap it.

use alloc::{format, string::String, vec::Vec};

use mail_parser::parsers::MessageStream;

use super::cell::{SEPARATORS, is_comment, quoted, unpadded};
use crate::Result;

/// Whether a line has an address, and more than that address with its name.
pub(super) fn is_list(line: &str) -> bool {
    let has_label = line.split_once(':').is_some_and(|(label, rest)| is_label(label, rest));
    line.contains('@') && (has_label || line.contains(SEPARATORS))
}

/// `To:` in any language. No space follows the colon of `mailto:` or `sip:`.
fn is_label(label: &str, rest: &str) -> bool {
    let is_word = label.trim_end().chars().all(|it| it.is_alphabetic() || it == '-');
    is_word && (rest.starts_with(char::is_whitespace) || label.eq_ignore_ascii_case("to"))
}

/// Whether a line break has cut a name from its address.
pub(super) fn continues(line: &str, next: &str) -> bool {
    let (line, start) = (unpadded(line), next.trim_start());
    let last = line.rsplit(SEPARATORS).next().unwrap_or_default();
    let is_cut =
        !line.is_empty() && !last.contains('@') && !is_comment(line) && !line.starts_with('{');
    // Only these signs tell a cut name from an entry of its own.
    let is_mail = line.contains('<')
        || line.matches('"').count() % 2 == 1
        || line.split_once(':').is_some_and(|(label, rest)| is_label(label, rest))
        || (line.contains('@') && start.len() < next.len());
    is_cut && start.contains('<') && (is_mail || start.starts_with('<'))
}

/// Each address, with its name if that has an @: the reader of names refuses a second address there.
pub(super) fn split(line: &str) -> Result<Vec<String>> {
    let (label, line) =
        line.split_once(':').filter(|(label, rest)| is_label(label, rest)).unwrap_or(("", line));
    ensure!(
        !["from", "sender", "reply-to", "von", "de"]
            .iter()
            .any(|it| label.trim().eq_ignore_ascii_case(it)),
        InvalidList,
        "this line names a mail's sender, and not its recipients; remove the line"
    );
    let mut addresses = Vec::new();
    let header = format!("{}\n", line.replace('\t', ";"));
    let parsed = MessageStream::new(header.as_bytes()).parse_address();
    let mut entries = parsed.as_address().into_iter().flat_map(mail_parser::Address::iter);
    let mut rest = line;
    while let Some(entry) = entries.next() {
        let name = entry.name().unwrap_or_default();
        let (name, address) = match entry.address() {
            Some(address) => (name, address),
            None if name.contains('@') => ("", name),
            // Outlook writes `Last, First <address>` with no quotes.
            None => {
                let given = entries.next().and_then(|it| it.name().zip(it.address()));
                let has_comma =
                    rest.split_once(name).is_some_and(|(_, after)| after.starts_with(','));
                let is_one_name = |(first, _): &(&str, &str)| {
                    has_comma && (!name.contains(' ') || !first.contains(' ') || line.contains(';'))
                };
                given.filter(is_one_name).ok_or_else(|| {
                    error!(
                        ColumnNeeded,
                        "this line has several fields, and {} has no address; put one identity on each line, or \
                         add a header row",
                        quoted(name)
                    )
                })?
            }
        };
        rest = rest.split_once(address).map_or("", |(_, after)| after);
        addresses.push(if name.contains('@') {
            format!("{name} <{address}>")
        } else {
            address.into()
        });
    }
    // The parser is lenient, and takes whatever precedes a colon for the name of a group.
    let count = |text: &str| text.matches('@').count();
    ensure!(
        addresses.iter().map(|it| count(it)).sum::<usize>() == count(line),
        InvalidList,
        "not every address of this line can be read; put one address on each line"
    );
    Ok(addresses)
}
