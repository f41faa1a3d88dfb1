//! Writes [emphasis, strong emphasis] and [strikethrough] so that a parser reads back the same styles.
//!
//! Whether a `*` can open or close emphasis depends on the characters on both sides of it, and on the
//! surrounding delimiters. Styled text is therefore buffered until its styles have ended, and the delimiters
//! are selected afterwards.
//!
//! In this module, an *element* is the text between an `EmphasisStart` event and its `EmphasisEnd`. A *span*
//! is the text between a pair of delimiters in the output. A span can be shorter than its element, and can
//! cover several adjacent elements.
//!
//! [emphasis, strong emphasis]: https://spec.commonmark.org/0.31.2/#emphasis-and-strong-emphasis
//! [strikethrough]: https://github.github.com/gfm/#strikethrough-extension-

mod buffer;
mod delimiters;
mod styled_text;

pub(super) use self::buffer::EmphasisBuffer;
pub(super) use self::styled_text::Styles;
