//! Dispatches resolved events, and writes the front matter and the [leaf blocks]: paragraphs, headings
//! and code blocks.
//!
//! [leaf blocks]: https://spec.commonmark.org/0.31.2/#leaf-blocks

use super::code_span::write_backticks;
use super::containers::{ContainerStack, LeafKind};
use super::escape_context::{FollowedBy, LineKind};
use super::inline::InlineWriter;
use super::table::TableWriter;
use super::{formula, front_matter};
use crate::event::resolved::{Block, Event, Sink};
use crate::event::{FormulaLayout, Inline, Output, Stage};
use crate::metadata::MetadataField;
use crate::options::Policy;
use crate::summary::Summary;
use crate::text::split_invisible;

/// The size of the output buffer from which `is_full` returns `true`, until the buffer is drained.
const HIGH_WATER_MARK_BYTES: usize = 256 << 10;
/// The maximum size of the Markdown that one call to `pull_output` appends.
const MAX_PULL_BYTES: usize = 32 << 10;
/// The initial capacity of the output buffer, which saves a small document or a chunk several reallocations.
const INITIAL_OUTPUT_BYTES: usize = 1 << 10;
/// The size at which `Writer::invisible_prefix` is truncated.
const MAX_INVISIBLE_PREFIX_BYTES: usize = 256;

/// The output stage that converts resolved events to Markdown text.
pub(crate) struct Writer {
    output: String,
    /// The length of the prefix of `output` that `pull_output` has already returned.
    pulled_bytes: usize,
    containers: ContainerStack,
    table: Option<TableWriter>,
    inline: InlineWriter,
    state: LeafState,
    /// The level of the open heading, if there is one.
    heading_level: Option<u8>,
    /// The invisible characters at the start of a line. They are discarded unless visible content follows.
    invisible_prefix: String,
    truncated_prefix_count: u64,
}

/// The open leaf block, and the writer's position within it.
#[derive(Clone, Copy, PartialEq)]
enum LeafState {
    BetweenBlocks,
    FrontMatter,
    /// Within a line of a paragraph, a heading or a table cell.
    InLine,
    /// In a paragraph, with one pending
    /// [hard line break](https://spec.commonmark.org/0.31.2/#hard-line-breaks).
    AfterHardBreak,
    /// In a paragraph, with one pending
    /// [soft line break](https://spec.commonmark.org/0.31.2/#soft-line-breaks) from raw Markdown.
    AfterSoftBreak,
    /// In a paragraph, with two or more pending line breaks.
    AfterMultipleBreaks,
    /// In a [fenced code block](https://spec.commonmark.org/0.31.2/#fenced-code-blocks).
    CodeBlock {
        fence_length: u8,
        is_at_line_start: bool,
    },
    /// In a code block within a table cell.
    CodeInCell {
        /// The number of spaces to write if more code follows on the same line.
        pending_spaces: usize,
        is_at_line_start: bool,
    },
}

impl Writer {
    pub(crate) fn new(policy: Policy) -> Self {
        Self {
            output: String::with_capacity(INITIAL_OUTPUT_BYTES),
            pulled_bytes: 0,
            containers: ContainerStack::new(policy.keeps_empty_bullets),
            table: None,
            inline: InlineWriter::new(policy.window),
            state: LeafState::BetweenBlocks,
            heading_level: None,
            invisible_prefix: String::new(),
            truncated_prefix_count: 0,
        }
    }

    /// Returns the size of the output that has not been pulled.
    pub(crate) fn buffered_bytes(&self) -> usize {
        self.output.len() - self.pulled_bytes
    }

    /// Returns the output that has not been pulled. Its end may still change, unless
    /// [`Self::is_output_complete`].
    pub(crate) fn buffered_output(&self) -> &str {
        &self.output[self.pulled_bytes..]
    }

    /// Returns whether the output is a complete document: ending the open blocks would append nothing, and
    /// later events can only append to it.
    pub(crate) fn is_output_complete(&self) -> bool {
        self.state == LeafState::BetweenBlocks
            && !self.table.as_ref().is_some_and(TableWriter::is_in_row)
            && self.containers.can_end_without_output()
    }

    /// Finishes the document and returns the output that has not been pulled.
    pub(crate) fn into_markdown(mut self) -> String {
        self.finish();
        self.output.drain(..self.pulled_bytes);
        self.output
    }

    /// Writes the pending line breaks or block markers that precede content, and sets the state to `InLine`.
    fn ensure_line_started(&mut self) {
        match self.state {
            LeafState::InLine => return,
            LeafState::AfterHardBreak | LeafState::AfterSoftBreak if self.containers.is_in_cell() => {
                self.inline.write_line_break("<br>", &mut self.output)
            }
            LeafState::AfterMultipleBreaks if self.containers.is_in_cell() => {
                self.inline.write_line_break("<br><br>", &mut self.output)
            }
            LeafState::AfterHardBreak | LeafState::AfterSoftBreak => {
                let is_hard_break = self.state == LeafState::AfterHardBreak;
                let mut markup = String::from(if is_hard_break { "  \n" } else { "\n" });
                self.containers.write_prefix(&mut markup);
                self.inline.write_line_break(&markup, &mut self.output);
            }
            _ => {
                self.end_leaf(FollowedBy::LineEnding);
                self.start_paragraph_or_heading();
            }
        }
        self.state = LeafState::InLine;
        if !self.invisible_prefix.is_empty() {
            self.flush_invisible_prefix();
        }
    }

    fn flush_invisible_prefix(&mut self) {
        if self.invisible_prefix.len() >= MAX_INVISIBLE_PREFIX_BYTES
            && !self.invisible_prefix.trim().is_empty()
        {
            self.truncated_prefix_count += 1;
        }
        self.inline.write_text(&self.invisible_prefix, &mut self.output);
        self.invisible_prefix.clear();
    }

    /// Writes the pending container markers, followed by the `#` sequence if a heading is open. A heading
    /// in a table cell is written as a paragraph.
    fn start_paragraph_or_heading(&mut self) {
        let line_kind = match self.heading_level {
            _ if self.containers.cell_has_content() => LineKind::CellContinuation,
            _ if self.containers.is_in_cell() => LineKind::CellStart,
            Some(_) => LineKind::Heading,
            None => self.containers.get_paragraph_line_kind(),
        };
        let leaf = if line_kind == LineKind::Heading { LeafKind::Other } else { LeafKind::Paragraph };
        self.containers.start_leaf(leaf, &mut self.output);
        if let (LineKind::Heading, Some(level)) = (line_kind, self.heading_level) {
            self.output.extend(std::iter::repeat_n('#', level.into()));
            self.output.push(' ');
        }
        self.inline.start_line(line_kind);
    }

    /// Ends the open leaf block, if there is one. `followed_by` describes what comes next on its last line.
    #[inline]
    fn end_leaf(&mut self, followed_by: FollowedBy) {
        if self.state != LeafState::BetweenBlocks {
            self.write_leaf_end(followed_by);
        }
    }

    fn write_leaf_end(&mut self, followed_by: FollowedBy) {
        match std::mem::replace(&mut self.state, LeafState::BetweenBlocks) {
            LeafState::BetweenBlocks => {}
            LeafState::FrontMatter => self.output.push_str("---\n"),
            LeafState::InLine
            | LeafState::AfterHardBreak
            | LeafState::AfterSoftBreak
            | LeafState::AfterMultipleBreaks => {
                self.inline.end_line(followed_by, &mut self.output);
                if !self.containers.is_in_cell() {
                    self.inline.dollar_escaper_mut().end_block(&mut self.output);
                }
                self.containers.end_line(&mut self.output);
            }
            LeafState::CodeBlock { fence_length, is_at_line_start } => {
                if !is_at_line_start {
                    self.output.push('\n');
                }
                self.containers.write_prefix(&mut self.output);
                write_backticks(fence_length.into(), &mut self.output);
                self.output.push('\n');
            }
            LeafState::CodeInCell { .. } => self.inline.end_line(FollowedBy::LineEnding, &mut self.output),
        }
    }

    /// Ends the open leaf block where a block starts or ends.
    fn end_leaf_at_boundary(&mut self) {
        // In a table cell, the next block starts with `<br>` on the same line.
        let followed_by =
            if self.containers.is_in_cell() { FollowedBy::Markup(b'<') } else { FollowedBy::LineEnding };
        self.end_leaf(followed_by);
        self.invisible_prefix.clear();
    }

    /// Writes `text` while no line is open. Leading invisible characters go to `invisible_prefix`, so only
    /// a visible character starts a line.
    fn write_text_at_line_start(&mut self, text: &str) {
        let text = if self.invisible_prefix.is_empty() { text.trim_ascii_start() } else { text };
        let (invisible, visible) = split_invisible(text);
        if !invisible.is_empty() {
            let remaining_bytes = MAX_INVISIBLE_PREFIX_BYTES.saturating_sub(self.invisible_prefix.len());
            self.invisible_prefix.push_str(&invisible[..invisible.ceil_char_boundary(remaining_bytes)]);
        }
        if !visible.is_empty() {
            self.ensure_line_started();
            self.inline.write_text(visible, &mut self.output);
        }
    }

    fn write_front_matter_field(&mut self, field: MetadataField, value: &str) {
        if self.state != LeafState::FrontMatter {
            self.containers.record_front_matter();
            self.output.push_str("---\n");
            self.state = LeafState::FrontMatter;
        }
        front_matter::write_field(field, value, &mut self.output);
    }

    fn start_block(&mut self, block: Block<&str>) {
        self.end_leaf_at_boundary();
        let output = &mut self.output;
        match (block, &mut self.table) {
            (Block::Heading(level), _) => self.heading_level = Some(level),
            (Block::Quote(alert), _) => self.containers.start_block_quote(alert),
            (Block::FootnoteDefinition(label), _) => self.containers.start_footnote_definition(label),
            (Block::List(spacing), _) => self.containers.start_list(spacing),
            (Block::Item { number }, _) => self.containers.start_item(number),
            (Block::Code { .. }, Some(_)) => {
                self.state = LeafState::CodeInCell { pending_spaces: 0, is_at_line_start: true }
            }
            (Block::Code { language, fence_length }, None) => {
                self.containers.start_leaf(LeafKind::Other, output);
                write_backticks(fence_length.into(), output);
                output.extend([language, "\n"]);
                self.state = LeafState::CodeBlock { fence_length, is_at_line_start: true };
            }
            (Block::Table, table) => {
                debug_assert!(table.is_none(), "nested tables must be flattened before the writer");
                self.containers.start_leaf(LeafKind::Other, output);
                *table = Some(TableWriter::default());
            }
            (Block::Row, Some(table)) => {
                table.start_row(|output| self.containers.write_prefix(output), output)
            }
            (Block::Cell(alignment), Some(table)) => {
                table.start_cell(alignment, output);
                self.containers.start_cell();
            }
            (Block::Row | Block::Cell(_), None) => {
                debug_assert!(false, "a row or cell must be inside a table")
            }
        }
    }

    /// Ends the innermost block.
    fn end_block(&mut self) {
        // Code blocks and headings contain no other blocks, so an open one is the innermost block.
        let is_in_code_block =
            matches!(self.state, LeafState::CodeBlock { .. } | LeafState::CodeInCell { .. });
        if is_in_code_block || self.heading_level.take().is_some() {
            self.end_leaf_at_boundary();
            return;
        }
        if self.containers.is_directly_in_cell() {
            self.end_leaf(FollowedBy::LineEnding);
            self.inline.dollar_escaper_mut().end_block(&mut self.output);
            self.containers.end_cell();
            TableWriter::end_cell(&mut self.output);
            return;
        }
        self.end_leaf_at_boundary();
        match &mut self.table {
            Some(_) if self.containers.is_in_cell() => self.containers.end_container(&mut self.output),
            Some(table) if table.is_in_row() => {
                table.end_row(|output| self.containers.write_prefix(output), &mut self.output)
            }
            Some(_) => self.table = None,
            None => self.containers.end_container(&mut self.output),
        }
    }

    /// Writes `text` in a fenced code block, with the container prefix before each line.
    fn write_code_block_text(&mut self, text: &str, fence_length: u8, mut is_at_line_start: bool) {
        if self.containers.has_prefix() {
            for line in text.split_inclusive('\n') {
                match line {
                    _ if !is_at_line_start => {}
                    "\n" => self.containers.write_blank_line_prefix(&mut self.output),
                    _ => self.containers.write_prefix(&mut self.output),
                }
                self.output.push_str(line);
                is_at_line_start = line.ends_with('\n');
            }
        } else if !text.is_empty() {
            self.output.push_str(text);
            is_at_line_start = text.ends_with('\n');
        }
        self.state = LeafState::CodeBlock { fence_length, is_at_line_start };
    }

    /// Writes each non-blank line of `text` as a code span, because a table cell cannot contain a fenced
    /// code block.
    fn write_code_in_cell(&mut self, text: &str, mut pending_spaces: usize, mut is_at_line_start: bool) {
        let output = &mut self.output;
        for segment in text.split_inclusive([' ', '\n']) {
            let word = segment.trim_end_matches([' ', '\n']);
            if !word.is_empty() {
                if is_at_line_start {
                    self.containers.start_leaf(LeafKind::Paragraph, output);
                    self.inline.start_line(LineKind::CellStart);
                    is_at_line_start = false;
                }
                for _ in 0..pending_spaces {
                    self.inline.write_preformatted_code(" ", output);
                }
                pending_spaces = 0;
                self.inline.write_preformatted_code(word, output);
            }
            if segment.ends_with(' ') {
                pending_spaces += 1;
            } else if segment.ends_with('\n') {
                self.inline.end_line(FollowedBy::LineEnding, output);
                pending_spaces = 0;
                is_at_line_start = true;
            }
        }
        self.state = LeafState::CodeInCell { pending_spaces, is_at_line_start };
    }

    /// Returns whether a fenced code block can replace the paragraph that would start at this position.
    fn can_start_code_block(&self) -> bool {
        matches!(self.state, LeafState::BetweenBlocks | LeafState::FrontMatter)
            && self.heading_level.is_none()
            && self.table.is_none()
            && !self.inline.has_active_link()
    }

    /// Records a pending line break. The first break after content sets the state to `single_break_state`,
    /// and a second consecutive break produces a blank line.
    fn defer_line_break(&mut self, single_break_state: LeafState) {
        self.invisible_prefix.clear();
        self.state = match self.state {
            LeafState::InLine => single_break_state,
            LeafState::AfterHardBreak | LeafState::AfterSoftBreak => LeafState::AfterMultipleBreaks,
            unchanged => unchanged,
        };
    }

    /// Calls `write_line` for each non-empty line of `markdown`, after writing the container prefix.
    fn write_raw_markdown(&mut self, markdown: &str, write_line: fn(&mut InlineWriter, &str, &mut String)) {
        for (index, line) in markdown.split('\n').enumerate() {
            if index > 0 {
                self.defer_line_break(LeafState::AfterSoftBreak);
            }
            if !line.is_empty() {
                self.ensure_line_started();
                write_line(&mut self.inline, line, &mut self.output);
            }
        }
    }

    fn write_inline(&mut self, inline: &Inline<&str>) {
        // A display formula that would be parsed as Markdown is written as a `math` code block if possible.
        if let Inline::Formula { tex, layout: FormulaLayout::Display } = *inline
            && self.can_start_code_block()
            && !tex.starts_with("```")
            && formula::contains_markdown_syntax(tex)
        {
            self.start_block(Block::Code { language: "math", fence_length: 3 });
            self.push_text(tex);
            self.end_block();
            return;
        }
        if inline.is_content() && !matches!(inline, Inline::RawMarkdown(_) | Inline::ClosingRawMarkdown(_)) {
            self.ensure_line_started();
        }
        let output = &mut self.output;
        match *inline {
            Inline::LineBreak => self.defer_line_break(LeafState::AfterHardBreak),
            Inline::RawMarkdown(markdown) => {
                self.write_raw_markdown(markdown, InlineWriter::write_raw_markdown)
            }
            Inline::ClosingRawMarkdown(markdown) => {
                self.write_raw_markdown(markdown, InlineWriter::write_closing_raw_markdown)
            }
            Inline::FootnoteReference(label) => self.inline.write_footnote_reference(label, output),
            Inline::ItemNumber(number) => self.containers.set_item_number(number),
            Inline::Checkbox { is_checked } => {
                if !self.containers.try_set_item_checkbox(is_checked) {
                    self.inline.defer_space();
                }
            }
            Inline::WordSeparator => self.inline.defer_word_separator(),
            Inline::Image { url, title, alt } => self.inline.write_image(url, title, alt, output),
            Inline::Formula { tex, layout } => self.inline.write_formula(tex, layout, output),
            Inline::HeadingId(_) | Inline::Marker(_) => {}
            Inline::Anchor(id) => self.inline.write_anchor(id, output),
            Inline::SubscriptMarker => self.inline.write_subscript_marker(output),
            Inline::EmphasisStart(emphasis) => self.inline.start_emphasis(emphasis),
            Inline::EmphasisEnd(emphasis) => self.inline.end_emphasis(emphasis),
            Inline::CodeStart => self.inline.start_code(),
            Inline::CodeEnd => self.inline.end_code(),
            Inline::LinkStart { url, title } => self.inline.start_link(url, title, output),
            Inline::LinkEnd => self.inline.end_link(output),
        }
    }
}

impl Sink for Writer {
    fn push_text(&mut self, text: &str) {
        match self.state {
            LeafState::InLine => self.inline.write_text(text, &mut self.output),
            LeafState::CodeBlock { fence_length, is_at_line_start } => {
                self.write_code_block_text(text, fence_length, is_at_line_start)
            }
            LeafState::CodeInCell { pending_spaces, is_at_line_start } => {
                self.write_code_in_cell(text, pending_spaces, is_at_line_start)
            }
            LeafState::BetweenBlocks
            | LeafState::FrontMatter
            | LeafState::AfterHardBreak
            | LeafState::AfterSoftBreak
            | LeafState::AfterMultipleBreaks => self.write_text_at_line_start(text),
        }
    }

    #[inline]
    fn push_event(&mut self, event: Event) {
        match event {
            Event::Field(field, value) => self.write_front_matter_field(field, value),
            Event::Start(block) => self.start_block(block),
            Event::End => self.end_block(),
            Event::Boundary => self.end_leaf_at_boundary(),
            Event::ThematicBreak => {
                self.end_leaf_at_boundary();
                self.containers.write_thematic_break(&mut self.output);
            }
            Event::MakeListLoose => self.containers.make_list_loose(),
            Event::Inline(inline) => self.write_inline(inline),
        }
    }

    #[inline]
    fn is_full(&self) -> bool {
        // `pull_output` cannot drain the buffer while the next character is needed.
        self.output.len() >= HIGH_WATER_MARK_BYTES
            && !self.inline.dollar_escaper().needs_next_char(&self.output)
    }
}

impl Stage for Writer {
    fn finish(&mut self) {
        self.end_leaf_at_boundary();
    }

    fn pull_output(&mut self, destination: &mut Output) {
        let dollar_escaper = self.inline.dollar_escaper_mut();
        let final_bytes = dollar_escaper.finalize_prefix(&mut self.output);
        let end = self.output.floor_char_boundary(self.pulled_bytes + MAX_PULL_BYTES).min(final_bytes);
        destination.markdown.push_str(&self.output[self.pulled_bytes..end]);
        self.pulled_bytes = end;
        if end == final_bytes {
            dollar_escaper.remove_prefix(end, &mut self.output);
            self.pulled_bytes = 0;
        }
    }

    fn update_summary(&self, summary: &mut Summary) {
        if self.containers.has_written_block() {
            summary.unwritten_text = None;
        }
        summary.values_cut += self.truncated_prefix_count;
        self.inline.update_summary(summary);
    }
}
