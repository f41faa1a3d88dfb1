//! The selection rules for headings and labels, which depend on the blocks that they introduce.

use super::Selection;
use crate::stages::extraction::block_tree::BlockKind;
use crate::stages::extraction::markers::Markers;

/// The maximum length of dropped text, such as a byline, between a heading and its kept content.
const MAX_BYLINE_CHARS: f32 = 60.0;
/// A dropped block counts as at least this long, so a byline spans at most two blocks.
const MIN_DROPPED_BLOCK_CHARS: f32 = MAX_BYLINE_CHARS / 2.0;
/// A longer heading is a sentence in large type, not the title of a section.
const MAX_SECTION_TITLE_CHARS: f32 = 40.0;
const MAX_HEADLINE_COPY_DISTANCE_BLOCKS: usize = 3;

impl Selection<'_> {
    /// Keeps the headline and the headings and labels that introduce kept content, and drops the headings of
    /// sections without kept content.
    pub(super) fn select_headings_and_labels(&mut self) {
        // The loop runs backwards, so these variables describe the blocks after the current block.
        // For each heading level, whether a block is kept before the next heading of the same or a higher
        // rank.
        let mut section_has_content = [false; 7];
        let mut is_next_kept = false;
        let mut is_next_heading = false;
        // The length of the dropped text before the next kept block.
        let mut dropped_length = f32::MAX;
        for (index, block) in self.tree.blocks.iter().enumerate().rev().filter(|(_, block)| block.has_text())
        {
            match block.kind {
                _ if self.is_in_table[index] => {}
                BlockKind::Heading(level) if section_has_content[usize::from(level)] => {
                    let precedes_byline = dropped_length <= MAX_BYLINE_CHARS && !is_next_heading;
                    self.keep_mask[index] |= is_next_kept || precedes_byline;
                }
                // A heading without content remains only if it is an entry of a listing or a sentence.
                BlockKind::Heading(_) => {
                    let is_listing_entry = block.link_length > 0 || (is_next_heading && is_next_kept);
                    self.keep_mask[index] &=
                        is_listing_entry || block.text_length() > MAX_SECTION_TITLE_CHARS;
                }
                BlockKind::Label => self.keep_mask[index] |= is_next_kept,
                _ => {}
            }
            is_next_kept = self.keep_mask[index];
            is_next_heading = block.is_heading();
            if self.keep_mask[index] {
                dropped_length = 0.0;
                section_has_content.fill(true);
            } else {
                dropped_length += block.text_length().max(MIN_DROPPED_BLOCK_CHARS);
            }
            if let BlockKind::Heading(level) = block.kind {
                section_has_content[usize::from(level)..].fill(false);
            }
        }
        if let Some(headline_index) = self.tree.headline_index
            && !self.is_in_table[headline_index]
        {
            self.keep_mask[headline_index] = true;
        }
    }

    /// Drops the copies of the headline that directly precede or follow it, such as one for narrow screens.
    pub(super) fn drop_headline_copies(&mut self) {
        let Some(headline_index) = self.tree.headline_index else { return };
        let headline = &self.tree.blocks[headline_index].stats;
        let blocks =
            self.tree.blocks.iter().enumerate().take(headline_index + MAX_HEADLINE_COPY_DISTANCE_BLOCKS + 1);
        for (index, block) in blocks.skip(headline_index.saturating_sub(MAX_HEADLINE_COPY_DISTANCE_BLOCKS)) {
            let is_copy = index != headline_index
                && block.kind != BlockKind::Code
                && (block.stats.hash, block.stats.length) == (headline.hash, headline.length);
            self.keep_mask[index] &= !is_copy || self.is_in_table[index];
        }
    }

    /// Drops labels such as "Advertisement" and "Share by email", and the links that edit a section of a wiki.
    pub(super) fn drop_boilerplate_labels(&mut self) {
        for (index, block) in self.tree.blocks.iter().enumerate() {
            if block.kind == BlockKind::Text
                && !self.is_in_table[index]
                && self.tree.headline_index != Some(index)
                && (block.is_boilerplate_label
                    || (block.markers.contains(Markers::EDIT) && block.is_mostly_links()))
            {
                self.keep_mask[index] = false;
            }
        }
    }
}
