//! Splits resolved events into chunks, each of which is a self-contained Markdown document.
//!
//! This stage replaces the Markdown writer at the end of the pipeline. It splits events instead of text, so
//! the ordinary writer serializes every chunk, with all of its escape rules.
//!
//! 1. `chunker` buffers each event as an `entry`, until the buffer exceeds the chunk size.
//! 2. `split_points` lists the positions where the chunk could end, and `sentences` finds those between sentences.
//! 3. `selection` picks the best point that fits. `render` serializes the entries before a point, and `budget`
//!    measures the result in the caller's unit.
//! 4. `context` generates the entries that close the open blocks at the split point, and the entries that
//!    reopen them in the next chunk, such as a list, a code fence, or a table with its header row.
//! 5. `overlap` selects the entries that the next chunk repeats.
//! 6. If no split point fits, `simplify` removes markup and keeps its text.
//!
//! The estimated length of an entry must not exceed its serialized length. `whitespace` therefore collapses
//! whitespace before text is buffered, and `pending_link` defers a link until it has content. `headings`
//! tracks the heading path that is reported with each chunk, and `origin` adds the page's title and URL.
//!
//! A name that ends in `chars` counts characters. The size of a chunk or an overlap is in the caller's unit.

mod budget;
mod chunker;
mod context;
mod entry;
mod headings;
mod origin;
mod overlap;
mod pending_link;
mod render;
mod selection;
mod sentences;
mod simplify;
mod split_points;
mod whitespace;

pub(crate) use self::chunker::Chunker;
