//! Rewrites the file name in `Content-Disposition` (RFC 6266).

use http::header::CONTENT_DISPOSITION;
use http::{HeaderMap, HeaderValue};

use super::field::{self, Member};

/// The extensions that `.md` replaces. After any other extension, `.md` is appended.
const REPLACED_EXTENSIONS: [&str; 6] = [".html", ".htm", ".shtml", ".xhtml", ".xht", ".md"];

/// Turns `attachment; filename="tides.html"` into `attachment; filename="tides.md"`. With the original
/// extension, the saved Markdown would be opened as HTML.
pub(super) fn set_markdown_extension(response_headers: &mut HeaderMap) {
    let Some(disposition) = response_headers.get(CONTENT_DISPOSITION) else { return };
    let parts: Vec<_> = Member(disposition.as_bytes()).parts().map(rewrite_filename_parameter).collect();
    let disposition = HeaderValue::from_bytes(&parts.join(&b"; "[..])).ok();
    field::set_value(response_headers, CONTENT_DISPOSITION, disposition);
}

/// Returns `part` with the extension `.md` if it is a `filename` or `filename*` parameter, and
/// unchanged otherwise.
fn rewrite_filename_parameter(part: Member) -> Vec<u8> {
    let bytes = part.as_bytes();
    if !part.has_name("filename") && !part.has_name("filename*") {
        return bytes.to_vec();
    }
    let before_quote = bytes.strip_suffix(b"\"").unwrap_or(bytes);
    let closing_quote = &bytes[before_quote.len()..];
    let before_extension = REPLACED_EXTENSIONS.iter().find_map(|extension| {
        let (prefix, suffix) = before_quote.split_at(before_quote.len().checked_sub(extension.len())?);
        suffix.eq_ignore_ascii_case(extension.as_bytes()).then_some(prefix)
    });
    [before_extension.unwrap_or(before_quote), b".md", closing_quote].concat()
}
