//! The payload of a record, and the decoding of its transfer and content codings.

use std::borrow::Cow;
use std::io::{self, ErrorKind};

use encoding_rs::UTF_8;

use super::coding::{decode_chunked, decompress_coding, detect_coding, starts_with_chunk_size};
use super::error::RecordError;
use super::sniff;
use crate::compression::Coding;
use crate::format::Format;
use crate::options::Page;

/// The decoded size at which decoding stops, if the payload is decoded only to sniff its media type.
const MAX_SNIFFED_SIZE: u64 = 64 << 10;

/// A payload as stored in the record, with the information needed to decode it.
#[derive(Debug)]
pub(super) struct Payload {
    /// The media type and charset of the payload.
    pub(super) page: Page,
    pub(super) bytes: Vec<u8>,
    /// The names of the declared content and transfer codings, in the order in which the server applied them.
    pub(super) codings: Vec<String>,
    /// How the headers show that `bytes` is incomplete, if they do.
    pub(super) truncation_reason: Option<String>,
    /// The maximum decoded size in bytes.
    pub(super) max_size: u64,
}

/// A payload from which codings have been removed.
pub(super) struct Body<'a> {
    pub(super) bytes: Cow<'a, [u8]>,
    /// How the headers or the codings show that `bytes` is incomplete, if they do.
    pub(super) truncation_reason: Option<String>,
    /// Whether decoding stopped at the size limit.
    is_oversized: bool,
}

impl Payload {
    /// Returns the page and its HTML, which may be truncated.
    pub(super) fn decode(&self) -> Result<(Page, Body<'_>), RecordError> {
        let mut body = self.decode_codings(self.max_size)?;
        let mut page = self.page.clone();
        match Format::detect(&body.bytes) {
            Format::Text => {}
            Format::Utf16WithoutBom { label } => page = page.clone().charset(label).unwrap_or(page),
            format => return Err(RecordError::NotHtml(format)),
        }
        if body.is_oversized {
            return Err(RecordError::TooLarge(self.max_size));
        }
        if let Some(reason) = &body.truncation_reason {
            if body.bytes.is_empty() {
                return Err(RecordError::Truncated(reason.clone()));
            }
            // A partial character at the end would make the whole page invalid UTF-8.
            if page.charset.is_none_or(|charset| charset == UTF_8)
                && let Err(error) = str::from_utf8(&body.bytes)
                && error.error_len().is_none()
            {
                body.bytes.to_mut().truncate(error.valid_up_to());
            }
        }
        Ok((page, body))
    }

    /// Returns whether the decoded payload starts like HTML.
    pub(super) fn has_html_signature(&self) -> bool {
        self.decode_codings(MAX_SNIFFED_SIZE).is_ok_and(|body| sniff::is_html(&body.bytes))
    }

    /// Decodes `codings` in reverse order, each up to about `max_size` bytes of output.
    ///
    /// Many crawlers store the decoded body, but keep the header field that declares the coding. Some servers declare
    /// the wrong coding, or none. The stored bytes therefore take precedence over `codings`.
    fn decode_codings(&self, max_size: u64) -> Result<Body<'_>, RecordError> {
        let mut body = Body {
            bytes: Cow::Borrowed(&self.bytes),
            truncation_reason: self.truncation_reason.clone(),
            is_oversized: false,
        };
        let mut unmatched_coding = None;
        for name in self.codings.iter().rev() {
            if name == "chunked" {
                body.decode_chunks()?;
                continue;
            }
            let declared = Coding::ALL.into_iter().find(|coding| coding.names().contains(&name.as_str()));
            // The other codings have a magic number.
            let declared_without_magic =
                declared.filter(|coding| matches!(coding, Coding::Deflate | Coding::Brotli));
            match detect_coding(&body.bytes).or(declared_without_magic) {
                Some(coding) => body.decompress(coding, max_size)?,
                None => {
                    unmatched_coding =
                        Some((name, declared.map_or("unsupported coding", |_| "no magic number")))
                }
            }
        }
        if let Some(coding) = detect_coding(&body.bytes) {
            body.decompress(coding, max_size)?;
        }
        match unmatched_coding {
            Some((name, cause)) if !is_decoded(&body.bytes) => Err(make_decoding_error(name, cause)),
            _ => Ok(body),
        }
    }
}

impl Body<'_> {
    /// Removes the `chunked` coding, unless the body is not chunked.
    fn decode_chunks(&mut self) -> Result<(), RecordError> {
        let mut output = Vec::new();
        let result = decode_chunked(&self.bytes, &mut output);
        if starts_with_chunk_size(&self.bytes) || (result.is_ok() && !output.is_empty()) {
            self.replace_bytes("chunked", output, result)?;
        }
        Ok(())
    }

    /// Removes `coding`, unless the body is already decoded.
    fn decompress(&mut self, coding: Coding, max_size: u64) -> Result<(), RecordError> {
        let (mut remainder, mut output) = (&self.bytes[..], Vec::new());
        let result = decompress_coding(coding, &mut remainder, max_size, &mut output);
        // Text can start with a short, valid deflate or Brotli stream, so success alone proves nothing.
        let is_exact_stream = result.is_ok() && remainder.is_empty();
        if !is_exact_stream && detect_coding(&self.bytes).is_none() && is_decoded(&self.bytes) {
            return Ok(());
        }
        self.is_oversized |= output.len() as u64 > max_size;
        self.replace_bytes(coding.names()[0], output, result)
    }

    /// Replaces the body with `output`, which the decoder of `coding_name` produced before it returned `result`.
    fn replace_bytes(
        &mut self,
        coding_name: &str,
        output: Vec<u8>,
        result: io::Result<()>,
    ) -> Result<(), RecordError> {
        match result {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.truncation_reason
                    .get_or_insert_with(|| format!("the {coding_name:?} stream is incomplete"));
            }
            Err(error) => return Err(make_decoding_error(coding_name, &error.to_string())),
        }
        self.bytes = Cow::Owned(output);
        Ok(())
    }
}

/// Returns whether `body` is text, or is in a known format.
fn is_decoded(body: &[u8]) -> bool {
    sniff::is_text(body) || Format::detect(body) != Format::Text
}

fn make_decoding_error(coding_name: &str, cause: &str) -> RecordError {
    RecordError::Corrupt(format!("cannot decode {coding_name:?}: {cause}"))
}
