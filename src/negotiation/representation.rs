//! Reads and rewrites the representation metadata of a response (RFC 9110 §8).

use http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderMap, HeaderValue, StatusCode, response};

use super::{cache, disposition, field};
use crate::html::ContentType;

/// The fields that describe the origin's bytes, and that conversion therefore invalidates.
const INVALIDATED_FIELDS: [&str; 12] = [
    "accept-ranges",
    "content-digest",
    "content-encoding",
    "content-length",
    "content-location",
    "content-md5",
    "content-range",
    "digest",
    "last-modified",
    "repr-digest",
    "trailer",
    "transfer-encoding",
];

/// Returns whether `response` is for a resource that has both an HTML and a Markdown representation.
pub(crate) fn is_negotiable(response: &response::Parts) -> bool {
    let content_type = parse_content_type(&response.headers);
    let is_html = match response.status {
        StatusCode::OK | StatusCode::PARTIAL_CONTENT => {
            content_type.as_ref().is_some_and(ContentType::is_html)
        }
        // A 304 usually omits `Content-Type`, and may then validate an HTML representation.
        StatusCode::NOT_MODIFIED => content_type.as_ref().is_none_or(ContentType::is_html),
        _ => false,
    };
    is_html && !cache::has_no_transform_directive(&response.headers)
}

/// Parses all `Content-Type` field lines. Returns `None` if they contain no valid media type.
pub(crate) fn parse_content_type(response_headers: &HeaderMap) -> Option<ContentType> {
    let field_lines: Vec<_> =
        response_headers.get_all(CONTENT_TYPE).iter().map(HeaderValue::as_bytes).collect();
    ContentType::parse(&String::from_utf8_lossy(&field_lines.join(&b',')))
}

/// Replaces the HTML's representation metadata with the Markdown's. A 304 needs the same rewrite,
/// because caches copy its fields into their stored response.
pub(crate) fn set_markdown_metadata(response_headers: &mut HeaderMap) {
    for name in INVALIDATED_FIELDS {
        response_headers.remove(name);
    }
    let content_type = HeaderValue::from_static("text/markdown; charset=utf-8");
    field::set_value(response_headers, CONTENT_TYPE, Some(content_type));
    field::set_value(response_headers, X_CONTENT_TYPE_OPTIONS, Some(HeaderValue::from_static("nosniff")));
    disposition::set_markdown_extension(response_headers);
}
