//! Searches the start of a document for a `<meta>` element or an XML declaration that declares its charset.
//!
//! This is the counterpart of the HTML standard's [prescan], with two deliberate differences. It uses the
//! full tokenizer, so a `<meta>` inside raw text, such as a script, is ignored. And it continues past the
//! first 1,024 bytes until the document's first text.
//!
//! [prescan]: https://html.spec.whatwg.org/multipage/parsing.html#prescan-a-byte-stream-to-determine-its-encoding

use encoding_rs::{Encoding, WINDOWS_1252, X_USER_DEFINED};

use crate::html::{Attributes, StartTag, Tag, TagFlags, TagName, TokenSink, TokenizerState};
use crate::stages::tokenize::{Progress, Tokenizer};
use crate::summary::CharsetSource;

/// The length of the prefix in which a `<meta>` is honored even after text, as it is by browsers.
pub(super) const PRESCAN_BYTES: usize = 1024;

/// An encoding, and the source that specified it.
#[derive(Clone, Copy)]
pub(super) struct Charset {
    pub(super) encoding: &'static Encoding,
    pub(super) source: CharsetSource,
}

impl Charset {
    pub(super) const fn new(encoding: &'static Encoding, source: CharsetSource) -> Self {
        Self { encoding, source }
    }
}

/// Tokenizes the start of a document in any ASCII-compatible charset, to find its charset declaration.
pub(super) struct Sniffer {
    tokenizer: Tokenizer,
    sink: PrescanSink,
    scanned_byte_count: usize,
    default_charset: Charset,
}

impl Sniffer {
    /// Creates a sniffer that stops searching at a tag longer than `max_tag_bytes`.
    pub(super) fn new(default_charset: Charset, max_tag_bytes: usize) -> Self {
        Self {
            tokenizer: Tokenizer::new(max_tag_bytes),
            sink: PrescanSink::default(),
            scanned_byte_count: 0,
            default_charset,
        }
    }

    /// Scans the next `bytes` of the document. Returns the charset if the search has ended.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Option<Charset> {
        // A slice must end exactly at `PRESCAN_BYTES`, so that the result is independent of input splits.
        let prescan_length = bytes.len().min(PRESCAN_BYTES.saturating_sub(self.scanned_byte_count));
        let (prescan_slice, rest) = bytes.split_at(prescan_length);
        std::iter::once(prescan_slice)
            .chain(rest.chunks(PRESCAN_BYTES))
            .find_map(|slice| self.scan_slice(slice))
    }

    /// Returns the charset to use if no `<meta>` declares one: that of the XML declaration, or the default.
    pub(super) fn fallback_charset(&self) -> Charset {
        match self.sink.xml_encoding {
            Some(encoding) => Charset::new(encoding, CharsetSource::XmlDeclaration),
            None => self.default_charset,
        }
    }

    /// Tokenizes `bytes`. Returns the charset if the search has ended.
    fn scan_slice(&mut self, bytes: &[u8]) -> Option<Charset> {
        // Every byte is valid in windows-1252, and ASCII markup decodes unchanged.
        let (text, _) = WINDOWS_1252.decode_without_bom_handling(bytes);
        let pending_text = self.tokenizer.input_buffer();
        pending_text.push_str(&text);
        self.scanned_byte_count += bytes.len();
        // Tokenizing is deferred while it cannot end the search, so that a short fragment is tokenized only once.
        if self.scanned_byte_count < PRESCAN_BYTES && !may_contain_declaration(pending_text) {
            return None;
        }
        let has_failed = loop {
            let result = self.tokenizer.tokenize_next_slice(&mut self.sink);
            if let Some(encoding) = self.sink.meta_encoding {
                return Some(Charset::new(encoding, CharsetSource::Meta));
            }
            if !matches!(result, Ok(Progress::Advanced)) {
                break result.is_err();
            }
        };
        self.sink.is_past_prescan = self.scanned_byte_count >= PRESCAN_BYTES;
        (has_failed || self.sink.is_finished()).then(|| self.fallback_charset())
    }
}

/// Returns whether `text` contains the start of a `<meta>` or of an XML declaration.
fn may_contain_declaration(text: &str) -> bool {
    memchr::memchr_iter(b'<', text.as_bytes())
        .any(|offset| matches!(text.as_bytes().get(offset + 1), Some(b'm' | b'M' | b'?')))
}

/// Collects charset declarations from the token stream.
///
/// The search ends at the document's first text, not at the end of `head`. Documents often have a stray
/// `<br>` or an early `<body>` before their `<meta>`, and browsers still honor the `<meta>`.
#[derive(Default)]
struct PrescanSink {
    /// The first valid encoding declared by a `<meta>`.
    meta_encoding: Option<&'static Encoding>,
    /// The first valid encoding declared by an XML declaration.
    xml_encoding: Option<&'static Encoding>,
    /// Whether non-whitespace text has occurred outside raw text, `noscript` and templates.
    has_seen_text: bool,
    /// Whether the first [`PRESCAN_BYTES`] have been scanned.
    is_past_prescan: bool,
    is_in_noscript: bool,
    template_depth: usize,
}

impl PrescanSink {
    /// Returns whether any further `<meta>` must be ignored.
    fn is_finished(&self) -> bool {
        self.has_seen_text && self.is_past_prescan
    }
}

impl TokenSink for PrescanSink {
    fn process_start_tag(&mut self, start_tag: &StartTag) -> TokenizerState {
        match start_tag.tag() {
            Tag::Meta if self.meta_encoding.is_none() && !self.is_finished() => {
                self.meta_encoding = extract_meta_encoding(start_tag.attributes);
            }
            Tag::Noscript => self.is_in_noscript |= !start_tag.is_self_closing,
            Tag::Template if !self.is_in_noscript => self.template_depth += 1,
            _ => {}
        }
        // Browsers honor a `<meta>` in a `noscript`. Nothing in there is raw text, so that an unclosed `iframe`
        // cannot hide the end tag.
        let has_raw_text = start_tag.tag().has_any_flag(TagFlags::RAW_TEXT)
            && !start_tag.is_self_closing
            && !self.is_in_noscript;
        if has_raw_text { TokenizerState::IgnoredRawText } else { TokenizerState::Data }
    }

    fn process_end_tag(&mut self, name: TagName) {
        match name.tag {
            Tag::Noscript => self.is_in_noscript = false,
            Tag::Template if !self.is_in_noscript => {
                self.template_depth = self.template_depth.saturating_sub(1)
            }
            _ => {}
        }
    }

    fn process_text(&mut self, text: &str) {
        let is_hidden = self.is_in_noscript || self.template_depth > 0;
        self.has_seen_text |= !is_hidden && !text.trim_ascii().is_empty();
    }

    fn process_comment(&mut self, source: &str) {
        if source.starts_with("<?xml") && !self.has_seen_text && self.xml_encoding.is_none() {
            self.xml_encoding = find_parameter_value(source, "encoding").and_then(resolve_encoding_label);
        }
    }

    fn process_doctype(&mut self, _: &str) {}

    fn is_in_xml(&self) -> bool {
        false
    }
}

/// Returns the encoding that a `<meta>` declares in its `charset` attribute, or else in its `content`
/// attribute if it has `http-equiv="content-type"`.
fn extract_meta_encoding(attributes: Attributes) -> Option<&'static Encoding> {
    if let Some(encoding) = attributes.get("charset").and_then(resolve_encoding_label) {
        return Some(encoding);
    }
    if !attributes.has_value("http-equiv", "content-type") {
        return None;
    }
    resolve_encoding_label(find_parameter_value(attributes.get("content")?, "charset")?)
}

/// Returns the encoding for a `label` that is declared in markup.
///
/// As in the standard, `x-user-defined` maps to windows-1252 and UTF-16 maps to UTF-8: a document whose
/// declaration was readable as ASCII cannot be UTF-16. Unlike in the standard, the labels of the
/// "replacement" encoding are treated as unknown.
fn resolve_encoding_label(label: &str) -> Option<&'static Encoding> {
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
    Some(if encoding == X_USER_DEFINED { WINDOWS_1252 } else { encoding.output_encoding() })
}

/// Returns the value of the first `name=value` in `text`. The value may be quoted, and whitespace may
/// surround the `=`. `name` must be lowercase, and matches in any case.
fn find_parameter_value<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let lowercase_text = text.to_ascii_lowercase();
    let after_equals = lowercase_text
        .match_indices(name)
        .find_map(|(offset, _)| text[offset + name.len()..].trim_ascii_start().strip_prefix('='))?;
    after_equals.trim_ascii_start().trim_start_matches(['"', '\'']).split([';', ' ', '"', '\'']).next()
}
