//! Runs a lol_html rewriter whose handlers record the kind and byte range of each token.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::LazyLock;

use lol_html::errors::RewritingError;
use lol_html::html_content::{Comment, Doctype, SourceLocation, TextChunk, TextType};
use lol_html::send::{DocumentContentHandlers, Element, ElementContentHandlers, HtmlRewriter, Settings};
use lol_html::{HandlerResult, MemorySettings, OutputSink, Selector};

use crate::html::Attribute;

/// The maximum input that is tokenized in one step. A slice of this size and its tokens fit in the CPU cache.
pub(super) const MAX_SLICE_BYTES: usize = 16 << 10;
/// The maximum number of attributes that are recorded for one tag. Further attributes are ignored.
pub(super) const MAX_ATTRIBUTE_COUNT: usize = 1 << 16;
/// lol_html's memory limit for its element stack and the attributes of one tag. It is sufficient for
/// [`MAX_ATTRIBUTE_COUNT`] attributes.
const WORKING_MEMORY_BYTES: usize = 6 << 20;
/// The number of start tags after which a rewriter stops and must be replaced. lol_html's element stack
/// grows without bound where end tags are omitted, as in `<tr><td>a<td>b`.
const MAX_START_TAG_COUNT: usize = 2048;
/// lol_html copies tag names onto its stack, so a long name counts as one extra start tag per this length.
const NAME_BYTES_PER_START_TAG: usize = 64;

static UNIVERSAL_SELECTOR: LazyLock<Selector> =
    LazyLock::new(|| "*".parse().expect("`*` is a valid selector"));

/// A token reported by lol_html. End tags are not recorded: they lie in the gaps between tokens.
pub(super) struct Token {
    pub(super) kind: TokenKind,
    /// The token's byte range in the document.
    pub(super) range: Range<usize>,
}

#[derive(PartialEq)]
pub(super) enum TokenKind {
    StartTag {
        /// The indices of the tag's attributes in [`Recording::attributes`].
        attribute_indices: Range<usize>,
        is_self_closing: bool,
    },
    /// Text in the data state or in a CDATA section.
    Text,
    /// Text that lol_html tokenized as the content of a raw text element, such as `script` or `title`.
    RawText,
    Comment,
    Doctype,
}

/// The tokens recorded by one call to [`Recorder::write`] or [`Recorder::finish`].
#[derive(Default)]
pub(super) struct Recording {
    pub(super) tokens: Vec<Token>,
    /// The attributes of all start tags in `tokens`, concatenated.
    pub(super) attributes: Vec<Attribute>,
}

/// The reason that a rewriter stopped permanently. It always stops before a start tag.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StopReason {
    /// The rewriter reached [`MAX_START_TAG_COUNT`].
    StartTagLimit,
    /// The attributes of one tag exceeded [`WORKING_MEMORY_BYTES`].
    TooManyAttributes,
}

/// A lol_html rewriter and its progress through the document. All offsets are in bytes from the start of
/// the document.
pub(super) struct Recorder {
    /// `None` after the rewriter has stopped or the document has ended.
    rewriter: Option<Rewriter>,
    counters: RewriterCounters,
    written_offset: usize,
    /// The number of unconsumed bytes that fit in lol_html's preallocated buffer.
    capacity: usize,
    stop_reason: Option<StopReason>,
}

type Rewriter = HtmlRewriter<'static, ByteCountingSink>;

impl Recorder {
    /// Creates a recorder for the input from `start_offset` on.
    ///
    /// `state_prefix` is synthetic markup, such as `<script>`, that puts lol_html into the correct state for
    /// `start_offset`. Its tokens are discarded. The buffer is sized for an incomplete token of more than
    /// twice `token_length`.
    pub(super) fn new(state_prefix: &str, start_offset: usize, token_length: usize) -> Self {
        let capacity = 2 * (token_length + MAX_SLICE_BYTES);
        // lol_html grows its buffer only by the missing amount, so a long tag would take quadratic time
        // without preallocation.
        let buffer_size = state_prefix.len() + capacity;
        let memory_settings = MemorySettings::new()
            .with_preallocated_parsing_buffer_size(buffer_size)
            .with_max_allowed_memory_usage(buffer_size + WORKING_MEMORY_BYTES);
        // Strict mode fails on markup that is ambiguous without a tree. The replay resolves such cases.
        let settings = build_handler_settings().with_strict(false).with_memory_settings(memory_settings);
        let mut recorder = Self {
            rewriter: Some(HtmlRewriter::new(settings, ByteCountingSink)),
            counters: RewriterCounters {
                start_offset,
                state_prefix_length: state_prefix.len(),
                ..RewriterCounters::default()
            },
            written_offset: start_offset,
            capacity,
            stop_reason: None,
        };
        if !state_prefix.is_empty() {
            recorder.write(state_prefix, &mut Recording::default());
            recorder.written_offset = start_offset;
        }
        recorder
    }

    /// Tokenizes `text`, the next part of the input. Replaces the contents of `recording` with the new
    /// tokens.
    pub(super) fn write(&mut self, text: &str, recording: &mut Recording) {
        self.written_offset += text.len();
        self.record_tokens(recording, |rewriter| {
            rewriter.as_mut().map(|rewriter| rewriter.write(text.as_bytes()))
        });
    }

    /// Ends the input. Replaces the contents of `recording` with the tokens that lol_html was still
    /// buffering.
    pub(super) fn finish(&mut self, recording: &mut Recording) {
        self.record_tokens(recording, |rewriter| rewriter.take().map(Rewriter::end));
    }

    /// Clears `recording` and, unless the rewriter has stopped, calls `run_rewriter` while the handlers
    /// append to `recording`.
    fn record_tokens(
        &mut self,
        recording: &mut Recording,
        run_rewriter: impl FnOnce(&mut Option<Rewriter>) -> Option<Result<(), RewritingError>>,
    ) {
        recording.tokens.clear();
        recording.attributes.clear();
        if self.rewriter.is_none() {
            return;
        }
        HANDLER_STATE.set(HandlerState { recording: std::mem::take(recording), counters: self.counters });
        self.stop_reason = run_rewriter(&mut self.rewriter).and_then(Result::err).map(|error| match error {
            RewritingError::MemoryLimitExceeded(_) => StopReason::TooManyAttributes,
            _ => StopReason::StartTagLimit,
        });
        let handler_state = HANDLER_STATE.take();
        *recording = handler_state.recording;
        self.counters = handler_state.counters;
        self.counters.output_byte_count += OUTPUT_BYTE_COUNT.take();
        if self.stop_reason.is_some() {
            // lol_html panics if a rewriter is used after an error.
            self.rewriter = None;
        }
    }

    /// Returns the offset at which this recorder started.
    pub(super) fn start_offset(&self) -> usize {
        self.counters.start_offset
    }

    /// Returns the end offset of the input written so far.
    pub(super) fn written_offset(&self) -> usize {
        self.written_offset
    }

    /// Returns the end offset of the last complete token. lol_html buffers the input after that offset.
    pub(super) fn consumed_offset(&self) -> usize {
        self.counters.to_document_offset(self.counters.output_byte_count)
    }

    /// Returns whether `length` more bytes can be written without growing lol_html's buffer.
    pub(super) fn has_capacity_for(&self, length: usize) -> bool {
        self.written_offset - self.consumed_offset() + length <= self.capacity
    }

    pub(super) fn stop_reason(&self) -> Option<StopReason> {
        self.stop_reason
    }
}

/// Returns rewriter settings with handlers that record every token in [`HANDLER_STATE`].
fn build_handler_settings() -> Settings<'static, 'static> {
    let element_handlers = ElementContentHandlers::default().element(|element: &mut Element| {
        HANDLER_STATE.with_borrow_mut(|state| state.record_start_tag(element))
    });
    let document_handlers = DocumentContentHandlers::default()
        .text(|chunk: &mut TextChunk| {
            // lol_html ends each text run with an empty chunk.
            if !chunk.as_str().is_empty() {
                handle_text_chunk(chunk);
            }
            Ok(())
        })
        .comments(|comment: &mut Comment| {
            HANDLER_STATE
                .with_borrow_mut(|state| state.record_token(TokenKind::Comment, comment.source_location()));
            Ok(())
        })
        .doctype(|doctype: &mut Doctype| {
            HANDLER_STATE
                .with_borrow_mut(|state| state.record_token(TokenKind::Doctype, doctype.source_location()));
            Ok(())
        });
    Settings::new_send()
        .append_element_content_handler((Cow::Borrowed(&*UNIVERSAL_SELECTOR), element_handlers))
        .append_document_content_handler(document_handlers)
}

#[inline(never)]
fn handle_text_chunk(chunk: &TextChunk) {
    HANDLER_STATE.with_borrow_mut(|state| state.record_text(chunk));
}

thread_local! {
    /// The state that the handlers update. A recorder moves its state here for the duration of one write.
    /// If the handlers shared ownership of the state instead, they would have to lock a mutex for each
    /// token, because a conversion can move between threads.
    static HANDLER_STATE: RefCell<HandlerState> = RefCell::default();
    /// The number of bytes that [`ByteCountingSink`] has received during the current write.
    static OUTPUT_BYTE_COUNT: Cell<usize> = const { Cell::new(0) };
}

/// The values that persist for the lifetime of one rewriter.
#[derive(Clone, Copy, Default)]
struct RewriterCounters {
    /// The document offset of the first byte after the state prefix.
    start_offset: usize,
    state_prefix_length: usize,
    /// The number of start tags so far, weighted by [`NAME_BYTES_PER_START_TAG`].
    start_tag_count: usize,
    /// The total number of bytes that [`ByteCountingSink`] has received.
    output_byte_count: usize,
}

impl RewriterCounters {
    /// Converts `rewriter_offset`, which is relative to the start of the state prefix, to a document offset.
    fn to_document_offset(self, rewriter_offset: usize) -> usize {
        self.start_offset + rewriter_offset.saturating_sub(self.state_prefix_length)
    }

    fn to_document_range(self, location: SourceLocation) -> Range<usize> {
        self.to_document_offset(location.bytes().start)..self.to_document_offset(location.bytes().end)
    }
}

#[derive(Default)]
struct HandlerState {
    recording: Recording,
    counters: RewriterCounters,
}

impl HandlerState {
    fn record_token(&mut self, kind: TokenKind, location: SourceLocation) {
        self.recording.tokens.push(Token { kind, range: self.counters.to_document_range(location) });
    }

    /// Records a start tag. Reads only source locations, because lol_html allocates a `String` for each name
    /// or value that it returns.
    ///
    /// # Errors
    ///
    /// Fails at [`MAX_START_TAG_COUNT`]. Returning an error is how a handler stops the rewriter.
    fn record_start_tag(&mut self, element: &Element) -> HandlerResult {
        if self.counters.start_tag_count >= MAX_START_TAG_COUNT {
            return Err("the rewriter reached its start tag limit".into());
        }
        let tag_range = element.source_location().bytes();
        let to_relative_range = |location: SourceLocation| {
            location.bytes().start - tag_range.start..location.bytes().end - tag_range.start
        };
        let attributes = &mut self.recording.attributes;
        let first_index = attributes.len();
        attributes.extend(element.attributes().iter().take(MAX_ATTRIBUTE_COUNT).map(|attribute| Attribute {
            name: attribute.name_source_location().map_or(0..0, to_relative_range),
            value: attribute.value_source_location().map_or(0..0, to_relative_range),
        }));
        // The tag name ends before the first attribute, or else before the end of the tag.
        let max_name_length =
            attributes.get(first_index).map_or(tag_range.len(), |attribute| attribute.name.start);
        self.counters.start_tag_count += 1 + max_name_length / NAME_BYTES_PER_START_TAG;
        let kind = TokenKind::StartTag {
            attribute_indices: first_index..attributes.len(),
            is_self_closing: element.is_self_closing(),
        };
        self.record_token(kind, element.source_location());
        Ok(())
    }

    fn record_text(&mut self, chunk: &TextChunk) {
        let kind = match chunk.text_type() {
            TextType::Data | TextType::CDataSection => TokenKind::Text,
            TextType::RCData | TextType::RawText | TextType::ScriptData | TextType::PlainText => {
                TokenKind::RawText
            }
        };
        let range = self.counters.to_document_range(chunk.source_location());
        match self.recording.tokens.last_mut() {
            // Merge adjacent chunks. lol_html splits text at every `<`, so a script can have thousands.
            Some(previous) if previous.range.end == range.start && previous.kind == kind => {
                previous.range.end = range.end;
            }
            _ => self.recording.tokens.push(Token { kind, range }),
        }
    }
}

/// The rewriter's output sink. The handlers modify nothing, so the output length equals the length of the
/// input that lol_html has consumed.
struct ByteCountingSink;

impl OutputSink for ByteCountingSink {
    fn handle_chunk(&mut self, chunk: &[u8]) {
        OUTPUT_BYTE_COUNT.set(OUTPUT_BYTE_COUNT.get() + chunk.len());
    }
}
