//! Extracts the payload from the content block of a `response` or `resource` record.

use std::io::{self, BufRead, Read};

use fastwarc::stream_io::bufread::LimitedBufReader;
use fastwarc::warc::header::{HeaderEncoding, HeaderMap};

use super::error::RecordError;
use super::payload::Payload;
use crate::html::ContentType;
use crate::options::Page;

/// The maximum size of a WARC header, and of the header section of an HTTP response.
pub(super) const MAX_HEADER_BYTES: usize = 256 << 10;
/// The maximum number of codings on a response. Real responses have no more, and decoding each coding can take as
/// long as converting a page.
const MAX_CODING_COUNT: usize = 4;
/// The maximum capacity that is reserved for a payload on the basis of the record's unverified `Content-Length`.
const MAX_PREALLOCATED_BYTES: u64 = 4 << 20;
/// The media types that the MIME Sniffing Standard treats as absent.
const UNKNOWN_MEDIA_TYPES: [&str; 2] = ["unknown/unknown", "application/unknown"];

/// A response or resource that is HTML, or that is too malformed to classify.
pub(super) struct Response {
    pub(super) status: Option<u16>,
    pub(super) payload: Result<Payload, RecordError>,
}

/// Reads the payload from `block`, the content block of the record with the header `warc_header`.
///
/// Returns `None` if the record contains no HTML. May leave the end of `block` unread. A payload of more than
/// `max_size` bytes results in [`RecordError::TooLarge`].
pub(super) fn read_html_response(
    warc_header: &HeaderMap,
    block: &mut LimitedBufReader,
    max_size: u64,
) -> io::Result<Option<Response>> {
    let record_type = warc_header.get("WARC-Type").unwrap_or_default().to_ascii_lowercase();
    if !matches!(record_type.as_str(), "response" | "resource") {
        return Ok(None);
    }
    let block_type = parse_content_type(warc_header, "Content-Type");
    // Some writers give a `response` record the media type of its payload.
    let has_http_uri =
        warc_header.get("WARC-Target-URI").is_some_and(|uri| uri.trim_start_matches('<').starts_with("http"));
    let is_http = block_type.as_ref().is_some_and(|block_type| block_type.essence == "application/http")
        || (record_type == "response" && (has_http_uri || block_type.is_none()));

    let mut http_headers = HeaderMap::new(HeaderEncoding::Latin1);
    let content_type = if !is_http {
        block_type
    } else if block.fill_buf()?.starts_with(b"H") {
        read_final_head(block, &mut http_headers)?;
        parse_content_type(&http_headers, "Content-Type")
    } else {
        block_type.filter(|block_type| block_type.essence != "application/http")
    };
    let content_type =
        content_type.or_else(|| parse_content_type(warc_header, "WARC-Identified-Payload-Type"));
    let status = http_headers.status_code();
    let has_no_content = matches!(status, Some(101 | 204 | 205 | 304));
    if has_no_content || content_type.as_ref().is_some_and(|content_type| !content_type.is_html()) {
        return Ok(None);
    }
    let reject_payload = |error| Ok(Some(Response { status, payload: Err(error) }));
    let codings = parse_codings(&http_headers);
    if codings.len() > MAX_CODING_COUNT {
        let reason = format!("the response has more than {MAX_CODING_COUNT} codings");
        return reject_payload(RecordError::Corrupt(reason));
    }

    let mut bytes = Vec::with_capacity(block.limit().min(max_size).min(MAX_PREALLOCATED_BYTES) as usize);
    block.take(max_size.saturating_add(1)).read_to_end(&mut bytes)?;
    let page = content_type
        .as_ref()
        .map_or_else(Page::new, |content_type| Page::new().with_content_type(content_type));
    let truncation_reason = detect_truncation(warc_header, &http_headers, bytes.len(), &codings);
    let payload = Payload { page, bytes, codings, truncation_reason, max_size };
    // An HTTP/0.9 response has no status line, and consists of only the page.
    if is_http && status.is_none() && !payload.has_html_signature() {
        return reject_payload(RecordError::Corrupt("the content block has no HTTP status line".into()));
    }
    if content_type.is_none() && !payload.has_html_signature() {
        return Ok(None);
    }
    if payload.bytes.len() as u64 > max_size {
        return reject_payload(RecordError::TooLarge(max_size));
    }
    Ok(Some(Response { status, payload: Ok(payload) }))
}

/// Reads the head of the final response into `http_headers`, after any interim responses such as 103 Early Hints.
fn read_final_head(block: &mut LimitedBufReader, http_headers: &mut HeaderMap) -> io::Result<()> {
    loop {
        http_headers.parse_with_opts(block, true, MAX_HEADER_BYTES, true)?;
        if !matches!(http_headers.status_code(), Some(100 | 102..200)) {
            return Ok(());
        }
    }
}

/// Parses all field lines of `field_name`. Returns `None` if they do not declare a media type.
fn parse_content_type(headers: &HeaderMap, field_name: &str) -> Option<ContentType> {
    ContentType::parse(&headers.get_multiple(field_name).join(","))
        .filter(|content_type| !UNKNOWN_MEDIA_TYPES.contains(&content_type.essence.as_str()))
}

/// Returns the lowercase names of the content codings, followed by the transfer codings. Omits `identity`.
fn parse_codings(http_headers: &HeaderMap) -> Vec<String> {
    ["Content-Encoding", "Transfer-Encoding"]
        .map(|field_name| http_headers.get_multiple(field_name).join(","))
        .iter()
        .flat_map(|field_value| field_value.split(','))
        .map(|coding_name| coding_name.trim().to_ascii_lowercase())
        .filter(|coding_name| !matches!(coding_name.as_str(), "" | "identity"))
        .collect()
}

/// Returns the reason if the headers show that the record contains only part of the payload. `stored_length` is the
/// number of payload bytes in the record.
fn detect_truncation(
    warc_header: &HeaderMap,
    http_headers: &HeaderMap,
    stored_length: usize,
    codings: &[String],
) -> Option<String> {
    if let Some(reason) = warc_header.get("WARC-Truncated") {
        return Some(format!("WARC-Truncated is {reason:?}"));
    }
    if warc_header.contains_key("WARC-Segment-Number") {
        return Some("the payload is segmented across continuation records".into());
    }
    let declared_length: usize = http_headers.get("Content-Length")?.parse().ok()?;
    // If the response has a coding, the crawler may have stored the decoded body, so the lengths are not comparable.
    // The decoder detects truncation in that case.
    let is_truncated = stored_length < declared_length && (codings.is_empty() || stored_length == 0);
    is_truncated.then(|| {
        format!("the payload has {stored_length} bytes, but the HTTP Content-Length is {declared_length}")
    })
}
