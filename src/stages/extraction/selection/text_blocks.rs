//! The selection rules for sequences of text blocks.

use foldhash::{HashMap, HashMapExt};

use super::Selection;
use crate::html::Tag;
use crate::stages::extraction::block_tree::{BlockKind, BlockTree, Element, TextBlock};
use crate::stages::extraction::prefix_sums::PrefixSums;

/// The maximum size of a short gap. A *gap* is a run of dropped blocks between two kept blocks.
const MAX_SHORT_GAP_BLOCKS: usize = 6;
/// The probability threshold for a sibling of the blocks around a short gap, unless it is mostly links.
const SHORT_GAP_THRESHOLD: f32 = 0.15;
/// Main content of this length is a long document.
const MIN_LONG_DOCUMENT_CHARS: f32 = 25_000.0;
/// The probability threshold for any block in a gap of up to a twentieth of a long document.
const LONG_DOCUMENT_GAP_THRESHOLD: f32 = 0.08;
/// An element with this much prose is a chapter of a very long document, not boilerplate.
const MIN_CHAPTER_PROSE_CHARS: f32 = 1000.0;
/// A shorter passage can occur twice by coincidence.
const MIN_DUPLICATE_CHARS: f32 = 150.0;
/// The repetition of a single block is intentional.
const MIN_DUPLICATE_BLOCKS: usize = 2;
/// The repetition of text that occurs more often is intentional.
const MAX_DUPLICATE_OCCURRENCES: u32 = 3;

impl Selection<'_> {
    /// Keeps blocks in the gaps between kept blocks, with a lower probability threshold.
    ///
    /// A short line such as "and then add", or a single list item, gives the model little evidence. In a long
    /// document, such as a standard, whole passages can consist of short lines and links.
    pub(super) fn fill_gaps(&mut self, probabilities: &[f32]) {
        let BlockTree { blocks, elements, .. } = self.tree;
        let kept_indices: Vec<_> = (0..blocks.len()).filter(|&index| self.keep_mask[index]).collect();
        let kept_length = self.compute_kept_length();
        let get_parent_index = |index: usize| elements[blocks[index].element_index].parent_index;
        for gap in kept_indices.windows(2).map(|pair| pair[0] + 1..pair[1]).filter(|gap| !gap.is_empty()) {
            let boundaries = [gap.start - 1, gap.end];
            let is_short_gap = gap.len() <= MAX_SHORT_GAP_BLOCKS;
            let gap_length: f32 = blocks[gap.clone()].iter().map(TextBlock::text_length).sum();
            let is_minor_gap_in_long_document =
                kept_length >= MIN_LONG_DOCUMENT_CHARS && gap_length <= kept_length / 20.0;
            for index in gap.filter(|&index| !self.is_in_table[index]) {
                let probability = probabilities[index];
                let is_in_same_list = || {
                    let list_index = self.find_parent_list(index);
                    list_index.is_some()
                        && boundaries.map(|index| self.find_parent_list(index)) == [list_index; 2]
                };
                let is_sibling_text = boundaries.map(get_parent_index) == [get_parent_index(index); 2]
                    && !blocks[index].is_mostly_links()
                    && probability >= SHORT_GAP_THRESHOLD;
                self.keep_mask[index] = (is_short_gap && (is_sibling_text || is_in_same_list()))
                    || (is_minor_gap_in_long_document && probability >= LONG_DOCUMENT_GAP_THRESHOLD);
            }
        }
    }

    /// Returns the element index of the list, if the block is directly within an `<li>` or a child of an
    /// `<li>`.
    fn find_parent_list(&self, block_index: usize) -> Option<usize> {
        let mut ancestors = self.tree.iter_ancestors(&self.tree.blocks[block_index]).take(2);
        ancestors.find(|ancestor| ancestor.tag == Tag::Li).map(|item| item.parent_index)
    }

    /// Keeps every text block of a very long document, except for clear boilerplate.
    ///
    /// The training data has no such documents, so the model's predictions are unreliable. Within the
    /// content, only blocks of links remain dropped. Before and after the content, so does an element that
    /// has a name and no kept block, such as a footer.
    pub(super) fn keep_all_except_boilerplate(&mut self) {
        let tree = self.tree;
        let first_content_index = match self.keep_mask.iter().position(|&is_kept| is_kept) {
            Some(index) if !tree.has_previous_window => index,
            _ => 0,
        };
        let last_content_index = match self.keep_mask.iter().rposition(|&is_kept| is_kept) {
            Some(index) if !tree.has_next_window => index,
            _ => usize::MAX,
        };
        let prose_lengths = PrefixSums::new(tree.blocks.iter().map(TextBlock::prose_length));
        let kept_counts = PrefixSums::<f32>::new(self.keep_mask.iter().map(|&is_kept| is_kept.into()));
        let total_kept_count = kept_counts.sum_range(&(0..tree.blocks.len()));
        let is_boilerplate_element = |element: &Element| {
            let parent = &tree.elements[element.parent_index];
            let is_sibling_of_content = kept_counts.sum_range(&parent.block_range) > total_kept_count / 2.0;
            element.has_names
                && is_sibling_of_content
                && prose_lengths.sum_range(&element.block_range) < MIN_CHAPTER_PROSE_CHARS
        };
        let find_outermost_dropped_ancestor = |block| {
            let ancestors = tree.iter_ancestors(block);
            ancestors.take_while(|ancestor| kept_counts.sum_range(&ancestor.block_range) == 0.0).last()
        };
        for (index, block) in tree.blocks.iter().enumerate().filter(|(_, block)| block.has_text()) {
            let is_outside_content = !(first_content_index..=last_content_index).contains(&index);
            // A heading that links to itself is not a link list.
            let is_self_link = block.is_heading() && block.fragment_link_length == block.link_length;
            let is_boilerplate = (block.is_mostly_links() && !is_self_link)
                || (is_outside_content
                    && find_outermost_dropped_ancestor(block).is_some_and(is_boilerplate_element));
            self.keep_mask[index] |= !is_boilerplate || self.is_in_table[index];
        }
    }

    /// Drops the later copies of a repeated passage. Many pages have one copy for wide screens and one for
    /// narrow screens.
    ///
    /// Does nothing in a long document or a document with code, where repetition is intentional.
    pub(super) fn drop_duplicate_passages(&mut self) {
        struct Occurrences {
            first_position: usize,
            count: u32,
        }

        if self.compute_kept_length() >= MIN_LONG_DOCUMENT_CHARS
            || self.has_kept_block(|block| block.kind == BlockKind::Code)
        {
            return;
        }
        let blocks = &self.tree.blocks;
        // Below, a position is an index into `kept_indices`.
        let kept_indices: Vec<_> =
            (0..blocks.len()).filter(|&index| self.keep_mask[index] && blocks[index].has_text()).collect();
        let get_text_key = |position: usize| {
            let stats = &blocks[kept_indices[position]].stats;
            (stats.hash, stats.length)
        };
        let mut occurrences_by_text = HashMap::new();
        for position in 0..kept_indices.len() {
            let occurrences = occurrences_by_text
                .entry(get_text_key(position))
                .or_insert(Occurrences { first_position: position, count: 0 });
            occurrences.count += 1;
        }
        let mut position = 0;
        while position < kept_indices.len() {
            let Occurrences { first_position, count } = occurrences_by_text[&get_text_key(position)];
            let matches_original = |offset: &usize| {
                get_text_key(first_position + offset) == get_text_key(position + offset)
                    && !self.is_in_table[kept_indices[position + offset]]
            };
            // A duplicate must not overlap its original.
            let max_block_count = (position - first_position).min(kept_indices.len() - position);
            let block_count = if count <= MAX_DUPLICATE_OCCURRENCES {
                (0..max_block_count).take_while(matches_original).count()
            } else {
                0
            };
            let duplicate_indices = &kept_indices[position..position + block_count];
            let duplicate_length: f32 =
                duplicate_indices.iter().map(|&index| blocks[index].text_length()).sum();
            if block_count >= MIN_DUPLICATE_BLOCKS && duplicate_length >= MIN_DUPLICATE_CHARS {
                for &index in duplicate_indices {
                    self.keep_mask[index] = false;
                }
            }
            position += block_count.max(1);
        }
    }
}
