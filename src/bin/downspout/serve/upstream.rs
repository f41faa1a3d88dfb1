//! The tower service that forwards each request to the origin.

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use http::header::{HOST, TRANSFER_ENCODING};
use http::{HeaderValue, Request, Response, StatusCode};
use http_body::Body;
use hyper::body::Incoming;
use hyper::upgrade::{self, OnUpgrade};
use hyper_util::rt::TokioIo;
use tower_service::Service;

use super::drain::Drain;
use super::error::{BoxError, ProxyError};
use super::forwarded::ForwardingArgs;
use super::hop_by_hop::{self, Protocol};
use super::idle_timeout::IdleTimeout;
use super::limits::TimeoutArgs;
use super::location::LocationRewriter;
use super::origin::Origin;
use super::pool::ConnectionPool;

/// Forwards requests to the origin. Each request's extensions should contain the client's `SocketAddr`.
#[derive(Clone)]
pub struct Upstream(Arc<Forwarder>);

struct Forwarder {
    origin: Origin,
    forwarding: ForwardingArgs,
    pool: ConnectionPool,
    idle_timeout: Duration,
    drain: Drain,
}

impl Upstream {
    /// Creates the service for `origin`. WebSocket tunnels are spawned as tasks of `drain`.
    ///
    /// # Errors
    ///
    /// Fails if the TLS configuration cannot be built.
    pub fn new(
        origin: Origin,
        forwarding: ForwardingArgs,
        timeouts: TimeoutArgs,
        drain: Drain,
    ) -> anyhow::Result<Self> {
        let pool = ConnectionPool::new(&origin, timeouts)?;
        Ok(Self(Arc::new(Forwarder { origin, forwarding, pool, idle_timeout: timeouts.idle, drain })))
    }
}

impl Service<Request<Incoming>> for Upstream {
    type Response = Response<IdleTimeout<Incoming>>;
    type Error = ProxyError;
    type Future = BoxFuture<'static, Result<Self::Response, ProxyError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), ProxyError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Incoming>) -> Self::Future {
        let forwarder = Arc::clone(&self.0);
        Box::pin(async move { forwarder.forward_request(request).await })
    }
}

impl Forwarder {
    /// Sends `request` to the origin, and returns the response with its head rewritten for the client.
    /// Spawns a tunnel if both sides agree on a WebSocket upgrade.
    async fn forward_request(
        &self,
        mut request: Request<Incoming>,
    ) -> Result<Response<IdleTimeout<Incoming>>, ProxyError> {
        let requested_protocol = Protocol::from_headers(request.headers());
        let client_upgrade = upgrade::on(&mut request);
        let request = self.rewrite_request(request, requested_protocol)?;
        let preserved_host = request.headers().get(HOST).cloned();
        let mut response = self.pool.send_request(request).await?;

        let response_protocol = Protocol::from_headers(response.headers());
        let negotiated_protocol = match (response.status(), requested_protocol, response_protocol) {
            (StatusCode::SWITCHING_PROTOCOLS, Protocol::WebSocket, Protocol::WebSocket) => {
                let tunnel = run_tunnel(client_upgrade, upgrade::on(&mut response));
                let drain = self.drain.clone();
                self.drain.spawn_task(async move { _ = drain.run_until_deadline(tunnel).await });
                Protocol::WebSocket
            }
            (StatusCode::SWITCHING_PROTOCOLS, ..) => return Err(ProxyError::UnexpectedUpgrade),
            _ => Protocol::Http,
        };
        let (mut head, body) = response.into_parts();
        if hop_by_hop::has_unsupported_transfer_coding(&head.headers) {
            return Err(ProxyError::UnsupportedResponseTransferCoding);
        }
        hop_by_hop::rewrite_for_next_hop(&mut head.headers, &mut head.version, negotiated_protocol)?;
        let location_rewriter = LocationRewriter {
            origin_url: &self.origin.url,
            public_url: self.forwarding.public_url.as_ref(),
            preserved_host,
        };
        location_rewriter.rewrite_headers(&mut head.headers);
        Ok(Response::from_parts(head, IdleTimeout::new(body, self.idle_timeout)))
    }

    /// Rewrites the target and the header fields of the client's `request` for the origin.
    fn rewrite_request(
        &self,
        request: Request<Incoming>,
        requested_protocol: Protocol,
    ) -> Result<Request<Incoming>, ProxyError> {
        let (mut head, body) = request.into_parts();
        if hop_by_hop::has_unsupported_transfer_coding(&head.headers) {
            return Err(ProxyError::UnsupportedRequestTransferCoding);
        }
        hop_by_hop::rewrite_for_next_hop(&mut head.headers, &mut head.version, requested_protocol)?;
        if body.size_hint().exact().is_none() {
            // Without this field, hyper omits a body of unknown length from a GET or HEAD request.
            head.headers.insert(TRANSFER_ENCODING, HeaderValue::from_static("chunked"));
        }
        self.forwarding.set_forwarded_fields(&mut head)?;
        head.uri = self.origin.build_target_uri(&head)?;
        Ok(Request::from_parts(head, body))
    }
}

/// Waits for both upgrades, and then copies bytes in both directions until the connections close.
async fn run_tunnel(client_upgrade: OnUpgrade, origin_upgrade: OnUpgrade) -> Result<(), BoxError> {
    let (client, origin) = tokio::try_join!(client_upgrade, origin_upgrade)?;
    tokio::io::copy_bidirectional(&mut TokioIo::new(client), &mut TokioIo::new(origin)).await?;
    Ok(())
}
