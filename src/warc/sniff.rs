//! Classifies a payload by its first bytes, where its header fields are missing or stale.

use crate::format::{is_binary_byte, trim_bom_and_whitespace};

/// The number of bytes that the MIME Sniffing Standard inspects.
const SNIFFED_BYTES: usize = 1445;

/// The tags by which the MIME Sniffing Standard identifies HTML, and `meta` and `link`, which cannot start other formats.
const HTML_TAG_NAMES: [&str; 18] = [
    "!doctype html",
    "html",
    "head",
    "script",
    "iframe",
    "h1",
    "div",
    "font",
    "table",
    "a",
    "style",
    "title",
    "b",
    "body",
    "br",
    "p",
    "meta",
    "link",
];

/// Returns whether `body` starts with a comment or one of [`HTML_TAG_NAMES`], or is XML with an `html` element.
pub(super) fn is_html(body: &[u8]) -> bool {
    let body = trim_bom_and_whitespace(body);
    let prefix = body[..body.len().min(SNIFFED_BYTES)].to_ascii_lowercase();
    let Some(markup) = prefix.strip_prefix(b"<") else {
        return false;
    };
    if markup.starts_with(b"?xml") {
        return memchr::memmem::find(markup, b"<html").is_some();
    }
    markup.starts_with(b"!--")
        || HTML_TAG_NAMES.iter().any(|name| {
            let next_byte = markup.strip_prefix(name.as_bytes()).and_then(<[u8]>::first);
            next_byte.is_some_and(|&byte| byte == b'>' || byte.is_ascii_whitespace())
        })
}

/// Returns whether `body` is text in some charset, as opposed to compressed data.
pub(super) fn is_text(body: &[u8]) -> bool {
    matches!(body, [0xFE, 0xFF, ..] | [0xFF, 0xFE, ..] | [b'<', 0, _, 0, ..] | [0, b'<', 0, ..])
        || matches!(trim_bom_and_whitespace(body), [b'<', next, ..] if next.is_ascii_alphabetic() || b"!?".contains(next))
        || !body.iter().take(SNIFFED_BYTES).copied().any(is_binary_byte)
}
