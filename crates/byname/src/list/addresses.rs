//! The addresses of a mail's To line, as mail programs show and wrap it.

use alloc::{format, string::String, vec::Vec};

use mail_parser::parsers::MessageStream;

use super::{
    Line, Row,
    cell::{SEPARATORS, is_comment, quoted, unpadded},
};
use crate::Result;

/// Any other label may be that of the sender.
const RECIPIENT_LABELS: &str =
    "to cc bcc an à a para aan till til do komu kopie copie кому копия 宛先 收件人 抄送";
const WIDE_SEPARATORS: [char; 3] = ['，', '；', '、'];

/// Whether a line has more than one address with its name.
pub(super) fn is_list(line: &str) -> bool {
    let has_more =
        line.contains(SEPARATORS) || line.contains(WIDE_SEPARATORS) || line.ends_with(">>");
    split_label(line).is_some_and(|(label, _)| names_recipients(label) || line.contains('@'))
        || (line.contains('@') && has_more)
}

/// `To:` in any language, and the rest. No space follows the colon of `mailto:` or `sip:`.
pub(super) fn split_label(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = line.split_once([':', '：'])?;
    let is_words = label.chars().all(|it| it.is_alphabetic() || it == '-' || it.is_whitespace());
    let is_label =
        rest.starts_with(char::is_whitespace) || !label.is_ascii() || names_recipients(label);
    (is_words && is_label).then_some((label.trim(), rest))
}

fn names_recipients(label: &str) -> bool {
    let label = label.trim().to_lowercase();
    RECIPIENT_LABELS.split(' ').any(|it| it == label)
}

/// Whether a line break has cut a name from its address.
pub(super) fn continues(line: &str, next: &str) -> bool {
    let (line, start) = (unpadded(line), next.trim_start());
    let last = line.rsplit(SEPARATORS).next().unwrap_or_default();
    let is_cut =
        !line.is_empty() && !last.contains('@') && !is_comment(line) && !line.starts_with('{');
    // Only these signs tell a cut name from an entry of its own.
    is_cut
        && start.contains('<')
        && (line.contains('<')
            || line.matches('"').count() % 2 == 1
            || split_label(line).is_some()
            || (line.contains('@') && start.len() < next.len())
            || (line.contains(' ') && start.starts_with('<')))
}

/// An entry keeps its name if that has an @, because the reader of names refuses a second address there.
pub(super) fn split(line: &str, is_among_labels: bool) -> Result<Vec<Line>> {
    let (label, line) = split_label(line).unwrap_or(("to", line));
    ensure!(
        names_recipients(label) || !is_among_labels,
        InvalidList,
        "{} may name a mail's sender; keep only the lines of its recipients, without their labels",
        quoted(label)
    );
    let line = without_links(line).replace(['\t', '；'], ";").replace(WIDE_SEPARATORS, ",") + "\n";
    let parsed = MessageStream::new(line.as_bytes()).parse_address();
    let mut entries = parsed.as_address().into_iter().flat_map(mail_parser::Address::iter);
    let (mut found, mut rest, mut unread) = (Vec::new(), &*line, line.matches('@').count());
    while let Some(entry) = entries.next() {
        let name = entry.name().unwrap_or_default();
        let (name, address) = match entry.address() {
            Some(address) => (name, address),
            None if name.contains('@') => ("", name),
            // Outlook writes `Last, First <address>` with no quotes.
            None => {
                let has_comma =
                    rest.split_once(name).is_some_and(|(_, after)| after.starts_with(','));
                let is_one_name = |(first, _): &(&str, &str)| {
                    has_comma && (!name.contains(' ') || !first.contains(' ') || line.contains(';'))
                };
                found.push(Line::Surname(name.into()));
                entries.next().and_then(|it| it.name().zip(it.address())).filter(is_one_name).ok_or_else(|| {
                    error!(
                        InvalidList,
                        "this line has several fields, and {} has no address; give one, or, if this is a table, \
                         add a header row",
                        quoted(name)
                    )
                })?
            }
        };
        rest = rest.split_once(address).map_or("", |(_, after)| after);
        let text = if name.contains('@') { format!("{name} <{address}>") } else { address.into() };
        unread = unread.wrapping_sub(text.matches('@').count());
        found.push(Line::Entry(Row::new(text)));
    }
    // The parser is lenient, and takes whatever precedes a colon for the name of a group.
    ensure!(
        unread == 0,
        InvalidList,
        "not every address of this line can be read; put one address on each line"
    );
    ensure!(!found.is_empty(), InvalidList, "this line has no address");
    Ok(found)
}

/// Outlook repeats an address as a link: `kim@example.org<mailto:kim@example.org>`.
fn without_links(line: &str) -> String {
    let mut parts = line.split("<mailto:");
    let mut text = String::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.split_once('>').filter(|(target, _)| text.ends_with(target)) {
            Some((_, after)) => text.push_str(after),
            None => text.extend(["<mailto:", part]),
        }
    }
    text
}
