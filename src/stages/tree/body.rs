//! The rules for start and end tags in the ["in body" insertion mode].
//!
//! ["in body" insertion mode]: https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-inbody

use super::builder::{DetectedSyntax, HEAD_OR_BODY_DEPTH, InsertionMode, TextState, TreeBuilder};
use super::node::TableContext;
use super::stack::Scope;
use crate::event::ElementSink;
use crate::html::{Namespace, StartTag, Tag, TagFlags, TagName};

const HEADING_TAGS: [Tag; 6] = [Tag::H1, Tag::H2, Tag::H3, Tag::H4, Tag::H5, Tag::H6];

impl<S: ElementSink> TreeBuilder<S> {
    /// Closes the elements that `start_tag` implicitly ends, and then inserts its element unless the tag is
    /// ignored.
    pub(super) fn process_start_tag_in_body(&mut self, start_tag: &StartTag) {
        let tag = start_tag.tag();
        if self.is_frameset_ok {
            self.is_frameset_ok = !clears_frameset_ok(tag);
        }
        // Tag-specific steps. The arms that do not return continue with the common steps below.
        match tag {
            Tag::Html | Tag::Head | Tag::Body | Tag::Frame => return,
            Tag::Noscript if self.is_in_noscript() => return,
            Tag::Frameset => return self.process_frameset_start_tag(),
            Tag::Image => {
                let img_tag = StartTag { attributes: start_tag.attributes, ..StartTag::implied(Tag::Img) };
                return self.process_start_tag_in_body(&img_tag);
            }
            Tag::Svg => return self.enter_foreign_content(start_tag, Namespace::Svg),
            Tag::Math => return self.enter_foreign_content(start_tag, Namespace::MathMl),
            Tag::Form if !self.try_start_form() => return,
            // A nested `<select>` acts as an end tag.
            Tag::Select if self.close_element_in_scope(Tag::Select, Scope::Default) => return,
            Tag::Input => {
                self.close_element_in_scope(Tag::Select, Scope::Default);
            }
            Tag::Button => {
                self.close_element_in_scope(Tag::Button, Scope::Default);
            }
            Tag::Li => self.close_any_element_in_scope(&[Tag::Li], Scope::PreviousItem),
            Tag::Dd | Tag::Dt => self.close_any_element_in_scope(&[Tag::Dd, Tag::Dt], Scope::PreviousItem),
            Tag::Table if !self.is_in_quirks_mode => {
                self.close_p_element_in_button_scope();
            }
            Tag::Option | Tag::Optgroup | Tag::Hr => self.close_previous_option(tag),
            Tag::Rb | Tag::Rtc => self.generate_implied_end_tags(Tag::Ruby, None),
            Tag::Rp | Tag::Rt => self.generate_implied_end_tags(Tag::Ruby, Some(Tag::Rtc)),
            _ if tag.has_any_flag(TagFlags::FORMATTING) => {
                return self.process_formatting_start_tag(start_tag);
            }
            _ if tag.has_any_flag(TagFlags::TABLE_PART) => return,
            _ => {}
        }
        if tag.has_any_flag(TagFlags::CLOSES_P) {
            self.close_p_element_in_button_scope();
            if tag.has_any_flag(TagFlags::HEADING) && self.current_node().has_any_flag(TagFlags::HEADING) {
                self.pop_element();
            }
        }
        if self.active_formatting.needs_reconstruction() && reconstructs_formatting(tag) {
            self.reconstruct_active_formatting_elements();
        }
        if tag.has_any_flag(TagFlags::VOID) {
            self.insert_and_pop_element(start_tag, Namespace::Html);
        } else {
            self.insert_element(start_tag, Namespace::Html);
        }
        if matches!(tag, Tag::Pre | Tag::Listing | Tag::Textarea) {
            self.text_state = TextState::IgnoreLineFeed;
        }
    }

    /// Closes the element that the end tag `name` matches, if any. This also handles the end tags of table
    /// parts.
    pub(super) fn process_end_tag_in_body(&mut self, name: TagName) {
        let tag = name.tag;
        match tag {
            Tag::Html | Tag::Body => {}
            Tag::Form => self.process_form_end_tag(),
            _ if tag.has_any_flag(TagFlags::FORMATTING) => self.run_adoption_agency(name),
            _ if self.current_node().has_name(name) => self.pop_element(),
            // In XHTML, `</br>` only ends a `<br>`. The space separates words if it was intended as a line
            // break.
            Tag::Br if self.syntax == DetectedSyntax::Xhtml => self.insert_text(" "),
            Tag::Br => self.process_start_tag_in_body(&StartTag::implied(Tag::Br)),
            Tag::P => {
                // An unmatched `</p>` creates an empty paragraph.
                if !self.close_p_element_in_button_scope() {
                    self.insert_and_pop_element(&StartTag::implied(Tag::P), Namespace::Html);
                }
            }
            _ if tag.has_any_flag(TagFlags::HEADING) => {
                self.close_any_element_in_scope(&HEADING_TAGS, Scope::Default)
            }
            _ => {
                self.close_element_in_scope(name, get_end_tag_scope(tag));
            }
        }
    }

    /// Closes the `p` element in button scope. Returns `false` if there is none.
    fn close_p_element_in_button_scope(&mut self) -> bool {
        self.close_element_in_scope(Tag::P, Scope::Button)
    }

    /// Closes the `option` and `optgroup` elements that a start tag for `next_tag` implicitly ends.
    fn close_previous_option(&mut self, next_tag: Tag) {
        let excluded_tag = (next_tag == Tag::Option).then_some(Tag::Optgroup);
        self.generate_implied_end_tags(Tag::Select, excluded_tag);
        if next_tag != Tag::Hr && self.current_node().tag() == Tag::Option {
            self.pop_element();
        }
    }

    /// Closes the current node for as long as it has an implied end tag and is not `excluded_tag`. Does
    /// nothing unless `required_ancestor` is in scope.
    ///
    /// See <https://html.spec.whatwg.org/multipage/parsing.html#generate-implied-end-tags>.
    fn generate_implied_end_tags(&mut self, required_ancestor: Tag, excluded_tag: Option<Tag>) {
        if self.open_elements.has_element_in_scope(required_ancestor, Scope::Default) {
            while self.current_node().has_any_flag(TagFlags::IMPLIED_END_TAG)
                && Some(self.current_node().tag()) != excluded_tag
            {
                self.pop_element();
            }
        }
    }

    fn is_in_template(&self) -> bool {
        self.open_elements.has_element_in_scope(Tag::Template, Scope::Document)
    }

    /// Updates the form element pointer for a `<form>` tag, and returns whether to insert the element.
    ///
    /// A nested form is ignored. A form between table parts is always empty in the standard, and is omitted
    /// here.
    fn try_start_form(&mut self) -> bool {
        if self.is_in_template() {
            return true;
        }
        let is_nested = std::mem::replace(&mut self.has_form_element, true);
        !is_nested && self.current_node().table_context != TableContext::InTable
    }

    /// Processes `</form>`. Outside a template, the form's descendants stay open unless they have implied
    /// end tags.
    fn process_form_end_tag(&mut self) {
        if self.is_in_template() {
            self.close_element_in_scope(Tag::Form, Scope::Default);
        } else if std::mem::take(&mut self.has_form_element)
            && let Some(form_depth) = self.open_elements.find_in_scope(Tag::Form, Scope::Default)
        {
            self.generate_implied_end_tags(Tag::Form, None);
            if self.open_elements.depth() == form_depth {
                self.pop_element();
                return;
            }
            let mut nodes = self.open_elements.split_off(form_depth);
            nodes[0].make_tombstone();
            for node in nodes {
                self.open_elements.push(node);
            }
        }
    }

    /// Switches to the "in frameset" insertion mode, unless the body already has content. Frames have no
    /// text, so the `frameset` element is not inserted.
    fn process_frameset_start_tag(&mut self) {
        if self.is_frameset_ok && !self.is_in_template() {
            self.pop_to_depth(HEAD_OR_BODY_DEPTH);
            self.insertion_mode = InsertionMode::InFrameset;
        }
    }
}

/// Returns the scope in which an end tag for `tag` searches for its element.
fn get_end_tag_scope(tag: Tag) -> Scope {
    match tag {
        Tag::Template | Tag::Noscript => Scope::Document,
        Tag::Li => Scope::ListItem,
        _ if tag == Tag::Table || tag.has_any_flag(TagFlags::TABLE_PART) => Scope::Table,
        _ if tag == Tag::Button || tag.has_any_flag(TagFlags::CLOSES_P | TagFlags::DEFAULT_SCOPE) => {
            Scope::Default
        }
        _ => Scope::Special,
    }
}

/// Returns whether a start tag for `tag` reconstructs the active formatting elements, so that they enclose
/// the new element instead of only its text.
fn reconstructs_formatting(tag: Tag) -> bool {
    use Tag::*;
    match tag {
        Xmp => true,
        Table | Param | Source | Track | Rb | Rp | Rt | Rtc => false,
        _ => !tag.has_any_flag(TagFlags::CLOSES_P | TagFlags::IN_HEAD | TagFlags::RAW_TEXT),
    }
}

/// Returns whether a start tag for `tag` sets the standard's frameset-ok flag to "not ok". The standard's
/// exception for `<input type=hidden>` is not implemented.
fn clears_frameset_ok(tag: Tag) -> bool {
    use Tag::*;
    matches!(
        tag,
        Applet | Area | Body | Br | Button | Dd | Dt | Embed | Hr | Iframe | Img | Input | Keygen | Li
    ) || matches!(tag, Listing | Marquee | Object | Pre | Select | Table | Textarea | Wbr | Xmp)
}
