//! The features that describe the elements around a block. A *container* is an element with more than one block.

use super::FeatureExtractor;
use crate::stages::extraction::block_tree::BlockTree;
use crate::stages::extraction::feature_row::FeatureRow;

/// The number of a block's innermost containers that provide features.
const NEAREST_CONTAINER_COUNT: usize = 3;
/// The number of an item's leading blocks that are searched for its first text.
const ITEM_HEADER_BLOCKS: usize = 3;

impl FeatureExtractor<'_> {
    /// Appends the features of the repeated item, such as a teaser or a post, that contains the block.
    pub(super) fn push_item_features(&self, block_index: usize, row: &mut FeatureRow) {
        let BlockTree { elements, blocks, .. } = self.tree;
        let item_index = elements[blocks[block_index].element_index].item_index;
        // The document, at index 0, is never an item.
        row.push_cached(item_index.unwrap_or(0), |row| {
            let item = item_index.map(|index| &elements[index]);
            let block_range = item.map_or(&(0..0), |item| &item.block_range);
            let totals = self.totals.sum_range(block_range);
            let first_block =
                blocks[block_range.clone()].iter().take(ITEM_HEADER_BLOCKS).find(|block| block.has_text());
            row.push_log_scaled(item.map_or(0.0, |item| item.similar_sibling_count as f32));
            row.push_log_scaled(totals.text_length);
            row.push_log_scaled(totals.link_length);
            row.push_log_scaled(totals.heading_count);
            // An opening post resembles its replies, whereas an article differs from its comments.
            let [.., body] = &self.content_regions;
            row.push_flag(elements[blocks[body.start].element_index].item_index.is_some());
            row.push_log_scaled(first_block.map_or(0.0, |block| block.link_length as f32));
            row.push_ratio(self.page_totals.unrepeated_length, self.page_totals.expected_length);
        });
    }

    /// Appends the features of the block's nearest containers, followed by those of its large containers.
    pub(super) fn push_all_container_features(&self, block_index: usize, row: &mut FeatureRow) {
        let ancestors = self.get_ancestor_features(block_index);
        let mut container_index = ancestors.nearest_container_index;
        for _ in 0..NEAREST_CONTAINER_COUNT {
            self.push_container_features(block_index, container_index, row);
            container_index = self.ancestor_features[container_index].container_index;
        }
        for container_index in ancestors.large_container_indices {
            self.push_container_features(block_index, container_index, row);
        }
    }

    /// Appends the features that describe the element at `container_index` and the block's position in it.
    fn push_container_features(&self, block_index: usize, container_index: usize, row: &mut FeatureRow) {
        let container = &self.tree.elements[container_index];
        let block_range = &container.block_range;
        row.push_cached(container_index, |row| {
            let totals = self.totals.sum_range(block_range);
            row.push_log_scaled(totals.text_length);
            row.push_log_scaled(totals.text_length / (totals.text_block_count + 0.01));
            row.push_ratio(totals.text_length, self.page_totals.text_length);
            row.push_ratio(totals.expected_length, self.page_totals.expected_length);
            for length in [totals.link_length, totals.expected_length, totals.prose_length] {
                row.push_ratio(length, totals.text_length);
            }
            row.push_ratio(totals.image_count + totals.control_count, 2.0 * totals.text_block_count);
            row.push_ratio(4.0 * totals.topic_stem_count, totals.stem_count + 4.0);
        });
        let preceding = self.totals.sum_range(&(block_range.start.min(block_index)..block_index));
        row.push_ratio(preceding.text_length, self.totals.sum_range(block_range).text_length);
        row.push_cached(container_index, |row| {
            let ancestors = &self.ancestor_features[container_index];
            let outer_ancestors = &self.ancestor_features[ancestors.container_index];
            let first_block = self.tree.blocks.get(block_range.start);
            row.push_log_scaled(container.similar_sibling_count as f32);
            row.push_log_odds(ancestors.weight_sum - outer_ancestors.weight_sum);
            row.push_log_odds(first_block.map_or(0.0, |block| block.word_weight));
        });
    }
}
