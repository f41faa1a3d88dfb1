//! Detects the format of an input, which may be compressed, without losing the bytes that detection reads.

use std::io::{self, Cursor, Read};

use downspout::Format;

/// The maximum number of compressed bytes that detection reads. It exceeds the largest Zstandard dictionary.
const MAX_PROBED_BYTES: u64 = 32 << 20;
/// The maximum number of times that detection is retried after an error from the decompressor.
const MAX_RETRY_COUNT: usize = 16;

/// Returns the format of `raw` under at most one layer of compression, and a reader from the first byte. The reader is
/// decompressed unless the format is WARC.
pub fn probe_format(
    mut raw: Box<dyn Read + Send>,
    is_json_lines: bool,
) -> io::Result<(Format, Box<dyn Read + Send>)> {
    let (format, prefix) = read_format(&mut raw, is_json_lines)?;
    let mut raw = Cursor::new(prefix).chain(raw);
    if !matches!(format, Format::Gzip | Format::Zstd) {
        return Ok((format, Box::new(raw)));
    }
    let mut recorder = Recorder { inner: raw.by_ref().take(MAX_PROBED_BYTES), bytes: Vec::new() };
    let format = detect_compressed_format(&mut recorder, is_json_lines)?;
    let raw = Cursor::new(recorder.bytes).chain(raw);
    Ok((format, if format == Format::Warc { Box::new(raw) } else { downspout::decompress(raw)? }))
}

fn detect_compressed_format(compressed: impl Read + Send, is_json_lines: bool) -> io::Result<Format> {
    let mut decompressed = downspout::decompress(compressed)?;
    read_format(&mut decompressed, is_json_lines).map(|(format, _)| format).or_else(|error| {
        // If the first members of a WARC file are corrupt, the first readable member identifies the file.
        match (0..MAX_RETRY_COUNT).find_map(|_| Format::read_prefix(&mut decompressed).ok()) {
            Some((Format::Warc, _)) => Ok(Format::Warc),
            _ => Err(error),
        }
    })
}

/// Returns the format of `input`, and the bytes that were read to detect it.
fn read_format(mut input: impl Read, is_json_lines: bool) -> io::Result<(Format, Vec<u8>)> {
    let mut first_byte = Vec::new();
    input.by_ref().take(1).read_to_end(&mut first_byte)?;
    // A parent process may wait for the output for each line, even a blank line, before it sends more input.
    if is_json_lines && first_byte.iter().all(u8::is_ascii_whitespace) {
        return Ok((Format::Text, first_byte));
    }
    Format::read_prefix(first_byte.as_slice().chain(input))
}

/// A reader that appends everything that it reads from `inner` to `bytes`.
struct Recorder<R> {
    inner: R,
    bytes: Vec<u8>,
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.bytes.extend_from_slice(&buffer[..length]);
        Ok(length)
    }
}
