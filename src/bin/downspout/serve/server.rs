//! The client-facing HTTP server: accepts connections and serves their requests.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use downspout::http::MarkdownService;
use http::header::CONNECTION;
use http::{HeaderValue, Request, Response};
use http_body_util::BodyExt;
use http_body_util::combinators::UnsyncBoxBody;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::{Notify, Semaphore};
use tokio::time::{sleep, timeout};

use super::access_log::{AccessLogEntry, LoggedBody};
use super::client_socket::ClientSocket;
use super::drain::Drain;
use super::error::BoxError;
use super::idle_timeout::IdleTimeout;
use super::limits::{MAX_BUFFER_BYTES, MAX_HEADER_FIELDS};
use super::upstream::Upstream;

const LISTEN_BACKLOG: u32 = 4096;

/// `accept` fails when file descriptors or memory are exhausted, so an immediate retry would fail too.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);

/// How long a connection may stay without a new request while the server is at `--max-connections`.
const IDLE_TIMEOUT_AT_CAPACITY: Duration = Duration::from_secs(2);

type ResponseBody = UnsyncBoxBody<Bytes, BoxError>;

/// Returns a listener that is bound to `address`.
///
/// # Errors
///
/// Fails if the socket cannot be created, configured or bound.
pub fn bind_listener(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows, `SO_REUSEADDR` would allow another process to bind the same port.
    socket.set_reuseaddr(cfg!(unix))?;
    // Accepted sockets inherit both options. Keep-alive probes close an idle WebSocket whose client is
    // unreachable.
    socket.set_keepalive(true)?;
    socket.set_nodelay(true)?;
    socket.bind(address)?;
    socket.listen(LISTEN_BACKLOG)
}

/// The state that all client connections share.
#[derive(Clone)]
pub struct Server {
    service: TowerToHyperService<MarkdownService<Upstream>>,
    /// Each open client connection owns one permit.
    connection_semaphore: Arc<Semaphore>,
    idle_timeout: Duration,
    drain: Drain,
}

impl Server {
    pub fn new(
        service: MarkdownService<Upstream>,
        max_connections: u16,
        idle_timeout: Duration,
        drain: Drain,
    ) -> Self {
        let connection_semaphore = Arc::new(Semaphore::new(max_connections.into()));
        Self { service: TowerToHyperService::new(service), connection_semaphore, idle_timeout, drain }
    }

    /// Accepts connections until the future is dropped. Open connections continue in separate tasks.
    pub async fn accept_connections(self, listener: TcpListener) {
        loop {
            match listener.accept().await {
                Ok((stream, peer_address)) => {
                    let Ok(permit) = Arc::clone(&self.connection_semaphore).acquire_owned().await else {
                        return;
                    };
                    // `ClientSocket::new` fails only if the connection is already closed.
                    if let Ok(socket) = ClientSocket::new(stream, permit) {
                        self.drain.spawn_task(self.clone().serve_connection(socket, peer_address));
                    }
                }
                Err(error) => {
                    tracing::error!("cannot accept a connection: {error}");
                    sleep(ACCEPT_RETRY_DELAY).await;
                }
            }
        }
    }

    /// Serves `socket` until the connection ends, the client disconnects, or the drain timeout expires.
    async fn serve_connection(self, socket: ClientSocket, peer_address: SocketAddr) {
        tokio::select! {
            biased;
            outcome = self.drain.run_until_deadline(self.serve_requests(socket.clone(), peer_address)) => {
                // Waiting for the next request timed out. The last response is complete but may still be
                // in transit, so the connection must not be reset.
                if matches!(outcome, Some(Err(error)) if error.is_timeout()) {
                    _ = socket.close_gracefully();
                }
            }
            () = socket.wait_for_disconnect() => {}
        }
    }

    /// Runs the HTTP/1 protocol on `socket`. Shuts the connection down gracefully when draining starts, or
    /// when the connection is idle and the server is at capacity.
    async fn serve_requests(&self, socket: ClientSocket, peer_address: SocketAddr) -> hyper::Result<()> {
        let request_notifier = Notify::new();
        let service = service_fn(|request| {
            request_notifier.notify_one();
            Box::pin(self.handle_request(peer_address, request))
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(self.idle_timeout)
            .half_close(true)
            .max_buf_size(MAX_BUFFER_BYTES)
            .max_headers(MAX_HEADER_FIELDS)
            .serve_connection(TokioIo::new(IdleTimeout::new(socket, self.idle_timeout)), service);
        let mut connection = pin!(connection.with_upgrades());
        tokio::select! {
            biased;
            result = &mut connection => return result,
            _ = self.drain.run_until_draining(self.wait_until_evictable(&request_notifier)) => {}
        }
        connection.as_mut().graceful_shutdown();
        connection.await
    }

    /// Waits until the connection has had no new request for [`IDLE_TIMEOUT_AT_CAPACITY`] and the server is
    /// at capacity.
    async fn wait_until_evictable(&self, request_notifier: &Notify) {
        loop {
            let is_idle = timeout(IDLE_TIMEOUT_AT_CAPACITY, request_notifier.notified()).await.is_err();
            if is_idle && self.is_at_capacity() {
                return;
            }
        }
    }

    fn is_at_capacity(&self) -> bool {
        self.connection_semaphore.available_permits() == 0
    }

    /// Returns the response to `request`, with an access log entry attached. A proxy error becomes an
    /// error response.
    async fn handle_request(
        &self,
        peer_address: SocketAddr,
        mut request: Request<Incoming>,
    ) -> Result<Response<LoggedBody<ResponseBody>>, Infallible> {
        let mut entry = AccessLogEntry::new(peer_address, &request);
        request.extensions_mut().insert(peer_address);
        let mut response = self.service.call(request).await.unwrap_or_else(|error| {
            entry.record_error(&error);
            error.to_response().map(|body| body.map_err(Into::into).boxed_unsync())
        });
        if self.is_at_capacity() {
            // Close the connection to free its permit for a waiting client. Only an upgrade response
            // already has a `Connection` field, and its connection stays open.
            response.headers_mut().entry(CONNECTION).or_insert(HeaderValue::from_static("close"));
        }
        Ok(entry.attach_to_response(response))
    }
}
