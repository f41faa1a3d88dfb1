//! Recognizes the hidden panel of an ARIA disclosure widget, which a reader can expand.

use crate::html::{StartTag, Tag};

/// The maximum length of a panel's id.
const MAX_ID_BYTES: usize = 256;

/// Matches a panel with the control that precedes it.
#[derive(Default)]
pub(super) struct DisclosureTracker {
    /// The `aria-controls` value of the most recent control, or empty if there is none.
    panel_id: String,
}

impl DisclosureTracker {
    /// Records the panel of `start_tag`, if that is a control. The element must be visible.
    #[inline]
    pub(super) fn record_control(&mut self, start_tag: &StartTag) {
        if let Some(id) = get_controlled_id(start_tag).filter(|id| id.len() <= MAX_ID_BYTES) {
            id.clone_into(&mut self.panel_id);
        }
    }

    /// Returns whether the most recent control expands the element of `start_tag`.
    pub(super) fn is_panel(&self, start_tag: &StartTag) -> bool {
        start_tag.tag() != Tag::Dialog
            && start_tag.attributes.get("id").is_some_and(|id| !id.is_empty() && id == self.panel_id)
    }
}

/// Returns the id of the section of content that `control` expands. Returns `None` if it opens a menu.
#[inline]
pub(super) fn get_controlled_id<'a>(control: &StartTag<'a>) -> Option<&'a str> {
    let attributes = control.attributes;
    attributes
        .get("aria-controls")
        .filter(|_| attributes.contains("aria-expanded") && !attributes.contains("aria-haspopup"))
}
