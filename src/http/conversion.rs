//! Converts an HTML response body to a Markdown response body.

use std::io;
use std::sync::Arc;

use async_stream::try_stream;
use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use http::Uri;
use http_body_util::BodyExt;

use super::body::{self, BoxBody, BoxError};
use super::config::LayerConfig;
use super::decode::decode_content;
use super::limiter::Permit;
use super::stream::MarkdownStream;
use crate::compression::Coding;
use crate::error::Error;
use crate::options::Page;
use crate::summary::Summary;

/// Longer request paths are truncated to this length in the log.
const MAX_LOGGED_PATH_CHARS: usize = 1024;

/// The error of a converted body whose page is not valid UTF-8 and declares no charset.
///
/// Decoding such a page as UTF-8 would lose all of its accented letters. Specify the charset with
/// [`Options::default_encoding`](crate::Options::default_encoding).
///
/// ```
/// fn needs_encoding(body_error: &(dyn std::error::Error + 'static)) -> bool {
///     body_error.is::<downspout::http::UndeclaredCharset>()
/// }
/// ```
#[derive(Debug, thiserror::Error)]
#[error("the page is not valid UTF-8 and declares no charset; specify one with Options::default_encoding")]
#[non_exhaustive]
pub struct UndeclaredCharset;

/// Returns a body that decodes and converts `html_body` as it is polled, or `None` if waiting for a
/// conversion permit timed out. `request_target` is used only for logging.
pub(super) async fn convert_body(
    html_body: BoxBody,
    coding: Coding,
    page: &Page,
    request_target: Uri,
    config: &LayerConfig,
) -> Option<BoxBody> {
    let html = decode_content(coding, html_body.into_data_stream().map_err(io::Error::other));
    let Some(limiter) = &config.limiter else {
        let markdown = MarkdownStream::new(html, page, &config.options);
        return Some(body::from_stream(validate_charset(markdown, request_target)));
    };
    let permit = Arc::new(limiter.acquire_permit().await?);
    let markdown = MarkdownStream::new(throttle_input(html, Arc::clone(&permit)), page, &config.options);
    let markdown = validate_charset(markdown, request_target).inspect_ok(move |_| permit.record_output());
    Some(body::from_stream(markdown))
}

/// Yields each chunk of `html` once `permit` has reserved capacity for it.
fn throttle_input(
    html: impl Stream<Item = io::Result<Bytes>>,
    permit: Arc<Permit>,
) -> impl Stream<Item = io::Result<Bytes>> {
    try_stream! {
        for await chunk in html {
            let chunk = chunk?;
            permit.reserve_input(chunk.len()).await?;
            yield chunk;
        }
    }
}

/// Yields the chunks of `markdown`, but fails with [`UndeclaredCharset`] before the first chunk that
/// an undeclared charset has corrupted. Any other invalid bytes only log a warning.
fn validate_charset(
    mut markdown: MarkdownStream<impl Stream<Item = io::Result<Bytes>>>,
    request_target: Uri,
) -> impl Stream<Item = Result<Bytes, BoxError>> {
    try_stream! {
        while let Some(chunk) = markdown.try_next().await.map_err(into_body_error)? {
            reject_undeclared_charset(&markdown.summary())?;
            yield chunk;
        }
        let summary = markdown.summary();
        reject_undeclared_charset(&summary)?;
        if summary.bad_bytes {
            let path = format!("{:.MAX_LOGGED_PATH_CHARS$}", request_target.path());
            tracing::warn!(path, "invalid {} byte sequences were replaced with U+FFFD", summary.charset);
        }
    }
}

fn reject_undeclared_charset(summary: &Summary) -> Result<(), UndeclaredCharset> {
    if summary.needs_charset() { Err(UndeclaredCharset) } else { Ok(()) }
}

/// Boxes `error`. [`Error::Read`] is unwrapped, so that the caller receives the origin body's I/O error.
fn into_body_error(error: Error) -> BoxError {
    match error {
        Error::Read(cause) => cause.into(),
        conversion_error => conversion_error.into(),
    }
}
