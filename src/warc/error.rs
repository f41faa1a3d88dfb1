//! The errors that affect a single record, and do not end the archive.

use crate::format::Format;

/// The reason why a [`Record`](super::Record) cannot be decoded. Later records may still be valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// The file ends within the record, or the payload is truncated before any HTML. The string describes how the
    /// truncation was detected. Any other truncated payload is decoded, with a [warning](super::Record::warning).
    #[error("the record is truncated: {0}")]
    Truncated(String),
    /// The record or its compression is malformed. The string describes the defect.
    #[error("the record is corrupt: {0}")]
    Corrupt(String),
    /// The payload exceeds [`Archive::max_record_size`](super::Archive::max_record_size), before or after decoding.
    /// The value is the limit in bytes.
    #[error("the record exceeds the limit of {0} bytes; increase Archive::max_record_size")]
    TooLarge(u64),
    /// The payload is declared as HTML, but is in another format.
    #[error("the payload is {0}, not HTML")]
    NotHtml(Format),
}
