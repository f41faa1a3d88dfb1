//! Opens TCP and TLS connections to the origin.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use anyhow::Context as _;
use futures_util::future::BoxFuture;
use http::Uri;
use hyper_rustls::{ConfigBuilderExt, HttpsConnector};
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::rt::TokioIo;
use rustls::crypto::aws_lc_rs;
use rustls::{ClientConfig, RootCertStore};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tower_service::Service;

use super::error::BoxError;
use super::idle_timeout;
use super::origin::Origin;

pub type Connector = HttpsConnector<TcpConnector>;

/// Returns a connector for `origin`, whose TCP connection attempts fail after `connect_timeout`.
///
/// # Errors
///
/// Fails if `origin` uses `https` and the root certificates cannot be loaded.
pub fn build_connector(origin: &Origin, connect_timeout: Duration) -> anyhow::Result<Connector> {
    let mut http_connector = HttpConnector::new();
    http_connector.enforce_http(false);
    http_connector.set_nodelay(true);
    http_connector.set_connect_timeout(Some(connect_timeout));
    Ok(HttpsConnector::from((TcpConnector(http_connector), build_tls_config(origin)?)))
}

fn build_tls_config(origin: &Origin) -> anyhow::Result<ClientConfig> {
    let provider = Arc::new(aws_lc_rs::default_provider());
    let config = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let config = if origin.url.scheme() == "https" {
        config.with_native_roots().context("cannot load root certificates; set SSL_CERT_FILE")?
    } else {
        // An `http` origin must work on a machine that has no root certificates.
        config.with_root_certificates(RootCertStore::empty())
    };
    Ok(config.with_no_client_auth())
}

/// The usage history of a connection. hyper attaches a clone to each response and error of the connection.
#[derive(Clone)]
pub struct ConnectionHistory {
    open_time: Instant,
    has_received_response: Arc<AtomicBool>,
}

impl ConnectionHistory {
    pub fn record_response(&self) {
        self.has_received_response.store(true, Ordering::Relaxed);
    }

    /// Returns whether the request that started at `request_start_time` took this connection from the pool.
    ///
    /// A pooled connection may never have received a response: it enters the pool unused if the request
    /// for which it was opened obtained another connection first.
    pub fn was_pooled(&self, request_start_time: Instant) -> bool {
        self.open_time < request_start_time || self.has_received_response.load(Ordering::Relaxed)
    }
}

/// Opens TCP connections, and attaches a [`ConnectionHistory`] to each.
#[derive(Clone)]
pub struct TcpConnector(HttpConnector);

impl Service<Uri> for TcpConnector {
    type Response = TokioIo<OriginSocket>;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Self::Response, BoxError>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.0.poll_ready(cx).map_err(Into::into)
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let connect_future = self.0.call(uri);
        Box::pin(async move {
            let stream = connect_future.await?.into_inner();
            idle_timeout::limit_unsent_bytes(&stream);
            let history =
                ConnectionHistory { open_time: Instant::now(), has_received_response: Arc::default() };
            Ok(TokioIo::new(OriginSocket { stream, history }))
        })
    }
}

/// A socket to the origin, with its [`ConnectionHistory`].
pub struct OriginSocket {
    stream: TcpStream,
    history: ConnectionHistory,
}

impl Connection for OriginSocket {
    fn connected(&self) -> Connected {
        Connected::new().extra(self.history.clone())
    }
}

impl AsyncRead for OriginSocket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl AsyncWrite for OriginSocket {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
