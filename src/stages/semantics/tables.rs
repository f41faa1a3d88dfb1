//! Handlers for HTML tables, and for CSS grids that represent tables.

use super::blocks::{open_container, open_plain_block};
use super::context::Context;
use super::depths::NestingKind;
use super::frame::{CloseAction, Frame};
use crate::event::Align;
use crate::event::unresolved::{Cell, CellKind, Container, ContainerKind, Sink, TableKind};
use crate::html::{Attributes, StartTag, Tag, contains_token, parse_integer, style};
use crate::role::{ElementContext, Role};

// Browsers have the same limits.
const MAX_COLSPAN: u16 = 1000;
const MAX_ROWSPAN: u16 = 65534;

const ALIGNMENTS: [(&str, Align); 3] =
    [("left", Align::Left), ("center", Align::Center), ("right", Align::Right)];

/// Opens a table, a caption, a row group, a row or a cell, according to `role`. Falls back to a plain block inside a
/// single-line block, beyond the nesting limit, or if `parent` cannot contain that part.
pub(super) fn open_table_part(
    context: &mut Context<impl Sink>,
    start_tag: &StartTag,
    role: Role,
    parent: Frame,
) -> CloseAction {
    if context.emitter.is_in_single_line() {
        return open_plain_block(context);
    }
    let container = match (role, parent.close_action) {
        (Role::Table, _) if context.depths.try_enter(NestingKind::Table) => {
            Container::Table(parse_table_kind(start_tag.attributes))
        }
        (Role::Caption, CloseAction::Container(ContainerKind::Table)) => Container::Caption,
        (Role::RowGroup(kind), CloseAction::Container(ContainerKind::Table)) => Container::RowGroup(kind),
        (Role::Row, CloseAction::Container(ContainerKind::RowGroup | ContainerKind::Table)) => Container::Row,
        (Role::Cell, CloseAction::Container(ContainerKind::Row)) => Container::Cell(parse_cell(start_tag)),
        (Role::Gutter, CloseAction::Container(ContainerKind::Row)) => {
            Container::Cell(Cell { kind: CellKind::Gutter, ..parse_cell(start_tag) })
        }
        _ => return open_plain_block(context),
    };
    open_container(context, container)
}

/// Converts a CSS grid, which has cells but no row elements, to a table. Grids do not nest.
#[derive(Default)]
pub(super) struct CssGridHandler {
    /// The current row of the open grid, or `None` if no grid is open.
    row: Option<GridRow>,
}

struct GridRow {
    column_count: u8,
    /// The number of cells that have started in this row.
    cell_count: u8,
}

impl CssGridHandler {
    /// Starts a table and its first row, or falls back to a plain block.
    pub(super) fn open_grid(
        &mut self,
        context: &mut Context<impl Sink>,
        column_count: u8,
        frame: &mut Frame,
    ) -> CloseAction {
        if context.emitter.is_in_single_line()
            || self.row.is_some()
            || !context.depths.try_enter(NestingKind::Table)
        {
            return open_plain_block(context);
        }
        self.row = Some(GridRow { column_count, cell_count: 0 });
        frame.child_context |= ElementContext::CSS_GRID;
        context.emitter.start_container(Container::Table(TableKind::Data));
        context.emitter.start_container(Container::Row);
        CloseAction::CssGrid
    }

    pub(super) fn close_grid(&mut self, context: &mut Context<impl Sink>) {
        self.row = None;
        context.close_container(ContainerKind::Row);
        context.close_container(ContainerKind::Table);
    }

    /// Opens a cell, in a new row if the current row is full.
    pub(super) fn open_cell(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
        kind: CellKind,
    ) -> CloseAction {
        let Some(row) = &mut self.row else { return open_plain_block(context) };
        if row.cell_count == row.column_count {
            row.cell_count = 0;
            context.emitter.end_container(ContainerKind::Row);
            context.emitter.start_container(Container::Row);
        }
        row.cell_count += 1;
        open_container(context, Container::Cell(Cell { kind, ..parse_cell(start_tag) }))
    }
}

fn parse_table_kind(attributes: Attributes) -> TableKind {
    if contains_token(attributes.get("role"), &["presentation", "none"]) {
        TableKind::Layout
    } else {
        TableKind::Data
    }
}

fn parse_cell(start_tag: &StartTag) -> Cell {
    let attributes = start_tag.attributes;
    Cell {
        kind: if start_tag.tag() == Tag::Th { CellKind::Header } else { CellKind::Data },
        align: parse_alignment(attributes),
        colspan: parse_span(attributes, "colspan", MAX_COLSPAN).unwrap_or(1).max(1),
        rowspan: match parse_span(attributes, "rowspan", MAX_ROWSPAN) {
            // A `rowspan` of 0 extends to the end of the row group.
            Some(0) => MAX_ROWSPAN,
            rowspan => rowspan.unwrap_or(1),
        },
    }
}

/// Returns a cell's alignment. The `text-align` property overrides the `align` attribute.
fn parse_alignment(attributes: Attributes) -> Option<Align> {
    let value = style::get_property(attributes, "text-align").or(attributes.get("align"))?.trim_ascii();
    ALIGNMENTS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(value)).map(|(_, align)| align)
}

/// Returns the attribute `name`, clamped to `max_span`, or `None` if it is missing, invalid or negative.
fn parse_span(attributes: Attributes, name: &str, max_span: u16) -> Option<u16> {
    let span = parse_integer(attributes.get(name)?)?;
    u16::try_from(span.min(max_span.into())).ok()
}
