//! Constant-time sums over ranges of blocks.

use std::ops::{Add, Range, Sub};

/// The cumulative sums of a sequence of values. Entry `n` is the sum of the first `n` values.
pub(super) struct PrefixSums<T>(Vec<T>);

impl<T: Copy + Default + Add<Output = T> + Sub<Output = T>> PrefixSums<T> {
    pub(super) fn new(values: impl Iterator<Item = T>) -> Self {
        let mut sum = T::default();
        let cumulative_sums = values.map(move |value| {
            sum = sum + value;
            sum
        });
        Self(std::iter::once(T::default()).chain(cumulative_sums).collect())
    }

    /// Returns the sum of the values whose indices are in `range`. For a reversed `range`, the sum is negated.
    #[inline]
    pub(super) fn sum_range(&self, range: &Range<usize>) -> T {
        self.0[range.end] - self.0[range.start]
    }
}
