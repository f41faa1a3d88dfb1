//! Emits recorded tokens to a [`TokenSink`], and verifies that lol_html tokenized each in the correct state.
//!
//! In the HTML standard, tree construction determines where raw text and CDATA sections can start. lol_html
//! builds no tree, so it predicts this, and can mispredict. For example, it treats `<svg/>` as an open `svg`
//! element, and therefore finds tags inside the script in `<svg/><script>a<b</script>`. The replay stops at
//! the first token that was tokenized in the wrong state, and the tokenizer restarts lol_html there.

use super::input::InputBuffer;
use super::raw_text::scan_raw_text;
use super::recorder::{MAX_ATTRIBUTE_COUNT, Recorder, Recording, Token, TokenKind};
use super::tag_scan::{scan_tag, skip_attributes};
use super::text_decoder::{TextDecoder, TextKind, scan_verbatim_text};
use crate::html::{Attributes, StartTag, Tag, TagName, TokenSink, TokenizerState};
use crate::summary::Summary;

pub(super) const CDATA_START: &str = "<![CDATA[";
const CDATA_END: &str = "]]>";

/// The correct tokenizer state at [`Replayer::offset`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReplayState {
    Data,
    /// In the content of a raw text element with the given tag.
    RawText(Tag),
    /// In the content of a raw text element that the sink ignores, before any delimiter that [`scan_raw_text`]
    /// finds.
    SkippableRawText(Tag),
    CdataSection,
    /// At a start tag whose attributes exceed lol_html's memory limit. A synthetic prefix makes lol_html tokenize it as
    /// an end tag, because it does not store the attributes of end tags.
    TooManyAttributes,
}

/// The reason that a replay stopped early.
pub(super) enum ReplayError {
    /// A new `HtmlRewriter` must continue from [`Replayer::offset`], in [`Replayer::state`].
    RestartRequired,
    /// The tag, comment or doctype at [`Replayer::offset`] is longer than `max_tag_bytes`.
    TagTooLarge,
}

/// The position and state of the token stream that the sink has received. It outlives each [`Recorder`].
pub(super) struct Replayer {
    /// The document offset up to which the input has been emitted.
    pub(super) offset: usize,
    pub(super) state: ReplayState,
    /// Whether the sink ignores the content of the current raw text element.
    is_raw_text_ignored: bool,
    text_decoder: TextDecoder,
    /// The input from `offset` up to this offset is known to need no decoding.
    verbatim_end_offset: usize,
    max_tag_bytes: usize,
    /// The number of start tags that were truncated to [`MAX_ATTRIBUTE_COUNT`] attributes.
    truncated_tag_count: u64,
}

impl Replayer {
    pub(super) fn new(max_tag_bytes: usize) -> Self {
        Self {
            offset: 0,
            state: ReplayState::Data,
            is_raw_text_ignored: false,
            text_decoder: TextDecoder::default(),
            verbatim_end_offset: 0,
            max_tag_bytes,
            truncated_tag_count: 0,
        }
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        summary.values_cut += self.truncated_tag_count + self.text_decoder.truncated_reference_count;
    }

    /// Emits the tokens of `recording` from `first_token_index` on, and the end tags between and after them,
    /// up to `end_offset`.
    ///
    /// # Errors
    ///
    /// Returns a [`ReplayError`] if the replay stops early. All input before `self.offset` has been emitted.
    pub(super) fn replay_tokens(
        &mut self,
        input: &InputBuffer,
        recording: &Recording,
        first_token_index: usize,
        end_offset: usize,
        sink: &mut impl TokenSink,
    ) -> Result<(), ReplayError> {
        for token in &recording.tokens[first_token_index..] {
            if self.offset < token.range.start {
                self.parse_gap(input, token.range.start, sink)?;
            }
            self.emit_token(input, token, recording, sink)?;
        }
        self.parse_gap(input, end_offset, sink)
    }

    /// Emits `token` if its kind is valid in the current state, and otherwise requests a restart.
    fn emit_token(
        &mut self,
        input: &InputBuffer,
        token: &Token,
        recording: &Recording,
        sink: &mut impl TokenSink,
    ) -> Result<(), ReplayError> {
        let source = input.get_slice(token.range.start, token.range.end);
        match (self.state, &token.kind) {
            (ReplayState::Data | ReplayState::CdataSection, TokenKind::Text) => {
                self.emit_text(input, source, sink);
            }
            (ReplayState::RawText(_), TokenKind::RawText) => self.emit_raw_text(input, source, sink),
            // The text ended within the recording, so it is too late to skip it.
            (ReplayState::SkippableRawText(tag), TokenKind::RawText)
                if recording.tokens.last().is_some_and(|last| last.range.start > token.range.start) =>
            {
                self.state = ReplayState::RawText(tag);
                self.emit_raw_text(input, source, sink);
            }
            (ReplayState::Data, TokenKind::StartTag { attribute_indices, is_self_closing }) => {
                self.consume_markup(source.len(), sink)?;
                let attributes = Attributes::new(source, &recording.attributes[attribute_indices.clone()]);
                self.emit_start_tag(source, attributes, *is_self_closing, sink);
                // lol_html fails to switch to raw text after a tag that ends in `=`, such as
                // `<script async=>`.
                let ends_with_equals = || source[..source.len() - 1].trim_ascii_end().ends_with('=');
                if self.state != ReplayState::Data && ends_with_equals() {
                    return Err(ReplayError::RestartRequired);
                }
            }
            (ReplayState::Data, TokenKind::Comment)
                if !(source.starts_with(CDATA_START) && sink.is_in_xml()) =>
            {
                self.consume_markup(source.len(), sink)?;
                sink.process_comment(source);
            }
            (ReplayState::Data, TokenKind::Doctype) => {
                self.consume_markup(source.len(), sink)?;
                sink.process_doctype(source);
            }
            _ => return Err(ReplayError::RestartRequired),
        }
        Ok(())
    }

    /// Advances past the content of the element `tag` in [`ReplayState::SkippableRawText`], as far as `input`
    /// reaches. Leaves that state at the first delimiter.
    pub(super) fn skip_raw_text(&mut self, input: &InputBuffer, tag: Tag) {
        let prefix = scan_raw_text(input.get_slice(self.offset, input.end_offset()), tag);
        self.offset += prefix.length;
        if prefix.is_delimited {
            self.state = ReplayState::RawText(tag);
        }
    }

    /// Emits `text` as [`emit_text`](Self::emit_text) does, unless the sink ignores the current raw text.
    pub(super) fn emit_raw_text(&mut self, input: &InputBuffer, text: &str, sink: &mut impl TokenSink) {
        if self.is_raw_text_ignored {
            self.offset += text.len();
        } else {
            self.emit_text(input, text, sink);
        }
    }

    /// Decodes and emits `text`, which must be the slice of `input` that starts at `self.offset`.
    #[inline(always)]
    fn emit_text(&mut self, input: &InputBuffer, text: &str, sink: &mut impl TokenSink) {
        // Most text runs are only a few bytes long, so one scan of the remaining input is cached for many
        // runs.
        if self.verbatim_end_offset <= self.offset {
            self.verbatim_end_offset =
                self.offset + scan_verbatim_text(input.get_slice(self.offset, input.end_offset()));
        }
        self.offset += text.len();
        if self.offset <= self.verbatim_end_offset && !self.text_decoder.has_pending_state() {
            sink.process_text(text);
            return;
        }
        let kind = match self.state {
            ReplayState::Data | ReplayState::TooManyAttributes => TextKind::Data,
            ReplayState::RawText(Tag::Title | Tag::Textarea) => TextKind::Rcdata,
            ReplayState::RawText(_) | ReplayState::SkippableRawText(_) | ReplayState::CdataSection => {
                TextKind::Literal
            }
        };
        self.text_decoder.push_text(text, kind, sink);
    }

    /// Ends the current text run, and emits any pending character reference.
    pub(super) fn end_text_run(&mut self, sink: &mut impl TokenSink) {
        self.text_decoder.end_run(sink);
    }

    /// Ends the current text run and advances past `length` bytes of markup, unless that exceeds
    /// `max_tag_bytes`.
    #[inline]
    fn consume_markup(&mut self, length: usize, sink: &mut impl TokenSink) -> Result<(), ReplayError> {
        if length > self.max_tag_bytes {
            return Err(ReplayError::TagTooLarge);
        }
        self.end_text_run(sink);
        self.offset += length;
        Ok(())
    }

    /// Emits the start tag whose text is `source`, and switches to the state that `sink` returns.
    #[inline(always)]
    fn emit_start_tag(
        &mut self,
        source: &str,
        attributes: Attributes,
        is_self_closing: bool,
        sink: &mut impl TokenSink,
    ) {
        let (name, raw_name) = TagName::parse(&source["<".len()..]);
        self.state = match sink.process_start_tag(&StartTag { name, raw_name, attributes, is_self_closing }) {
            TokenizerState::Data => ReplayState::Data,
            TokenizerState::RawText => {
                self.is_raw_text_ignored = false;
                ReplayState::RawText(name.tag)
            }
            TokenizerState::IgnoredRawText => {
                self.is_raw_text_ignored = true;
                ReplayState::SkippableRawText(name.tag)
            }
        };
    }

    /// Parses the input up to `end_offset`, for which lol_html reported no token. Such a gap nearly always
    /// consists of end tags.
    #[inline(always)]
    fn parse_gap(
        &mut self,
        input: &InputBuffer,
        end_offset: usize,
        sink: &mut impl TokenSink,
    ) -> Result<(), ReplayError> {
        while self.offset < end_offset {
            let gap = input.get_slice(self.offset, end_offset);
            match (self.state, gap.as_bytes()) {
                (ReplayState::SkippableRawText(tag), _) => self.state = ReplayState::RawText(tag),
                (ReplayState::TooManyAttributes, _) => return self.emit_truncated_start_tag(gap, sink),
                (ReplayState::Data | ReplayState::RawText(_), [b'<', b'/', letter, ..])
                    if letter.is_ascii_alphabetic() =>
                {
                    self.emit_end_tag(gap, sink)?;
                }
                (ReplayState::Data, [b'<', b'/', b'>', ..]) => self.consume_markup("</>".len(), sink)?,
                (ReplayState::Data, _) if gap.starts_with(CDATA_START) && sink.is_in_xml() => {
                    self.consume_markup(CDATA_START.len(), sink)?;
                    self.state = ReplayState::CdataSection;
                }
                (ReplayState::CdataSection, _) if gap.starts_with(CDATA_END) => {
                    self.consume_markup(CDATA_END.len(), sink)?;
                    self.state = ReplayState::Data;
                }
                _ => return Err(ReplayError::RestartRequired),
            }
        }
        Ok(())
    }

    /// Emits the end tag at the start of `gap`. Requests a restart if the tag is incomplete, or if it is
    /// part of the current raw text.
    #[inline(always)]
    fn emit_end_tag(&mut self, gap: &str, sink: &mut impl TokenSink) -> Result<(), ReplayError> {
        let (name, raw_name) = TagName::parse(&gap["</".len()..]);
        // Only the matching end tag ends raw text, and no end tag ends `plaintext`.
        if matches!(self.state, ReplayState::RawText(tag) if tag != name.tag || tag == Tag::Plaintext) {
            return Err(ReplayError::RestartRequired);
        }
        let tag_length = scan_tag(gap, "</".len() + raw_name.len()).ok_or(ReplayError::RestartRequired)?;
        self.consume_markup(tag_length, sink)?;
        self.state = ReplayState::Data;
        sink.process_end_tag(name);
        Ok(())
    }

    /// Emits the start tag at the start of `gap` with only its first [`MAX_ATTRIBUTE_COUNT`] attributes,
    /// which a temporary rewriter parses. Then requests a restart, because the main rewriter saw an end
    /// tag.
    #[cold]
    fn emit_truncated_start_tag(&mut self, gap: &str, sink: &mut impl TokenSink) -> Result<(), ReplayError> {
        let (_, raw_name) = TagName::parse(&gap["<".len()..]);
        let name_end = "<".len() + raw_name.len();
        let truncated_length =
            skip_attributes(gap, name_end, MAX_ATTRIBUTE_COUNT).ok_or(ReplayError::RestartRequired)?;
        let tag_length = scan_tag(gap, truncated_length).ok_or(ReplayError::RestartRequired)?;
        let source = &gap[..tag_length];
        self.consume_markup(tag_length, sink)?;
        self.truncated_tag_count += 1;

        let truncated_source = format!("{}>", &source[..truncated_length]);
        let mut recording = Recording::default();
        Recorder::new("", 0, 0).write(&truncated_source, &mut recording);
        self.emit_start_tag(
            source,
            Attributes::new(source, &recording.attributes),
            source.ends_with("/>"),
            sink,
        );
        Err(ReplayError::RestartRequired)
    }
}
