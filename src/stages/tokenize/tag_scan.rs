//! Finds the end of a tag by skipping its attributes. This is needed for end tags, and for start tags with
//! too many attributes.

/// Returns the length of the tag at the start of `source`, or `None` if the tag is incomplete.
///
/// `attributes_offset` is the end of the tag name, or the start of an attribute. A quoted `>` does not end
/// the tag: `</p title=">">` is one tag.
#[inline]
pub(super) fn scan_tag(source: &str, attributes_offset: usize) -> Option<usize> {
    if source.as_bytes().get(attributes_offset) == Some(&b'>') {
        return Some(attributes_offset + 1);
    }
    skip_attributes(source, attributes_offset, usize::MAX).map(|bracket_offset| bracket_offset + 1)
}

/// Skips up to `max_count` attributes in `source`, starting at `offset`. Returns the offset of the next
/// attribute or of the tag's `>`, or `None` if `source` ends first.
///
/// See <https://html.spec.whatwg.org/multipage/parsing.html#before-attribute-name-state>.
pub(super) fn skip_attributes(source: &str, mut offset: usize, max_count: usize) -> Option<usize> {
    let source = source.as_bytes();
    let skip_while = |start: usize, predicate: fn(u8) -> bool| {
        Some(start + source.get(start..)?.iter().position(|&byte| !predicate(byte))?)
    };
    let is_whitespace = |byte: u8| byte.is_ascii_whitespace();
    let is_separator = |byte: u8| byte.is_ascii_whitespace() || byte == b'/';
    let is_name_byte = |byte: u8| !byte.is_ascii_whitespace() && !matches!(byte, b'/' | b'>' | b'=');
    let is_unquoted_value_byte = |byte: u8| !byte.is_ascii_whitespace() && byte != b'>';
    offset = skip_while(offset, is_separator)?;
    for _ in 0..max_count {
        if source[offset] == b'>' {
            break;
        }
        // The first character always belongs to the attribute name, even if it is `=`.
        offset = skip_while(offset + 1, is_name_byte)?;
        offset = skip_while(offset, is_whitespace)?;
        if source[offset] == b'=' {
            offset = skip_while(offset + 1, is_whitespace)?;
            offset = match source[offset] {
                quote @ (b'"' | b'\'') => offset + 2 + memchr::memchr(quote, &source[offset + 1..])?,
                _ => skip_while(offset, is_unquoted_value_byte)?,
            };
        }
        offset = skip_while(offset, is_separator)?;
    }
    Some(offset)
}
