//! Who must have signed a commit or a tag. The fuzz target includes this file.

/// The person whom an object names as its maker.
#[derive(Debug, PartialEq, Eq)]
pub struct Maker<'a> {
    /// `committer` or `tagger`.
    pub role: &'static str,
    pub address: &'a str,
}

/// Git's readers differ on a repeated header and on stray brackets, so whatever could be read in two
/// ways is refused.
pub fn maker(object: &[u8]) -> Result<Maker<'_>, &'static str> {
    let role = match object {
        _ if object.starts_with(b"tree ") => "committer",
        _ if object.starts_with(b"object ") => "tagger",
        _ => return Err("only commits and tags can be signed"),
    };
    let headers = || object.split(|&byte| byte == b'\n').take_while(|line| !line.is_empty());
    let mut values =
        headers().filter_map(|it| it.strip_prefix(role.as_bytes())?.strip_prefix(b" "));
    let (Some(value), None) = (values.next(), values.next()) else {
        return Err("the object must name exactly one committer or tagger");
    };
    let mut brackets = (0..value.len()).filter(|&place| matches!(value[place], b'<' | b'>'));
    match (brackets.next(), brackets.next(), brackets.next()) {
        _ if headers().any(|line| line.contains(&0)) => Err("the object's header has a NUL byte"),
        (Some(open), Some(close), None) if (value[open], value[close]) == (b'<', b'>') => {
            let address = str::from_utf8(&value[open + 1..close]);
            Ok(Maker { role, address: address.map_err(|_| "the email address is not UTF-8")? })
        }
        _ => Err("the committer or tagger must have exactly one <address>"),
    }
}
