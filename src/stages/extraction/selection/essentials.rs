//! The selection rules for what readers need although the training labels often omit it: the authors of posts, a
//! product's price, an article's sources and its lead image.

use foldhash::{HashMap, HashMapExt};

use super::Selection;
use crate::html::Tag;
use crate::stages::extraction::block_tree::{BlockKind, TextBlock};
use crate::stages::extraction::markers::Markers;
use crate::stages::extraction::prefix_sums::PrefixSums;

/// The maximum length of a block that names a post's author, possibly with a date.
const MAX_AUTHOR_CHARS: u32 = 80;
const MIN_THREAD_POSTS: usize = 2;
/// A post can link to its editor before its author.
const MAX_PROFILE_LINKS_PER_POST: usize = 2;
const MAX_PRICE_CHARS: u32 = 80;
/// The maximum number of blocks between the headline and a price.
const MAX_PRICE_DISTANCE_BLOCKS: usize = 50;
/// A product can have a list price, a discount and a current price.
const MAX_PRICE_BLOCKS: usize = 3;
const MAX_SOURCES_LABEL_CHARS: u32 = 30;
/// The maximum number of blocks between the headline and the first paragraph that are searched for an image.
const MAX_ARTICLE_HEADER_BLOCKS: usize = 16;
/// The number of a block's innermost ancestors whose markers apply to it.
const MARKER_ANCESTOR_COUNT: usize = 3;

impl Selection<'_> {
    /// Keeps the author of each kept post in a thread.
    ///
    /// A thread names users in many contexts, such as quotes and reactions. The authors are the blocks with the
    /// markup that precedes kept text most often.
    pub(super) fn keep_post_authors(&mut self) {
        let tree = self.tree;
        // For each markup, the last such block before each run of kept text.
        let mut authors_by_markup: HashMap<_, Vec<usize>> = HashMap::new();
        let mut pending_authors = Vec::new();
        for (index, block) in tree.blocks.iter().enumerate().filter(|(_, block)| block.has_text()) {
            let is_author = block.link.is_profile || block.markers.contains(Markers::AUTHOR);
            if is_author && has_author_length(block) {
                let element = &tree.elements[block.element_index];
                let parent = &tree.elements[element.parent_index];
                pending_authors.push(((element.tag as u8, parent.signature, block.link.is_profile), index));
            } else if self.keep_mask[index] {
                let last_authors: HashMap<_, _> = pending_authors.drain(..).collect();
                for (markup, author_index) in last_authors {
                    authors_by_markup.entry(markup).or_default().push(author_index);
                }
            }
        }
        let best_authors = authors_by_markup
            .into_iter()
            .filter(|(_, indices)| indices.len() >= MIN_THREAD_POSTS)
            .max_by_key(|((.., is_profile), indices)| {
                (indices.len() << usize::from(*is_profile), std::cmp::Reverse(indices[0]))
            });
        for index in best_authors.into_iter().flat_map(|(_, indices)| indices) {
            self.keep_block(index);
        }
    }

    /// Keeps the first links to users' profiles within each kept post, which can also follow the post's text.
    ///
    /// A link's *post* is the innermost element around it that has kept text, unless that is all kept text.
    pub(super) fn keep_profile_links(&mut self) {
        let tree = self.tree;
        let is_profile_link = |block: &TextBlock| block.link.is_profile && has_author_length(block);
        let kept_counts = PrefixSums::<f32>::new(
            tree.blocks
                .iter()
                .zip(&self.keep_mask)
                .map(|(block, &is_kept)| (is_kept && !block.is_heading() && !is_profile_link(block)).into()),
        );
        let total_kept_count = kept_counts.sum_range(&(0..tree.blocks.len()));
        let mut link_counts_by_post = HashMap::new();
        for (index, block) in tree.blocks.iter().enumerate().filter(|(_, block)| is_profile_link(block)) {
            let mut ranges = tree.iter_ancestors(block).map(|ancestor| &ancestor.block_range);
            if let Some(post) = ranges.find(|range| kept_counts.sum_range(range) > 0.0)
                && kept_counts.sum_range(post) < total_kept_count
            {
                let link_count = link_counts_by_post.entry(post).or_insert(0);
                *link_count += 1;
                if *link_count <= MAX_PROFILE_LINKS_PER_POST {
                    self.keep_block(index);
                }
            }
        }
    }

    /// Keeps the block nearest to the headline that shows the price in the page's metadata, at any distance.
    pub(super) fn keep_declared_price(&mut self) {
        let blocks = &self.tree.blocks;
        let headline_index = self.tree.headline_index.unwrap_or(0);
        let price_index = (0..blocks.len())
            .filter(|&index| {
                blocks[index].shows_declared_price && blocks[index].stats.length <= MAX_PRICE_CHARS
            })
            .min_by_key(|index| index.abs_diff(headline_index));
        if let Some(index) = price_index {
            self.keep_block(index);
        }
    }

    /// Keeps the prices that are nearest to the headline.
    pub(super) fn keep_prices(&mut self) {
        let tree = self.tree;
        let Some(headline_index) = tree.headline_index else { return };
        let is_price = |block: &TextBlock| {
            let is_marked = self.has_marker(block, Markers::PRICE) && block.stats.digit_count > 0;
            let is_amount = block.stats.has_currency_amount() && (tree.has_price || !tree.has_date);
            block.stats.length <= MAX_PRICE_CHARS && (is_marked || is_amount)
        };
        let candidates = headline_index.saturating_sub(MAX_PRICE_DISTANCE_BLOCKS)
            ..tree.blocks.len().min(headline_index + MAX_PRICE_DISTANCE_BLOCKS);
        let mut price_indices: Vec<_> = candidates.filter(|&index| is_price(&tree.blocks[index])).collect();
        let Some(product) = tree
            .iter_ancestors(&tree.blocks[headline_index])
            .find(|ancestor| price_indices.iter().any(|index| ancestor.block_range.contains(index)))
        else {
            return;
        };
        price_indices.retain(|index| product.block_range.contains(index));
        price_indices.sort_by_key(|&index| {
            (tree.blocks[index].is_mostly_links(), index < headline_index, index.abs_diff(headline_index))
        });
        for index in price_indices.into_iter().take(MAX_PRICE_BLOCKS) {
            self.keep_block(index);
        }
    }

    /// Keeps a label such as "Sources" that directly follows kept content, with the citations after it.
    pub(super) fn keep_sources(&mut self) {
        let tree = self.tree;
        let is_citation = |block: &&TextBlock| {
            let is_list_item = tree.iter_ancestors(block).take(2).any(|ancestor| ancestor.tag == Tag::Li);
            block.kind == BlockKind::Text
                && !block.is_sources_label
                && (block.link.is_external || (is_list_item && !block.is_mostly_links()))
        };
        for (index, block) in tree.blocks.iter().enumerate().skip(1) {
            if block.is_sources_label
                && block.stats.length <= MAX_SOURCES_LABEL_CHARS
                && self.keep_mask[index.saturating_sub(2)..=index].contains(&true)
            {
                let citation_count = tree.blocks[index + 1..].iter().take_while(is_citation).count();
                if citation_count > 0 {
                    (index..=index + citation_count).for_each(|index| self.keep_block(index));
                }
            }
        }
    }

    /// Keeps the first image between the headline and the first paragraph, unless it is a link or a portrait of
    /// the author.
    pub(super) fn keep_lead_image(&mut self) {
        let blocks = &self.tree.blocks;
        let Some(headline_index) = self.tree.headline_index else { return };
        let is_paragraph = |&index: &usize| self.keep_mask[index] && blocks[index].is_prose();
        let Some(paragraph_index) =
            (headline_index + 1..blocks.len()).take(MAX_ARTICLE_HEADER_BLOCKS).find(is_paragraph)
        else {
            return;
        };
        let image_index = (headline_index + 1..paragraph_index).find(|&index| {
            let block = &blocks[index];
            block.kind == BlockKind::Media
                && block.image_count == 1
                && !block.has_linked_image
                && !self.has_marker(block, Markers::AUTHOR)
        });
        if let Some(index) = image_index {
            self.keep_block(index);
        }
    }

    fn has_marker(&self, block: &TextBlock, marker: Markers) -> bool {
        let mut ancestors = self.tree.iter_ancestors(block).take(MARKER_ANCESTOR_COUNT);
        block.markers.contains(marker) || ancestors.any(|ancestor| ancestor.markers.contains(marker))
    }

    /// Keeps the block at `index`, with the whole data table if it is in one.
    fn keep_block(&mut self, index: usize) {
        if self.keep_mask[index] {
            return;
        }
        let tables = &self.tree.data_tables;
        let table = tables.get(tables.partition_point(|table| table.end <= index));
        let range = table.filter(|table| table.contains(&index)).cloned().unwrap_or(index..index + 1);
        self.keep_mask[range].fill(true);
    }
}

/// Returns whether `block` can be a user's name. A single letter is the placeholder of an avatar.
fn has_author_length(block: &TextBlock) -> bool {
    (2..=MAX_AUTHOR_CHARS).contains(&block.stats.length)
}
