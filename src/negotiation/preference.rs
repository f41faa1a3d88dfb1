//! Selects the representation for a request, and rewrites the header fields of the request and its response.

use http::header::{
    ACCEPT_ENCODING, CONTENT_ENCODING, ETAG, IF_MODIFIED_SINCE, IF_NONE_MATCH, IF_RANGE, RANGE,
};
use http::{HeaderMap, HeaderValue, Method, StatusCode, request, response};

use super::{accept, cache, field, representation};

/// The representation that a request selects, provided that the origin responds with HTML.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Preference {
    /// The method is neither GET nor HEAD, so the response passes through unchanged.
    NotApplicable,
    /// The response passes through, with `Accept` added to `Vary`.
    Html,
    /// The response is converted.
    Markdown,
}

impl Preference {
    /// Returns the preference of `request`, as the client sent it.
    #[must_use]
    pub fn from_request(request: &request::Parts) -> Self {
        let headers = &request.headers;
        if !matches!(request.method, Method::GET | Method::HEAD) {
            Self::NotApplicable
        } else if accept::prefers_markdown(headers) && !cache::has_no_transform_directive(headers) {
            Self::Markdown
        } else {
            Self::Html
        }
    }

    /// If Markdown is preferred, rewrites `request_headers` so that the origin responds with the complete,
    /// uncompressed HTML.
    pub fn rewrite_request(self, request_headers: &mut HeaderMap) {
        if self == Self::Markdown {
            accept::rank_html_below_markdown(request_headers);
            field::set_value(request_headers, ACCEPT_ENCODING, Some(HeaderValue::from_static("identity")));
            for name in [IF_MODIFIED_SINCE, IF_NONE_MATCH, IF_RANGE, RANGE] {
                request_headers.remove(name);
            }
        }
    }

    /// Rewrites the origin's `response` for the client, and returns whether the caller must convert its body. The
    /// Markdown has no validators, and only private caches may store it.
    ///
    /// `decoded_codings` names the content codings that the caller decodes. A response in any other coding, or in
    /// several, is not converted.
    #[must_use]
    pub fn rewrite_response(self, response: &mut response::Parts, decoded_codings: &[&str]) -> bool {
        if self == Self::NotApplicable || !representation::is_negotiable(response) {
            return false;
        }
        let headers = &mut response.headers;
        cache::add_accept_to_vary(headers);
        let is_converted = self == Self::Markdown
            && response.status == StatusCode::OK
            && is_decoded(headers, decoded_codings);
        if is_converted {
            representation::set_markdown_metadata(headers);
            headers.remove(ETAG);
            cache::restrict_to_private_caches(headers);
        }
        is_converted
    }
}

/// Returns whether `Content-Encoding` is absent, `identity` or exactly one of `decoded_codings`.
fn is_decoded(response_headers: &HeaderMap, decoded_codings: &[&str]) -> bool {
    field::iter_members(response_headers, CONTENT_ENCODING).enumerate().all(|(index, coding)| {
        index == 0 && decoded_codings.iter().chain(&["identity"]).any(|name| coding.has_name(name))
    })
}
