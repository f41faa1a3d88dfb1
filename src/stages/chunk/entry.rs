//! The buffered form of an event, with types for positions in the buffer and for estimates of its size.

use std::collections::VecDeque;
use std::ops::{Range, SubAssign};
use std::sync::Arc;

use super::headings::HeadingPath;
use crate::event::resolved::Block;
use crate::event::{Inline, Label};

/// A string that is cheap to clone.
pub(super) type SharedStr = Arc<str>;

/// An owned event or text, buffered until its chunk is rendered.
#[derive(Clone)]
pub(super) enum Entry {
    Text {
        text: SharedStr,
        /// The number of characters in `text`, cached because it is read repeatedly.
        char_count: usize,
    },
    Inline(Inline<SharedStr>),
    /// The start of a block. `None` is a *flattened* block: its markup was too large for a chunk, so its
    /// content is written as paragraphs.
    Start(Option<Block<SharedStr>>),
    End,
    Boundary,
    ThematicBreak,
    MakeListLoose,
    /// Sets the headings, outermost first, that apply to the following entries.
    HeadingPath(Arc<HeadingPath>),
    /// Sets the label that the following entries belong to.
    Label(Option<Label>),
}

impl Entry {
    pub(super) fn from_text(text: &str) -> Self {
        Self::Text { text: text.into(), char_count: text.chars().count() }
    }

    /// Returns the approximate number of characters that this entry produces.
    ///
    /// The estimate is low, because it ignores escapes and indentation. Entries whose estimate exceeds the
    /// chunk size therefore do not fit in one chunk.
    pub(super) fn estimate_chars(&self) -> usize {
        match self {
            Self::Text { char_count, .. } => *char_count,
            Self::Inline(inline) => {
                let mut char_count = 0;
                inline.map(|string| char_count += string.chars().count());
                char_count
            }
            Self::Start(Some(Block::Item { .. } | Block::Cell(_))) => 2,
            Self::Start(Some(Block::Code { language: label, .. } | Block::FootnoteDefinition(label))) => {
                label.chars().count() + 4
            }
            _ => 0,
        }
    }
}

/// A position in a sequence of entries.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct EntryOffset {
    pub(super) entry_index: usize,
    /// The offset within an `Entry::Text`. It is 0 for any other entry.
    pub(super) byte_offset: usize,
}

impl EntryOffset {
    pub(super) fn before_entry(entry_index: usize) -> Self {
        Self { entry_index, byte_offset: 0 }
    }
}

/// Returns the `entries` in `range`. A text entry at either end is reduced to its part within `range`.
pub(super) fn iter_entries(
    entries: &VecDeque<Entry>,
    range: Range<EntryOffset>,
) -> impl Iterator<Item = Entry> {
    let Range { start, end } = range;
    let end_index = end.entry_index + usize::from(end.byte_offset > 0);
    entries.range(start.entry_index..end_index).zip(start.entry_index..).map(
        move |(entry, index)| match entry {
            Entry::Text { text, .. } if index == start.entry_index || index == end.entry_index => {
                let start_byte = if index == start.entry_index { start.byte_offset } else { 0 };
                let end_byte = if index == end.entry_index { end.byte_offset } else { text.len() };
                Entry::from_text(&text[start_byte..end_byte])
            }
            _ => entry.clone(),
        },
    )
}

/// The estimated size of a sequence of entries.
#[derive(Clone, Copy, Default)]
pub(super) struct SizeEstimate {
    /// The sum of [`Entry::estimate_chars`].
    pub(super) char_count: usize,
    /// The number of entries other than text. It has a separate limit, because any number of events can have
    /// an estimate of 0 characters.
    event_count: usize,
}

impl SizeEstimate {
    pub(super) fn from_entries<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut size = Self::default();
        for entry in entries {
            size.add_entry(entry);
        }
        size
    }

    pub(super) fn add_entry(&mut self, entry: &Entry) {
        self.char_count += entry.estimate_chars();
        self.event_count += usize::from(!matches!(entry, Entry::Text { .. }));
    }

    /// Returns whether the entries have too many characters or events for a chunk of `max_chars` characters.
    pub(super) fn exceeds_chunk_size(self, max_chars: usize) -> bool {
        self.char_count > max_chars || self.has_too_many_events(max_chars)
    }

    pub(super) fn has_too_many_events(self, max_chars: usize) -> bool {
        self.event_count > max_chars.saturating_mul(4).saturating_add(4096)
    }
}

impl SubAssign for SizeEstimate {
    fn sub_assign(&mut self, other: Self) {
        self.char_count -= other.char_count;
        self.event_count -= other.event_count;
    }
}
