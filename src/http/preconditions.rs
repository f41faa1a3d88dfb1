//! Evaluates the preconditions and the `Range` of a request for Markdown (RFC 9110 §13).
//!
//! The origin would evaluate these fields against the HTML representation. The layer therefore
//! extracts them from the request and evaluates them against the final response, whether that is
//! Markdown or an unconverted response such as a PDF.

use std::time::SystemTime;

use http::header::{
    CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, IF_RANGE,
    LAST_MODIFIED, RANGE, TRANSFER_ENCODING,
};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Response, StatusCode, request};

use super::body::{self, BoxBody};
use super::{etag, range};
use crate::negotiation::field::{self, Member};

/// The conditional and range fields of a request, as the client sent them.
pub(super) struct Preconditions {
    if_none_match: Option<HeaderValue>,
    if_modified_since: Option<HeaderValue>,
    if_range: Option<HeaderValue>,
    /// Always `None` for a method other than GET.
    range: Option<HeaderValue>,
}

impl Preconditions {
    /// Removes the fields from `request` and returns them. `If-None-Match` is only copied, because
    /// [`etag::rewrite_if_none_match`] still needs it.
    pub fn extract_from(request: &mut request::Parts) -> Self {
        let headers = &mut request.headers;
        Self {
            if_none_match: field::join_members(field::iter_members(headers, IF_NONE_MATCH)),
            if_modified_since: headers.remove(IF_MODIFIED_SINCE),
            if_range: headers.remove(IF_RANGE),
            range: headers.remove(RANGE).filter(|_| request.method == Method::GET),
        }
    }

    /// Turns a 200 `response` into a 304, 206 or 416 if the request's fields require it. Returns any
    /// other `response` unchanged.
    pub fn apply_to(&self, response: Response<BoxBody>) -> Response<BoxBody> {
        if response.status() != StatusCode::OK {
            return response;
        }
        if self.is_not_modified(response.headers()) {
            return into_not_modified(response);
        }
        match &self.range {
            Some(range) if self.is_if_range_satisfied(response.headers()) => {
                range::apply_range(range, response)
            }
            _ => response,
        }
    }

    /// Returns whether the client's cached representation is current. `If-Modified-Since` is evaluated
    /// only if `If-None-Match` is absent (§13.2.2).
    pub fn is_not_modified(&self, response_headers: &HeaderMap) -> bool {
        if let Some(if_none_match) = &self.if_none_match {
            let current_tag = response_headers.get(ETAG).map(HeaderValue::as_bytes);
            return field::split_list(if_none_match).map(Member::as_bytes).any(|cached_tag| {
                cached_tag == b"*" || current_tag.is_some_and(|tag| etag::is_weak_match(cached_tag, tag))
            });
        }
        let Some(cached_date) = self.if_modified_since.as_ref().and_then(parse_date) else { return false };
        let last_modified = response_headers.get(LAST_MODIFIED).and_then(parse_date);
        last_modified.is_some_and(|last_modified| last_modified <= cached_date)
    }

    /// Returns whether `If-Range` is absent, or exactly equals the response's strong `ETag` or its
    /// `Last-Modified` (§13.1.5).
    fn is_if_range_satisfied(&self, response_headers: &HeaderMap) -> bool {
        self.if_range.as_ref().is_none_or(|validator| {
            let field_name = if validator.as_bytes().starts_with(b"\"") { ETAG } else { LAST_MODIFIED };
            response_headers.get(field_name) == Some(validator)
        })
    }
}

fn parse_date(value: &HeaderValue) -> Option<SystemTime> {
    httpdate::parse_http_date(value.to_str().ok()?).ok()
}

/// Turns `response` into a 304, without its content and the fields that describe the content.
fn into_not_modified(response: Response<BoxBody>) -> Response<BoxBody> {
    const CONTENT_FIELDS: [HeaderName; 4] =
        [CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, TRANSFER_ENCODING];

    let mut response = response.map(|_| body::create_empty());
    *response.status_mut() = StatusCode::NOT_MODIFIED;
    for name in CONTENT_FIELDS {
        response.headers_mut().remove(name);
    }
    response
}
