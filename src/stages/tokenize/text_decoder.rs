//! The text processing that the HTML standard requires and lol_html omits: decoding character references,
//! [normalizing newlines], and dropping or replacing NUL.
//!
//! [normalizing newlines]: https://html.spec.whatwg.org/multipage/parsing.html#preprocessing-the-input-stream

use super::character_reference::{MAX_REFERENCE_BYTES, decode_reference, scan_reference};
use crate::html::TokenSink;

/// The tokenizer state in which text occurs, which determines how the text is decoded.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TextKind {
    /// The data state: text between tags.
    Data,
    /// The RCDATA state: the content of `title` or `textarea`.
    Rcdata,
    /// Other raw text, or a CDATA section. Character references are not decoded.
    Literal,
}

/// Returns the length of the longest prefix of `text` that needs no decoding in any [`TextKind`].
pub(super) fn scan_verbatim_text(text: &str) -> usize {
    memchr::memchr3(b'&', b'\r', 0, text.as_bytes()).unwrap_or(text.len())
}

/// Decodes a run of text that arrives in fragments, which may be split inside a reference or a CRLF.
#[derive(Default)]
pub(super) struct TextDecoder {
    /// The output for the current fragment. Emitting it in one call is much faster than once per reference.
    decoded_text: String,
    /// The incomplete character reference at the end of the previous fragment.
    pending_reference: String,
    /// Whether the last character was a carriage return, so that a following line feed must be dropped.
    is_after_carriage_return: bool,
    /// The number of numeric references that reached [`MAX_REFERENCE_BYTES`].
    pub(super) truncated_reference_count: u64,
}

impl TextDecoder {
    /// Returns whether the previous fragment affects how the next fragment is decoded.
    pub(super) fn has_pending_state(&self) -> bool {
        !self.pending_reference.is_empty() || self.is_after_carriage_return
    }

    /// Decodes the next fragment `text`, and emits the result to `sink`.
    pub(super) fn push_text(&mut self, text: &str, kind: TextKind, sink: &mut impl TokenSink) {
        if self.pending_reference.is_empty() {
            self.decode_text(text, kind, sink);
        } else {
            let joined_text = std::mem::take(&mut self.pending_reference) + text;
            self.decode_text(&joined_text, kind, sink);
        }
    }

    /// Ends the text run before markup or at the end of the document, and emits any pending reference.
    #[inline]
    pub(super) fn end_run(&mut self, sink: &mut impl TokenSink) {
        if !self.pending_reference.is_empty() {
            self.flush_pending_reference(sink);
        }
        self.is_after_carriage_return = false;
    }

    #[cold]
    fn flush_pending_reference(&mut self, sink: &mut impl TokenSink) {
        let reference = std::mem::take(&mut self.pending_reference);
        self.append_normalized(&decode_reference(&reference, &mut [0; _]));
        self.flush_decoded_text(sink);
    }

    fn decode_text(&mut self, mut text: &str, kind: TextKind, sink: &mut impl TokenSink) {
        // In literal text `&` is not special, so the search repeats NUL instead.
        let ampersand_or_nul = if kind == TextKind::Literal { 0 } else { b'&' };
        while let Some(offset) = memchr::memchr3(ampersand_or_nul, b'\r', 0, text.as_bytes()) {
            self.append_text(&text[..offset]);
            text = &text[offset..];
            let length = if text.starts_with('&') { scan_reference(text) } else { Some(1) };
            let Some(length) = length else {
                self.pending_reference.push_str(std::mem::take(&mut text));
                break;
            };
            if length >= MAX_REFERENCE_BYTES && text.starts_with("&#") {
                self.truncated_reference_count += 1;
            }
            match &text[..length] {
                "\0" => {
                    // NUL is dropped from text that the rules for HTML content process, and replaced elsewhere.
                    if kind != TextKind::Data || sink.replaces_nul() {
                        self.decoded_text.push(char::REPLACEMENT_CHARACTER);
                    }
                    self.is_after_carriage_return = false;
                }
                "\r" => self.append_normalized("\r"),
                reference => self.append_normalized(&decode_reference(reference, &mut [0; _])),
            }
            text = &text[length..];
        }
        self.append_text(text);
        self.flush_decoded_text(sink);
    }

    /// Appends `text`, converting a leading carriage return to a line feed. Unlike in the standard, this also
    /// applies to a decoded `&#13;`, because Markdown treats a carriage return as a line ending.
    fn append_normalized(&mut self, mut text: &str) {
        if let Some(rest) = text.strip_prefix('\r') {
            self.decoded_text.push('\n');
            self.is_after_carriage_return = true;
            text = rest;
        }
        self.append_text(text);
    }

    /// Appends `text`, without its leading line feed if that completes a CRLF.
    fn append_text(&mut self, mut text: &str) {
        if !text.is_empty() && std::mem::take(&mut self.is_after_carriage_return) {
            text = text.strip_prefix('\n').unwrap_or(text);
        }
        self.decoded_text.push_str(text);
    }

    /// Emits the decoded text to `sink`, unless it is empty.
    fn flush_decoded_text(&mut self, sink: &mut impl TokenSink) {
        if !self.decoded_text.is_empty() {
            sink.process_text(&self.decoded_text);
            self.decoded_text.clear();
        }
    }
}
