//! Buffers the rows of one table, and assigns their cells to columns.
//!
//! As in the HTML standard's table model, a *slot* is the intersection of a row and a column. A cell with
//! `colspan` or `rowspan` covers several slots.

use std::collections::VecDeque;
use std::ops::Range;

use crate::event::buffer::{EVENT_SIZE_BYTES, Entry, EventBuffer, Position};
use crate::event::unresolved::{Cell, CellKind, Container, ContainerKind, Event, RowGroupKind, Sink};
use crate::event::{Align, Emphasis, Inline};
use crate::limits::TokenBucket;
use crate::summary::Summary;
use crate::text::{collapse_whitespace, is_blank, is_invisible, is_line_numbers};

/// The cost of each additional slot that a spanning cell covers. It exceeds the three bytes of Markdown for an
/// empty cell, so spans cannot make a table much wider than its number of cells.
const SLOT_COST_BYTES: usize = 8;

/// The maximum buffered size of a cell that contains only a bullet, a symbol or a number.
const MAX_SHORT_CELL_BYTES: usize = 256;

/// The index of a cell, counted from the start of the document so that it is not affected when earlier cells
/// are removed from the grid.
pub(super) type CellId = usize;

pub(super) struct BufferedCell {
    pub(super) kind: CellKind,
    pub(super) align: Option<Align>,
    /// The cell's entries in [`Grid::buffer`].
    pub(super) content: Range<Position>,
    /// The text that is emitted instead of the text in `content`.
    pub(super) replacement_text: Option<Box<str>>,
    pub(super) is_blank: bool,
    pub(super) has_code_block: bool,
    pub(super) has_heading: bool,
    /// Whether the cell has visible text outside headings.
    pub(super) has_body_text: bool,
    pub(super) has_only_line_numbers: bool,
    /// Whether the cell has visible content that is not bold.
    pub(super) has_non_bold_content: bool,
    /// Whether the cell has been emitted for at least one slot.
    pub(super) is_emitted: bool,
}

impl BufferedCell {
    /// Returns the number of bytes that the cell's content counts towards the buffer size limit.
    pub(super) fn content_bytes(&self) -> usize {
        self.content.end.size_since(self.content.start)
    }
}

pub(super) struct Row {
    pub(super) group: RowGroupKind,
    /// The cells that start in this row.
    pub(super) cell_ids: Range<CellId>,
    /// For each column, the cell that covers this row's slot.
    pub(super) slots: Vec<Option<CellId>>,
    /// The number of columns up to and including the last column in which one of `cell_ids` starts.
    pub(super) width: usize,
}

impl Row {
    fn new(group: RowGroupKind, first_cell_id: CellId) -> Self {
        Self { group, cell_ids: first_cell_id..first_cell_id, slots: Vec::new(), width: 0 }
    }
}

/// The extension of a cell into later rows, within one column.
#[derive(Clone, Copy)]
struct RowSpan {
    cell_id: CellId,
    /// The number of rows that the cell still covers, including the current row.
    remaining_rows: u16,
}

impl RowSpan {
    fn is_active(&self) -> bool {
        self.remaining_rows > 0
    }
}

pub(super) struct Grid {
    /// The content of all `cells`.
    pub(super) buffer: EventBuffer,
    /// The complete rows, excluding rows without cells.
    pub(super) rows: Vec<Row>,
    /// The row that receives new cells.
    current_row: Row,
    /// The cells of `rows` and `current_row`, in document order.
    pub(super) cells: VecDeque<BufferedCell>,
    /// The ID of `cells[0]`.
    pub(super) first_cell_id: CellId,
    /// The row span of each column, up to the last column in which a span is active.
    rowspans: Vec<RowSpan>,
    /// Whether a heading is open in the last cell.
    is_in_heading: bool,
    /// Whether bold has started in the last cell, and has not ended.
    is_in_bold: bool,
    /// The number of slots that count towards the buffer size limit.
    slot_count: usize,
    /// Limits the number of slots that spanning cells cover.
    slot_budget: TokenBucket,
    /// Limits the content that is repeated in the slots of spanning cells.
    pub(super) copy_budget: TokenBucket,
    /// The number of slots that were left empty because their cell had already been removed from the grid.
    pub(super) omitted_copy_count: u64,
}

impl Grid {
    pub(super) fn new() -> Self {
        Self {
            buffer: EventBuffer::default(),
            rows: Vec::new(),
            current_row: Row::new(RowGroupKind::Body, 0),
            cells: VecDeque::new(),
            first_cell_id: 0,
            rowspans: Vec::new(),
            is_in_heading: false,
            is_in_bold: false,
            slot_count: 0,
            slot_budget: TokenBucket::new(),
            copy_budget: TokenBucket::new(),
            omitted_copy_count: 0,
        }
    }

    /// Returns the number of bytes that the grid counts towards the buffer size limit.
    pub(super) fn buffered_bytes(&self) -> usize {
        self.buffer.size()
            + (self.cells.len() + self.rows.len()) * EVENT_SIZE_BYTES
            + self.slot_count * size_of::<CellId>()
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        self.slot_budget.update_summary(summary);
        self.copy_budget.update_summary(summary);
        summary.repeats_omitted += self.omitted_copy_count;
    }

    /// Starts a row group. This ends all row spans, because a cell cannot extend past its group.
    pub(super) fn start_row_group(&mut self, group: RowGroupKind) {
        self.rowspans.clear();
        self.current_row.group = group;
    }

    /// Adds an empty cell at the first free slot of the current row. Spans that exceed `slot_budget` are
    /// ignored.
    pub(super) fn start_cell(&mut self, Cell { kind, align, colspan, rowspan }: Cell) {
        self.slot_budget.refill();
        self.copy_budget.refill();
        let row = &mut self.current_row;
        if row.cell_ids.is_empty() && !self.slot_budget.try_consume(self.rowspans.len() * SLOT_COST_BYTES) {
            self.rowspans.clear();
        }
        // Skips the slots that cells from earlier rows cover.
        while let Some(span) = self.rowspans.get(row.slots.len()).filter(|span| span.is_active()) {
            row.slots.push(Some(span.cell_id));
        }

        let cell_id = row.cell_ids.end;
        let start_column = row.slots.len();
        let colspan = usize::from(colspan);
        let is_colspan_allowed = self.slot_budget.try_consume((colspan - 1) * SLOT_COST_BYTES);
        let end_column = start_column + if is_colspan_allowed { colspan } else { 1 };
        row.slots.resize(end_column, Some(cell_id));
        row.cell_ids.end = cell_id + 1;
        row.width = start_column + 1;
        if rowspan > 1 {
            if self.rowspans.len() < end_column {
                self.rowspans.resize(end_column, RowSpan { cell_id, remaining_rows: 0 });
            }
            self.rowspans[start_column..end_column].fill(RowSpan { cell_id, remaining_rows: rowspan });
        }
        self.slot_count += end_column - start_column;

        let content_start = self.buffer.end();
        self.is_in_bold = false;
        self.is_in_heading = false;
        self.cells.push_back(BufferedCell {
            kind,
            align,
            content: content_start..content_start,
            replacement_text: None,
            is_blank: true,
            has_code_block: false,
            has_heading: false,
            has_body_text: false,
            has_only_line_numbers: true,
            has_non_bold_content: false,
            is_emitted: false,
        });
    }

    /// Assigns all entries since the start of the last cell to that cell.
    pub(super) fn end_cell(&mut self) {
        if let Some(cell) = self.cells.back_mut() {
            cell.content.end = self.buffer.end();
        }
    }

    /// Ends the current row. Returns `true` if the row has cells and was therefore appended to `rows`.
    pub(super) fn end_row(&mut self) -> bool {
        let row = &mut self.current_row;
        let has_cells = !row.cell_ids.is_empty();
        if has_cells {
            let trailing_spans = self.rowspans.iter().skip(row.slots.len());
            row.slots.extend(trailing_spans.map(|span| span.is_active().then_some(span.cell_id)));
            self.slot_count += self.rowspans.len();
            let next_row = Row::new(row.group, row.cell_ids.end);
            self.rows.push(std::mem::replace(row, next_row));
        } else if !self.slot_budget.try_consume(self.rowspans.len()) {
            self.rowspans.clear();
        }
        for span in &mut self.rowspans {
            span.remaining_rows = span.remaining_rows.saturating_sub(1);
        }
        let active_length = self.rowspans.iter().rposition(RowSpan::is_active).map_or(0, |index| index + 1);
        self.rowspans.truncate(active_length);
        has_cells
    }

    /// Returns whether a row span extends into the next row.
    pub(super) fn has_active_rowspan(&self) -> bool {
        !self.rowspans.is_empty()
    }

    /// Returns the complete rows.
    pub(super) fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Returns the complete rows, followed by the current row.
    pub(super) fn iter_all_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().chain([&self.current_row])
    }

    /// Returns all buffered cells, including those of the current row.
    pub(super) fn cells(&self) -> &VecDeque<BufferedCell> {
        &self.cells
    }

    /// Returns the cells that start in `row`.
    pub(super) fn iter_row_cells(&self, row: &Row) -> impl Iterator<Item = &BufferedCell> + Clone {
        self.cells.range(row.cell_ids.start - self.first_cell_id..row.cell_ids.end - self.first_cell_id)
    }

    /// Returns whether all cells that start in `row` are blank.
    pub(super) fn is_row_blank(&self, row: &Row) -> bool {
        self.iter_row_cells(row).all(|cell| cell.is_blank)
    }

    /// Returns the cell with `cell_id`, which must still be buffered.
    pub(super) fn get_cell(&self, cell_id: CellId) -> &BufferedCell {
        &self.cells[cell_id - self.first_cell_id]
    }

    /// Returns each non-blank cell that starts in `rows[row_index]`, with the columns that it covers.
    pub(super) fn iter_non_blank_cells(
        &self,
        row_index: usize,
    ) -> impl Iterator<Item = (CellId, Range<usize>)> {
        let row = &self.rows[row_index];
        let mut end_column = 0;
        row.slots.chunk_by(PartialEq::eq).filter_map(move |equal_slots| {
            let start_column = end_column;
            end_column += equal_slots.len();
            let cell_id = equal_slots[0]?;
            let is_included = row.cell_ids.contains(&cell_id) && !self.get_cell(cell_id).is_blank;
            is_included.then_some((cell_id, start_column..end_column))
        })
    }

    /// Returns the text of a cell, with whitespace collapsed. Returns `None` if the cell exceeds
    /// `MAX_SHORT_CELL_BYTES`, has several lines, or has markup other than emphasis.
    pub(super) fn get_short_text(&self, cell_id: CellId) -> Option<String> {
        let cell = self.get_cell(cell_id);
        if cell.content_bytes() > MAX_SHORT_CELL_BYTES {
            return None;
        }
        let mut text = String::new();
        let mut is_line_complete = false;
        for entry in self.buffer.read(cell.content.clone()) {
            match entry {
                Entry::Text(fragment) if !is_line_complete || is_blank(fragment) => text.push_str(fragment),
                Entry::Event(Event::Boundary | Event::Inline(Inline::LineBreak)) => {
                    is_line_complete = !is_blank(&text);
                }
                Entry::Event(Event::Inline(Inline::EmphasisStart(_) | Inline::EmphasisEnd(_))) => {}
                _ => return None,
            }
        }
        Some(collapse_whitespace(text.trim_matches(is_invisible)).into_owned())
    }

    /// Moves the header rows first and the footer rows last. As in a browser, only the first `<thead>` is a
    /// header; any other is treated as part of the body.
    pub(super) fn sort_rows(&mut self) {
        let rows_after_header = self
            .rows
            .iter_mut()
            .skip_while(|row| row.group != RowGroupKind::Head)
            .skip_while(|row| row.group == RowGroupKind::Head);
        for row in rows_after_header {
            if row.group == RowGroupKind::Head {
                row.group = RowGroupKind::Body;
            }
        }
        self.rows.sort_by_key(|row| row.group);
    }

    /// Removes all columns except `columns`, which must be in ascending order.
    pub(super) fn retain_columns(&mut self, columns: &[usize]) {
        for row in &mut self.rows {
            row.slots = columns.iter().map_while(|&column| row.slots.get(column).copied()).collect();
            let last_cell_id = row.slots.iter().flatten().rfind(|cell_id| row.cell_ids.contains(cell_id));
            let last_cell_column =
                last_cell_id.and_then(|&cell_id| row.slots.iter().position(|&slot| slot == Some(cell_id)));
            row.width = last_cell_column.map_or(1, |column| column + 1);
        }
    }

    /// Moves a cell that covers `old_columns` in `rows[row_index]` to the single column `new_column`.
    pub(super) fn narrow_cell(
        &mut self,
        row_index: usize,
        cell_id: CellId,
        old_columns: Range<usize>,
        new_column: usize,
    ) {
        let row = &mut self.rows[row_index];
        row.slots[old_columns].fill(None);
        row.slots[new_column] = Some(cell_id);
        row.width = row.width.max(new_column + 1);
    }

    /// Replaces the text of a cell with `text`, which gets the style of the cell's first visible text.
    pub(super) fn replace_cell_text(&mut self, cell_id: CellId, text: &str) {
        self.cells[cell_id - self.first_cell_id].replacement_text = Some(text.into());
    }

    pub(super) fn remove_blank_rows(&mut self) {
        let mut rows = std::mem::take(&mut self.rows);
        rows.retain(|row| !self.is_row_blank(row));
        self.rows = rows;
    }

    /// Removes all rows and cells, including those of the current row.
    pub(super) fn clear(&mut self) {
        self.current_row.cell_ids.start = self.current_row.cell_ids.end;
        self.current_row.slots.clear();
        self.rowspans.clear();
        self.remove_complete_rows();
    }

    /// Removes the complete rows and their cells.
    pub(super) fn remove_complete_rows(&mut self) {
        self.cells.drain(..self.current_row.cell_ids.start - self.first_cell_id);
        self.first_cell_id = self.current_row.cell_ids.start;
        match self.cells.front() {
            Some(cell) => self.buffer.drop_before(cell.content.start),
            None => self.buffer.clear(),
        }
        self.rows.clear();
        self.slot_count = self.current_row.slots.len();
    }
}

/// Appends content to the last cell, and updates that cell's flags.
impl Sink for Grid {
    fn push_text(&mut self, text: &str) {
        // Text cannot change the flags once the cell has non-bold body text that is not line numbers.
        if let Some(cell) = self.cells.back_mut()
            && (!cell.has_body_text || !cell.has_non_bold_content || cell.has_only_line_numbers)
        {
            let is_text_blank = is_blank(text);
            cell.is_blank &= is_text_blank;
            cell.has_body_text |= !is_text_blank && !self.is_in_heading;
            cell.has_only_line_numbers &= is_line_numbers(text);
            cell.has_non_bold_content |= !is_text_blank && !self.is_in_bold;
        }
        self.buffer.push_text(text);
    }

    fn push_event(&mut self, event: &Event<&str>) {
        if let Some(cell) = self.cells.back_mut() {
            cell.is_blank &= !event.is_content();
            cell.has_only_line_numbers &=
                !matches!(event, Event::Inline(Inline::Image { .. } | Inline::Formula { .. }));
            cell.has_non_bold_content |= !self.is_in_bold
                && matches!(event, Event::Inline(Inline::Image { .. } | Inline::Formula { .. }));
            cell.has_heading |= matches!(event, Event::Start(Container::Heading(_)));
            cell.has_code_block |= matches!(event, Event::Fence { .. });
        }
        match event {
            Event::Start(Container::Heading(_)) => self.is_in_heading = true,
            Event::End(ContainerKind::Heading) => self.is_in_heading = false,
            Event::Inline(Inline::EmphasisStart(Emphasis::Bold)) => self.is_in_bold = true,
            Event::Inline(Inline::EmphasisEnd(Emphasis::Bold)) => self.is_in_bold = false,
            _ => {}
        }
        self.buffer.push_event(event);
    }
}
