//! Ranks the dates and names in a page's visible text by their evidence and their distance from the headline.
//!
//! Offsets and distances count the bytes of visible text, as [`visible`](super::visible) buffers it.

use std::ops::Range;

use super::author;

/// The maximum number of mentions of one field.
const MAX_MENTION_COUNT: usize = 128;
/// The maximum distance between the names of two coauthors, which is enough for a conjunction.
const MAX_COAUTHOR_GAP: usize = 7;
/// Text before the headline is this many times less likely to belong to the article than text after it.
const PRECEDING_DISTANCE_FACTOR: usize = 4;
/// The distance that the headline itself adds to the text before it.
const HEADLINE_DISTANCE: usize = 8;
/// The length after which no coauthor is appended to a list of names.
const MAX_NAMES_BYTES: usize = 1 << 10;
/// The distance within which a mention is adjacent to the headline, and therefore not part of a teaser.
const ADJACENT_DISTANCE: usize = 250;
/// The distance within which a mention is near the headline.
pub(super) const NEAR_DISTANCE: usize = 700;
/// The maximum distance of a date without markup or a label, if the page has no other date.
const MAX_SIGNATURE_DISTANCE: usize = 2000;

/// The reason to believe that a text is the page's author or publication date.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    /// A link to an author's page, or a `<time>`.
    Element,
    /// A class such as `byline`.
    AuthorClass,
    /// A class such as `date`.
    DateClass,
    /// A label such as `By` or `Published`.
    Label,
    /// A date on a short line.
    ShortLine,
    /// A date at the start of a paragraph.
    ParagraphStart,
    /// A date that is marked as the last modification.
    Modification,
    /// A date of something else, such as the registration of a forum's member. It is discarded.
    OtherEvent,
    /// A name that shares a line with a date.
    BesideDate,
}

impl Evidence {
    /// Returns the penalty that is added to the distance of a mention, and the maximum distance.
    fn get_penalty_and_max_distance(self) -> (usize, usize) {
        match self {
            Self::Element => (0, usize::MAX),
            Self::DateClass | Self::Label => (100, usize::MAX),
            Self::AuthorClass => (100, 4 * NEAR_DISTANCE),
            Self::ShortLine => (200, NEAR_DISTANCE),
            Self::ParagraphStart | Self::Modification => (600, NEAR_DISTANCE),
            Self::BesideDate => (600, 30),
            Self::OtherEvent => (usize::MAX, 0),
        }
    }
}

/// An occurrence of a date or a name in the visible text.
pub(super) struct Mention {
    pub(super) value: String,
    pub(super) evidence: Evidence,
    pub(super) range: Range<usize>,
    /// Whether the mention is next to a heading that links to another page.
    pub(super) is_in_teaser: bool,
}

impl Mention {
    /// Returns the weighted distance from `headline`, or from the start of the page if there is no headline.
    fn compute_distance(&self, headline: Option<&Range<usize>>) -> usize {
        match headline {
            Some(headline) if self.range.end <= headline.start => (headline.start - self.range.end
                + HEADLINE_DISTANCE)
                .saturating_mul(PRECEDING_DISTANCE_FACTOR),
            _ => self.range.start.saturating_sub(headline.map_or(0, |headline| headline.end)),
        }
    }
}

/// The value of a mention that can belong to the article.
#[derive(Clone, Copy)]
pub(super) struct RankedValue<'a> {
    pub(super) value: &'a str,
    distance: usize,
    /// The distance plus the penalty for the evidence.
    cost: usize,
}

impl RankedValue<'_> {
    pub(super) fn is_near_headline(self) -> bool {
        self.distance <= NEAR_DISTANCE
    }

    /// Returns whether the value is adjacent to the headline, and has at least the evidence of a short line.
    pub(super) fn is_reliable(self) -> bool {
        self.cost <= ADJACENT_DISTANCE + Evidence::ShortLine.get_penalty_and_max_distance().0
    }
}

/// The mentions of one field, in the order in which they end.
#[derive(Default)]
pub(super) struct Mentions(Vec<Mention>);

impl Mentions {
    pub(super) fn is_full(&self) -> bool {
        self.0.len() >= MAX_MENTION_COUNT
    }

    pub(super) fn push(&mut self, mention: Mention) {
        if !self.is_full() && mention.evidence != Evidence::OtherEvent {
            self.0.push(mention);
        }
    }

    /// Appends the name in `mention` to a name with the same evidence that directly precedes it, or else pushes it.
    pub(super) fn push_name(&mut self, mention: Mention) {
        let coauthor =
            self.0.iter_mut().rfind(|previous| previous.evidence == mention.evidence).filter(|previous| {
                previous.value.len() < MAX_NAMES_BYTES
                    && mention
                        .range
                        .start
                        .checked_sub(previous.range.end)
                        .is_some_and(|gap| gap <= MAX_COAUTHOR_GAP)
            });
        match coauthor {
            Some(coauthor) => {
                author::append_name(&mut coauthor.value, &mention.value);
                coauthor.range.end = mention.range.end;
            }
            None => self.push(mention),
        }
    }

    /// Marks the mentions that end after `offset` as part of a teaser.
    pub(super) fn mark_teaser(&mut self, offset: usize) {
        for mention in self.0.iter_mut().rev().take_while(|mention| mention.range.end > offset) {
            mention.is_in_teaser = true;
        }
    }

    /// Returns the values that can belong to the article at `headline`, from the most to the least probable.
    pub(super) fn rank_values(&self, headline: Option<&Range<usize>>) -> Vec<RankedValue<'_>> {
        let has_one_value = self.0.windows(2).all(|pair| pair[0].value == pair[1].value);
        let mut ranked_values: Vec<_> = (self.0.iter())
            .filter_map(|mention| {
                let distance = mention.compute_distance(headline);
                let (penalty, max_distance) = mention.evidence.get_penalty_and_max_distance();
                let is_before_headline = headline.is_some_and(|headline| mention.range.end <= headline.start);
                // A page's only date can also be a signature at the end of a short article.
                let is_signature = has_one_value
                    && mention.evidence == Evidence::ShortLine
                    && !is_before_headline
                    && distance <= MAX_SIGNATURE_DISTANCE;
                // Before the headline, a date is usually beside the name of a section.
                let is_section_name = is_before_headline && mention.evidence == Evidence::BesideDate;
                let is_in_teaser = mention.is_in_teaser && distance > ADJACENT_DISTANCE;
                ((distance <= max_distance || is_signature) && !is_in_teaser && !is_section_name).then_some(
                    RankedValue { value: &mention.value, distance, cost: distance.saturating_add(penalty) },
                )
            })
            .collect();
        ranked_values.sort_by_key(|ranked_value| ranked_value.cost);
        ranked_values
    }
}
