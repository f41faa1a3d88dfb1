//! Buffers a page's events and builds its [`BlockTree`] incrementally.

use std::ops::Range;

use super::block_tree::{BlockKind, BlockTree, Element, TextBlock};
use super::markers::Markers;
use super::model::{Model, TokenWeights};
use super::page_fields::PageFields;
use super::token_scoring::TokenScorer;
use super::words::LeadingWords;
use crate::event::buffer::EventBuffer;
use crate::event::unresolved::{CellKind, Container, ContainerKind, Event, RedundantKind, Sink, TableKind};
use crate::event::{Emphasis, Inline};
use crate::html::Tag;
use crate::text::is_blank;

/// An element that is nested deeper is treated as part of its ancestor at this depth.
const MAX_ELEMENT_DEPTH: usize = 128;
/// Each attribute value that names an element is truncated to this length.
const MAX_NAME_BYTES: usize = 160;
/// The URL of a link is truncated to this length.
const MAX_URL_BYTES: usize = 72;
/// A cell with more text indicates a layout table.
const MAX_DATA_CELL_CHARS: u32 = 600;
/// The number of a block's innermost ancestors that are checked for `<dt>` and `<summary>`.
const LABEL_ANCESTOR_COUNT: usize = 3;

// The sizes that count towards the buffer size limit. They are fixed, so that the output is the same on every platform.
const BLOCK_COST_BYTES: usize = 192;
const ELEMENT_COST_BYTES: usize = 96;
const LIST_ITEM_COST_BYTES: usize = 16;

/// Records one window of a page at a time.
pub(super) struct Recorder {
    scorer: TokenScorer,
    pub(super) events: EventBuffer,
    pub(super) tree: BlockTree,
    /// The block range of each list item, in the order of the items' start events. The range of an open item
    /// ends at `usize::MAX`.
    pub(super) item_block_ranges: Vec<Range<usize>>,
    /// The stack of open elements. The first entry is the document.
    open_elements: Vec<OpenElement>,
    current_block: TextBlock,
    /// `None` until `current_block` has content.
    min_depths: Option<MinDepths>,
    /// The leading words of `current_block`.
    leading_words: LeadingWords,
    /// The start of the URL of the first link with text in `current_block`.
    link_url: String,
    /// Whether the most recently opened element was added to the tree, and can therefore receive names.
    is_last_element_recorded: bool,
    context: EventContext,
}

#[derive(Clone, Copy)]
struct OpenElement {
    /// The index in `BlockTree::elements`.
    index: usize,
    /// The nesting depth from `Event::ElementStart`, or 0 for the document.
    level: u32,
    has_content: bool,
}

/// The minimum lengths of the stack of open elements, which identify the innermost element around a block.
#[derive(Clone, Copy)]
struct MinDepths {
    /// The minimum between the block's first content and its most recent content.
    within_content: usize,
    /// The minimum since the block's most recent content.
    after_content: usize,
}

/// The styles and containers that are open at the current position in the event stream.
#[derive(Default)]
struct EventContext {
    /// The kind that text at this position assigns to its block.
    block_kind: BlockKind,
    open_links: Vec<LinkTarget>,
    is_bold: bool,
    /// Footnote definitions do not form blocks, because they are kept or dropped with their references.
    is_in_footnote: bool,
    /// The index in `item_block_ranges` of each open list item, or `None` if it started in an earlier window.
    open_item_indices: Vec<Option<usize>>,
    /// The innermost table, unless it is already known to be a layout table.
    table: Option<OpenTable>,
}

#[derive(Clone, Copy, PartialEq)]
enum LinkTarget {
    /// A fragment of the same page.
    Fragment,
    Other,
}

/// An open table that may be a data table.
struct OpenTable {
    first_block_index: usize,
    has_header: bool,
    /// Whether the table contains a heading or a cell longer than `MAX_DATA_CELL_CHARS`.
    has_layout_content: bool,
    current_cell_length: u32,
}

impl OpenTable {
    fn is_data_table(&self) -> bool {
        self.has_header || !self.has_layout_content
    }
}

impl Recorder {
    pub(super) fn new(model: Model) -> Self {
        let mut recorder = Self {
            scorer: TokenScorer::new(model),
            events: EventBuffer::default(),
            tree: BlockTree::default(),
            item_block_ranges: Vec::new(),
            open_elements: Vec::new(),
            current_block: TextBlock::default(),
            min_depths: None,
            leading_words: LeadingWords::default(),
            link_url: String::new(),
            is_last_element_recorded: false,
            context: EventContext::default(),
        };
        // The root element represents the document.
        recorder.push_element(Tag::Other, 0);
        recorder
    }

    /// Returns the size that counts towards the buffer size limit. Open elements are excluded, because starting a new
    /// window does not release them.
    pub(super) fn buffered_bytes(&self) -> usize {
        let closed_element_count = self.tree.elements.len() - self.open_elements.len();
        self.events.size()
            + self.tree.element_names.len()
            + BLOCK_COST_BYTES * self.tree.blocks.len()
            + ELEMENT_COST_BYTES * closed_element_count
            + LIST_ITEM_COST_BYTES * self.item_block_ranges.len()
    }

    /// Opens an element at the nesting depth `level`, after closing any element at that depth or deeper.
    pub(super) fn open_element(&mut self, tag: Tag, level: u32) {
        self.close_elements(level);
        let is_control = matches!(tag, Tag::Button | Tag::Input | Tag::Select | Tag::Textarea | Tag::Svg);
        self.current_block.element_count += 1;
        self.current_block.control_count += u32::from(is_control);
        self.is_last_element_recorded = self.open_elements.len() < MAX_ELEMENT_DEPTH;
        if self.is_last_element_recorded {
            self.push_element(tag, level);
        }
    }

    /// Adds an element to the tree and to the stack of open elements.
    fn push_element(&mut self, tag: Tag, level: u32) {
        let parent_index = self.open_elements.last().map_or(0, |parent| parent.index);
        let name_offset = self.tree.element_names.len();
        self.open_elements.push(OpenElement { index: self.tree.elements.len(), level, has_content: false });
        self.tree.elements.push(Element {
            parent_index,
            tag,
            name_range: (level > 0).then_some(name_offset..name_offset),
            has_names: false,
            weights: TokenWeights::default(),
            signature: 0,
            markers: Markers::empty(),
            similar_sibling_count: 0,
            item_index: None,
            block_range: 0..0,
            #[cfg(feature = "training")]
            tokens: Vec::new(),
        });
    }

    /// Adds `name`, the value of an attribute such as `class`, to the most recently opened element.
    pub(super) fn add_element_name(&mut self, name: &str) {
        let BlockTree { elements, element_names, .. } = &mut self.tree;
        if self.is_last_element_recorded
            && let Some(element) = elements.last_mut()
            && let Some(name_range) = &mut element.name_range
        {
            element_names.push_str(&name[..name.floor_char_boundary(MAX_NAME_BYTES)]);
            element_names.push(' ');
            name_range.end = element_names.len();
            element.has_names = true;
        }
    }

    /// Closes the elements at `level` or deeper, and removes those without content from the tree.
    pub(super) fn close_elements(&mut self, level: u32) {
        // The document, at level 0, is never closed.
        while let Some(closed) = self.open_elements.pop_if(|element| element.level >= level.max(1)) {
            match self.open_elements.last_mut() {
                Some(parent) if closed.has_content => parent.has_content = true,
                _ => {
                    let name_range = self.tree.elements[closed.index].name_range.as_ref();
                    self.tree.element_names.truncate(name_range.map_or(0, |range| range.start));
                    self.tree.elements.truncate(closed.index);
                }
            }
        }
        if let Some(min_depths) = &mut self.min_depths {
            min_depths.after_content = min_depths.after_content.min(self.open_elements.len());
        }
    }

    /// Records that the current block has content in the innermost open element.
    fn record_content(&mut self) {
        let depth = self.open_elements.len();
        if self.min_depths.is_none() {
            self.current_block.first_element_index = self.open_elements[depth - 1].index;
            self.current_block.starts_with_link = !self.context.open_links.is_empty();
        }
        let enclosing_depth =
            self.min_depths.map_or(depth, |depths| depths.within_content.min(depths.after_content));
        self.min_depths = Some(MinDepths { within_content: enclosing_depth, after_content: depth });
        self.current_block.element_index = self.open_elements[enclosing_depth - 1].index;
        self.open_elements[depth - 1].has_content = true;
    }

    /// Scores the current block, adds it to the tree and starts the next block.
    ///
    /// A block without content is not added, and its counts carry over to the next block.
    fn finish_block(&mut self) {
        let end = self.events.end();
        if self.min_depths.take().is_none() {
            self.current_block.event_range = end..end;
            return;
        }
        let next_block = TextBlock { event_range: end..end, ..TextBlock::default() };
        let mut block = std::mem::replace(&mut self.current_block, next_block);
        block.event_range.end = end;
        block.kind = self.resolve_block_kind(&block);
        if block.link_length > 0 {
            self.scorer.score_link(&mut block, &self.link_url);
        }
        self.scorer.score_block(&mut block, &mut self.leading_words);
        self.leading_words.clear();
        if let Some(table) = &mut self.context.table {
            table.current_cell_length += block.stats.length;
            table.has_layout_content |= table.current_cell_length > MAX_DATA_CELL_CHARS || block.is_heading();
        }
        self.tree.blocks.push(block);
    }

    /// Returns the final kind of the complete `block`, based on its text length and enclosing elements.
    fn resolve_block_kind(&self, block: &TextBlock) -> BlockKind {
        let is_embed =
            matches!(self.tree.elements[block.element_index].tag, Tag::Iframe | Tag::Video | Tag::Audio);
        let is_in_label_element = || {
            let mut ancestors = self.tree.iter_ancestors(block).take(LABEL_ANCESTOR_COUNT);
            ancestors.any(|ancestor| matches!(ancestor.tag, Tag::Dt | Tag::Summary))
        };
        match block.kind {
            BlockKind::ThematicBreak => BlockKind::ThematicBreak,
            _ if block.stats.length == 0 || is_embed => BlockKind::Media,
            BlockKind::Text if is_in_label_element() => BlockKind::Label,
            kind => kind,
        }
    }

    fn open_container(&mut self, container: Container) {
        let context = &mut self.context;
        let first_block_index = self.tree.blocks.len();
        match container {
            Container::Heading(level) => context.block_kind = BlockKind::Heading(level),
            Container::CodeBlock => context.block_kind = BlockKind::Code,
            Container::Item { .. } => {
                context.open_item_indices.push(Some(self.item_block_ranges.len()));
                self.item_block_ranges.push(first_block_index..usize::MAX);
            }
            Container::Table(TableKind::Data) => {
                context.table = Some(OpenTable {
                    first_block_index,
                    has_header: false,
                    has_layout_content: false,
                    current_cell_length: 0,
                });
            }
            Container::Table(TableKind::Layout) => context.table = None,
            Container::Cell(cell) => {
                if let Some(table) = &mut context.table {
                    table.has_header |= cell.kind == CellKind::Header;
                    table.current_cell_length = 0;
                }
            }
            _ => {}
        }
    }

    fn close_container(&mut self, kind: ContainerKind) {
        match kind {
            ContainerKind::Heading | ContainerKind::CodeBlock => self.context.block_kind = BlockKind::Text,
            ContainerKind::Item => {
                if let Some(Some(item_index)) = self.context.open_item_indices.pop() {
                    self.item_block_ranges[item_index].end = self.tree.blocks.len();
                }
            }
            ContainerKind::Table => {
                self.record_data_table();
                self.context.table = None;
            }
            _ => {}
        }
    }

    /// Adds the innermost table to `BlockTree::data_tables` if it is a data table. Returns whether it was
    /// added.
    fn record_data_table(&mut self) -> bool {
        match &self.context.table {
            Some(table) if table.is_data_table() => {
                self.tree.data_tables.push(table.first_block_index..self.tree.blocks.len());
                true
            }
            _ => false,
        }
    }

    fn record_inline(&mut self, inline: &Inline<&str>) {
        match *inline {
            Inline::LinkStart { url, .. } => {
                let target = if url.starts_with('#') { LinkTarget::Fragment } else { LinkTarget::Other };
                self.context.open_links.push(target);
                self.current_block.link_count += 1;
                if self.current_block.link_length == 0 {
                    url[..url.floor_char_boundary(MAX_URL_BYTES)].clone_into(&mut self.link_url);
                }
            }
            Inline::LinkEnd => {
                self.context.open_links.pop();
            }
            Inline::EmphasisStart(Emphasis::Bold) => self.context.is_bold = true,
            Inline::EmphasisEnd(Emphasis::Bold) => self.context.is_bold = false,
            Inline::LineBreak => self.leading_words.push_text(" "),
            _ if inline.is_content() && !self.context.is_in_footnote => {
                if matches!(inline, Inline::Image { .. }) {
                    self.current_block.image_count += 1;
                    self.current_block.has_linked_image |= !self.context.open_links.is_empty();
                }
                self.record_content();
            }
            _ => {}
        }
    }

    /// Completes the tree of the current window. Returns whether the window ends within a block or a data
    /// table.
    pub(super) fn finish_window(&mut self, fields: &PageFields) -> bool {
        let splits_block = self.min_depths.is_some();
        self.finish_block();
        fields.annotate_tree(&mut self.tree, &self.events);
        self.tree.finalize();
        let mut open_indices = self.open_elements.iter().map(|element| element.index).peekable();
        self.scorer.score_elements(&mut self.tree, |index| open_indices.next_if_eq(&index).is_some());
        self.tree.find_items();
        let splits_table = self.record_data_table();
        splits_block || splits_table
    }

    /// Discards the recorded window, except for the elements that are still open.
    pub(super) fn start_window(&mut self) {
        self.events.clear();
        let start = self.events.end();
        self.current_block.event_range = start..start;
        self.item_block_ranges.clear();
        self.context.open_item_indices.fill(None);
        if let Some(table) = &mut self.context.table {
            table.first_block_index = 0;
        }
        let BlockTree { elements, element_names, blocks, data_tables, .. } = &mut self.tree;
        for (index, open_element) in self.open_elements.iter_mut().enumerate() {
            elements[index] = Element {
                parent_index: index.saturating_sub(1),
                block_range: 0..0,
                ..elements[open_element.index].clone()
            };
            open_element.index = index;
        }
        elements.truncate(self.open_elements.len());
        element_names.clear();
        blocks.clear();
        data_tables.clear();
    }
}

impl Sink for Recorder {
    fn push_text(&mut self, text: &str) {
        self.events.push_text(text);
        if self.context.is_in_footnote {
            return;
        }
        self.leading_words.push_text(text);
        if text.trim_ascii_start().is_empty() {
            return;
        }
        if !is_blank(text) {
            self.record_content();
            self.current_block.kind = self.context.block_kind;
        }
        let block = &mut self.current_block;
        let previous_length = block.stats.length;
        block.stats.add_text(text);
        let added_length = block.stats.length - previous_length;
        if let Some(&target) = self.context.open_links.last() {
            block.link_length += added_length;
            if target == LinkTarget::Fragment {
                block.fragment_link_length += added_length;
            }
        }
        if self.context.is_bold {
            block.bold_length += added_length;
        }
    }

    fn push_event(&mut self, event: &Event<&str>) {
        match *event {
            Event::Inline(ref inline) => self.record_inline(inline),
            Event::Start(Container::FootnoteDefinition(_)) => self.context.is_in_footnote = true,
            Event::End(ContainerKind::FootnoteDefinition) => self.context.is_in_footnote = false,
            _ if self.context.is_in_footnote => {}
            Event::Boundary if self.context.block_kind == BlockKind::Code => {}
            Event::Boundary | Event::PanelStart { .. } => self.finish_block(),
            Event::ThematicBreak => {
                // The event forms a block by itself, so it is buffered before that block is finished.
                self.finish_block();
                self.record_content();
                self.current_block.kind = BlockKind::ThematicBreak;
                self.events.push_event(event);
                self.finish_block();
                return;
            }
            Event::Start(container) => {
                self.finish_block();
                self.open_container(container);
            }
            Event::End(kind) => {
                self.finish_block();
                self.close_container(kind);
            }
            Event::TabStart { .. } | Event::RedundantStart(RedundantKind::Title(_))
                if self.context.block_kind == BlockKind::Text =>
            {
                self.context.block_kind = BlockKind::Label;
            }
            Event::TabEnd | Event::RedundantEnd if self.context.block_kind == BlockKind::Label => {
                self.context.block_kind = BlockKind::Text;
            }
            _ => {}
        }
        self.events.push_event(event);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stages::extraction::model::BUILT_IN_BYTES;

    #[test]
    fn deepest_recorded_element_has_only_its_own_names() {
        let mut recorder = Recorder::new(Model::from_bytes(BUILT_IN_BYTES));
        for level in 1..MAX_ELEMENT_DEPTH + 2 {
            recorder.open_element(Tag::Div, level as u32);
            recorder.add_element_name(&level.to_string());
        }
        let name_range = recorder.tree.elements.last().unwrap().name_range.clone().unwrap();
        assert_eq!(recorder.tree.element_names[name_range], format!("{} ", MAX_ELEMENT_DEPTH - 1));
    }
}
