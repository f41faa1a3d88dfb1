//! Classifies the buffered rows of a table, to select its output form.

use super::grid::{BufferedCell, CellId, Grid, Row};
use crate::event::unresolved::{CellKind, RowGroupKind};
use crate::options::{Policy, Tables};
use crate::text::markers::is_bullet;

/// A cell that becomes an item of a flat list.
pub(super) struct ListItem {
    pub(super) cell_id: CellId,
    pub(super) level: u8,
}

/// A row whose only non-blank cells are a short label and the content next to it.
struct LabeledRow {
    label: String,
    content_cell_id: CellId,
}

impl LabeledRow {
    /// Returns `None` if the row at `row_index` has any other form.
    fn from_row(grid: &Grid, row_index: usize) -> Option<Self> {
        let mut cell_ids = grid.iter_non_blank_cells(row_index).map(|(cell_id, _)| cell_id);
        let label_cell_id = cell_ids.next()?;
        let content_cell_id = cell_ids.next()?;
        if cell_ids.next().is_some() || grid.get_cell(label_cell_id).kind != CellKind::Data {
            return None;
        }
        Some(Self { label: grid.get_short_text(label_cell_id)?, content_cell_id })
    }
}

pub(super) fn has_only_header_cells(grid: &Grid, row: &Row) -> bool {
    grid.iter_row_cells(row).all(|cell| cell.kind == CellKind::Header)
}

/// Returns whether the table should be emitted as a Markdown table, based on the rows buffered so far.
pub(super) fn is_markdown_table(grid: &Grid, policy: Policy) -> bool {
    let is_blank = grid.rows().is_empty() || grid.cells().iter().all(|cell| cell.is_blank);
    let is_inexpressible = policy.tables == Tables::Strict && has_only_row_headers(grid);
    let should_unwrap = policy.unwraps_layout_tables && is_layout_table(grid);
    !(is_blank || is_inexpressible || should_unwrap || find_gutter_cell(grid).is_some())
}

/// Returns whether some row starts with a header cell although no row consists of header cells.
fn has_only_row_headers(grid: &Grid) -> bool {
    let starts_with_header =
        |row| grid.iter_row_cells(row).next().is_some_and(|cell| cell.kind == CellKind::Header);
    grid.rows().iter().any(starts_with_header)
        && !grid.rows().iter().any(|row| has_only_header_cells(grid, row))
}

/// Returns whether the table has no header, and has either one column or a cell that contains an article.
///
/// A cell contains an article if it has both a heading and body text. A heading that fills its cell only
/// highlights a value, unless the table has a single row.
fn is_layout_table(grid: &Grid) -> bool {
    let cells = grid.cells();
    let contains_article =
        |cell: &BufferedCell| cell.has_heading && (cell.has_body_text || grid.rows().len() == 1);
    let has_header =
        count_header_rows(grid, Tables::Grid) > 0 || cells.iter().any(|cell| cell.kind == CellKind::Header);
    !has_header && (grid.rows().iter().all(|row| row.width == 1) || cells.iter().any(contains_article))
}

/// Returns the index of the cell with line numbers, if the table only places line numbers next to a code
/// block. One more cell, such as a file name, may be in a row above them.
pub(super) fn find_gutter_cell(grid: &Grid) -> Option<usize> {
    let cells = grid.cells();
    let index = match cells.len() {
        2 => 0,
        3 => 1,
        _ => return None,
    };
    // The optional preceding cell fills a row, so `index` is also the index of the gutter's row.
    let has_two_columns = grid.iter_all_rows().nth(index)?.width == 2;
    let gutter = &cells[index];
    let is_declared_gutter = gutter.kind == CellKind::Gutter && gutter.has_only_line_numbers;
    // Line numbers that were in a separate code block have already been removed.
    let is_emptied_gutter = index == 0 && gutter.kind == CellKind::Data && gutter.is_blank;
    let is_gutter =
        has_two_columns && (is_declared_gutter || is_emptied_gutter) && cells[index + 1].has_code_block;
    is_gutter.then_some(index)
}

/// Returns one list item for each non-blank row, if every such row consists of a bullet and its content.
pub(super) fn find_list_items(grid: &Grid) -> Option<Vec<ListItem>> {
    let row_indices: Vec<_> =
        (0..grid.rows().len()).filter(|&row_index| !grid.is_row_blank(&grid.rows()[row_index])).collect();
    let mut items = Vec::new();
    for &row_index in &row_indices {
        let LabeledRow { label, content_cell_id } = LabeledRow::from_row(grid, row_index)?;
        // These characters are bullets in a symbol font. In a table with several rows, they could be data.
        let is_ambiguous_bullet = matches!(label.as_str(), "o" | "§" | "Ÿ" | "Ø" | "-" | "–");
        let is_item = is_bullet(&label) || (is_ambiguous_bullet && row_indices.len() == 1);
        if !is_item {
            return None;
        }
        // Word processors use a hollow bullet for the second level.
        let level = u8::from(label.contains(['○', '◦']));
        items.push(ListItem { cell_id: content_cell_id, level });
    }
    Some(items)
}

/// Returns whether the table is a single row that emulates a hanging indent: a label such as `(1)`,
/// `Item 2.` or `☐` next to a paragraph.
pub(super) fn is_hanging_paragraph(grid: &Grid) -> bool {
    let is_paragraph_label = |label: &str| {
        (label.ends_with(['.', ')']) && label.split(' ').count() <= 2)
            || matches!(label, "☐" | "☑" | "☒" | "*" | "†")
    };
    grid.rows().len() == 1 && LabeledRow::from_row(grid, 0).is_some_and(|row| is_paragraph_label(&row.label))
}

/// Returns whether the first row is not blank, and each of its cells is bold or a header cell.
pub(super) fn has_bold_first_row(grid: &Grid) -> bool {
    grid.rows().first().is_some_and(|row| {
        !grid.is_row_blank(row)
            && grid
                .iter_row_cells(row)
                .all(|cell| cell.kind == CellKind::Header || !cell.has_non_bold_content)
    })
}

/// Returns the number of leading rows that form the header.
pub(super) fn count_header_rows(grid: &Grid, table_style: Tables) -> usize {
    let rows = grid.rows();
    if table_style == Tables::Strict {
        return usize::from(rows.first().is_some_and(|row| has_only_header_cells(grid, row)));
    }
    let is_header_row = |row: &&Row| {
        let mut cells = grid.iter_row_cells(row).peekable();
        // The corner cell above a column of row headers can be a blank `<td>`.
        cells.next_if(|corner| corner.kind != CellKind::Header && corner.is_blank);
        row.group == RowGroupKind::Head
            || (cells.peek().is_some() && cells.all(|cell| cell.kind == CellKind::Header))
    };
    let is_body_start = |previous: &Row, row: &Row| {
        let follows_head_group = previous.group == RowGroupKind::Head && row.group != RowGroupKind::Head;
        // A title that spans the table below the column names belongs to the body.
        let is_section_title = previous.width > 1 && row.width == 1;
        follows_head_group || is_section_title
    };
    let max_count = 1 + rows.windows(2).take_while(|pair| !is_body_start(&pair[0], &pair[1])).count();
    let count = rows.iter().take(max_count).take_while(is_header_row).count();
    // If all of three or more rows are header rows, the rows after the first are data.
    if count == rows.len() && count > 2 { 1 } else { count }
}
