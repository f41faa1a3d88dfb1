//! Sends requests to the origin, over pooled connections where a retry is safe.
//!
//! The origin may close an idle connection at any time. A request that races with the close is lost,
//! and the proxy cannot determine whether the origin processed it. Therefore only requests that are
//! safe to retry use the pool (RFC 9112 §9.3.1). Every other request uses a new connection.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::header::CONNECTION;
use http::{Extensions, HeaderValue, Method, Request, Response};
use http_body::Body;
use http_body_util::BodyExt;
use http_body_util::combinators::BoxBody;
use hyper::body::Incoming;
use hyper_util::client::legacy::{self, Client};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::connector::{self, ConnectionHistory, Connector};
use super::error::{ProxyError, iter_error_chain};
use super::limits::{MAX_BUFFER_BYTES, MAX_HEADER_FIELDS, TimeoutArgs};
use super::origin::Origin;

type RequestBody = BoxBody<Bytes, hyper::Error>;

/// An HTTP client for the origin.
pub struct ConnectionPool {
    pooled_client: Client<Connector, RequestBody>,
    /// Opens a new connection for every request.
    unpooled_client: Client<Connector, RequestBody>,
    header_timeout: Duration,
}

impl ConnectionPool {
    /// Creates an empty pool for `origin`.
    ///
    /// # Errors
    ///
    /// Fails if the TLS configuration cannot be built.
    pub fn new(origin: &Origin, timeouts: TimeoutArgs) -> anyhow::Result<Self> {
        let connector = connector::build_connector(origin, timeouts.connect)?;
        let mut builder = Client::builder(TokioExecutor::new());
        builder.http1_max_buf_size(MAX_BUFFER_BYTES).http1_max_headers(MAX_HEADER_FIELDS);
        builder.pool_timer(TokioTimer::new()).pool_idle_timeout(timeouts.idle);
        Ok(Self {
            pooled_client: builder.build(connector.clone()),
            unpooled_client: builder.pool_max_idle_per_host(0).build(connector),
            header_timeout: timeouts.header,
        })
    }

    /// Sends `request`, and returns the response as soon as its head arrives.
    ///
    /// # Errors
    ///
    /// Fails if the request fails or `header_timeout` expires.
    pub async fn send_request(&self, request: Request<Incoming>) -> Result<Response<Incoming>, ProxyError> {
        if matches!(*request.method(), Method::GET | Method::HEAD) && request.body().is_end_stream() {
            match timeout(self.header_timeout, self.send_with_retry(request.map(|_| ()))).await {
                Ok(result) => Ok(result?),
                Err(_) => Err(ProxyError::HeaderTimeout),
            }
        } else {
            self.send_without_retry(request).await
        }
    }

    /// Sends `request` through the pool, and retries once if the pooled connection was stale.
    async fn send_with_retry(&self, request: Request<()>) -> Result<Response<Incoming>, legacy::Error> {
        let start_time = Instant::now();
        let clone_request = || request.clone().map(|()| RequestBody::default());
        match self.pooled_client.request(clone_request()).await {
            // The retry bypasses the pool, because an origin that reloads closes all idle connections.
            Err(error) if is_stale_connection_error(&error, start_time) => {
                self.send_unpooled(clone_request()).await
            }
            Err(error) => Err(error),
            Ok(response) => {
                if let Some(history) = response.extensions().get::<ConnectionHistory>() {
                    history.record_response();
                }
                Ok(response)
            }
        }
    }

    /// Sends `request` on a new connection. Each frame of the request body restarts `header_timeout`.
    async fn send_without_retry(&self, request: Request<Incoming>) -> Result<Response<Incoming>, ProxyError> {
        let progress = Arc::new(Notify::new());
        let progress_notifier = Arc::clone(&progress);
        let request = request.map(|body| body.inspect_frame(move |_| progress_notifier.notify_one()).boxed());
        let mut response_future = self.send_unpooled(request);
        loop {
            tokio::select! {
                result = &mut response_future => return Ok(result?),
                () = progress.notified() => {}
                () = sleep(self.header_timeout) => return Err(ProxyError::HeaderTimeout),
            }
        }
    }

    fn send_unpooled(&self, mut request: Request<RequestBody>) -> legacy::ResponseFuture {
        // `Connection: close` makes the origin close first. The side that closes first keeps its port in
        // TIME_WAIT for a minute, which could exhaust the proxy's ephemeral ports.
        request.headers_mut().entry(CONNECTION).or_insert(HeaderValue::from_static("close"));
        self.unpooled_client.request(request)
    }
}

/// Returns whether `error` occurred on a pooled connection before the origin responded. A parse error
/// shows that the origin did respond.
fn is_stale_connection_error(error: &legacy::Error, request_start_time: Instant) -> bool {
    let Some(connection) = error.connect_info() else { return false };
    let mut extras = Extensions::new();
    connection.get_extras(&mut extras);
    let is_parse_error =
        iter_error_chain(error).filter_map(<dyn Error>::downcast_ref).any(hyper::Error::is_parse);
    !is_parse_error
        && extras.get().is_some_and(|history: &ConnectionHistory| history.was_pooled(request_start_time))
}
