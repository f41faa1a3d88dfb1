//! Handlers for headings, block quotes, callouts, lists and thematic breaks.
//!
//! Each of these falls back to a plain block inside a single-line block, or beyond the nesting limit.

use super::context::Context;
use super::depths::NestingKind;
use super::emitter::LeafBlock;
use super::frame::{AncestorFlags, CloseAction, Frame};
use crate::event::Alert;
use crate::event::unresolved::{Container, ContainerKind, Event, List, Numbering, Sink};
use crate::html::{StartTag, Tag, parse_integer};

/// Opens a block that has no Markdown syntax, such as a `div`.
pub(super) fn open_plain_block(context: &mut Context<impl Sink>) -> CloseAction {
    context.emitter.emit_boundary();
    CloseAction::Block
}

/// Starts `container`, and returns the action that ends it. The caller must have entered its nesting level.
pub(super) fn open_container(context: &mut Context<impl Sink>, container: Container) -> CloseAction {
    context.emitter.start_container(container);
    CloseAction::Container(container.kind())
}

pub(super) fn open_thematic_break(context: &mut Context<impl Sink>) -> CloseAction {
    if context.emitter.is_in_single_line() {
        return open_plain_block(context);
    }
    context.emitter.flush_pending();
    context.emitter.emit_block_event(&Event::ThematicBreak);
    CloseAction::None
}

pub(super) fn open_heading(
    context: &mut Context<impl Sink>,
    heading_level: u8,
    parent: Frame,
) -> CloseAction {
    if context.emitter.is_in_single_line() || parent.ancestor_flags.contains(AncestorFlags::CALLOUT_TITLE) {
        return open_plain_block(context);
    }
    context.emitter.set_leaf_block(LeafBlock::SingleLine);
    open_container(context, Container::Heading(heading_level))
}

/// Opens a block quote, which is a callout if it has an `alert`.
pub(super) fn open_quote(context: &mut Context<impl Sink>, alert: Option<Alert>) -> CloseAction {
    if !try_enter_container(context) {
        return open_plain_block(context);
    }
    open_container(context, Container::Quote(alert))
}

/// Opens a list. `flat_level` is the depth that a flat list declares, or `None` for an ordinary list.
pub(super) fn open_list(
    context: &mut Context<impl Sink>,
    start_tag: &StartTag,
    flat_level: Option<u8>,
) -> CloseAction {
    if !try_enter_container(context) {
        return open_plain_block(context);
    }
    let list = List { numbering: parse_numbering(start_tag), level: flat_level, ..List::BULLETS };
    open_container(context, Container::List(list))
}

pub(super) fn open_item(
    context: &mut Context<impl Sink>,
    start_tag: &StartTag,
    parent: Frame,
) -> CloseAction {
    if parent.close_action == CloseAction::Container(ContainerKind::List)
        && !context.emitter.is_in_single_line()
    {
        open_container(context, parse_item(start_tag))
    } else if try_enter_container(context) {
        context.emitter.start_container(parse_item(start_tag));
        CloseAction::OrphanItem
    } else {
        open_plain_block(context)
    }
}

pub(super) fn close_orphan_item(context: &mut Context<impl Sink>) {
    context.depths.leave(NestingKind::Container);
    context.close_container(ContainerKind::Item);
}

/// Opens a paragraph that represents a list item, together with a flat list of depth `flat_level` around it.
pub(super) fn open_flat_item(
    context: &mut Context<impl Sink>,
    start_tag: &StartTag,
    flat_level: u8,
) -> CloseAction {
    if !try_enter_container(context) {
        return open_plain_block(context);
    }
    context.emitter.start_container(Container::List(List { level: Some(flat_level), ..List::BULLETS }));
    context.emitter.start_container(parse_item(start_tag));
    CloseAction::FlatItem
}

pub(super) fn close_flat_item(context: &mut Context<impl Sink>) {
    context.close_container(ContainerKind::Item);
    context.close_container(ContainerKind::List);
}

/// Enters one container level. Returns `false` inside a single-line block, or at the nesting limit.
fn try_enter_container(context: &mut Context<impl Sink>) -> bool {
    !context.emitter.is_in_single_line() && context.depths.try_enter(NestingKind::Container)
}

/// Returns a list's numbering, from its tag and its `start` and `reversed` attributes.
fn parse_numbering(start_tag: &StartTag) -> Numbering {
    if start_tag.tag() != Tag::Ol {
        return Numbering::Bullets;
    }
    let first_number = start_tag.attributes.get("start").and_then(parse_integer);
    if start_tag.attributes.contains("reversed") {
        first_number.map_or(Numbering::DescendingToOne, Numbering::DescendingFrom)
    } else {
        first_number.map_or(Numbering::Ascending, Numbering::AscendingFrom)
    }
}

fn parse_item(start_tag: &StartTag) -> Container {
    Container::Item { value: start_tag.attributes.get("value").and_then(parse_integer) }
}
