//! Handlers for inline elements: emphasis, code spans, quotations, links, line breaks and form controls.

use super::context::Context;
use super::depths::NestingKind;
use super::frame::{AncestorFlags, CloseAction, Frame};
use crate::event::unresolved::{CheckboxState, Event, Sink, SupSub};
use crate::event::{Emphasis, Inline};
use crate::html::{Attributes, decode_attribute_value};
use crate::text::collapse_whitespace;

/// Opens an element whose text has a space on either side.
pub(super) fn open_space_separated(context: &mut Context<impl Sink>) -> CloseAction {
    context.emitter.emit_text(" ");
    CloseAction::SpaceSeparated
}

pub(super) fn close_space_separated(context: &mut Context<impl Sink>) {
    context.emitter.emit_text(" ");
}

pub(super) fn open_emphasis(context: &mut Context<impl Sink>, emphasis: Emphasis) -> CloseAction {
    if context.is_in_code() {
        return CloseAction::None;
    }
    context.start_emphasis(emphasis);
    CloseAction::Emphasis(emphasis)
}

pub(super) fn open_code_span(context: &mut Context<impl Sink>) -> CloseAction {
    context.start_code_span();
    CloseAction::CodeSpan
}

/// Emits an opening quotation mark. Nested quotations alternate between double and single marks.
pub(super) fn open_quotation(context: &mut Context<impl Sink>, frame: &mut Frame) -> CloseAction {
    frame.ancestor_flags.toggle(AncestorFlags::DOUBLE_QUOTES);
    let is_double = frame.ancestor_flags.contains(AncestorFlags::DOUBLE_QUOTES);
    context.emitter.emit_text(if is_double { "“" } else { "‘" });
    CloseAction::Quotation
}

pub(super) fn close_quotation(context: &mut Context<impl Sink>, frame: Frame) {
    let is_double = frame.ancestor_flags.contains(AncestorFlags::DOUBLE_QUOTES);
    context.emitter.emit_text(if is_double { "”" } else { "’" });
}

pub(super) fn open_sup_sub(context: &mut Context<impl Sink>, position: SupSub) -> CloseAction {
    if context.is_in_code() || !context.depths.try_enter(NestingKind::SupSub) {
        return CloseAction::None;
    }
    context.emitter.emit_event(&Event::SupSubStart(position));
    CloseAction::SupSub
}

pub(super) fn close_sup_sub(context: &mut Context<impl Sink>) {
    context.depths.leave(NestingKind::SupSub);
    context.emitter.emit_event(&Event::SupSubEnd);
}

/// Opens a link. If `href` is rejected or the nesting limit is reached, only the element's content is kept.
pub(super) fn open_link(
    context: &mut Context<impl Sink>,
    attributes: Attributes,
    frame: &mut Frame,
) -> CloseAction {
    let Some(href) = attributes.get("href").map(decode_attribute_value) else { return CloseAction::None };
    let Some(url) = context.emitter.urls_mut().resolve_link_url(&href) else { return CloseAction::None };
    if !context.depths.try_enter(NestingKind::Link) {
        return CloseAction::None;
    }
    if context.policy.separates_links
        && context.emitter.is_after_link()
        && !context.is_in_code()
        && !context.depths.is_inside(NestingKind::SupSub)
    {
        context.emitter.emit_text(" ");
    }
    context.emitter.flush_anchors();
    let title = attributes.get("title").map(|title| context.filter_value(decode_attribute_value(title)));
    let title = title.as_deref().map(collapse_whitespace).unwrap_or_default();
    context.emitter.emit_inline(Inline::LinkStart { url: &url, title: &title });

    // With rich structure, an icon can provide the label of a link that has neither text nor an `aria-label`.
    let is_rich = context.policy.is_rich;
    let is_fragment_link = url.starts_with('#');
    let aria_label = attributes.get("aria-label");
    context.emitter.set_link_empty(is_rich);
    frame
        .ancestor_flags
        .set(AncestorFlags::UNLABELLED_LINK, is_rich && !is_fragment_link && aria_label.is_none());
    if let Some(aria_label) = aria_label {
        let label = context.filter_value(decode_attribute_value(aria_label));
        context
            .emitter
            .emit_event(&Event::LinkLabel { label: &collapse_whitespace(&label), is_fragment_link });
    }
    CloseAction::Link
}

pub(super) fn close_link(context: &mut Context<impl Sink>) {
    context.depths.leave(NestingKind::Link);
    context.emitter.emit_inline(Inline::LinkEnd);
}

/// Emits a line break, or a space inside a single-line block.
pub(super) fn emit_line_break(context: &mut Context<impl Sink>) {
    if context.emitter.is_in_single_line() {
        context.emitter.emit_text(" ");
    } else {
        context.emitter.emit_inline(Inline::LineBreak);
    }
}

/// Emits `text` with a line break in place of each newline.
#[inline(never)]
pub(super) fn emit_text_with_line_breaks(context: &mut Context<impl Sink>, text: &str) {
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            emit_line_break(context);
        }
        context.emitter.emit_text(line);
    }
}

pub(super) fn emit_checkbox(context: &mut Context<impl Sink>, state: CheckboxState) {
    context.emitter.emit_inline(Inline::Checkbox { is_checked: state == CheckboxState::Checked });
}

/// Emits an `input` element: a checkbox as such, and any other visible control as a space.
pub(super) fn emit_input(context: &mut Context<impl Sink>, attributes: Attributes) {
    if attributes.has_value("type", "checkbox") {
        context.emitter.emit_inline(Inline::Checkbox { is_checked: attributes.contains("checked") });
    } else if !attributes.has_value("type", "hidden") {
        context.emitter.emit_text(" ");
    }
}
