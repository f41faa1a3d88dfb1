//! Determines whether a page declares exactly one product.

use crate::html::{StartTag, Tag};

/// Counts the products that a page declares.
#[derive(Default)]
pub(super) struct ProductCounter {
    /// The name of the first product in JSON-LD. Several scripts often describe the same product.
    json_ld_name: Option<String>,
    has_several_in_json_ld: bool,
    microdata_count: usize,
    /// The levels of the first product in microdata and of the outermost other product, while they are open.
    first_level: Option<u32>,
    other_level: Option<u32>,
    /// Whether the first product in microdata contains an `<h1>`, which makes the others recommendations.
    has_h1_in_first: bool,
}

impl ProductCounter {
    pub(super) fn add_json_ld_product(&mut self, name: &str) {
        self.has_several_in_json_ld |= self.json_ld_name.get_or_insert_with(|| name.to_owned()) != name;
    }

    #[inline]
    pub(super) fn open_element(&mut self, start_tag: &StartTag, level: u32) {
        self.has_h1_in_first |= start_tag.tag() == Tag::H1 && self.is_in_first_item();
        if start_tag
            .attributes
            .get("itemtype")
            .is_some_and(|itemtype| itemtype.trim_ascii().ends_with("/Product"))
        {
            // A nested product is a variant or an accessory.
            self.microdata_count += usize::from(self.first_level.is_none());
            let is_first = self.microdata_count == 1 && self.first_level.is_none();
            (if is_first { &mut self.first_level } else { &mut self.other_level }).get_or_insert(level);
        }
    }

    /// Processes the end of all elements at `level` or deeper.
    #[inline]
    pub(super) fn close_element(&mut self, level: u32) {
        self.first_level.take_if(|first_level| *first_level >= level);
        self.other_level.take_if(|other_level| *other_level >= level);
    }

    /// Returns whether a microdata property at this position describes the first product.
    pub(super) fn is_in_first_item(&self) -> bool {
        self.first_level.is_some() && self.other_level.is_none()
    }

    pub(super) fn has_several_in_json_ld(&self) -> bool {
        self.has_several_in_json_ld
    }

    pub(super) fn has_several_in_microdata(&self) -> bool {
        self.microdata_count > 1 && !self.has_h1_in_first
    }
}
