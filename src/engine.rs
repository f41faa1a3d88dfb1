//! The sans-I/O core, which connects the stages. Input and output both move in bounded slices.
//!
//! Every API drives the engine with the same loop:
//!
//! ```text
//! for each input slice:  feed(slice), then pull_markdown() until it returns None
//! at the end of input:   end_input(), then pull_markdown() until it returns None, then summary()
//! ```

use encoding_rs::{Encoding, UTF_8};

use crate::chunk::Chunk;
use crate::error::Error;
use crate::event::{Output, Stage};
use crate::metadata::Metadata;
use crate::options::{Options, OutputKind, Page, Policy};
use crate::stages::decode::Decoder;
use crate::stages::filter::{Filter, WrapperBuffer};
use crate::stages::lookahead::{self, Lookahead};
use crate::stages::output::OutputStage;
use crate::stages::semantics::{SemanticAnalyzer, UrlResolver};
use crate::stages::tokenize::{Progress, TokenizedBlock, Tokenizer};
use crate::stages::tree::TreeBuilder;
use crate::summary::{ReplacementScanner, Summary};

/// The maximum size of a slice to pass to [`Engine::feed`], which copies its input.
pub(crate) const MAX_FEED_BYTES: usize = 64 << 10;
/// Markdown that is ready is batched up to this size, to reduce the number of writes.
const OUTPUT_BATCH_BYTES: usize = 32 << 10;

pub(crate) struct Engine {
    decoder: Decoder,
    tokenizer: Tokenizer,
    stages: TreeBuilder<WrapperBuffer<SemanticAnalyzer<Lookahead<OutputStage>>>>,
    phase: Phase,
    /// The most recently pulled Markdown, or the chunks that have not been pulled yet.
    output: Output,
    bytes_out: u64,
    /// Searches the output for replaced bytes, unless the charset was specified.
    replacement_scanner: ReplacementScanner,
}

enum Phase {
    Reading,
    Finished,
    /// The Markdown that precedes the error is returned before the error.
    Failed(Error),
}

impl Engine {
    /// Creates an engine for byte input.
    pub(crate) fn new(page: &Page, options: &Options, output_kind: OutputKind) -> Self {
        Self::build(page, options, output_kind, options.resolve_charset(page), options.max_tag_size)
    }

    /// Creates an engine for string input. A string is UTF-8 and already in memory, so the page's charset
    /// is ignored and the tag size is unlimited.
    pub(crate) fn for_text(page: &Page, options: &Options, output_kind: OutputKind) -> Self {
        Self::build(page, options, output_kind, Some(UTF_8), usize::MAX)
    }

    fn build(
        page: &Page,
        options: &Options,
        output_kind: OutputKind,
        charset: Option<&'static Encoding>,
        max_tag_size: usize,
    ) -> Self {
        let policy = Policy::new(options, output_kind);
        let url = page.url.as_ref().or(options.page.url.as_ref()).cloned();
        let next = lookahead::build_passes(OutputStage::new(output_kind, url.as_ref(), policy), policy);
        let next = SemanticAnalyzer::new(policy, UrlResolver::new(url, page, policy), next);
        let next = WrapperBuffer::new(policy, Filter::new(policy, options, next));
        Self {
            decoder: Decoder::new(charset, options.default_encoding, page.is_complete),
            tokenizer: Tokenizer::new(max_tag_size),
            stages: TreeBuilder::new(page.syntax, policy, next),
            phase: Phase::Reading,
            output: Output::default(),
            bytes_out: 0,
            replacement_scanner: ReplacementScanner::default(),
        }
    }

    /// Decodes and buffers `bytes`. They are converted by [`pull_markdown`](Self::pull_markdown).
    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        self.decoder.decode(bytes, self.tokenizer.input_buffer());
    }

    /// Buffers `text`. The engine must have been created with [`for_text`](Self::for_text).
    pub(crate) fn feed_text(&mut self, text: &str) {
        self.decoder.push_text(text, self.tokenizer.input_buffer());
    }

    /// Buffers `text` together with `block`, the tokens that another thread produced for it.
    pub(crate) fn feed_block(&mut self, text: &str, block: TokenizedBlock) {
        self.tokenizer.push_block(text, block);
    }

    /// Decodes all later input with `decoder`. Finishes the previous decoder, and returns it.
    pub(crate) fn replace_decoder(&mut self, decoder: Decoder) -> Decoder {
        self.decoder.finish(self.tokenizer.input_buffer());
        std::mem::replace(&mut self.decoder, decoder)
    }

    /// Signals that no more input follows.
    pub(crate) fn end_input(&mut self) {
        self.decoder.finish(self.tokenizer.input_buffer());
        self.tokenizer.end_input();
    }

    /// Returns the next batch of Markdown, or `None` if all buffered input has been converted.
    ///
    /// A batch is never empty, and is smaller than 64 KiB.
    pub(crate) fn pull_markdown(&mut self) -> Result<Option<&str>, Error> {
        self.output.markdown.clear();
        while self.output.markdown.len() < OUTPUT_BATCH_BYTES {
            let length = self.output.markdown.len();
            self.stages.pull_output(&mut self.output);
            if self.output.markdown.len() == length && !self.advance_tokenizer() {
                break;
            }
        }
        let markdown = self.output.markdown.as_str();
        self.bytes_out += markdown.len() as u64;
        if !markdown.is_empty() && !self.decoder.has_specified_charset() {
            self.replacement_scanner.scan_slice(markdown);
        }
        self.check_failure((!markdown.is_empty()).then_some(markdown))
    }

    /// Returns the batch from the last call of [`pull_markdown`](Self::pull_markdown), which is empty if that call
    /// returned none.
    pub(crate) fn last_markdown(&self) -> &str {
        &self.output.markdown
    }

    /// Returns the next chunk, or `None` if all buffered input has been converted. The engine must have
    /// been created with [`OutputKind::Chunks`].
    pub(crate) fn pull_chunk(&mut self) -> Result<Option<Chunk>, Error> {
        while self.output.chunks.is_empty() {
            self.stages.pull_output(&mut self.output);
            if self.output.chunks.is_empty() && !self.advance_tokenizer() {
                break;
            }
        }
        let chunk = self.output.chunks.pop_front();
        self.bytes_out += chunk.as_ref().map_or(0, |chunk| chunk.markdown.len() as u64);
        if let Some(chunk) = &chunk
            && !self.decoder.has_specified_charset()
        {
            for text in chunk.headings.iter().chain(&chunk.title).chain([&chunk.markdown]) {
                self.replacement_scanner.scan_slice(text);
            }
        }
        self.check_failure(chunk)
    }

    /// Returns `output`, or the stored error once all output that precedes the error has been pulled.
    fn check_failure<T>(&self, output: Option<T>) -> Result<Option<T>, Error> {
        match (output, &self.phase) {
            (None, Phase::Failed(error)) => Err(error.duplicate()),
            (output, _) => Ok(output),
        }
    }

    /// Passes the next tokens to the stages. Returns `false` if the input is exhausted.
    fn advance_tokenizer(&mut self) -> bool {
        let Phase::Reading = self.phase else { return false };
        match self.tokenizer.tokenize_next_slice(&mut self.stages) {
            Ok(Progress::Advanced) => {}
            Ok(Progress::NeedsInput) => return false,
            Ok(Progress::Ended) => {
                self.stages.finish();
                self.phase = Phase::Finished;
            }
            Err(error) => self.phase = Phase::Failed(error),
        }
        true
    }

    pub(crate) fn metadata(&self) -> Metadata {
        self.stages.metadata()
    }

    pub(crate) fn summary(&self) -> Summary {
        self.summarize_with(&self.decoder)
    }

    /// Returns the summary for input that `decoder` has decoded, as for [`feed_block`](Self::feed_block).
    pub(crate) fn summarize_with(&self, decoder: &Decoder) -> Summary {
        let mut summary = Summary { bytes_out: self.bytes_out, ..Summary::new() };
        decoder.update_summary(&mut summary);
        summary.needs_charset = summary.has_undeclared_bad_bytes() && self.replacement_scanner.has_match();
        self.tokenizer.update_summary(&mut summary);
        self.stages.update_summary(&mut summary);
        summary
    }
}
