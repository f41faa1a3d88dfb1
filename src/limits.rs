//! The two limits that keep memory usage constant and running time linear: [`Window`] limits buffered
//! bytes, and [`TokenBucket`] limits repeated output.

use crate::summary::Summary;

/// The size limit of a buffer.
///
/// A buffer that exceeds the limit must *commit*: decide based on the input so far, and flush.
///
/// The buffer's owner appends only as much text as [`split_to_fit`](Self::split_to_fit) allows, and then
/// calls [`check_overflow`](Self::check_overflow). The commit therefore happens at exactly the character
/// that exceeds the limit, and the output does not depend on how the input was split.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    max_bytes: usize,
    commit_count: u64,
}

impl Window {
    pub(crate) fn new(max_bytes: usize) -> Self {
        Self { max_bytes, commit_count: 0 }
    }

    /// Splits `text` after the first character that would make a buffer of `buffered_bytes` exceed the
    /// limit. The second half is empty if all of `text` fits.
    pub(crate) fn split_to_fit(self, buffered_bytes: usize, text: &str) -> (&str, &str) {
        text.split_at(text.ceil_char_boundary(self.max_bytes.saturating_sub(buffered_bytes) + 1))
    }

    /// Returns whether `buffered_bytes` exceeds the limit. Each `true` result counts as one commit.
    pub(crate) fn check_overflow(&mut self, buffered_bytes: usize) -> bool {
        let is_overflow = buffered_bytes > self.max_bytes;
        self.commit_count += u64::from(is_overflow);
        is_overflow
    }

    pub(crate) fn update_summary(self, summary: &mut Summary) {
        summary.window_commits += self.commit_count;
    }
}

/// A token bucket that keeps repeated output proportional to the size of the input.
///
/// A link around ten thousand paragraphs has its URL written in each paragraph, so a small document could
/// produce a huge output. The bucket starts full, and ordinary documents never exhaust it. The owner
/// refills the bucket at each opportunity for a repetition, because each opportunity requires some bytes
/// of input.
pub(crate) struct TokenBucket {
    available_bytes: usize,
    rejection_count: u64,
}

impl TokenBucket {
    const CAPACITY_BYTES: usize = 256 << 10;
    const REFILL_BYTES: usize = 256;

    pub(crate) fn new() -> Self {
        Self { available_bytes: Self::CAPACITY_BYTES, rejection_count: 0 }
    }

    /// Adds `REFILL_BYTES` to the bucket, up to `CAPACITY_BYTES`.
    pub(crate) fn refill(&mut self) {
        self.available_bytes = (self.available_bytes + Self::REFILL_BYTES).min(Self::CAPACITY_BYTES);
    }

    /// Removes `byte_count` bytes from the bucket. If fewer are available, removes nothing, counts a
    /// rejection and returns `false`.
    pub(crate) fn try_consume(&mut self, byte_count: usize) -> bool {
        if byte_count > self.available_bytes {
            self.rejection_count += 1;
            return false;
        }
        self.available_bytes -= byte_count;
        true
    }

    pub(crate) fn refill_and_try_consume(&mut self, byte_count: usize) -> bool {
        self.refill();
        self.try_consume(byte_count)
    }

    pub(crate) fn update_summary(&self, summary: &mut Summary) {
        summary.repeats_omitted += self.rejection_count;
    }
}
