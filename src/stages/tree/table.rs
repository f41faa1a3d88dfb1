//! The rules for start tags and text in the ["in table"] insertion mode and the related modes.
//!
//! Unlike in the standard, there is no foster parenting. Misplaced content is processed by the "in body"
//! rules and stays inside the table. It still precedes the table in the output, because the lookahead
//! buffers the cells.
//!
//! ["in table"]: https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-intable

use super::builder::{TextState, TreeBuilder};
use super::node::TableContext;
use super::stack::Scope;
use crate::event::ElementSink;
use crate::html::{Namespace, StartTag, Tag, TagFlags};

impl<S: ElementSink> TreeBuilder<S> {
    /// Processes a start tag inside a table. Returns `false` if the tag must also be processed by the "in
    /// body" rules.
    pub(super) fn process_start_tag_in_table(&mut self, start_tag: &StartTag) -> bool {
        let tag = start_tag.tag();
        // A table can only be nested in a cell or a caption. Elsewhere, `<table>` ends the current table.
        if tag == Tag::Table && self.current_node().table_context == TableContext::InTable {
            self.close_element_in_scope(Tag::Table, Scope::Table);
        }
        let is_table_part = tag.has_any_flag(TagFlags::TABLE_PART);
        if is_table_part {
            self.insert_table_part(start_tag);
        }
        is_table_part
    }

    /// Closes elements up to the nearest valid ancestor for `start_tag`, inserts any implied `tbody` and
    /// `tr`, and then inserts the element.
    fn insert_table_part(&mut self, start_tag: &StartTag) {
        let tag = start_tag.tag();
        let is_cell = matches!(tag, Tag::Td | Tag::Th);
        let valid_ancestors: &[Tag] = match tag {
            _ if is_cell => &[Tag::Table, Tag::Thead, Tag::Tbody, Tag::Tfoot, Tag::Tr],
            Tag::Tr => &[Tag::Table, Tag::Thead, Tag::Tbody, Tag::Tfoot],
            _ => &[Tag::Table],
        };
        let Some(ancestor_depth) = self.open_elements.find_any_in_scope(valid_ancestors, Scope::Table) else {
            return;
        };
        self.pop_to_depth(ancestor_depth);
        if (is_cell || tag == Tag::Tr) && self.current_node().tag() == Tag::Table {
            self.insert_implied_element(Tag::Tbody);
        }
        if is_cell && self.current_node().tag() != Tag::Tr {
            self.insert_implied_element(Tag::Tr);
        }
        // Columns have no text, so `col` is omitted and `colgroup` is left empty, unlike in the standard.
        match tag {
            Tag::Col => {}
            Tag::Colgroup => self.insert_and_pop_element(start_tag, Namespace::Html),
            _ => self.insert_element(start_tag, Namespace::Html),
        }
    }

    /// Processes text directly inside a table, row group or row. Returns the part of `text` to insert.
    ///
    /// A run of only whitespace is dropped. Unlike in the standard's ["in table text"] insertion mode, the
    /// run is not buffered: if other text follows, the leading whitespace is inserted as a single space.
    ///
    /// ["in table text"]: https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-intabletext
    pub(super) fn process_text_in_table<'a>(&mut self, text: &'a str) -> &'a str {
        if self.text_state == TextState::FosterParented {
            return text;
        }
        let trimmed_text = text.trim_ascii_start();
        if trimmed_text.len() < text.len() {
            self.text_state = TextState::PendingTableWhitespace;
        }
        if !trimmed_text.is_empty() {
            let has_pending_whitespace = self.text_state == TextState::PendingTableWhitespace;
            self.text_state = TextState::FosterParented;
            if has_pending_whitespace {
                self.insert_text(" ");
            }
        }
        trimmed_text
    }
}
