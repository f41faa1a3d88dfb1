//! The errors that prevent the proxy from forwarding a response, and their status codes.

use std::error::Error;
use std::{io, iter};

use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderValue, Response, StatusCode};
use http_body_util::Full;
use hyper_util::client::legacy;

pub type BoxError = Box<dyn Error + Send + Sync>;

/// An error that occurs before the response head is sent to the client.
#[derive(Debug, thiserror::Error)]
pub enum ProxyError {
    #[error("unsupported request target: the method is CONNECT or the target has no absolute path")]
    UnsupportedRequestTarget,
    #[error("the request has a transfer coding other than chunked")]
    UnsupportedRequestTransferCoding,
    #[error("cannot build the forwarded message head")]
    InvalidHead(#[from] http::Error),
    #[error("the upstream request failed")]
    UpstreamRequest(#[from] legacy::Error),
    #[error("the upstream sent no response head within --header-timeout")]
    HeaderTimeout,
    #[error("the upstream switched to a protocol that was not requested")]
    UnexpectedUpgrade,
    #[error("the upstream response has a transfer coding other than chunked")]
    UnsupportedResponseTransferCoding,
}

impl ProxyError {
    /// Returns an error response that contains only the status. The cause is only logged, because it
    /// may reveal details of the internal network.
    pub fn to_response(&self) -> Response<Full<Bytes>> {
        let status = self.to_status_code();
        let mut response = Response::new(Full::from(format!("{status}\n")));
        *response.status_mut() = status;
        response.headers_mut().extend([
            (CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8")),
            (CACHE_CONTROL, HeaderValue::from_static("no-store")),
        ]);
        response
    }

    fn to_status_code(&self) -> StatusCode {
        match self {
            Self::UnsupportedRequestTarget | Self::UnsupportedRequestTransferCoding => {
                StatusCode::NOT_IMPLEMENTED
            }
            Self::HeaderTimeout => StatusCode::GATEWAY_TIMEOUT,
            Self::UpstreamRequest(error) if is_request_body_error(error) => StatusCode::BAD_REQUEST,
            Self::UpstreamRequest(error) if is_timeout(error) => StatusCode::GATEWAY_TIMEOUT,
            Self::InvalidHead(_)
            | Self::UpstreamRequest(_)
            | Self::UnexpectedUpgrade
            | Self::UnsupportedResponseTransferCoding => StatusCode::BAD_GATEWAY,
        }
    }
}

/// Returns `error`, followed by its chain of sources.
pub fn iter_error_chain<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| error.source())
}

/// Returns whether reading the client's request body failed, which hyper classifies as a user error.
fn is_request_body_error(error: &legacy::Error) -> bool {
    iter_error_chain(error).filter_map(<dyn Error>::downcast_ref).any(hyper::Error::is_user)
}

fn is_timeout(error: &legacy::Error) -> bool {
    iter_error_chain(error)
        .filter_map(<dyn Error>::downcast_ref)
        .any(|io_error: &io::Error| io_error.kind() == io::ErrorKind::TimedOut)
}
