//! Buffers events, and emits a chunk whenever the buffer exceeds the chunk size.

use std::collections::VecDeque;

use url::Url;

use super::budget::{Measurement, SizeBudget};
use super::context::DocumentContext;
use super::entry::{Entry, EntryOffset, SizeEstimate};
use super::headings::{HeadingKind, HeadingTracker};
use super::origin::PageOrigin;
use super::overlap::find_overlap_start;
use super::pending_link::PendingLink;
use super::render::{CandidateRenderer, HEADING_LOOKAHEAD_CHARS};
use super::selection::select_split_point;
use super::simplify::remove_markup;
use super::split_points::SplitPoint;
use super::whitespace::WhitespaceState;
use crate::chunk::Chunk;
use crate::event::resolved::{Block, Event, Sink};
use crate::event::{Inline, Label, Marker, Output, Stage};
use crate::options::{ChunkOptions, Policy};
use crate::summary::Summary;

/// The number of predicted split points that are measured, before a binary search replaces the prediction.
const MAX_PREDICTION_ATTEMPTS: usize = 3;

/// The number of finished chunks from which `is_full` returns `true`, until the chunks are pulled.
const HIGH_WATER_MARK_CHUNKS: usize = 16;

/// A chunk that was rendered from the start of the buffer up to `end`.
struct MeasuredChunk {
    end: EntryOffset,
    chunk: Chunk,
    /// The size of the chunk, in the caller's unit.
    size: usize,
}

/// The output stage that converts resolved events to chunks.
pub(crate) struct Chunker {
    budget: SizeBudget,
    /// The maximum size of an overlap, in the caller's unit.
    max_overlap: usize,
    origin: PageOrigin,
    policy: Policy,
    /// The entries that start the next chunk. They are self-contained: every enclosing block and style is
    /// opened by one of them.
    entries: VecDeque<Entry>,
    /// The number of leading `entries` that only reopen the blocks and styles closed by the previous chunk.
    reopened_count: usize,
    /// The number of `entries` after the reopening entries that repeat the end of the previous chunk.
    overlap_count: usize,
    /// The most recently measured chunk that fits. It is cached because the same split point is often selected again.
    measured_chunk: Option<MeasuredChunk>,
    /// The estimated size of `entries`.
    buffered_size: SizeEstimate,
    /// A link that follows `entries` and has no content yet.
    pending_link: Option<PendingLink>,
    headings: HeadingTracker,
    whitespace: WhitespaceState,
    /// The number of open blocks, counted from the open table inward, or 0 outside a table. A heading in a
    /// table does not start a section.
    depth_in_table: usize,
    finished_chunks: Vec<Chunk>,
    has_emitted_chunk: bool,
    simplification_count: u64,
}

impl Chunker {
    pub(crate) fn new(options: &ChunkOptions, page_url: Option<Url>, policy: Policy) -> Self {
        Self {
            budget: SizeBudget::new(options),
            max_overlap: options.overlap,
            origin: PageOrigin::new(page_url),
            policy,
            entries: VecDeque::new(),
            reopened_count: 0,
            overlap_count: 0,
            measured_chunk: None,
            buffered_size: SizeEstimate::default(),
            pending_link: None,
            headings: HeadingTracker::default(),
            whitespace: WhitespaceState::Skip,
            depth_in_table: 0,
            finished_chunks: Vec::new(),
            has_emitted_chunk: false,
            simplification_count: 0,
        }
    }

    /// Adds `entry` to the pending link if there is one, and to the buffer otherwise.
    fn push_entry(&mut self, entry: Entry) {
        match (&entry, &mut self.pending_link) {
            (Entry::Inline(Inline::LinkStart { .. }), _) => {
                self.flush_pending_link();
                self.pending_link = Some(PendingLink::new(entry));
            }
            (_, None) => self.buffer_entry(entry),
            (Entry::Inline(Inline::LinkEnd), Some(_)) => self.discard_pending_link(),
            (_, Some(link)) => {
                link.push_entry(entry);
                if link.should_flush(self.budget.max_rendered_chars()) {
                    self.flush_pending_link();
                }
            }
        }
    }

    /// Buffers the start of the pending link and the entries after it.
    fn flush_pending_link(&mut self) {
        if let Some(link) = self.pending_link.take() {
            self.buffer_entry(link.start_entry);
            for entry in link.inner_entries {
                self.buffer_entry(entry);
            }
        }
    }

    /// Discards the start of the pending link, and buffers the entries after it.
    fn discard_pending_link(&mut self) {
        if let Some(link) = self.pending_link.take() {
            for entry in link.inner_entries {
                self.buffer_entry(entry);
            }
        }
    }

    /// Appends `entry` to the buffer, and emits the chunks that it completes.
    fn buffer_entry(&mut self, entry: Entry) {
        self.buffered_size.add_entry(&entry);
        self.entries.push_back(entry);
        self.split_excess();
    }

    /// Emits chunks until the buffer no longer exceeds the budget.
    fn split_excess(&mut self) {
        let lookahead_chars = if self.headings.has_open_heading() { HEADING_LOOKAHEAD_CHARS } else { 0 };
        while self
            .buffered_size
            .exceeds_chunk_size(self.budget.max_buffered_chars().saturating_add(lookahead_chars))
        {
            self.split_or_simplify();
        }
    }

    /// Returns the number of leading entries that are repeated from the previous chunk.
    fn count_repeated_entries(&self) -> usize {
        self.reopened_count + self.overlap_count
    }

    /// Returns the chunk that ends at `end`, or `None` if it is certain to exceed `max_chars` characters.
    fn render_up_to(&self, end: EntryOffset, max_chars: usize) -> Option<Chunk> {
        self.create_renderer(max_chars).into_chunk(end)
    }

    fn create_renderer(&self, max_chars: usize) -> CandidateRenderer<'_> {
        CandidateRenderer::new(&self.entries, self.count_repeated_entries(), max_chars, self.policy)
    }

    /// Returns the size of the chunk that ends at `end`, or `usize::MAX` if it is too long to be rendered. Stores
    /// the chunk in `cache` if it fits.
    fn measure_chunk(
        &self,
        end: EntryOffset,
        renderer: &mut CandidateRenderer,
        cache: &mut Option<MeasuredChunk>,
    ) -> usize {
        if let Some(cached) = cache.as_ref().filter(|cached| cached.end == end) {
            return cached.size;
        }
        let Some(chunk) = renderer.render_chunk(end) else { return usize::MAX };
        let size = if chunk.markdown.is_empty() { 0 } else { self.budget.measure_text(&chunk.markdown) };
        if size <= self.budget.max_size() {
            *cache = Some(MeasuredChunk { end, chunk, size });
        }
        size
    }

    /// Queues `chunk` for output, unless it is empty or contains only repeated entries.
    fn emit_chunk(&mut self, mut chunk: Chunk) {
        // No-break spaces count towards the size estimate but may produce no output, so they can fill a chunk
        // that contains only a reopened `-` or `[^1]:`.
        let has_only_repeated_entries = || {
            self.render_up_to(EntryOffset::before_entry(self.count_repeated_entries()), chunk.markdown.len())
                .is_some_and(|repeated| repeated.markdown == chunk.markdown)
        };
        if !chunk.markdown.is_empty() && !has_only_repeated_entries() {
            self.origin.annotate_chunk(&mut chunk);
            self.has_emitted_chunk = true;
            self.finished_chunks.push(chunk);
        }
    }

    /// Emits one chunk from the start of the buffer. If that is not possible yet, raises the budget, drops the
    /// overlap or removes markup instead, so that a later call can succeed.
    fn split_or_simplify(&mut self) {
        // If reopened markup could fill most of each chunk, the output would be out of proportion to the
        // input.
        let reopened_size = SizeEstimate::from_entries(self.entries.range(..self.reopened_count));
        if reopened_size.char_count > self.budget.max_chars() / 4 * 3 {
            self.simplify_entries(self.reopened_count);
            return;
        }
        let mut cache = self.measured_chunk.take();
        let (selection, has_overflowed) = self.select_split(&mut cache);
        match (selection, cache) {
            (Ok(point), Some(measured)) => self.try_split_at(&point, measured, has_overflowed),
            // The prediction does not prove that the first split point is out of reach.
            (Err(None), _) if self.budget.try_raise_prediction(self.budget.max_chars().saturating_mul(2)) => {
            }
            (Err(Some(first_point)), _) => self.simplify_or_split_at(first_point.offset),
            _ => self.simplify_entries(self.count_entries_to_overflow()),
        }
    }

    /// Returns the result of [`select_split_point`], and whether a larger chunk was measured and did not fit.
    /// The selected chunk is left in `cache`.
    fn select_split(
        &self,
        cache: &mut Option<MeasuredChunk>,
    ) -> (Result<SplitPoint, Option<SplitPoint>>, bool) {
        let repeated_count = self.count_repeated_entries();
        let max_size = self.budget.max_size();
        let mut max_chars = self.budget.max_chars();
        let mut renderer = self.create_renderer(self.budget.max_rendered_chars());
        let attempt_count = if self.budget.is_prediction() { MAX_PREDICTION_ATTEMPTS } else { 0 };
        for attempt in 0..attempt_count {
            let Ok(point) = select_split_point(&self.entries, repeated_count, max_chars, |_| true) else {
                break;
            };
            let size = self.measure_chunk(point.offset, &mut renderer, cache);
            if size <= max_size {
                return (Ok(point), attempt > 0);
            }
            max_chars =
                self.budget.scale_to_fit(Measurement { estimated_chars: point.preceding_chars, size });
        }
        let fits = |point: &SplitPoint| self.measure_chunk(point.offset, &mut renderer, cache) <= max_size;
        (select_split_point(&self.entries, repeated_count, self.budget.max_chars(), fits), true)
    }

    /// Emits the `measured` chunk, which ends at `point`, unless a larger budget or the removal of the overlap
    /// may allow a better split.
    fn try_split_at(&mut self, point: &SplitPoint, measured: MeasuredChunk, has_overflowed: bool) {
        let measurement = Measurement { estimated_chars: point.preceding_chars, size: measured.size };
        if !has_overflowed && self.budget.try_extend(measurement) {
            self.measured_chunk = Some(measured);
            return;
        }
        if !point.is_between_sentences() && self.try_drop_overlap() {
            return;
        }
        self.budget.record_chunk(measurement);
        self.emit_chunk(measured.chunk);
        let Self { entries, reopened_count, max_overlap, budget, policy, .. } = &*self;
        match find_overlap_start(entries, *reopened_count, point, *max_overlap, budget, *policy) {
            Some(overlap_start) => {
                let end_index = self.split_text_entry(point.offset);
                let following_count = self.entries.len() - end_index;
                self.start_chunk_at(overlap_start);
                self.overlap_count = self.entries.len() - following_count - self.reopened_count;
            }
            None => self.start_chunk_at(point.offset),
        }
    }

    /// Removes the overlap from the start of the buffer. Returns `false` if there is none.
    fn try_drop_overlap(&mut self) -> bool {
        let has_overlap = self.overlap_count > 0;
        if has_overlap {
            self.start_chunk_at(EntryOffset::before_entry(self.count_repeated_entries()));
        }
        has_overlap
    }

    /// Returns the smallest number of leading entries that exceeds the chunk size, or the total number of
    /// entries if all of them fit.
    fn count_entries_to_overflow(&self) -> usize {
        let mut size = SizeEstimate::default();
        let overflow_index = self.entries.iter().position(|entry| {
            size.add_entry(entry);
            size.exceeds_chunk_size(self.budget.max_chars())
        });
        overflow_index.map_or(self.entries.len(), |index| index + 1)
    }

    /// Handles a first split point at `offset` whose chunk does not fit.
    fn simplify_or_split_at(&mut self, offset: EntryOffset) {
        if !self.try_simplify_entries(offset.entry_index + 1) {
            self.force_split(offset);
        }
    }

    /// Removes the markup of one of the first `entry_count` entries, or emits them if they have none.
    fn simplify_entries(&mut self, entry_count: usize) {
        if !self.try_simplify_entries(entry_count) {
            self.force_split(EntryOffset::before_entry(entry_count));
        }
    }

    /// Removes the overlap, or else the markup of one of the first `entry_count` entries. Returns `false` if
    /// there is neither.
    fn try_simplify_entries(&mut self, entry_count: usize) -> bool {
        if self.try_drop_overlap() {
            return true;
        }
        let entry_count = entry_count.min(self.entries.len());
        let max_chars = self.budget.predict_chars(self.budget.max_size());
        if !remove_markup(&mut self.entries, &mut self.reopened_count, entry_count, max_chars) {
            return false;
        }
        self.simplification_count += 1;
        self.buffered_size = SizeEstimate::from_entries(&self.entries);
        // Regenerate the reopening entries, so that a table flattened to paragraphs does not repeat its
        // header.
        self.start_chunk_at(EntryOffset::before_entry(self.reopened_count));
        true
    }

    /// Emits the chunk that ends at `offset`, regardless of its size. A length function may exceed the size for
    /// a single character, and an oversized chunk is preferable to lost text.
    fn force_split(&mut self, offset: EntryOffset) {
        debug_assert!(
            self.budget.is_prediction(),
            "entries without markup must have a split point that fits"
        );
        if let Some(chunk) = self.render_up_to(offset, usize::MAX) {
            let estimated_chars = chunk.markdown.chars().count();
            self.budget.record_chunk(Measurement { estimated_chars, size: self.budget.max_size() });
            self.emit_chunk(chunk);
        }
        self.start_chunk_at(offset);
    }

    /// Splits the text entry that contains `offset`, if any. Returns the index of the entry at `offset`.
    fn split_text_entry(&mut self, offset: EntryOffset) -> usize {
        match self.entries.get(offset.entry_index) {
            Some(Entry::Text { text, .. }) if offset.byte_offset > 0 => {
                let (head, tail) = text.split_at(offset.byte_offset);
                let (head, tail) = (Entry::from_text(head), Entry::from_text(tail));
                self.entries[offset.entry_index] = tail;
                self.entries.insert(offset.entry_index, head);
                offset.entry_index + 1
            }
            _ => offset.entry_index,
        }
    }

    /// Replaces the entries before `offset` with entries that reopen the blocks and styles open at `offset`.
    fn start_chunk_at(&mut self, offset: EntryOffset) {
        let consumed_count = self.split_text_entry(offset);
        self.buffered_size -= SizeEstimate::from_entries(self.entries.range(..consumed_count));
        let mut context = DocumentContext::default();
        for entry in self.entries.drain(..consumed_count) {
            context.apply_entry(&entry);
        }
        let reopening_entries = context.build_reopening_entries();
        self.reopened_count = reopening_entries.len();
        self.overlap_count = 0;
        self.measured_chunk = None;
        for entry in reopening_entries.into_iter().rev() {
            self.buffered_size.add_entry(&entry);
            self.entries.push_front(entry);
        }
    }

    fn push_marker(&mut self, marker: Marker) {
        let heading_path = match marker {
            Marker::LabelStart(_) if self.depth_in_table > 0 => None,
            Marker::LabelStart(label) => {
                if let Label::Signature { depth } = label {
                    self.headings.start_heading(HeadingKind::Signature(depth));
                }
                self.push_entry(Entry::Label(Some(label)));
                None
            }
            Marker::LabelEnd => self.headings.end_label(),
            Marker::EntryEnd { depth } => self.headings.end_entries(depth),
        };
        if let Some(heading_path) = heading_path {
            self.push_entry(Entry::HeadingPath(heading_path));
        }
        if marker == Marker::LabelEnd {
            self.push_entry(Entry::Label(None));
        }
    }

    fn start_block(&mut self, block: Block<&str>) {
        if self.depth_in_table > 0 || matches!(block, Block::Table) {
            self.depth_in_table += 1;
        }
        match block {
            Block::Heading(level) if self.depth_in_table == 0 => {
                self.headings.start_heading(HeadingKind::Element(level))
            }
            Block::Code { .. } => self.whitespace = WhitespaceState::Preserve,
            _ => {}
        }
        self.push_entry(Entry::Start(Some(block.map(|&string| string.into()))));
    }

    fn end_block(&mut self) {
        self.depth_in_table = self.depth_in_table.saturating_sub(1);
        if let Some(heading_path) = self.headings.end_block() {
            self.push_entry(Entry::HeadingPath(heading_path));
        }
        self.push_entry(Entry::End);
    }
}

impl Sink for Chunker {
    fn push_text(&mut self, text: &str) {
        let text = self.whitespace.collapse_text(text);
        if !text.is_empty() {
            self.headings.push_text(&text);
            self.push_entry(Entry::from_text(&text));
        }
    }

    fn push_event(&mut self, event: Event) {
        match event {
            Event::Inline(&Inline::Marker(marker)) => return self.push_marker(marker),
            Event::Inline(Inline::HeadingId(id)) => return self.headings.set_id(id),
            Event::Field(field, value) => return self.origin.set_field(field, value),
            Event::Inline(_) | Event::MakeListLoose if self.whitespace == WhitespaceState::Preserve => {}
            Event::Inline(_) | Event::MakeListLoose => self.whitespace = WhitespaceState::Collapse,
            _ => self.whitespace = WhitespaceState::Skip,
        }
        match event {
            Event::Field(..) => {}
            Event::Start(block) => self.start_block(block),
            Event::End => self.end_block(),
            Event::Boundary => {
                self.headings.push_text(" ");
                self.push_entry(Entry::Boundary);
            }
            Event::ThematicBreak => self.push_entry(Entry::ThematicBreak),
            Event::MakeListLoose => self.push_entry(Entry::MakeListLoose),
            Event::Inline(inline) => {
                self.headings.push_inline(inline);
                self.push_entry(Entry::Inline(inline.map(|&string| string.into())));
            }
        }
    }

    fn is_full(&self) -> bool {
        self.finished_chunks.len() >= HIGH_WATER_MARK_CHUNKS
    }
}

impl Stage for Chunker {
    fn finish(&mut self) {
        self.discard_pending_link();
        let mut last_chunk = None;
        loop {
            let end = EntryOffset::before_entry(self.entries.len());
            self.measure_chunk(
                end,
                &mut self.create_renderer(self.budget.max_rendered_chars()),
                &mut last_chunk,
            );
            if let Some(measured) = last_chunk {
                self.emit_chunk(measured.chunk);
                return;
            }
            self.split_or_simplify();
            // The budget may have shrunk. Measuring a long remainder after each chunk would take quadratic time.
            self.split_excess();
        }
    }

    fn pull_output(&mut self, output: &mut Output) {
        output.chunks.extend(self.finished_chunks.drain(..));
    }

    fn update_summary(&self, summary: &mut Summary) {
        if self.has_emitted_chunk {
            summary.unwritten_text = None;
        }
        summary.values_cut += self.simplification_count;
    }
}
