//! Serializes entries as Markdown.

use std::collections::VecDeque;
use std::sync::Arc;

use super::context::DocumentContext;
use super::entry::{Entry, EntryOffset, SizeEstimate, iter_entries};
use super::headings::HeadingPath;
use crate::chunk::Chunk;
use crate::event::Label;
use crate::event::resolved::{Block, Event, Sink};
use crate::options::Policy;
use crate::stages::markdown::Writer;
use crate::text::is_blank;

/// The maximum length of a character in UTF-8.
const MAX_CHAR_BYTES: usize = 4;

/// The number of estimated characters that must be buffered beyond a chunk while a heading is open, so that a chunk
/// that ends within the heading can name it.
pub(super) const HEADING_LOOKAHEAD_CHARS: usize = 8192;

/// Renders the candidates for one chunk, which all start at the first of `entries`.
///
/// The writer only appends, so a candidate that ends between blocks is usually a prefix of each longer
/// candidate. A search among such candidates therefore writes each entry only once.
pub(super) struct CandidateRenderer<'a> {
    entries: &'a VecDeque<Entry>,
    /// The number of leading `entries` that are repeated from the previous chunk. They are ignored when
    /// selecting the content that determines `Chunk::headings`.
    repeated_count: usize,
    /// The number of characters above which a candidate may be rejected.
    max_chars: usize,
    policy: Policy,
    renderer: ChunkRenderer,
    /// The number of leading `entries` that were passed to `renderer`.
    written_count: usize,
    /// The heading path of the first content outside a heading, once that content is written.
    body_heading_path: Option<Arc<HeadingPath>>,
    has_api_heading: bool,
    /// The candidates that are prefixes of the output and include `body_heading_path`, in ascending order.
    checkpoints: Vec<Checkpoint>,
}

/// A candidate whose Markdown is a prefix of the writer's output.
struct Checkpoint {
    entry_count: usize,
    markdown_bytes: usize,
}

impl<'a> CandidateRenderer<'a> {
    pub(super) fn new(
        entries: &'a VecDeque<Entry>,
        repeated_count: usize,
        max_chars: usize,
        policy: Policy,
    ) -> Self {
        Self {
            entries,
            repeated_count,
            max_chars,
            policy,
            renderer: ChunkRenderer::new(policy),
            written_count: 0,
            body_heading_path: None,
            has_api_heading: false,
            checkpoints: Vec::new(),
        }
    }

    /// Returns the chunk that contains the entries before `end`, or `None` if it is certain to have more than
    /// `max_chars` characters.
    pub(super) fn render_chunk(&mut self, end: EntryOffset) -> Option<Chunk> {
        self.write_entries(end.entry_index)?;
        if let Some(chunk) = self.copy_checkpoint(end) {
            debug_assert_eq!(Some(&chunk), self.create_empty_renderer().into_chunk(end).as_ref());
            return Some(chunk);
        }
        let mut renderer = self.create_empty_renderer();
        if self.written_count == end.entry_index {
            std::mem::swap(self, &mut renderer);
        }
        renderer.into_chunk(end)
    }

    /// Returns the result of [`Self::render_chunk`] without using a checkpoint. No entry after `end` may have
    /// been written.
    pub(super) fn into_chunk(mut self, end: EntryOffset) -> Option<Chunk> {
        self.write_entries(end.entry_index)?;
        let Self { entries, mut renderer, body_heading_path, .. } = self;
        if end.byte_offset > 0
            && let Some(Entry::Text { text, .. }) = entries.get(end.entry_index)
        {
            renderer.writer.push_text(&text[..end.byte_offset]);
        }
        let path = body_heading_path
            .or_else(|| find_path_of_open_heading(entries, end, &renderer.context))
            .unwrap_or_else(|| Arc::clone(renderer.context.heading_path()));
        Some(build_chunk(renderer.into_markdown(), &path))
    }

    /// Returns a renderer for the same entries that has written none of them.
    fn create_empty_renderer(&self) -> Self {
        Self::new(self.entries, self.repeated_count, self.max_chars, self.policy)
    }

    /// Writes the unwritten entries among the first `entry_count`. Returns `None` as soon as their output is
    /// certain to exceed `max_chars`.
    fn write_entries(&mut self, entry_count: usize) -> Option<()> {
        if entry_count < self.written_count {
            return Some(());
        }
        for entry in self.entries.range(self.written_count..entry_count) {
            self.check_size()?;
            if self.body_heading_path.is_none() && self.written_count >= self.repeated_count {
                self.detect_body_start(entry);
            }
            self.renderer.write_entry(entry);
            self.written_count += 1;
            if matches!(self.entries.get(self.written_count), Some(Entry::Start(_)))
                && !self.renderer.context.is_in_table()
            {
                // Outside a table, the next entry and the end of a chunk both end the open paragraph in this way.
                self.renderer.writer.push_event(Event::Boundary);
            }
            self.record_checkpoint();
        }
        self.check_size()
    }

    /// Returns `None` if the output is certain to exceed `max_chars`.
    fn check_size(&self) -> Option<()> {
        (self.renderer.writer.buffered_bytes() / MAX_CHAR_BYTES <= self.max_chars).then_some(())
    }

    /// Sets `body_heading_path` if `entry`, which must be the next entry to write, starts the chunk's body.
    fn detect_body_start(&mut self, entry: &Entry) {
        let context = &self.renderer.context;
        let is_body = match entry {
            // An API entry without a description is the chunk's first content.
            Entry::HeadingPath(next_path) => {
                let is_entry_end = self.has_api_heading && !next_path.continues(context.heading_path());
                self.has_api_heading = context.label().is_some();
                is_entry_end
            }
            _ => self.renderer.is_body_content(entry),
        };
        self.body_heading_path = is_body.then(|| Arc::clone(context.heading_path()));
    }

    /// Records a checkpoint after the written entries, if their output is a complete chunk.
    fn record_checkpoint(&mut self) {
        let writer = &self.renderer.writer;
        if self.body_heading_path.is_some() && writer.is_output_complete() {
            self.checkpoints.push(Checkpoint {
                entry_count: self.written_count,
                markdown_bytes: writer.buffered_bytes(),
            });
        }
    }

    /// Returns the chunk that ends at `end`, if there is a checkpoint at that position.
    fn copy_checkpoint(&self, end: EntryOffset) -> Option<Chunk> {
        let index = self.checkpoints.partition_point(|checkpoint| checkpoint.entry_count < end.entry_index);
        let checkpoint = self
            .checkpoints
            .get(index)
            .filter(|checkpoint| EntryOffset::before_entry(checkpoint.entry_count) == end)?;
        let markdown = &self.renderer.writer.buffered_output()[..checkpoint.markdown_bytes];
        Some(build_chunk(markdown.to_owned(), self.body_heading_path.as_ref()?))
    }
}

fn build_chunk(mut markdown: String, path: &HeadingPath) -> Chunk {
    // The initial capacity of the writer can be many times the length of a small chunk.
    markdown.shrink_to_fit();
    Chunk { markdown, headings: path.headings.clone(), anchor: path.anchor.clone(), link: None, title: None }
}

/// Returns the heading path that results from the heading or the signature that is open at `offset`, in `context`.
fn find_path_of_open_heading(
    entries: &VecDeque<Entry>,
    offset: EntryOffset,
    context: &DocumentContext,
) -> Option<Arc<HeadingPath>> {
    let is_in_signature = matches!(context.label(), Some(Label::Signature { .. }));
    if !is_in_signature && context.get_heading_level().is_none() {
        return None;
    }
    let mut size = SizeEstimate::default();
    for entry in iter_entries(entries, offset..EntryOffset::before_entry(entries.len())) {
        size.add_entry(&entry);
        match entry {
            // Only entries that are certain to be buffered are read, however the input is split.
            _ if size.exceeds_chunk_size(HEADING_LOOKAHEAD_CHARS / 2) => break,
            Entry::HeadingPath(path) => return Some(path),
            Entry::End if !is_in_signature => break,
            Entry::Label(_) if is_in_signature => break,
            _ => {}
        }
    }
    None
}

/// Returns the Markdown of `entries`, with the blocks that they leave open closed.
pub(super) fn render_markdown(entries: impl Iterator<Item = Entry>, policy: Policy) -> String {
    let mut renderer = ChunkRenderer::new(policy);
    entries.for_each(|entry| renderer.write_entry(&entry));
    renderer.into_markdown()
}

/// Converts entries back to events and passes them to a Markdown writer.
struct ChunkRenderer {
    writer: Writer,
    context: DocumentContext,
}

impl ChunkRenderer {
    fn new(policy: Policy) -> Self {
        Self { writer: Writer::new(policy), context: DocumentContext::default() }
    }

    /// Closes the open blocks, and returns the Markdown.
    fn into_markdown(mut self) -> String {
        for entry in &self.context.build_closing_entries() {
            self.write_entry(entry);
        }
        self.writer.into_markdown()
    }

    /// Writes `entry`. The start and the end of a flattened block are written as paragraph boundaries.
    fn write_entry(&mut self, entry: &Entry) {
        let was_in_block = self.context.innermost_block().is_some();
        self.context.apply_entry(entry);
        let writer = &mut self.writer;
        match (entry, self.context.innermost_block()) {
            (Entry::Text { text, .. }, _) => writer.push_text(text),
            (Entry::Inline(inline), _) => writer.push_event(Event::Inline(&inline.map(|string| &**string))),
            (Entry::Start(_), Some(block)) => writer.push_event(Event::Start(block.map(|string| &**string))),
            (Entry::End, _) if was_in_block => writer.push_event(Event::End),
            (Entry::Start(_) | Entry::End | Entry::Boundary, _) => writer.push_event(Event::Boundary),
            (Entry::ThematicBreak, _) => writer.push_event(Event::ThematicBreak),
            (Entry::MakeListLoose, _) => writer.push_event(Event::MakeListLoose),
            (Entry::HeadingPath(_) | Entry::Label(_), _) => {}
        }
    }

    /// Returns whether `entry`, which must be the next entry to write, is visible content outside a heading.
    fn is_body_content(&self, entry: &Entry) -> bool {
        let is_visible = match entry {
            Entry::Text { text, .. } => !is_blank(text),
            Entry::Inline(inline) => inline.is_visible(),
            _ => false,
        };
        is_visible
            && !self.context.is_in_heading()
            && !matches!(self.context.innermost_block(), Some(Block::Heading(_)))
    }
}
