//! The features that describe a block's own text and markup.

use bitflags::Flags;

use super::ancestors::ANCESTOR_TAGS;
use super::{FeatureExtractor, compute_markup_weight};
use crate::stages::extraction::block_tree::BlockKind;
use crate::stages::extraction::feature_row::FeatureRow;
use crate::stages::extraction::markers::Markers;

impl FeatureExtractor<'_> {
    /// Appends the features that describe the block itself.
    pub(super) fn push_block_features(&self, block_index: usize, row: &mut FeatureRow) {
        let block = &self.tree.blocks[block_index];
        let stats = &block.stats;
        let ancestors = &self.ancestor_features[block.element_index];

        // The block's text. Punctuation is rare, so its counts are scaled up for a finer resolution.
        row.push_log_scaled(stats.length as f32);
        for character_count in [
            block.link_length,
            block.fragment_link_length,
            block.bold_length,
            stats.digit_count,
            stats.uppercase_count,
            4 * stats.comma_count,
            4 * stats.terminator_count,
        ] {
            row.push_ratio(character_count as f32, stats.length as f32);
        }
        for count in [block.link_count, block.image_count, block.control_count, block.element_count] {
            row.push_log_scaled(count as f32);
        }
        row.push_byte(stats.classify_ending() as u8);
        row.push_byte(if let BlockKind::Heading(level) = block.kind { 7 - level } else { 0 });
        row.push_flag(block.kind == BlockKind::Code);
        row.push_flag(stats.has_ellipsis_ending());
        row.push_flag(stats.has_currency_amount());

        // The block's tokens and ancestors.
        row.push_ratio(self.priors[block_index], 1.0);
        let markup_weight = compute_markup_weight(self.tree, &self.ancestor_features, block);
        let local_weight = markup_weight - ancestors.weight_sum;
        for weight in [
            block.word_weight,
            block.heading_weight,
            block.link.weight,
            self.tree.elements[block.first_element_index].weights.inherited,
            markup_weight,
            local_weight,
            ancestors.min_weight,
            ancestors.max_weight,
        ] {
            row.push_log_odds(weight);
        }
        row.push_bits(ancestors.tag_bits, ANCESTOR_TAGS.len());
        row.push_bits((ancestors.markers | block.markers).bits().into(), Markers::FLAGS.len());

        // The block's similarity to the page's metadata.
        row.push_log_scaled(block.stem_counts.in_topic.into());
        row.push_ratio(block.title_similarity, 1.0);
        row.push_ratio(block.description_similarity, 1.0);

        // The blocks with the same text.
        let occurrences = self.text_occurrences[&stats.hash];
        row.push_log_scaled(occurrences.count);
        row.push_flag(occurrences.first_block_index < block_index);
    }
}
