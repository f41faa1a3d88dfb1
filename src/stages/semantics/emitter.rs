//! Sends events and text to the next stage.
//!
//! The emitter drops whitespace and duplicate boundaries between blocks. It also flushes the output that is
//! deferred until the next content: the front matter, anchors, and the prefixes of user rules.

use super::page_metadata::PageMetadata;
use super::urls::UrlResolver;
use crate::event::unresolved::{Container, ContainerKind, Event, RedundantKind, Sink};
use crate::event::{Alert, Inline, Output, Stage};
use crate::html::{StartTag, Tag};
use crate::metadata::Metadata;
use crate::options::Policy;
use crate::summary::Summary;
use crate::text::{HiddenCharacterFilter, is_invisible, split_invisible};

/// The maximum total size of the ids whose anchors are pending. A longer id gets no anchor.
const MAX_PENDING_ID_BYTES: usize = 4096;

/// The attributes that describe an element's purpose, and that are emitted as `ElementName`.
const NAME_ATTRIBUTES: [&str; 6] = ["class", "id", "role", "itemprop", "itemtype", "data-testid"];

/// The kind of leaf block that currently receives text. Another block can start only from `Paragraph`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LeafBlock {
    Paragraph,
    /// A heading or a signature, which cannot contain a line break.
    SingleLine,
    CodeBlock,
}

/// A container that has started but has no content yet. Some roles apply only at the start of such a container.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum EmptyContainer {
    Item,
    FootnoteDefinition,
    Callout(Alert),
}

/// The kind of output that was emitted most recently.
#[derive(Clone, Copy, PartialEq)]
enum LastEmitted {
    /// Whitespace and further boundaries are dropped in this state. They would be most of a page's events.
    BlockBoundary,
    LinkEnd,
    Other,
}

/// The only path from the handlers to the next stage.
pub(super) struct Emitter<S> {
    next: S,
    /// Owned by the emitter because any event may trigger the front matter, which must precede that event.
    page_metadata: PageMetadata,
    /// Owned by the emitter because the front matter includes the page's resolved URL.
    urls: UrlResolver,
    leaf_block: LeafBlock,
    last_emitted: LastEmitted,
    /// `None` if the policy keeps hidden characters.
    hidden_character_filter: Option<HiddenCharacterFilter>,
    /// The last character of the text on the current line, if any.
    last_character: Option<char>,
    /// Whether the current line of a code block has a visible character.
    has_code_on_line: bool,
    /// The number of open containers.
    container_depth: usize,
    /// The ids whose anchors are emitted before the next content.
    pending_ids: Vec<String>,
    /// The number of ids that were dropped for exceeding [`MAX_PENDING_ID_BYTES`].
    oversized_id_count: u64,
    /// The prefixes of user rules, which are emitted after any leading whitespace of their elements.
    pending_markdown: Option<String>,
    empty_container: Option<EmptyContainer>,
    /// The level of the outermost element that has no content yet, and in which no container has started or ended.
    outermost_empty_level: Option<u32>,
    /// Whether the most recent link has no content yet.
    is_link_empty: bool,
    /// Whether the most recent redundant text started in a footnote definition that had no content yet.
    is_redundant_text_at_footnote_start: bool,
}

impl<S: Sink> Emitter<S> {
    pub(super) fn new(policy: Policy, page_metadata: PageMetadata, urls: UrlResolver, next: S) -> Self {
        Self {
            next,
            page_metadata,
            urls,
            leaf_block: LeafBlock::Paragraph,
            last_emitted: LastEmitted::BlockBoundary,
            hidden_character_filter: policy.drops_hidden_characters.then(HiddenCharacterFilter::default),
            last_character: None,
            has_code_on_line: false,
            container_depth: 0,
            pending_ids: Vec::new(),
            oversized_id_count: 0,
            pending_markdown: None,
            empty_container: None,
            outermost_empty_level: None,
            is_link_empty: false,
            is_redundant_text_at_footnote_start: false,
        }
    }

    pub(super) fn page_metadata(&self) -> &PageMetadata {
        &self.page_metadata
    }

    pub(super) fn page_metadata_mut(&mut self) -> &mut PageMetadata {
        &mut self.page_metadata
    }

    pub(super) fn urls_mut(&mut self) -> &mut UrlResolver {
        &mut self.urls
    }

    pub(super) fn leaf_block(&self) -> LeafBlock {
        self.leaf_block
    }

    pub(super) fn set_leaf_block(&mut self, leaf_block: LeafBlock) {
        self.leaf_block = leaf_block;
    }

    /// Returns whether the current leaf block is a paragraph, which another block may interrupt.
    pub(super) fn can_start_block(&self) -> bool {
        self.leaf_block == LeafBlock::Paragraph
    }

    pub(super) fn is_in_single_line(&self) -> bool {
        self.leaf_block == LeafBlock::SingleLine
    }

    pub(super) fn is_in_code_block(&self) -> bool {
        self.leaf_block == LeafBlock::CodeBlock
    }

    pub(super) fn is_after_link(&self) -> bool {
        self.last_emitted == LastEmitted::LinkEnd
    }

    pub(super) fn is_at_block_start(&self) -> bool {
        self.last_emitted == LastEmitted::BlockBoundary
    }

    /// Returns whether the text ends in a word, in a script that separates words with spaces.
    pub(super) fn is_after_word(&self) -> bool {
        self.last_character
            .is_some_and(|last| last.is_lowercase() || last.is_uppercase() || last.is_ascii_digit())
    }

    pub(super) fn has_code_on_line(&self) -> bool {
        self.has_code_on_line
    }

    /// Resets the state that describes the text on the current line.
    fn end_line(&mut self) {
        self.last_character = None;
        self.has_code_on_line = false;
        self.reset_character_filter();
    }

    fn reset_character_filter(&mut self) {
        if let Some(filter) = &mut self.hidden_character_filter {
            filter.reset();
        }
    }

    pub(super) fn container_depth(&self) -> usize {
        self.container_depth
    }

    pub(super) fn empty_container(&self) -> Option<EmptyContainer> {
        self.empty_container
    }

    /// Treats `container` as empty until the next content.
    pub(super) fn set_empty_container(&mut self, container: EmptyContainer) {
        self.empty_container = Some(container);
    }

    pub(super) fn is_link_empty(&self) -> bool {
        self.is_link_empty
    }

    /// Sets the flag that [`is_link_empty`](Self::is_link_empty) returns. The next content clears it.
    pub(super) fn set_link_empty(&mut self, is_empty: bool) {
        self.is_link_empty = is_empty;
    }

    /// Records that the element at `level` has no content yet. Returns the level of the outermost such element.
    pub(super) fn track_empty_element(&mut self, level: u32) -> u32 {
        let outermost_level = self.outermost_empty_level.map_or(level, |tracked| tracked.min(level));
        self.outermost_empty_level = Some(outermost_level);
        outermost_level
    }

    /// Discards what [`track_empty_element`](Self::track_empty_element) has recorded.
    pub(super) fn clear_empty_elements(&mut self) {
        self.outermost_empty_level = None;
    }

    /// Drops the leading whitespace of the next text, as at the start of a block.
    pub(super) fn drop_leading_whitespace(&mut self) {
        self.last_emitted = LastEmitted::BlockBoundary;
    }

    /// Continues the paragraph that an inline footnote interrupted, so that the next whitespace is kept.
    pub(super) fn resume_paragraph(&mut self) {
        self.last_emitted = LastEmitted::Other;
    }

    /// Emits `event`, after any pending front matter and user Markdown.
    pub(super) fn emit_event(&mut self, event: &Event<&str>) {
        self.flush_front_matter();
        self.flush_markdown();
        self.last_emitted = match event {
            Event::Inline(Inline::LinkEnd) => LastEmitted::LinkEnd,
            _ => LastEmitted::Other,
        };
        self.reset_character_filter();
        self.next.push_event(event);
    }

    /// Emits `inline`. If it is content, all pending output is flushed first.
    #[inline]
    pub(super) fn emit_inline(&mut self, inline: Inline<&str>) {
        if inline.is_content() {
            self.flush_pending();
        } else if inline == Inline::LineBreak {
            self.end_line();
        }
        self.emit_event(&Event::Inline(inline));
    }

    /// Emits an `event` after which no paragraph is open.
    pub(super) fn emit_block_event(&mut self, event: &Event<&str>) {
        self.emit_event(event);
        self.last_emitted = LastEmitted::BlockBoundary;
        self.end_line();
    }

    /// Emits an `event` that is not part of the text, without affecting how the surrounding whitespace is handled.
    pub(super) fn emit_out_of_band(&mut self, event: &Event<&str>) {
        let last_emitted = self.last_emitted;
        self.emit_event(event);
        self.last_emitted = last_emitted;
    }

    /// Emits an event for the chunker. It flushes no pending output, and does not affect whitespace.
    pub(super) fn emit_marker(&mut self, marker: Inline<&str>) {
        self.next.push_event(&Event::Inline(marker));
    }

    pub(super) fn emit_redundant_start(&mut self, kind: RedundantKind) {
        self.is_redundant_text_at_footnote_start =
            self.empty_container == Some(EmptyContainer::FootnoteDefinition);
        self.emit_out_of_band(&Event::RedundantStart(kind));
    }

    /// Emits `RedundantEnd`. Redundant text at the start of a footnote definition does not count as its content,
    /// because a definition can start with several markers and backlinks.
    pub(super) fn emit_redundant_end(&mut self, is_in_footnote: bool) {
        self.emit_out_of_band(&Event::RedundantEnd);
        if self.is_redundant_text_at_footnote_start && is_in_footnote {
            self.empty_container = Some(EmptyContainer::FootnoteDefinition);
        }
    }

    /// Emits `ElementStart` and `ElementName` for `start_tag`. The extraction pass consumes them, so they flush no
    /// pending output and do not affect whitespace.
    pub(super) fn emit_element_start(&mut self, start_tag: &StartTag, level: u32) {
        self.next.push_event(&Event::ElementStart { tag: start_tag.tag(), level });
        if start_tag.tag() == Tag::Other {
            self.next.push_event(&Event::ElementName(start_tag.raw_name));
        }
        for value in start_tag.attributes.get_all(&NAME_ATTRIBUTES) {
            self.next.push_event(&Event::ElementName(value));
        }
    }

    /// Emits `ElementEnd` for the extraction pass, followed by the metadata fields if an update is due.
    pub(super) fn emit_element_end(&mut self, level: u32) {
        self.next.push_event(&Event::ElementEnd { level });
        self.page_metadata.emit_fields_if_due(&self.urls, &mut self.next);
    }

    pub(super) fn start_container(&mut self, container: Container) {
        self.emit_block_event(&Event::Start(container));
        // Whitespace is significant in a code block. It also is between table cells, because misplaced text there
        // is appended to the text before the table.
        if matches!(
            container.kind(),
            ContainerKind::Table | ContainerKind::RowGroup | ContainerKind::Row | ContainerKind::CodeBlock
        ) {
            self.last_emitted = LastEmitted::Other;
        }
        self.container_depth += 1;
        self.outermost_empty_level = None;
        self.empty_container = match container {
            Container::Item { .. } => Some(EmptyContainer::Item),
            Container::FootnoteDefinition(_) => Some(EmptyContainer::FootnoteDefinition),
            Container::Quote(alert) => alert.map(EmptyContainer::Callout),
            _ => None,
        };
    }

    pub(super) fn end_container(&mut self, kind: ContainerKind) {
        self.emit_block_event(&Event::End(kind));
        // The position is between table cells, where whitespace is significant.
        if matches!(kind, ContainerKind::RowGroup | ContainerKind::Row | ContainerKind::Cell) {
            self.last_emitted = LastEmitted::Other;
        }
        self.container_depth -= 1;
        self.empty_container = None;
        self.outermost_empty_level = None;
    }

    /// Emits the boundary of a block that has no Markdown syntax, such as a `div`. In a single-line block, emits a
    /// space instead.
    pub(super) fn emit_boundary(&mut self) {
        self.flush_markdown();
        self.end_line();
        match self.leaf_block {
            LeafBlock::Paragraph if self.last_emitted == LastEmitted::BlockBoundary => {}
            LeafBlock::Paragraph => {
                self.last_emitted = LastEmitted::BlockBoundary;
                self.next.push_event(&Event::Boundary);
            }
            LeafBlock::CodeBlock => self.next.push_event(&Event::Boundary),
            LeafBlock::SingleLine => self.next.push_text(" "),
        }
    }

    /// Emits `text`, and flushes the pending output just before its first visible character.
    #[inline]
    pub(super) fn emit_text(&mut self, mut text: &str) {
        if self.is_at_block_start() {
            text = text.trim_ascii_start();
        }
        if !text.is_empty() {
            self.filter_and_emit_text(text);
        }
    }

    /// Continues [`emit_text`](Self::emit_text) for `text` that is not only whitespace between blocks.
    #[inline(never)]
    fn filter_and_emit_text(&mut self, text: &str) {
        let filtered_text;
        let mut text = text;
        if let Some(filter) = &mut self.hidden_character_filter {
            filtered_text = filter.filter_fragment(text);
            // Removing a character can expose leading whitespace.
            text = if self.is_at_block_start() { filtered_text.trim_ascii_start() } else { &filtered_text };
            if text.is_empty() {
                return;
            }
        }
        self.last_character = text.chars().next_back();
        if self.is_in_code_block()
            && let Some(last) = text.chars().rfind(|&c| c == '\n' || !is_invisible(c))
        {
            self.has_code_on_line = last != '\n';
        }
        if self.is_awaiting_content() {
            let (invisible_prefix, content) = split_invisible(text);
            self.next.push_text(invisible_prefix);
            if !content.is_empty() {
                // The filter has already consumed `content`, so the flushed events must not reset it.
                let filter = self.hidden_character_filter.take();
                self.flush_pending();
                self.hidden_character_filter = filter;
            }
            text = content;
        }
        self.next.push_text(text);
        self.last_emitted = LastEmitted::Other;
    }

    /// Emits `text` between word separators, so that it does not merge with adjacent words. This is for text that
    /// substitutes for an element, such as alt text.
    pub(super) fn emit_separated_text(&mut self, text: &str) {
        if !text.is_empty() {
            self.emit_inline(Inline::WordSeparator);
            self.emit_text(text);
            self.emit_inline(Inline::WordSeparator);
        }
    }

    /// Queues an anchor for `id`, to be emitted before the next content. If the queue is full, it is flushed first.
    /// If `id` still exceeds [`MAX_PENDING_ID_BYTES`], it is dropped and counted.
    pub(super) fn queue_anchor(&mut self, id: &str) {
        if !self.has_capacity_for_id(id) {
            self.flush_anchors();
        }
        if self.has_capacity_for_id(id) {
            self.pending_ids.push(id.to_owned());
        } else {
            self.oversized_id_count += 1;
        }
    }

    fn has_capacity_for_id(&self, id: &str) -> bool {
        let pending_bytes: usize =
            self.pending_ids.iter().map(|pending_id| pending_id.len() + size_of::<String>()).sum();
        pending_bytes + id.len() <= MAX_PENDING_ID_BYTES
    }

    /// Queues a user rule's `markdown`, to be emitted before the next output that is not whitespace.
    pub(super) fn queue_markdown(&mut self, markdown: &str) {
        if !markdown.is_empty() {
            self.pending_markdown.get_or_insert_default().push_str(markdown);
        }
    }

    /// Returns whether [`flush_pending`](Self::flush_pending) has anything to emit or to reset.
    fn is_awaiting_content(&self) -> bool {
        self.empty_container.is_some()
            || self.is_link_empty
            || self.outermost_empty_level.is_some()
            || self.page_metadata.is_front_matter_pending()
            || self.pending_markdown.is_some()
            || !self.pending_ids.is_empty()
    }

    /// Emits all output that must precede the next content, and marks the open elements as no longer empty.
    pub(super) fn flush_pending(&mut self) {
        self.flush_front_matter();
        self.flush_anchors();
        self.flush_markdown();
        self.empty_container = None;
        self.outermost_empty_level = None;
        self.is_link_empty = false;
    }

    /// Emits the pending anchors. A code block cannot contain anchors, so they stay pending until it ends.
    #[inline]
    pub(super) fn flush_anchors(&mut self) {
        if !self.pending_ids.is_empty() && !self.is_in_code_block() {
            self.emit_pending_anchors();
        }
    }

    #[inline(never)]
    fn emit_pending_anchors(&mut self) {
        for id in std::mem::take(&mut self.pending_ids) {
            self.emit_event(&Event::Inline(Inline::Anchor(&id)));
        }
    }

    /// Emits the Markdown that [`queue_markdown`](Self::queue_markdown) has queued.
    #[inline]
    pub(super) fn flush_markdown(&mut self) {
        if self.pending_markdown.is_some() {
            self.emit_pending_markdown();
        }
    }

    #[cold]
    fn emit_pending_markdown(&mut self) {
        if let Some(markdown) = self.pending_markdown.take() {
            self.flush_front_matter();
            self.next.push_event(&Event::Inline(Inline::RawMarkdown(&markdown)));
            self.last_emitted = LastEmitted::Other;
        }
    }

    #[inline]
    fn flush_front_matter(&mut self) {
        self.page_metadata.flush_front_matter(&self.urls, &mut self.next);
    }
}

impl<S: Sink + Stage> Stage for Emitter<S> {
    fn finish(&mut self) {
        self.flush_pending();
        self.page_metadata.finish(&self.urls, &mut self.next);
        self.next.finish();
    }

    fn pull_output(&mut self, output: &mut Output) {
        self.next.pull_output(output);
    }

    fn metadata(&self) -> Metadata {
        self.page_metadata.to_metadata(&self.urls)
    }

    fn update_summary(&self, summary: &mut Summary) {
        summary.values_cut += self.oversized_id_count;
        self.page_metadata.update_summary(summary);
        self.urls.update_summary(summary);
        self.next.update_summary(summary);
    }
}
