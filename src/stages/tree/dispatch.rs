//! The [tree construction dispatcher], which selects the rules for each token, and the rules of the insertion
//! modes outside the body.
//!
//! [tree construction dispatcher]: https://html.spec.whatwg.org/multipage/parsing.html#tree-construction-dispatcher

use super::builder::{DetectedSyntax, HEAD_OR_BODY_DEPTH, HTML_DEPTH, InsertionMode, TextState, TreeBuilder};
use super::doctype::is_quirks_mode_doctype;
use super::node::TableContext;
use crate::event::ElementSink;
use crate::html::{Namespace, StartTag, Tag, TagFlags, TagName, TokenSink, TokenizerState};

const XHTML_NAMESPACE: &str = "http://www.w3.org/1999/xhtml";

/// The elements of the document skeleton, each with the insertion mode that its start tag switches to.
const SKELETON_ELEMENTS: [(Tag, InsertionMode); 3] = [
    (Tag::Html, InsertionMode::BeforeHead),
    (Tag::Head, InsertionMode::InHead),
    (Tag::Body, InsertionMode::InBody),
];

impl<S: ElementSink> TokenSink for TreeBuilder<S> {
    fn process_start_tag(&mut self, start_tag: &StartTag) -> TokenizerState {
        self.text_state = TextState::Normal;
        let previous_element_id = self.last_element_id;
        let is_consumed = (!self.is_using_body_rules() && self.process_start_tag_outside_body(start_tag))
            || (self.is_in_foreign_element() && self.process_start_tag_in_foreign_content(start_tag))
            || (self.current_node().table_context != TableContext::OutsideTable
                && self.process_start_tag_in_table(start_tag));
        if !is_consumed {
            self.process_start_tag_in_body(start_tag);
        }
        let current_node = self.current_node();
        let is_element_open = current_node.id > previous_element_id && current_node.name == start_tag.name;
        if is_element_open && start_tag.is_self_closing && self.can_self_close(start_tag.tag()) {
            self.process_end_tag(start_tag.name);
        } else if is_element_open && self.has_raw_text_content(start_tag.tag()) {
            let is_ignored = matches!(start_tag.tag(), Tag::Script | Tag::Style)
                && self.sink.ignores_raw_text(self.current_node().frame);
            return if is_ignored { TokenizerState::IgnoredRawText } else { TokenizerState::RawText };
        }
        TokenizerState::Data
    }

    #[inline]
    fn process_end_tag(&mut self, name: TagName) {
        self.sink.announce_end_tag(name.tag);
        self.text_state = TextState::Normal;
        if !self.is_using_body_rules() {
            // An XML declaration cannot follow a tag.
            if self.syntax == DetectedSyntax::Unknown {
                self.syntax = DetectedSyntax::Html;
            }
            // Outside the body, all end tags are ignored except `</br>`, which starts the body.
            if self.insertion_mode == InsertionMode::InFrameset || name.tag != Tag::Br {
                return;
            }
            self.advance_insertion_mode(InsertionMode::InBody, None);
        }
        let is_consumed = self.is_in_foreign_element() && self.process_end_tag_in_foreign_content(name);
        if !is_consumed {
            self.process_end_tag_in_body(name);
        }
    }

    #[inline(always)]
    fn process_text(&mut self, mut text: &str) {
        if self.text_state == TextState::IgnoreLineFeed {
            self.text_state = TextState::Normal;
            text = text.strip_prefix('\n').unwrap_or(text);
        }
        if !self.is_using_body_rules() {
            text = self.process_text_outside_body(text);
        }
        if self.current_node().is_table_structure() {
            text = self.process_text_in_table(text);
        }
        if !text.is_empty() {
            if self.is_frameset_ok && !self.current_node().has_any_flag(TagFlags::RAW_TEXT) {
                self.is_frameset_ok = text.trim_ascii_start().is_empty();
            }
            self.insert_text(text);
        }
    }

    fn process_comment(&mut self, source: &str) {
        self.text_state = TextState::Normal;
        if self.syntax == DetectedSyntax::Unknown {
            let is_xml_declaration =
                self.insertion_mode == InsertionMode::BeforeHtml && source.starts_with("<?xml");
            self.syntax = if is_xml_declaration { DetectedSyntax::Xhtml } else { DetectedSyntax::Html };
        }
    }

    fn process_doctype(&mut self, source: &str) {
        self.text_state = TextState::Normal;
        if self.insertion_mode == InsertionMode::BeforeHtml {
            self.is_in_quirks_mode = is_quirks_mode_doctype(source);
        }
    }

    fn is_in_xml(&self) -> bool {
        self.syntax == DetectedSyntax::Xhtml || self.is_in_foreign_element()
    }

    fn replaces_nul(&self) -> bool {
        self.syntax == DetectedSyntax::Xhtml || !self.current_node().has_html_content()
    }
}

impl<S: ElementSink> TreeBuilder<S> {
    /// Returns whether the "in body" rules apply. They also apply inside a child of `head`, such as a
    /// `template` or a raw text element.
    fn is_using_body_rules(&self) -> bool {
        self.insertion_mode == InsertionMode::InBody || self.open_elements.depth() > HEAD_OR_BODY_DEPTH
    }

    /// Advances to `target_mode`, and inserts the `html`, `head` and `body` elements on the way.
    /// `start_tag` is used for the last of these elements, if it is in the source. All other start tags are
    /// implied.
    fn advance_insertion_mode(&mut self, target_mode: InsertionMode, start_tag: Option<&StartTag>) {
        for (tag, mode) in SKELETON_ELEMENTS {
            if self.insertion_mode < mode && mode <= target_mode {
                self.pop_to_depth(HTML_DEPTH);
                let explicit_tag = start_tag.filter(|_| mode == target_mode);
                self.insert_element(explicit_tag.unwrap_or(&StartTag::implied(tag)), Namespace::Html);
                self.insertion_mode = mode;
            }
        }
    }

    /// Processes a start tag before the body or in a frameset. Returns `false` if the tag must also be
    /// processed by the "in body" rules.
    fn process_start_tag_outside_body(&mut self, start_tag: &StartTag) -> bool {
        match start_tag.tag() {
            tag if self.insertion_mode == InsertionMode::InFrameset && tag != Tag::Noframes => {}
            Tag::Html => {
                if self.syntax != DetectedSyntax::Xhtml
                    && start_tag.attributes.has_value("xmlns", XHTML_NAMESPACE)
                {
                    self.syntax = DetectedSyntax::HtmlWithXhtmlNamespace;
                }
                self.advance_insertion_mode(InsertionMode::BeforeHead, Some(start_tag));
            }
            Tag::Head => self.advance_insertion_mode(InsertionMode::InHead, Some(start_tag)),
            Tag::Body => {
                self.advance_insertion_mode(InsertionMode::InBody, Some(start_tag));
                self.is_frameset_ok = false;
            }
            tag => {
                // Unlike in the standard, a `noscript` before the head starts the body, because it may have
                // content.
                let is_body_noscript = tag == Tag::Noscript
                    && self.is_scripting_disabled
                    && self.insertion_mode < InsertionMode::InHead;
                let belongs_in_head = tag.has_any_flag(TagFlags::IN_HEAD) && !is_body_noscript;
                let target_mode = if belongs_in_head { InsertionMode::InHead } else { InsertionMode::InBody };
                self.advance_insertion_mode(target_mode, None);
                return false;
            }
        }
        true
    }

    /// Processes text before the body or in a frameset. Returns the part of `text` that belongs in the body.
    fn process_text_outside_body<'a>(&mut self, text: &'a str) -> &'a str {
        let text =
            if self.insertion_mode == InsertionMode::InFrameset { "" } else { text.trim_ascii_start() };
        if !text.is_empty() {
            self.advance_insertion_mode(InsertionMode::InBody, None);
        }
        text
    }

    /// Returns whether a self-closing start tag for the HTML element `tag` also closes it. In the HTML
    /// syntax, the slash is ignored.
    fn can_self_close(&self, tag: Tag) -> bool {
        self.syntax == DetectedSyntax::Xhtml
            || (self.syntax == DetectedSyntax::HtmlWithXhtmlNamespace && tag.has_any_flag(TagFlags::RAW_TEXT))
    }

    /// Returns whether the content of the just opened element `tag` must be tokenized as raw text.
    fn has_raw_text_content(&self, tag: Tag) -> bool {
        match tag {
            _ if !tag.has_any_flag(TagFlags::RAW_TEXT) => false,
            // Unlike in the standard, no element inside a parsed `noscript` has raw text. Authors test with
            // scripting enabled, where browsers skip to `</noscript>`. An unclosed `<iframe/>` is therefore
            // common there, and the rest of the document would become its content.
            _ if self.is_scripting_disabled && self.is_in_noscript() => false,
            // XML has no raw text. The other raw text elements keep it even in XHTML, because many XHTML
            // documents have an unescaped `a<b` in a script.
            Tag::Title | Tag::Textarea => self.syntax != DetectedSyntax::Xhtml,
            _ => true,
        }
    }
}
