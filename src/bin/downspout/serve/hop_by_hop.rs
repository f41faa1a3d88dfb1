//! Handles the hop-by-hop fields, which apply to one connection and not to the message (RFC 9110 §7.6).

use http::header::{CONNECTION, CONTENT_LENGTH, TRANSFER_ENCODING, UPGRADE, VIA};
use http::{HeaderMap, HeaderName, HeaderValue, Version};

/// The fields that are removed even if `Connection` does not list them.
const HOP_BY_HOP_FIELDS: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

/// The protocol of a connection after the current message.
#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Http,
    WebSocket,
}

impl Protocol {
    /// Returns `WebSocket` if `headers` specify a WebSocket upgrade, and `Http` otherwise.
    ///
    /// No other upgrade is forwarded: after an upgrade to `h2c`, the proxy could not inspect the
    /// requests that reach the origin.
    pub fn from_headers(headers: &HeaderMap) -> Self {
        let has_token = |name, expected: &str| {
            iter_tokens(headers, name).any(|token| token.eq_ignore_ascii_case(expected.as_bytes()))
        };
        if has_token(CONNECTION, "upgrade") && has_token(UPGRADE, "websocket") {
            Self::WebSocket
        } else {
            Self::Http
        }
    }
}

/// Rewrites a received message head for the next hop: removes the hop-by-hop fields, restores the
/// upgrade fields if `protocol` is WebSocket, appends to `Via`, and sets `version` to HTTP/1.1.
///
/// # Errors
///
/// Fails if `headers` is full.
pub fn rewrite_for_next_hop(
    headers: &mut HeaderMap,
    version: &mut Version,
    protocol: Protocol,
) -> Result<(), http::Error> {
    // `Transfer-Encoding` overrides `Content-Length`, which must then not be forwarded (RFC 9112 §6.3).
    if headers.contains_key(TRANSFER_ENCODING) {
        headers.remove(CONTENT_LENGTH);
    }
    let connection_options: Vec<_> =
        iter_tokens(headers, CONNECTION).filter_map(|name| HeaderName::from_bytes(name).ok()).collect();
    for name in connection_options.iter().map(HeaderName::as_str).chain(HOP_BY_HOP_FIELDS) {
        headers.remove(name);
    }
    if protocol == Protocol::WebSocket {
        headers.try_insert(CONNECTION, HeaderValue::from_static("upgrade"))?;
        headers.try_insert(UPGRADE, HeaderValue::from_static("websocket"))?;
    }
    let via = if *version == Version::HTTP_10 { "1.0 downspout" } else { "1.1 downspout" };
    headers.try_append(VIA, HeaderValue::from_static(via))?;
    *version = Version::HTTP_11;
    Ok(())
}

/// Returns whether the body has a transfer coding that hyper does not decode, as in `gzip, chunked`.
/// Such a body cannot be forwarded, because `Transfer-Encoding` is removed and the next hop could not
/// detect the coding.
pub fn has_unsupported_transfer_coding(headers: &HeaderMap) -> bool {
    let mut codings = iter_tokens(headers, TRANSFER_ENCODING);
    match (codings.next(), codings.next()) {
        (None, _) => false,
        (Some(coding), None) => {
            !coding.eq_ignore_ascii_case(b"chunked") && !coding.eq_ignore_ascii_case(b"identity")
        }
        (Some(_), Some(_)) => true,
    }
}

/// Returns the list members of the field `name`, across all of its field lines. Quoted strings are not
/// recognized.
pub fn iter_tokens(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &[u8]> {
    let field_lines = headers.get_all(name).into_iter();
    field_lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).map(<[u8]>::trim_ascii)
}
