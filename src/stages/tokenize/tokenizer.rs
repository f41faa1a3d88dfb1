//! Feeds the input to lol_html one slice at a time, and restarts lol_html when necessary.
//!
//! A *restart* replaces the rewriter with a new one, which continues after the last emitted token. This one
//! mechanism corrects a mispredicted tokenizer state, bounds lol_html's element stack, and provides a larger
//! buffer for a long tag.

use super::block::TokenizedBlock;
use super::input::InputBuffer;
use super::recorder::{MAX_SLICE_BYTES, Recorder, Recording, StopReason, TokenKind};
use super::replay::{CDATA_START, ReplayError, ReplayState, Replayer};
use super::tag_scan::scan_tag;
use crate::error::Error;
use crate::html::{Tag, TagFlags, TagName, TokenSink};
use crate::summary::Summary;

/// The length of the first slice after a restart. Each later slice is as long as all earlier slices
/// together. Tokens after a misprediction are discarded, so this keeps wasted work proportional to progress.
const MIN_SLICE_BYTES: usize = 64;

/// The outcome of [`Tokenizer::tokenize_next_slice`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    /// The tokenizer made progress, and should be called again.
    Advanced,
    /// The tokenizer needs more input.
    NeedsInput,
    /// All tokens of the document have been emitted.
    Ended,
}

/// An incremental HTML tokenizer. Its output does not depend on how the input is split.
pub(crate) struct Tokenizer {
    input: InputBuffer,
    has_input_ended: bool,
    /// `None` if the next step must create a recorder, which is how a restart is requested.
    recorder: Option<Recorder>,
    /// The tokens of the most recent slice.
    recording: Recording,
    replayer: Replayer,
    /// The speculative tokens for the last part of `input`, until they are adopted.
    pending_block: Option<TokenizedBlock>,
    max_tag_bytes: usize,
}

impl Tokenizer {
    /// Creates a tokenizer that rejects any tag, comment or doctype longer than `max_tag_bytes`.
    pub(crate) fn new(max_tag_bytes: usize) -> Self {
        Self {
            input: InputBuffer::default(),
            has_input_ended: false,
            recorder: None,
            recording: Recording::default(),
            replayer: Replayer::new(max_tag_bytes),
            pending_block: None,
            max_tag_bytes,
        }
    }

    /// Discards the input that has been emitted, and returns the buffer to append the next input to.
    pub(crate) fn input_buffer(&mut self) -> &mut String {
        self.input.discard_before(self.replayer.offset);
        self.input.text_mut()
    }

    /// Appends `text` to the input. `block` has its speculative tokens, which are used as far as they are
    /// valid.
    pub(crate) fn push_block(&mut self, text: &str, block: TokenizedBlock) {
        debug_assert_eq!(block.recorder.start_offset(), self.input.end_offset());
        self.input_buffer().push_str(text);
        self.pending_block = Some(block);
    }

    /// Marks the end of the input.
    pub(crate) fn end_input(&mut self) {
        self.has_input_ended = true;
    }

    pub(crate) fn update_summary(&self, summary: &mut Summary) {
        self.replayer.update_summary(summary);
    }

    /// Tokenizes the next slice of the input, and emits its tokens to `sink`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::TagTooLarge`] if a tag, comment or doctype is longer than `max_tag_bytes`.
    pub(crate) fn tokenize_next_slice(&mut self, sink: &mut impl TokenSink) -> Result<Progress, Error> {
        if let Some((block, first_token_index)) = self.try_adopt_block() {
            self.recording = block.recording;
            return self.replay_recording(block.recorder, first_token_index, sink);
        }
        if let ReplayState::SkippableRawText(tag) = self.replayer.state {
            self.recorder = None;
            self.replayer.skip_raw_text(&self.input, tag);
            if self.replayer.state == ReplayState::SkippableRawText(tag) {
                return Ok(if self.has_input_ended { Progress::Ended } else { Progress::NeedsInput });
            }
        }
        let slice_start = self.recorder.as_ref().map_or(self.replayer.offset, Recorder::written_offset);
        if slice_start == self.input.end_offset() {
            return if self.has_input_ended { self.finish_document(sink) } else { Ok(Progress::NeedsInput) };
        }
        let mut recorder = self.recorder.take().unwrap_or_else(|| self.create_recorder(0, sink));
        let slice = self.input.get_slice(slice_start, self.choose_slice_end(&recorder));
        if !recorder.has_capacity_for(slice.len()) {
            self.recorder = Some(self.replace_full_recorder(recorder, sink));
            return Ok(Progress::Advanced);
        }
        recorder.write(slice, &mut self.recording);
        self.replay_recording(recorder, 0, sink)
    }

    /// Removes and returns the pending block, with the index of its first valid token, if the replayer is in
    /// the data state at one of the block's start tags.
    fn try_adopt_block(&mut self) -> Option<(TokenizedBlock, usize)> {
        let start_tag = self.pending_block.as_ref()?.find_start_tag(self.replayer.offset)?;
        if start_tag.offset != self.replayer.offset || self.replayer.state != ReplayState::Data {
            return None;
        }
        Some((self.pending_block.take()?, start_tag.token_index))
    }

    /// Returns the end offset of the next slice to write to `recorder`.
    fn choose_slice_end(&self, recorder: &Recorder) -> usize {
        let start = recorder.written_offset();
        let max_length = if recorder.start_offset() == 0 {
            MAX_SLICE_BYTES
        } else {
            (start - recorder.start_offset()).clamp(MIN_SLICE_BYTES, MAX_SLICE_BYTES)
        };
        let mut end = self.input.floor_char_boundary(start + max_length);
        // If a slice ends inside a token, lol_html copies the whole next slice into its buffer. Ending the
        // slice before its last `<` avoids that.
        if let Some(bracket_index) = memchr::memrchr(b'<', self.input.get_slice(start, end).as_bytes())
            && bracket_index > MIN_SLICE_BYTES
            && end < self.input.end_offset()
        {
            end = start + bracket_index;
        }
        // End the slice where the pending block might be adopted. A block that starts inside a script has a
        // spurious start tag at every `a<b`, so the attempts back off in proportion to the distance covered.
        if let Some(block) = &self.pending_block {
            let backoff = start.saturating_sub(block.recorder.start_offset()) / 8;
            if let Some(start_tag) = block.find_start_tag(start + 1 + backoff) {
                end = end.min(start_tag.offset);
            }
        }
        end
    }

    /// Emits the tokens in `self.recording`, which `recorder` produced, from `first_token_index` on. Keeps
    /// `recorder` for the next slice unless a restart is required.
    fn replay_recording(
        &mut self,
        recorder: Recorder,
        first_token_index: usize,
        sink: &mut impl TokenSink,
    ) -> Result<Progress, Error> {
        self.recorder = None;
        let has_stopped = recorder.stop_reason().is_some();
        // The consumed offset of a stopped rewriter does not include the end tags just before the stop.
        let end_offset = if has_stopped { recorder.written_offset() } else { recorder.consumed_offset() };
        match self.replayer.replay_tokens(&self.input, &self.recording, first_token_index, end_offset, sink) {
            Err(ReplayError::TagTooLarge) => return Err(self.make_tag_too_large_error()),
            // Only a rewriter that started at this offset is certain to have failed on a real start tag. An
            // older rewriter may have been in a mispredicted state.
            Err(ReplayError::RestartRequired)
                if recorder.stop_reason() == Some(StopReason::TooManyAttributes)
                    && recorder.start_offset() == self.replayer.offset =>
            {
                self.replayer.state = ReplayState::TooManyAttributes;
            }
            Err(ReplayError::RestartRequired) => {}
            Ok(()) if has_stopped || self.is_misprediction_possible(&recorder, sink) => {}
            Ok(()) if self.is_incomplete_token_too_large(&recorder) => {
                return Err(self.make_tag_too_large_error());
            }
            Ok(()) => self.recorder = Some(recorder),
        }
        Ok(Progress::Advanced)
    }

    /// Returns whether lol_html may be in the wrong state after its last token.
    ///
    /// The replay detects a misprediction only at the next token, which may never be completed: in
    /// `<svg/><script>a<b c='`, lol_html waits for the end of an attribute value.
    fn is_misprediction_possible(&self, recorder: &Recorder, sink: &impl TokenSink) -> bool {
        let is_after_raw_text_start_tag = self.recording.tokens.last().is_some_and(|token| {
            let TokenKind::StartTag { .. } = token.kind else { return false };
            let (name, _) =
                TagName::parse(self.input.get_slice(token.range.start + "<".len(), token.range.end));
            name.tag.has_any_flag(TagFlags::RAW_TEXT)
        });
        let is_at_cdata_start = self.replayer.state == ReplayState::Data
            && self.get_incomplete_token(recorder).starts_with(CDATA_START);
        is_after_raw_text_start_tag || (is_at_cdata_start && sink.is_in_xml())
    }

    /// Returns the input that has been written to `recorder` but not emitted: the start of an incomplete
    /// token.
    fn get_incomplete_token(&self, recorder: &Recorder) -> &str {
        self.input.get_slice(self.replayer.offset, recorder.written_offset())
    }

    fn is_incomplete_token_too_large(&self, recorder: &Recorder) -> bool {
        let incomplete_token = self.get_incomplete_token(recorder);
        incomplete_token.len() > self.max_tag_bytes
            && match self.replayer.state {
                ReplayState::SkippableRawText(_) => false,
                // In raw text, a short `</abc` may still turn out to be text, which has no length limit.
                ReplayState::RawText(_) => {
                    incomplete_token.len() > MAX_SLICE_BYTES && is_incomplete_end_tag(incomplete_token)
                }
                ReplayState::Data | ReplayState::CdataSection | ReplayState::TooManyAttributes => true,
            }
    }

    fn make_tag_too_large_error(&self) -> Error {
        Error::TagTooLarge { offset: self.replayer.offset as u64, limit: self.max_tag_bytes }
    }

    /// Creates a recorder that resumes at the replayer's offset, in its state. The token at that offset is
    /// known to have at least `token_length` bytes.
    fn create_recorder(&self, token_length: usize, sink: &impl TokenSink) -> Recorder {
        let state_prefix = match self.replayer.state {
            // lol_html recognizes CDATA sections only in foreign content.
            ReplayState::Data if sink.is_in_xml() => "<svg>",
            ReplayState::Data => "",
            ReplayState::RawText(tag) | ReplayState::SkippableRawText(tag) => &format!("<{}>", tag.as_str()),
            ReplayState::CdataSection => &format!("<svg>{CDATA_START}"),
            ReplayState::TooManyAttributes => "</x",
        };
        Recorder::new(state_prefix, self.replayer.offset, token_length)
    }

    /// Returns a replacement for `full_recorder`, whose buffer has no capacity for the next slice.
    ///
    /// The buffer normally contains a long tag or comment, and the replacement gets a larger buffer. The
    /// exception is a script after `<!--`, where lol_html buffers all text up to the next `<`. Text has no
    /// length limit, so it is emitted instead.
    fn replace_full_recorder(&mut self, mut full_recorder: Recorder, sink: &mut impl TokenSink) -> Recorder {
        const SCRIPT_END_TAG: &str = "</script>";
        let buffered = self.get_incomplete_token(&full_recorder);
        let is_script_text =
            self.replayer.state == ReplayState::RawText(Tag::Script) && !is_incomplete_end_tag(buffered);
        if !is_script_text {
            return self.create_recorder(buffered.len(), sink);
        }
        // The last bytes are left for the new recorder, because they may be the start of the end tag.
        let text_length = buffered.ceil_char_boundary(buffered.len() - (SCRIPT_END_TAG.len() - 1));
        let text = self.input.get_slice(self.replayer.offset, self.replayer.offset + text_length);
        self.replayer.emit_raw_text(&self.input, text, sink);
        // After `<!--<script>`, in the standard's "script data double escaped" state, `</script>` does not
        // end the script. Probe the old rewriter for that state: it consumes the end tag only if the script
        // ends.
        full_recorder.write(&format!("0{SCRIPT_END_TAG}"), &mut self.recording);
        let is_double_escaped = full_recorder.consumed_offset() != full_recorder.written_offset();
        let state_prefix = if is_double_escaped { "<script><!--<script> " } else { "<script><!-- " };
        Recorder::new(state_prefix, self.replayer.offset, 0)
    }

    /// Emits the input that is still buffered at the end of the document. Returns [`Progress::Advanced`] if
    /// that requires a restart first.
    fn finish_document(&mut self, sink: &mut impl TokenSink) -> Result<Progress, Error> {
        if let Some(mut recorder) = self.recorder.take()
            && recorder.consumed_offset() < recorder.written_offset()
        {
            recorder.finish(&mut self.recording);
            let is_just_restarted = recorder.start_offset() == self.replayer.offset;
            match self.replayer.replay_tokens(&self.input, &self.recording, 0, self.input.end_offset(), sink)
            {
                Err(ReplayError::TagTooLarge) => return Err(self.make_tag_too_large_error()),
                Err(ReplayError::RestartRequired) if !is_just_restarted => return Ok(Progress::Advanced),
                // Input that yields no token even after a restart is an incomplete tag, which browsers drop.
                Err(ReplayError::RestartRequired) | Ok(()) => self.replayer.offset = self.input.end_offset(),
            }
        }
        self.replayer.end_text_run(sink);
        Ok(Progress::Ended)
    }
}

/// Returns whether `text` starts with an end tag that has no closing `>`.
fn is_incomplete_end_tag(text: &str) -> bool {
    let Some(after_slash) = text.strip_prefix("</") else { return false };
    let (_, raw_name) = TagName::parse(after_slash);
    scan_tag(text, "</".len() + raw_name.len()).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::html::{StartTag, TokenizerState};

    #[derive(Default)]
    struct StartTagCollector {
        names: Vec<String>,
    }

    impl TokenSink for StartTagCollector {
        fn process_start_tag(&mut self, start_tag: &StartTag) -> TokenizerState {
            self.names.push(start_tag.raw_name.to_owned());
            if start_tag.tag().has_any_flag(TagFlags::RAW_TEXT) {
                TokenizerState::RawText
            } else {
                TokenizerState::Data
            }
        }
        fn process_end_tag(&mut self, _: TagName) {}
        fn process_text(&mut self, _: &str) {}
        fn process_comment(&mut self, _: &str) {}
        fn process_doctype(&mut self, _: &str) {}
        fn is_in_xml(&self) -> bool {
            false
        }
    }

    /// Tokenizes `prefix` followed by `block_text` as a speculative block. Asserts that the start tags have
    /// `expected_names`, and returns whether the block was adopted.
    fn tokenize_with_block(prefix: &str, block_text: &str, expected_names: &[&str]) -> bool {
        let mut tokenizer = Tokenizer::new(usize::MAX);
        let mut collector = StartTagCollector::default();
        tokenizer.input_buffer().push_str(prefix);
        while tokenizer.tokenize_next_slice(&mut collector).unwrap() == Progress::Advanced {}
        tokenizer.push_block(block_text, TokenizedBlock::tokenize(block_text, prefix.len()));
        while tokenizer.tokenize_next_slice(&mut collector).unwrap() == Progress::Advanced {}
        assert_eq!(collector.names, expected_names, "input: {prefix}{block_text}");
        tokenizer.recorder.is_some_and(|recorder| recorder.start_offset() == prefix.len())
    }

    /// Adoption affects only speed, so tests of the output cannot detect whether it happens.
    #[test]
    fn block_is_adopted_at_first_valid_start_tag() {
        assert!(tokenize_with_block("<p>text", "<a>", &["p", "a"]));
        assert!(tokenize_with_block("<p title='", "<i>'>x<a>", &["p", "a"]));
        assert!(tokenize_with_block("<p><!--", "<i>--><a>", &["p", "a"]));
        assert!(tokenize_with_block("<script>x", "<i></script><a>", &["script", "a"]));
    }

    #[test]
    fn block_entirely_inside_script_is_not_adopted() {
        assert!(!tokenize_with_block("<script>x", "<i><b>", &["script"]));
    }
}
