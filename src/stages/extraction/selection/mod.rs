//! Selects the blocks to keep, based on their predicted probabilities.
//!
//! The model classifies each block independently, and only blocks with text. After a threshold is applied,
//! the rules in the submodules keep or drop related blocks together, and keep what the training labels omit.

mod comments_and_teasers;
mod essentials;
mod headings;
mod non_text_blocks;
mod text_blocks;

use super::block_tree::{BlockTree, TextBlock};

/// A page has no main content unless at least one block reaches this probability.
const MIN_CONTENT_PROBABILITY: f32 = 0.15;
/// The upper limit of the threshold. A block with this probability passes, however high the others are.
const MAX_THRESHOLD: f32 = 0.5;
/// A threshold below `MAX_THRESHOLD` is lowered further by this fraction of the difference, because losing content
/// costs a reader more than keeping boilerplate.
const RECALL_BIAS: f32 = 0.5;
/// Kept text of up to this length is not main content, unless it is a large part of the page.
const MAX_NEGLIGIBLE_CHARS: f32 = 30.0;
/// Main content of this length is a very long document, such as a paper, a report or a manual.
const MIN_VERY_LONG_DOCUMENT_CHARS: f32 = 80_000.0;

/// Returns whether each block of `tree` is kept, or `None` if no block qualifies as main content.
///
/// `probabilities` contains the model's prediction for each block.
pub(super) fn select_blocks(tree: &BlockTree, mut probabilities: Vec<f32>) -> Option<Vec<bool>> {
    average_table_probabilities(tree, &mut probabilities);
    let threshold = compute_threshold(tree, &probabilities)?;
    let keep_mask = probabilities.iter().map(|&probability| probability >= threshold).collect();
    let mut selection = Selection::new(tree, keep_mask);
    // A page that consists only of links is a menu, in which no part is the main content.
    if !selection.has_kept_block(|block| block.has_text() && !block.is_mostly_links()) {
        return None;
    }
    selection.fill_gaps(&probabilities);
    selection.keep_code_and_tables_within_content();
    let is_very_long_document = tree.has_previous_window
        || tree.has_next_window
        || selection.compute_kept_length() >= MIN_VERY_LONG_DOCUMENT_CHARS;
    if is_very_long_document {
        selection.keep_all_except_boilerplate();
    } else {
        selection.drop_comments_and_teasers();
        selection.drop_duplicate_passages();
        selection.keep_sources();
        selection.select_headings_and_labels();
        selection.drop_boilerplate_labels();
        selection.drop_headline_copies();
        selection.keep_prices();
    }
    selection.keep_declared_price();
    selection.keep_profile_links();
    selection.keep_post_authors();
    // A few words from a page with much more text are a misclassification.
    let page_length: f32 = tree.blocks.iter().map(TextBlock::text_length).sum();
    if selection.compute_kept_length() <= MAX_NEGLIGIBLE_CHARS.min(page_length / 4.0) {
        return None;
    }
    selection.keep_lead_image();
    selection.keep_media_within_content();
    Some(selection.keep_mask)
}

/// Assigns to all blocks of each data table their mean probability, weighted by text length.
fn average_table_probabilities(tree: &BlockTree, probabilities: &mut [f32]) {
    for table in &tree.data_tables {
        let lengths = tree.blocks[table.clone()].iter().map(TextBlock::text_length);
        let table_probabilities = &mut probabilities[table.clone()];
        let total_length: f32 = lengths.clone().sum();
        let expected_length: f32 =
            lengths.zip(table_probabilities.iter()).map(|(length, probability)| length * probability).sum();
        table_probabilities.fill(expected_length / total_length.max(1.0));
    }
}

/// Returns the minimum probability of a kept block, or `None` if no block reaches `MIN_CONTENT_PROBABILITY`.
///
/// The threshold is based on the one that maximizes the expected F1 score under `probabilities`. More
/// of a page is therefore kept when all of its probabilities are low.
fn compute_threshold(tree: &BlockTree, probabilities: &[f32]) -> Option<f32> {
    struct RankedBlock {
        probability: f32,
        length: f32,
    }

    let mut ranking: Vec<_> = probabilities
        .iter()
        .zip(&tree.blocks)
        .map(|(&probability, block)| RankedBlock { probability, length: block.text_length() })
        .collect();
    ranking.sort_unstable_by(|left, right| {
        right.probability.total_cmp(&left.probability).then(right.length.total_cmp(&left.length))
    });
    if ranking.first()?.probability < MIN_CONTENT_PROBABILITY {
        return None;
    }
    let content_length: f32 = ranking.iter().map(|block| block.probability * block.length).sum();
    let mut kept_content_length = 0.0;
    let mut kept_length = 0.0;
    let scored_thresholds = ranking.iter().map(|block| {
        kept_content_length += block.probability * block.length;
        kept_length += block.length;
        let half_f1_score: f32 = kept_content_length / (kept_length + content_length);
        (half_f1_score, block.probability)
    });
    // Unlike `max_by`, a reversed `min_by` returns the first of several equal maxima.
    let (_, threshold) = scored_thresholds.min_by(|(left, _), (right, _)| right.total_cmp(left))?;
    let threshold = threshold.min(MAX_THRESHOLD);
    Some((threshold - RECALL_BIAS * (MAX_THRESHOLD - threshold)).max(threshold / 2.0))
}

/// The current decision for each block, which the selection rules modify in turn.
struct Selection<'a> {
    tree: &'a BlockTree,
    /// Whether each block is kept.
    keep_mask: Vec<bool>,
    /// Whether each block is in a data table. A data table is kept or dropped as a whole.
    is_in_table: Vec<bool>,
}

impl<'a> Selection<'a> {
    fn new(tree: &'a BlockTree, keep_mask: Vec<bool>) -> Self {
        let mut is_in_table = vec![false; keep_mask.len()];
        for table in &tree.data_tables {
            is_in_table[table.clone()].fill(true);
        }
        Self { tree, keep_mask, is_in_table }
    }

    fn iter_kept_blocks(&self) -> impl Iterator<Item = &TextBlock> {
        self.tree.blocks.iter().zip(&self.keep_mask).filter(|(_, is_kept)| **is_kept).map(|(block, _)| block)
    }

    /// Returns the total text length of the kept blocks.
    fn compute_kept_length(&self) -> f32 {
        self.iter_kept_blocks().map(TextBlock::text_length).sum()
    }

    /// Returns whether any kept block satisfies `predicate`.
    fn has_kept_block(&self, predicate: impl Fn(&TextBlock) -> bool) -> bool {
        self.iter_kept_blocks().any(predicate)
    }
}
