//! Responds to `Accept: text/markdown` by converting the HTML that a [tower](https://docs.rs/tower)
//! service already serves. The conversion is streaming, so pages can be of any size.
//!
//! ```
//! use axum::{Router, body::Body, http::Request, response::Html, routing::get};
//! use downspout::http::MarkdownLayer;
//! # use tower_service::Service;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut app = Router::new().route("/", get(Html("<h1>Tides</h1>"))).layer(MarkdownLayer::default());
//!
//! let request = Request::get("/").header("accept", "text/markdown").body(Body::empty())?;
//! let response = app.call(request).await?;
//! assert_eq!(response.headers()["content-type"], "text/markdown; charset=utf-8");
//! assert_eq!(axum::body::to_bytes(response.into_body(), 64).await?, "# Tides\n");
//! # Ok(())
//! # }
//! ```
//!
//! In an HTTP client, [`MarkdownStream`] converts any asynchronous stream of bytes.
//!
//! `docs/http.md` in the repository describes how each header field is handled. The wrapped service is
//! called the *origin*.

mod body;
mod caching;
mod coding;
mod config;
mod conversion;
mod coop;
mod decode;
mod etag;
mod layer;
mod limiter;
mod negotiation;
mod preconditions;
mod range;
mod stream;

pub use caching::Caching;
pub use conversion::UndeclaredCharset;
pub use layer::{MarkdownLayer, MarkdownService};
pub use stream::MarkdownStream;
