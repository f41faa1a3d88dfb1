//! The socket of a client connection: abortive close by default, and disconnect detection.

use std::io::{self, IoSlice};
use std::net::Shutdown;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::sleep;

use super::idle_timeout;

/// A FIN within this period after the last read is treated as a half-close, not as a disconnect. After a
/// later FIN, the client is considered disconnected unless the proxy writes to it within this period.
const HALF_CLOSE_GRACE_PERIOD: Duration = Duration::from_secs(2);

/// The interval for polling for EOF, which cannot be awaited while unread bytes precede it.
const EOF_POLL_INTERVAL: Duration = Duration::from_millis(250);

/// A shared socket that sends a TCP reset when its last clone is dropped, unless it was shut down first.
///
/// An HTTP/1.0 client interprets a graceful close as the end of the body. `SO_LINGER` is set to zero from
/// the start, so an incomplete body never appears complete, even if the process is killed.
#[derive(Clone)]
pub struct ClientSocket(Arc<SocketState>);

struct SocketState {
    stream: TcpStream,
    last_activity: Mutex<Activity>,
    /// Counts towards `--max-connections` while the socket is open, including after a WebSocket upgrade.
    _permit: OwnedSemaphorePermit,
}

/// The most recent I/O on a socket.
#[derive(Clone, Copy, PartialEq)]
enum Activity {
    Read(Instant),
    Write(Instant),
    WriteBlocked,
}

impl ClientSocket {
    /// Wraps `stream`, and retains `permit` until the socket closes.
    ///
    /// # Errors
    ///
    /// Fails if `SO_LINGER` cannot be set.
    pub fn new(stream: TcpStream, permit: OwnedSemaphorePermit) -> io::Result<Self> {
        stream.set_zero_linger()?;
        idle_timeout::limit_unsent_bytes(&stream);
        let last_activity = Mutex::new(Activity::Read(Instant::now()));
        Ok(Self(Arc::new(SocketState { stream, last_activity, _permit: permit })))
    }

    /// Cancels the reset and shuts down the write side, so the client receives all written data and a FIN.
    ///
    /// # Errors
    ///
    /// Fails if `SO_LINGER` cannot be cleared or the socket is no longer connected.
    pub fn close_gracefully(&self) -> io::Result<()> {
        let socket = SockRef::from(&self.0.stream);
        socket.set_linger(None)?;
        socket.shutdown(Shutdown::Write)
    }

    /// Waits until the client has disconnected.
    ///
    /// A disconnect and a half-close, such as `nc` performs, both arrive as a FIN. A write distinguishes
    /// them, because a disconnected client replies with a reset. If there is nothing to write, timing is
    /// the heuristic: a half-close directly follows the request, whereas a client timeout comes later.
    pub async fn wait_for_disconnect(&self) {
        tokio::select! {
            _ = self.0.stream.ready(Interest::ERROR) => {}
            // A half-close does not match the pattern, which disables this branch.
            false = self.detect_half_close() => {}
        }
    }

    /// Waits for EOF from the client, and returns whether the client may still be reading.
    async fn detect_half_close(&self) -> bool {
        if self.wait_for_eof().await.is_err() {
            return false;
        }
        match self.get_last_activity() {
            Activity::Read(read_time) if read_time.elapsed() < HALF_CLOSE_GRACE_PERIOD => true,
            Activity::WriteBlocked => true,
            previous_activity => {
                sleep(HALF_CLOSE_GRACE_PERIOD).await;
                self.get_last_activity() != previous_activity
            }
        }
    }

    async fn wait_for_eof(&self) -> io::Result<()> {
        while self.0.stream.peek(&mut [0]).await? > 0 {
            sleep(EOF_POLL_INTERVAL).await;
        }
        Ok(())
    }

    fn get_last_activity(&self) -> Activity {
        *self.0.last_activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record_activity(&self, activity: Activity) {
        *self.0.last_activity.lock().unwrap_or_else(PoisonError::into_inner) = activity;
    }

    /// Retries the non-blocking `operation` whenever `poll_ready` reports readiness, until it does not
    /// return `WouldBlock`. `TcpStream`'s `AsyncRead` and `AsyncWrite` cannot be used, because they
    /// require exclusive access and the stream is shared.
    fn poll_io(
        &self,
        cx: &mut Context<'_>,
        poll_ready: fn(&TcpStream, &mut Context<'_>) -> Poll<io::Result<()>>,
        mut operation: impl FnMut(&TcpStream) -> io::Result<usize>,
    ) -> Poll<io::Result<usize>> {
        loop {
            ready!(poll_ready(&self.0.stream, cx))?;
            match operation(&self.0.stream) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                result => return Poll::Ready(result),
            }
        }
    }
}

impl AsyncRead for ClientSocket {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if ready!(self.poll_io(cx, TcpStream::poll_read_ready, |stream| stream.try_read_buf(buffer)))? > 0 {
            self.record_activity(Activity::Read(Instant::now()));
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for ClientSocket {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let write_result =
            self.poll_io(cx, TcpStream::poll_write_ready, |stream| stream.try_write_vectored(slices));
        self.record_activity(if write_result.is_ready() {
            Activity::Write(Instant::now())
        } else {
            Activity::WriteBlocked
        });
        write_result
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// Closes gracefully. hyper calls this method only after it has written the whole last response.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(self.close_gracefully())
    }
}
