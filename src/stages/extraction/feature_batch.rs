//! The input of the decision trees: the features of a batch of blocks.

use super::feature_row::FEATURE_INDEX_COUNT;

/// The maximum number of blocks in a batch.
pub(super) const BATCH_ROWS: usize = 64;

/// A column-major matrix with one row per block and one column per feature.
pub(super) struct FeatureBatch {
    columns: [[u8; BATCH_ROWS]; FEATURE_INDEX_COUNT],
}

impl FeatureBatch {
    pub(super) fn new() -> Self {
        Self { columns: [[0; _]; _] }
    }

    /// Returns the values of one feature for all rows.
    pub(super) fn get_column(&self, feature_index: u8) -> &[u8; BATCH_ROWS] {
        &self.columns[usize::from(feature_index)]
    }

    pub(super) fn set_row(&mut self, row_index: usize, features: &[u8]) {
        for (column, &value) in self.columns.iter_mut().zip(features) {
            column[row_index] = value;
        }
    }
}
