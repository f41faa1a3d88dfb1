//! The trained model: a weight for each common token, and gradient-boosted trees over a block's features.
//!
//! The model was trained on parts of these data sets:
//!
//! - The development set of WCXB 1.0, by Murrough Foley (CC BY 4.0).
//! - The test resources of `flairNLP/fundus` (MIT).
//! - `AndyTheFactory/article-extraction-dataset` (Apache-2.0).
//! - The evaluation data of `adbar/trafilatura` (Apache-2.0).
//! - The benchmark of `opendatalab/magic-html`, and `opendatalab/WebMainBench` (both Apache-2.0).
//!
//! `training/train.py` writes `model.bin`, which is embedded in the binary and read in place, without a
//! parsing step. The file has three sections, and all integers are little-endian:
//!
//! | Section | Layout |
//! | --- | --- |
//! | Header | `MAGIC_BYTES` and the number of features per block (`u8`) |
//! | Token hash table | 65,536 slots, each with a token's low 16 bits and 2 weights (`i8`) |
//! | Trees | For each tree, 6 splits (`u8` feature index and `u8` threshold) and 64 leaf values (`i16`) |

use super::feature_batch::{BATCH_ROWS, FeatureBatch};
use super::feature_row::FEATURE_COUNT;
use super::tokens::Token;

pub(super) const BUILT_IN_BYTES: &[u8] = include_bytes!("model.bin");
/// The start of a model file. The digit is the version of the format.
const MAGIC_BYTES: [u8; 7] = *b"DSMAIN1";
/// The number of high bits of a token that select its slot in the hash table.
const SLOT_INDEX_BITS: u32 = 16;
const SLOT_COUNT: usize = 1 << SLOT_INDEX_BITS;
const EMPTY_SLOT: Slot = [0; 4];
const TREE_DEPTH: usize = 6;
const LEAF_COUNT: usize = 1 << TREE_DEPTH;
/// The number of rows that fit in one SIMD register. A batch of this size needs a quarter of the instructions
/// of a full batch.
const SMALL_BATCH_ROWS: usize = 16;
/// The number of trees that are evaluated together. The total number of trees is a multiple of this.
const TREES_PER_GROUP: usize = 10;
/// The fixed-point representation of a token weight of 1.
const WEIGHT_SCALE: f32 = 32.0;
/// The fixed-point representation of a leaf value of 1.
const LEAF_SCALE: f32 = 4096.0;

/// The low 16 bits of a token, its inherited weight and its local weight.
type Slot = [u8; 4];
/// `TREE_DEPTH` splits, followed by `LEAF_COUNT` leaf values.
type Tree = [[u8; 2]; TREE_DEPTH + LEAF_COUNT];

/// A view of the token table and the trees of a model file.
#[derive(Clone, Copy)]
pub(super) struct Model {
    slots: &'static [Slot],
    tree_groups: &'static [[Tree; TREES_PER_GROUP]],
}

/// The contribution of one or more tokens to the log-odds that a block is main content.
#[derive(Clone, Copy, Default)]
pub(super) struct TokenWeights {
    /// For an element's tokens, applies to every block within the element. For a block's tokens, applies to
    /// that block.
    pub(super) inherited: f32,
    /// Applies in addition to a block that is directly within the element or one of its children.
    pub(super) local: f32,
}

impl TokenWeights {
    pub(super) fn scale_by(self, factor: f32) -> Self {
        Self { inherited: self.inherited * factor, local: self.local * factor }
    }
}

impl Model {
    /// Returns a view of the model file `bytes`.
    ///
    /// Panics if the header or the length of `bytes` is invalid. For the built-in model, that is a compile error.
    pub(super) const fn from_bytes(bytes: &'static [u8]) -> Self {
        let Some((&MAGIC_BYTES, [feature_count, body @ ..])) = bytes.split_first_chunk() else {
            panic!("the model file does not start with MAGIC_BYTES");
        };
        assert!(
            *feature_count == FEATURE_COUNT,
            "the model's feature count is not FEATURE_COUNT; retrain it"
        );
        let (slot_bytes, tree_bytes) = body.split_at(size_of::<Slot>() * SLOT_COUNT);
        assert!(
            tree_bytes.len() % size_of::<[Tree; TREES_PER_GROUP]>() == 0,
            "the model ends within a tree group"
        );
        let (slots, _) = slot_bytes.as_chunks();
        let (byte_pairs, _) = tree_bytes.as_chunks();
        let (trees, _) = byte_pairs.as_chunks();
        let (tree_groups, _) = trees.as_chunks();
        Self { slots, tree_groups }
    }

    /// Returns the sum of the weights of `tokens`. A token that is not in the model has weight 0.
    #[inline]
    pub(super) fn sum_token_weights(&self, tokens: impl IntoIterator<Item = Token>) -> TokenWeights {
        let mut inherited_sum = 0;
        let mut local_sum = 0;
        for token in tokens {
            if let Some([_, _, inherited, local]) = self.find_slot(token) {
                inherited_sum += i32::from(inherited.cast_signed());
                local_sum += i32::from(local.cast_signed());
            }
        }
        TokenWeights { inherited: inherited_sum as f32, local: local_sum as f32 }
            .scale_by(WEIGHT_SCALE.recip())
    }

    /// Returns the slot of `token`, which is found by linear probing.
    #[inline]
    fn find_slot(&self, token: Token) -> Option<Slot> {
        let first_index = token >> (Token::BITS - SLOT_INDEX_BITS);
        (first_index..)
            .map(|index| self.slots[index as usize % SLOT_COUNT])
            .take_while(|slot| *slot != EMPTY_SLOT)
            .find(|slot| slot[..2] == (token as u16).to_le_bytes())
    }

    /// Returns the log-odds that the block in each of the first `row_count` rows of `batch` is main content.
    pub(super) fn predict_log_odds(&self, batch: &FeatureBatch, row_count: usize) -> [f32; BATCH_ROWS] {
        if row_count <= SMALL_BATCH_ROWS {
            self.evaluate_trees::<SMALL_BATCH_ROWS>(batch, row_count)
        } else {
            self.evaluate_trees::<BATCH_ROWS>(batch, row_count)
        }
    }

    /// Returns the sum of all trees for each of the first `row_count` rows. `row_count` is at most `ROWS`.
    ///
    /// The trees are *oblivious*: all nodes at one depth share the same split. A leaf index is therefore the
    /// results of the splits as bits, and one SIMD instruction evaluates a split for many rows.
    fn evaluate_trees<const ROWS: usize>(&self, batch: &FeatureBatch, row_count: usize) -> [f32; BATCH_ROWS] {
        let mut sums = [0_i32; BATCH_ROWS];
        for trees in self.tree_groups {
            let leaf_indices_by_tree = trees.each_ref().map(|tree| {
                let splits = tree[..TREE_DEPTH].iter().rev();
                splits.fold([0_u8; ROWS], |leaf_indices, &[feature_index, threshold]| {
                    let values = batch.get_column(feature_index);
                    std::array::from_fn(|row| leaf_indices[row] << 1 | u8::from(values[row] > threshold))
                })
            });
            for (row, sum) in sums.iter_mut().enumerate().take(row_count.min(ROWS)) {
                // The modulo has no effect on the value, and removes the bounds check.
                let leaves = trees.iter().zip(&leaf_indices_by_tree).map(|(tree, leaf_indices)| {
                    tree[TREE_DEPTH + usize::from(leaf_indices[row]) % LEAF_COUNT]
                });
                *sum += leaves.map(|leaf| i32::from(i16::from_le_bytes(leaf))).sum::<i32>();
            }
        }
        sums.map(|sum| sum as f32 / LEAF_SCALE)
    }
}

/// Converts `log_odds` to a probability with an approximation of the logistic function.
///
/// This avoids `f32::exp`, whose last digit differs between platforms.
pub(super) fn to_probability(log_odds: f32) -> f32 {
    // Approximates e^x as (1 + x/64)^64, by squaring six times.
    let odds = (0..6).fold(1.0 + log_odds.clamp(-16.0, 16.0) / 64.0, |power, _| power * power);
    odds / (1.0 + odds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "feature count")]
    fn model_with_other_feature_count_is_rejected() {
        let bytes = BUILT_IN_BYTES.to_vec().leak();
        bytes[MAGIC_BYTES.len()] -= 1;
        Model::from_bytes(bytes);
    }
}
