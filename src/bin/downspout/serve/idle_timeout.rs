//! The idle timeout for an origin that stops sending a body, and for a client that stops reading.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use http_body::{Body, Frame, SizeHint};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};

use super::error::BoxError;

/// Sets `TCP_NOTSENT_LOWAT`, so that `socket` becomes writable whenever the peer has read a small amount,
/// and a slow peer does not time out. By default, Linux queues 4 MiB and reports the socket as writable
/// only after a third of the queue has drained.
#[cfg(any(target_os = "android", target_os = "linux"))]
pub fn limit_unsent_bytes(socket: &TcpStream) {
    const MAX_UNSENT_BYTES: u32 = 64 << 10;

    _ = socket2::SockRef::from(socket).set_tcp_notsent_lowat(MAX_UNSENT_BYTES);
}

/// Does nothing on this platform.
#[cfg(not(any(target_os = "android", target_os = "linux")))]
pub fn limit_unsent_bytes(_: &TcpStream) {}

/// Wraps a body or a socket, and fails a frame read or a socket write that is pending for longer than
/// `timeout`. Any progress resets the timer, so the total duration of a transfer is unlimited.
pub struct IdleTimeout<T> {
    inner: T,
    timeout: Duration,
    /// `Some` while `inner` is pending.
    timer: Option<Pin<Box<Sleep>>>,
}

impl<T: Unpin> IdleTimeout<T> {
    pub fn new(inner: T, timeout: Duration) -> Self {
        Self { inner, timeout, timer: None }
    }

    /// Polls `inner` with `poll`. Returns a `TimedOut` error once `inner` has been pending for `timeout`.
    fn poll_with_timeout<R>(
        &mut self,
        cx: &mut Context<'_>,
        poll: impl FnOnce(Pin<&mut T>, &mut Context<'_>) -> Poll<R>,
    ) -> Poll<io::Result<R>> {
        if let Poll::Ready(value) = poll(Pin::new(&mut self.inner), cx) {
            self.timer = None;
            return Poll::Ready(Ok(value));
        }
        let timer = self.timer.get_or_insert_with(|| Box::pin(sleep(self.timeout)));
        ready!(timer.as_mut().poll(cx));
        let message = format!("idle timeout of {:?} expired", self.timeout);
        Poll::Ready(Err(io::Error::new(io::ErrorKind::TimedOut, message)))
    }
}

impl<B: Body<Error: Into<BoxError>> + Unpin> Body for IdleTimeout<B> {
    type Data = B::Data;
    type Error = BoxError;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<B::Data>, BoxError>>> {
        let frame = ready!(self.poll_with_timeout(cx, B::poll_frame))?;
        Poll::Ready(frame).map_err(Into::into)
    }

    fn is_end_stream(&self) -> bool {
        self.inner.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.inner.size_hint()
    }
}

/// Reads have no timeout, because a client normally sends nothing while it downloads a response.
impl<S: AsyncRead + Unpin> AsyncRead for IdleTimeout<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_read(cx, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for IdleTimeout<S> {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.poll_with_timeout(cx, |socket, cx| socket.poll_write_vectored(cx, slices))?
    }

    fn is_write_vectored(&self) -> bool {
        self.inner.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_shutdown(cx)
    }
}
