//! Serves a range request by slicing a complete response as it streams (RFC 9110 §14).

use std::io;
use std::ops::Range;

use async_stream::try_stream;
use http::header::{ACCEPT_RANGES, CONTENT_LENGTH, CONTENT_RANGE};
use http::{HeaderValue, Response, StatusCode};
use http_body::Body;
use http_body_util::BodyExt;

use super::body::{self, BoxBody};
use super::coop;
use crate::negotiation::field;

/// Turns `response` into the 206 or 416 that `range_field` selects.
///
/// Returns `response` unchanged, as RFC 9110 allows any server to do, unless its length is known and
/// `range_field` is a single byte range.
pub(super) fn apply_range(range_field: &HeaderValue, response: Response<BoxBody>) -> Response<BoxBody> {
    let Some(complete_length) = get_complete_length(&response) else { return response };
    let Some(range) = parse_range(range_field, complete_length) else { return response };
    if range.is_empty() {
        return build_range_not_satisfiable_response(complete_length);
    }

    let (mut head, complete_body) = response.into_parts();
    head.status = StatusCode::PARTIAL_CONTENT;
    let content_range = format!("bytes {}-{}/{complete_length}", range.start, range.end - 1);
    field::set_value(&mut head.headers, CONTENT_RANGE, content_range.try_into().ok());
    field::set_value(&mut head.headers, CONTENT_LENGTH, Some((range.end - range.start).into()));
    // These digests cover the message content, which slicing changes.
    head.headers.remove("content-digest");
    head.headers.remove("content-md5");
    Response::from_parts(head, slice_body(complete_body, range))
}

/// Builds a 416 without any field of the complete response. With the caching fields, a cache could
/// store the 416 in place of the complete response.
fn build_range_not_satisfiable_response(complete_length: u64) -> Response<BoxBody> {
    let mut response = Response::<BoxBody>::default();
    *response.status_mut() = StatusCode::RANGE_NOT_SATISFIABLE;
    let content_range = format!("bytes */{complete_length}");
    field::set_value(response.headers_mut(), CONTENT_RANGE, content_range.try_into().ok());
    response
}

/// Returns the length of the content, or `None` if ranges cannot be served: the length is unknown or
/// zero, or the response has `Accept-Ranges: none`.
fn get_complete_length(response: &Response<BoxBody>) -> Option<u64> {
    if field::iter_members(response.headers(), ACCEPT_RANGES).any(|unit| unit.has_name("none")) {
        return None;
    }
    let parse_content_length = || response.headers().get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok();
    response.body().size_hint().exact().or_else(parse_content_length).filter(|&length| length > 0)
}

/// Parses `bytes=0-9`, `bytes=10-` or `bytes=-10`, and returns `None` for any other syntax. The range
/// is clamped to `complete_length`, and is empty if it is unsatisfiable.
fn parse_range(range_field: &HeaderValue, complete_length: u64) -> Option<Range<u64>> {
    let (unit, range_spec) = range_field.to_str().ok()?.split_once('=')?;
    if !unit.eq_ignore_ascii_case("bytes") {
        return None;
    }
    let range = match range_spec.trim().split_once('-')? {
        ("", suffix_length) => complete_length.saturating_sub(suffix_length.parse().ok()?)..complete_length,
        (first_position, "") => first_position.parse().ok()?..complete_length,
        (first_position, last_position) => {
            let first_position: u64 = first_position.parse().ok()?;
            let last_position: u64 = last_position.parse().ok()?;
            if first_position > last_position {
                return None;
            }
            first_position..last_position.saturating_add(1)
        }
    };
    Some(range.start.min(complete_length)..range.end.min(complete_length))
}

/// Returns a body with the bytes of `complete_body` that are within `range`. The returned body fails if
/// `complete_body` ends before `range.end`.
fn slice_body(complete_body: BoxBody, range: Range<u64>) -> BoxBody {
    body::from_stream(try_stream! {
        let mut offset = 0;
        for await chunk in coop::insert_yield_points(complete_body.into_data_stream()) {
            let chunk = chunk?;
            let to_index = |position: u64| position.saturating_sub(offset).min(chunk.len() as u64) as usize;
            let slice = chunk.slice(to_index(range.start)..to_index(range.end));
            offset += chunk.len() as u64;
            if !slice.is_empty() {
                yield slice;
            }
            if offset >= range.end {
                return;
            }
        }
        let message = format!("the body ended after {offset} bytes, but the range requires {}", range.end);
        Err(io::Error::new(io::ErrorKind::UnexpectedEof, message))?;
    })
}
