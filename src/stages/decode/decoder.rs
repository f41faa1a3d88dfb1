//! The streaming decoder, which buffers non-ASCII input until the charset is determined.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::sniffer::{Charset, PRESCAN_BYTES, Sniffer};
use crate::limits::Window;
use crate::summary::{CharsetSource, Summary};

/// The maximum input that is buffered while the charset is unknown. This limit is not configurable,
/// because a small value would cause valid charset declarations to be missed.
const MAX_BUFFERED_BYTES: usize = 1 << 20;

/// The prefixes that identify a document's charset: the byte order marks, and `<?x` in UTF-16.
static SIGNATURES: [(&[u8], Charset); 5] = [
    (b"\xEF\xBB\xBF", Charset::new(UTF_8, CharsetSource::ByteOrderMark)),
    (b"\xFF\xFE", Charset::new(UTF_16LE, CharsetSource::ByteOrderMark)),
    (b"\xFE\xFF", Charset::new(UTF_16BE, CharsetSource::ByteOrderMark)),
    (b"<\0?\0x\0", Charset::new(UTF_16LE, CharsetSource::XmlDeclaration)),
    (b"\0<\0?\0x", Charset::new(UTF_16BE, CharsetSource::XmlDeclaration)),
];

/// Decodes a document incrementally. Invalid byte sequences become U+FFFD.
pub(crate) struct Decoder {
    state: State,
    /// The charset of a document that declares none.
    default_charset: Charset,
    /// Whether the input is known not to be truncated.
    is_input_complete: bool,
    /// The input that cannot be decoded until the charset is determined.
    buffer: Vec<u8>,
    window: Window,
    input_byte_count: u64,
    has_invalid_bytes: bool,
}

enum State {
    /// The input is still too short to match or rule out the [`SIGNATURES`].
    ReadingSignature { caller_encoding: Option<&'static Encoding> },
    /// The sniffer is searching the markup for a charset declaration.
    Sniffing(Box<Sniffer>),
    /// The charset is final.
    Decoding(encoding_rs::Decoder, CharsetSource),
}

impl Decoder {
    /// Creates a decoder. `caller_encoding` overrides every other source except a byte order mark, and
    /// every other source overrides `default_encoding`.
    pub(crate) fn new(
        caller_encoding: Option<&'static Encoding>,
        default_encoding: Option<&'static Encoding>,
        is_input_complete: bool,
    ) -> Self {
        Self {
            is_input_complete,
            state: State::ReadingSignature { caller_encoding },
            default_charset: match default_encoding {
                Some(encoding) => Charset::new(encoding, CharsetSource::CallerDefault),
                None => Charset::new(UTF_8, CharsetSource::Default),
            },
            buffer: Vec::new(),
            window: Window::new(MAX_BUFFERED_BYTES),
            input_byte_count: 0,
            has_invalid_bytes: false,
        }
    }

    /// Consumes `bytes`, and appends all text that can be decoded so far to `output`.
    pub(crate) fn decode(&mut self, mut bytes: &[u8], output: &mut String) {
        self.input_byte_count += bytes.len() as u64;
        while let State::ReadingSignature { .. } = self.state
            && let [first_byte, rest @ ..] = bytes
        {
            self.buffer.push(*first_byte);
            bytes = rest;
            let is_partially_matched =
                |signature: &[u8]| signature != self.buffer && signature.starts_with(&self.buffer);
            if !SIGNATURES.iter().any(|(signature, _)| is_partially_matched(signature)) {
                self.resolve_signature(output);
            }
        }
        self.decode_after_signature(bytes, output);
    }

    /// Appends `text` to `output` without validating it again. Only the document's first character goes
    /// through [`decode`](Self::decode), which strips it if it is a byte order mark.
    pub(crate) fn push_text(&mut self, text: &str, output: &mut String) {
        let prefix_length = if self.input_byte_count == 0 { text.ceil_char_boundary(1) } else { 0 };
        let (prefix, rest) = text.split_at(prefix_length);
        self.decode(prefix.as_bytes(), output);
        self.resolve_signature(output);
        self.input_byte_count += rest.len() as u64;
        output.push_str(rest);
    }

    /// Ends the input, and appends the text of all buffered bytes to `output`.
    pub(crate) fn finish(&mut self, output: &mut String) {
        self.resolve_signature(output);
        if let State::Sniffing(sniffer) = &self.state {
            self.commit_charset(sniffer.fallback_charset(), output);
        }
        if let State::Decoding(decoder, _) = &mut self.state {
            // An incomplete last character becomes U+FFFD. It is evidence of a wrong charset only if the
            // input cannot have been truncated.
            output.reserve(decoder.max_utf8_buffer_length(0).unwrap_or_default());
            let (_, _, had_replacements) = decoder.decode_to_string(&[], output, true);
            self.has_invalid_bytes |= had_replacements && self.is_input_complete;
        }
    }

    /// Returns whether the document, the caller or the caller's default has determined the charset.
    pub(crate) fn has_specified_charset(&self) -> bool {
        matches!(self.state, State::Decoding(_, source) if source != CharsetSource::Default)
    }

    pub(crate) fn update_summary(&self, summary: &mut Summary) {
        if let State::Decoding(decoder, source) = &self.state {
            summary.charset = decoder.encoding().name();
            summary.charset_source = *source;
        }
        summary.bytes_in = self.input_byte_count;
        summary.bad_bytes = self.has_invalid_bytes;
        self.window.update_summary(summary);
    }

    /// Leaves [`State::ReadingSignature`]: commits the charset from the buffered signature or from the
    /// caller, or else starts sniffing. Does nothing in the other states.
    fn resolve_signature(&mut self, output: &mut String) {
        let State::ReadingSignature { caller_encoding } = self.state else { return };
        let signature_charset =
            SIGNATURES.iter().find(|(signature, _)| *signature == self.buffer).map(|&(_, charset)| charset);
        let bom_charset = signature_charset.filter(|charset| charset.source == CharsetSource::ByteOrderMark);
        let caller_charset = caller_encoding.map(|encoding| Charset::new(encoding, CharsetSource::Caller));
        match bom_charset.or(caller_charset).or(signature_charset) {
            Some(charset) => self.commit_charset(charset, output),
            None => {
                self.state =
                    State::Sniffing(Box::new(Sniffer::new(self.default_charset, MAX_BUFFERED_BYTES)));
                let buffered = std::mem::take(&mut self.buffer);
                self.decode_after_signature(&buffered, output);
            }
        }
    }

    /// Feeds `bytes` to the sniffer until the charset is determined, and decodes the remainder.
    fn decode_after_signature(&mut self, mut bytes: &[u8], output: &mut String) {
        while let State::Sniffing(sniffer) = &mut self.state
            && !bytes.is_empty()
        {
            // Leading ASCII decodes identically in every charset that a `<meta>` can declare, so it
            // bypasses the buffer, unless the default is UTF-16.
            let can_bypass_buffer =
                self.buffer.is_empty() && ![UTF_16LE, UTF_16BE].contains(&self.default_charset.encoding);
            // The search usually ends early, and the rest is then decoded faster.
            let prefix = &bytes[..bytes.len().min(PRESCAN_BYTES)];
            let ascii_length =
                if can_bypass_buffer { Encoding::iso_2022_jp_ascii_valid_up_to(prefix) } else { 0 };
            let slice_length = if ascii_length > 0 {
                ascii_length
            } else {
                bytes.len().min(MAX_BUFFERED_BYTES + 1 - self.buffer.len())
            };
            let (slice, rest) = bytes.split_at(slice_length);
            bytes = rest;
            match str::from_utf8(&slice[..ascii_length]) {
                Ok(ascii) if !ascii.is_empty() => output.push_str(ascii),
                _ => self.buffer.extend_from_slice(slice),
            }
            let sniffed_charset = sniffer.feed(slice);
            if sniffed_charset.is_some() || self.window.check_overflow(self.buffer.len()) {
                let charset = sniffed_charset.unwrap_or(sniffer.fallback_charset());
                self.commit_charset(charset, output);
            }
        }
        while let State::Decoding(decoder, _) = &mut self.state
            && !bytes.is_empty()
        {
            // `decode_to_string` only fills spare capacity. The margin guarantees progress.
            output.reserve(bytes.len() + 8);
            let (_, read_byte_count, had_replacements) = decoder.decode_to_string(bytes, output, false);
            self.has_invalid_bytes |= had_replacements;
            bytes = &bytes[read_byte_count..];
        }
    }

    /// Makes `charset` final, and decodes the buffered bytes unless they are a byte order mark.
    fn commit_charset(&mut self, charset: Charset, output: &mut String) {
        self.state = State::Decoding(charset.encoding.new_decoder_without_bom_handling(), charset.source);
        let buffered = std::mem::take(&mut self.buffer);
        if charset.source != CharsetSource::ByteOrderMark {
            self.decode_after_signature(&buffered, output);
        }
    }
}
