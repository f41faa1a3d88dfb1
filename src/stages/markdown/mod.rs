//! Serializes resolved events as [CommonMark] with the [GFM] extensions.
//!
//! The output is append-only. Spaces, blank lines, list markers and opening delimiters stay *pending*
//! until content arrives, so an empty element writes nothing and no output is ever retracted.
//!
//! | Module | Job |
//! | --- | --- |
//! | `writer` | Dispatches events and writes leaf blocks. |
//! | `containers` | Writes container markers, line prefixes, and the blank lines between blocks. |
//! | `inline` | Collapses whitespace and tracks the active emphasis, code span and link. |
//! | `emphasis` | Buffers styled text until its end is known, then selects its delimiters. |
//! | `line` | Writes the fragments of a line, and applies the rules in `escape` to text. |
//! | `dollar` | Withholds the output from a block's first `$`, until it is known which `$` need an escape. |
//!
//! Inline content passes through `inline`, then `emphasis` if it is styled, then `line`. The remaining
//! modules each implement the syntax of one construct.
//!
//! [CommonMark]: https://spec.commonmark.org/0.31.2/
//! [GFM]: https://github.github.com/gfm/

mod code_span;
mod containers;
mod dollar;
mod emphasis;
mod escape;
mod escape_context;
mod flanking;
mod formula;
mod front_matter;
mod inline;
mod line;
mod link;
mod table;
mod writer;

pub(crate) use self::writer::Writer;
