//! The features that describe the page, and a block's position relative to its landmarks and neighbours.

use super::FeatureExtractor;
use crate::stages::extraction::block_tree::TextBlock;
use crate::stages::extraction::feature_row::FeatureRow;

/// The sizes, in text blocks, of the neighbourhoods before and after a block that provide features.
const NEIGHBOURHOOD_SIZES: [usize; 2] = [1, 6];

impl FeatureExtractor<'_> {
    /// Appends the page's totals, and the part of each total that precedes the block.
    pub(super) fn push_page_position_features(&self, block_index: usize, row: &mut FeatureRow) {
        let page = &self.page_totals;
        let preceding = self.totals.sum_range(&(0..block_index));
        let following = self.totals.sum_range(&(block_index + 1..self.tree.blocks.len()));
        for (preceding_total, page_total) in [
            (preceding.text_block_count, page.text_block_count),
            (preceding.text_length, page.text_length),
            (preceding.expected_length, page.expected_length),
            (preceding.prose_length, page.prose_length),
        ] {
            row.push_ratio(preceding_total, page_total);
            row.push_log_scaled(page_total);
        }
        row.push_log_scaled(preceding.prose_length);
        row.push_log_scaled(following.prose_length);
    }

    /// Appends the features that indicate the type of the page.
    pub(super) fn push_page_features(&self, row: &mut FeatureRow) {
        let tree = self.tree;
        let page = &self.page_totals;
        for length in [page.link_length, page.expected_length, page.prose_length] {
            row.push_ratio(length, page.text_length);
        }
        row.push_ratio(page.image_count, page.text_block_count);
        for flag in [tree.has_author, tree.has_date, tree.has_price, tree.has_thread_url] {
            row.push_flag(flag);
        }
        for ratio in self.marker_ratios {
            row.push_log_scaled(1000.0 * ratio);
        }
        row.push_ratio(4.0 * page.topic_stem_count, page.stem_count);
        row.push_log_scaled(self.max_body_score);
        row.push_log_scaled(page.unrepeated_length);
        row.push_log_scaled(tree.headline_index.map_or(0.0, |index| tree.blocks[index].text_length()));
    }

    /// Appends the block's distances from the headline and from each content region, which are negative before them.
    pub(super) fn push_distance_features(&self, block_index: usize, row: &mut FeatureRow) {
        let from_headline = self.totals.sum_range(&(self.tree.headline_index.unwrap_or(0)..block_index));
        for distance in [
            from_headline.text_block_count,
            from_headline.text_length,
            from_headline.link_length,
            from_headline.expected_length,
            from_headline.unrepeated_length,
            from_headline.heading_count,
            from_headline.h1_count,
        ] {
            row.push_signed_log_scaled(distance);
        }

        let ancestors = self.get_ancestor_features(block_index);
        for region in &self.content_regions {
            let last_index = region.end.max(region.start + 1) - 1;
            let nearest_index = block_index.clamp(region.start, last_index);
            row.push_signed_log_scaled(self.totals.sum_range(&(nearest_index..block_index)).text_block_count);
            row.push_constant(|row| {
                row.push_ratio(self.totals.sum_range(region).text_length, self.page_totals.text_length);
            });
            let middle_ancestors = self.get_ancestor_features(region.start + region.len() / 2);
            row.push_log_odds(ancestors.weight_sum - middle_ancestors.weight_sum);
            row.push_signed_log_scaled(f32::from(ancestors.depth) - f32::from(middle_ancestors.depth));
        }
    }

    /// Appends the features of the last heading before the block, which is at `heading_index`.
    pub(super) fn push_heading_features(
        &self,
        block_index: usize,
        heading_index: Option<usize>,
        row: &mut FeatureRow,
    ) {
        let heading = heading_index.map(|index| &self.tree.blocks[index]);
        row.push_log_odds(heading.map_or(0.0, |heading| heading.word_weight));
        row.push_ratio(heading_index.map_or(0.5, |index| self.priors[index]), 1.0);
        row.push_log_scaled(
            self.totals.sum_range(&(heading_index.unwrap_or(0)..block_index)).text_block_count,
        );
        row.push_ratio(
            heading.map_or(0.0, |heading| heading.link_length as f32),
            heading.map_or(1.0, TextBlock::text_length),
        );
    }

    /// Appends the features that relate the block to the headline and to the body within the element tree.
    pub(super) fn push_landmark_features(&self, block_index: usize, row: &mut FeatureRow) {
        let page = &self.page_totals;
        for ancestors in [&self.headline_ancestors, &self.body_ancestors] {
            let ancestor = ancestors.find_common_ancestor(block_index);
            row.push_cached(ancestor.level, |row| {
                let exclusive_length = self.totals.sum_range(ancestor.exclusive_range).expected_length;
                row.push_log_scaled(ancestor.level as f32);
                row.push_ratio(self.totals.sum_range(ancestor.shared_range).text_length, page.text_length);
                row.push_log_scaled(exclusive_length);
                row.push_ratio(exclusive_length, page.expected_length);
            });
        }
        let ancestors = self.get_ancestor_features(block_index);
        let article = ancestors.article_index.map(|index| &self.tree.elements[index]);
        let headline_index = self.tree.headline_index.unwrap_or(0);
        row.push_byte(
            article.map_or(1, |article| 2 * u8::from(article.block_range.contains(&headline_index))),
        );
        row.push_ratio(self.body_scores[ancestors.nearest_container_index], self.max_body_score);

        // The part of the text between the body and the block that is probably boilerplate.
        let [.., body] = &self.content_regions;
        let gap = self.totals.sum_range(&if block_index < body.start {
            block_index + 1..body.start
        } else {
            body.end.min(block_index)..block_index
        });
        row.push_log_scaled((gap.text_length - gap.expected_length).max(0.0));
    }

    /// Appends the features of the blocks before and after the block at `position` in `text_block_indices`.
    pub(super) fn push_neighbour_features(&self, position: usize, row: &mut FeatureRow) {
        let indices = &self.text_block_indices;
        let block_index = indices[position];
        for size in NEIGHBOURHOOD_SIZES {
            let first_index = indices[position.saturating_sub(size)];
            let last_index = indices[(position + size).min(indices.len() - 1)];
            for block_range in [&(first_index..block_index), &(block_index + 1..last_index + 1)] {
                let neighbours = self.totals.sum_range(block_range);
                row.push_log_scaled(neighbours.text_length);
                row.push_ratio(neighbours.link_length, neighbours.text_length);
                row.push_ratio(neighbours.expected_length, neighbours.text_length);
            }
        }
    }
}
