//! Emits the rows of a [`Grid`] as a table, as paragraphs or as a list.

use super::grid::{CellId, Grid, Row};
use super::shape::ListItem;
use crate::event::Align;
use crate::event::buffer::Entry;
use crate::event::unresolved::{Cell, CellKind, Container, ContainerKind, Event, List, Sink, TableKind};
use crate::text::is_blank;

impl Grid {
    /// Starts a table whose header merges the first `header_row_count` rows, removes those rows, and returns
    /// the table's column count.
    ///
    /// The last header row determines the column alignment, or the first row if `header_row_count` is 0.
    pub(super) fn flush_header(&mut self, header_row_count: usize, sink: &mut impl Sink) -> usize {
        let mut rows = std::mem::take(&mut self.rows);
        let column_count = rows.iter().map(|row| row.width).max().unwrap_or(0);
        let alignment_row = &rows[header_row_count.saturating_sub(1)];
        self.emit_table_start(&rows[..header_row_count], alignment_row, column_count, sink);
        rows.drain(..header_row_count);
        self.rows = rows;
        column_count
    }

    /// Emits the complete rows and removes them.
    ///
    /// `open_column_count` is the width of the table that is open in `sink`, if any. A row that does not fit
    /// in an open table starts a new table with an empty header, and updates `open_column_count`.
    pub(super) fn flush_rows(&mut self, open_column_count: &mut Option<usize>, sink: &mut impl Sink) {
        let rows = std::mem::take(&mut self.rows);
        for row in &rows {
            let column_count = match *open_column_count {
                Some(column_count) if row.width <= column_count => column_count,
                _ => {
                    if open_column_count.is_some() {
                        sink.push_event(&Event::End(ContainerKind::Table));
                    }
                    self.emit_table_start(&[], row, row.width, sink);
                    *open_column_count = Some(row.width);
                    row.width
                }
            };
            sink.push_event(&Event::Start(Container::Row));
            for &slot in row.slots.iter().take(column_count) {
                self.emit_cell(slot, None, sink);
            }
            sink.push_event(&Event::End(ContainerKind::Row));
        }
        self.rows = rows;
        self.remove_complete_rows();
    }

    /// Emits every cell as paragraphs, except the cell at `skipped_cell_index`, and clears the grid.
    pub(super) fn flush_as_paragraphs(&mut self, skipped_cell_index: Option<usize>, sink: &mut impl Sink) {
        for (index, cell) in self.iter_all_rows().flat_map(|row| self.iter_row_cells(row)).enumerate() {
            if Some(index) != skipped_cell_index {
                sink.push_event(&Event::Boundary);
                self.buffer.replay(cell.content.clone(), sink);
            }
        }
        self.clear();
    }

    /// Emits all cells separated by spaces, and clears the grid. Paragraph boundaries are dropped until the
    /// content of the last non-blank cell starts.
    pub(super) fn flush_as_single_paragraph(&mut self, sink: &mut impl Sink) {
        sink.push_event(&Event::Boundary);
        // The number of non-blank cells whose content has not started.
        let mut remaining_cell_count = self.cells.iter().filter(|cell| !cell.is_blank).count();
        for cell in &self.cells {
            let mut has_content_started = false;
            sink.push_text(" ");
            for entry in self.buffer.read(cell.content.clone()) {
                let is_content = match entry {
                    Entry::Event(Event::Boundary) if remaining_cell_count > 0 => continue,
                    Entry::Event(event) => event.is_content(),
                    Entry::Text(text) => !is_blank(text),
                };
                if is_content && !has_content_started {
                    has_content_started = true;
                    remaining_cell_count -= 1;
                }
                entry.send_to(sink);
            }
        }
        self.clear();
    }

    /// Emits each of `items` as a flat list with one item, and clears the grid. `FlatListPass` merges the lists.
    pub(super) fn flush_as_list(&mut self, items: &[ListItem], sink: &mut impl Sink) {
        for item in items {
            sink.push_event(&Event::Start(Container::List(List {
                level: Some(item.level),
                ..List::BULLETS
            })));
            sink.push_event(&Event::Start(Container::Item { value: None }));
            self.buffer.replay(self.get_cell(item.cell_id).content.clone(), sink);
            sink.push_event(&Event::End(ContainerKind::Item));
            sink.push_event(&Event::End(ContainerKind::List));
        }
        self.clear();
    }

    /// Emits the start of a table, and one header row that merges `header_rows` column by column. The cells
    /// of `alignment_row` determine the column alignment.
    fn emit_table_start(
        &mut self,
        header_rows: &[Row],
        alignment_row: &Row,
        column_count: usize,
        sink: &mut impl Sink,
    ) {
        sink.push_event(&Event::Start(Container::Table(TableKind::Data)));
        sink.push_event(&Event::Start(Container::Row));
        for column in 0..column_count {
            let get_cell_id = |row: &Row| row.slots.get(column).copied().flatten();
            let align = get_cell_id(alignment_row)
                .and_then(|cell_id| self.find_cell_index(cell_id))
                .and_then(|index| self.cells[index].align);
            let mut cell_ids: Vec<_> = header_rows.iter().filter_map(get_cell_id).collect();
            cell_ids.dedup();
            self.emit_cell(cell_ids, align, sink);
        }
        sink.push_event(&Event::End(ContainerKind::Row));
    }

    /// Emits one output cell with the content of all `cell_ids`, separated by paragraph boundaries.
    fn emit_cell(
        &mut self,
        cell_ids: impl IntoIterator<Item = CellId>,
        align: Option<Align>,
        sink: &mut impl Sink,
    ) {
        let container = Container::Cell(Cell { kind: CellKind::Data, align, colspan: 1, rowspan: 1 });
        sink.push_event(&Event::Start(container));
        for (index, cell_id) in cell_ids.into_iter().enumerate() {
            if index > 0 {
                sink.push_event(&Event::Boundary);
            }
            self.emit_cell_content(cell_id, sink);
        }
        sink.push_event(&Event::End(ContainerKind::Cell));
    }

    /// Emits the content of a cell. A spanning cell is emitted for each of its slots, as long as it is still
    /// buffered and `copy_budget` allows the repetition.
    fn emit_cell_content(&mut self, cell_id: CellId, sink: &mut impl Sink) {
        let Some(index) = self.find_cell_index(cell_id) else {
            self.omitted_copy_count += 1;
            return;
        };
        let cell = &mut self.cells[index];
        let is_copy = std::mem::replace(&mut cell.is_emitted, true);
        if is_copy && !self.copy_budget.try_consume(cell.content_bytes()) {
            return;
        }
        let Some(mut replacement_text) = cell.replacement_text.as_deref() else {
            self.buffer.replay(cell.content.clone(), sink);
            return;
        };
        // The replacement is emitted instead of the first visible text entry. All other text is dropped.
        for entry in self.buffer.read(cell.content.clone()) {
            match entry {
                Entry::Text(text) if !is_blank(text) => sink.push_text(std::mem::take(&mut replacement_text)),
                Entry::Text(_) => {}
                Entry::Event(event) => sink.push_event(&event),
            }
        }
    }

    /// Returns the index in `cells` of the cell with `cell_id`, or `None` if that cell has been removed.
    fn find_cell_index(&self, cell_id: CellId) -> Option<usize> {
        cell_id.checked_sub(self.first_cell_id).filter(|&index| index < self.cells.len())
    }
}
