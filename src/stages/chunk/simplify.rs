//! The fallback for markup that is too large for a chunk: removes the markup and keeps its text.

use std::collections::VecDeque;

use super::entry::{Entry, SharedStr};
use crate::event::Inline;
use crate::event::resolved::Block;
use crate::text::split_by_size;

/// The maximum size of a generated text entry. It is limited because splitting an entry copies its text.
const MAX_TEXT_ENTRY_BYTES: usize = 1 << 10;

/// Removes the markup of one of the first `entry_count` entries. Returns `false` if none of them has markup.
///
/// A block is flattened to paragraphs, and an inline is replaced by its strings. An inline among the first
/// `reopened_count` entries is only a repetition, so it is deleted and `reopened_count` is decremented.
pub(super) fn remove_markup(
    entries: &mut VecDeque<Entry>,
    reopened_count: &mut usize,
    entry_count: usize,
    max_chars: usize,
) -> bool {
    let Some(index) = find_markup_to_remove(entries, entry_count, max_chars) else { return false };
    match entries.remove(index) {
        Some(Entry::Inline(_)) if index < *reopened_count => *reopened_count -= 1,
        Some(Entry::Inline(inline)) => {
            if let Some(text) = convert_to_plain_text(&inline) {
                let following_entries = entries.split_off(index);
                entries.extend(split_by_size(&text, MAX_TEXT_ENTRY_BYTES).map(Entry::from_text));
                entries.extend(following_entries);
            }
        }
        _ => entries.insert(index, Entry::Start(None)),
    }
    true
}

/// Returns the index of the entry, among the first `entry_count`, that most likely prevents a chunk from
/// fitting.
///
/// The order of preference is: a link, an image or a formula longer than half of `max_chars`; a table; any
/// other block, outermost first; the longest remaining inline.
fn find_markup_to_remove(entries: &VecDeque<Entry>, entry_count: usize, max_chars: usize) -> Option<usize> {
    let iter_candidates = || entries.range(..entry_count).enumerate();
    let longest_inline = iter_candidates()
        .filter(|(_, entry)| matches!(entry, Entry::Inline(_)))
        .max_by_key(|(_, entry)| entry.estimate_chars());
    longest_inline
        .filter(|(_, entry)| entry.estimate_chars() > max_chars / 2)
        .or_else(|| iter_candidates().find(|(_, entry)| matches!(entry, Entry::Start(Some(Block::Table)))))
        .or_else(|| iter_candidates().find(|(_, entry)| matches!(entry, Entry::Start(Some(_)))))
        .or(longest_inline)
        .map(|(index, _)| index)
}

/// Returns the non-empty strings of `inline`, such as its URL and title, separated and surrounded by spaces.
/// Returns `None` if there are no such strings.
fn convert_to_plain_text(inline: &Inline<SharedStr>) -> Option<String> {
    let mut strings = Vec::new();
    inline.map(|string| strings.push(&**string));
    strings.retain(|string| !string.is_empty());
    (!strings.is_empty()).then(|| format!(" {} ", strings.join(" ")))
}
