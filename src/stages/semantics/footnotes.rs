//! Handlers for footnote references and footnote definitions.
//!
//! GitHub hides a definition that has no reference. Except for inline footnotes, a definition is therefore not
//! recognized by its markup: it is the element that an earlier reference links to.

use percent_encoding::percent_decode_str;

use super::context::Context;
use super::footnote_registry::{Footnote, FootnoteRegistry};
use super::frame::{AncestorFlags, CloseAction, Frame};
use super::inlines::{open_link, open_sup_sub};
use super::urls::get_fragment_id;
use crate::event::Inline;
use crate::event::unresolved::{Container, ContainerKind, Event, FootnotePosition, Sink, SupSub};
use crate::html::{Attributes, StartTag, Tag, TagFlags, decode_attribute_value};
use crate::limits::Window;
use crate::role::Role;
use crate::summary::Summary;
use crate::text::markers::{MAX_MARKER_BYTES, is_footnote_marker, is_marker_for_label};
use crate::text::{is_blank, split_invisible};

/// Converts footnote references and definitions. At most one of each is open at a time.
pub(super) struct FootnoteHandler {
    registry: FootnoteRegistry,
    reference: Option<OpenReference>,
    definition: Option<OpenDefinition>,
}

/// A reference that has not been emitted yet, because its label depends on its text.
struct OpenReference {
    target: ReferenceTarget,
    /// The reference's text, while it is short enough to be a marker such as `[1]`.
    marker: Option<String>,
}

/// The location of the definition that a reference points to.
enum ReferenceTarget {
    /// The element with this `id`, which is the fragment of `url`.
    Linked { id: String, url: String },
    /// The content after the marker, up to the end of the element at `level`.
    Inline { level: u32 },
}

struct OpenDefinition {
    /// The level of the element whose end also ends the definition.
    level: u32,
    /// The emitter's container depth directly inside the definition.
    container_depth: usize,
    position: FootnotePosition,
    /// Whether the definition started at a `dt`. If so, the next term ends it.
    starts_with_term: bool,
}

impl FootnoteHandler {
    pub(super) fn new(window: Window) -> Self {
        Self { registry: FootnoteRegistry::new(window), reference: None, definition: None }
    }

    pub(super) fn has_undefined_footnotes(&self) -> bool {
        self.registry.has_undefined_footnotes()
    }

    /// Returns whether no footnote is open, and no reference awaits its definition.
    pub(super) fn is_idle(&self) -> bool {
        self.reference.is_none() && !self.is_in_definition() && !self.has_undefined_footnotes()
    }

    pub(super) fn is_in_definition(&self) -> bool {
        self.definition.is_some()
    }

    pub(super) fn is_buffering_marker(&self) -> bool {
        self.reference.as_ref().is_some_and(|reference| reference.marker.is_some())
    }

    fn is_awaiting_inline_marker(&self) -> bool {
        matches!(self.reference, Some(OpenReference { target: ReferenceTarget::Inline { .. }, .. }))
    }

    /// Returns whether the element of `frame` may start a reference or a definition.
    fn can_start_footnote(&self, context: &Context<impl Sink>, frame: Frame) -> bool {
        !context.is_in_code()
            && self.reference.is_none()
            && !frame.ancestor_flags.contains(AncestorFlags::NOSCRIPT)
    }

    /// Opens a link to a footnote as a reference. Falls back to an ordinary link if that is not possible.
    pub(super) fn open_reference(
        &mut self,
        context: &mut Context<impl Sink>,
        attributes: Attributes,
        frame: &mut Frame,
    ) -> CloseAction {
        let href = decode_attribute_value(attributes.get("href").unwrap_or(""));
        if let Some((_, fragment)) = href.split_once('#')
            && !fragment.is_empty()
            && self.can_start_footnote(context, *frame)
            && let Some(url) = context.emitter.urls_mut().resolve_link_url(&href)
            && let id = percent_decode_str(fragment.trim_ascii_end()).decode_utf8_lossy()
            && self.registry.can_add_reference(&id, &url)
        {
            let target = ReferenceTarget::Linked { id: id.into_owned(), url: url.into_owned() };
            self.reference = Some(OpenReference { target, marker: Some(String::new()) });
            return CloseAction::FootnoteReference;
        }
        open_link(context, attributes, frame)
    }

    /// Opens an element that contains both a marker and the definition. It is closed when the element at `frame.level` ends, in
    /// [`close_footnotes_deeper_than`](Self::close_footnotes_deeper_than).
    pub(super) fn open_inline_footnote(&mut self, context: &Context<impl Sink>, frame: Frame) -> CloseAction {
        if self.can_start_footnote(context, frame)
            && !self.is_in_definition()
            && self.registry.can_add_inline_footnote()
        {
            let target = ReferenceTarget::Inline { level: frame.level };
            self.reference = Some(OpenReference { target, marker: Some(String::new()) });
        }
        CloseAction::None
    }

    /// Opens the marker of an inline footnote. Falls back to a superscript if no such marker is expected.
    pub(super) fn open_inline_marker(&self, context: &mut Context<impl Sink>) -> CloseAction {
        if self.is_awaiting_inline_marker() {
            CloseAction::InlineFootnoteMarker
        } else {
            open_sup_sub(context, SupSub::Superscript)
        }
    }

    /// Appends `text` to the marker of the open reference, and returns the part that was not consumed.
    ///
    /// Text that exceeds [`MAX_MARKER_BYTES`] is not a marker, and is emitted before the reference.
    pub(super) fn buffer_marker_text<'t>(
        &mut self,
        context: &mut Context<impl Sink>,
        text: &'t str,
        parent: Frame,
    ) -> &'t str {
        // Visible text outside the marker element starts the definition of an inline footnote.
        if self.is_awaiting_inline_marker() && parent.close_action != CloseAction::InlineFootnoteMarker {
            let (_, visible_text) = split_invisible(text);
            if !visible_text.is_empty() {
                self.close_reference(context);
            }
            return visible_text;
        }
        let Some(reference) = &mut self.reference else { return text };
        let Some(marker) = &mut reference.marker else { return text };
        // Split after the first character that exceeds the limit.
        let (accepted, remainder) =
            text.split_at(text.ceil_char_boundary(MAX_MARKER_BYTES - marker.len() + 1));
        marker.push_str(accepted);
        if marker.len() > MAX_MARKER_BYTES {
            context.emitter.emit_text(marker);
            reference.marker = None;
        }
        remainder
    }

    /// Closes the open reference, unless an element with `role` can be part of its marker.
    #[inline]
    pub(super) fn close_reference_before_element(&mut self, context: &mut Context<impl Sink>, role: Role) {
        if self.reference.is_none() {
            return;
        }
        let is_part_of_marker = match role {
            Role::InlineFootnoteMarker => true,
            Role::Inline | Role::SupSub(_) | Role::Emphasis(_) => !self.is_awaiting_inline_marker(),
            _ => false,
        };
        if !is_part_of_marker {
            self.close_reference(context);
        }
    }

    /// Emits the open reference, if any. For an inline footnote, also starts the definition.
    pub(super) fn close_reference(&mut self, context: &mut Context<impl Sink>) {
        let Some(OpenReference { target, marker }) = self.reference.take() else { return };
        let buffered_text = marker.unwrap_or_default();
        let marker = if is_footnote_marker(&buffered_text) {
            buffered_text.as_str()
        } else {
            context.emitter.emit_text(&buffered_text);
            ""
        };
        let label = match &target {
            ReferenceTarget::Linked { id, url } => self.registry.add_reference(id, url, marker).to_owned(),
            ReferenceTarget::Inline { .. } => self.registry.allocate_label(marker),
        };
        // The label comes from the first reference, so it may not express the marker of a later one.
        if marker.contains(char::is_alphanumeric) && !is_marker_for_label(marker, &label) {
            context.emitter.emit_text(marker.trim_end());
        }
        context.emitter.emit_inline(Inline::FootnoteReference(&label));
        match target {
            ReferenceTarget::Inline { level } => {
                self.open_definition(context, &label, level, FootnotePosition::Inline);
            }
            // Trailing whitespace in the marker separates the reference from the next word.
            ReferenceTarget::Linked { .. } if !is_blank(marker) && marker.ends_with(char::is_whitespace) => {
                context.emitter.emit_text(" ");
            }
            ReferenceTarget::Linked { .. } => {}
        }
    }

    /// Opens a definition if an earlier reference links to the element of `start_tag`, which is either the definition itself or an
    /// anchor at its start. Returns whether a definition was opened.
    ///
    /// Must be called for every visible element while footnotes are undefined, because it also tracks which elements
    /// are still empty. No definition is opened if `is_in_formula` is `true`.
    pub(super) fn try_open_definition(
        &mut self,
        context: &mut Context<impl Sink>,
        start_tag: &StartTag,
        frame: Frame,
        parent: Frame,
        is_in_formula: bool,
    ) -> bool {
        if frame.ancestor_flags.contains(AncestorFlags::NOSCRIPT) {
            context.emitter.clear_empty_elements();
            return false;
        }
        let outermost_empty_level = context.emitter.track_empty_element(frame.level);
        let Some(id) = get_fragment_id(start_tag) else { return false };
        let tag = start_tag.tag();
        let (level, position) = match tag {
            _ if tag.has_any_flag(TagFlags::HEADING | TagFlags::TABLE_PART | TagFlags::VOID) => return false,
            _ if parent.close_action == CloseAction::CssGrid => return false,
            Tag::Li if parent.close_action == CloseAction::Container(ContainerKind::List) => {
                (frame.level, FootnotePosition::Item)
            }
            // The definition's text is in the `dd` that follows.
            Tag::Dt if !parent.close_action.may_contain_blocks() => (parent.level, FootnotePosition::Block),
            _ if tag.has_any_flag(TagFlags::BLOCK) => (frame.level, FootnotePosition::Block),
            // The anchor is at the start of an ancestor, and that ancestor is the definition.
            Tag::A | Tag::Sup if outermost_empty_level < frame.level => {
                (outermost_empty_level, FootnotePosition::Block)
            }
            // Several definitions can share a paragraph.
            Tag::A | Tag::Sup => match &self.definition {
                Some(previous) => (previous.level, FootnotePosition::Block),
                None => return false,
            },
            _ => (frame.level, FootnotePosition::Inline),
        };
        // A new definition ends an open block definition, unless that would split a container inside the latter.
        let can_close_previous = self.definition.as_ref().is_none_or(|previous| {
            previous.container_depth == context.emitter.container_depth()
                && previous.position == FootnotePosition::Block
        });
        if is_in_formula
            || !context.emitter.can_start_block()
            || !self.can_start_footnote(context, frame)
            || !can_close_previous
        {
            return false;
        }
        let Some(label) = self.registry.define_footnote(&decode_attribute_value(id)).map(str::to_owned)
        else {
            return false;
        };
        self.close_all_footnotes(context);
        self.open_definition(context, &label, level, position).starts_with_term = tag == Tag::Dt;
        true
    }

    /// Starts the definition of `label`, which ends with the element at `level`. Returns its state.
    fn open_definition(
        &mut self,
        context: &mut Context<impl Sink>,
        label: &str,
        level: u32,
        position: FootnotePosition,
    ) -> &mut OpenDefinition {
        context.emitter.start_container(Container::FootnoteDefinition(position));
        context.emitter.emit_block_event(&Event::FootnoteLabel(label));
        let container_depth = context.emitter.container_depth();
        self.definition.insert(OpenDefinition { level, container_depth, position, starts_with_term: false })
    }

    /// Closes the open definition if it started at an earlier term of `parent`. Must be called when a term opens.
    pub(super) fn close_definition_before_term(&mut self, context: &mut Context<impl Sink>, parent: Frame) {
        if let Some(definition) = &self.definition
            && definition.starts_with_term
            && definition.level == parent.level
            && definition.container_depth == context.emitter.container_depth()
        {
            self.close_all_footnotes(context);
        }
    }

    /// Closes the open inline reference and the open definition, if their elements are nested deeper than `level`.
    #[inline]
    pub(super) fn close_footnotes_deeper_than(&mut self, context: &mut Context<impl Sink>, level: u32) {
        if let Some(OpenReference { target: ReferenceTarget::Inline { level: reference_level }, .. }) =
            self.reference
            && reference_level > level
        {
            self.close_reference(context);
        }
        if let Some(definition) = self.definition.take_if(|definition| definition.level > level) {
            context.emitter.end_container(ContainerKind::FootnoteDefinition);
            if definition.position == FootnotePosition::Inline {
                context.emitter.resume_paragraph();
            }
        }
    }

    fn close_all_footnotes(&mut self, context: &mut Context<impl Sink>) {
        self.close_footnotes_deeper_than(context, 0);
    }

    /// Emits a definition for each footnote that the page never defined. It contains a link to the reference's URL.
    pub(super) fn emit_missing_definitions(&mut self, context: &mut Context<impl Sink>) {
        for Footnote { label, reference_url } in self.registry.take_footnotes() {
            let Some(url) = reference_url else { continue };
            self.open_definition(context, &label, 1, FootnotePosition::Block);
            context.emitter.emit_inline(Inline::LinkStart { url: &url, title: "" });
            context.emitter.emit_text(&label);
            context.emitter.emit_inline(Inline::LinkEnd);
            self.close_all_footnotes(context);
        }
    }

    pub(super) fn update_summary(&self, summary: &mut Summary) {
        self.registry.update_summary(summary);
    }
}
