//! The rules for parsing tokens in [foreign content], which is SVG and MathML.
//!
//! [foreign content]: https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-inforeign

use super::builder::TreeBuilder;
use crate::event::ElementSink;
use crate::html::{Namespace, StartTag, Tag, TagFlags, TagName};

impl<S: ElementSink> TreeBuilder<S> {
    /// Inserts an `svg` or `math` element in HTML content.
    pub(super) fn enter_foreign_content(&mut self, start_tag: &StartTag, namespace: Namespace) {
        self.reconstruct_active_formatting_elements();
        self.insert_foreign_element(start_tag, namespace);
    }

    /// Processes a start tag inside a foreign element. Returns `false` if the tag must be processed as HTML.
    pub(super) fn process_start_tag_in_foreign_content(&mut self, start_tag: &StartTag) -> bool {
        if self.current_node().integration_point.is_html_start_tag(start_tag.tag()) {
            return false;
        }
        if is_breakout_tag(start_tag) {
            self.exit_foreign_content();
            return false;
        }
        self.insert_foreign_element(start_tag, self.current_node().namespace);
        true
    }

    /// Processes an end tag inside a foreign element. Returns `false` if the tag must be processed as HTML.
    pub(super) fn process_end_tag_in_foreign_content(&mut self, name: TagName) -> bool {
        if matches!(name.tag, Tag::P | Tag::Br) {
            self.exit_foreign_content();
            return false;
        }
        let Some(depth) = self.open_elements.find_foreign_element(name) else { return false };
        self.close_element_at_depth(depth);
        true
    }

    fn insert_foreign_element(&mut self, start_tag: &StartTag, namespace: Namespace) {
        if start_tag.is_self_closing {
            self.insert_and_pop_element(start_tag, namespace);
        } else {
            self.insert_element(start_tag, namespace);
        }
    }

    /// Closes foreign elements until the current node is an HTML element or an integration point.
    fn exit_foreign_content(&mut self) {
        while !self.current_node().has_html_content() {
            self.pop_element();
        }
    }
}

/// Returns whether `start_tag` is an HTML tag that ends foreign content. SVG also has a `font` element, so
/// `<font>` qualifies only with one of HTML's presentational attributes.
fn is_breakout_tag(start_tag: &StartTag) -> bool {
    match start_tag.tag() {
        Tag::Font => ["color", "face", "size"].iter().any(|name| start_tag.attributes.contains(name)),
        tag => tag.has_any_flag(TagFlags::BREAKOUT),
    }
}
