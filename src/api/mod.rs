//! The public conversion APIs. Each is a small loop that feeds input to the engine and pulls its output.
//!
//! The asynchronous API is in `http::stream`.

mod chunk_converter;
mod chunks;
mod convert;
mod converter;
mod format_check;
mod io;
mod parallel;
mod reader;
#[cfg(feature = "serde")]
mod serialization;
mod sink;

pub use self::chunk_converter::ChunkConverter;
pub use self::chunks::{Chunks, to_chunks};
pub use self::convert::{Document, convert, convert_parallel, to_markdown, to_markdown_with};
pub use self::converter::Converter;
pub use self::parallel::Threads;
pub use self::reader::MarkdownReader;
pub use self::sink::{ConverterSink, SinkHandle};
