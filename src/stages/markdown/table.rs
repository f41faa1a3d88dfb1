//! Writes the pipes and the delimiter row of a [GFM table](https://github.github.com/gfm/#tables-extension-).

use crate::event::Align;

/// The state of the open table.
#[derive(Default)]
pub(super) struct TableWriter {
    /// The alignment of each header cell, collected for the delimiter row.
    column_alignments: Vec<Option<Align>>,
    is_past_header: bool,
    is_in_row: bool,
}

impl TableWriter {
    pub(super) fn is_in_row(&self) -> bool {
        self.is_in_row
    }

    /// Starts a row. `write_prefix` writes the container prefix of a line. It is not called for the header
    /// row, whose prefix was written when the table started.
    pub(super) fn start_row(&mut self, write_prefix: impl FnOnce(&mut String), output: &mut String) {
        if self.is_past_header {
            write_prefix(output);
        }
        output.push('|');
        self.is_in_row = true;
    }

    pub(super) fn start_cell(&mut self, alignment: Option<Align>, output: &mut String) {
        if !self.is_past_header {
            self.column_alignments.push(alignment);
        }
        output.push(' ');
    }

    pub(super) fn end_cell(output: &mut String) {
        output.push_str(" |");
    }

    /// Ends a row. After the header row, also calls `write_prefix` and writes the delimiter row.
    pub(super) fn end_row(&mut self, write_prefix: impl FnOnce(&mut String), output: &mut String) {
        output.push('\n');
        self.is_in_row = false;
        if !self.is_past_header {
            self.is_past_header = true;
            write_prefix(output);
            output.extend(self.column_alignments.drain(..).map(|alignment| match alignment {
                None => "| --- ",
                Some(Align::Left) => "| :-- ",
                Some(Align::Center) => "| :-: ",
                Some(Align::Right) => "| --: ",
            }));
            output.push_str("|\n");
        }
    }
}
