//! Computes the features from which the model's decision trees classify a block.
//!
//! The features are language-independent. Many derive from the *prior*: the probability that a block is main
//! content, based only on its tokens, which are hashed words (see `tokens`).
//! A block's *expected length* is its text length multiplied by its prior.
//!
//! The training script reads its features from this module too. The trees refer to features by index, so
//! adding, removing or reordering a `push_` call requires updating `FEATURE_COUNT` and retraining.

mod ancestors;
mod block;
mod containers;
mod landmarks;
mod path_groups;
mod position;
mod totals;

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use self::ancestors::{AncestorFeatures, compute_ancestor_features};
use self::landmarks::{AncestorRanges, compute_body_scores, find_content_region};
use self::path_groups::PathGroups;
use self::totals::BlockTotals;
use super::block_tree::{BlockTree, TextBlock};
use super::feature_batch::{BATCH_ROWS, FeatureBatch};
use super::feature_row::FeatureRow;
use super::markers::Markers;
use super::model::{Model, to_probability};
use super::prefix_sums::PrefixSums;

/// The markers whose frequency indicates the type of the page.
const PAGE_MARKERS: [Markers; 4] = [Markers::AUTHOR, Markers::PRICE, Markers::THREAD, Markers::COMMENT];

/// The text blocks that have the same text hash.
#[derive(Clone, Copy)]
struct TextOccurrences {
    first_block_index: usize,
    count: f32,
}

/// Precomputes page-wide statistics of a [`BlockTree`], and derives the features of each text block from
/// them.
pub(super) struct FeatureExtractor<'a> {
    tree: &'a BlockTree,
    /// The indices of the blocks that have text. Only these blocks are classified.
    text_block_indices: Vec<usize>,
    /// Indexed by element.
    ancestor_features: Vec<AncestorFeatures>,
    /// Indexed by block.
    priors: Vec<f32>,
    totals: PrefixSums<BlockTotals>,
    page_totals: BlockTotals,
    /// For each of `PAGE_MARKERS`, the fraction of the blocks that have it.
    marker_ratios: [f32; 4],
    path_groups: PathGroups,
    /// Keyed by `TextStats::hash`.
    text_occurrences: HashMap<u32, TextOccurrences>,
    /// Three estimates of the main content's block range: from expected lengths, from prose lengths, and the
    /// *body*, which is the element with the highest body score.
    content_regions: [Range<usize>; 3],
    /// Indexed by element.
    body_scores: Vec<f32>,
    max_body_score: f32,
    body_ancestors: AncestorRanges,
    headline_ancestors: AncestorRanges,
}

impl<'a> FeatureExtractor<'a> {
    pub(super) fn new(tree: &'a BlockTree) -> Self {
        let blocks = &tree.blocks;
        let ancestor_features = compute_ancestor_features(tree);
        let priors: Vec<_> =
            blocks.iter().map(|block| compute_prior(tree, &ancestor_features, block)).collect();
        let totals = PrefixSums::new(
            blocks.iter().zip(&priors).map(|(block, &prior)| BlockTotals::from_block(tree, block, prior)),
        );
        let body_scores = compute_body_scores(tree, &ancestor_features, &totals);
        let body_index = (0..body_scores.len())
            .max_by(|&left, &right| body_scores[left].total_cmp(&body_scores[right]))
            .unwrap_or(0);
        let body = &tree.elements[body_index].block_range;
        let headline_element_index = tree.headline_index.map_or(0, |index| blocks[index].element_index);
        let compute_marker_ratio = |marker| {
            let marked_blocks =
                blocks.iter().filter(|block| ancestor_features[block.element_index].markers.contains(marker));
            marked_blocks.count() as f32 / blocks.len().max(1) as f32
        };
        Self {
            tree,
            text_block_indices: (0..blocks.len()).filter(|&index| blocks[index].has_text()).collect(),
            page_totals: totals.sum_range(&(0..blocks.len())),
            marker_ratios: PAGE_MARKERS.map(compute_marker_ratio),
            path_groups: PathGroups::new(tree, &ancestor_features, &priors, body),
            text_occurrences: count_text_occurrences(blocks),
            content_regions: [
                find_content_region(tree, &totals, |totals| totals.expected_length),
                find_content_region(tree, &totals, |totals| totals.prose_length),
                body.clone(),
            ],
            max_body_score: body_scores[body_index],
            body_ancestors: AncestorRanges::new(tree, body_index),
            headline_ancestors: AncestorRanges::new(tree, headline_element_index),
            ancestor_features,
            priors,
            totals,
            body_scores,
        }
    }

    /// Returns the probability that each block is main content. A block without text has probability 0.
    pub(super) fn predict_probabilities(&self, model: Model) -> Vec<f32> {
        let mut probabilities = vec![0.0; self.tree.blocks.len()];
        self.for_each_batch(|block_indices, batch| {
            let predictions = model.predict_log_odds(batch, block_indices.len());
            for (&block_index, log_odds) in block_indices.iter().zip(predictions) {
                probabilities[block_index] = to_probability(log_odds);
            }
        });
        probabilities
    }

    /// Computes the features of all text blocks, and calls `process_batch` for each batch with the block
    /// index of each row.
    pub(super) fn for_each_batch(&self, mut process_batch: impl FnMut(&[usize], &FeatureBatch)) {
        let mut batch = FeatureBatch::new();
        let mut row = FeatureRow::new();
        let mut heading_index = None;
        for (batch_index, block_indices) in self.text_block_indices.chunks(BATCH_ROWS).enumerate() {
            for (row_index, &block_index) in block_indices.iter().enumerate() {
                self.push_block_features(block_index, &mut row);
                self.path_groups.push_features(block_index, &mut row);
                self.push_page_position_features(block_index, &mut row);
                row.push_constant(|row| self.push_page_features(row));
                self.push_distance_features(block_index, &mut row);
                self.push_heading_features(block_index, heading_index, &mut row);
                self.push_landmark_features(block_index, &mut row);
                self.push_item_features(block_index, &mut row);
                self.push_all_container_features(block_index, &mut row);
                self.push_neighbour_features(batch_index * BATCH_ROWS + row_index, &mut row);
                batch.set_row(row_index, row.finish_block());
                if self.tree.blocks[block_index].is_heading() {
                    heading_index = Some(block_index);
                }
            }
            process_batch(block_indices, &batch);
        }
    }

    /// Returns the features of the innermost element around the block at `block_index`.
    fn get_ancestor_features(&self, block_index: usize) -> &AncestorFeatures {
        &self.ancestor_features[self.tree.blocks[block_index].element_index]
    }
}

/// Groups the text blocks by `TextStats::hash`.
fn count_text_occurrences(blocks: &[TextBlock]) -> HashMap<u32, TextOccurrences> {
    let mut occurrences_by_hash = HashMap::with_capacity(blocks.len());
    for (index, block) in blocks.iter().enumerate().filter(|(_, block)| block.has_text()) {
        let occurrences = occurrences_by_hash
            .entry(block.stats.hash)
            .or_insert(TextOccurrences { first_block_index: index, count: 0.0 });
        occurrences.count += 1.0;
    }
    occurrences_by_hash
}

/// Returns the probability that `block` is main content, based only on token weights.
fn compute_prior(tree: &BlockTree, ancestor_features: &[AncestorFeatures], block: &TextBlock) -> f32 {
    let markup_weight = compute_markup_weight(tree, ancestor_features, block);
    let text_weight = block.word_weight + block.heading_weight + block.link.weight + block.shape_weight;
    to_probability(markup_weight + text_weight)
}

/// Returns the log-odds that the tokens of the elements around `block` contribute.
fn compute_markup_weight(tree: &BlockTree, ancestor_features: &[AncestorFeatures], block: &TextBlock) -> f32 {
    let local_weight: f32 = tree.iter_ancestors(block).take(2).map(|ancestor| ancestor.weights.local).sum();
    ancestor_features[block.element_index].weight_sum + local_weight
}
