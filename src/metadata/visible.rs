//! Finds the headline, and the bylines and dates around it, in a page's visible text.

use std::ops::Range;

use super::candidates::Candidates;
use super::hints::MarkedField;
use super::language::Language;
use super::mentions::{Evidence, Mention, Mentions, NEAR_DISTANCE, RankedValue};
use super::sources::MetadataSource;
use super::strings::append_with_limit;
use super::{author, date, dateline, title};
use crate::html::{StartTag, Tag, TagFlags};
use crate::text::{find_irregular_whitespace, is_collapsible_whitespace};

/// The length to which a line is truncated. The remainder does not count towards distances either.
const MAX_LINE_BYTES: usize = 200;
/// The length after which the text of a marked element is ignored.
const MAX_MARKED_BYTES: usize = 600;
const MAX_OPEN_MARKED_ELEMENTS: usize = 6;
/// The distance after the headline at which the search ends.
const MAX_SEARCH_DISTANCE: usize = 16 << 10;
/// The offset at which the search ends if no `<h1>` matches the title.
const MAX_SEARCH_OFFSET: usize = 128 << 10;
/// The length of the start of a paragraph that is searched for a date.
const MAX_DATELINE_BYTES: usize = 64;
/// The distances before and after a linked heading that belong to its teaser.
const TEASER_DISTANCE_BEFORE: usize = 30;
const TEASER_DISTANCE_AFTER: usize = 250;

/// The reasons to believe that a text is the headline, from the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum HeadlineEvidence {
    MatchingLine,
    AnyH1,
    MatchingHeading,
    MatchingH1,
}

/// An open element whose markup suggests that its text is a byline or a date.
struct MarkedElement {
    field: MarkedField,
    evidence: Evidence,
    level: u32,
    /// The index of the element's text in `VisibleText::buffer`.
    start_index: usize,
}

/// Splits a page's text into lines at block boundaries, and collects the [`Mentions`] in them.
#[derive(Default)]
pub(super) struct VisibleText {
    /// The current line with collapsed whitespace, after the earlier lines of `marked_elements`.
    buffer: String,
    /// The offset of `buffer` in the page's text.
    buffer_offset: usize,
    /// The index of the current line in `buffer`.
    line_start: usize,
    /// Whether the current line starts in a link.
    is_line_linked: bool,
    /// Whether the previous line was a label such as `Author`, with no name.
    follows_author_label: bool,
    /// The levels of the innermost block, and of the open heading and link.
    block_level: u32,
    heading_level: Option<u32>,
    link_level: Option<u32>,
    /// The offset of the last `<h1>`.
    h1_offset: usize,
    /// The offset at which the last teaser ends.
    teaser_end: usize,
    marked_elements: Vec<MarkedElement>,
    headline: Option<(HeadlineEvidence, Range<usize>)>,
    /// Whether the field has a value that later text cannot improve.
    is_author_settled: bool,
    is_date_settled: bool,
    authors: Mentions,
    dates: Mentions,
    /// Set when a mention is added. The collector resets it.
    pub(super) has_changed: bool,
}

impl VisibleText {
    /// Returns whether later text can still change the author or the date.
    #[inline]
    pub(super) fn is_searching(&self) -> bool {
        !(self.is_author_settled && self.is_date_settled)
    }

    /// Stops the search for the fields that `candidates` declares reliably. Returns whether it declares both.
    pub(super) fn settle_declared_fields(&mut self, candidates: &Candidates) -> bool {
        let (has_author, has_date) = (candidates.has_reliable_author(), candidates.has_reliable_date());
        self.is_author_settled |= has_author;
        self.is_date_settled |= has_date;
        has_author && has_date
    }

    /// Processes a start tag.
    pub(super) fn open_element(&mut self, start_tag: &StartTag, level: u32, candidates: &mut Candidates) {
        let tag = start_tag.tag();
        if tag.has_any_flag(TagFlags::BLOCK) || tag == Tag::Br {
            self.end_line(candidates);
            self.block_level = level;
        } else if !matches!(tag, Tag::B | Tag::I | Tag::Sup | Tag::Wbr) {
            // Style sheets separate the parts of a byline, so the markup often has no space between them.
            self.push_space();
        }
        match tag {
            Tag::H1 | Tag::H2 | Tag::H3 | Tag::H4 | Tag::H5 | Tag::H6 => {
                self.heading_level = Some(level);
                if tag == Tag::H1 {
                    self.h1_offset = self.get_offset();
                }
            }
            Tag::A if start_tag.attributes.get("href").is_some_and(|href| !href.starts_with('#')) => {
                self.link_level = Some(level);
            }
            _ => {}
        }
    }

    /// Marks the element that was just opened as a value of `field`.
    pub(super) fn mark_element(
        &mut self,
        field: MarkedField,
        evidence: Evidence,
        start_tag: &StartTag,
        level: u32,
        language: Language,
    ) {
        if self.is_settled(field) {
            return;
        }
        if field == MarkedField::Date
            && let Some(date) = ["datetime", "content", "title"]
                .iter()
                .find_map(|name| date::parse_date_value(start_tag.attributes.get(name)?, language))
        {
            let index = self.buffer.len();
            let evidence = dateline::classify_label(&self.buffer[self.line_start..]).unwrap_or(evidence);
            self.add_mention(field, date.to_string(), evidence, index..index);
        } else if self.marked_elements.len() < MAX_OPEN_MARKED_ELEMENTS {
            self.marked_elements.push(MarkedElement {
                field,
                evidence,
                level,
                start_index: self.buffer.len(),
            });
        }
    }

    /// Appends `text` to the current line, with collapsed whitespace.
    pub(super) fn push_text(&mut self, mut text: &str) {
        let max_bytes = self.line_start + MAX_LINE_BYTES;
        while !text.is_empty() && self.buffer.len() < max_bytes {
            let trimmed = text.trim_ascii_start().trim_start_matches(is_collapsible_whitespace);
            if trimmed.len() < text.len() {
                self.push_space();
            }
            if trimmed.is_empty() {
                return;
            }
            if self.buffer.len() == self.line_start {
                self.is_line_linked = self.link_level.is_some();
            }
            let prefix = &trimmed[..trimmed.ceil_char_boundary(MAX_LINE_BYTES)];
            let run_length = find_irregular_whitespace(prefix).unwrap_or(prefix.len());
            append_with_limit(&mut self.buffer, &prefix[..run_length], max_bytes);
            text = &trimmed[run_length..];
        }
    }

    fn push_space(&mut self) {
        let line_length = self.buffer.len() - self.line_start;
        if (1..MAX_LINE_BYTES).contains(&line_length) && !self.buffer.ends_with(' ') {
            self.buffer.push(' ');
        }
    }

    /// Processes the end of all elements at `level` or deeper.
    #[inline]
    pub(super) fn close_element(&mut self, level: u32, candidates: &mut Candidates) {
        while let Some(element) = self.marked_elements.pop_if(|element| element.level >= level) {
            self.parse_marked_element(&element, candidates.language());
        }
        if level <= self.block_level {
            self.end_line(candidates);
            self.block_level = level.saturating_sub(1);
        }
        self.heading_level.take_if(|heading_level| *heading_level >= level);
        self.link_level.take_if(|link_level| *link_level >= level);
    }

    /// Makes the `<h1>` that was just closed the headline, unless an earlier text has as much `evidence`.
    pub(super) fn propose_h1(&mut self, evidence: HeadlineEvidence) {
        // An `<h1>` that is a link and does not match the title is a logo or a teaser.
        if evidence == HeadlineEvidence::MatchingH1 || !self.is_line_linked {
            self.propose_headline(evidence, self.h1_offset..self.get_offset());
        }
    }

    fn propose_headline(&mut self, evidence: HeadlineEvidence, range: Range<usize>) {
        if self.get_headline_evidence() < Some(evidence) {
            self.headline = Some((evidence, range));
            self.teaser_end = 0;
        }
    }

    /// Searches the current line, and starts a new one.
    #[inline]
    pub(super) fn end_line(&mut self, candidates: &mut Candidates) {
        if self.buffer.len() > self.line_start {
            self.flush_line(candidates);
        }
    }

    fn flush_line(&mut self, candidates: &mut Candidates) {
        let buffer = std::mem::take(&mut self.buffer);
        self.parse_line(buffer[self.line_start..].trim_ascii_end(), candidates);
        self.buffer = buffer;
        self.buffer.push('\n');
        if self.buffer.len() > MAX_MARKED_BYTES {
            while let Some(element) = self.marked_elements.pop() {
                self.parse_marked_element(&element, candidates.language());
            }
        }
        let previous_offset = self.buffer_offset + self.line_start;
        if self.marked_elements.is_empty() {
            self.buffer_offset += self.buffer.len();
            self.buffer.clear();
        }
        self.line_start = self.buffer.len();
        self.settle_passed_fields(previous_offset..self.get_offset(), candidates);
    }

    /// Stops the search for the fields that no text after `line_range` can improve.
    fn settle_passed_fields(&mut self, line_range: Range<usize>, candidates: &Candidates) {
        let (near_end, search_end) = match &self.headline {
            Some((HeadlineEvidence::MatchingH1, range)) => {
                (range.end + NEAR_DISTANCE, range.end + MAX_SEARCH_DISTANCE)
            }
            _ => (MAX_SEARCH_OFFSET, MAX_SEARCH_OFFSET),
        };
        if line_range.end > search_end {
            (self.is_author_settled, self.is_date_settled) = (true, true);
        } else if line_range.contains(&near_end) {
            let is_final_name =
                |name: &RankedValue| name.is_near_headline() && candidates.is_specific_author(name.value);
            self.is_author_settled |= self.rank_authors().iter().any(is_final_name);
            self.is_date_settled |= self.rank_dates().iter().any(|date| date.is_near_headline());
        }
    }

    /// Classifies `line`, which is the current line, as the headline or a teaser's heading, or else collects its
    /// mentions.
    fn parse_line(&mut self, line: &str, candidates: &mut Candidates) {
        let start_offset = self.buffer_offset + self.line_start;
        let is_heading = self.heading_level.is_some();
        let follows_author_label = std::mem::take(&mut self.follows_author_label);
        let evidence =
            if is_heading { HeadlineEvidence::MatchingHeading } else { HeadlineEvidence::MatchingLine };
        let can_be_headline = is_heading || (!self.is_line_linked && self.headline.is_none());
        if can_be_headline && title::is_most_of_title(line, candidates) {
            if is_heading {
                candidates.add_value(MetadataSource::MatchingHeading, line);
            }
            self.propose_headline(evidence, start_offset..start_offset + line.len());
        } else if is_heading && self.is_line_linked && start_offset != self.h1_offset {
            let teaser_start = start_offset.saturating_sub(TEASER_DISTANCE_BEFORE);
            self.authors.mark_teaser(teaser_start);
            self.dates.mark_teaser(teaser_start);
            self.teaser_end = start_offset + line.len() + TEASER_DISTANCE_AFTER;
        } else {
            self.collect_line_mentions(line, follows_author_label, candidates.language());
        }
    }

    fn collect_line_mentions(&mut self, line: &str, follows_author_label: bool, language: Language) {
        let range = self.line_start..self.line_start + line.len();
        // A truncated line may have lost a trailing space.
        let is_paragraph = line.len() + 1 >= MAX_LINE_BYTES;
        let search_bytes = if is_paragraph { MAX_DATELINE_BYTES } else { MAX_LINE_BYTES };
        let (date, date_range) = date::find_date_in_prefix(line, search_bytes, language).unzip();
        let around_date = date_range.as_ref().map(|range| [&line[..range.start], &line[range.end..]]);
        if let Some((date, [before, after])) = date.zip(around_date)
            && !self.is_date_settled
            && let Some(evidence) = dateline::classify_date(before, after)
        {
            self.add_mention(MarkedField::Date, date.to_string(), evidence, range.clone());
        }

        let is_menu_item = self.is_line_linked && date.is_none() && !follows_author_label;
        if self.is_author_settled || is_paragraph || is_menu_item {
            return;
        }
        let labelled_text = author::find_labelled_text(line, date_range.map(|range| range.end), language);
        let mention = match labelled_text.or(follows_author_label.then_some(line)) {
            Some("") => {
                self.follows_author_label = true;
                None
            }
            Some(text) => {
                let accepts_single_word = date.is_some() || line.contains(':');
                author::parse_labelled_name(text, accepts_single_word, language)
                    .map(|name| (name, Evidence::Label))
            }
            None => (around_date.into_iter().flatten())
                .find_map(author::parse_unlabelled_name)
                .map(|name| (name.to_owned(), Evidence::BesideDate)),
        };
        if let Some((name, evidence)) = mention {
            self.add_mention(MarkedField::Author, name, evidence, range);
        }
    }

    fn parse_marked_element(&mut self, element: &MarkedElement, language: Language) {
        let text = &self.buffer[element.start_index..];
        let mention = match element.field {
            MarkedField::Author => author::parse_byline(text, language).map(|name| (name, element.evidence)),
            MarkedField::Date => date::find_date(text, language).map(|(date, range)| {
                let before =
                    &self.buffer[element.start_index.min(self.line_start)..element.start_index + range.start];
                (date.to_string(), dateline::classify_label(before).unwrap_or(element.evidence))
            }),
        };
        if let Some((value, evidence)) = mention {
            self.add_mention(element.field, value, evidence, element.start_index..self.buffer.len());
        }
    }

    /// Adds a mention. `range` is relative to `buffer`.
    fn add_mention(&mut self, field: MarkedField, value: String, evidence: Evidence, range: Range<usize>) {
        let range = self.buffer_offset + range.start..self.buffer_offset + range.end;
        let mention = Mention { value, evidence, is_in_teaser: range.start < self.teaser_end, range };
        match field {
            MarkedField::Author => self.authors.push_name(mention),
            MarkedField::Date => self.dates.push(mention),
        }
        self.is_author_settled |= self.authors.is_full();
        self.is_date_settled |= self.dates.is_full();
        self.has_changed = true;
    }

    fn is_settled(&self, field: MarkedField) -> bool {
        match field {
            MarkedField::Author => self.is_author_settled,
            MarkedField::Date => self.is_date_settled,
        }
    }

    fn get_offset(&self) -> usize {
        self.buffer_offset + self.buffer.len()
    }

    fn get_headline_evidence(&self) -> Option<HeadlineEvidence> {
        self.headline.as_ref().map(|&(evidence, _)| evidence)
    }

    /// Returns the names as [`Mentions::rank_values`] does.
    pub(super) fn rank_authors(&self) -> Vec<RankedValue<'_>> {
        self.authors.rank_values(self.headline.as_ref().map(|(_, range)| range))
    }

    /// Returns the dates as [`Mentions::rank_values`] does.
    pub(super) fn rank_dates(&self) -> Vec<RankedValue<'_>> {
        self.dates.rank_values(self.headline.as_ref().map(|(_, range)| range))
    }
}
