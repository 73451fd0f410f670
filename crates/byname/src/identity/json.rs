//! A strict JSON (RFC 8259) scanner that allocates nothing: a value is a checked slice of its text.

use core::{cmp::Ordering, iter};

use crate::{Error, Result};

/// The identity itself is the first level.
const MAX_DEPTH: usize = 8;

/// The text of one well-formed value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Value<'a>(&'a str);

impl<'a> Value<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let mut scanner = Scanner(text);
        let value = scanner.value(0)?;
        scanner.skip_space();
        if scanner.0.is_empty() {
            Ok(value)
        } else {
            Err(syntax("there is text after the JSON value"))
        }
    }

    /// For text that has been parsed before.
    pub(super) fn checked(text: &'a str) -> Self {
        Self(text)
    }

    pub(super) fn text(self) -> &'a str {
        self.0
    }

    /// What stands between the quotes of a string, with its escapes.
    pub(super) fn raw_string(self) -> Option<&'a str> {
        self.0.strip_prefix('"')?.strip_suffix('"')
    }

    /// The characters of a string. Any other value has none.
    pub(super) fn chars(self) -> impl Iterator<Item = char> {
        let mut scanner = Scanner(self.raw_string().unwrap_or_default());
        iter::from_fn(move || (!scanner.0.is_empty()).then(|| scanner.character().ok())?)
    }

    /// The items of an array, or the names and values of an object in turn.
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let mut scanner = Scanner(self.0);
        iter::from_fn(move || {
            scanner.skip_space();
            scanner.0 = scanner.0.strip_prefix(['[', '{', ',', ':'])?;
            scanner.skip_space();
            (!scanner.0.starts_with([']', '}'])).then(|| scanner.value(0).ok())?
        })
    }

    /// The names and values of an object.
    pub(super) fn members(self) -> impl Iterator<Item = (Self, Self)> {
        let mut children = self.children();
        iter::from_fn(move || Some((children.next()?, children.next()?)))
    }

    /// Whether white space stands between any of its tokens.
    pub(super) fn has_spacing(self) -> bool {
        let (count, len) =
            self.children().fold((0, 0), |(n, len), child| (n + 1, len + child.0.len()));
        // Each child has one mark before it, and the last has one after it too.
        let is_container = self.0.starts_with(['[', '{']);
        is_container
            && (self.0.len() != len + count.max(1) + 1 || self.children().any(Self::has_spacing))
    }
}

/// The order of names in RFC 8785, §3.2.3: by their UTF-16 code units.
pub(super) fn name_order(
    left: impl Iterator<Item = char>,
    right: impl Iterator<Item = char>,
) -> Ordering {
    // The second unit is zero only when the first is no surrogate, and so decides the order.
    let units = |character: char| {
        let mut units = [0; 2];
        character.encode_utf16(&mut units);
        units
    };
    left.map(units).cmp(right.map(units))
}

fn syntax(cause: &str) -> Error {
    error!(
        InvalidIdentity,
        "the identity is not valid JSON: {cause}. Write it as '{{\"id\":\"kim@example.org\"}}', \
         with the single quotes so that a shell keeps the double ones"
    )
}

/// The text that is still to be read.
struct Scanner<'a>(&'a str);

impl<'a> Scanner<'a> {
    fn value(&mut self, depth: usize) -> Result<Value<'a>> {
        self.skip_space();
        let start = self.0;
        if self.0.starts_with(['[', '{']) {
            ensure!(depth < MAX_DEPTH, TooLarge, "an identity has at most 8 levels of nesting");
            self.container(depth + 1)?;
        } else if self.0.starts_with('"') {
            self.string()?;
        } else if !(self.eat("true") || self.eat("false") || self.eat("null") || self.number()) {
            return Err(syntax("a value is missing, or lacks its double quotes"));
        }
        Ok(Value(&start[..start.len() - self.0.len()]))
    }

    fn container(&mut self, depth: usize) -> Result<()> {
        let is_object = self.0.starts_with('{');
        let close = if is_object { "}" } else { "]" };
        self.0 = &self.0[1..];
        if self.eat_token(close) {
            return Ok(());
        }
        loop {
            if is_object {
                self.skip_space();
                self.string()?;
                if !self.eat_token(":") {
                    return Err(syntax("a colon is missing"));
                }
            }
            self.value(depth)?;
            if self.eat_token(close) {
                return Ok(());
            }
            if !self.eat_token(",") {
                return Err(syntax("a comma or a closing bracket is missing"));
            }
        }
    }

    fn string(&mut self) -> Result<()> {
        if !self.eat("\"") {
            return Err(syntax("a name is missing, or lacks its double quotes"));
        }
        while !self.eat("\"") {
            self.character()?;
        }
        Ok(())
    }

    /// One character of a string, unescaped.
    fn character(&mut self) -> Result<char> {
        match self.next() {
            None => Err(syntax("a string has no closing quote")),
            Some('\0'..='\x1f') => Err(syntax("a string has an unescaped control character")),
            Some('\\') => match self.next() {
                Some(literal @ ('"' | '\\' | '/')) => Ok(literal),
                Some('b') => Ok('\x08'),
                Some('f') => Ok('\x0c'),
                Some('n') => Ok('\n'),
                Some('r') => Ok('\r'),
                Some('t') => Ok('\t'),
                Some('u') => self.unicode_escape(),
                _ => Err(syntax("a backslash is not followed by a valid escape")),
            },
            Some(character) => Ok(character),
        }
    }

    fn unicode_escape(&mut self) -> Result<char> {
        let first = self.code_unit()?;
        let is_pair = (0xd800..0xdc00).contains(&first) && self.eat("\\u");
        let second = if is_pair { Some(self.code_unit()?) } else { None };
        match char::decode_utf16(iter::once(first).chain(second)).next() {
            Some(Ok(character)) => Ok(character),
            _ => Err(error!(InvalidIdentity, "the identity has a lone surrogate, \\u{first:04x}")),
        }
    }

    fn code_unit(&mut self) -> Result<u16> {
        let unit = (0..4).try_fold(0, |unit, _| Some(unit << 4 | self.next()?.to_digit(16)?));
        let unit = unit.and_then(|unit| unit.try_into().ok());
        unit.ok_or_else(|| syntax("\\u takes four hexadecimal digits"))
    }

    fn number(&mut self) -> bool {
        self.eat("-");
        let integer = self.eat("0") || self.digits();
        let fraction = !self.eat(".") || self.digits();
        let exponent = !(self.eat("e") || self.eat("E")) || {
            self.0 = self.0.strip_prefix(['+', '-']).unwrap_or(self.0);
            self.digits()
        };
        integer && fraction && exponent
    }

    fn digits(&mut self) -> bool {
        let before = self.0.len();
        self.0 = self.0.trim_start_matches(|c: char| c.is_ascii_digit());
        self.0.len() < before
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.0.chars();
        let next = characters.next();
        self.0 = characters.as_str();
        next
    }

    fn eat(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text).inspect(|rest| self.0 = rest).is_some()
    }

    fn eat_token(&mut self, token: &str) -> bool {
        self.skip_space();
        self.eat(token)
    }

    fn skip_space(&mut self) {
        self.0 = self.0.trim_start_matches([' ', '\t', '\n', '\r']);
    }
}
