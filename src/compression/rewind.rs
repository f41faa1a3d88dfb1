//! A buffered reader that retains recent input, so that a decoder can return to data that it overran.

use std::io::{self, BufRead, ErrorKind, Read};

const READ_BUFFER_BYTES: usize = 32 << 10;
/// The number of consumed bytes that are always retained. A decoder overruns a corrupt member by about one block,
/// which is at most 128 KiB in Zstandard.
const RETAINED_BYTES: usize = 256 << 10;

pub(super) struct RewindReader<'a> {
    inner: Box<dyn Read + Send + 'a>,
    buffer: Vec<u8>,
    /// The stream offset of the first byte of `buffer`.
    buffer_offset: u64,
    /// The index in `buffer` of the next byte to read.
    index: usize,
}

impl<'a> RewindReader<'a> {
    pub(super) fn new(inner: impl Read + Send + 'a) -> Self {
        Self { inner: Box::new(inner), buffer: Vec::new(), buffer_offset: 0, index: 0 }
    }

    /// Returns the stream offset of the next byte to read.
    pub(super) fn position(&self) -> u64 {
        self.buffer_offset + self.index as u64
    }

    /// Moves to the buffered byte that is nearest to the stream offset `position`.
    pub(super) fn set_position(&mut self, position: u64) {
        self.index = position.saturating_sub(self.buffer_offset).min(self.buffer.len() as u64) as usize;
    }

    /// Returns the next `length` bytes without consuming them, or fewer if the input ends first.
    pub(super) fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        while self.buffer.len() - self.index < length && self.extend_buffer()? {}
        Ok(&self.buffer[self.index..self.buffer.len().min(self.index + length)])
    }

    /// Consumes the input up to the first `signature`. Returns `false` if the input ends without a match.
    pub(super) fn skip_to(&mut self, signature: &[u8]) -> io::Result<bool> {
        while self.peek(signature.len())?.len() == signature.len() {
            if let Some(offset) = memchr::memmem::find(&self.buffer[self.index..], signature) {
                self.index += offset;
                return Ok(true);
            }
            self.index = self.buffer.len() + 1 - signature.len();
        }
        Ok(false)
    }

    /// Appends the result of one read to `buffer`. Returns `false` at the end of the input.
    fn extend_buffer(&mut self) -> io::Result<bool> {
        let mut bytes = [0; READ_BUFFER_BYTES];
        let length = loop {
            match self.inner.read(&mut bytes) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        if length > 0 && self.index > 4 * RETAINED_BYTES {
            let evicted_length = self.index - RETAINED_BYTES;
            self.buffer.drain(..evicted_length);
            self.buffer_offset += evicted_length as u64;
            self.index = RETAINED_BYTES;
        }
        self.buffer.extend_from_slice(&bytes[..length]);
        Ok(length > 0)
    }
}

impl BufRead for RewindReader<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)?;
        Ok(&self.buffer[self.index..])
    }

    fn consume(&mut self, amount: usize) {
        self.index += amount;
    }
}

impl Read for RewindReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
