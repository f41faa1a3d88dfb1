//! The configuration that all conversions of one layer share.

use http::uri::PathAndQuery;
use http::{HeaderMap, Uri};
use url::{Position, Url};

use super::caching::Caching;
use super::etag::Fingerprint;
use super::limiter::ConversionLimiter;
use crate::negotiation::representation;
use crate::options::{Options, Page};

#[derive(Clone, Debug)]
pub(super) struct LayerConfig {
    pub options: Options,
    /// The URL to which the request path is appended to form the page's URL.
    pub public_url: Option<Url>,
    pub caching: Caching,
    /// `None` if the number of concurrent conversions is unlimited.
    pub limiter: Option<ConversionLimiter>,
}

impl LayerConfig {
    /// Returns the fingerprint of the crate version and of every value that affects the Markdown.
    pub fn compute_fingerprint(&self) -> Fingerprint {
        // The pattern is exhaustive, so that a new field cannot be omitted by accident.
        let Self { options, public_url, caching: _, limiter: _ } = self;
        let mut values = options.output_affecting_values();
        values.push(("version", env!("CARGO_PKG_VERSION").to_owned()));
        if let Some(public_url) = public_url {
            values.push(("public_url", public_url.to_string()));
        }
        Fingerprint::from_values(&values)
    }

    /// Returns a [`Page`] with the response's media type and charset, and the URL of `request_target`.
    /// Values that `Page` rejects are omitted.
    pub fn build_page(&self, request_target: &Uri, response_headers: &HeaderMap) -> Page {
        let mut page = Page::new();
        if let Some(content_type) = representation::parse_content_type(response_headers) {
            page = page.with_content_type(&content_type);
        }
        if let Some(public_url) = &self.public_url {
            page = page.clone().url(&build_page_url(public_url, request_target)).unwrap_or(page);
        }
        page
    }
}

/// Appends the path and query of `request_target` to `public_url`. The strings are concatenated,
/// because resolving a path such as `//elsewhere/` against `public_url` would change the host.
fn build_page_url(public_url: &Url, request_target: &Uri) -> String {
    let prefix = public_url[..Position::AfterPath].trim_end_matches('/');
    let path_and_query = request_target.path_and_query().map_or("", PathAndQuery::as_str);
    format!("{prefix}/{}", path_and_query.strip_prefix('/').unwrap_or(path_and_query))
}
