//! Character classes (whitespace, invisible characters, sentence terminators), and functions that split
//! and normalize text by them.

use std::borrow::Cow;

use super::scan::{Pattern, Scanner};

/// Matches the whitespace that collapsing changes: anything other than a single U+0020 between words.
pub(crate) const IRREGULAR_WHITESPACE: [Pattern; 3] = [
    Pattern::from_bytes(b" ").followed_by(b" "),
    Pattern::from_bytes(b"\t\n\x0B\x0C\r"),
    // U+00A0 NO-BREAK SPACE in UTF-8.
    Pattern::from_bytes(b"\xC2").followed_by(b"\xA0"),
];

/// Setting this bit converts an ASCII letter to lowercase.
pub(crate) const ASCII_LOWERCASE_BIT: u8 = 0x20;

static IRREGULAR_WHITESPACE_SCANNER: Scanner = Scanner::new(&IRREGULAR_WHITESPACE);

/// The prefilter for [`IRREGULAR_WHITESPACE`]. See [`Scanner::find_with_prefilter`].
#[inline]
pub(crate) fn may_be_irregular_whitespace(byte: u8, next: u8) -> bool {
    (byte < b' ') | ((byte == b' ') & (next <= b' ')) | (byte == 0xC2)
}

/// Returns the byte offset of the first match of [`IRREGULAR_WHITESPACE`] in `text`.
pub(crate) fn find_irregular_whitespace(text: &str) -> Option<usize> {
    IRREGULAR_WHITESPACE_SCANNER.find_with_prefilter(text.as_bytes(), may_be_irregular_whitespace)
}

/// Returns whether `character` is whitespace that is collapsed outside code. This includes the vertical
/// tab, because Markdown parsers disagree on whether it is whitespace.
pub(crate) fn is_collapsible_whitespace(character: char) -> bool {
    matches!(character, ' ' | '\t'..='\r' | '\u{A0}')
}

/// Returns whether `character` is Unicode whitespace or has zero width.
pub(crate) fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\u{AD}' | '\u{34F}' | '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
}

/// Returns whether `character` ends a sentence in any of the common writing systems.
pub(crate) fn is_sentence_terminator(character: char) -> bool {
    matches!(character, '.' | '!' | '?' | '。' | '！' | '？' | '।' | '؟' | '۔' | '։' | '።')
}

/// Splits `text` into its leading invisible characters and the remainder.
#[inline]
pub(crate) fn split_invisible(text: &str) -> (&str, &str) {
    let rest = text.trim_ascii_start();
    let is_trimmed = rest.as_bytes().first().is_none_or(u8::is_ascii_graphic);
    let rest = if is_trimmed { rest } else { trim_invisible_start(rest) };
    text.split_at(text.len() - rest.len())
}

#[inline(never)]
fn trim_invisible_start(text: &str) -> &str {
    text.trim_start_matches(is_invisible)
}

/// Splits `text` into the longest prefix that could belong to a column of line numbers, and the remainder.
pub(crate) fn split_line_numbers(text: &str) -> (&str, &str) {
    let rest = text.trim_start_matches(|character: char| {
        character.is_ascii_digit() || is_invisible(character) || ".:|".contains(character)
    });
    text.split_at(text.len() - rest.len())
}

/// Returns whether all of `text` could belong to a column of line numbers.
pub(crate) fn is_line_numbers(text: &str) -> bool {
    let (_, rest) = split_line_numbers(text);
    rest.is_empty()
}

/// Returns whether `text` has no visible character.
#[inline]
pub(crate) fn is_blank(text: &str) -> bool {
    let (_, rest) = split_invisible(text);
    rest.is_empty()
}

/// Trims `text` and replaces each run of whitespace with a single space.
pub(crate) fn collapse_whitespace(text: &str) -> Cow<'_, str> {
    let text = text.trim_ascii();
    if find_irregular_whitespace(text).is_none() {
        return text.into();
    }
    let mut collapsed = String::new();
    for word in text.split(is_collapsible_whitespace).filter(|word| !word.is_empty()) {
        if !collapsed.is_empty() {
            collapsed.push(' ');
        }
        collapsed.push_str(word);
    }
    collapsed.into()
}

/// Splits `text` at character boundaries into slices of at most `max_bytes`. `max_bytes` must be at
/// least 4, so that every character fits.
pub(crate) fn split_by_size(mut text: &str, max_bytes: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (slice, rest) = text.split_at(text.floor_char_boundary(max_bytes));
        text = rest;
        (!slice.is_empty()).then_some(slice)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefilter_accepts_all_irregular_whitespace() {
        IRREGULAR_WHITESPACE_SCANNER.assert_valid_prefilter(may_be_irregular_whitespace);
    }

    #[test]
    fn split_invisible_matches_search_by_character() {
        for character in ('\0'..='\u{FF}').chain(['\u{200B}', '\u{3000}', '潮']) {
            for text in [format!("{character}"), format!(" \n{character} a")] {
                let index = text.find(|character| !is_invisible(character)).unwrap_or(text.len());
                assert_eq!(split_invisible(&text), text.split_at(index));
            }
        }
    }
}
