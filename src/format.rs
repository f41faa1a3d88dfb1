//! Detects the format of an input from its first bytes.

use std::fmt;
use std::io::{self, ErrorKind, Read};

use memchr::memmem;

/// The format of an input. The conversion functions parse any bytes as HTML, so use this to reject other formats first.
///
/// `Display` formats it as a noun phrase for an error message.
///
/// ```
/// use downspout::Format;
///
/// assert_eq!(Format::detect(b"GIF89a is an image format"), Format::Text);
/// assert_eq!(Format::detect(b"%PDF-1.7\n").to_string(), "a PDF document");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Any input that matches no other format, such as HTML or plain text.
    Text,
    /// UTF-16 with neither a byte order mark nor an XML declaration. It converts only with an explicit charset.
    Utf16WithoutBom {
        /// The label of the charset: `utf-16le` or `utf-16be`.
        label: &'static str,
    },
    /// A gzip file.
    Gzip,
    /// A Zstandard file.
    Zstd,
    /// An uncompressed WARC file.
    Warc,
    /// A WACZ file, which is a ZIP archive of WARC files.
    Wacz,
    /// Any other known format that is not HTML. The value describes it, such as "a PDF document".
    Unsupported(&'static str),
}

impl Format {
    /// Returns the format of the complete input `bytes`. At most the first 8 KiB are inspected.
    #[must_use]
    pub fn detect(bytes: &[u8]) -> Self {
        iter_detections(bytes).find_map(Detection::into_match).unwrap_or(Self::Text)
    }

    /// Returns the format of any input that starts with `prefix`, or `None` if that depends on later bytes. If the
    /// input ends first, call [`detect`](Self::detect).
    ///
    /// ```
    /// # use downspout::Format;
    /// assert_eq!(Format::detect_prefix(b"<p"), Some(Format::Text));
    /// assert_eq!(Format::detect_prefix(b"%PD"), None);
    /// ```
    #[must_use]
    pub fn detect_prefix(prefix: &[u8]) -> Option<Self> {
        iter_detections(prefix)
            .find(|detection| !matches!(detection, Detection::NoMatch))
            .map_or(Some(Self::Text), Detection::into_match)
    }

    /// Reads from `input` until its format is known, and returns the format and the bytes that were read. It reads
    /// only while the format is ambiguous, so a page on a slow pipe is not delayed.
    ///
    /// # Errors
    ///
    /// Returns any error from `input`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use std::io::{self, Read};
    /// # use downspout::{Format, MarkdownReader, Options};
    /// let mut input = "<h1>Tides</h1>".as_bytes();
    /// let (format, prefix) = Format::read_prefix(&mut input)?;
    /// assert_eq!(format, Format::Text);
    /// let reader = MarkdownReader::new(prefix.as_slice().chain(input), &Options::new());
    /// assert_eq!(io::read_to_string(reader)?, "# Tides\n");
    /// # Ok::<(), io::Error>(())
    /// ```
    pub fn read_prefix(mut input: impl Read) -> io::Result<(Self, Vec<u8>)> {
        let mut prefix = Vec::new();
        loop {
            if let Some(format) = Self::detect_prefix(&prefix) {
                return Ok((format, prefix));
            }
            // Reads start small, because a decompressor discards the output of a read that reaches corrupt data.
            let mut buffer = vec![0; prefix.len() / 2 + 1];
            match input.read(&mut buffer) {
                Ok(0) => return Ok((Self::detect(&prefix), prefix)),
                Ok(length) => prefix.extend_from_slice(&buffer[..length]),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
    }

    /// Returns the error message for an input in this format, where `expected` was required.
    ///
    /// ```
    /// let message = downspout::Format::detect(b"\x89PNG\r\n").describe_mismatch("HTML");
    /// assert_eq!(message, "the input is a PNG image, not HTML");
    /// ```
    #[must_use]
    pub fn describe_mismatch(self, expected: &str) -> String {
        let advice = match self {
            Self::Wacz => "; unpack it with unzip, and convert the WARC files in its archive directory",
            _ => "",
        };
        format!("the input is {self}, not {expected}{advice}")
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Text => "text",
            Self::Utf16WithoutBom { .. } => "UTF-16 text without a byte order mark",
            Self::Gzip => "a gzip file",
            Self::Zstd => "a Zstandard file",
            Self::Warc => "a WARC file",
            Self::Wacz => "a WACZ file",
            Self::Unsupported(description) => description,
        })
    }
}

/// The result of testing a prefix of the input against one format. Later bytes change only `NeedMoreInput`.
enum Detection {
    Match(Format),
    NoMatch,
    NeedMoreInput,
}

impl Detection {
    fn into_match(self) -> Option<Format> {
        if let Self::Match(format) = self { Some(format) } else { None }
    }
}

/// The condition that must hold in addition to a signature. Text can start with any printable signature, as in "GIF89a
/// is an image format".
#[derive(Clone, Copy)]
enum Evidence {
    /// No text starts with the signature.
    Signature,
    /// A binary data byte is among the first [`BINARY_HEADER_BYTES`].
    BinaryHeader,
    /// A version number follows the signature, and ends the line.
    VersionLine,
    /// The first line has a 14-digit timestamp.
    Timestamp,
    /// One of [`WACZ_ENTRY_NAMES`] is among the first [`MAX_SCANNED_BYTES`].
    WaczEntry,
}

/// The byte in a signature that matches any input byte.
const WILDCARD: u8 = b'?';
const BINARY_HEADER_BYTES: usize = 32;
/// The maximum number of bytes that are searched for a signature after whitespace, or for [`Evidence`].
const MAX_SCANNED_BYTES: usize = 1024;
/// Parts of the entry names that the WACZ specification prescribes.
const WACZ_ENTRY_NAMES: [&str; 5] =
    ["datapackage", "pages/pages.jsonl", "pages/extraPages", "indexes/index", ".warc"];

/// The signatures of the formats that contain pages.
const CONTAINER_SIGNATURES: &[(&[u8], Evidence, Format)] = &[
    (b"\x1F\x8B\x08", Evidence::Signature, Format::Gzip),
    (b"\x28\xB5\x2F\xFD", Evidence::Signature, Format::Zstd),
    // A skippable frame (RFC 8878 §3.1.2), which contains a dictionary or the size of the next frame.
    (b"?\x2A\x4D\x18", Evidence::Signature, Format::Zstd),
    (b"WARC/", Evidence::VersionLine, Format::Warc),
    (b"PK\x03\x04", Evidence::WaczEntry, Format::Wacz),
];

/// The signatures of [`Format::Unsupported`]. They also match after a byte order mark and whitespace, which server-side
/// scripts often emit before a file.
const UNSUPPORTED_SIGNATURES: &[(&[u8], Evidence, &str)] = &[
    (b"%PDF-", Evidence::VersionLine, "a PDF document"),
    (b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", Evidence::Signature, "a legacy Microsoft Office document"),
    (b"\x89PNG\r\n", Evidence::Signature, "a PNG image"),
    (b"\xFF\xD8\xFF", Evidence::Signature, "a JPEG image"),
    (b"GIF87a", Evidence::BinaryHeader, "a GIF image"),
    (b"GIF89a", Evidence::BinaryHeader, "a GIF image"),
    (b"RIFF????WEBP", Evidence::BinaryHeader, "a WebP image"),
    (b"BM????\0\0\0\0", Evidence::Signature, "a BMP image"),
    (b"II*\0", Evidence::Signature, "a TIFF image"),
    (b"MM\0*", Evidence::Signature, "a TIFF image"),
    (b"\0\0\x01\0", Evidence::Signature, "an icon image"),
    (b"\0\0\0?ftyp", Evidence::Signature, "an AVIF or HEIC image or an MP4 video"),
    (b"\x1A\x45\xDF\xA3", Evidence::Signature, "a WebM or Matroska video"),
    (b"RIFF????AVI ", Evidence::BinaryHeader, "an AVI video"),
    (b"RIFF????WAVE", Evidence::BinaryHeader, "a WAV audio file"),
    (b"ID3?\0", Evidence::Signature, "an MP3 audio file"),
    (b"OggS\0", Evidence::Signature, "an Ogg media file"),
    (b"fLaC", Evidence::BinaryHeader, "a FLAC audio file"),
    (b"wOFF", Evidence::BinaryHeader, "a WOFF font"),
    (b"wOF2", Evidence::BinaryHeader, "a WOFF font"),
    (b"\x7FELF", Evidence::Signature, "an executable"),
    (b"MZ?\0?\0\0\0", Evidence::Signature, "an executable"),
    (b"PAR1", Evidence::BinaryHeader, "a Parquet file"),
    (b"filedesc://", Evidence::Timestamp, "an ARC file"),
    (b"PK\x03\x04", Evidence::Signature, "a ZIP archive or an office document"),
    (b"Rar!\x1A\x07", Evidence::Signature, "a RAR archive"),
    (b"7z\xBC\xAF\x27\x1C", Evidence::Signature, "a 7z archive"),
    (b"\xFD7zXZ\0", Evidence::Signature, "an xz file"),
    (b"BZh?1AY&SY", Evidence::Signature, "a bzip2 file"),
    (b"\x04\x22\x4D\x18", Evidence::Signature, "an LZ4 file"),
    (b"\x02\x21\x4C\x18", Evidence::Signature, "an LZ4 file"),
];

/// The header fields with which browsers and mail clients start an MHTML file.
const MHTML_FIRST_FIELDS: [&str; 8] = [
    "from:",
    "mime-version:",
    "content-type:",
    "content-location:",
    "snapshot-content-location:",
    "subject:",
    "date:",
    "message-id:",
];
/// The maximum number of header bytes that are searched for the media type of MHTML.
const MAX_MHTML_HEADER_BYTES: usize = 8 << 10;

/// Tests `prefix` against each format, in order of precedence.
fn iter_detections(prefix: &[u8]) -> impl Iterator<Item = Detection> {
    let scanned = &prefix[..prefix.len().min(MAX_SCANNED_BYTES)];
    let trimmed = trim_bom_and_whitespace(scanned);
    let containers = CONTAINER_SIGNATURES
        .iter()
        .map(move |&(signature, evidence, format)| detect_signature(scanned, signature, evidence, format));
    let unsupported = UNSUPPORTED_SIGNATURES.iter().map(move |&(signature, evidence, description)| {
        detect_signature(trimmed, signature, evidence, Format::Unsupported(description))
    });
    let signatures = containers.chain(unsupported).filter(move |detection| {
        scanned.len() < MAX_SCANNED_BYTES || !matches!(detection, Detection::NeedMoreInput)
    });
    signatures.chain([detect_wide_charset(prefix), detect_mhtml(prefix)])
}

/// Returns `bytes` without a leading UTF-8 byte order mark, even an incomplete one, and leading ASCII whitespace.
pub(crate) fn trim_bom_and_whitespace(bytes: &[u8]) -> &[u8] {
    match bytes {
        [0xEF] | [0xEF, 0xBB] => &[],
        [0xEF, 0xBB, 0xBF, remainder @ ..] | remainder => remainder.trim_ascii_start(),
    }
}

/// Returns whether `byte` is a control character that text does not contain, which the MIME Sniffing Standard calls a
/// binary data byte.
pub(crate) fn is_binary_byte(byte: u8) -> bool {
    matches!(byte, 0x00..=0x08 | 0x0B | 0x0E..=0x1A | 0x1C..=0x1F)
}

/// Tests whether `prefix` starts with `signature`, and has `evidence`.
fn detect_signature(prefix: &[u8], signature: &[u8], evidence: Evidence, format: Format) -> Detection {
    if !signature.iter().zip(prefix).all(|(&expected, &actual)| expected == WILDCARD || expected == actual) {
        return Detection::NoMatch;
    }
    let Some(remainder) = prefix.get(signature.len()..) else {
        return Detection::NeedMoreInput;
    };
    let (is_match, is_final) = match evidence {
        Evidence::Signature => (true, true),
        Evidence::BinaryHeader => (
            prefix.iter().take(BINARY_HEADER_BYTES).copied().any(is_binary_byte),
            prefix.len() >= BINARY_HEADER_BYTES,
        ),
        Evidence::VersionLine => {
            let next_byte = remainder.iter().find(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b' '));
            // In a PDF document, a comment may follow on the same line.
            let is_line_end = next_byte.is_some_and(|&byte| b"\r\n%".contains(&byte) || is_binary_byte(byte));
            (is_line_end && matches!(remainder, [b'0'..=b'9', b'.', ..]), next_byte.is_some())
        }
        Evidence::Timestamp => {
            let line = remainder.split(|&byte| byte == b'\n').next().unwrap_or_default();
            (
                line.windows(14).any(|digits| digits.iter().all(u8::is_ascii_digit)),
                line.len() < remainder.len(),
            )
        }
        Evidence::WaczEntry => {
            (WACZ_ENTRY_NAMES.iter().any(|name| memmem::find(remainder, name.as_bytes()).is_some()), false)
        }
    };
    match (is_match, is_final) {
        (true, _) => Detection::Match(format),
        (false, true) => Detection::NoMatch,
        (false, false) => Detection::NeedMoreInput,
    }
}

/// Detects UTF-32, and UTF-16 without a byte order mark. A page starts with ASCII characters, which these charsets pad
/// with NUL bytes.
fn detect_wide_charset(prefix: &[u8]) -> Detection {
    match prefix {
        // The decode stage detects a UTF-16 XML declaration in either byte order.
        [b'<', 0, b'?', 0, ..] | [0, b'<', 0, b'?', ..] => Detection::NoMatch,
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] | [1..=127, 0, 0, 0, ..] | [0, 0, 0, 1..=127, ..] => {
            Detection::Match(Format::Unsupported("UTF-32 text"))
        }
        [1..=127, 0, 1..=127, 0, ..] => Detection::Match(Format::Utf16WithoutBom { label: "utf-16le" }),
        [0, 1..=127, 0, 1..=127, ..] => Detection::Match(Format::Utf16WithoutBom { label: "utf-16be" }),
        [] | [_] | [0, _] | [_, 0] | [0, _, _] | [_, 0, _] | [0xFF, 0xFE] | [0xFF, 0xFE, 0] => {
            Detection::NeedMoreInput
        }
        _ => Detection::NoMatch,
    }
}

/// Detects a MIME header whose `Content-Type` is `multipart/related`.
fn detect_mhtml(prefix: &[u8]) -> Detection {
    let matches_so_far = |field: &&str| {
        field.bytes().zip(prefix).all(|(expected, actual)| expected == actual.to_ascii_lowercase())
    };
    if !MHTML_FIRST_FIELDS.iter().any(matches_so_far) {
        return Detection::NoMatch;
    }
    let header = prefix[..prefix.len().min(MAX_MHTML_HEADER_BYTES)].to_ascii_lowercase();
    let mut remainder = &header[..];
    for line in header.split_inclusive(|&byte| byte == b'\n') {
        if matches!(line, b"\n" | b"\r\n") {
            return Detection::NoMatch;
        }
        let value = remainder.strip_prefix(b"content-type:");
        if value.is_some_and(|value| value.trim_ascii_start().starts_with(b"multipart/related")) {
            return Detection::Match(Format::Unsupported("an MHTML archive"));
        }
        remainder = &remainder[line.len()..];
    }
    if header.len() < MAX_MHTML_HEADER_BYTES { Detection::NeedMoreInput } else { Detection::NoMatch }
}
