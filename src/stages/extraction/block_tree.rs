//! The representation of a page that main mode classifies: blocks of content within a tree of elements.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use super::markers::Markers;
use super::model::TokenWeights;
use super::text_stats::TextStats;
#[cfg(feature = "training")]
use super::tokens::Token;
use super::topic::StemCounts;
use super::words::WordSet;
use crate::event::buffer::Position;
use crate::html::Tag;

/// The minimum `TextStats::length` of a prose block.
const MIN_PROSE_CHARS: u32 = 80;
/// A longer block counts as this long, so that one blob of data does not outweigh the rest of the page.
const MAX_BLOCK_CHARS: u32 = 5000;
/// The minimum number of similar siblings that are items.
const MIN_ITEM_COUNT: u32 = 3;
/// A headline must exceed this result of `TextBlock::compute_headline_score`.
const HEADLINE_SCORE_THRESHOLD: f32 = 0.6;

/// The blocks and elements of a page, or of one window of a large page.
#[derive(Default)]
pub(super) struct BlockTree {
    /// The elements in document order. Index 0 is the document, which is its own parent.
    pub(super) elements: Vec<Element>,
    /// The concatenated names of all elements. `Element::name_range` indexes this string.
    pub(super) element_names: String,
    pub(super) blocks: Vec<TextBlock>,
    /// The range of block indices of each data table.
    pub(super) data_tables: Vec<Range<usize>>,
    /// The index of the block that is most likely the headline: a high-level heading that resembles the
    /// title.
    pub(super) headline_index: Option<usize>,
    /// Whether the page's URL is typical of a discussion thread.
    pub(super) has_thread_url: bool,
    /// Whether the page's metadata has an author, which is typical of an article.
    pub(super) has_author: bool,
    /// Whether the page's metadata has a date, which is typical of an article.
    pub(super) has_date: bool,
    /// Whether the page's metadata has a price, which is typical of a product.
    pub(super) has_price: bool,
    /// Whether part of the page was processed in an earlier window.
    pub(super) has_previous_window: bool,
    /// Whether the page continues after this window.
    pub(super) has_next_window: bool,
}

/// An HTML element that is open or contains content.
///
/// An element's *names* are the attribute values that describe its purpose, such as `class` and `id`.
#[derive(Clone)]
pub(super) struct Element {
    pub(super) parent_index: usize,
    pub(super) tag: Tag,
    /// The byte range of the element's names in `BlockTree::element_names`. `None` for the document, and
    /// after the element is scored.
    pub(super) name_range: Option<Range<usize>>,
    pub(super) has_names: bool,
    /// The combined weights of the tokens of the element's tag and names.
    pub(super) weights: TokenWeights,
    /// A hash that is equal for elements with the same tag and names.
    pub(super) signature: u32,
    pub(super) markers: Markers,
    /// The number of elements with the same parent and `signature`, including this one. An element with the
    /// same blocks as its parent has the parent's count. Set by `BlockTree::find_items`.
    pub(super) similar_sibling_count: u32,
    /// The index of the innermost *item* among the element and its ancestors. An item is one of several similar
    /// siblings with more than one block, such as a teaser, a comment or a post. Set by `BlockTree::find_items`.
    pub(super) item_index: Option<usize>,
    /// The indices of the blocks that are entirely within the element. Set by `BlockTree::finalize`.
    pub(super) block_range: Range<usize>,
    #[cfg(feature = "training")]
    pub(super) tokens: Vec<Token>,
}

/// The content between two paragraph boundaries, which is the unit that main mode keeps or drops.
#[derive(Clone, Default)]
pub(super) struct TextBlock {
    /// The position of the block's events in the recorder's buffer.
    pub(super) event_range: Range<Position>,
    /// The index of the innermost element that contains the whole block.
    pub(super) element_index: usize,
    /// The index of the innermost element that contains the block's first content.
    pub(super) first_element_index: usize,
    /// The markers of the elements around the block's first content that contain no other block.
    pub(super) markers: Markers,
    pub(super) kind: BlockKind,
    pub(super) stats: TextStats,
    /// The part of `stats.length` that is within links.
    pub(super) link_length: u32,
    /// The part of `stats.length` that is within links to a fragment of the same page.
    pub(super) fragment_link_length: u32,
    /// The part of `stats.length` that is bold.
    pub(super) bold_length: u32,
    /// The number of links since the end of the previous block.
    pub(super) link_count: u32,
    /// The number of images since the end of the previous block.
    pub(super) image_count: u32,
    /// The number of form controls and SVG elements since the end of the previous block.
    pub(super) control_count: u32,
    /// The number of elements opened since the end of the previous block.
    pub(super) element_count: u32,
    pub(super) has_linked_image: bool,
    pub(super) starts_with_link: bool,
    /// Whether the block contains the price in the page's metadata.
    pub(super) shows_declared_price: bool,
    /// The block's first link with text.
    pub(super) link: Link,
    pub(super) stem_counts: StemCounts,
    /// Whether the block is only an advertisement marker, a share button, a link to another article or JSON.
    pub(super) is_boilerplate_label: bool,
    /// Whether the block starts with a word such as "Sources" or "References".
    pub(super) is_sources_label: bool,
    pub(super) leading_words: WordSet,
    /// The similarity of `leading_words` to the title in the page's metadata, from 0 to 1.
    pub(super) title_similarity: f32,
    /// The similarity of `leading_words` to the description in the page's metadata, from 0 to 1.
    pub(super) description_similarity: f32,
    /// The weight of the tokens of the block's leading words.
    pub(super) word_weight: f32,
    /// The weight of the tokens of the most recent heading.
    pub(super) heading_weight: f32,
    /// The weight of the block's `TokenSource::Shape` token.
    pub(super) shape_weight: f32,
    #[cfg(feature = "training")]
    pub(super) tokens: Vec<Token>,
}

/// The properties of a link's URL.
#[derive(Clone, Copy, Default)]
pub(super) struct Link {
    /// The hash of the host, or 0 for a relative URL.
    pub(super) host_hash: u32,
    /// Whether the host differs from that of the URL in the page's metadata.
    pub(super) is_external: bool,
    /// Whether the path resembles that of a user's profile.
    pub(super) is_profile: bool,
    /// The weight of the tokens of the path.
    pub(super) weight: f32,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum BlockKind {
    #[default]
    Text,
    /// A heading with its level, from 1 to 6.
    Heading(u8),
    Code,
    /// Text that names the content after it: a definition term, a tab label or a callout title.
    Label,
    /// Content without text: an image, a formula or a link to an embedded video.
    Media,
    ThematicBreak,
}

impl TextBlock {
    /// Returns whether the block has text. The model classifies only such blocks, and the others are kept or
    /// dropped with their neighbours.
    pub(super) fn has_text(&self) -> bool {
        !matches!(self.kind, BlockKind::Media | BlockKind::ThematicBreak)
    }

    pub(super) fn is_heading(&self) -> bool {
        matches!(self.kind, BlockKind::Heading(_))
    }

    pub(super) fn is_mostly_links(&self) -> bool {
        self.link_length > 0 && self.link_length >= self.stats.length / 2
    }

    /// Returns whether the block resembles a paragraph: long, punctuated and not mostly links.
    pub(super) fn is_prose(&self) -> bool {
        self.stats.length >= MIN_PROSE_CHARS
            && !self.is_mostly_links()
            && self.stats.terminator_count + self.stats.comma_count > 0
    }

    /// Returns `stats.length`, limited to `MAX_BLOCK_CHARS`, or 0 if the block has no text.
    pub(super) fn text_length(&self) -> f32 {
        if self.has_text() { self.stats.length.min(MAX_BLOCK_CHARS) as f32 } else { 0.0 }
    }

    /// Returns the text length, or 0 if the block is not prose.
    pub(super) fn prose_length(&self) -> f32 {
        if self.is_prose() { self.text_length() } else { 0.0 }
    }

    /// Returns a score that increases with the block's heading rank and its similarity to the title.
    fn compute_headline_score(&self) -> f32 {
        let rank_score = match self.kind {
            BlockKind::Heading(1) => 0.65,
            BlockKind::Heading(_) => 0.25,
            // A link with the text of the title is a breadcrumb or a teaser.
            _ if self.is_mostly_links() => -0.35,
            _ => -0.2,
        };
        rank_score + self.title_similarity
    }
}

impl BlockTree {
    /// Computes `headline_index` and `Element::block_range`. Requires the blocks' `title_similarity`.
    pub(super) fn finalize(&mut self) {
        self.headline_index = self.find_headline();
        for (index, block) in self.blocks.iter().enumerate() {
            extend_range(&mut self.elements[block.element_index].block_range, index..index + 1);
        }
        // Reverse document order visits each element before its parent.
        for index in (1..self.elements.len()).rev() {
            let parent_index = self.elements[index].parent_index;
            let block_range = self.elements[index].block_range.clone();
            extend_range(&mut self.elements[parent_index].block_range, block_range);
        }
    }

    /// Returns the element that contains `block`, followed by that element's ancestors, innermost first.
    pub(super) fn iter_ancestors(&self, block: &TextBlock) -> impl Iterator<Item = &Element> {
        self.iter_element_ancestors(block.element_index)
    }

    /// Returns the element at `element_index`, followed by its ancestors, innermost first.
    pub(super) fn iter_element_ancestors(&self, element_index: usize) -> impl Iterator<Item = &Element> {
        let get_parent_index = |&index: &usize| (index > 0).then(|| self.elements[index].parent_index);
        std::iter::successors(Some(element_index), get_parent_index).map(|index| &self.elements[index])
    }

    /// Sets `similar_sibling_count` and `item_index` of each element. Requires the elements' signatures.
    pub(super) fn find_items(&mut self) {
        let elements = &mut self.elements;
        let get_group_key = |element: &Element| (element.parent_index, element.signature);
        let mut group_sizes = HashMap::with_capacity(elements.len() / 4);
        for element in elements.iter().filter(|element| element.block_range.len() > 1) {
            *group_sizes.entry(get_group_key(element)).or_insert(0) += 1;
        }
        for index in 1..elements.len() {
            let element = &elements[index];
            let parent = &elements[element.parent_index];
            let (count, item_index) =
                if element.block_range.len() <= 1 || element.block_range == parent.block_range {
                    (parent.similar_sibling_count, parent.item_index)
                } else {
                    let count = group_sizes[&get_group_key(element)];
                    (count, if count >= MIN_ITEM_COUNT { Some(index) } else { parent.item_index })
                };
            elements[index].similar_sibling_count = count;
            elements[index].item_index = item_index;
        }
    }

    /// Returns the index of the first block with the highest headline score, if that score exceeds the
    /// threshold.
    fn find_headline(&self) -> Option<usize> {
        self.blocks
            .iter()
            .map(TextBlock::compute_headline_score)
            .enumerate()
            .filter(|&(_, score)| score > HEADLINE_SCORE_THRESHOLD)
            // Unlike `max_by`, a reversed `min_by` returns the first of several equal maxima.
            .min_by(|(_, left), (_, right)| right.total_cmp(left))
            .map(|(index, _)| index)
    }
}

/// Extends `range` to cover `addition`. An empty range covers nothing, regardless of its bounds.
fn extend_range(range: &mut Range<usize>, addition: Range<usize>) {
    if range.start == range.end {
        *range = addition;
    } else if !addition.is_empty() {
        *range = range.start.min(addition.start)..range.end.max(addition.end);
    }
}
