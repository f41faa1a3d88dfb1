//! Finds the positions where a chunk could end, and ranks them.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::context::DocumentContext;
use super::entry::{Entry, EntryOffset, SharedStr, SizeEstimate};
use super::sentences::{PLACEHOLDER_LETTER, Prose, find_omissible_words, is_base_letter};
use crate::event::resolved::Block;
use crate::event::{Inline, Label};
use crate::text::{is_collapsible_whitespace, is_invisible};

/// The cost of a split before a top-level signature, which ranks below every heading level.
const SIGNATURE_COST: usize = 7;

/// The unit of content that starts at a split point, from the most to the least preferred.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum BoundaryKind {
    Heading,
    Block,
    /// A table row, a line of code, or a line after a line break.
    Line,
    /// A table cell, or a block or a line within a cell.
    Cell,
    Sentence,
    Word,
    Character,
}

impl BoundaryKind {
    /// All kinds, in order of preference.
    pub(super) const ALL: &[Self] =
        &[Self::Heading, Self::Block, Self::Line, Self::Cell, Self::Sentence, Self::Word, Self::Character];
}

/// A position where a chunk could end.
#[derive(Clone, Copy)]
pub(super) struct SplitPoint {
    pub(super) offset: EntryOffset,
    pub(super) boundary: BoundaryKind,
    /// Ranks split points with the same `boundary`: a lower cost separates less related content. It is the
    /// level of a heading, the nesting depth of a block, or a penalty for a poor position within text.
    pub(super) cost: usize,
    /// The estimated number of characters before `offset`.
    pub(super) preceding_chars: usize,
    /// Whether the split would separate a heading, a signature or a caption from the content that it describes.
    pub(super) orphans_label: bool,
    /// Whether the content after the split has a different heading path.
    pub(super) starts_section: bool,
    pub(super) is_in_table: bool,
    /// The position in the text that is searched for sentences, if a sentence can start at this point.
    prose_offset: Option<usize>,
}

impl SplitPoint {
    /// Returns whether the split leaves sentences, table rows and lines whole, and orphans no label.
    pub(super) fn is_between_sentences(&self) -> bool {
        use BoundaryKind::*;
        matches!(self.boundary, Heading | Block | Line | Sentence) && !self.orphans_label
    }
}

/// The level of detail of a search for split points. A finer level is slower and less often needed.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Granularity {
    #[default]
    Blocks,
    Lines,
    Sentences,
    Characters,
}

impl Granularity {
    /// All levels, from the coarsest to the finest.
    pub(super) const ALL: [Self; 4] = [Self::Blocks, Self::Lines, Self::Sentences, Self::Characters];

    /// Returns the kinds for which this is the coarsest level that finds every split point, in order of
    /// preference.
    pub(super) fn get_boundary_kinds(self) -> &'static [BoundaryKind] {
        use BoundaryKind::*;
        match self {
            Self::Blocks => &[Heading, Block],
            Self::Lines => &[Line, Cell],
            Self::Sentences => &[Sentence],
            Self::Characters => &[Word, Character],
        }
    }
}

/// Returns the split points in `entries` in document order, up to an estimated `max_chars` characters.
///
/// The points of a kind that needs a finer `granularity` are incomplete, and must be ignored.
///
/// Every split point has new content before it, so none is among the first `repeated_count` entries.
pub(super) fn find_split_points(
    entries: &VecDeque<Entry>,
    repeated_count: usize,
    max_chars: usize,
    granularity: Granularity,
) -> Vec<SplitPoint> {
    let mut finder = SplitPointFinder { max_chars, granularity, ..SplitPointFinder::default() };
    for (index, entry) in entries.iter().enumerate() {
        finder.offset = EntryOffset::before_entry(index);
        if index < repeated_count {
            finder.context.apply_entry(entry);
            finder.preceding_size.add_entry(entry);
        } else if finder.visit_entry(entry).is_break() {
            break;
        }
    }
    if granularity >= Granularity::Sentences {
        finder.mark_sentence_starts();
    }
    finder.split_points
}

/// The state of one search for split points.
#[derive(Default)]
struct SplitPointFinder {
    max_chars: usize,
    granularity: Granularity,
    split_points: Vec<SplitPoint>,
    context: DocumentContext,
    /// The current position.
    offset: EntryOffset,
    /// The estimated size of the entries before `offset`.
    preceding_size: SizeEstimate,
    /// The best block boundary since the last content. It is added to `split_points` only when more content
    /// follows, because the next chunk could otherwise start with an empty list item.
    pending_point: Option<SplitPoint>,
    has_content: bool,
    /// Whether the last visible content is in a heading, a signature or a leading caption.
    is_after_label: bool,
    /// Whether a label has started, and has no visible content yet.
    is_at_label_start: bool,
    /// Whether an API entry has ended since the last content.
    is_after_entry: bool,
    /// The level of the heading element that contains the last visible content, if any.
    last_heading_level: Option<u8>,
    /// The text before `offset` that determines where sentences start, for `Granularity::Sentences` and
    /// finer.
    prose: Prose,
    /// Whether the paragraph so far introduces the next block, as "Options:", a bold term or a function
    /// signature does.
    is_lead_in: bool,
    /// Whether the paragraph so far is entirely emphasis or code, and contains no link.
    is_fully_styled: bool,
    /// Whether the previous character of prose is invisible.
    is_after_invisible: bool,
    text_state: TextState,
}

/// The position of the search within a paragraph or a code block.
#[derive(Clone, Copy, Default, PartialEq)]
enum TextState {
    /// Before the first content of the block or of a link.
    #[default]
    Start,
    InWord,
    AfterSpace,
    AfterNewline,
    AfterBlankLine,
}

impl SplitPointFinder {
    /// Adds the split points at `entry` and advances past it. Returns `Break` if no later split point can
    /// fit.
    fn visit_entry(&mut self, entry: &Entry) -> ControlFlow<()> {
        match entry {
            Entry::Text { text, .. } if self.granularity != Granularity::Blocks => {
                return self.visit_characters(text);
            }
            Entry::Text { text, .. } => self.visit_text(text),
            Entry::Inline(inline) => self.visit_inline(inline),
            Entry::Start(_) => self.visit_block_boundary(),
            Entry::Label(label) => self.is_at_label_start = label.is_some(),
            // An API entry ends.
            Entry::HeadingPath(_) if !self.context.is_in_heading() => {
                self.is_after_label = false;
                self.is_after_entry = true;
            }
            Entry::ThematicBreak => {
                self.visit_block_boundary();
                self.record_content();
            }
            // These blocks produce output even if they are empty.
            Entry::End
                if matches!(
                    self.context.innermost_block(),
                    Some(Block::Item { .. } | Block::FootnoteDefinition(_) | Block::Cell(_))
                ) =>
            {
                self.record_content();
            }
            _ => {}
        }
        let point_before_entry = self.build_split_point(BoundaryKind::Character, 0);
        self.context.apply_entry(entry);
        self.preceding_size.add_entry(entry);
        if self.preceding_size.exceeds_chunk_size(self.max_chars) {
            self.record_content();
            if let Some(point) = point_before_entry
                && self.preceding_size.has_too_many_events(self.max_chars)
            {
                self.split_points.push(point);
            }
            return ControlFlow::Break(());
        }
        if matches!(entry, Entry::End | Entry::Boundary | Entry::ThematicBreak) {
            self.offset.entry_index += 1;
            self.visit_block_boundary();
        }
        ControlFlow::Continue(())
    }

    /// Returns a split point at the current position, or `None` if the position is before the body of a
    /// table.
    fn build_split_point(&self, boundary: BoundaryKind, cost: usize) -> Option<SplitPoint> {
        (!self.context.is_before_table_body()).then_some(SplitPoint {
            offset: self.offset,
            boundary,
            cost,
            preceding_chars: self.preceding_size.char_count,
            orphans_label: self.is_after_label,
            starts_section: false,
            is_in_table: self.context.is_in_table(),
            prose_offset: None,
        })
    }

    /// Adds a split point at the current position, unless the position is before the body of a table.
    fn add_split_point(&mut self, boundary: BoundaryKind, cost: usize) {
        if let Some(point) = self.build_split_point(boundary, cost) {
            self.split_points.push(point);
        }
    }

    /// Updates `pending_point` at the start or the end of a block.
    ///
    /// Among consecutive block boundaries, the outermost is selected. It lies after the blocks that end and
    /// before the blocks that start.
    fn visit_block_boundary(&mut self) {
        let boundary = match self.context.innermost_block() {
            Some(Block::Table) => BoundaryKind::Line,
            _ if self.context.is_in_table() => BoundaryKind::Cell,
            _ => BoundaryKind::Block,
        };
        let cost = self.context.block_depth() + usize::from(self.is_lead_in);
        if self.has_content && self.pending_point.is_none_or(|pending| cost < pending.cost) {
            self.pending_point = self.build_split_point(boundary, cost);
        }
        if self.text_state != TextState::Start {
            self.prose.push_char('\n');
        }
        self.text_state = TextState::Start;
    }

    fn is_in_code_block(&self) -> bool {
        matches!(self.context.innermost_block(), Some(Block::Code { .. }))
    }

    /// Records content at the current position, and moves `pending_point` to `split_points`.
    fn record_content(&mut self) {
        self.has_content = true;
        if let Some(mut point) = self.pending_point.take() {
            point.starts_section = self.is_after_entry;
            self.rank_block_boundary(&mut point);
            self.split_points.push(point);
        }
        self.is_after_entry = false;
    }

    /// Updates `point` for the heading or the label that follows it, if any.
    fn rank_block_boundary(&self, point: &mut SplitPoint) {
        let heading_cost = match self.context.label() {
            Some(Label::Signature { .. } | Label::EntryHeader { .. }) if !self.is_at_label_start => {
                // The blocks within one heading are no better split points than its words.
                point.boundary = BoundaryKind::Word;
                None
            }
            Some(Label::Signature { depth }) => Some(SIGNATURE_COST + usize::from(depth)),
            Some(Label::EntryHeader { heading_level }) => {
                // An entry without a description is complete.
                point.orphans_label &= self.last_heading_level.is_none_or(|level| level < heading_level);
                Some(heading_level.into())
            }
            Some(Label::TrailingCaption) if self.is_at_label_start => {
                point.orphans_label = true;
                None
            }
            _ => self.context.get_heading_level().map(usize::from),
        };
        if let Some(cost) = heading_cost {
            *point = SplitPoint { boundary: BoundaryKind::Heading, cost, starts_section: true, ..*point };
        }
    }

    /// Records visible content that ends with `last_char`.
    fn record_visible_content(&mut self, last_char: char) {
        self.is_fully_styled = (self.text_state == TextState::Start || self.is_fully_styled)
            && self.context.has_active_style()
            && !self.context.is_in_link();
        self.record_content();
        self.is_after_label =
            self.context.is_in_heading() || self.context.label() == Some(Label::LeadingCaption);
        self.is_at_label_start = false;
        self.last_heading_level = self.context.get_heading_level();
        self.is_lead_in = last_char == ':' || self.is_fully_styled;
    }

    /// Records `text` as content, without searching within it.
    fn visit_text(&mut self, text: &str) {
        if let Some(last_char) = text.chars().rfind(|&character| !is_invisible(character)) {
            self.record_visible_content(last_char);
            self.text_state = TextState::InWord;
        } else if self.is_in_code_block() {
            self.record_content();
        }
    }

    /// Adds the split point before `inline`. A visible inline is treated as a word in square brackets.
    fn visit_inline(&mut self, inline: &Inline<SharedStr>) {
        match inline {
            Inline::LineBreak if self.text_state != TextState::Start => {
                self.prose.push_char('\n');
                self.text_state = TextState::AfterNewline
            }
            // A footnote reference stays with the preceding word, unless references alone fill a chunk.
            Inline::FootnoteReference(_) if self.text_state != TextState::Start => {
                self.add_split_point(BoundaryKind::Character, 1);
            }
            Inline::LinkStart { .. } => {
                self.add_prose_split_point('[');
                self.text_state = TextState::Start;
            }
            _ if inline.is_visible() => {
                self.add_prose_split_point('[');
                self.record_visible_content(']');
                self.prose.push_char(PLACEHOLDER_LETTER);
                self.text_state = TextState::InWord;
            }
            _ if inline.is_content() => {
                // Anchors alone can fill a chunk.
                if self.has_content && self.pending_point.is_none() {
                    self.add_split_point(BoundaryKind::Character, 1);
                }
                self.record_content();
            }
            _ => {}
        }
    }

    /// Adds the split points within `text`. Returns `Break` if the chunk size is reached.
    fn visit_characters(&mut self, text: &str) -> ControlFlow<()> {
        let mut byte_offset = 0;
        // No byte is scanned twice for a range to skip, which keeps the time linear.
        let mut scanned_end = 0;
        while let Some(character) = text[byte_offset..].chars().next() {
            self.offset.byte_offset = byte_offset;
            if self.is_in_code_block() {
                self.visit_code_character(character);
            } else {
                self.visit_prose_character(character);
            }
            if self.preceding_size.char_count >= self.max_chars {
                // Whitespace alone can fill a chunk, which then has no other split point.
                self.record_content();
                if is_invisible(character) && !self.is_in_code_block() {
                    self.add_split_point(BoundaryKind::Character, 1);
                }
                return ControlFlow::Break(());
            }
            self.preceding_size.char_count += 1;
            byte_offset += character.len_utf8();
            if self.granularity != Granularity::Characters && byte_offset > scanned_end {
                // These bytes are certain to be within the chunk size.
                let rest = &text[byte_offset..];
                let rest = &rest[..rest.floor_char_boundary(self.max_chars - self.preceding_size.char_count)];
                let (skipped_bytes, scanned_bytes) = self.find_skippable_text(character, rest);
                self.preceding_size.char_count += rest[..skipped_bytes].chars().count();
                scanned_end = byte_offset + scanned_bytes;
                byte_offset += skipped_bytes;
            }
        }
        ControlFlow::Continue(())
    }

    /// Returns the length of a prefix of `text` that affects no split point of `self.granularity`, and the
    /// number of bytes that were scanned to find it. `preceding_char` is the character that was last visited.
    fn find_skippable_text(&self, preceding_char: char, text: &str) -> (usize, usize) {
        if is_invisible(preceding_char) {
            (0, 0)
        } else if self.is_in_code_block() {
            let line_length = text.find('\n').unwrap_or(text.len());
            (line_length, line_length)
        } else if self.granularity == Granularity::Lines {
            // The last visible character determines `is_lead_in`.
            (text.rfind(|character| !is_invisible(character)).unwrap_or(0), text.len())
        } else if is_base_letter(preceding_char) {
            find_omissible_words(text)
        } else {
            (0, 0)
        }
    }

    /// Adds the split point before `character`, which is outside a code block, and updates `text_state`.
    fn visit_prose_character(&mut self, character: char) {
        use TextState::*;
        let is_visible = !is_invisible(character);
        if is_visible {
            self.add_prose_split_point(character);
            self.record_visible_content(character);
        } else if self.is_after_invisible {
            // This is a poor split point, but a run of ideographic spaces can fill a whole chunk.
            self.add_split_point(BoundaryKind::Character, 1);
        }
        self.is_after_invisible = !is_visible;
        self.prose.push_char(if self.context.is_in_code_span() { PLACEHOLDER_LETTER } else { character });
        self.text_state = match self.text_state {
            _ if is_visible => InWord,
            InWord if is_collapsible_whitespace(character) => AfterSpace,
            unchanged => unchanged,
        };
    }

    /// Adds the split point before content that starts with `next_char`, outside a code block.
    fn add_prose_split_point(&mut self, next_char: char) {
        let is_in_link_or_code = self.context.is_in_link_or_code_span();
        let (boundary, has_penalty) = match self.text_state {
            TextState::Start => return,
            TextState::AfterNewline | TextState::AfterBlankLine => {
                (self.get_line_boundary(), is_in_link_or_code)
            }
            TextState::AfterSpace => (BoundaryKind::Word, is_in_link_or_code),
            TextState::InWord => (BoundaryKind::Character, attaches_to_previous_char(next_char)),
        };
        if let Some(point) = self.build_split_point(boundary, has_penalty.into()) {
            let can_start_sentence = boundary > BoundaryKind::Sentence && !self.context.is_in_link();
            let prose_offset = can_start_sentence.then(|| self.prose.end_offset());
            self.split_points.push(SplitPoint { prose_offset, ..point });
        }
    }

    /// Promotes the split points at which a sentence starts to `BoundaryKind::Sentence`.
    fn mark_sentence_starts(&mut self) {
        let mut sentence_starts = self.prose.find_sentence_starts().peekable();
        for point in &mut self.split_points {
            let Some(prose_offset) = point.prose_offset else { continue };
            while sentence_starts.next_if(|&start| start < prose_offset).is_some() {}
            if sentence_starts.peek() == Some(&prose_offset) {
                point.boundary = BoundaryKind::Sentence;
                point.cost = 0;
            }
        }
    }

    /// Adds the split point before `character`, which is in a code block, and updates `text_state`.
    fn visit_code_character(&mut self, character: char) {
        use TextState::*;
        match self.text_state {
            Start => {}
            // The first preference is a line after a blank line, and the second is a line without
            // indentation.
            AfterNewline | AfterBlankLine => {
                let cost = 2 * usize::from(self.text_state == AfterNewline)
                    + usize::from(is_collapsible_whitespace(character));
                self.add_split_point(self.get_line_boundary(), cost);
            }
            // The rest of the line would start a line in the next chunk, and could be parsed as a closing
            // fence.
            _ if character == '`' || is_collapsible_whitespace(character) => {}
            AfterSpace => self.add_split_point(BoundaryKind::Word, 0),
            _ => self.add_split_point(BoundaryKind::Character, 0),
        }
        if is_invisible(character) {
            self.record_content();
        } else {
            // The backtick replaces `character`, so that a trailing `:` in code does not count as a lead-in.
            self.record_visible_content('`');
        }
        self.text_state = match (character, self.text_state) {
            ('\n', AfterNewline | AfterBlankLine) => AfterBlankLine,
            ('\n', _) => AfterNewline,
            _ if is_collapsible_whitespace(character) => AfterSpace,
            _ => InWord,
        };
    }

    /// Returns the kind of boundary between two lines at the current position.
    fn get_line_boundary(&self) -> BoundaryKind {
        if self.context.is_in_table() { BoundaryKind::Cell } else { BoundaryKind::Line }
    }
}

/// Returns whether `character` is a combining mark or closing punctuation, which should not start a chunk.
fn attaches_to_previous_char(character: char) -> bool {
    use GeneralCategory::*;
    if character.is_ascii() {
        return matches!(character, '"' | '\'' | ')' | ']');
    }
    matches!(
        character.general_category(),
        NonspacingMark | SpacingMark | EnclosingMark | ClosePunctuation | FinalPunctuation
    )
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::event::Emphasis;

    const TEXTS: &[&str] = &[
        "the ",
        "tide",
        "The tide is up",
        " ",
        " ",
        ". ",
        ". ",
        ".",
        "? ",
        ":",
        ", ",
        "\" ",
        "(",
        "12 ",
        "Dr",
        "e.g",
        "J",
        "no",
        "\n",
        "\n",
        "`",
        "Вода ",
        "潮",
        "。",
        "।",
        "\u{93E}",
        "\u{FF9E}",
        "\u{3000}",
        "\u{200B}",
        "\u{2029}",
        "- - - - - - - - - - - - - - - - -",
    ];

    /// Returns the entries of `text`, with the markup that `variant` selects.
    fn build_entries(text: &str, variant: u8) -> Vec<Entry> {
        let text = Entry::from_text(text);
        let wrap_inline = |start, end| vec![Entry::Inline(start), text.clone(), Entry::Inline(end)];
        let wrap_block = |block| vec![Entry::Start(Some(block)), text.clone(), Entry::End];
        match variant {
            0 => vec![text, Entry::Boundary],
            1 => vec![text, Entry::Inline(Inline::LineBreak)],
            2 => wrap_inline(Inline::CodeStart, Inline::CodeEnd),
            3 => wrap_inline(Inline::EmphasisStart(Emphasis::Bold), Inline::EmphasisEnd(Emphasis::Bold)),
            4 => wrap_inline(Inline::LinkStart { url: "/".into(), title: "".into() }, Inline::LinkEnd),
            5 => wrap_block(Block::Code { language: "".into(), fence_length: 3 }),
            6 => wrap_block(Block::Heading(2)),
            _ => vec![text],
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2048, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn coarse_search_matches_search_by_character(
            fragments in vec((vec(select(TEXTS), 1..16), 0..12_u8), 1..8),
            max_chars in 1..300_usize,
        ) {
            let entries: VecDeque<_> =
                fragments.iter().flat_map(|(texts, variant)| build_entries(&texts.concat(), *variant)).collect();
            let list_points = |granularity, max_boundary| -> Vec<_> {
                find_split_points(&entries, 0, max_chars, granularity)
                    .into_iter()
                    .filter(|point| point.boundary <= max_boundary)
                    .map(|point| {
                        let offset = (point.offset.entry_index, point.offset.byte_offset);
                        (offset, point.boundary as u8, point.cost, point.preceding_chars, point.orphans_label)
                    })
                    .collect()
            };
            for granularity in [Granularity::Lines, Granularity::Sentences] {
                let boundary = *granularity.get_boundary_kinds().last().unwrap();
                let expected = list_points(Granularity::Characters, boundary);
                prop_assert_eq!(list_points(granularity, boundary), expected);
            }
        }
    }
}
