//! Locates the *landmarks* of a page: the headline and estimates of the main content, relative to which the
//! position of each block is described.

use std::ops::Range;

use super::ancestors::AncestorFeatures;
use super::totals::BlockTotals;
use crate::stages::extraction::block_tree::BlockTree;
use crate::stages::extraction::prefix_sums::PrefixSums;

/// A block counts half towards its container's body score if this much content lies between it and the headline.
const HEADLINE_DISTANCE_SCALE_CHARS: f32 = 1000.0;
/// The factor applied to the body score of a block before the headline.
const BEFORE_HEADLINE_FACTOR: f32 = 0.3;

/// The distinct block ranges of an element and its ancestors, innermost first, after one empty range.
/// The last covers all blocks.
pub(super) struct AncestorRanges(Vec<Range<usize>>);

/// The relation between a block and the element of an [`AncestorRanges`].
pub(super) struct CommonAncestor<'a> {
    /// The number of distinct ranges around the element that do not contain the block.
    pub(super) level: usize,
    /// The innermost range that contains both.
    pub(super) shared_range: &'a Range<usize>,
    /// The outermost range that does not contain the block. Empty if the element contains the block.
    pub(super) exclusive_range: &'a Range<usize>,
}

impl AncestorRanges {
    pub(super) fn new(tree: &BlockTree, element_index: usize) -> Self {
        let block_ranges =
            tree.iter_element_ancestors(element_index).map(|element| element.block_range.clone());
        let mut ranges: Vec<_> = std::iter::once(0..0).chain(block_ranges).collect();
        ranges.dedup();
        Self(ranges)
    }

    pub(super) fn find_common_ancestor(&self, block_index: usize) -> CommonAncestor<'_> {
        let index = self.0.partition_point(|range| !range.contains(&block_index));
        CommonAncestor { level: index - 1, shared_range: &self.0[index], exclusive_range: &self.0[index - 1] }
    }
}

/// Returns the block range of the element that maximizes its content length, from `get_content_length`, minus
/// the length of its other text.
pub(super) fn find_content_region(
    tree: &BlockTree,
    totals: &PrefixSums<BlockTotals>,
    get_content_length: impl Fn(&BlockTotals) -> f32,
) -> Range<usize> {
    let compute_margin = |range: &Range<usize>| {
        let range_totals = totals.sum_range(range);
        2.0 * get_content_length(&range_totals) - range_totals.text_length
    };
    tree.elements
        .iter()
        .map(|element| (compute_margin(&element.block_range), &element.block_range))
        .max_by(|(left, _), (right, _)| left.total_cmp(right))
        .map(|(_, range)| range.clone())
        .unwrap_or_default()
}

/// Returns the *body score* of each element: the expected length of the blocks whose innermost container it is,
/// discounted by their distance from the headline. An article's body usually has the highest score.
pub(super) fn compute_body_scores(
    tree: &BlockTree,
    ancestor_features: &[AncestorFeatures],
    totals: &PrefixSums<BlockTotals>,
) -> Vec<f32> {
    let mut scores = vec![0.0; tree.elements.len()];
    for (index, block) in tree.blocks.iter().enumerate() {
        let factor = match tree.headline_index {
            Some(headline_index) if index < headline_index => BEFORE_HEADLINE_FACTOR,
            Some(headline_index) => {
                let distance = totals.sum_range(&(headline_index..index)).expected_length;
                HEADLINE_DISTANCE_SCALE_CHARS / (HEADLINE_DISTANCE_SCALE_CHARS + distance)
            }
            None => 1.0,
        };
        scores[ancestor_features[block.element_index].nearest_container_index] +=
            factor * totals.sum_range(&(index..index + 1)).expected_length;
    }
    scores
}
