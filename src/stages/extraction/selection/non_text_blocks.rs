//! The selection rules for code blocks, tables, images, formulas and thematic breaks, which depend on the
//! surrounding text.

use std::ops::Range;

use super::Selection;
use crate::html::Tag;
use crate::stages::extraction::block_tree::{BlockKind, BlockTree, TextBlock};

/// A `<figure>` with more blocks is a gallery, whose blocks are selected individually.
const MAX_FIGURE_BLOCKS: usize = 4;

impl Selection<'_> {
    /// Keeps a code block if any neighbouring text is kept, and a data table if all neighbouring text is kept
    /// and the table is not mostly links.
    ///
    /// The model underestimates code and tables because they do not resemble prose, and losing them is costly
    /// for the reader.
    pub(super) fn keep_code_and_tables_within_content(&mut self) {
        let blocks = &self.tree.blocks;
        let has_kind_outside_table =
            |index: usize, kind| blocks[index].kind == kind && !self.is_in_table[index];
        let code_ranges = (0..blocks.len())
            .filter(|&index| has_kind_outside_table(index, BlockKind::Code))
            .map(|index| index..index + 1);
        let table_ranges = self.tree.data_tables.iter().filter(|range| !range.is_empty()).cloned();
        let text_blocks =
            NeighbourIndex::new(self.tree, |index| has_kind_outside_table(index, BlockKind::Text));
        for range in code_ranges.chain(table_ranges) {
            let neighbours = text_blocks.count_neighbours(&range, &self.keep_mask);
            let should_keep = if blocks[range.start].kind == BlockKind::Code {
                neighbours.is_any_kept()
            } else {
                neighbours.are_all_kept() && !has_majority_link_text(&blocks[range.clone()])
            };
            if should_keep {
                self.keep_mask[range].fill(true);
            }
        }
    }

    /// Keeps the images, formulas and thematic breaks that adjoin kept text, and keeps an image and its
    /// caption together.
    pub(super) fn keep_media_within_content(&mut self) {
        let blocks = &self.tree.blocks;
        let media_ranges = self.find_media_ranges();
        let mut is_body_text: Vec<_> = blocks.iter().map(TextBlock::has_text).collect();
        for range in &media_ranges {
            is_body_text[range.clone()].fill(false);
        }
        let text_blocks = NeighbourIndex::new(self.tree, |index| is_body_text[index]);
        for range in media_ranges {
            let neighbours = text_blocks.count_neighbours(&range, &self.keep_mask);
            let is_within_content = if blocks[range.start].kind == BlockKind::ThematicBreak {
                neighbours.kept == 2
            } else if blocks[range.clone()].iter().any(|block| block.has_linked_image) {
                // A linked image at the boundary of the content is a logo or a banner.
                neighbours.are_all_kept()
            } else {
                neighbours.is_any_kept()
            };
            if is_within_content || self.keep_mask[range.clone()].contains(&true) {
                self.keep_mask[range].fill(true);
            }
        }
    }

    /// Returns the block range of each small `<figure>` with media, and of each other block without text.
    /// Data tables are excluded.
    fn find_media_ranges(&self) -> Vec<Range<usize>> {
        let mut ranges = Vec::new();
        for (index, block) in self.tree.blocks.iter().enumerate() {
            if self.is_in_table[index] || (block.has_text() && block.image_count == 0) {
                continue;
            }
            let figure_range = self
                .tree
                .iter_ancestors(block)
                .find(|ancestor| {
                    ancestor.tag == Tag::Figure && ancestor.block_range.len() <= MAX_FIGURE_BLOCKS
                })
                .map(|figure| &figure.block_range);
            match figure_range {
                Some(range) if ranges.last() == Some(range) => {}
                Some(range) if !self.is_in_table[range.clone()].contains(&true) => ranges.push(range.clone()),
                _ if !block.has_text() => ranges.push(index..index + 1),
                _ => {}
            }
        }
        ranges
    }
}

/// Returns whether more than half of the text of `blocks` is within links.
fn has_majority_link_text(blocks: &[TextBlock]) -> bool {
    blocks.iter().map(|block| 2.0 * block.link_length as f32 - block.text_length()).sum::<f32>() > 0.0
}

/// A subset of the blocks, which is searched for the nearest block on each side of a block range.
struct NeighbourIndex<'a> {
    tree: &'a BlockTree,
    /// The indices of the blocks in the subset, in ascending order.
    block_indices: Vec<usize>,
}

impl<'a> NeighbourIndex<'a> {
    /// Creates the subset of the blocks whose index satisfies `is_included`.
    fn new(tree: &'a BlockTree, is_included: impl Fn(usize) -> bool) -> Self {
        Self { tree, block_indices: (0..tree.blocks.len()).filter(|&index| is_included(index)).collect() }
    }

    /// Counts the neighbours of `range`, and the neighbours that `keep_mask` keeps.
    ///
    /// The candidates are the nearest block before `range` and the nearest block after it. A candidate is a
    /// neighbour only if it is within the innermost element around `range` that contains either candidate.
    fn count_neighbours(&self, range: &Range<usize>, keep_mask: &[bool]) -> NeighbourCounts {
        let indices = &self.block_indices;
        let previous = indices[..indices.partition_point(|&index| index < range.start)].last();
        let next = indices.get(indices.partition_point(|&index| index < range.end));
        let mut counts = NeighbourCounts { total: 0, kept: 0 };
        for ancestor in self.tree.iter_ancestors(&self.tree.blocks[range.start]) {
            for &index in [previous, next].into_iter().flatten() {
                if ancestor.block_range.contains(&index) {
                    counts.total += 1;
                    counts.kept += usize::from(keep_mask[index]);
                }
            }
            if counts.total > 0 {
                break;
            }
        }
        counts
    }
}

/// The number of neighbours of a block range, from 0 to 2, and the number of them that are kept.
struct NeighbourCounts {
    total: usize,
    kept: usize,
}

impl NeighbourCounts {
    fn is_any_kept(&self) -> bool {
        self.kept > 0
    }

    /// Returns whether there is at least one neighbour, and every neighbour is kept.
    fn are_all_kept(&self) -> bool {
        self.is_any_kept() && self.kept == self.total
    }
}
