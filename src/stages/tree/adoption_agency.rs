//! The rules for the tags of formatting elements such as `b` and `a`, including a streaming variant of the
//! [adoption agency algorithm] for misnested end tags.
//!
//! The standard's algorithm moves nodes: in `<b>one<p>two</b>three`, it moves the paragraph out of the `b`.
//! Emitted elements cannot be moved, so here the `b` ends at its end tag while the paragraph stays open.
//! Also, the standard's loop stops after eight nested blocks, whereas here the element always ends.
//!
//! [adoption agency algorithm]: https://html.spec.whatwg.org/multipage/parsing.html#adoption-agency-algorithm

use super::builder::TreeBuilder;
use super::stack::Scope;
use crate::event::ElementSink;
use crate::html::{Namespace, StartTag, Tag, TagFlags, TagName};

impl<S: ElementSink> TreeBuilder<S> {
    /// Inserts a formatting element, and adds it to the list of active formatting elements.
    pub(super) fn process_formatting_start_tag(&mut self, start_tag: &StartTag) {
        let tag = start_tag.tag();
        // `a` and `nobr` cannot be nested, so a second start tag ends the first element.
        if matches!(tag, Tag::A | Tag::Nobr) && self.active_formatting.find_last_by_tag(tag).is_some() {
            self.run_adoption_agency(start_tag.name);
        }
        self.reconstruct_active_formatting_elements();
        self.insert_element(start_tag, Namespace::Html);
        self.active_formatting.push_element(start_tag, self.last_element_id);
    }

    /// Ends the formatting element called `name`. Special elements that are open inside it stay open.
    pub(super) fn run_adoption_agency(&mut self, name: TagName) {
        let current_node = self.open_elements.current_node();
        let matches_unlisted_current_node = current_node.has_name(name)
            && self.active_formatting.find_by_element_id(current_node.id).is_none();
        let entry_index = match self.active_formatting.find_last_by_tag(name.tag) {
            Some(index) if !matches_unlisted_current_node => index,
            _ => {
                // The standard's rule for "any other end tag".
                self.close_element_in_scope(name, Scope::Special);
                return;
            }
        };
        let Some(element_id) = self.active_formatting.get_element_id(entry_index) else {
            // The element is already closed. Removing its entry prevents its reconstruction.
            self.active_formatting.remove_entry(entry_index);
            return;
        };
        let element_depth = if element_id == current_node.id {
            Some(self.open_elements.depth())
        } else {
            self.open_elements.find_by_id(element_id, Scope::Default)
        };
        let Some(element_depth) = element_depth else { return };
        self.active_formatting.remove_entry(entry_index);
        let innermost_special_depth = self.open_elements.get_boundary_depth(Scope::Special);
        if innermost_special_depth < element_depth {
            // In the standard's terms, there is no "furthest block".
            self.close_element_at_depth(element_depth);
        } else {
            self.pop_to_depth(innermost_special_depth);
            self.close_misnested_element(element_depth);
        }
    }

    /// Ends the formatting element at `depth`, and those of its descendants that are neither special nor
    /// formatting elements. They become tombstones, and the other descendants stay open.
    fn close_misnested_element(&mut self, depth: usize) {
        let mut nodes = self.open_elements.split_off(depth);
        for (index, node) in nodes.iter_mut().enumerate().rev() {
            let is_open_ordinary_element =
                !node.is_tombstone() && !node.has_any_flag(TagFlags::SPECIAL | TagFlags::FORMATTING);
            if index == 0 || is_open_ordinary_element {
                node.frame = self.sink.close_element_early(node.frame);
                node.make_tombstone();
            }
        }
        for mut node in nodes {
            node.frame = self.sink.reparent_frame(node.frame, self.current_node().frame);
            self.open_elements.push(node);
        }
    }
}
