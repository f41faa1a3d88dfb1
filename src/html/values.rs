//! Decodes and parses attribute values.

use std::borrow::Cow;

/// Returns `value` as it appears in the DOM: with character references decoded, newlines normalized to
/// LF, and NUL replaced by U+FFFD.
pub(crate) fn decode_attribute_value(value: &str) -> Cow<'_, str> {
    if memchr::memchr3(b'&', b'\r', 0, value.as_bytes()).is_none() {
        value.into()
    } else if memchr::memchr2(b'\r', 0, value.as_bytes()).is_none() {
        htmlize::unescape_attribute(value)
    } else {
        htmlize::unescape_attribute(value.replace("\r\n", "\n").replace('\r', "\n").replace('\0', "\u{FFFD}"))
    }
}

/// Parses the optionally signed decimal integer at the start of `value`, saturating on overflow. Ignores
/// leading whitespace and any trailing text, as browsers do. Returns `None` if there are no digits.
pub(crate) fn parse_integer(value: &str) -> Option<i32> {
    let value = value.trim_ascii_start();
    let digits = value.strip_prefix(['-', '+']).unwrap_or(value).bytes().take_while(u8::is_ascii_digit);
    let magnitude = digits
        .map(|digit| i32::from(digit - b'0'))
        .reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))?;
    Some(if value.starts_with('-') { -magnitude } else { magnitude })
}

/// Returns whether the whitespace-separated `token_list`, such as the value of `class` or `rel`, contains
/// any of `candidates`, ignoring ASCII case.
pub(crate) fn contains_token(token_list: Option<&str>, candidates: &[&str]) -> bool {
    let is_candidate = |token: &str| candidates.iter().any(|candidate| candidate.eq_ignore_ascii_case(token));
    token_list.is_some_and(|token_list| token_list.split_ascii_whitespace().any(is_candidate))
}

/// Calls `visit_word` with each word of ASCII letters in `identifier`, such as a class name. The words of
/// `postBody__share-2` are `post`, `Body` and `share`.
#[inline]
pub(crate) fn for_each_identifier_word(identifier: &str, mut visit_word: impl FnMut(&[u8])) {
    let mut rest = identifier.as_bytes();
    while let Some(word_start) = rest.iter().position(u8::is_ascii_alphabetic) {
        rest = &rest[word_start..];
        let uppercase_count = rest.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        let lowercase_count =
            rest[uppercase_count..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        let (word, after_word) = rest.split_at(uppercase_count + lowercase_count);
        visit_word(word);
        rest = after_word;
    }
}
