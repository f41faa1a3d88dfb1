//! The access log: one line per request, written when the response ends.

use std::error::Error;
use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use downspout::http::UndeclaredCharset;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderValue, Method, Request, Response, StatusCode, Uri};
use http_body::{Body, Frame, SizeHint};

use super::error::{BoxError, iter_error_chain};
use crate::messages;

/// Longer methods, request targets and content types are truncated, which bounds the log queue's memory.
const MAX_VALUE_BYTES: usize = 1024;

/// The log entry of one request. It is written on drop, so that cancelled requests are logged too.
pub struct AccessLogEntry {
    peer_address: SocketAddr,
    method: Method,
    target: Uri,
    start_time: Instant,
    status: Option<StatusCode>,
    content_type: Option<HeaderValue>,
    body_bytes: usize,
    outcome: Outcome,
}

/// How a response ended, which is logged as `end`.
enum Outcome {
    /// The response is in progress, or the connection closed before its end.
    Unfinished,
    Complete,
    /// Contains the messages of the error chain.
    Failed(String),
}

impl AccessLogEntry {
    pub fn new<B>(peer_address: SocketAddr, request: &Request<B>) -> Self {
        Self {
            peer_address,
            method: request.method().clone(),
            target: request.uri().clone(),
            start_time: Instant::now(),
            status: None,
            content_type: None,
            body_bytes: 0,
            outcome: Outcome::Unfinished,
        }
    }

    pub fn record_error(&mut self, error: &(dyn Error + 'static)) {
        let messages: Vec<_> = iter_error_chain(error).map(ToString::to_string).collect();
        self.outcome = Outcome::Failed(messages.join(": "));
    }

    /// Records the head of `response`, and moves the entry into the body to record how the body ends.
    pub fn attach_to_response<B: Body>(mut self, response: Response<B>) -> Response<LoggedBody<B>> {
        self.status = Some(response.status());
        self.content_type = response.headers().get(CONTENT_TYPE).cloned();
        if self.method == Method::HEAD || response.body().is_end_stream() {
            self.mark_complete();
        }
        let content_length =
            response.headers().get(CONTENT_LENGTH).and_then(|value| value.to_str().ok()?.parse().ok());
        response.map(|body| LoggedBody { body, content_length, entry: self })
    }

    /// Sets the outcome to `Complete`, unless an error was recorded.
    fn mark_complete(&mut self) {
        if matches!(self.outcome, Outcome::Unfinished) {
            self.outcome = Outcome::Complete;
        }
    }
}

/// Writes the log line. Free-form values from the client or the origin are quoted and escaped, which
/// prevents them from forging a log field or a line.
impl Drop for AccessLogEntry {
    fn drop(&mut self) {
        let content_type = self.content_type.as_ref().and_then(|value| value.to_str().ok());
        let (end, error) = match &self.outcome {
            Outcome::Unfinished => ("unfinished", None),
            Outcome::Complete => ("complete", None),
            Outcome::Failed(error) => ("failed", Some(error.as_str())),
        };
        tracing::info!(
            peer = %self.peer_address,
            method = %truncate_value(self.method.as_str()),
            target = truncate_value(&self.target.to_string()),
            status = %self.status.as_ref().map_or("-", StatusCode::as_str),
            r#type = truncate_value(content_type.unwrap_or_default()),
            bytes = self.body_bytes,
            ms = self.start_time.elapsed().as_millis(),
            end = %end,
            error,
        );
    }
}

fn truncate_value(value: &str) -> &str {
    &value[..value.floor_char_boundary(MAX_VALUE_BYTES)]
}

/// Adds the name of the relevant flag to the message of `error`, if a flag can prevent the error.
fn add_flag_hint(error: BoxError) -> BoxError {
    if error.is::<UndeclaredCharset>() {
        return messages::UNDECLARED_CHARSET.into();
    }
    match error.downcast::<downspout::Error>() {
        Ok(conversion_error) => messages::add_flag_hint(*conversion_error).into(),
        Err(other_error) => other_error,
    }
}

/// A response body that records its size and outcome in an [`AccessLogEntry`].
pub struct LoggedBody<B> {
    body: B,
    content_length: Option<usize>,
    entry: AccessLogEntry,
}

impl<B: Body<Data = Bytes, Error = BoxError> + Unpin> Body for LoggedBody<B> {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        let Self { body, content_length, entry } = self.get_mut();
        let frame = ready!(Pin::new(&mut *body).poll_frame(cx).map_err(add_flag_hint));
        match &frame {
            Some(Ok(frame)) => {
                entry.body_bytes = entry.body_bytes.saturating_add(frame.data_ref().map_or(0, Bytes::len))
            }
            Some(Err(error)) => entry.record_error(error.as_ref()),
            None => {}
        }
        // hyper stops polling after trailers, after `Content-Length` bytes, and once `is_end_stream` is
        // true, so a complete body does not always return `None`.
        let is_data_frame = matches!(&frame, Some(Ok(frame)) if frame.is_data());
        if !is_data_frame || *content_length == Some(entry.body_bytes) || body.is_end_stream() {
            entry.mark_complete();
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
