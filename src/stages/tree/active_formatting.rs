//! The [list of active formatting elements], which are open or were closed implicitly.
//!
//! In `<p><b>one<p>two`, the second `<p>` closes the `b` implicitly. The `b` stays in the list, and is
//! *reconstructed* (opened again) around `two`.
//!
//! Unlike in the standard, the size of the list is bounded and reconstruction is rate-limited, which keeps
//! memory constant and time linear. Also, attributes are compared by the source text of their tags.
//!
//! [list of active formatting elements]: https://html.spec.whatwg.org/multipage/parsing.html#list-of-active-formatting-elements

use crate::html::{Attributes, OwnedAttributes, StartTag, Tag};
use crate::limits::TokenBucket;
use crate::summary::Summary;

/// The maximum number of entries after the last marker.
const MAX_ENTRIES_AFTER_MARKER: usize = 24;
/// The maximum number of identical entries after the last marker, from the standard's "Noah's Ark clause".
const MAX_IDENTICAL_ENTRIES: usize = 3;
/// The maximum total size of the attributes of all entries.
const MAX_ATTRIBUTE_BYTES: usize = 1 << 20;
/// Attribute buffers are reused only below this size. Otherwise every entry could accumulate a large
/// allocation.
const REUSABLE_BUFFER_LIMIT_BYTES: usize = 1024;
/// The cost of reconstructing one element, excluding its attributes. One [`TokenBucket::refill`] covers four.
const RECONSTRUCTION_COST_BYTES: usize = 64;

/// A formatting element or a marker. A marker, such as that of a table cell, hides all earlier entries.
struct Entry {
    /// `None` for a marker.
    tag: Option<Tag>,
    /// The ID of the element, or `None` if the element was closed implicitly and awaits reconstruction.
    element_id: Option<u64>,
    attributes: OwnedAttributes,
}

impl Entry {
    fn is_marker(&self) -> bool {
        self.tag.is_none()
    }
}

pub(super) struct ActiveFormattingList {
    entries: Vec<Entry>,
    /// The total size of the attributes in `entries`.
    attribute_bytes: usize,
    /// The buffers of removed entries, which are reused to avoid allocating for every link.
    spare_attributes: Vec<OwnedAttributes>,
    /// The number of times that a size limit caused an entry or its attributes to be dropped.
    dropped_count: u64,
    /// Limits the number of reconstructed elements.
    element_budget: TokenBucket,
    /// Limits the total size of the attributes of reconstructed elements.
    attribute_budget: TokenBucket,
}

impl ActiveFormattingList {
    pub(super) fn new() -> Self {
        Self {
            entries: Vec::new(),
            attribute_bytes: 0,
            spare_attributes: Vec::new(),
            dropped_count: 0,
            element_budget: TokenBucket::new(),
            attribute_budget: TokenBucket::new(),
        }
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        self.element_budget.update_summary(summary);
        self.attribute_budget.update_summary(summary);
        summary.repeats_omitted += self.dropped_count;
    }

    /// Appends an entry for the open element `element_id`.
    ///
    /// Removes the oldest entry that would exceed [`MAX_IDENTICAL_ENTRIES`] or [`MAX_ENTRIES_AFTER_MARKER`].
    /// Stores no attributes if they would exceed [`MAX_ATTRIBUTE_BYTES`].
    pub(super) fn push_element(&mut self, start_tag: &StartTag, element_id: u64) {
        let attributes_fit = self.attribute_bytes + start_tag.attributes.byte_size() <= MAX_ATTRIBUTE_BYTES;
        let mut attributes = OwnedAttributes::default();
        if attributes_fit && start_tag.attributes.byte_size() > 0 {
            attributes = self.spare_attributes.pop().unwrap_or_default();
            attributes.copy_from(start_tag.attributes);
        }
        let is_identical = |&index: &usize| {
            self.entries[index].tag == Some(start_tag.tag()) && self.entries[index].attributes == attributes
        };
        let excess_identical_index =
            self.iter_indices_to_marker().filter(is_identical).nth(MAX_IDENTICAL_ENTRIES - 1);
        let overflow_index = self.iter_indices_to_marker().nth(MAX_ENTRIES_AFTER_MARKER - 1);
        if !attributes_fit || (excess_identical_index.is_none() && overflow_index.is_some()) {
            self.dropped_count += 1;
        }
        if let Some(index) = excess_identical_index.or(overflow_index) {
            self.remove_entry(index);
        }
        self.attribute_bytes += attributes.byte_size();
        self.entries.push(Entry { tag: Some(start_tag.tag()), element_id: Some(element_id), attributes });
    }

    /// Appends a marker for the open element `element_id`.
    pub(super) fn push_marker(&mut self, element_id: u64) {
        self.entries.push(Entry {
            tag: None,
            element_id: Some(element_id),
            attributes: OwnedAttributes::default(),
        });
    }

    pub(super) fn remove_entry(&mut self, index: usize) {
        let entry = self.entries.remove(index);
        let attribute_bytes = entry.attributes.byte_size();
        self.attribute_bytes -= attribute_bytes;
        if (1..REUSABLE_BUFFER_LIMIT_BYTES).contains(&attribute_bytes) {
            self.spare_attributes.push(entry.attributes);
        }
    }

    /// Marks the element `element_id` for reconstruction, if it is still in the list.
    pub(super) fn mark_element_closed(&mut self, element_id: u64) {
        if let Some(index) = self.find_by_element_id(element_id) {
            self.entries[index].element_id = None;
        }
    }

    /// Removes the last marker and all entries after it: the standard's "clear the list of active formatting
    /// elements up to the last marker".
    pub(super) fn clear_to_last_marker(&mut self) {
        while let Some(entry) = self.entries.pop() {
            self.attribute_bytes -= entry.attributes.byte_size();
            if entry.is_marker() {
                break;
            }
        }
    }

    /// Removes the entries of the elements in `evicted_ids`, which must be sorted. Removing a marker also
    /// removes the closed entries between it and the next marker.
    pub(super) fn remove_evicted_elements(&mut self, evicted_ids: &[u64]) {
        let mut is_marker_removed = false;
        self.entries.retain(|entry| {
            let is_removed = match entry.element_id {
                Some(id) => evicted_ids.binary_search(&id).is_ok(),
                None => is_marker_removed,
            };
            if entry.is_marker() {
                is_marker_removed = is_removed;
            }
            !is_removed
        });
        self.attribute_bytes = self.entries.iter().map(|entry| entry.attributes.byte_size()).sum();
    }

    /// Returns the index of the entry for `element_id`, if it is after the last marker.
    pub(super) fn find_by_element_id(&self, element_id: u64) -> Option<usize> {
        self.iter_indices_to_marker().find(|&index| self.entries[index].element_id == Some(element_id))
    }

    /// Returns the index of the last entry for `tag`, if it is after the last marker.
    pub(super) fn find_last_by_tag(&self, tag: Tag) -> Option<usize> {
        self.iter_indices_to_marker().find(|&index| self.entries[index].tag == Some(tag))
    }

    /// Returns the element ID of the entry at `index`, or `None` if the element is closed.
    pub(super) fn get_element_id(&self, index: usize) -> Option<u64> {
        self.entries[index].element_id
    }

    /// Returns whether the last entry is a closed element.
    pub(super) fn needs_reconstruction(&self) -> bool {
        self.entries.last().is_some_and(|entry| entry.element_id.is_none())
    }

    /// Calls `insert_element` for each closed entry at the end of the list. `insert_element` must return
    /// the ID of the new element. Entries and attributes that exceed their budget are dropped.
    pub(super) fn reconstruct_elements(&mut self, mut insert_element: impl FnMut(&StartTag) -> u64) {
        let last_open_index = self.entries.iter().rposition(|entry| entry.element_id.is_some());
        let first_closed_index = last_open_index.map_or(0, |index| index + 1);
        self.element_budget.refill();
        while !self
            .element_budget
            .try_consume((self.entries.len() - first_closed_index) * RECONSTRUCTION_COST_BYTES)
        {
            // Nesting two elements with the same tag adds no formatting, so duplicates are dropped first.
            let has_later_duplicate = |&index: &usize| {
                self.entries[index + 1..].iter().any(|later| later.tag == self.entries[index].tag)
            };
            let duplicate_index = (first_closed_index..self.entries.len()).find(has_later_duplicate);
            self.remove_entry(duplicate_index.unwrap_or(first_closed_index));
        }
        for entry in &mut self.entries[first_closed_index..] {
            let Some(tag) = entry.tag else { continue };
            let mut attributes = entry.attributes.as_attributes();
            if !self.attribute_budget.refill_and_try_consume(attributes.byte_size()) {
                attributes = Attributes::default();
            }
            entry.element_id = Some(insert_element(&StartTag { attributes, ..StartTag::implied(tag) }));
        }
    }

    /// Iterates backward over the indices of the entries after the last marker.
    fn iter_indices_to_marker(&self) -> impl Iterator<Item = usize> {
        (0..self.entries.len()).rev().take_while(|&index| !self.entries[index].is_marker())
    }
}
