//! The input events of the writer and the chunker: Markdown structure with every decision made.

use super::inline::Inline;
use super::sink::Stage;
use super::values::{Alert, Align, ListSpacing};
use crate::metadata::MetadataField;

/// Receives resolved events and the text between them.
pub(crate) trait Sink: Stage {
    fn push_text(&mut self, text: &str);
    fn push_event(&mut self, event: Event);
    /// Returns whether the sink's output buffer is full. If so, the caller should stop pushing until the
    /// output has been pulled.
    fn is_full(&self) -> bool;
}

/// A structural event that can be written without further lookahead.
///
/// The producer of every variant is the resolver at the end of the lookahead stage. The consumer is the
/// writer, or the chunker, which passes the events of each chunk to a writer.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event<'a> {
    /// A front matter entry. All entries precede all content.
    Field(MetadataField, &'a str),
    /// Opens a block. Blocks are properly nested.
    Start(Block<&'a str>),
    /// Closes the innermost block.
    End,
    /// Ends the current paragraph, if there is one.
    Boundary,
    /// A thematic break (`<hr>`).
    ThematicBreak,
    /// Makes the list of the innermost item loose from this position on.
    MakeListLoose,
    /// Inline content other than text, or the start or end of an inline style.
    Inline(&'a Inline<&'a str>),
}

/// A Markdown block that [`Event::Start`] opens.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Block<S> {
    /// A heading of the given level, from 1 to 6.
    Heading(u8),
    /// A block quote, or a callout if it has an [`Alert`].
    Quote(Option<Alert>),
    /// The definition of the footnote with this label.
    FootnoteDefinition(S),
    /// A list, which contains items.
    List(ListSpacing),
    /// A list item. It has a bullet if `number` is `None`.
    Item { number: Option<u32> },
    /// A fenced code block. It is not blank, and none of its lines starts with `fence_length` backticks.
    Code { language: S, fence_length: u8 },
    /// A table, which contains rows. The first row is the header.
    Table,
    /// A table row, which contains cells.
    Row,
    /// A table cell. Only header cells have an alignment.
    Cell(Option<Align>),
}

impl<S> Block<S> {
    /// Returns a copy of this block with `convert` applied to its string, if it has one.
    pub(crate) fn map<'a, T>(&'a self, convert: impl FnOnce(&'a S) -> T) -> Block<T> {
        use Block::*;
        match *self {
            FootnoteDefinition(ref label) => FootnoteDefinition(convert(label)),
            Code { ref language, fence_length } => Code { language: convert(language), fence_length },
            Heading(level) => Heading(level),
            Quote(alert) => Quote(alert),
            List(spacing) => List(spacing),
            Item { number } => Item { number },
            Table => Table,
            Row => Row,
            Cell(align) => Cell(align),
        }
    }
}
