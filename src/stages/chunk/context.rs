//! Tracks the blocks, the inline styles and the table that are open at a position in the document, and
//! generates the entries that close and reopen them at a split point.

use std::sync::Arc;

use super::entry::{Entry, SharedStr};
use super::headings::HeadingPath;
use crate::event::resolved::Block;
use crate::event::{Inline, Label, ListSpacing};

/// The state of the document after a sequence of entries.
#[derive(Default)]
pub(super) struct DocumentContext {
    /// The open blocks, outermost first. A flattened block is `None`.
    open_blocks: Vec<Option<Block<SharedStr>>>,
    /// The start event of each active emphasis, code span and link.
    active_styles: Vec<Inline<SharedStr>>,
    table: Option<OpenTable>,
    heading_path: Arc<HeadingPath>,
    label: Option<Label>,
}

struct OpenTable {
    /// The entries of the header row, enclosed in the start and end events of the styles active around it.
    header_entries: Vec<Entry>,
    section: TableSection,
    column_count: usize,
    /// The number of cells that have started in the open row.
    row_cell_count: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum TableSection {
    Header,
    /// The header row has ended, and no body cell has started.
    BeforeBody,
    Body,
}

impl DocumentContext {
    pub(super) fn block_depth(&self) -> usize {
        self.open_blocks.len()
    }

    /// Returns the innermost open block, or `None` if no block is open or that block is flattened.
    pub(super) fn innermost_block(&self) -> Option<&Block<SharedStr>> {
        self.open_blocks.last()?.as_ref()
    }

    pub(super) fn heading_path(&self) -> &Arc<HeadingPath> {
        &self.heading_path
    }

    pub(super) fn label(&self) -> Option<Label> {
        self.label
    }

    /// Returns the level of the open heading element. A heading in a table is ignored.
    pub(super) fn get_heading_level(&self) -> Option<u8> {
        match self.innermost_block() {
            Some(&Block::Heading(level)) if !self.is_in_table() => Some(level),
            _ => None,
        }
    }

    /// Returns whether a heading element, a signature or the header of an API entry is open.
    pub(super) fn is_in_heading(&self) -> bool {
        self.get_heading_level().is_some()
            || matches!(self.label, Some(Label::Signature { .. } | Label::EntryHeader { .. }))
    }

    pub(super) fn is_in_table(&self) -> bool {
        self.table.is_some()
    }

    /// Returns whether a table is open and has no body cell yet. A chunk that ended at this position would
    /// contain only the header row, or part of it.
    pub(super) fn is_before_table_body(&self) -> bool {
        self.table.as_ref().is_some_and(|table| table.section != TableSection::Body)
    }

    pub(super) fn is_in_link(&self) -> bool {
        self.active_styles.iter().any(|style| matches!(style, Inline::LinkStart { .. }))
    }

    pub(super) fn is_in_code_span(&self) -> bool {
        self.active_styles.contains(&Inline::CodeStart)
    }

    pub(super) fn is_in_link_or_code_span(&self) -> bool {
        self.active_styles.iter().any(|style| !matches!(style, Inline::EmphasisStart(_)))
    }

    /// Returns whether any emphasis, code span or link is active.
    pub(super) fn has_active_style(&self) -> bool {
        !self.active_styles.is_empty()
    }

    /// Advances the context past `entry`.
    #[inline(always)]
    pub(super) fn apply_entry(&mut self, entry: &Entry) {
        if let Some(OpenTable { header_entries, section: TableSection::Header, .. }) = &mut self.table {
            header_entries.push(entry.clone());
        }
        match entry {
            Entry::Start(block) => self.start_block(block.as_ref()),
            Entry::End => self.end_block(),
            Entry::Inline(inline) => self.apply_inline(inline),
            Entry::MakeListLoose => self.make_list_loose(),
            Entry::HeadingPath(heading_path) => self.heading_path = Arc::clone(heading_path),
            Entry::Label(label) => self.label = *label,
            Entry::Text { .. } | Entry::Boundary | Entry::ThematicBreak => {}
        }
    }

    fn start_block(&mut self, block: Option<&Block<SharedStr>>) {
        // The items of a flattened list and the rows and cells of a flattened table are also flattened.
        let requires_parent = matches!(block, Some(Block::Item { .. } | Block::Row | Block::Cell(_)));
        let block = if requires_parent && self.innermost_block().is_none() { None } else { block };
        match (block, &mut self.table) {
            (Some(Block::Table), table) => {
                *table = Some(OpenTable {
                    header_entries: self.active_styles.iter().cloned().map(Entry::Inline).collect(),
                    section: TableSection::Header,
                    column_count: 0,
                    row_cell_count: 0,
                });
            }
            (Some(Block::Row), Some(table)) => table.row_cell_count = 0,
            (Some(Block::Cell(_)), Some(table)) => {
                table.row_cell_count += 1;
                match table.section {
                    TableSection::Header => table.column_count += 1,
                    _ => table.section = TableSection::Body,
                }
            }
            _ => {}
        }
        self.open_blocks.push(block.cloned());
    }

    fn end_block(&mut self) {
        match (self.open_blocks.pop().flatten(), &mut self.table) {
            (Some(Block::Table), table) => *table = None,
            (Some(Block::Row), Some(table)) if table.section == TableSection::Header => {
                let end_events = self.active_styles.iter().rev().filter_map(get_end_event);
                table.header_entries.extend(end_events.map(Entry::Inline));
                table.section = TableSection::BeforeBody;
            }
            _ => {}
        }
    }

    /// Applies an inline event that numbers the open list item, ends a style or starts a style.
    fn apply_inline(&mut self, inline: &Inline<SharedStr>) {
        let is_ended_by_inline = |style: &Inline<SharedStr>| get_end_event(style).as_ref() == Some(inline);
        if let Inline::ItemNumber(new_number) = inline
            && let Some(Some(Block::Item { number })) = self.open_blocks.last_mut()
        {
            *number = Some(*new_number);
        } else if let Some(style_index) = self.active_styles.iter().rposition(is_ended_by_inline) {
            self.active_styles.remove(style_index);
        } else if get_end_event(inline).is_some() {
            self.active_styles.push(inline.clone());
        }
    }

    /// Makes the list that contains the innermost item loose.
    fn make_list_loose(&mut self) {
        if let Some(item_index) =
            self.open_blocks.iter().rposition(|block| matches!(block, Some(Block::Item { .. })))
        {
            self.open_blocks[item_index - 1] = Some(Block::List(ListSpacing::Loose));
        }
    }

    /// Returns the entries that end a chunk at this position. A split table row is padded with empty cells.
    pub(super) fn build_closing_entries(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        for block in self.open_blocks.iter().rev() {
            if let (Some(Block::Row), Some(table)) = (block, &self.table) {
                entries.extend(generate_empty_cells(table.column_count.saturating_sub(table.row_cell_count)));
            }
            entries.push(Entry::End);
        }
        entries
    }

    /// Returns the entries that start a chunk at this position. A split table row continues in the same
    /// column.
    pub(super) fn build_reopening_entries(&self) -> Vec<Entry> {
        let mut entries = vec![Entry::HeadingPath(Arc::clone(&self.heading_path)), Entry::Label(self.label)];
        for (depth, block) in self.open_blocks.iter().enumerate() {
            entries.push(Entry::Start(block.clone()));
            match (block, &self.table) {
                (Some(Block::Table), Some(table)) => entries.extend_from_slice(&table.header_entries),
                (Some(Block::Row), Some(table)) => {
                    let has_open_cell = depth + 1 < self.open_blocks.len();
                    entries.extend(generate_empty_cells(table.row_cell_count - usize::from(has_open_cell)));
                }
                _ => {}
            }
        }
        entries.extend(self.active_styles.iter().cloned().map(Entry::Inline));
        entries
    }
}

/// Returns the end event that matches `start_event`, or `None` if `start_event` does not start a style.
fn get_end_event(start_event: &Inline<SharedStr>) -> Option<Inline<SharedStr>> {
    match start_event {
        Inline::EmphasisStart(emphasis) => Some(Inline::EmphasisEnd(*emphasis)),
        Inline::CodeStart => Some(Inline::CodeEnd),
        Inline::LinkStart { .. } => Some(Inline::LinkEnd),
        _ => None,
    }
}

fn generate_empty_cells(count: usize) -> impl Iterator<Item = Entry> {
    (0..count).flat_map(|_| [Entry::Start(Some(Block::Cell(None))), Entry::End])
}
