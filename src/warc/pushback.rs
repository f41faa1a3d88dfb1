//! The buffered reader from which fastwarc reads the decompressed WARC file.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Seek, SeekFrom};

use fastwarc::stream_io::bufread::RawReaderAdapter;
use fastwarc::stream_io::traits::WarcRead;

use crate::compression::Decompressor;

const READ_BUFFER_BYTES: usize = 128 << 10;

/// A buffered reader onto which consumed bytes can be pushed back, to recover from an incorrect `Content-Length`.
pub(super) struct PushbackReader {
    /// The bytes that were pushed back. They are read before `inner`.
    pushback: Cursor<Vec<u8>>,
    inner: BufReader<Decompressor<'static>>,
    /// The number of bytes consumed from `inner`.
    consumed_bytes: u64,
    /// The number of bytes consumed from `inner` since the last pushback.
    bytes_since_pushback: usize,
}

impl PushbackReader {
    /// Creates a reader of `prefix`, which has already been read from `reader`, followed by the rest of `reader`.
    pub(super) fn new(prefix: Vec<u8>, reader: Decompressor<'static>) -> Self {
        Self {
            consumed_bytes: prefix.len() as u64,
            pushback: Cursor::new(prefix),
            inner: BufReader::with_capacity(READ_BUFFER_BYTES, reader),
            bytes_since_pushback: 0,
        }
    }

    /// Returns the reader that `input` wraps.
    pub(super) fn from_input(input: &mut dyn WarcRead) -> Option<&mut Self> {
        input.as_any_mut().downcast_mut::<RawReaderAdapter<Self>>().map(RawReaderAdapter::get_mut)
    }

    /// Returns the offset of the next byte in the decompressed file.
    pub(super) fn position(&self) -> u64 {
        self.consumed_bytes - (self.pushback.get_ref().len() as u64 - self.pushback.position())
    }

    /// Returns the offset in the decompressed file from which no checksum has passed. Directly after an error, this is
    /// the start of the member that failed.
    pub(super) fn verified_offset(&self) -> u64 {
        (self.consumed_bytes + self.inner.buffer().len() as u64)
            .saturating_sub(self.inner.get_ref().unverified_bytes())
    }

    /// Pushes `bytes` back onto the stream. Does nothing if they overlap an earlier pushback, because recovery would
    /// otherwise take quadratic time on a file in which every `Content-Length` extends to the end of the file.
    pub(super) fn unread(&mut self, bytes: Vec<u8>) {
        if bytes.len() <= self.bytes_since_pushback {
            self.pushback = Cursor::new(bytes);
            self.bytes_since_pushback = 0;
        }
    }

    fn has_pushback(&self) -> bool {
        self.pushback.position() < self.pushback.get_ref().len() as u64
    }
}

impl BufRead for PushbackReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.has_pushback() {
            return self.pushback.fill_buf();
        }
        loop {
            match self.inner.fill_buf() {
                Ok(_) => return Ok(self.inner.buffer()),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                // `InvalidData` is reserved for a corrupt record: fastwarc uses it for an oversized header.
                Err(error) if error.kind() == ErrorKind::InvalidData => return Err(io::Error::other(error)),
                Err(error) => return Err(error),
            }
        }
    }

    fn consume(&mut self, amount: usize) {
        if self.has_pushback() {
            self.pushback.consume(amount);
        } else {
            self.inner.consume(amount);
            self.consumed_bytes += amount as u64;
            self.bytes_since_pushback = self.bytes_since_pushback.saturating_add(amount);
        }
    }
}

impl Read for PushbackReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

/// fastwarc requires `Seek`, but never seeks when records are read sequentially.
impl Seek for PushbackReader {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(ErrorKind::Unsupported.into())
    }
}
