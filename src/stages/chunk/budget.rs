//! Converts between the caller's unit of size and the estimated characters in which entries are counted.
//!
//! A length function is expensive, so it is not used to search for a split point. The ratio of the previous
//! chunks predicts how many characters fit, and the function only verifies the selected chunk.

use crate::options::{ChunkOptions, ChunkSize, LengthFunction};

/// The ratio that is assumed before the first measurement. It is typical of subword tokenizers.
const INITIAL_CHARS_PER_UNIT: f64 = 4.0;
/// Bounds the buffer if the length function returns little or nothing for a long text.
const MAX_CHARS_PER_UNIT: usize = 256;
/// The weight of a full chunk in the moving average of the ratio.
const SMOOTHING_FACTOR: f64 = 0.5;
/// The factor by which the prediction must grow to justify another search for the same chunk.
const MIN_GROWTH_FACTOR: f64 = 1.1;

/// The length of the same content in both units.
#[derive(Clone, Copy)]
pub(super) struct Measurement {
    pub(super) estimated_chars: usize,
    pub(super) size: usize,
}

pub(super) struct SizeBudget {
    /// The chunk size, in the caller's unit.
    max_size: usize,
    length_function: Option<LengthFunction>,
    /// The moving average of the estimated characters per unit.
    chars_per_unit: f64,
    /// The number of estimated characters that the next chunk is predicted to hold.
    max_chars: usize,
}

impl SizeBudget {
    pub(super) fn new(options: &ChunkOptions) -> Self {
        let max_size = options.size.get();
        let mut budget = Self {
            max_size,
            length_function: options.length_function.clone(),
            chars_per_unit: INITIAL_CHARS_PER_UNIT,
            max_chars: max_size,
        };
        budget.reset_prediction();
        budget
    }

    pub(super) fn max_size(&self) -> usize {
        self.max_size
    }

    pub(super) fn max_chars(&self) -> usize {
        self.max_chars
    }

    /// Returns whether more than [`max_chars`](Self::max_chars) estimated characters may fit in a chunk.
    pub(super) fn is_prediction(&self) -> bool {
        self.length_function.is_some()
    }

    /// Returns the number of estimated characters to buffer before a chunk is split off. The margin keeps the
    /// rest of a page in one chunk if it fits despite the prediction.
    pub(super) fn max_buffered_chars(&self) -> usize {
        self.max_chars.saturating_add(if self.is_prediction() { self.max_chars / 2 } else { 0 })
    }

    /// Returns the number of characters above which Markdown is rejected without being measured.
    pub(super) fn max_rendered_chars(&self) -> usize {
        self.max_size.saturating_mul(if self.is_prediction() { MAX_CHARS_PER_UNIT } else { 1 })
    }

    /// Returns the size of `markdown` in the caller's unit.
    pub(super) fn measure_text(&self, markdown: &str) -> usize {
        match &self.length_function {
            Some(length_function) => length_function(markdown),
            None => markdown.chars().count(),
        }
    }

    /// Returns the number of estimated characters that `size` units are predicted to hold.
    pub(super) fn predict_chars(&self, size: usize) -> usize {
        if self.is_prediction() { (size as f64 * self.chars_per_unit) as usize } else { size }
    }

    /// Returns the number of estimated characters that fit in a chunk at the ratio of `measurement`.
    pub(super) fn scale_to_fit(&self, measurement: Measurement) -> usize {
        (measurement.estimated_chars as f64 * self.max_size as f64 / measurement.size.max(1) as f64) as usize
    }

    /// Raises the prediction if the chunk with `measurement` leaves significantly more capacity than predicted.
    /// Returns whether it did.
    pub(super) fn try_extend(&mut self, measurement: Measurement) -> bool {
        let unused_size = self.max_size.saturating_sub(measurement.size);
        let unused_chars = unused_size as f64 * self.compute_average(measurement);
        let max_chars = measurement.estimated_chars as f64 + unused_chars;
        max_chars > self.max_chars as f64 * MIN_GROWTH_FACTOR && self.try_raise_prediction(max_chars as usize)
    }

    /// Raises the prediction to `max_chars`, within its upper bound. Returns whether it changed.
    pub(super) fn try_raise_prediction(&mut self, max_chars: usize) -> bool {
        let previous_max_chars = self.max_chars;
        self.max_chars = max_chars.min(self.max_rendered_chars()).max(previous_max_chars);
        self.max_chars > previous_max_chars
    }

    /// Adds the `measurement` of an emitted chunk to the average, and predicts the next chunk.
    pub(super) fn record_chunk(&mut self, measurement: Measurement) {
        self.chars_per_unit = self.compute_average(measurement);
        self.reset_prediction();
    }

    fn reset_prediction(&mut self) {
        self.max_chars = self.predict_chars(self.max_size).clamp(ChunkSize::MIN, self.max_rendered_chars());
    }

    /// Returns the moving average with `measurement` included. Its weight is proportional to its length.
    fn compute_average(&self, measurement: Measurement) -> f64 {
        let chars = measurement.estimated_chars as f64;
        let ratio = (chars / measurement.size.max(1) as f64).min(MAX_CHARS_PER_UNIT as f64);
        let fill = (chars / self.max_chars as f64).max(measurement.size as f64 / self.max_size as f64);
        self.chars_per_unit + (ratio - self.chars_per_unit) * SMOOTHING_FACTOR * fill.min(1.0)
    }
}
