//! Buffers records until the checksum of their gzip member or Zstandard frame has passed.

use std::collections::VecDeque;

use super::error::RecordError;
use super::record::Record;

/// The number of decompressed bytes after a record within which its checksum is awaited. A file that is compressed as
/// one member has its only checksum at the end, and cannot be buffered completely.
const MAX_LOOKAHEAD_BYTES: u64 = 2 << 20;

/// A record that has been read but not yet yielded.
pub(super) struct PendingRecord {
    pub(super) record: Record,
    /// The offset of the end of the content block in the decompressed file, or 0 if the record needs no verification.
    pub(super) end_offset: u64,
    /// Whether another record starts directly after this one.
    pub(super) has_successor: bool,
}

/// The pending records, in file order.
#[derive(Default)]
pub(super) struct VerificationQueue {
    records: VecDeque<PendingRecord>,
    /// The offset up to which the decompressed file has been consumed.
    pub(super) position: u64,
    /// The offset from which no checksum has passed.
    pub(super) verified_offset: u64,
    /// The greatest `end_offset` of the records that have been removed.
    yielded_offset: u64,
}

impl VerificationQueue {
    pub(super) fn push(&mut self, record: PendingRecord) {
        self.records.push_back(record);
    }

    /// Returns whether the first record is verified, or cannot be buffered any longer.
    pub(super) fn is_ready(&self) -> bool {
        let min_buffered_offset = self.position.saturating_sub(MAX_LOOKAHEAD_BYTES);
        self.records
            .front()
            .is_some_and(|first| first.end_offset <= self.verified_offset.max(min_buffered_offset))
    }

    pub(super) fn pop(&mut self) -> Option<Record> {
        let first = self.records.pop_front()?;
        self.yielded_offset = self.yielded_offset.max(first.end_offset);
        Some(first.record)
    }

    /// Returns whether a record has been removed whose checksum has still not passed.
    pub(super) fn has_yielded_unverified(&self) -> bool {
        self.yielded_offset > self.verified_offset
    }

    /// Replaces the payload of each unverified record that `is_affected` with `error`. Returns whether there was any.
    pub(super) fn reject_unverified(
        &mut self,
        error: &RecordError,
        is_affected: fn(&PendingRecord) -> bool,
    ) -> bool {
        let mut has_rejected = false;
        for pending in &mut self.records {
            if pending.end_offset > self.verified_offset && is_affected(pending) {
                pending.record.payload = Err(error.clone());
                pending.end_offset = 0;
                has_rejected = true;
            }
        }
        has_rejected
    }
}
