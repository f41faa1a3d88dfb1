//! Reads the content block of a record, and verifies that `Content-Length` ends at a record boundary.
//!
//! A record consists of a version line, named fields, an empty line, the content block and two CRLFs. This module
//! calls the newlines after the block the *trailer*.

use std::io::{self, BufRead, ErrorKind, Read, Seek};

use fastwarc::stream_io::bufread::LimitedBufReader;
use fastwarc::stream_io::traits::WarcRead;
use fastwarc::warc::header::HeaderMap;
use memchr::memmem;

use super::pushback::PushbackReader;
use super::response::{Response, read_html_response};

/// The start of the version line, which is the first line of every record.
pub(super) const VERSION_PREFIX: &[u8] = b"WARC/";
/// The length of the shortest complete version line.
pub(super) const MIN_VERSION_LINE_BYTES: u64 = "WARC/1.1\n".len() as u64;
/// The length of a conforming trailer.
const TRAILER_BYTES: usize = "\r\n\r\n".len();

/// Returns an `InvalidData` error, which `Archive` reports as a corrupt record.
pub(super) fn make_corruption_error(reason: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason)
}

/// The reader of one record's content block and trailer.
pub(super) struct RecordBlock {
    reader: LimitedBufReader,
    /// The first [`TRAILER_BYTES`] bytes of newlines and padding after the block.
    trailer: Vec<u8>,
    /// The bytes of later records that were consumed because `Content-Length` was incorrect.
    overread: Vec<u8>,
    /// An error that occurred after the end of the block.
    deferred_error: Option<io::Error>,
    /// The value of `Content-Length`.
    pub(super) length: u64,
    /// Whether the start of a version line follows the trailer.
    pub(super) has_successor: bool,
}

impl RecordBlock {
    /// Wraps `input`, which must be positioned directly after a WARC header.
    pub(super) fn new(input: Box<dyn WarcRead>) -> Self {
        Self {
            reader: LimitedBufReader::new(input, None),
            trailer: Vec::new(),
            overread: Vec::new(),
            deferred_error: None,
            length: 0,
            has_successor: false,
        }
    }

    /// Consumes the block and the trailer, and returns the response, or `None` if the record contains no HTML.
    /// `max_size` is the maximum payload size in bytes.
    ///
    /// Fails with `UnexpectedEof` if the file ends within the record, and with `InvalidData` if `Content-Length` is
    /// missing or incorrect.
    pub(super) fn read_response(
        &mut self,
        warc_header: &HeaderMap,
        max_size: u64,
    ) -> io::Result<Option<Response>> {
        let Some(content_length) = warc_header.get("Content-Length").and_then(|value| value.parse().ok())
        else {
            let is_end_of_file = self.reader.fill_buf()?.is_empty();
            return Err(if is_end_of_file {
                ErrorKind::UnexpectedEof.into()
            } else {
                make_corruption_error("the WARC header has no valid Content-Length")
            });
        };
        self.length = content_length;
        self.reader.set_limit(content_length);
        let response = read_html_response(warc_header, &mut self.reader, max_size)?;
        io::copy(&mut self.reader, &mut io::sink())?;
        let is_block_complete = self.reader.stream_position()? == content_length;
        if is_block_complete && self.read_trailer() {
            return Ok(response);
        }

        // Either the file is truncated or `Content-Length` is incorrect. In the second case, the consumed bytes may
        // contain later records, which `finish` pushes back onto the input.
        let payload = response.and_then(|response| response.payload.ok());
        let mut consumed = payload.map(|payload| payload.bytes).unwrap_or_default();
        let payload_length = consumed.len();
        consumed.append(&mut self.trailer);
        // The version line of the next record can span the end of the block.
        self.reader.by_ref().take(MIN_VERSION_LINE_BYTES).read_to_end(&mut consumed)?;
        let next_record_offset = find_version_line(&consumed);
        self.overread = consumed.split_off(next_record_offset.unwrap_or(payload_length));
        Err(if is_block_complete || next_record_offset.is_some() {
            make_corruption_error(&format!(
                "Content-Length {content_length} does not end at a record boundary"
            ))
        } else {
            ErrorKind::UnexpectedEof.into()
        })
    }

    /// Consumes the newlines and NUL padding after the block, and returns whether the block ends at a record boundary.
    ///
    /// The specification requires two newlines. Some writers emit fewer, which is accepted before a version line and
    /// at the end of the file.
    fn read_trailer(&mut self) -> bool {
        self.reader.reset_limit();
        loop {
            let buffer = match self.reader.fill_buf() {
                Ok(buffer) => buffer,
                Err(error) => {
                    self.deferred_error = Some(error);
                    return true;
                }
            };
            let padding_length = buffer.iter().take_while(|byte| b"\r\n\0".contains(byte)).count();
            if padding_length == 0 {
                let newline_count = self.trailer.iter().filter(|&&byte| byte == b'\n').count();
                let is_version_line_or_eof =
                    buffer.iter().zip(VERSION_PREFIX).all(|(actual, expected)| actual == expected);
                self.has_successor = is_version_line_or_eof && !buffer.is_empty();
                return newline_count >= 2 || is_version_line_or_eof;
            }
            let retained_length = padding_length.min(TRAILER_BYTES - self.trailer.len());
            self.trailer.extend_from_slice(&buffer[..retained_length]);
            self.reader.consume(padding_length);
        }
    }

    /// Pushes any overread bytes back. Returns the input, positioned at the next record if one was located, and any
    /// error that occurred after the end of the block.
    pub(super) fn finish(self) -> (Box<dyn WarcRead>, Option<io::Error>) {
        let mut input = self.reader.into_inner();
        if !self.overread.is_empty()
            && let Some(reader) = PushbackReader::from_input(input.as_mut())
        {
            reader.unread(self.overread);
        }
        (input, self.deferred_error)
    }
}

/// Returns the offset of the first `WARC/1.0` or `WARC/1.1` in `bytes` that is followed by a newline.
fn find_version_line(bytes: &[u8]) -> Option<usize> {
    memmem::find_iter(bytes, VERSION_PREFIX).find(|offset| {
        matches!(bytes[offset + VERSION_PREFIX.len()..], [b'1', b'.', b'0' | b'1', b'\r' | b'\n', ..])
    })
}
