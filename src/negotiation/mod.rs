//! The header rules for `Accept: text/markdown`, without I/O, for a server that does not use tower.
//!
//! ```
//! use downspout::negotiation::Preference;
//! use http::{Request, Response};
//!
//! let (mut request, ()) = Request::get("/").header("accept", "text/markdown").body(())?.into_parts();
//! let preference = Preference::from_request(&request);
//! preference.rewrite_request(&mut request.headers);
//!
//! let response = Response::builder().header("content-type", "text/html").header("etag", "\"v1\"");
//! let (mut response, ()) = response.body(())?.into_parts();
//! assert!(preference.rewrite_response(&mut response, &[]));
//! assert_eq!(response.headers["content-type"], "text/markdown; charset=utf-8");
//! assert_eq!(response.headers["vary"], "Accept");
//! assert!(!response.headers.contains_key("etag"));
//! # Ok::<(), http::Error>(())
//! ```
//!
//! `http::MarkdownLayer` applies the same rules. It also supports revalidation and ranges, and decodes the body.

pub(crate) mod accept;
pub(crate) mod cache;
mod disposition;
pub(crate) mod field;
mod preference;
pub(crate) mod representation;

pub use preference::Preference;
