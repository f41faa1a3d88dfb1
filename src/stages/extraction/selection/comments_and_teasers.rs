//! The selection rule for the comments and teasers after an article.

use super::Selection;
use crate::stages::extraction::block_tree::{Element, TextBlock};
use crate::stages::extraction::markers::Markers;

/// A shorter headline is the name of a category, whose teasers are the page's content.
const MIN_ARTICLE_HEADLINE_CHARS: u32 = 25;
const MAX_TEASER_BLOCKS: usize = 5;

impl Selection<'_> {
    /// Drops the comments and teasers that follow an article.
    ///
    /// After a very short article they are most of the page's text, so the model mistakes them for the posts of a
    /// thread or the entries of a listing.
    pub(super) fn drop_comments_and_teasers(&mut self) {
        let tree = self.tree;
        let Some(headline_index) = tree.headline_index else { return };
        let is_paragraph = |&index: &usize| self.keep_mask[index] && tree.blocks[index].is_prose();
        let Some(lead_index) = (headline_index + 1..tree.blocks.len()).find(is_paragraph) else { return };
        let lead = &tree.blocks[lead_index];
        let is_thread = tree.has_thread_url
            || tree.elements.iter().any(|element| element.markers.contains(Markers::THREAD));
        if is_thread || tree.elements[lead.element_index].item_index.is_some() {
            return;
        }
        let drops_comments =
            tree.iter_ancestors(lead).any(|ancestor| ancestor.markers.contains(Markers::ARTICLE));
        let drops_teasers = tree.blocks[headline_index].stats.length >= MIN_ARTICLE_HEADLINE_CHARS;
        let article_end = tree
            .iter_ancestors(lead)
            .find(|ancestor| ancestor.block_range.contains(&headline_index))
            .map_or(usize::MAX, |article| article.block_range.end);
        let is_teaser = |item: &Element| {
            let blocks = &tree.blocks[item.block_range.clone()];
            item.block_range.start >= article_end
                && blocks.len() <= MAX_TEASER_BLOCKS
                && blocks.iter().any(is_linked_heading)
                && !blocks.iter().any(|block| block.stats.has_currency_amount())
        };
        for (index, block) in tree.blocks.iter().enumerate().skip(lead_index + 1) {
            if let Some(item_index) = tree.elements[block.element_index].item_index
                && !self.is_in_table[index]
            {
                let item = &tree.elements[item_index];
                let is_comment = item.markers.contains(Markers::COMMENT);
                self.keep_mask[index] &=
                    !((drops_comments && is_comment) || (drops_teasers && is_teaser(item)));
            }
        }
    }
}

/// Returns whether `block` is a heading that links to another page of the same site.
fn is_linked_heading(block: &TextBlock) -> bool {
    block.is_heading()
        && block.is_mostly_links()
        && block.fragment_link_length == 0
        && !block.link.is_external
}
