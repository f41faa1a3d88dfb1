//! Defers a link until it has content.
//!
//! The writer produces no output for an empty link, such as an icon drawn by a style sheet. The URL of such a
//! link must not count towards the chunk size, and must not be converted to text for being too long.

use super::entry::{Entry, SizeEstimate};
use crate::text::is_collapsible_whitespace;

/// A link that has started, and that is discarded if it ends without content.
pub(super) struct PendingLink {
    /// The `LinkStart` entry.
    pub(super) start_entry: Entry,
    /// The entries received after `start_entry`.
    pub(super) inner_entries: Vec<Entry>,
    inner_size: SizeEstimate,
    has_content: bool,
}

impl PendingLink {
    pub(super) fn new(start_entry: Entry) -> Self {
        Self {
            start_entry,
            inner_entries: Vec::new(),
            inner_size: SizeEstimate::default(),
            has_content: false,
        }
    }

    pub(super) fn push_entry(&mut self, entry: Entry) {
        self.has_content |= match &entry {
            Entry::Text { text, .. } => !text.chars().all(is_collapsible_whitespace),
            Entry::Inline(inline) => inline.is_visible(),
            _ => false,
        };
        self.inner_size.add_entry(&entry);
        self.inner_entries.push(entry);
    }

    /// Returns whether the link must stop being deferred, because it has content or because its entries
    /// exceed a chunk of `max_chars` characters.
    pub(super) fn should_flush(&self, max_chars: usize) -> bool {
        self.has_content || self.inner_size.exceeds_chunk_size(max_chars)
    }
}
