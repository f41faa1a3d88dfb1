//! Rewrites URLs in response fields that point to the origin, which clients cannot reach directly.

use http::header::{CONTENT_LOCATION, LOCATION, REFRESH};
use http::{HeaderMap, HeaderValue};
use url::{Position, Url};

/// Rewrites `Location`, `Content-Location` and `Refresh` in the response to one request.
pub struct LocationRewriter<'a> {
    pub origin_url: &'a Url,
    /// The replacement for `origin_url`. If `None`, URLs are made relative.
    pub public_url: Option<&'a Url>,
    /// The `Host` that was sent to the origin, if `--preserve-host` set it.
    pub preserved_host: Option<HeaderValue>,
}

impl LocationRewriter<'_> {
    pub fn rewrite_headers(&self, response_headers: &mut HeaderMap) {
        for (name, value) in response_headers {
            let url_offset = match *name {
                LOCATION | CONTENT_LOCATION => Some(0),
                REFRESH => find_refresh_url_offset(value.as_bytes()),
                _ => None,
            };
            if let Some(rewritten_value) = url_offset.and_then(|offset| self.rewrite_value(value, offset)) {
                *value = rewritten_value;
            }
        }
    }

    /// Replaces the scheme and authority of the URL at `url_offset` in `value`, and preserves all other
    /// bytes. Returns `None` if the URL does not point to the origin.
    fn rewrite_value(&self, value: &HeaderValue, url_offset: usize) -> Option<HeaderValue> {
        let (before_url, url) = value.as_bytes().split_at_checked(url_offset)?;
        let (scheme_and_authority, remainder) = split_after_authority(url)?;
        let server_url = self.origin_url.join(str::from_utf8(scheme_and_authority).ok()?).ok()?;
        if !self.points_to_origin(&server_url) {
            return None;
        }
        let public_prefix =
            self.public_url.map_or("", |url| url[..Position::AfterPath].trim_end_matches('/'));
        let separator = match remainder {
            // Without a prefix, a client would parse the path `//elsewhere/` as an authority.
            [b'/', b'/' | b'\\' | b'\t', ..] if public_prefix.is_empty() => "/.",
            [b'/', ..] => "",
            _ => "/",
        };
        let rewritten = [before_url, public_prefix.as_bytes(), separator.as_bytes(), remainder].concat();
        HeaderValue::from_bytes(&rewritten).ok()
    }

    /// Returns whether `url` has the origin's host and port.
    ///
    /// Both `http` and `https` match, because an origin may take the scheme from `X-Forwarded-Proto`.
    /// `preserved_host` with the origin's port matches too, because origins such as nginx append their
    /// port to the `Host` that they receive.
    fn points_to_origin(&self, url: &Url) -> bool {
        matches!(url.scheme(), "http" | "https")
            && url.port_or_known_default() == self.origin_url.port_or_known_default()
            && (url.host() == self.origin_url.host()
                || (url.port().is_some() && self.has_preserved_host(url)))
    }

    /// Returns whether `url` has the same host as `preserved_host`, ignoring ports.
    fn has_preserved_host(&self, url: &Url) -> bool {
        let Some(host) = self.preserved_host.as_ref().and_then(|host| host.to_str().ok()) else {
            return false;
        };
        Url::parse(&format!("http://{host}")).is_ok_and(|preserved_url| preserved_url.host() == url.host())
    }
}

/// Returns the offset of the URL in a `Refresh` value such as `5; url=…`, after any opening quote.
fn find_refresh_url_offset(value: &[u8]) -> Option<usize> {
    let equals_index = value.iter().position(|&byte| byte == b'=')?;
    (equals_index + 1..value.len()).find(|&index| !b" '\"".contains(&value[index]))
}

/// Splits `http://host/path` or `//host/path` after the authority. Returns `None` if `url` has no
/// authority.
fn split_after_authority(url: &[u8]) -> Option<(&[u8], &[u8])> {
    let is_delimiter = |byte: &u8| b"/?#".contains(byte);
    let (scheme, after_scheme) = url.split_at(url.iter().position(is_delimiter)?);
    if !scheme.is_empty() && !scheme.ends_with(b":") {
        return None;
    }
    let after_slashes = after_scheme.strip_prefix(b"//")?;
    let authority_length = after_slashes.iter().position(is_delimiter).unwrap_or(after_slashes.len());
    Some(url.split_at(scheme.len() + b"//".len() + authority_length))
}
