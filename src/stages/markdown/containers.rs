//! Tracks the open [container blocks]. Writes their markers, their line prefixes, and the blank lines
//! between blocks.
//!
//! A container is *pending* until its first leaf block starts. Its marker is written only then, so an
//! empty container normally produces no output.
//!
//! [container blocks]: https://spec.commonmark.org/0.31.2/#container-blocks

use super::escape_context::LineKind;
use crate::event::{Alert, ListSpacing};

/// The indentation of the widest list marker: nine digits, a delimiter and a space.
const MAX_ITEM_INDENTATION: &str = "           ";

/// The kind of leaf block that follows the container markers on a line.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LeafKind {
    Paragraph,
    /// No leaf block: the line ends with the marker of an empty list item or footnote definition.
    Empty,
    /// A heading, a code block, a table or a thematic break.
    Other,
}

enum Container {
    /// A block quote, which is written as a GitHub alert if it has an alert type.
    BlockQuote(Option<Alert>),
    /// A footnote definition, with its label.
    FootnoteDefinition(String),
    /// A list. Only its items contribute to the line prefix.
    List(ListSpacing),
    Item(ListItem),
}

impl Container {
    fn is_list(&self) -> bool {
        matches!(self, Self::List(_))
    }

    fn as_item(&self) -> Option<&ListItem> {
        if let Self::Item(item) = self { Some(item) } else { None }
    }

    /// Returns the block quote marker or the indentation that continues this container on a new line.
    fn get_line_prefix(&self) -> &'static str {
        match self {
            Self::BlockQuote(_) => "> ",
            Self::FootnoteDefinition(_) => "    ",
            Self::Item(item) => &MAX_ITEM_INDENTATION[..item.marker.width()],
            Self::List(_) => "",
        }
    }
}

struct ListItem {
    marker: ListMarker,
    /// `Some(is_checked)` for a
    /// [task list item](https://github.github.com/gfm/#task-list-items-extension-).
    checkbox: Option<bool>,
}

/// A [list marker](https://spec.commonmark.org/0.31.2/#list-marker).
#[derive(Clone, Copy, PartialEq)]
struct ListMarker {
    /// The number of an ordered list marker, or `None` for a bullet list marker.
    number: Option<u32>,
    /// Whether the marker uses `*` or `)` instead of `-` or `.`. Changing the character
    /// [separates adjacent lists](https://spec.commonmark.org/0.31.2/#lists).
    is_alternate: bool,
}

impl ListMarker {
    const HYPHEN: Self = Self { number: None, is_alternate: false };

    /// Returns the width of the marker and the space after it, which is the indentation of the item's
    /// content.
    fn width(self) -> usize {
        self.number.map_or(2, |number| number.max(1).ilog10() as usize + 3)
    }

    fn write_to(self, output: &mut String) {
        match self.number {
            None => output.push(if self.is_alternate { '*' } else { '-' }),
            Some(number) => {
                output.push_str(&number.to_string());
                output.push(if self.is_alternate { ')' } else { '.' });
            }
        }
    }
}

/// A list item that has ended.
#[derive(Clone, Copy)]
struct ClosedItem {
    /// The index that the item had in the container stack.
    stack_index: usize,
    marker: ListMarker,
    has_list_ended: bool,
}

/// The state of the open table cell.
#[derive(Clone, Copy)]
struct OpenCell {
    /// The stack index of the first container inside the cell.
    first_container_index: usize,
    has_content: bool,
}

/// The open container blocks.
pub(super) struct ContainerStack {
    /// The containers, outermost first.
    stack: Vec<Container>,
    /// The number of containers whose marker is written. The remaining containers are pending.
    written_count: usize,
    /// The concatenated line prefixes of the written containers.
    line_prefix: String,
    /// The most recently closed list item, if no block has been written since.
    previous_item: Option<ClosedItem>,
    cell: Option<OpenCell>,
    has_front_matter: bool,
    has_written_block: bool,
    is_after_empty_item: bool,
    keeps_empty_bullets: bool,
}

impl ContainerStack {
    pub(super) fn new(keeps_empty_bullets: bool) -> Self {
        Self {
            stack: Vec::new(),
            written_count: 0,
            line_prefix: String::new(),
            previous_item: None,
            cell: None,
            has_front_matter: false,
            has_written_block: false,
            is_after_empty_item: false,
            keeps_empty_bullets,
        }
    }

    pub(super) fn is_in_cell(&self) -> bool {
        self.cell.is_some()
    }

    /// Returns whether a table cell is open and has no open container inside it.
    pub(super) fn is_directly_in_cell(&self) -> bool {
        self.cell.is_some_and(|cell| cell.first_container_index == self.stack.len())
    }

    pub(super) fn cell_has_content(&self) -> bool {
        self.cell.is_some_and(|cell| cell.has_content)
    }

    /// Records that the output has front matter, so that a blank line precedes the first block.
    pub(super) fn record_front_matter(&mut self) {
        self.has_front_matter = true;
    }

    /// Returns whether any block other than the front matter has been written.
    pub(super) fn has_written_block(&self) -> bool {
        self.has_written_block
    }

    /// Returns whether ending the open containers is certain to write nothing.
    pub(super) fn can_end_without_output(&self) -> bool {
        self.written_count == self.stack.len() && !self.is_after_empty_item
    }

    fn pending_containers(&self) -> &[Container] {
        &self.stack[self.written_count..]
    }

    /// Returns the `LineKind` of the first line of a paragraph that would follow the pending markers.
    pub(super) fn get_paragraph_line_kind(&self) -> LineKind {
        match find_last_with_marker(self.pending_containers()) {
            Some(Container::BlockQuote(Some(_))) => LineKind::ParagraphContinuation,
            Some(Container::FootnoteDefinition(_)) => LineKind::AfterFootnoteLabel,
            Some(Container::Item(item)) if item.checkbox == Some(false) => LineKind::AfterUncheckedTaskMarker,
            Some(Container::Item(item)) if item.marker.number.is_none() => LineKind::AfterBulletMarker,
            _ => LineKind::ParagraphStart,
        }
    }

    /// Writes the output that precedes the first character of a leaf block: a blank line if one is needed,
    /// the line prefix, and the pending markers.
    pub(super) fn start_leaf(&mut self, leaf: LeafKind, output: &mut String) {
        if let Some(cell) = self.cell {
            self.cell = Some(OpenCell { has_content: true, ..cell });
            self.start_leaf_in_cell(cell, output);
            return;
        }
        let omits_blank_line = self.resolve_item_marker(leaf);
        if (self.has_written_block || self.has_front_matter) && !omits_blank_line {
            self.write_blank_line(output);
        }
        self.has_written_block = true;
        self.write_prefix(output);
        self.write_pending_markers(leaf, output);
        self.previous_item = None;
        self.is_after_empty_item = leaf == LeafKind::Empty;
    }

    /// Writes a newline, except in a table cell, which must stay on one line.
    pub(super) fn end_line(&self, output: &mut String) {
        if !self.is_in_cell() {
            output.push('\n');
        }
    }

    /// Selects the marker character of the list item that starts the next line, if there is one.
    ///
    /// Returns `true` if the line must follow the previous line without a blank line, to keep a list
    /// [tight](https://spec.commonmark.org/0.31.2/#tight).
    fn resolve_item_marker(&mut self, leaf: LeafKind) -> bool {
        let stack_index = self.written_count + count_leading_lists(self.pending_containers());
        let Some([ancestors @ .., Container::List(spacing), Container::Item(item)]) =
            self.stack.get_mut(..=stack_index)
        else {
            return false;
        };
        let number = item.marker.number;
        if let Some(previous) = self.previous_item
            && previous.stack_index == stack_index
            && previous.marker.number.is_some() == number.is_some()
        {
            // The same marker character continues the previous list, and the other character starts a new
            // list.
            let expected_number = previous.marker.number.map(|previous_number| previous_number + 1);
            if !previous.has_list_ended && number == expected_number {
                item.marker.is_alternate = previous.marker.is_alternate;
                return *spacing != ListSpacing::Loose;
            }
            item.marker.is_alternate = !previous.marker.is_alternate;
        }
        // A nested list can directly follow the text of its parent item only if it can interrupt a paragraph.
        let is_in_tight_item = matches!(
            ancestors,
            [.., Container::List(spacing), Container::Item(_)] if *spacing != ListSpacing::Loose
        );
        is_in_tight_item && can_interrupt_paragraph(self.pending_containers(), leaf)
    }

    /// Writes the marker of each pending container, outermost first.
    fn write_pending_markers(&mut self, leaf: LeafKind, output: &mut String) {
        let mut consecutive_bullets = 0;
        while let Some(container) = self.stack.get(self.written_count) {
            self.written_count += 1;
            self.line_prefix.push_str(container.get_line_prefix());
            let is_innermost = self.written_count == self.stack.len();
            match container {
                Container::List(_) => {}
                Container::BlockQuote(None) => {
                    output.push_str("> ");
                    consecutive_bullets = 0;
                }
                Container::BlockQuote(Some(alert)) => {
                    output.extend(["> [!", &alert.name().to_ascii_uppercase(), "]\n"]);
                    if !is_innermost || leaf != LeafKind::Paragraph {
                        self.write_blank_line(output);
                    }
                    self.write_prefix(output);
                    consecutive_bullets = 0;
                }
                Container::FootnoteDefinition(label) => {
                    output.extend(["[^", label, "]:"]);
                    match leaf {
                        LeafKind::Paragraph if is_innermost => output.push(' '),
                        LeafKind::Empty if is_innermost => {}
                        // A parser without footnote support would read a block on the label's line as
                        // paragraph text.
                        _ => {
                            output.push('\n');
                            self.write_blank_line(output);
                            self.write_prefix(output);
                        }
                    }
                    consecutive_bullets = 0;
                }
                Container::Item(item) => {
                    item.marker.write_to(output);
                    consecutive_bullets =
                        if item.marker.number.is_none() { consecutive_bullets + 1 } else { 0 };
                    let needs_newline = match item.checkbox {
                        // Parsers disagree on whether a task list item marker alone starts a paragraph. With
                        // `&nbsp;` all of them start one, and the blank line ends that paragraph.
                        Some(is_checked) if !can_interrupt_paragraph(self.pending_containers(), leaf) => {
                            output.extend([get_task_marker(is_checked), "&nbsp;\n"]);
                            self.write_blank_line_prefix(output);
                            true
                        }
                        Some(is_checked) => {
                            output.push_str(get_task_marker(is_checked));
                            !is_innermost || leaf == LeafKind::Other
                        }
                        None if leaf == LeafKind::Empty && is_innermost => false,
                        // A line of only three bullet list markers would be a thematic break.
                        None if leaf == LeafKind::Empty && consecutive_bullets == 2 => true,
                        None => {
                            output.push(' ');
                            false
                        }
                    };
                    if needs_newline {
                        output.push('\n');
                        self.write_prefix(output);
                        consecutive_bullets = 0;
                    }
                }
            }
        }
    }

    /// Starts a leaf block in `cell`. A table cell is a single line, so its blocks are separated by `<br>`
    /// and its list markers are plain text.
    fn start_leaf_in_cell(&mut self, cell: OpenCell, output: &mut String) {
        if cell.has_content {
            output.push_str("<br>");
        }
        let (written, pending) = self.stack[cell.first_container_index..]
            .split_at(self.written_count - cell.first_container_index);
        for container in pending {
            if let Container::BlockQuote(Some(alert)) = container {
                output.extend(["**", alert.name(), ":** "]);
            }
        }
        let mut indent_level = iter_items(written).count();
        for item in iter_items(pending) {
            // Only the first marker is indented.
            output.extend(std::iter::repeat_n("  ", indent_level));
            indent_level = 0;
            item.marker.write_to(output);
            output.push_str(item.checkbox.map_or(" ", get_task_marker));
        }
        self.line_prefix.extend(pending.iter().map(Container::get_line_prefix));
        self.written_count = self.stack.len();
    }

    pub(super) fn has_prefix(&self) -> bool {
        !self.line_prefix.is_empty()
    }

    /// Writes the line prefix that continues the written containers.
    pub(super) fn write_prefix(&self, output: &mut String) {
        if self.has_prefix() {
            output.push_str(&self.line_prefix);
        }
    }

    /// Writes the line prefix without its trailing spaces.
    pub(super) fn write_blank_line_prefix(&self, output: &mut String) {
        if self.has_prefix() {
            output.push_str(self.line_prefix.trim_ascii_end());
        }
    }

    fn write_blank_line(&self, output: &mut String) {
        self.write_blank_line_prefix(output);
        output.push('\n');
    }

    /// Writes a [thematic break](https://spec.commonmark.org/0.31.2/#thematic-breaks). Writes nothing in a
    /// table cell.
    pub(super) fn write_thematic_break(&mut self, output: &mut String) {
        if self.is_in_cell() {
            return;
        }
        let first_pending_index = self.written_count;
        self.start_leaf(LeafKind::Other, output);
        // `---` would merge with a preceding `-` marker, or form a setext heading underline below a task
        // list item marker.
        let needs_asterisks = find_last_with_marker(&self.stack[first_pending_index..])
            .and_then(Container::as_item)
            .is_some_and(|item| item.checkbox.is_some() || item.marker == ListMarker::HYPHEN);
        output.push_str(if needs_asterisks { "***\n" } else { "---\n" });
    }

    pub(super) fn start_block_quote(&mut self, alert: Option<Alert>) {
        self.stack.push(Container::BlockQuote(alert));
    }

    pub(super) fn start_footnote_definition(&mut self, label: &str) {
        self.stack.push(Container::FootnoteDefinition(label.to_owned()));
    }

    pub(super) fn start_list(&mut self, spacing: ListSpacing) {
        self.stack.push(Container::List(spacing));
    }

    pub(super) fn start_item(&mut self, number: Option<u32>) {
        debug_assert!(self.stack.last().is_some_and(Container::is_list), "a list item must be inside a list");
        let marker = ListMarker { number, is_alternate: false };
        self.stack.push(Container::Item(ListItem { marker, checkbox: None }));
    }

    /// Makes the list that contains the innermost item loose, starting with the next item.
    pub(super) fn make_list_loose(&mut self) {
        if let Some(item_index) =
            self.stack.iter().rposition(|container| matches!(container, Container::Item(_)))
        {
            self.stack[item_index - 1] = Container::List(ListSpacing::Loose);
        }
    }

    /// Converts the innermost container to a task list item. Returns `false` and does nothing unless that
    /// container is a pending list item without a checkbox.
    pub(super) fn try_set_item_checkbox(&mut self, is_checked: bool) -> bool {
        match &mut self.stack[self.written_count..] {
            [.., Container::Item(item)] if item.checkbox.is_none() => {
                item.checkbox = Some(is_checked);
                true
            }
            _ => false,
        }
    }

    /// Sets the number of the innermost container, if it is a pending list item.
    pub(super) fn set_item_number(&mut self, number: u32) {
        if let [.., Container::Item(item)] = &mut self.stack[self.written_count..] {
            item.marker.number = Some(number);
        }
    }

    pub(super) fn start_cell(&mut self) {
        self.cell = Some(OpenCell { first_container_index: self.stack.len(), has_content: false });
    }

    pub(super) fn end_cell(&mut self) {
        self.cell = None;
        self.previous_item = None;
    }

    /// Ends the innermost container.
    pub(super) fn end_container(&mut self, output: &mut String) {
        let is_pending = self.written_count != self.stack.len();
        match self.stack.last() {
            Some(Container::Item(item)) if is_pending && self.should_write_empty_item(item) => {
                self.start_leaf(LeafKind::Empty, output);
                self.end_line(output);
            }
            // An empty definition is still written, or its references would render as literal text.
            Some(Container::FootnoteDefinition(_)) if is_pending => {
                self.start_leaf(LeafKind::Empty, output);
                self.end_line(output);
            }
            // If a block quote ends with an empty item, pulldown-cmark reads the next blank line as the end
            // of the list item that contains the block quote. A blank line inside the block quote prevents
            // that.
            Some(Container::BlockQuote(_))
                if !is_pending && self.is_after_empty_item && iter_items(&self.stack).next().is_some() =>
            {
                self.write_blank_line(output);
                self.is_after_empty_item = false;
            }
            _ => {}
        }
        let container = self.stack.pop();
        let stack_index = self.stack.len();
        if self.written_count > stack_index {
            self.written_count = stack_index;
            let prefix_length = container.as_ref().map_or(0, |container| container.get_line_prefix().len());
            self.line_prefix.truncate(self.line_prefix.len() - prefix_length);
            self.previous_item = match container {
                Some(Container::Item(item)) => {
                    Some(ClosedItem { stack_index, marker: item.marker, has_list_ended: false })
                }
                Some(Container::List(_)) => {
                    self.previous_item.map(|item| ClosedItem { has_list_ended: true, ..item })
                }
                _ => None,
            };
        }
    }

    /// Returns whether the marker of `item` is written even though the item has no content. Doing so
    /// preserves a checkbox, and the numbering of an ordered list.
    fn should_write_empty_item(&self, item: &ListItem) -> bool {
        item.checkbox.is_some()
            || (!self.is_in_cell() && (self.keeps_empty_bullets || item.marker.number.is_some()))
    }
}

/// Returns whether a line that starts with the markers of `pending` can interrupt a paragraph. A
/// [list item](https://spec.commonmark.org/0.31.2/#list-items) cannot if it is empty or has a number other
/// than 1.
fn can_interrupt_paragraph(pending: &[Container], leaf: LeafKind) -> bool {
    let [Container::Item(item), descendants @ ..] = &pending[count_leading_lists(pending)..] else {
        return true;
    };
    let is_empty = leaf == LeafKind::Empty && descendants.is_empty() && item.checkbox.is_none();
    !is_empty && matches!(item.marker.number, None | Some(1))
}

/// Returns the task list item marker, with a space on each side.
fn get_task_marker(is_checked: bool) -> &'static str {
    if is_checked { " [x] " } else { " [ ] " }
}

fn count_leading_lists(containers: &[Container]) -> usize {
    containers.iter().take_while(|container| container.is_list()).count()
}

fn iter_items(containers: &[Container]) -> impl Iterator<Item = &ListItem> {
    containers.iter().filter_map(Container::as_item)
}

/// Returns the innermost of `containers` that has a marker, which is any container except a list.
fn find_last_with_marker(containers: &[Container]) -> Option<&Container> {
    containers.iter().rfind(|container| !container.is_list())
}
