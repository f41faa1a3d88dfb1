//! The stages of the conversion pipeline.
//!
//! ```text
//! decode → tokenize → tree → filter → semantics → lookahead → markdown or chunk
//! ```
//!
//! `lookahead` is a sequence of passes, each of which buffers a bounded number of bytes. `pass` defines
//! their interface and enforces that bound. `extraction` implements the pass that selects the main content
//! in main mode. `output` selects between `markdown` and `chunk`.

pub(crate) mod chunk;
pub(crate) mod decode;
pub(crate) mod extraction;
pub(crate) mod filter;
pub(crate) mod lookahead;
mod markdown;
pub(crate) mod output;
mod pass;
pub(crate) mod semantics;
pub(crate) mod tokenize;
pub(crate) mod tree;
