//! The quantities that the features sum over ranges of blocks.

use std::ops::{Add, Sub};

use crate::stages::extraction::block_tree::{BlockKind, BlockTree, TextBlock};

/// The totals of a range of blocks.
#[derive(Clone, Copy, Default)]
pub(super) struct BlockTotals {
    pub(super) text_block_count: f32,
    pub(super) text_length: f32,
    pub(super) link_length: f32,
    pub(super) expected_length: f32,
    /// The expected length of the blocks that are not within a repeated item.
    pub(super) unrepeated_length: f32,
    /// The sum of [`TextBlock::prose_length`].
    pub(super) prose_length: f32,
    pub(super) image_count: f32,
    pub(super) control_count: f32,
    pub(super) heading_count: f32,
    /// The number of `<h1>` blocks. A second one can start another article.
    pub(super) h1_count: f32,
    pub(super) stem_count: f32,
    pub(super) topic_stem_count: f32,
}

impl BlockTotals {
    /// Returns the totals of the range that consists of `block`.
    pub(super) fn from_block(tree: &BlockTree, block: &TextBlock, prior: f32) -> Self {
        let text_length = block.text_length();
        let is_repeated = tree.elements[block.element_index].item_index.is_some();
        Self {
            text_block_count: block.has_text().into(),
            text_length,
            link_length: text_length.min(block.link_length as f32),
            expected_length: text_length * prior,
            unrepeated_length: if is_repeated { 0.0 } else { text_length * prior },
            prose_length: block.prose_length(),
            image_count: block.image_count as f32,
            control_count: block.control_count as f32,
            heading_count: block.is_heading().into(),
            h1_count: (block.kind == BlockKind::Heading(1)).into(),
            stem_count: block.stem_counts.total.into(),
            topic_stem_count: block.stem_counts.in_topic.into(),
        }
    }

    /// Applies `operation` to each pair of corresponding fields.
    #[inline]
    fn zip_with(self, other: Self, operation: impl Fn(f32, f32) -> f32) -> Self {
        Self {
            text_block_count: operation(self.text_block_count, other.text_block_count),
            text_length: operation(self.text_length, other.text_length),
            link_length: operation(self.link_length, other.link_length),
            expected_length: operation(self.expected_length, other.expected_length),
            unrepeated_length: operation(self.unrepeated_length, other.unrepeated_length),
            prose_length: operation(self.prose_length, other.prose_length),
            image_count: operation(self.image_count, other.image_count),
            control_count: operation(self.control_count, other.control_count),
            heading_count: operation(self.heading_count, other.heading_count),
            h1_count: operation(self.h1_count, other.h1_count),
            stem_count: operation(self.stem_count, other.stem_count),
            topic_stem_count: operation(self.topic_stem_count, other.topic_stem_count),
        }
    }
}

impl Add for BlockTotals {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip_with(other, f32::add)
    }
}

impl Sub for BlockTotals {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip_with(other, f32::sub)
    }
}
