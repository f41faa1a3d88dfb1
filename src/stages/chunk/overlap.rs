//! Selects the sentences, rows or lines at the end of a chunk that the next chunk repeats.

use std::collections::VecDeque;

use super::budget::SizeBudget;
use super::context::DocumentContext;
use super::entry::{Entry, EntryOffset, iter_entries};
use super::render::render_markdown;
use super::split_points::{BoundaryKind, Granularity, SplitPoint, find_split_points};
use crate::event::resolved::Block;
use crate::options::Policy;

/// Returns the start of the longest overlap of at most `max_overlap` units, for the chunk that ends at `end`.
/// The first `reopened_count` entries are the markup that this chunk reopens.
pub(super) fn find_overlap_start(
    entries: &VecDeque<Entry>,
    reopened_count: usize,
    end: &SplitPoint,
    max_overlap: usize,
    budget: &SizeBudget,
    policy: Policy,
) -> Option<EntryOffset> {
    if max_overlap == 0 || !end.is_between_sentences() || end.starts_section {
        return None;
    }
    let points = find_split_points(entries, reopened_count, end.preceding_chars, Granularity::Sentences);
    let mut starts = list_overlap_starts(&points, end);
    let fits = |start: &SplitPoint| {
        measure_overlap(entries, start.offset, end.offset, budget, policy) <= max_overlap
    };

    // The shortest overlap is always measured, because the prediction is unreliable for a short text. The
    // estimate includes a trailing space, which is not part of the overlap.
    let max_chars = budget.predict_chars(max_overlap).saturating_add(1);
    let predicted_count =
        starts.partition_point(|start| end.preceding_chars - start.preceding_chars <= max_chars);
    starts.truncate(predicted_count.max(1));
    let longest = starts.pop()?;
    if fits(&longest) {
        return Some(longest.offset);
    }
    starts[..starts.partition_point(fits)].last().map(|start| start.offset)
}

/// Returns the `points` at which an overlap that ends at `end` can start, from the last to the first.
fn list_overlap_starts(points: &[SplitPoint], end: &SplitPoint) -> Vec<SplitPoint> {
    let mut starts = Vec::new();
    // A sentence in a table cell can start an overlap only if the overlap ends in the same cell.
    let mut is_in_last_cell = end.boundary == BoundaryKind::Sentence;
    for point in points.iter().rev().filter(|point| point.preceding_chars < end.preceding_chars) {
        let is_start = match point.boundary {
            BoundaryKind::Heading => break,
            BoundaryKind::Block => true,
            BoundaryKind::Line => !point.orphans_label,
            BoundaryKind::Sentence => !point.orphans_label && (is_in_last_cell || !point.is_in_table),
            BoundaryKind::Cell | BoundaryKind::Word | BoundaryKind::Character => false,
        };
        is_in_last_cell &= point.boundary >= BoundaryKind::Sentence;
        if is_start {
            starts.push(*point);
        }
        if point.starts_section || (point.orphans_label && point.boundary == BoundaryKind::Block) {
            break;
        }
    }
    starts
}

/// Returns the size of the Markdown between `start` and `end`. A table header or a code fence that precedes
/// `start` is excluded, because it is repeated even without an overlap.
fn measure_overlap(
    entries: &VecDeque<Entry>,
    start: EntryOffset,
    end: EntryOffset,
    budget: &SizeBudget,
    policy: Policy,
) -> usize {
    let mut context = DocumentContext::default();
    entries.range(..start.entry_index).for_each(|entry| context.apply_entry(entry));
    let measure_up_to = |end| {
        let reopening_entries = context.build_reopening_entries().into_iter();
        let markdown = render_markdown(reopening_entries.chain(iter_entries(entries, start..end)), policy);
        budget.measure_text(markdown.trim_end())
    };
    let repeats_markup = matches!(context.innermost_block(), Some(Block::Table | Block::Code { .. }));
    measure_up_to(end).saturating_sub(if repeats_markup { measure_up_to(start) } else { 0 })
}
