//! Decompresses a gzip or Zstandard file. The format is detected from the magic number, not from the file name.

use std::io::{self, Cursor, Read};

use super::member::{MemberDecoder, read_prefix};
use super::recovery::MultiMemberDecoder;
use super::rewind::RewindReader;
use crate::format::Format;

/// The length of the longest magic number of a compressed file.
const MAGIC_BYTES: u64 = 4;

/// Returns a reader that decompresses `file` if it starts with a gzip or Zstandard magic number. Any other input is
/// passed through unchanged.
///
/// # Errors
///
/// Returns an error if the start of `file` cannot be read, or if `file` starts with a Zstandard dictionary that is
/// corrupt or larger than 16 MiB. Errors in the rest of the data are returned by the reader.
///
/// # Examples
///
/// ```
/// use std::io::Read;
///
/// let mut page = String::new();
/// downspout::decompress("<h1>Tides</h1>".as_bytes())?.read_to_string(&mut page)?;
/// assert_eq!(page, "<h1>Tides</h1>");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn decompress<'a>(file: impl Read + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    Ok(Box::new(Decompressor::new(file)?))
}

/// The reader that [`decompress`] returns.
pub(crate) enum Decompressor<'a> {
    Uncompressed(Box<dyn Read + Send + 'a>),
    Compressed(MultiMemberDecoder<'a>),
}

impl<'a> Decompressor<'a> {
    pub(crate) fn new(mut file: impl Read + Send + 'a) -> io::Result<Self> {
        let magic = read_prefix(&mut file, MAGIC_BYTES)?;
        let format = Format::detect(&magic);
        let file = Cursor::new(magic).chain(file);
        let member = match format {
            Format::Gzip => MemberDecoder::new_gzip(RewindReader::new(file)),
            Format::Zstd => MemberDecoder::new_zstd(RewindReader::new(file))?,
            _ => return Ok(Self::Uncompressed(Box::new(file))),
        };
        Ok(Self::Compressed(MultiMemberDecoder::new(member)))
    }

    /// Returns the number of bytes at the end of the output so far whose checksum has not passed.
    pub(crate) fn unverified_bytes(&self) -> u64 {
        match self {
            Self::Uncompressed(_) => 0,
            Self::Compressed(decoder) => decoder.unverified_bytes,
        }
    }
}

impl Read for Decompressor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Uncompressed(file) => file.read(buffer),
            Self::Compressed(decoder) => decoder.read(buffer),
        }
    }
}
