//! A streaming HTML-to-Markdown converter.
//!
//! downspout parses malformed HTML as a browser does, writes Markdown that parses back to the page's text
//! under CommonMark and GFM, and uses constant memory for a page of any size.
//!
//! ```
//! let markdown = downspout::to_markdown("<h1>Tides</h1><ul><li>High <b>water</b><li>Low water</ul>");
//! assert_eq!(markdown, "# Tides\n\n- High **water**\n- Low water\n");
//! ```
//!
//! | Input or task | API |
//! | --- | --- |
//! | a string | [`to_markdown`], [`to_markdown_with`] |
//! | a reader and a writer | [`convert`], or [`convert_parallel`] on several threads |
//! | a reader of HTML, as a reader of Markdown | [`MarkdownReader`] |
//! | byte slices that arrive incrementally | [`Converter`] |
//! | the output of a [`lol_html`] rewriter | [`ConverterSink`] |
//! | a per-page URL or charset, or the [`Summary`] of a string conversion | the methods of [`Page`] |
//! | metadata such as the title, author and date | [`Page::to_document`], [`Page::convert_document`], or the `metadata` method of a streaming type |
//! | rewriting the URLs of links and images | [`Page::map_links`], [`Page::map_images`] |
//! | chunks for a search index | [`to_chunks`], [`Page::chunks`], [`ChunkConverter`] |
//! | chunks with overlap, or measured in tokens | [`ChunkOptions`]; its `tokenizer` needs the feature `tokenizers` |
//! | rejecting a PDF, an image or another format that is not HTML | [`Format`] |
//! | a WARC file | `warc::Archive`, with the feature `warc` |
//! | an async stream of bytes | `http::MarkdownStream`, with the feature `http` |
//! | a tower service | `http::MarkdownLayer`, with the feature `http` |
//! | `Accept: text/markdown` in any other server | `negotiation::Preference`, with the feature `negotiation` |
//!
//! The default feature `cli` builds the command-line tool. Disable it when using only the library.
//!
//! # Serde
//!
//! The feature `serde` implements `Serialize` and `Deserialize` for [`Document`], [`Metadata`], [`Summary`],
//! [`Chunk`], [`Mode`] and [`Tables`]. Fields have their Rust names, and variants are in snake case. A `Metadata`
//! therefore has the keys of the front matter, and a `Chunk` has those of the command's `--chunks`. Both omit their
//! unset fields in human-readable formats.
//!
//! ```
//! # #[cfg(feature = "serde")] {
//! let document = downspout::Page::new().to_document("<title>Tides</title>", &Default::default());
//! assert_eq!(serde_json::to_string(&document.metadata)?, r#"{"title":"Tides"}"#);
//! # }
//! # Ok::<(), serde_json::Error>(())
//! ```

#![forbid(unsafe_code)]

// The modules are grouped by layer, from the highest to the lowest. No module imports a higher layer,
// which `scripts/check_imports.py` enforces.

// Public APIs.
mod api;
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "negotiation")]
pub mod negotiation;
#[cfg(feature = "warc")]
pub mod warc;

// The conversion pipeline.
mod engine;
mod stages;

// Configuration.
mod options;

// Element roles, and the event types that the stages exchange.
mod event;
mod role;

// HTML primitives, and the analysis of formulas and metadata.
mod formula;
mod html;
mod metadata;

// Result types and shared utilities.
mod chunk;
#[cfg(any(feature = "http", feature = "warc"))]
mod compression;
mod error;
mod format;
mod limits;
mod summary;
mod text;

pub use lol_html;
#[cfg(feature = "tokenizers")]
pub use tokenizers;

pub use crate::api::{
    ChunkConverter, Chunks, Converter, ConverterSink, Document, MarkdownReader, SinkHandle, Threads, convert,
    convert_parallel, to_chunks, to_markdown, to_markdown_with,
};
pub use crate::chunk::Chunk;
#[cfg(feature = "warc")]
pub use crate::compression::decompress;
pub use crate::error::{Error, OptionError};
pub use crate::format::Format;
pub use crate::metadata::Metadata;
pub use crate::options::{Action, ChunkOptions, ChunkSize, Element, Mode, Options, Page, RoleName, Tables};
#[cfg(feature = "training")]
#[doc(hidden)]
pub use crate::stages::extraction::training;
pub use crate::summary::{CharsetSource, Summary, TextLocation};
