//! Decides whether a table is emitted as a Markdown table or as paragraphs.
//!
//! An emitted table contains only rows of cells without spans, and its first row is the header.
//!
//! Content outside the cells is not buffered, so it is emitted before the table. This matches where a browser
//! moves misplaced content, and where `Tables::Grid` puts the caption.

use super::grid::Grid;
use super::{financial, shape};
use crate::event::unresolved::{Container, ContainerKind, Event, RowGroupKind, Sink, TableKind};
use crate::options::{Policy, Tables};
use crate::stages::pass::LookaheadPass;
use crate::summary::Summary;
use crate::text::split_invisible;

pub(crate) struct TablePass {
    policy: Policy,
    /// The number of open tables. Markdown tables cannot nest, so all but the innermost become paragraphs.
    depth: usize,
    /// The state of the innermost table.
    state: State,
    /// Whether content belongs to the last cell in `grid`.
    is_in_buffered_cell: bool,
    /// The number of rows of the innermost table that contain only `<th>` cells.
    header_row_count: usize,
    grid: Grid,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Cells are forwarded as ordinary blocks. This is also the state outside all tables.
    Paragraphs,
    /// Cells will become paragraphs, but are buffered to move the header first and the footer last.
    BufferedParagraphs,
    /// Rows are buffered until the output form is known.
    Undecided,
    /// The output is a Markdown table, and rows are emitted as they end.
    Streaming {
        /// The width of the table that is open in the output, or `None` if misplaced content has closed it.
        column_count: Option<usize>,
    },
}

impl TablePass {
    pub(crate) fn new(policy: Policy) -> Self {
        Self {
            policy,
            depth: 0,
            state: State::Paragraphs,
            is_in_buffered_cell: false,
            header_row_count: 0,
            grid: Grid::new(),
        }
    }

    fn start_table(&mut self, kind: TableKind, next: &mut impl Sink) {
        self.switch_to_paragraphs(next);
        self.depth += 1;
        self.grid.start_row_group(RowGroupKind::Body);
        if kind == TableKind::Data || self.policy.tables == Tables::Strict {
            self.state = State::Undecided;
        }
    }

    fn end_table(&mut self, next: &mut impl Sink) {
        self.grid.sort_rows();
        if self.state == State::Undecided && self.policy.is_rich {
            if let Some(items) = shape::find_list_items(&self.grid) {
                self.grid.flush_as_list(&items, next);
            } else if shape::is_hanging_paragraph(&self.grid) {
                self.grid.flush_as_single_paragraph(next);
            } else if shape::find_gutter_cell(&self.grid).is_none() {
                financial::compact_columns(&mut self.grid);
            }
        }
        if self.state == State::Undecided && shape::is_markdown_table(&self.grid, self.policy) {
            self.start_streaming(next);
        }
        self.switch_to_paragraphs(next);
        self.depth -= 1;
        next.push_event(&Event::Boundary);
    }

    fn end_row(&mut self, next: &mut impl Sink) {
        let has_cells = self.grid.end_row();
        if !has_cells {
            return;
        }
        let rows = self.grid.rows();
        if rows.last().is_some_and(|row| shape::has_only_header_cells(&self.grid, row)) {
            self.header_row_count += 1;
        }
        match self.state {
            // A Markdown table has one header row, and `Tables::Strict` does not merge several into one.
            State::Undecided if self.policy.tables == Tables::Strict && self.header_row_count > 1 => {
                let needs_reordering = rows.iter().any(|row| row.group == RowGroupKind::Foot)
                    || !rows.is_sorted_by_key(|row| row.group);
                if needs_reordering {
                    self.state = State::BufferedParagraphs;
                } else {
                    self.switch_to_paragraphs(next);
                }
            }
            State::Streaming { .. } if !self.grid.has_active_rowspan() => self.flush_streamed_rows(next),
            _ => {}
        }
    }

    /// Starts a Markdown table, and emits all complete rows.
    fn start_streaming(&mut self, next: &mut impl Sink) {
        let header_row_count = match shape::count_header_rows(&self.grid, self.policy.tables) {
            0 if self.policy.promotes_bold_row && shape::has_bold_first_row(&self.grid) => 1,
            count => count,
        };
        let column_count = self.grid.flush_header(header_row_count, next);
        self.state = State::Streaming { column_count: Some(column_count) };
        self.flush_streamed_rows(next);
    }

    /// Emits all complete rows if the state is [`State::Streaming`].
    fn flush_streamed_rows(&mut self, next: &mut impl Sink) {
        if let State::Streaming { column_count } = &mut self.state {
            self.grid.flush_rows(column_count, next);
        }
    }

    /// Closes the Markdown table that is open in the output, if any.
    fn close_output_table(&mut self, next: &mut impl Sink) {
        if let State::Streaming { column_count: Some(_) } = self.state {
            next.push_event(&Event::End(ContainerKind::Table));
            self.state = State::Streaming { column_count: None };
        }
    }

    /// Empties the grid and enters [`State::Paragraphs`]. The complete rows of a streaming table are emitted
    /// as rows, and all other buffered cells as paragraphs.
    fn switch_to_paragraphs(&mut self, next: &mut impl Sink) {
        if self.state == State::Paragraphs {
            return;
        }
        self.flush_streamed_rows(next);
        self.close_output_table(next);
        if self.is_in_buffered_cell {
            self.grid.end_cell();
        }
        // A cell that is still open continues its last paragraph, so it needs no boundary.
        let needs_boundary = !self.is_in_buffered_cell && !self.grid.cells().is_empty();
        self.grid.flush_as_paragraphs(shape::find_gutter_cell(&self.grid), next);
        if needs_boundary {
            next.push_event(&Event::Boundary);
        }
        self.state = State::Paragraphs;
        self.is_in_buffered_cell = false;
        self.header_row_count = 0;
    }

    /// Appends `event` to the buffered cell, or forwards it outside the output table if no such cell is open.
    fn emit_content_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        if self.is_in_buffered_cell {
            self.grid.push_event(event);
        } else {
            self.close_output_table(next);
            next.push_event(event);
        }
    }
}

impl LookaheadPass for TablePass {
    fn handles_event(&self, event: &Event<&str>) -> bool {
        self.depth > 0 || matches!(event, Event::Start(Container::Table(_)))
    }

    fn handles_text(&mut self, _text: &str) -> bool {
        self.state != State::Paragraphs
    }

    fn process_event(&mut self, event: &Event<&str>, next: &mut impl Sink) {
        let is_buffering = self.state != State::Paragraphs;
        match *event {
            Event::Start(Container::Table(kind)) => self.start_table(kind, next),
            // A cell cannot contain a footnote definition. One arrives here only if it exceeded the window of
            // `FootnotePlacementPass`.
            Event::Start(Container::FootnoteDefinition(_)) => {
                self.switch_to_paragraphs(next);
                next.push_event(event);
            }
            Event::End(ContainerKind::Table) => self.end_table(next),
            Event::Start(Container::Caption) | Event::End(ContainerKind::Caption) => {
                if self.policy.tables == Tables::Strict {
                    self.switch_to_paragraphs(next);
                }
                self.emit_content_event(&Event::Boundary, next);
            }
            Event::Start(Container::RowGroup(group)) => {
                self.grid.start_row_group(group);
                if !is_buffering && group == RowGroupKind::Foot {
                    self.state = State::BufferedParagraphs;
                }
            }
            Event::End(ContainerKind::RowGroup) | Event::Start(Container::Row) => {}
            Event::End(ContainerKind::Row) => self.end_row(next),
            Event::Start(Container::Cell(cell)) if is_buffering => {
                self.grid.start_cell(cell);
                self.is_in_buffered_cell = true;
            }
            Event::End(ContainerKind::Cell) if is_buffering => {
                self.grid.end_cell();
                self.is_in_buffered_cell = false;
            }
            Event::Start(Container::Cell(_)) | Event::End(ContainerKind::Cell) => {
                next.push_event(&Event::Boundary);
            }
            _ => self.emit_content_event(event, next),
        }
    }

    fn process_text(&mut self, text: &str, next: &mut impl Sink) {
        if self.is_in_buffered_cell {
            self.grid.push_text(text);
        } else if let State::Streaming { column_count: Some(_) } = self.state {
            // A table that is built from other elements, such as `<div>`, has whitespace between its cells.
            // Only visible text closes the output table.
            let (_, content) = split_invisible(text);
            if !content.is_empty() {
                self.close_output_table(next);
                next.push_text(content);
            }
        } else {
            next.push_text(text);
        }
    }

    fn buffered_bytes(&self) -> Option<usize> {
        (self.state != State::Paragraphs).then(|| self.grid.buffered_bytes())
    }

    fn commit(&mut self, next: &mut impl Sink) {
        match self.state {
            State::Undecided if shape::is_markdown_table(&self.grid, self.policy) => {
                self.start_streaming(next)
            }
            State::Streaming { .. } if !self.grid.rows().is_empty() => self.flush_streamed_rows(next),
            _ => self.switch_to_paragraphs(next),
        }
    }

    fn update_summary(&self, summary: &mut Summary) {
        self.grid.update_summary(summary);
    }
}
