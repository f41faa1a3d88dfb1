//! The type-erased body of the layer's responses, and its constructors.

use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use http_body::{Body, Frame};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, StreamBody};

pub(super) type BoxError = Box<dyn std::error::Error + Send + Sync>;
pub(super) type BoxBody = UnsyncBoxBody<Bytes, BoxError>;

/// Wraps `chunks` in a body. No background task polls the stream, so a slow client applies
/// backpressure to it, and a disconnect drops it.
pub(super) fn from_stream(chunks: impl Stream<Item = Result<Bytes, BoxError>> + Send + 'static) -> BoxBody {
    StreamBody::new(chunks.map_ok(Frame::data)).boxed_unsync()
}

/// Returns the body for a response without content, such as a response to HEAD.
///
/// The body has no exact size hint, because a server would derive `Content-Length: 0` from a size of 0.
pub(super) fn create_empty() -> BoxBody {
    UnsizedEmptyBody.boxed_unsync()
}

struct UnsizedEmptyBody;

impl Body for UnsizedEmptyBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        Poll::Ready(None)
    }

    fn is_end_stream(&self) -> bool {
        true
    }
}
