//! Compacts tables that are typeset like financial statements.
//!
//! To align digits, such a table has empty spacer columns and separate cells for `$`, `)` and `%`. This module
//! converts the row `Loss | | $ | (12 | )` to `Loss | $(12)`.

use std::ops::Range;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::grid::{CellId, Grid};
use crate::event::unresolved::CellKind;

/// The content of a non-blank cell, or of several adjacent cells that have been merged.
struct CellValue {
    cell_id: CellId,
    /// The columns that the value covers.
    columns: Range<usize>,
    kind: ValueKind,
    /// The value's text. It can be empty if `kind` is [`ValueKind::Other`].
    text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum ValueKind {
    Number,
    /// A currency symbol with an optional uppercase prefix, such as `$` or `US$`.
    Currency,
    /// `)`, `%` or both.
    Suffix,
    Other,
}

impl ValueKind {
    fn from_text(text: &str) -> Self {
        let is_currency_symbol = |c: char| c.general_category() == GeneralCategory::CurrencySymbol;
        let is_number_character =
            |c: char| c.is_ascii_digit() || "(),.%+-−–— ".contains(c) || is_currency_symbol(c);
        let without_prefix = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
        if matches!(text, ")" | "%" | ")%" | "%)") {
            Self::Suffix
        } else if without_prefix.parse::<char>().is_ok_and(is_currency_symbol) {
            Self::Currency
        } else if text.chars().all(is_number_character) {
            Self::Number
        } else {
            Self::Other
        }
    }

    fn is_symbol(self) -> bool {
        matches!(self, Self::Currency | Self::Suffix)
    }
}

/// Merges symbol cells into the adjacent numbers, and removes unneeded columns and blank rows from `grid`.
pub(super) fn compact_columns(grid: &mut Grid) {
    let mut rows: Vec<_> =
        (0..grid.rows().len()).map(|row_index| collect_row_values(grid, row_index)).collect();
    let is_symbol_column = find_symbol_columns(&rows);
    for values in &mut rows {
        merge_symbols(values, &is_symbol_column, grid);
    }

    let kept_columns = find_minimal_columns(&rows);
    let original_width = grid.rows().iter().map(|row| row.width).max().unwrap_or(0);
    // A number that covers several columns is moved to the first kept column, so that it is not repeated.
    for (row_index, values) in rows.iter().enumerate() {
        for value in values.iter().filter(|value| value.kind == ValueKind::Number && value.columns.len() > 1)
        {
            let first_kept_index = kept_columns.partition_point(|&column| column < value.columns.start);
            grid.narrow_cell(row_index, value.cell_id, value.columns.clone(), kept_columns[first_kept_index]);
        }
    }
    if kept_columns.len() < original_width
        || kept_columns.last().is_some_and(|&column| column >= original_width)
    {
        grid.retain_columns(&kept_columns);
    }
    grid.remove_blank_rows();
}

/// Returns the values of the non-blank cells that start in the row at `row_index`.
fn collect_row_values(grid: &Grid, row_index: usize) -> Vec<CellValue> {
    grid.iter_non_blank_cells(row_index)
        .map(|(cell_id, columns)| match grid.get_short_text(cell_id) {
            Some(text) if grid.get_cell(cell_id).kind != CellKind::Header => {
                CellValue { cell_id, columns, kind: ValueKind::from_text(&text), text }
            }
            _ => CellValue { cell_id, columns, kind: ValueKind::Other, text: String::new() },
        })
        .collect()
}

/// Statistics of the values that cover only one particular column.
#[derive(Clone, Default)]
struct ColumnStats {
    value_count: usize,
    symbol_count: usize,
    starts_with_symbol: bool,
}

/// Returns, for each column, whether its first value and at least half of all its values are symbols.
///
/// Symbols in other columns are data: in a table of character codes, `37 | %` is not a percentage.
fn find_symbol_columns(rows: &[Vec<CellValue>]) -> Vec<bool> {
    let mut columns: Vec<ColumnStats> = Vec::new();
    for value in rows.iter().flatten().filter(|value| value.columns.len() == 1) {
        if columns.len() < value.columns.end {
            columns.resize(value.columns.end, ColumnStats::default());
        }
        let stats = &mut columns[value.columns.start];
        if value.kind.is_symbol() {
            stats.starts_with_symbol |= stats.value_count == 0;
            stats.symbol_count += 1;
        }
        stats.value_count += 1;
    }
    columns
        .iter()
        .map(|stats| stats.starts_with_symbol && 2 * stats.symbol_count >= stats.value_count)
        .collect()
}

/// Merges each currency symbol in `values` into the following number, and each suffix into the preceding
/// number. Updates the text of the affected cells in `grid`.
fn merge_symbols(values: &mut Vec<CellValue>, is_symbol_column: &[bool], grid: &mut Grid) {
    let is_in_symbol_column =
        |value: &CellValue| value.columns.len() == 1 && is_symbol_column[value.columns.start];
    // `dedup_by` removes `right` if the closure returns `true`.
    values.dedup_by(|right, left| {
        if left.columns.end != right.columns.start {
            return false;
        }
        let closes_parenthesis =
            right.text.contains(')') && left.text.contains('(') && !left.text.contains(')');
        match (left.kind, right.kind) {
            (ValueKind::Currency, ValueKind::Number) if is_in_symbol_column(left) => {
                left.cell_id = right.cell_id;
                left.kind = ValueKind::Number;
            }
            (ValueKind::Number, ValueKind::Suffix) if is_in_symbol_column(right) || closes_parenthesis => {}
            _ => return false,
        }
        left.columns.end = right.columns.end;
        left.text.push_str(&right.text);
        grid.replace_cell_text(left.cell_id, &left.text);
        true
    });
}

/// Returns a smallest set of columns such that every value covers at least one of them, in ascending order.
///
/// This is the greedy algorithm for interval stabbing: visit the intervals in order of their ends, and select
/// the last column of each interval that contains no selected column.
fn find_minimal_columns(rows: &[Vec<CellValue>]) -> Vec<usize> {
    let mut intervals: Vec<_> = rows.iter().flatten().map(|value| value.columns.clone()).collect();
    intervals.sort_unstable_by_key(|interval| (interval.end, interval.start));
    let mut columns = Vec::new();
    for interval in intervals {
        if columns.last().is_none_or(|&column| column < interval.start) {
            columns.push(interval.end - 1);
        }
    }
    columns
}
