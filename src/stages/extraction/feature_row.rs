//! The features of one block, each quantized to one byte.

/// The number of features per block.
pub const FEATURE_COUNT: u8 = 224;
/// The number of `u8` feature indices. Indexing an array of this length needs no bounds check.
pub(super) const FEATURE_INDEX_COUNT: usize = 256;

/// The features of one block after another. Each `push_` method appends to the features of the current block.
pub(super) struct FeatureRow {
    /// The features of the current block, followed by the remaining features of the previous block.
    values: [u8; FEATURE_INDEX_COUNT],
    /// The index of the next feature.
    next_index: u8,
    /// Indexed by the first feature of each run.
    cached_runs: [CachedRun; FEATURE_INDEX_COUNT],
}

/// Consecutive features that [`FeatureRow::push_cached`] has computed.
#[derive(Clone, Copy, Default)]
struct CachedRun {
    key: usize,
    /// The index after the last feature, or 0 if nothing is cached.
    end_index: u8,
}

impl FeatureRow {
    pub(super) fn new() -> Self {
        Self { values: [0; _], next_index: 0, cached_runs: [CachedRun::default(); _] }
    }

    /// Returns the features of the current block, and starts the next block.
    pub(super) fn finish_block(&mut self) -> &[u8] {
        debug_assert_eq!(self.next_index, FEATURE_COUNT);
        self.next_index = 0;
        &self.values[..FEATURE_COUNT.into()]
    }

    /// Calls `push_features`, whose values must depend only on `key`. If the previous block had the same `key`, keeps
    /// its values instead. Calls must not be nested.
    ///
    /// Most features describe a block's ancestors, which consecutive blocks usually share.
    #[inline]
    pub(super) fn push_cached(&mut self, key: usize, push_features: impl FnOnce(&mut Self)) {
        let start_index = usize::from(self.next_index);
        let run = self.cached_runs[start_index];
        if run.key != key || run.end_index == 0 {
            push_features(self);
            self.cached_runs[start_index] = CachedRun { key, end_index: self.next_index };
        } else if cfg!(debug_assertions) {
            let cached = (self.values, run.end_index);
            push_features(self);
            assert_eq!((self.values, self.next_index), cached, "the features depend on more than `key`");
        } else {
            self.next_index = run.end_index;
        }
    }

    /// Like [`push_cached`](Self::push_cached), for features that are equal for all blocks.
    #[inline]
    pub(super) fn push_constant(&mut self, push_features: impl FnOnce(&mut Self)) {
        self.push_cached(0, push_features);
    }

    pub(super) fn push_byte(&mut self, value: u8) {
        self.values[usize::from(self.next_index)] = value;
        self.next_index += 1;
    }

    /// Appends each of the low `bit_count` bits of `bits` as a flag, from the lowest to the highest.
    pub(super) fn push_bits(&mut self, bits: u16, bit_count: usize) {
        for bit_index in 0..bit_count {
            self.push_flag(bits >> bit_index & 1 == 1);
        }
    }

    pub(super) fn push_flag(&mut self, value: bool) {
        self.push_byte(value.into());
    }

    /// Appends a non-negative `value` on a logarithmic scale with eight steps per doubling.
    pub(super) fn push_log_scaled(&mut self, value: f32) {
        // The exponent and the top three mantissa bits of a float approximate its logarithm.
        self.push_byte((((value + 1.0).to_bits() - 1_f32.to_bits()) >> 20) as u8);
    }

    /// Appends `value` on a logarithmic scale with four steps per doubling, where 128 represents 0.
    pub(super) fn push_signed_log_scaled(&mut self, value: f32) {
        let steps = ((value.abs() + 1.0).to_bits() - 1_f32.to_bits()) >> 21;
        self.push_byte((128.0 + (steps as f32).copysign(value)) as u8);
    }

    /// Appends `numerator / denominator` on a linear scale from 0 to 1. `denominator` may be 0.
    pub(super) fn push_ratio(&mut self, numerator: f32, denominator: f32) {
        self.push_byte((255.0 * numerator / (denominator + 0.01)) as u8);
    }

    /// Appends `log_odds` on a linear scale with 20 steps per unit, where 128 represents 0.
    pub(super) fn push_log_odds(&mut self, log_odds: f32) {
        self.push_byte((128.0 + 20.0 * log_odds) as u8);
    }
}
