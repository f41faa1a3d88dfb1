//! Tests of the library's public API.

mod charsets;
mod chunks;
mod formats;
mod helpers;
mod limits;
mod main_content;
mod metadata;
mod oracle;
mod properties;
mod reader;
mod rules;
#[cfg(feature = "serde")]
mod serialization;
mod sink;
mod strategies;
mod streaming;
mod tokenizing;
mod traits;
#[cfg(feature = "warc")]
mod warc;
mod wrappers;
