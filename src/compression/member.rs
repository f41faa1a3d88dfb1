//! Decodes one member of a compressed file.
//!
//! A gzip file is a series of independently compressed *members* (RFC 1952 §2.2), and a Zstandard file is a series of
//! frames, which this crate also calls members. A compressed WARC file normally has one member per record.

use std::io::{self, BufRead, ErrorKind, Read};
use std::mem;

use flate2::bufread::GzDecoder;
use zstd::stream::raw::{self, Operation};

use super::rewind::RewindReader;

/// The first bytes of a gzip member: the magic number, and the compression method "deflate".
const GZIP_SIGNATURE: &[u8] = b"\x1F\x8B\x08";
/// The magic number of a Zstandard frame (RFC 8878 §3.1.1).
const ZSTD_SIGNATURE: &[u8] = b"\x28\xB5\x2F\xFD";
/// The magic number of the skippable frame in which a `.warc.zst` file stores its dictionary.
const DICTIONARY_SIGNATURE: &[u8] = b"\x5D\x2A\x4D\x18";
/// The maximum size of a Zstandard dictionary. The `zstd` tool's default size is 110 kB.
const MAX_DICTIONARY_BYTES: u64 = 16 << 20;

/// A reader of one member. It ends once the checksum has passed, and fails with `InvalidInput` if the member is corrupt.
pub(super) enum MemberDecoder<'a> {
    Gzip(Box<GzDecoder<RewindReader<'a>>>),
    Zstd {
        input: RewindReader<'a>,
        decoder: raw::Decoder<'static>,
        /// The number of input bytes that `decoder` requests next, or 0 at the end of the frame. Passing no more than
        /// that returns each block before an error in a later block or in the checksum.
        requested_bytes: usize,
    },
}

impl<'a> MemberDecoder<'a> {
    pub(super) fn new_gzip(input: RewindReader<'a>) -> Self {
        Self::Gzip(Box::new(GzDecoder::new(input)))
    }

    pub(super) fn new_zstd(input: RewindReader<'a>) -> io::Result<Self> {
        let mut member = Self::Zstd { input, decoder: raw::Decoder::new()?, requested_bytes: 0 };
        member.restart()?;
        Ok(member)
    }

    /// Returns the first bytes of every member.
    pub(super) fn signature(&self) -> &'static [u8] {
        match self {
            Self::Gzip(_) => GZIP_SIGNATURE,
            Self::Zstd { .. } => ZSTD_SIGNATURE,
        }
    }

    pub(super) fn input_mut(&mut self) -> &mut RewindReader<'a> {
        match self {
            Self::Gzip(decoder) => decoder.get_mut(),
            Self::Zstd { input, .. } => input,
        }
    }

    /// Starts to decode the member at the current position of the input.
    pub(super) fn restart(&mut self) -> io::Result<()> {
        match self {
            Self::Gzip(decoder) => {
                **decoder = GzDecoder::new(mem::replace(decoder.get_mut(), RewindReader::new(io::empty())));
            }
            Self::Zstd { input, decoder, requested_bytes } => {
                if input.peek(DICTIONARY_SIGNATURE.len())? == DICTIONARY_SIGNATURE {
                    input.consume(DICTIONARY_SIGNATURE.len());
                    *decoder = raw::Decoder::with_dictionary(&read_dictionary(input)?)?;
                    *requested_bytes = 0;
                } else {
                    decoder.reinit()?;
                    *requested_bytes = 1;
                }
            }
        }
        Ok(())
    }
}

impl Read for MemberDecoder<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (input, decoder, requested_bytes) = match self {
            Self::Gzip(decoder) => return decoder.read(buffer),
            Self::Zstd { input, decoder, requested_bytes } => (input, decoder, requested_bytes),
        };
        while *requested_bytes > 0 {
            let available = input.fill_buf()?;
            let is_end_of_file = available.is_empty();
            let status = decoder
                .run_on_buffers(&available[..available.len().min(*requested_bytes)], buffer)
                .map_err(|cause| io::Error::new(ErrorKind::InvalidInput, cause))?;
            input.consume(status.bytes_read);
            *requested_bytes = status.remaining;
            if status.bytes_written > 0 {
                return Ok(status.bytes_written);
            }
            if is_end_of_file && status.remaining > 0 {
                return Err(io::Error::new(ErrorKind::UnexpectedEof, "incomplete frame"));
            }
        }
        Ok(0)
    }
}

/// Reads the dictionary frame of a `.warc.zst` file, starting after the magic number, and returns the dictionary for
/// all later frames. The stored dictionary may itself be compressed.
fn read_dictionary(file: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut size_field = [0; 4];
    file.read_exact(&mut size_field)?;
    let frame_size = u64::from(u32::from_le_bytes(size_field));
    let mut dictionary = read_prefix(file, frame_size.min(MAX_DICTIONARY_BYTES + 1))?;
    if (dictionary.len() as u64) < frame_size.min(MAX_DICTIONARY_BYTES) {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    if dictionary.starts_with(ZSTD_SIGNATURE) {
        dictionary = read_prefix(zstd::Decoder::new(dictionary.as_slice())?, MAX_DICTIONARY_BYTES + 1)?;
    }
    if dictionary.len() as u64 > MAX_DICTIONARY_BYTES {
        let message = format!("the Zstandard dictionary exceeds the limit of {MAX_DICTIONARY_BYTES} bytes");
        return Err(io::Error::other(message));
    }
    Ok(dictionary)
}

/// Returns the next `max_length` bytes of `reader`, or fewer if the input ends first.
pub(super) fn read_prefix(reader: impl Read, max_length: u64) -> io::Result<Vec<u8>> {
    let mut prefix = Vec::new();
    reader.take(max_length).read_to_end(&mut prefix)?;
    Ok(prefix)
}
