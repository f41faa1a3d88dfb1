//! Accumulates the properties of each element over its ancestors.

use crate::html::Tag;
use crate::stages::extraction::block_tree::{BlockTree, TextBlock};
use crate::stages::extraction::markers::Markers;
use crate::stages::extraction::prefix_sums::PrefixSums;

/// For each of these fractions, the innermost container with at least that fraction of the page's text
/// provides features.
const LARGE_CONTAINER_FRACTIONS: [f32; 3] = [0.05, 0.2, 0.5];
/// An element with this fraction of the page's text wraps the page, so that a class such as `comments-open`
/// does not describe its blocks.
const PAGE_WRAPPER_FRACTION: f32 = 0.9;
/// For each of these tags, one feature indicates whether the block is within such an element.
pub(super) const ANCESTOR_TAGS: [Tag; 12] = {
    use Tag::*;
    [Main, Article, P, Li, Ol, Table, Blockquote, Figure, Form, Header, Footer, Dl]
};

/// The properties of an element that are accumulated over the element and its ancestors.
#[derive(Clone, Copy, Default)]
pub(super) struct AncestorFeatures {
    /// The sum of the inherited token weights.
    pub(super) weight_sum: f32,
    /// The minimum inherited token weight, capped at 0.
    pub(super) min_weight: f32,
    /// The maximum inherited token weight, and at least 0.
    pub(super) max_weight: f32,
    pub(super) depth: u8,
    /// The index of the nearest ancestor that contains more blocks than the element.
    pub(super) container_index: usize,
    /// The index of the element itself if it has more than one block, and otherwise `container_index`.
    pub(super) nearest_container_index: usize,
    /// The index of the container for each entry of `LARGE_CONTAINER_FRACTIONS`.
    pub(super) large_container_indices: [usize; LARGE_CONTAINER_FRACTIONS.len()],
    /// The index of the innermost `<article>`.
    pub(super) article_index: Option<usize>,
    /// Bit `n` is set if the element or an ancestor has the tag `ANCESTOR_TAGS[n]`.
    pub(super) tag_bits: u16,
    /// The markers of the element and its ancestors, of which page wrappers contribute only `THREAD`.
    pub(super) markers: Markers,
    /// A hash that is equal for elements with the same `signature` (a hash of the tag and its names),
    /// parent `signature` and depth.
    pub(super) path_hash: u32,
}

/// Returns the [`AncestorFeatures`] of each element in `tree`. An element that contains no whole block
/// provides no features, and has the default value.
pub(super) fn compute_ancestor_features(tree: &BlockTree) -> Vec<AncestorFeatures> {
    let text_lengths = PrefixSums::new(tree.blocks.iter().map(TextBlock::text_length));
    let page_length = text_lengths.sum_range(&(0..tree.blocks.len()));
    let mut features = vec![AncestorFeatures::default(); tree.elements.len()];
    for (index, element) in
        tree.elements.iter().enumerate().filter(|(_, element)| !element.block_range.is_empty())
    {
        let parent = &tree.elements[element.parent_index];
        let parent_features = features[element.parent_index];
        let weight = element.weights.inherited;
        let has_same_blocks_as_parent = parent.block_range == element.block_range;
        let container_index =
            if has_same_blocks_as_parent { parent_features.container_index } else { element.parent_index };
        let is_large_container = |page_fraction: f32| {
            text_lengths.sum_range(&element.block_range) >= page_fraction * page_length
                && element.block_range.len() > 1
        };
        let tag_bit =
            ANCESTOR_TAGS.iter().position(|&tag| tag == element.tag).map_or(0, |bit_index| 1 << bit_index);
        features[index] = AncestorFeatures {
            weight_sum: parent_features.weight_sum + weight,
            min_weight: parent_features.min_weight.min(weight),
            max_weight: parent_features.max_weight.max(weight),
            depth: parent_features.depth + 1,
            container_index,
            nearest_container_index: if element.block_range.len() > 1 { index } else { container_index },
            large_container_indices: std::array::from_fn(|fraction_index| {
                if is_large_container(LARGE_CONTAINER_FRACTIONS[fraction_index]) {
                    index
                } else {
                    parent_features.large_container_indices[fraction_index]
                }
            }),
            article_index: if element.tag == Tag::Article {
                Some(index)
            } else {
                parent_features.article_index
            },
            tag_bits: parent_features.tag_bits | tag_bit,
            markers: if is_large_container(PAGE_WRAPPER_FRACTION) {
                element.markers & Markers::THREAD | parent_features.markers
            } else {
                element.markers | parent_features.markers
            },
            path_hash: element.signature
                ^ parent.signature.rotate_left(11)
                ^ u32::from(parent_features.depth),
        };
    }
    features
}
