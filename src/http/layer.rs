//! The tower layer and its service.

use std::num::NonZero;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use http_body::Body;
use http_body_util::BodyExt;
use tower_layer::Layer;
use tower_service::Service;

use super::body::{BoxBody, BoxError};
use super::caching::Caching;
use super::config::LayerConfig;
use super::etag::Fingerprint;
use super::limiter::ConversionLimiter;
use super::negotiation::Negotiation;
use crate::error::OptionError;
use crate::html::parse_base_url;
use crate::options::{Mode, Options};

/// A layer that converts a service's HTML responses to Markdown for clients that prefer Markdown.
///
/// Only a 200 response with HTML to a GET or HEAD request is converted. All other responses pass
/// through. Add any compression layer outside this layer, so that the Markdown is compressed too.
///
/// ```
/// use axum::{Router, response::Html, routing::get};
/// use downspout::http::MarkdownLayer;
///
/// let layer = MarkdownLayer::default().public_url("https://example.org")?;
/// let app: Router = Router::new().route("/", get(Html("<h1>Tides</h1>"))).layer(layer);
/// # Ok::<(), downspout::OptionError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct MarkdownLayer {
    config: LayerConfig,
}

/// Creates a layer with [`MarkdownLayer::default_options`].
impl Default for MarkdownLayer {
    fn default() -> Self {
        Self::new(Self::default_options())
    }
}

impl MarkdownLayer {
    /// Creates a layer that converts with `options`. A charset in a response's `Content-Type`
    /// overrides [`Options::encoding`].
    ///
    /// ```
    /// use downspout::{Options, http::MarkdownLayer};
    ///
    /// let layer = MarkdownLayer::new(Options::new());
    /// ```
    pub fn new(options: Options) -> Self {
        Self { config: LayerConfig { options, public_url: None, caching: Caching::default(), limiter: None } }
    }

    /// Returns the default options of the layer: [`Mode::Agent`] with [front matter](Options::front_matter).
    ///
    /// ```
    /// use downspout::http::MarkdownLayer;
    ///
    /// let without_ads = MarkdownLayer::new(MarkdownLayer::default_options().exclude(".ad")?);
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    pub fn default_options() -> Options {
        Options::new().mode(Mode::Agent).front_matter(true)
    }

    /// Resolves links against `url` followed by the request's path. By default, links are not resolved.
    /// `Host` and the forwarded header fields are never used, because the client controls them.
    ///
    /// # Errors
    ///
    /// Returns [`OptionError::BaseUrl`] if `url` is not an absolute URL that can serve as a base URL.
    ///
    /// # Examples
    ///
    /// ```
    /// use downspout::http::MarkdownLayer;
    ///
    /// // In the response for `/tides/`, a link to `june` resolves to `https://example.org/docs/tides/june`.
    /// let layer = MarkdownLayer::default().public_url("https://example.org/docs")?;
    /// assert!(layer.public_url("example.org").is_err());
    /// # Ok::<(), downspout::OptionError>(())
    /// ```
    pub fn public_url(mut self, url: &str) -> Result<Self, OptionError> {
        self.config.public_url = Some(parse_base_url(url)?);
        Ok(self)
    }

    /// Sets which caches may store the Markdown. The default is [`Caching::Private`].
    ///
    /// ```
    /// use downspout::http::{Caching, MarkdownLayer};
    ///
    /// let layer = MarkdownLayer::default().caching(Caching::Origin);
    /// ```
    pub fn caching(mut self, caching: Caching) -> Self {
        self.config.caching = caching;
        self
    }

    /// Limits this layer and its clones to `limit` concurrent conversions, which bounds their total
    /// memory. Further conversions are queued, and receive a 503 response after `queue_timeout`.
    ///
    /// A conversion is *large* once it has read more than 2 MiB without producing Markdown. One in 16
    /// of the `limit` conversions may be large. Further large conversions are paused, and fail if they
    /// cannot resume within 60 seconds.
    ///
    /// The limit requires a tokio runtime with the time driver enabled. By default there is no limit.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use downspout::http::MarkdownLayer;
    ///
    /// let layer = MarkdownLayer::default().max_conversions(32.try_into()?, Duration::from_secs(10));
    /// # Ok::<(), std::num::TryFromIntError>(())
    /// ```
    pub fn max_conversions(mut self, limit: NonZero<usize>, queue_timeout: Duration) -> Self {
        self.config.limiter = Some(ConversionLimiter::new(limit, queue_timeout));
        self
    }
}

impl<S> Layer<S> for MarkdownLayer {
    type Service = MarkdownService<S>;

    fn layer(&self, inner: S) -> Self::Service {
        let fingerprint = self.config.compute_fingerprint();
        MarkdownService { inner, config: Arc::new(self.config.clone()), fingerprint }
    }
}

/// A service wrapped in a [`MarkdownLayer`].
///
/// ```
/// use axum::Router;
/// use downspout::http::{MarkdownLayer, MarkdownService};
/// use tower_layer::Layer;
///
/// let service: MarkdownService<Router> = MarkdownLayer::default().layer(Router::new());
/// ```
#[derive(Clone, Debug)]
pub struct MarkdownService<S> {
    inner: S,
    config: Arc<LayerConfig>,
    fingerprint: Fingerprint,
}

impl<S, RequestBody, ResponseBody> Service<Request<RequestBody>> for MarkdownService<S>
where
    S: Service<Request<RequestBody>, Response = Response<ResponseBody>, Future: Send + 'static>,
    ResponseBody: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response<BoxBody>;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(cx)
    }

    fn call(&mut self, request: Request<RequestBody>) -> Self::Future {
        let (mut head, body) = request.into_parts();
        let negotiation = Negotiation::from_request(&mut head, &self.config, self.fingerprint);
        let response = self.inner.call(Request::from_parts(head, body));
        Box::pin(async move {
            let response = response.await?.map(|body| body.map_err(Into::into).boxed_unsync());
            Ok(negotiation.transform_response(response).await)
        })
    }
}
