//! Iterates over the records of a WARC file, and resynchronizes after a corrupt record.

use std::io::{self, ErrorKind, Read};
use std::ops::ControlFlow;
use std::{fmt, mem};

use fastwarc::stream_io::bufread::RawReaderAdapter;
use fastwarc::stream_io::traits::WarcRead;
use fastwarc::warc::header::HeaderMap;
use fastwarc::warc::record::WarcRecord;

use super::block::{MIN_VERSION_LINE_BYTES, RecordBlock, VERSION_PREFIX, make_corruption_error};
use super::error::RecordError;
use super::pushback::PushbackReader;
use super::record::Record;
use super::response::MAX_HEADER_BYTES;
use super::verification::{PendingRecord, VerificationQueue};
use crate::compression::{CorruptMember, Decompressor};
use crate::format::Format;

/// An iterator over the HTML pages in a WARC file, in file order. It buffers each record until its checksum has passed.
///
/// An invalid record is yielded as an `Ok` item for which [`Record::decode`] fails. An `Err` item is always the last
/// item, and means that the file is unreadable or truncated, or that records were yielded from a gzip member or
/// Zstandard frame that was too long to buffer and then failed its checksum.
pub struct Archive {
    /// The decompressed file, or `None` after the end of the file or a fatal error.
    input: Option<Box<dyn WarcRead>>,
    max_record_size: u64,
    queue: VerificationQueue,
    /// The error to yield after the last record.
    final_error: Option<io::Error>,
    /// Whether an error has been reported and no WARC header has been parsed since. Further record errors are
    /// suppressed in this state, so that one corrupt region yields one item.
    is_resynchronizing: bool,
    skipped_count: u64,
}

impl Archive {
    /// The default value of [`max_record_size`](Self::max_record_size): 64 MiB.
    pub const DEFAULT_MAX_RECORD_SIZE: u64 = 64 << 20;

    /// Creates an iterator over `file`, which may be uncompressed, or compressed with gzip or Zstandard.
    ///
    /// # Errors
    ///
    /// Returns an error of kind [`ErrorKind::InvalidData`] if `file` is not a WARC file, and the underlying error if
    /// the start of `file` cannot be read or decompressed.
    pub fn new(file: impl Read + Send + 'static) -> io::Result<Self> {
        let mut decompressed = Decompressor::new(file)?;
        let mut first_member_error = None;
        // If the first members are corrupt, the first readable member identifies the file.
        let prefix = loop {
            match read_warc_prefix(&mut decompressed) {
                Err(error) if CorruptMember::is_cause_of(&error) => {
                    _ = first_member_error.get_or_insert(error)
                }
                Ok(prefix) if !prefix.is_empty() => break prefix,
                result => break first_member_error.take().map_or(result, Err)?,
            }
        };
        let mut archive = Self {
            input: Some(Box::new(RawReaderAdapter::new(PushbackReader::new(prefix, decompressed)))),
            max_record_size: Self::DEFAULT_MAX_RECORD_SIZE,
            queue: VerificationQueue::default(),
            final_error: None,
            is_resynchronizing: false,
            skipped_count: 0,
        };
        if let Some(error) = first_member_error {
            archive.queue_invalid_record(&HeaderMap::default(), RecordError::Corrupt(error.to_string()));
        }
        Ok(archive)
    }

    /// Sets the maximum payload size in bytes, which applies both before and after decoding. For a larger payload,
    /// [`Record::decode`] returns [`RecordError::TooLarge`].
    #[must_use]
    pub fn max_record_size(mut self, bytes: u64) -> Self {
        self.max_record_size = bytes;
        self
    }

    /// Returns the number of records that have been skipped so far because they contain no HTML.
    #[must_use]
    pub fn skipped(&self) -> u64 {
        self.skipped_count
    }

    /// Reads one record from `input`, and appends the resulting records, if any, to `queue`. Returns `Continue`
    /// with the input if more records may follow.
    fn read_record(&mut self, input: Box<dyn WarcRead>) -> ControlFlow<(), Box<dyn WarcRead>> {
        let mut record = WarcRecord::new();
        record.attach_reader(input);
        let initial_position = record.stream_pos();
        let header_result = record.parse_warc_headers_with_opts(true, MAX_HEADER_BYTES);
        // fastwarc skips any input before the next version line, and advances the record's position past it.
        let skipped_bytes = record.stream_pos() - initial_position;
        let warc_header = mem::take(record.headers_mut());
        let Some(mut input) = record.detach_reader() else {
            return ControlFlow::Break(());
        };
        self.update_offsets(input.as_mut());

        let is_end_of_file = matches!(header_result, Ok(0));
        // Trailing bytes that are shorter than a version line may be the start of a truncated record.
        if is_end_of_file && (1..MIN_VERSION_LINE_BYTES).contains(&skipped_bytes) && !self.is_resynchronizing
        {
            self.queue_error(&warc_header, ErrorKind::UnexpectedEof.into())?;
        } else if skipped_bytes > 0 && !header_result.as_ref().is_err_and(CorruptMember::is_cause_of) {
            let error = make_corruption_error("expected a version line that starts with \"WARC/\"");
            self.queue_error(&HeaderMap::default(), error)?;
        }
        if is_end_of_file {
            return ControlFlow::Break(());
        }
        if header_result.is_ok() {
            self.is_resynchronizing = false;
        }

        let block_offset = self.queue.position;
        let mut block = RecordBlock::new(input);
        let result = header_result.and_then(|_| block.read_response(&warc_header, self.max_record_size));
        let (end_offset, has_successor) = (block_offset.saturating_add(block.length), block.has_successor);
        let (mut input, deferred_error) = block.finish();
        self.update_offsets(input.as_mut());
        match result {
            Ok(Some(response)) => {
                let record = Record::new(&warc_header, response.status, response.payload);
                self.queue.push(PendingRecord { record, end_offset, has_successor });
            }
            Ok(None) => self.skipped_count += 1,
            Err(error) => self.queue_error(&warc_header, error)?,
        }
        if let Some(error) = deferred_error {
            self.queue_error(&HeaderMap::default(), error)?;
        }
        ControlFlow::Continue(input)
    }

    /// Copies the current offsets of `input` to `queue`.
    fn update_offsets(&mut self, input: &mut dyn WarcRead) {
        if let Some(reader) = PushbackReader::from_input(input) {
            self.queue.position = reader.position();
            self.queue.verified_offset = reader.verified_offset();
        }
    }

    /// Reports `error`, which occurred in the record with the header `warc_header`. Returns `Break` if it is fatal.
    fn queue_error(&mut self, warc_header: &HeaderMap, error: io::Error) -> ControlFlow<()> {
        if CorruptMember::is_cause_of(&error) {
            if self.queue.has_yielded_unverified() {
                let message = format!(
                    "earlier pages may be garbled, because their compressed data is corrupt: {error}"
                );
                self.final_error = Some(io::Error::new(ErrorKind::InvalidData, message));
            }
            self.queue_failed_member(warc_header, RecordError::Corrupt(error.to_string()), |_| true);
            return ControlFlow::Continue(());
        }
        if error.kind() == ErrorKind::InvalidData {
            self.queue_invalid_record(warc_header, RecordError::Corrupt(error.to_string()));
            return ControlFlow::Continue(());
        }
        self.final_error = Some(if error.kind() == ErrorKind::UnexpectedEof {
            // A file that is compressed as one member keeps the records that precede the truncation.
            let record_error = RecordError::Truncated("unexpected end of file".into());
            self.queue_failed_member(warc_header, record_error, |pending| !pending.has_successor);
            io::Error::new(ErrorKind::UnexpectedEof, "the WARC file is truncated")
        } else {
            error
        });
        ControlFlow::Break(())
    }

    /// Reports `error` for each unverified record that `is_affected`, and for the record with the header `warc_header`.
    fn queue_failed_member(
        &mut self,
        warc_header: &HeaderMap,
        error: RecordError,
        is_affected: fn(&PendingRecord) -> bool,
    ) {
        if self.queue.reject_unverified(&error, is_affected) && !warc_header.contains_key("WARC-Type") {
            self.is_resynchronizing = true;
        }
        self.queue_invalid_record(warc_header, error);
    }

    /// Queues a record that fails to decode with `error`, unless the current corrupt region is already reported.
    fn queue_invalid_record(&mut self, warc_header: &HeaderMap, error: RecordError) {
        if !self.is_resynchronizing {
            let record = Record::new(warc_header, None, Err(error));
            self.queue.push(PendingRecord { record, end_offset: 0, has_successor: false });
            self.is_resynchronizing = true;
        }
    }
}

/// Reads and returns the first bytes of `decompressed`. Fails with `InvalidData` if they do not start a WARC file.
fn read_warc_prefix(decompressed: &mut Decompressor) -> io::Result<Vec<u8>> {
    let message = match Format::read_prefix(decompressed)? {
        (_, prefix) if prefix.starts_with(VERSION_PREFIX) || VERSION_PREFIX.starts_with(&prefix) => {
            return Ok(prefix);
        }
        (Format::Text, _) => "the input is not a WARC file".to_owned(),
        (format, _) => format.describe_mismatch("a WARC file"),
    };
    Err(io::Error::new(ErrorKind::InvalidData, message))
}

impl Iterator for Archive {
    type Item = io::Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.queue.is_ready()
            && let Some(input) = self.input.take()
        {
            self.input = self.read_record(input).continue_value();
        }
        self.queue.pop().map(Ok).or_else(|| self.final_error.take().map(Err))
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Archive").field("skipped", &self.skipped_count).finish_non_exhaustive()
    }
}
