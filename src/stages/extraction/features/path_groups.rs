//! Describes each *path group*: the text blocks whose elements have the same `AncestorFeatures::path_hash`.
//!
//! The paragraphs of an article form one group, and so do the summaries of all teasers. A group's totals are
//! stronger evidence than any one of its blocks.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::ancestors::AncestorFeatures;
use crate::stages::extraction::block_tree::BlockTree;
use crate::stages::extraction::feature_row::FeatureRow;

#[derive(Clone, Copy, Default)]
struct PathGroupStats {
    block_count: f32,
    text_length: f32,
    link_length: f32,
    expected_length: f32,
    /// The part of `text_length` that is within the body.
    body_length: f32,
    /// The number of blocks that end like a sentence.
    sentence_ending_count: f32,
    ellipsis_ending_count: f32,
    stem_count: f32,
    topic_stem_count: f32,
    max_description_similarity: f32,
    /// The number of blocks whose innermost container differs from that of the group's previous block.
    container_count: f32,
    last_container_index: Option<usize>,
    /// The expected length between the headline and the group's first block. Negative before the headline.
    headline_distance: f32,
}

pub(super) struct PathGroups {
    groups: Vec<PathGroupStats>,
    /// For each block, its index in `groups`.
    group_indices: Vec<usize>,
    page_length: f32,
    expected_page_length: f32,
    max_expected_length: f32,
    max_body_length: f32,
}

impl PathGroups {
    /// `priors` is indexed by block, and `body` is the block range of the estimated body.
    pub(super) fn new(
        tree: &BlockTree,
        ancestor_features: &[AncestorFeatures],
        priors: &[f32],
        body: &Range<usize>,
    ) -> Self {
        let mut groups = Vec::new();
        let mut group_indices = vec![0; tree.blocks.len()];
        let mut indices_by_path = HashMap::with_capacity(tree.blocks.len() / 4);
        let before_headline = tree.blocks.iter().zip(priors).take(tree.headline_index.unwrap_or(0));
        let mut headline_distance =
            -before_headline.map(|(block, prior)| block.text_length() * prior).sum::<f32>();
        for (index, block) in tree.blocks.iter().enumerate().filter(|(_, block)| block.has_text()) {
            let ancestors = &ancestor_features[block.element_index];
            group_indices[index] = *indices_by_path.entry(ancestors.path_hash).or_insert_with(|| {
                groups.push(PathGroupStats { headline_distance, ..PathGroupStats::default() });
                groups.len() - 1
            });
            let group = &mut groups[group_indices[index]];
            let text_length = block.text_length();
            let container_index = Some(ancestors.nearest_container_index);
            group.block_count += 1.0;
            group.text_length += text_length;
            group.link_length += block.link_length as f32;
            group.expected_length += text_length * priors[index];
            group.body_length += if body.contains(&index) { text_length } else { 0.0 };
            group.sentence_ending_count += f32::from(block.stats.has_sentence_ending());
            group.ellipsis_ending_count += f32::from(block.stats.has_ellipsis_ending());
            group.stem_count += f32::from(block.stem_counts.total);
            group.topic_stem_count += f32::from(block.stem_counts.in_topic);
            group.max_description_similarity =
                group.max_description_similarity.max(block.description_similarity);
            group.container_count += f32::from(group.last_container_index != container_index);
            group.last_container_index = container_index;
            headline_distance += text_length * priors[index];
        }
        Self {
            page_length: groups.iter().map(|group| group.text_length).sum(),
            expected_page_length: groups.iter().map(|group| group.expected_length).sum(),
            max_expected_length: groups.iter().map(|group| group.expected_length).fold(0.0, f32::max),
            max_body_length: groups.iter().map(|group| group.body_length).fold(0.0, f32::max),
            groups,
            group_indices,
        }
    }

    /// Appends the features of the group of the text block at `block_index`.
    pub(super) fn push_features(&self, block_index: usize, row: &mut FeatureRow) {
        let group_index = self.group_indices[block_index];
        row.push_cached(group_index, |row| self.push_group_features(&self.groups[group_index], row));
    }

    fn push_group_features(&self, group: &PathGroupStats, row: &mut FeatureRow) {
        row.push_log_scaled(group.block_count);
        row.push_log_scaled(group.container_count);
        row.push_log_scaled(group.text_length / group.block_count);
        row.push_log_scaled(group.text_length / group.container_count);
        row.push_ratio(group.text_length, self.page_length);
        row.push_ratio(group.link_length, group.text_length);
        row.push_ratio(group.expected_length, group.text_length);
        row.push_ratio(group.expected_length, self.expected_page_length);
        row.push_ratio(group.expected_length, self.max_expected_length);
        row.push_ratio(group.body_length, self.max_body_length);
        row.push_ratio(group.sentence_ending_count, group.block_count);
        row.push_ratio(group.ellipsis_ending_count, group.block_count);
        row.push_ratio(4.0 * group.topic_stem_count, group.stem_count + 4.0);
        row.push_ratio(group.max_description_similarity, 1.0);
        row.push_signed_log_scaled(group.headline_distance);
        row.push_log_scaled(self.max_body_length);
    }
}
