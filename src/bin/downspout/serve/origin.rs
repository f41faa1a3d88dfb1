//! The URL of the origin server, to which the proxy forwards every request.

use std::str::FromStr;

use anyhow::{Context, ensure};
use http::uri::{Authority, Scheme};
use http::{Method, Uri, request};
use url::Url;

use super::error::ProxyError;

/// The value of `--upstream`: a URL that consists only of a scheme, a host and an optional port.
#[derive(Clone, Debug)]
pub struct Origin {
    pub url: Url,
    scheme: Scheme,
    authority: Authority,
}

impl FromStr for Origin {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let url = parse_http_url(text)?;
        let origin = url.origin().ascii_serialization();
        ensure!(
            url.as_str() == format!("{origin}/"),
            "expected only a scheme, host and port, as in {origin}"
        );
        Ok(Self { scheme: url.scheme().parse()?, authority: url.authority().parse()?, url })
    }
}

impl Origin {
    /// Returns the URI of `request` on this origin. Only the path and query are taken from `request`,
    /// so a client cannot select a different server.
    ///
    /// # Errors
    ///
    /// Fails if the method is CONNECT, or if the request target has no absolute path.
    pub fn build_target_uri(&self, request: &request::Parts) -> Result<Uri, ProxyError> {
        if request.method == Method::CONNECT || !request.uri.path().starts_with('/') {
            return Err(ProxyError::UnsupportedRequestTarget);
        }
        let path_and_query = request.uri.path_and_query().ok_or(ProxyError::UnsupportedRequestTarget)?;
        let builder = Uri::builder().scheme(self.scheme.clone()).authority(self.authority.clone());
        Ok(builder.path_and_query(path_and_query.to_string()).build()?)
    }
}

/// Parses an absolute `http` or `https` URL.
///
/// # Errors
///
/// Fails if `text` is not a valid URL or has another scheme.
pub fn parse_http_url(text: &str) -> anyhow::Result<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.context("expected an http:// or https:// URL")
}
