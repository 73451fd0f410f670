//! Secrets that people copy or type: a prefix, and groups of hexadecimal digits.

use alloc::string::String;

use zeroize::Zeroizing;

/// Case, dashes and spaces do not matter.
pub fn parse<const N: usize>(prefix: &str, typed: &str) -> Option<Zeroizing<[u8; N]>> {
    let mut dense = Zeroizing::new(String::with_capacity(typed.len()));
    dense.extend(typed.chars().filter(|c| c.is_alphanumeric()));
    let (start, digits) = dense.split_at_checked(prefix.len())?;
    let mut bytes = Zeroizing::new([0; N]);
    let fits = start.eq_ignore_ascii_case(prefix) && digits.len() == 2 * N;
    (fits && base16ct::mixed::decode(digits, &mut *bytes).is_ok()).then_some(bytes)
}

pub fn format(prefix: &str, bytes: &[u8], group_len: usize) -> Zeroizing<String> {
    let digits = Zeroizing::new(base16ct::lower::encode_string(bytes));
    let mut text = Zeroizing::new(String::with_capacity(prefix.len() + 2 * digits.len()));
    text.push_str(prefix);
    for start in (0..digits.len()).step_by(group_len) {
        let dash = if text.is_empty() { "" } else { "-" };
        text.extend([dash, &digits[start..digits.len().min(start + group_len)]]);
    }
    text
}
