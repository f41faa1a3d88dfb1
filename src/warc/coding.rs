//! Decodes one transfer or content coding of a stored payload, and keeps the output that precedes an error.

use std::io::{self, ErrorKind, Read};

use brotli::enc::StandardAlloc;
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState};
use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};

use crate::compression::{Coding, ZSTD_WINDOW_LOG, is_zlib_header};
use crate::format::Format;

const BROTLI_BUFFER_BYTES: usize = 32 << 10;

/// Decodes `coding` from the start of `encoded` into `output`, and advances `encoded` past the compressed data. Stops
/// once `output` exceeds `max_size` bytes. Fails with `UnexpectedEof` if `encoded` is truncated.
pub(super) fn decompress_coding(
    coding: Coding,
    encoded: &mut &[u8],
    max_size: u64,
    output: &mut Vec<u8>,
) -> io::Result<()> {
    loop {
        let capacity = max_size.saturating_add(1) - output.len() as u64;
        let mut append_output = |decoder: &mut dyn Read| decoder.take(capacity).read_to_end(output);
        match coding {
            Coding::Identity => append_output(encoded)?,
            Coding::Gzip => append_output(&mut GzDecoder::new(&mut *encoded))?,
            Coding::Deflate if is_zlib_header(encoded) => {
                append_output(&mut ZlibDecoder::new(&mut *encoded))?
            }
            Coding::Deflate => append_output(&mut DeflateDecoder::new(&mut *encoded))?,
            Coding::Brotli => return decompress_brotli(encoded, max_size, output),
            Coding::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(&mut *encoded)?.single_frame();
                decoder.window_log_max(ZSTD_WINDOW_LOG)?;
                append_output(&mut decoder)?
            }
        };
        // Browsers ignore trailing bytes after the last member.
        if output.len() as u64 > max_size || detect_coding(encoded) != Some(coding) {
            return Ok(());
        }
    }
}

/// Returns the coding whose magic number starts `body`.
pub(super) fn detect_coding(body: &[u8]) -> Option<Coding> {
    match Format::detect(body) {
        Format::Gzip => Some(Coding::Gzip),
        Format::Zstd => Some(Coding::Zstd),
        _ => None,
    }
}

/// Implements [`decompress_coding`] for Brotli. The crate's reader is not used, because it does not distinguish
/// truncation and trailing bytes from corruption.
fn decompress_brotli(encoded: &mut &[u8], max_size: u64, output: &mut Vec<u8>) -> io::Result<()> {
    let allocator = StandardAlloc::default();
    let mut state = BrotliState::new_strict(allocator, allocator, allocator);
    let mut buffer = vec![0; BROTLI_BUFFER_BYTES];
    while output.len() as u64 <= max_size {
        let (mut bytes_read, mut bytes_written) = (0, 0);
        let result = BrotliDecompressStream(
            &mut encoded.len(),
            &mut bytes_read,
            encoded,
            &mut buffer.len(),
            &mut bytes_written,
            &mut buffer,
            &mut 0,
            &mut state,
        );
        *encoded = encoded.get(bytes_read..).unwrap_or_default();
        output.extend_from_slice(&buffer[..bytes_written]);
        match result {
            BrotliResult::ResultSuccess => break,
            BrotliResult::ResultFailure => return Err(io::Error::other("corrupt Brotli stream")),
            BrotliResult::NeedsMoreInput if bytes_written == 0 => return Err(ErrorKind::UnexpectedEof.into()),
            BrotliResult::NeedsMoreInput | BrotliResult::NeedsMoreOutput => {}
        }
    }
    Ok(())
}

/// Decodes the `chunked` transfer coding (RFC 9112 §7.1) into `output`. Fails with `UnexpectedEof` if `encoded` is
/// truncated.
///
/// fastwarc's decoder is not used, because it rejects chunk extensions, and accepts a body that is truncated between
/// two chunks.
pub(super) fn decode_chunked(mut encoded: &[u8], output: &mut Vec<u8>) -> io::Result<()> {
    loop {
        let (size_line, remainder) = split_line(encoded);
        let size = match parse_chunk_size(size_line) {
            Some(0) => return Ok(()),
            Some(size) => size,
            None if size_line.is_empty() => return Err(ErrorKind::UnexpectedEof.into()),
            None => return Err(io::Error::other("invalid chunk size")),
        };
        let (chunk, remainder) = remainder.split_at(size.min(remainder.len()));
        output.extend_from_slice(chunk);
        encoded = remainder.trim_ascii_start();
    }
}

/// Returns whether `body` starts with a chunk size line that ends in CRLF.
pub(super) fn starts_with_chunk_size(body: &[u8]) -> bool {
    let (line, _) = split_line(body);
    line.ends_with(b"\r\n") && parse_chunk_size(line).is_some()
}

/// Splits `bytes` after the first newline, or at the end.
fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(memchr::memchr(b'\n', bytes).map_or(bytes.len(), |offset| offset + 1))
}

fn parse_chunk_size(size_line: &[u8]) -> Option<usize> {
    // Chunk extensions follow the size, after a `;`.
    let size_field = size_line.split(|&byte| byte == b';').next()?;
    usize::from_str_radix(str::from_utf8(size_field.trim_ascii()).ok()?, 16).ok()
}
