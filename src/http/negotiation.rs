//! Content negotiation for one request and its response.
//!
//! [`Negotiation::from_request`] runs before the inner service, and
//! [`Negotiation::transform_response`] runs after it.

use std::sync::Arc;

use http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER, VARY};
use http::{HeaderMap, HeaderValue, Method, Response, StatusCode, Uri, request, response};
use http_body_util::{BodyExt, Full};

use super::body::{self, BoxBody};
use super::config::LayerConfig;
use super::etag::{self, Fingerprint, OriginTag};
use super::preconditions::Preconditions;
use super::{coding, conversion};
use crate::compression::Coding;
use crate::negotiation::{Preference, accept, cache, representation};

/// The representation that a request selects, provided that the origin responds with HTML.
pub(super) enum Negotiation {
    /// The method is neither GET nor HEAD, so the response passes through unchanged.
    NotApplicable,
    /// The response passes through, with `Accept` added to `Vary`.
    Html,
    /// The response is converted.
    Markdown(Box<MarkdownRequest>),
}

/// The state of a request for Markdown that is needed to process its response.
pub(super) struct MarkdownRequest {
    config: Arc<LayerConfig>,
    fingerprint: Fingerprint,
    method: Method,
    target: Uri,
    preconditions: Preconditions,
    /// The origin's entity tags for the Markdown representations that the client has cached.
    cached_tags: Vec<OriginTag>,
}

impl Negotiation {
    /// Selects the representation for `request`. If Markdown is selected, rewrites `request` so that
    /// the origin responds with the complete HTML in a supported content coding.
    pub fn from_request(
        request: &mut request::Parts,
        config: &Arc<LayerConfig>,
        fingerprint: Fingerprint,
    ) -> Self {
        match Preference::from_request(request) {
            Preference::NotApplicable => return Self::NotApplicable,
            Preference::Html => return Self::Html,
            Preference::Markdown => {}
        }
        accept::rank_html_below_markdown(&mut request.headers);
        coding::restrict_accept_encoding(&mut request.headers);
        let preconditions = Preconditions::extract_from(request);
        let cached_tags = etag::rewrite_if_none_match(&mut request.headers, fingerprint);
        Self::Markdown(Box::new(MarkdownRequest {
            config: Arc::clone(config),
            fingerprint,
            method: request.method.clone(),
            target: request.uri.clone(),
            preconditions,
            cached_tags,
        }))
    }

    /// Returns the response for the client, given the origin's `response`.
    pub async fn transform_response(self, response: Response<BoxBody>) -> Response<BoxBody> {
        let (mut head, body) = response.into_parts();
        let is_negotiable = !matches!(self, Self::NotApplicable) && representation::is_negotiable(&head);
        if is_negotiable {
            cache::add_accept_to_vary(&mut head.headers);
        }
        match self {
            Self::Markdown(request) if is_negotiable => request.transform_html_response(head, body).await,
            Self::Markdown(request) => request.preconditions.apply_to(Response::from_parts(head, body)),
            Self::NotApplicable | Self::Html => Response::from_parts(head, body),
        }
    }
}

impl MarkdownRequest {
    /// Converts a decodable 200, rewrites a 304 that validates cached Markdown, and passes any other
    /// response through. Returns a 503 if waiting for a conversion permit timed out.
    async fn transform_html_response(
        &self,
        mut head: response::Parts,
        html_body: BoxBody,
    ) -> Response<BoxBody> {
        let body = match (head.status, coding::detect_content_coding(&head.headers)) {
            (StatusCode::OK, Some(coding)) => {
                match self.convert_response(&mut head.headers, html_body, coding).await {
                    Some(markdown_body) => markdown_body,
                    None => return build_service_unavailable_response(),
                }
            }
            (StatusCode::NOT_MODIFIED, _) if !self.cached_tags.is_empty() => {
                self.rewrite_response_headers(&mut head.headers, &self.cached_tags);
                body::create_empty()
            }
            _ => html_body,
        };
        self.preconditions.apply_to(Response::from_parts(head, body))
    }

    /// Rewrites `response_headers` and returns the Markdown body, which is empty for HEAD and for a
    /// response that will become a 304. Returns `None` if waiting for a conversion permit timed out.
    async fn convert_response(
        &self,
        response_headers: &mut HeaderMap,
        html_body: BoxBody,
        coding: Coding,
    ) -> Option<BoxBody> {
        let page = self.config.build_page(&self.target, response_headers);
        self.rewrite_response_headers(response_headers, &[]);
        if self.method == Method::HEAD || self.preconditions.is_not_modified(response_headers) {
            return Some(body::create_empty());
        }
        conversion::convert_body(html_body, coding, &page, self.target.clone(), &self.config).await
    }

    /// Rewrites the representation metadata, the `ETag` and the caching fields for the Markdown.
    fn rewrite_response_headers(&self, response_headers: &mut HeaderMap, cached_tags: &[OriginTag]) {
        representation::set_markdown_metadata(response_headers);
        etag::rewrite_etag(response_headers, cached_tags, self.fingerprint);
        self.config.caching.rewrite_headers(response_headers);
    }
}

fn build_service_unavailable_response() -> Response<BoxBody> {
    let message = Full::from("Too many concurrent conversions.\n");
    let mut response = Response::new(message.map_err(Into::into).boxed_unsync());
    *response.status_mut() = StatusCode::SERVICE_UNAVAILABLE;
    response.headers_mut().extend([
        (CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8")),
        (CACHE_CONTROL, HeaderValue::from_static("no-store")),
        (RETRY_AFTER, HeaderValue::from_static("1")),
        (VARY, HeaderValue::from_static("Accept")),
    ]);
    response
}
