//! Writes the markup of [inline links], [images] and HTML anchors.
//!
//! [inline links]: https://spec.commonmark.org/0.31.2/#inline-link
//! [images]: https://spec.commonmark.org/0.31.2/#images

use super::escape::starts_with_character_reference;
use super::escape_context::FollowedBy;
use super::line::{FragmentKind, LineWriter};
use crate::text::scan::{Pattern, Scanner, contains_byte};

/// The deepest nesting of parentheses that cmark accepts in a link destination without angle brackets.
const MAX_PARENTHESIS_DEPTH: u32 = 32;

/// Finds the characters that may need an escape in a link destination or a link title.
static SPECIAL_CHAR_SCANNER: Scanner = Scanner::new(&[Pattern::from_bytes(b"&\n\r\\\"<>")]);

/// The prefilter for [`SPECIAL_CHAR_SCANNER`].
fn may_be_special_char(byte: u8, _: u8) -> bool {
    ((byte <= b'&') & (byte != b' ')) | matches!(byte, b'<'..=b'>') | (byte == b'\\')
}

fn find_special_char(text: &str) -> Option<usize> {
    SPECIAL_CHAR_SCANNER.find_with_prefilter(text.as_bytes(), may_be_special_char)
}

/// Writes `](url "title")`, or `](url)` if `title` is empty.
pub(super) fn write_link_closer(url: &str, title: &str, output: &mut String) {
    output.push_str("](");
    write_destination(url, output);
    if !title.is_empty() {
        output.push(' ');
        write_title(title, output);
    }
    output.push(')');
}

/// Writes `![alt](url "title")`.
pub(super) fn write_image(url: &str, title: &str, alt: &str, output: &mut String) {
    let mut line = LineWriter::new();
    // cmark-gfm parses `![^` as the start of a footnote reference.
    let opener = if alt.starts_with('^') { "![\\" } else { "![" };
    line.write_fragment(FragmentKind::LinkOpen, opener, output);
    line.write_fragment(FragmentKind::Text, alt, output);
    line.flush(FollowedBy::Markup(b']'), output);
    line.dollar_escaper.release(false, output);
    write_link_closer(url, title, output);
}

/// Writes `<a id="id"></a>`.
pub(super) fn write_anchor(id: &str, output: &mut String) {
    let escaped_id =
        htmlize::escape_attribute(id).replace('\n', "&#10;").replace('\r', "&#13;").replace('\\', "&#92;");
    output.extend(["<a id=\"", &escaped_id, "\"></a>"]);
}

/// Writes `url` as a [link destination](https://spec.commonmark.org/0.31.2/#link-destination).
fn write_destination(url: &str, output: &mut String) {
    if is_plain_destination(url) {
        output.push_str(url);
        return;
    }
    let has_angle_brackets = needs_angle_brackets(url);
    if has_angle_brackets {
        output.push('<');
    }
    write_escaped(url, |character, _| character != '"', output);
    if has_angle_brackets {
        output.push('>');
    }
}

/// Returns `true` only if `url` needs no escape and no angle brackets.
fn is_plain_destination(url: &str) -> bool {
    // These ranges include a few characters that need no escape, because the exact set is vectorized poorly.
    !contains_byte(url.as_bytes(), |byte| {
        ((byte <= b')') & (byte != b'#') & (byte != b'%'))
            | matches!(byte, b'<'..=b'>')
            | (byte == b'\\')
            | (byte == 0x7F)
    })
}

/// Returns whether `url` contains a space, an ASCII control character, or parentheses that are unbalanced or
/// nested deeper than `MAX_PARENTHESIS_DEPTH`.
fn needs_angle_brackets(url: &str) -> bool {
    let bytes = url.as_bytes();
    let has_space_or_control = url.bytes().fold(false, |found, byte| found | (byte <= b' ') | (byte == 0x7F));
    let final_depth =
        memchr::memchr2_iter(b'(', b')', bytes).try_fold(0_u32, |depth, index| match bytes[index] {
            b'(' => (depth < MAX_PARENTHESIS_DEPTH).then_some(depth + 1),
            _ => depth.checked_sub(1),
        });
    has_space_or_control || final_depth != Some(0)
}

/// Writes `title` as a [link title](https://spec.commonmark.org/0.31.2/#link-title). Prefers delimiters that
/// do not occur in `title`.
fn write_title(title: &str, output: &mut String) {
    if find_special_char(title).is_none() {
        output.extend(["\"", title, "\""]);
        return;
    }
    let (opener, closer) = match title.contains('"') {
        true if !title.contains('\'') => ('\'', '\''),
        true if !title.contains(['(', ')']) => ('(', ')'),
        _ => ('"', '"'),
    };
    // cmark does not end the title at `\\"` if another quotation mark follows, so a trailing backslash is
    // written as a character reference.
    let (body, suffix) = title.strip_suffix('\\').map_or((title, ""), |body| (body, "&#92;"));
    let needs_escape = |character, rest: &str| {
        character == closer
            || (character == '\\' && !rest.starts_with(|next: char| !next.is_ascii_punctuation()))
    };
    output.push(opener);
    write_escaped(body, needs_escape, output);
    output.push_str(suffix);
    output.push(closer);
}

/// Writes the `text` of a link destination or a link title. Calls `needs_escape` with each `\`, `"`, `<` and
/// `>` and the text after it, and inserts a backslash if the result is `true`.
///
/// In this position cmark decodes character references before backslash escapes, so `&` can only be escaped
/// as `&amp;`.
fn write_escaped(mut text: &str, needs_escape: impl Fn(char, &str) -> bool, output: &mut String) {
    while let Some(index) = find_special_char(text) {
        output.push_str(&text[..index]);
        match char::from(text.as_bytes()[index]) {
            '\n' => output.push_str("&#10;"),
            '\r' => output.push_str("&#13;"),
            '&' => {
                output.push_str(if starts_with_character_reference(&text[index..]) { "&amp;" } else { "&" })
            }
            character if needs_escape(character, &text[index + 1..]) => output.extend(['\\', character]),
            character => output.push(character),
        }
        text = &text[index + 1..];
    }
    output.push_str(text);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefilter_accepts_all_special_chars() {
        SPECIAL_CHAR_SCANNER.assert_valid_prefilter(may_be_special_char);
    }

    #[test]
    fn plain_destination_needs_no_escape_or_angle_brackets() {
        for character in '\0'..='\u{FF}' {
            for (prefix_length, suffix_length) in [(0, 0), (0, 40), (15, 0), (16, 0), (20, 20), (40, 0)] {
                let url = format!("{}{character}{}", "a".repeat(prefix_length), "a".repeat(suffix_length));
                let is_special = needs_angle_brackets(&url) || find_special_char(&url).is_some();
                assert!(!is_plain_destination(&url) || !is_special, "{url:?}");
            }
        }
    }
}
